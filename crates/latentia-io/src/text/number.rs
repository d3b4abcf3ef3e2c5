//! Numbers as people write them.

/// The mark between a number's whole part and its fraction. The other one may group thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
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

const MISSING: [&str; 22] = [
    "?", "na", "n/a", "n.a.", "nan", "-nan", "<na>", "null", "none", "\\n", ".", "-", "--", "–",
    "—", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!",
];
const CURRENCY_SIGNS: [char; 10] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '￥'];
const CURRENCY_CODES: [&str; 8] = ["USD", "EUR", "GBP", "CHF", "US$", "R$", "kr", "zł"];

impl Cell {
    /// Reads a trimmed cell.
    pub(super) fn parse(text: &str, decimal: Decimal) -> Self {
        if text.is_empty() {
            return Self::Blank;
        }
        match bare(text, decimal).or_else(|| dressed(text, decimal)) {
            Some(number) if number.is_nan() => Self::Missing,
            Some(number) => Self::Number(number),
            None if MISSING
                .iter()
                .any(|marker| marker.eq_ignore_ascii_case(text)) =>
            {
                Self::Missing
            }
            None if text.eq_ignore_ascii_case("true") => Self::Number(1.0),
            None if text.eq_ignore_ascii_case("false") => Self::Number(0.0),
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
        if let Self::Number(number) = self {
            Some(number)
        } else {
            None
        }
    }

    pub(super) fn is_number(self) -> bool {
        self.number().is_some()
    }
}

/// The number that `bytes` start with, and its length. This is the hot path of reading text.
#[inline]
pub(super) fn leading_number(bytes: &[u8], decimal: Decimal) -> Option<(f64, usize)> {
    // Short integers, which fill tables of pixels and counts, need no float parser.
    let (mut whole, mut length) = (0, 0);
    while let Some(digit @ b'0'..=b'9') = bytes.get(length).filter(|_| length < 4) {
        whole = whole * 10 + u32::from(digit - b'0');
        length += 1;
    }
    if length > 0
        && matches!(
            bytes.get(length),
            Some(b',' | b';' | b'\t' | b' ' | b'\n' | b'\r')
        )
        && decimal == Decimal::Point
    {
        return Some((whole.into(), length));
    }
    let parsed = match decimal {
        Decimal::Point => fast_float2::parse_partial(bytes),
        Decimal::Comma => {
            let mut swapped = [0; 32];
            for (slot, &byte) in swapped.iter_mut().zip(bytes) {
                *slot = if byte == b',' {
                    b'.'
                } else if byte == b'.' {
                    b','
                } else {
                    byte
                };
            }
            fast_float2::parse_partial(swapped)
        }
    };
    parsed.ok()
}

/// A number as a program prints it.
fn bare(text: &str, decimal: Decimal) -> Option<f64> {
    leading_number(text.as_bytes(), decimal)
        .filter(|&(_, length)| length == text.len())
        .map(|(number, _)| number)
}

/// A number as a spreadsheet or an accountant shows it: `($1,234.50)`, `12,5 %`, `−3`.
fn dressed(text: &str, decimal: Decimal) -> Option<f64> {
    if text.len() > 400 || !text.contains(char::is_numeric) {
        return None;
    }
    let text: String = text.chars().map(to_ascii).collect();
    let text = without_currency(&text);
    let bracketed = text
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    let negated = bracketed
        .or(text.strip_prefix('-'))
        .or(text.strip_suffix('-'));
    let text = without_currency(negated.or(text.strip_prefix('+')).unwrap_or(text));
    let (text, is_percent) = text
        .strip_suffix('%')
        .map_or((text, false), |rest| (rest.trim_end(), true));

    let (mark, grouping) = if decimal == Decimal::Point {
        ('.', ',')
    } else {
        (',', '.')
    };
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
        let prefixed = text
            .strip_prefix(code)
            .filter(|rest| code.ends_with('$') || rest.starts_with(' '));
        prefixed.or(text.strip_suffix(code).filter(|rest| rest.ends_with(' ')))
    });
    without_code
        .unwrap_or(text)
        .trim_matches(CURRENCY_SIGNS)
        .trim()
}

/// Whether digits come in threes, as in `1,234,567`, or in India's `12,34,567`.
fn is_grouped(whole: &str, separators: [char; 3]) -> bool {
    let groups: Vec<_> = whole.split(separators).collect();
    let [first, middle @ .., last] = &groups[..] else {
        return false;
    };
    let middle_has = |length| middle.iter().all(|group| group.len() == length);
    groups
        .iter()
        .all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && (middle_has(3) || middle_has(2) && first.len() < 3 && whole.contains(','))
        && last.len() == 3
}
