//! The active case, in which the parameters also change the data.

use linalg_core::checks::{check_length, check_setting};
use linalg_core::{Real, View, simd};

use crate::EnergyModel;
use crate::error::Error;

/// How the data's density p depends on the model's parameters w. Each array has a row for each
/// sample.
///
/// Both active forms need p itself, or an estimate. Without its entropy, the best world would be one
/// that never changes.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum World<'a> {
    /// It does not.
    Passive,
    /// The extra term is ⟨(log p/q - its mean) ∂log p/∂w⟩.
    LikelihoodRatio {
        /// log p, up to a constant.
        log_densities: &'a [f64],
        /// ∂log p/∂w.
        scores: View<'a, f64>,
    },
    /// Samples are a smooth function of w and of fixed noise. The extra term,
    /// ⟨∂x/∂w · ∂(log p/q)/∂x⟩, then has less variance.
    Simulator {
        /// ∂log p/∂x.
        slopes: View<'a, f64>,
        /// ∂x/∂w: the derivatives of the first value in each parameter, then those of the second.
        jacobians: View<'a, f64>,
    },
}

impl World<'_> {
    pub(crate) fn gradient<T: Real>(
        self,
        model: &impl EnergyModel,
        data: View<'_, T>,
    ) -> Result<Vec<f64>, Error> {
        let (count, width, len) = (data.nrows(), data.ncols(), model.parameters().len());
        let check = |what, array: View<'_, f64>, columns| -> Result<(), Error> {
            check_length("rows in the world's arrays", array.nrows(), count)?;
            check_length(what, array.ncols(), columns)?;
            Ok(array.largest_magnitude().map(drop)?)
        };
        let (mut gradient, mut derivatives) = (vec![0.0; len], vec![0.0; len]);
        match self {
            Self::Passive => {}
            Self::LikelihoodRatio { log_densities, scores } => {
                check(
                    "column of densities",
                    View::of_rows(log_densities, log_densities.len(), 1, 1),
                    1,
                )?;
                check("columns of scores", scores, len)?;
                check_setting("number of samples", count as f64, "at least 2", count >= 2)?;
                let mut ratios = model.energies(data);
                simd::add_scaled(&mut ratios, 1.0, log_densities);
                // Taking off the mean removes log Z and most of the variance, and one degree of freedom.
                let mean = ratios.iter().sum::<f64>() / count as f64;
                for (sample, ratio) in ratios.iter().enumerate() {
                    scores.copy_row(sample, &mut derivatives);
                    simd::add_scaled(
                        &mut gradient,
                        (ratio - mean) / (count - 1) as f64,
                        &derivatives,
                    );
                }
            }
            Self::Simulator { .. } if model.is_binary() => return Err(Error::States("real")),
            Self::Simulator { slopes, jacobians } => {
                check("columns of slopes", slopes, width)?;
                check("columns of Jacobians", jacobians, width * len)?;
                let (mut state, mut forces) = (vec![0.0; width], vec![0.0; width]);
                for sample in 0..count {
                    data.copy_row(sample, &mut state);
                    model.state_gradient(&state, &mut forces);
                    for (value, force) in forces.iter().enumerate() {
                        jacobians
                            .columns(value * len..(value + 1) * len)
                            .copy_row(sample, &mut derivatives);
                        simd::add_scaled(
                            &mut gradient,
                            (slopes[(sample, value)] + force) / count as f64,
                            &derivatives,
                        );
                    }
                }
            }
        }
        Ok(gradient)
    }
}
