//! Cells that a float cannot hold: complex numbers and long integers.
//!
//! Each is masked by a plain number of the same length. The text is then read like any other, and
//! a cell's position leads back to what stood there.

use std::collections::HashMap;

use super::decode;
use super::rows::TextRows;
use super::scanner::Scanner;

/// A float holds every integer of this many digits.
const FLOAT_DIGITS: usize = 15;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Literal {
    Complex(f64, f64),
    Integer(String),
}

impl Literal {
    fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
        if digits.len() > FLOAT_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return Some(Self::Integer(text.to_owned()));
        }
        let bare = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(text);
        let bare = bare.strip_suffix(['i', 'j', 'I', 'J']).or(bare.strip_suffix("im"))?;
        let bare =
            bare.replace('−', "-").replace(" + ", "+").replace(" - ", "-").replace("+-", "-");
        let bare = bare.replace(',', ".");
        let mut signs = bare.rmatch_indices(['+', '-']).map(|(at, _)| at);
        let split = signs.find(|&at| !bare[..at].ends_with(['e', 'E'])).unwrap_or(0);
        let number = |text: &str| text.parse().ok().filter(|x: &f64| x.is_finite());
        let (re, im) = bare.split_at(split);
        // Spreadsheets leave out a factor of 1. A lone `i` or `j` is a name.
        let im = if matches!(im, "+" | "-") { number(&format!("{im}1")) } else { number(im) };
        Some(Self::Complex(if re.is_empty() { 0.0 } else { number(re)? }, im?))
    }
}

/// The masked text, and its literals by where they start; or `None` if it has none.
pub(crate) fn mask(bytes: &[u8]) -> Option<(Vec<u8>, HashMap<usize, Literal>)> {
    let (text, _) = decode(bytes);
    let is_long = |run: &[u8]| run.len() > FLOAT_DIGITS;
    if !text.contains(['i', 'j', 'I', 'J']) && !bytes.split(|b| !b.is_ascii_digit()).any(is_long) {
        return None;
    }
    let (mut masked, mut literals) = (text.as_bytes().to_vec(), HashMap::new());
    let mut take = |cell: &str| {
        let Some(literal) = Literal::parse(cell) else { return false };
        let start = offset(&text, cell);
        let slot = &mut masked[start..start + cell.len()];
        // An exponent looks like a float, yet says nothing about the decimal mark.
        let stand_in: &[u8] = if slot.len() > 2 { b"1e" } else { b"11" };
        slot.fill(b'0');
        slot[..2].copy_from_slice(stand_in);
        literals.insert(start, literal);
        true
    };
    for line in text.split(['\n', '\r']) {
        let comma_separates = !line.contains([';', '\t', '|']);
        let separates =
            |c: char| matches!(c, ';' | '\t' | '|' | '"') || c == ',' && comma_separates;
        for cell in line.split(separates) {
            if !take(cell.trim()) {
                for word in cell.split_whitespace() {
                    take(word);
                }
            }
        }
    }
    (!literals.is_empty()).then_some((masked, literals))
}

fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr().wrapping_sub(text.as_ptr().addr())
}

impl TextRows {
    /// Where each cell of each row starts.
    pub(crate) fn cell_starts(&self) -> Vec<Vec<usize>> {
        let (text, _) = decode(&self.bytes);
        let row = |&start: &usize| {
            let mut scanner = Scanner::new(&text, self.layout.delimiter, start);
            scanner.fields().map(|field| offset(&text, field.text)).collect()
        };
        self.starts.iter().map(row).collect()
    }
}
