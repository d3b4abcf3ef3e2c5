//! The values of `--method` and `--density`.

use clap::ValueEnum;
use infomax::{Method, Sources};

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(super) enum MethodArg {
    /// Reaches the maximum of the likelihood
    Picard,
    /// Picard-O: uncorrelated sources, as FastICA finds them
    #[value(alias = "picard-o")]
    Orthogonal,
    /// The stochastic natural-gradient rule
    Infomax,
    /// By time structure, which parts even Gaussian sources whose spectra differ
    Sobi,
}

impl MethodArg {
    /// `None` for the method that has no likelihood.
    pub(super) fn optimiser(self) -> Option<Method> {
        match self {
            Self::Picard => Some(Method::Picard),
            Self::Orthogonal => Some(Method::Orthogonal),
            Self::Infomax => Some(Method::Infomax),
            Self::Sobi => None,
        }
    }
}

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(super) enum DensityArg {
    /// Peaky or flat, as each source proves
    Adaptive,
    /// Peaky or flat, as in extended Infomax
    Extended,
    /// Peaky: 1/cosh
    Cosh,
    /// Peaky: that of the original Infomax
    Logistic,
}

impl From<DensityArg> for Sources {
    fn from(density: DensityArg) -> Self {
        match density {
            DensityArg::Adaptive => Self::Adaptive,
            DensityArg::Extended => Self::Extended,
            DensityArg::Cosh => Self::Cosh,
            DensityArg::Logistic => Self::Logistic,
        }
    }
}
