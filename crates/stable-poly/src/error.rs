/// Why a polynomial cannot be made, or a question about it cannot be answered.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix is malformed or too large, or the call was cancelled.
    #[error(transparent)]
    Matrix(#[from] linalg_core::Error),
    #[error("there are {found} {what}, but {expected} are needed")]
    Length { what: &'static str, found: usize, expected: usize },
    #[error("{what} {index} is {value}, but must be {requirement}")]
    Value { what: &'static str, index: usize, value: f64, requirement: &'static str },
    #[error("the {name} is {value}, but must be {requirement}")]
    Setting { name: &'static str, value: f64, requirement: &'static str },
    #[error("there is no {what} {index}: there are {count}, counted from 0")]
    NoSuch { what: &'static str, index: usize, count: usize },
    #[error("item {0} is named twice in one set")]
    RepeatedItem(usize),
    #[error("sets of {size} items were asked for, but the largest possible has {rank}")]
    RankExceeded { size: usize, rank: usize },
    #[error("the polynomial is zero")]
    Zero,
    #[error("the polynomial must be multi-affine: no variable may be squared")]
    NotMultiAffine,
    #[error("the polynomial is not known to be stable: prove it, or call `assume_stable`")]
    NotStable,
    #[error("observed set {0} has probability zero whatever the weights")]
    ImpossibleSet(usize),
    #[error("the walk must start from a set of positive weight")]
    ImpossibleStart,
    #[error("this is no matroid: an independent set below the rank cannot be extended")]
    NotMatroid,
    #[error("the weights span too wide a range for floating point")]
    Unresolved,
    #[error("the work is out of reach: {0}")]
    Intractable(&'static str),
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}

pub(crate) fn check_index(what: &'static str, index: usize, count: usize) -> Result<(), Error> {
    if index < count { Ok(()) } else { Err(Error::NoSuch { what, index, count }) }
}

pub(crate) fn check_non_negative(what: &'static str, values: &[f64]) -> Result<(), Error> {
    let requirement = "finite and not negative";
    match values.iter().position(|value| !(0.0..f64::INFINITY).contains(value)) {
        Some(index) => Err(Error::Value { what, index, value: values[index], requirement }),
        None => Ok(()),
    }
}

pub(crate) fn check_setting(name: &'static str, value: f64) -> Result<(), Error> {
    check_non_negative(name, &[value]).map_err(|_| Error::Setting {
        name,
        value,
        requirement: "finite and not negative",
    })
}

/// Checks that `set` holds distinct items out of `items`.
pub(crate) fn check_set(set: &[usize], items: usize) -> Result<(), Error> {
    set.iter().try_for_each(|&item| check_index("item", item, items))?;
    let mut sorted = set.to_vec();
    sorted.sort_unstable();
    let repeat = sorted.windows(2).find(|pair| pair[0] == pair[1]);
    repeat.map_or(Ok(()), |pair| Err(Error::RepeatedItem(pair[0])))
}
