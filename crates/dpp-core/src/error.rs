use crate::Method;

/// Why a kernel, a process, a sampler or a selection cannot be made.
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
    #[error("there is no item {item}: the {items} items count from 0")]
    NoSuchItem { item: usize, items: usize },
    #[error("item {0} is named twice")]
    RepeatedItem(usize),
    #[error("{size} items were asked for, but there are only {items}")]
    TooFewItems { size: usize, items: usize },
    #[error("{size} items were asked for, but {certain} must be included")]
    TooManyIncluded { size: usize, certain: usize },
    #[error("{size} items were asked for, but the kernel's rank allows only {rank}")]
    RankExceeded { size: usize, rank: usize },
    #[error("the condition on item {0} has probability zero, given the conditions before it")]
    ImpossibleCondition(usize),
    #[error(
        "the expected size is {size}, but must lie above {certain} and below the kernel's rank, {rank}"
    )]
    ExpectedSize { size: f64, certain: usize, rank: usize },
    #[error("no item can be added to the set")]
    NoNextItem,
    #[error(
        "a marginal kernel's eigenvalues lie between 0 and 1, but this has one of {0:.6} or more"
    )]
    MarginalAboveOne(f64),
    #[error("the {method:?} sampler cannot serve this process: {reason}")]
    Unsuited { method: Method, reason: &'static str },
    #[error(
        "an exact sample of about {size} of these {items} items is out of reach: ask for a \
         smaller fixed size, or use a smoother kernel or explicit features"
    )]
    Intractable { size: usize, items: usize },
}

/// Checks that `named` are distinct items out of `items`.
pub(crate) fn check_items(
    named: impl IntoIterator<Item = usize>,
    items: usize,
) -> Result<(), Error> {
    let mut sorted: Vec<usize> = named.into_iter().collect();
    sorted.sort_unstable();
    if let Some(&item) = sorted.last().filter(|&&item| item >= items) {
        return Err(Error::NoSuchItem { item, items });
    }
    match sorted.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(Error::RepeatedItem(pair[0])),
        None => Ok(()),
    }
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}

pub(crate) fn check_values(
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

pub(crate) fn check_setting(
    name: &'static str,
    value: f64,
    requirement: &'static str,
    is_valid: bool,
) -> Result<(), Error> {
    if is_valid { Ok(()) } else { Err(Error::Setting { name, value, requirement }) }
}
