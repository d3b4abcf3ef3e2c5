use crate::MAX_BASKET;

/// Why baskets, a model, a fit or a recommendation cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix is malformed or too large, or the call was cancelled.
    #[error(transparent)]
    Matrix(#[from] linalg_core::Error),
    #[error(transparent)]
    Dpp(#[from] dpp_core::Error),
    #[error("there are {found} {what}, but {expected} are needed")]
    Length { what: &'static str, found: usize, expected: usize },
    #[error("{what} {index} is {value}, but must be {requirement}")]
    Value { what: &'static str, index: usize, value: f64, requirement: &'static str },
    #[error("the {name} is {value}, but must be {requirement}")]
    Setting { name: &'static str, value: f64, requirement: &'static str },
    #[error("there are no baskets")]
    NoBaskets,
    #[error("every basket is empty, so there is nothing to learn")]
    OnlyEmptyBaskets,
    #[error("one basket cannot be split into two sets of baskets")]
    TooFewToSplit,
    #[error("there is no item {item}: the {items} items count from 0")]
    NoSuchItem { item: usize, items: usize },
    #[error("basket {basket} holds {size} items, past the limit of {MAX_BASKET}")]
    BasketTooLarge { basket: usize, size: usize },
    #[error("the model gives this basket probability zero, so it cannot say what comes next")]
    ImpossibleBasket,
    #[error("this needs a symmetric kernel, but the model is nonsymmetric")]
    Nonsymmetric,
    #[error("the model mixes several sizes, so it is no single DPP or k-DPP")]
    MixedSizes,
    #[error("the kernel's entries are too far apart in size to compute its normaliser")]
    IllConditioned,
    #[error("{items} items are past this method's limit of {limit}: learn the low-rank kind")]
    TooManyForDense { items: usize, limit: usize },
    #[error("a basket has determinant zero under the kernel, so no exponent explains it")]
    SingularBasket,
    #[error("every exponent explains these baskets equally well")]
    UnidentifiedExponent,
}

pub(crate) fn check_length(what: &'static str, found: usize, expected: usize) -> Result<(), Error> {
    if found == expected { Ok(()) } else { Err(Error::Length { what, found, expected }) }
}

pub(crate) fn check_non_negative(what: &'static str, values: &[f64]) -> Result<(), Error> {
    let requirement = "finite and at least 0";
    match values.iter().position(|value| !(0.0..f64::INFINITY).contains(value)) {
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
