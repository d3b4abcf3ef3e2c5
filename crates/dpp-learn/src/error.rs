use crate::MAX_BASKET;

/// Why baskets, a model, a fit or a recommendation cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    /// The kernel has no set of the size asked for.
    #[error(transparent)]
    Dpp(dpp_core::Error),

    #[error("every basket is empty, so there is nothing to learn")]
    OnlyEmptyBaskets,
    #[error("one basket cannot be split into two sets of baskets")]
    TooFewToSplit,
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
    UnidentifiedPower,
}

impl From<dpp_core::Error> for Error {
    fn from(error: dpp_core::Error) -> Self {
        match error {
            dpp_core::Error::Core(error) => Self::Core(error),
            other => Self::Dpp(other),
        }
    }
}
