//! Checks of arguments, so that one fault reads the same in every crate.

use crate::{Error, MEMORY_LIMIT};

const NON_NEGATIVE: &str = "finite and at least 0";

/// Gives [`Error::Setting`] unless `is_valid`. `requirement` ends the sentence "it must be".
pub fn check_setting(
    name: &'static str,
    value: f64,
    requirement: &'static str,
    is_valid: bool,
) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::Setting { name, value, requirement }) }
}

/// Checks that a setting is finite and above 0.
pub fn check_positive(name: &'static str, value: f64) -> Result<(), Error> {
    check_setting(name, value, "positive and finite", value > 0.0 && value.is_finite())
}

/// Checks that a setting is finite and not below 0.
pub fn check_non_negative(name: &'static str, value: f64) -> Result<(), Error> {
    check_setting(name, value, NON_NEGATIVE, is_non_negative(value))
}

/// Checks that a setting lies from 0 to 1.
pub fn check_fraction(name: &'static str, value: f64) -> Result<(), Error> {
    check_setting(name, value, "from 0 to 1", (0.0..=1.0).contains(&value))
}

/// Checks that a setting which counts is not 0.
pub fn check_at_least_one(name: &'static str, count: usize) -> Result<(), Error> {
    check_setting(name, count as f64, "at least 1", count > 0)
}

/// Gives [`Error::Value`] for the first of `values` that is not valid.
pub fn check_values(
    what: &'static str,
    values: &[f64],
    requirement: &'static str,
    is_valid: impl Fn(f64) -> bool,
) -> Result<(), Error> {
    match values.iter().position(|&value| !is_valid(value)) {
        Some(index) => Err(Error::Value { what, index, value: values[index], requirement }),
        None => Ok(()),
    }
}

/// Checks that each of `values` is finite and not below 0.
pub fn check_all_non_negative(what: &'static str, values: &[f64]) -> Result<(), Error> {
    check_values(what, values, NON_NEGATIVE, is_non_negative)
}

/// Gives [`Error::Empty`] if `count` is 0.
pub fn check_some(what: &'static str, count: usize) -> Result<(), Error> {
    if count > 0 { Ok(()) } else { Err(Error::Empty(what)) }
}

/// Gives [`Error::Length`] unless the two counts agree.
pub fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}

/// Gives [`Error::NoSuch`] unless `index` is below `count`.
pub fn check_index(what: &'static str, index: usize, count: usize) -> Result<(), Error> {
    if index < count { Ok(()) } else { Err(Error::NoSuch { what, index, count }) }
}

/// Checks that `named` are distinct items out of `items`.
pub fn check_items(named: impl IntoIterator<Item = usize>, items: usize) -> Result<(), Error> {
    let mut sorted: Vec<usize> = named.into_iter().collect();
    sorted.sort_unstable();
    sorted.last().map_or(Ok(()), |&last| check_index("item", last, items))?;
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(Error::RepeatedItem(pair[0])),
        None => Ok(()),
    }
}

/// Gives [`Error::TooLarge`], with `remedy` as the way out, if a `rows` x `columns` array of `f64`
/// would pass [`MEMORY_LIMIT`].
pub fn check_memory(rows: usize, columns: usize, remedy: &'static str) -> Result<(), Error> {
    if (rows as u64).saturating_mul(columns as u64) > MEMORY_LIMIT / 8 {
        return Err(Error::TooLarge { rows, columns, remedy });
    }
    Ok(())
}

fn is_non_negative(value: f64) -> bool {
    (0.0..f64::INFINITY).contains(&value)
}
