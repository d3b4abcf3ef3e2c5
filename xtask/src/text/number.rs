//! Numbers as text.

use itertools::Itertools;

/// Rounds to significant digits. There is no negative zero, and an exponent only at the extremes.
pub(crate) fn significant(value: f64, digits: usize) -> String {
    let decimals = digits.saturating_sub(1);
    let rounded = format!("{value:.decimals$e}").parse().unwrap_or(value) + 0.0;
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// A count with commas between its thousands.
pub(crate) fn grouped(count: usize) -> String {
    let digits = count.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

#[cfg(test)]
mod tests {
    use super::{grouped, significant};

    #[test]
    fn numbers_read_well() {
        let rounded = [-0.0, 0.099_96, -1234.5, 1.234e-9].map(|value| significant(value, 3));
        assert_eq!(rounded, ["0", "0.1", "-1230", "1.23e-9"]);
        assert_eq!([999, 1_000_000].map(grouped), ["999", "1,000,000"]);
    }
}
