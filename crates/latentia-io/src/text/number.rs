//! Numbers as people write them.

use super::float::leading_number;

/// The mark between a number's whole part and its fraction. The other one may group thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl Decimal {
    #[inline]
    pub(super) fn byte(self) -> u8 {
        if self == Self::Point { b'.' } else { b',' }
    }
}

/// What a cell holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Cell {
    Number(f64),
    Blank,
    /// A marker such as `NA`.
    Missing,
    Word,
}

const MISSING: &[&str] = &[
    "?", "na", "n/a", "n.a.", "nan", "-nan", "<na>", "null", "none", "\\n", ".", "-", "--", "–",
    "—", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "#nv", "#wert!",
    "#zahl!", "#bezug!", "#valeur!", "#nombre!",
];
const KEYWORDS: &[(&str, f64)] = &[
    ("true", 1.0),
    ("false", 0.0),
    ("wahr", 1.0),
    ("falsch", 0.0),
    ("vrai", 1.0),
    ("faux", 0.0),
    ("inf", f64::INFINITY),
    ("+inf", f64::INFINITY),
    ("-inf", f64::NEG_INFINITY),
    ("infinity", f64::INFINITY),
    ("-infinity", f64::NEG_INFINITY),
];
const LONGEST_KEYWORD: usize = "-infinity".len();
/// Longer text is a line that was split at the wrong mark.
const LONGEST_DRESSED: usize = 512;
const CURRENCY_SIGNS: [char; 10] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '￥'];
const CURRENCY_CODES: [&str; 8] = ["USD", "EUR", "GBP", "CHF", "US$", "R$", "kr", "zł"];

impl Cell {
    /// Reads a trimmed cell.
    pub(super) fn parse(text: &str, decimal: Decimal) -> Self {
        if text.is_empty() {
            return Self::Blank;
        }
        if let Some(number) = bare(text, decimal).or_else(|| dressed(text, decimal)) {
            return Self::Number(number);
        }
        if text.len() > LONGEST_KEYWORD || text.as_bytes()[text.len() - 1].is_ascii_digit() {
            return Self::Word;
        }
        let is = |word: &str| word.len() == text.len() && word.eq_ignore_ascii_case(text);
        match KEYWORDS.iter().find(|(word, _)| is(word)) {
            Some(&(_, number)) => Self::Number(number),
            None if MISSING.iter().copied().any(is) => Self::Missing,
            None => Self::Word,
        }
    }

    /// Reads a cell whose decimal mark is not yet known.
    pub(super) fn guess(text: &str) -> Self {
        match Self::parse(text, Decimal::Point) {
            Self::Word => Self::parse(text, Decimal::Comma),
            cell => cell,
        }
    }

    pub(super) fn number(self) -> Option<f64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }

    pub(super) fn is_number(self) -> bool {
        self.number().is_some()
    }
}

/// A number as a program prints it.
fn bare(text: &str, decimal: Decimal) -> Option<f64> {
    leading_number(text.as_bytes(), decimal)
        .filter(|&(_, length)| length == text.len())
        .map(|(number, _)| number)
}

/// A number as a spreadsheet or an accountant shows it: `($1,234.50)`, `12,5 %`, `−3`.
fn dressed(text: &str, decimal: Decimal) -> Option<f64> {
    let (mark, grouping) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    if is_plainly_text(text) || ends_ungrouped(text, grouping) {
        return None;
    }
    let text: String = text.chars().map(to_ascii).collect();
    let text = without_currency(&text);
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let negated = bracketed.or(text.strip_prefix('-')).or(text.strip_suffix('-'));
    let text = without_currency(negated.or(text.strip_prefix('+')).unwrap_or(text));
    let (text, is_percent) =
        text.strip_suffix('%').map_or((text, false), |rest| (rest.trim_end(), true));

    let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
    let separators = [grouping, ' ', '\''];
    let mut digits = match whole.contains(separators) {
        true if is_grouped(whole, separators) => whole.replace(separators, ""),
        true => return None,
        false => whole.to_owned(),
    };
    if text.contains(mark) {
        // Fortran writes its exponents with a D.
        digits = format!("{digits}.{}", fraction.replace(['D', 'd'], "e"));
    }
    if !digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let number: f64 = fast_float2::parse(&digits).ok()?;
    // Shifting the exponent rounds once, where dividing would round twice.
    let number = if is_percent {
        fast_float2::parse(digits + "e-2").unwrap_or(number / 100.0)
    } else {
        number
    };
    Some(if negated.is_some() { -number } else { number })
}

/// A quick test that spares names, dates and times the work of being undressed.
fn is_plainly_text(text: &str) -> bool {
    if text.as_bytes()[0].is_ascii_alphabetic() {
        return !CURRENCY_CODES.iter().any(|code| text.starts_with(code));
    }
    if text.len() > LONGEST_DRESSED {
        return true;
    }
    let (mut letters, mut dashes, mut may_have_digit) = (0, 0, false);
    for byte in text.bytes() {
        letters += usize::from(byte.is_ascii_alphabetic());
        dashes += usize::from(byte == b'-');
        may_have_digit |= byte.is_ascii_digit() || !byte.is_ascii();
    }
    !may_have_digit || letters > 3 || letters == 0 && (dashes > 1 || text.contains([':', '/']))
}

/// As quick a test for numbers under the other decimal mark: a last group has three digits.
fn ends_ungrouped(text: &str, grouping: char) -> bool {
    let digits = |(_, last): (_, &str)| last.bytes().take_while(u8::is_ascii_digit).count();
    text.is_ascii() && text.rsplit_once(grouping).map(digits).is_some_and(|digits| digits != 3)
}

fn to_ascii(c: char) -> char {
    match c {
        '−' | '–' => '-',
        '’' => '\'',
        '\u{a0}' | '\u{2009}' | '\u{202f}' => ' ',
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        _ => c,
    }
}

fn without_currency(text: &str) -> &str {
    // A code must stand apart from the digits, or labels such as `kr1` would be numbers.
    let without_code = CURRENCY_CODES.iter().find_map(|code| {
        let prefixed =
            text.strip_prefix(code).filter(|rest| code.ends_with('$') || rest.starts_with(' '));
        prefixed.or(text.strip_suffix(code).filter(|rest| rest.ends_with(' ')))
    });
    without_code.unwrap_or(text).trim_matches(CURRENCY_SIGNS).trim()
}

/// Whether digits come in threes, as in `1,234,567`, or in India's `12,34,567`.
fn is_grouped(whole: &str, separators: [char; 3]) -> bool {
    let groups: Vec<_> = whole.split(separators).collect();
    let [first, middle @ .., last] = &groups[..] else {
        return false;
    };
    let middle_has = |length| middle.iter().all(|group| group.len() == length);
    groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && (middle_has(3) || middle_has(2) && first.len() < 3 && whole.contains(','))
        && last.len() == 3
}
