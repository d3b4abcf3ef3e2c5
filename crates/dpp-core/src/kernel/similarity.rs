use linalg_core::{Real, View, median_distance};

use crate::{CoreError, Error, Kernel, QueryMeasure};

/// How the rows of a table make a kernel, for a choice that is made at run time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Similarity {
    /// [`Kernel::rbf`]: `exp(-|x - y|² / (2 bandwidth²))`.
    Rbf,
    /// [`Kernel::linear`]: the inner product.
    Linear,
    /// [`Kernel::cosine`]. A row of zeros is like nothing, not even itself.
    Cosine,
    /// [`Kernel::dense`]: the table is the kernel.
    Precomputed,
}

impl Similarity {
    /// The kernel, and the bandwidth that it uses, if any: by default the [`median_distance`].
    ///
    /// # Errors
    /// As for the kernel's constructor, or if a bandwidth is given that it has no use for.
    pub fn kernel<'a, T: Real>(
        self,
        rows: impl Into<View<'a, T>>,
        bandwidth: Option<f64>,
    ) -> Result<(Kernel<'a>, Option<f64>), Error> {
        let rows = rows.into();
        let kernel = match (self, bandwidth) {
            (Self::Rbf, _) => {
                let bandwidth = bandwidth.map_or_else(|| median_distance(rows), Ok)?;
                return Ok((Kernel::rbf(rows, bandwidth)?, Some(bandwidth)));
            }
            (_, Some(value)) => {
                let requirement = "left out unless the similarity is rbf";
                return Err(CoreError::Setting { name: "bandwidth", value, requirement }.into());
            }
            (Self::Linear, None) => Kernel::linear(rows),
            (Self::Cosine, None) => Kernel::cosine(rows),
            (Self::Precomputed, None) => Kernel::dense(rows),
        };
        Ok((kernel?, None))
    }

    /// The matching way to score rows against a query. A precomputed kernel has none.
    pub fn query_measure(self) -> Option<QueryMeasure> {
        match self {
            Self::Rbf => Some(QueryMeasure::Distance),
            Self::Linear => Some(QueryMeasure::Dot),
            Self::Cosine => Some(QueryMeasure::Cosine),
            Self::Precomputed => None,
        }
    }
}
