use crate::CoreError;
use dpp_core::Kernel;
use linalg_core::{Real, View, median_distance};

use crate::Error;
use crate::error::check_filled;

/// How the rows of a table make a kernel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Similarity {
    /// `exp(-|x - y|² / (2 bandwidth²))`.
    #[default]
    Rbf,
    /// The inner product.
    Linear,
    /// The cosine. A row of zeros is like nothing, not even itself.
    Cosine,
    /// The table is the kernel.
    Precomputed,
}

impl Similarity {
    /// The kernel, and the bandwidth that it uses, if any.
    pub(crate) fn kernel<T: Real>(
        self,
        points: View<'_, T>,
        bandwidth: Option<f64>,
    ) -> Result<(Kernel<'_>, Option<f64>), Error> {
        check_filled("points", points.nrows(), points.ncols())?;
        let kernel = match (self, bandwidth) {
            (Self::Rbf, _) => {
                let bandwidth = bandwidth.map_or_else(|| median_distance(points), Ok)?;
                return Ok((Kernel::rbf(points, bandwidth)?, Some(bandwidth)));
            }
            (_, Some(value)) => {
                let requirement = "left out unless the similarity is rbf";
                return Err(CoreError::Setting { name: "bandwidth", value, requirement }.into());
            }
            (Self::Linear, None) => Kernel::linear(points),
            (Self::Cosine, None) => Kernel::cosine(points),
            (Self::Precomputed, None) => Kernel::dense(points),
        };
        Ok((kernel?, None))
    }
}
