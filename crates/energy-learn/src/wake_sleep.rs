use linalg_core::checks::{check_non_negative, check_positive, check_some};
use linalg_core::{Convergence, Lbfgs, Objective, Progress, Real, RowMatrix, Stop, View, simd};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::error::{Error, check_finite};
use crate::model::{check_states, mean_gradient};
use crate::sleep::{Dreams, enumerate};
use crate::{EnergyModel, Sleep, World};

/// Rows in the wake phase of one step, for a model that is not linear.
const BATCH: usize = 256;
/// A sampled fit has converged if every mean gradient is below this share of its noise in one step.
const SETTLED: f64 = 0.25;

/// The settings for learning on data while awake, and unlearning on dreams while asleep:
/// Δw ∝ -⟨∂E/∂w⟩ over the data + ⟨∂E/∂w⟩ over the model.
///
/// With chains it scales each step by its gradient's usual size, at a falling rate, and returns the
/// mean parameters of the last half. With enumeration the gradient is exact, and it uses L-BFGS.
#[derive(Debug, Clone, Copy)]
pub struct WakeSleep<'a> {
    sleep: Option<Sleep>,
    steps: usize,
    rate: f64,
    pub(crate) penalty: Option<f64>,
    pub(crate) seed: u64,
    pub(crate) progress: Progress<'a>,
}

/// A model, and how its learning went.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Fit<M> {
    /// The model.
    pub model: M,
    /// Why learning stopped. With chains it always takes all its steps. The residual is then the
    /// largest mean gradient of the last half, over its root mean square; below 0.25 it has converged.
    pub convergence: Convergence,
}

/// The gradient of the divergence ⟨log p/q⟩ from the data's density p to the model's q.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct KlGradient {
    /// From changing the model to fit the world: wake minus sleep.
    pub passive: Vec<f64>,
    /// From changing the world to fit the model.
    pub active: Vec<f64>,
}

impl KlGradient {
    /// The sum of both terms.
    pub fn total(&self) -> Vec<f64> {
        self.passive.iter().zip(&self.active).map(|(passive, active)| passive + active).collect()
    }
}

impl Default for WakeSleep<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> WakeSleep<'a> {
    /// The default settings.
    pub fn new() -> Self {
        Self {
            sleep: None,
            steps: 6000,
            rate: 0.03,
            penalty: None,
            seed: 0,
            progress: Progress::default(),
        }
    }

    /// Chooses the sleep phase. The default lists the states of up to 12 binary units, and otherwise
    /// runs 128 Gibbs or Hamiltonian chains.
    #[must_use]
    pub fn sleep(self, sleep: Sleep) -> Self {
        Self { sleep: Some(sleep), ..self }
    }

    /// The steps, by default 6,000. With enumeration it may stop sooner.
    #[must_use]
    pub fn steps(self, steps: usize) -> Self {
        Self { steps, ..self }
    }

    /// About how far a parameter moves in one of the first steps. The default, 0.03, suits
    /// parameters of about 1.
    #[must_use]
    pub fn rate(self, rate: f64) -> Self {
        Self { rate, ..self }
    }

    /// Adds this much of the [model's penalty](EnergyModel::add_penalty) to the mean loss, so that a
    /// pattern never seen cannot drive a weight to infinity.
    ///
    /// The default is 0.1 over the number of rows; [`Boltzmann::fit`](crate::Boltzmann::fit)
    /// chooses its own.
    #[must_use]
    pub fn penalty(self, penalty: f64) -> Self {
        Self { penalty: Some(penalty), ..self }
    }

    /// Seeds the chains and the batches. The default is 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Watches the work, and may cancel it.
    #[must_use]
    pub fn progress(self, progress: impl Into<Progress<'a>>) -> Self {
        Self { progress: progress.into(), ..self }
    }

    /// Fits `model`, from its present parameters, to the states in the rows of `data`.
    ///
    /// # Errors
    /// If a row is not a state, a setting is out of range or does not suit the model, a gradient is
    /// not finite, or the call is cancelled.
    pub fn fit<'v, M: EnergyModel, T: Real>(
        &self,
        model: M,
        data: impl Into<View<'v, T>>,
    ) -> Result<Fit<M>, Error> {
        let data = data.into();
        let sleep = self.check(&model, data)?;
        let penalty = self.penalty.unwrap_or(0.1 / data.nrows() as f64);
        let wake = model.is_linear().then(|| mean_gradient(&model, data));
        let loss = Loss { model, data, wake, penalty };
        if sleep != Sleep::Enumeration {
            return self.follow_dreams(loss, Dreams::new(sleep, data, self.seed));
        }
        let mut parameters = loss.model.parameters().to_vec();
        let search = Lbfgs { tolerance: 1e-13, resolution: 1e-15, max_iterations: self.steps };
        let convergence = search.minimize(&loss, &mut parameters, self.progress)?;
        check_finite("loss", &[loss.evaluate(&parameters, &mut parameters.clone())])?;
        Ok(Fit { model: loss.at(&parameters), convergence })
    }

    /// The gradient of the divergence at the model's present parameters, with no penalty. Chains
    /// make all their steps, and the last half count.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit), or if the world's arrays do not match the data.
    pub fn gradient<'v, T: Real>(
        &self,
        model: &impl EnergyModel,
        data: impl Into<View<'v, T>>,
        world: World<'_>,
    ) -> Result<KlGradient, Error> {
        let data = data.into();
        let sleep = self.check(model, data)?;
        let (active, mut passive) = (world.gradient(model, data)?, mean_gradient(model, data));
        let mut dreams = Dreams::new(sleep, data, self.seed);
        let steps = if sleep == Sleep::Enumeration { 1 } else { self.steps };
        for step in 0..steps {
            self.progress.report("dreaming", step, steps)?;
            let share = f64::from(step >= steps / 2) / steps.div_ceil(2) as f64;
            simd::add_scaled(&mut passive, -share, &dreams.gradient(model));
        }
        let gradient = KlGradient { passive, active };
        check_finite("gradient", &gradient.total())?;
        Ok(gradient)
    }

    fn check<T: Real>(&self, model: &impl EnergyModel, data: View<'_, T>) -> Result<Sleep, Error> {
        check_some("steps", self.steps)?;
        check_positive("rate", self.rate)?;
        check_non_negative("penalty", self.penalty.unwrap_or(0.0))?;
        check_states(model, data)?;
        // Chains would stay at the data, and so pass for a perfect fit.
        check_finite("energy", &model.energies(data.rows(0..data.nrows().min(BATCH))))?;
        let sleep = self.sleep.unwrap_or_else(|| Sleep::suited_to(model));
        sleep.check(model).map(|()| sleep)
    }

    fn follow_dreams<M: EnergyModel, T: Real>(
        &self,
        loss: Loss<'_, M, T>,
        mut dreams: Dreams,
    ) -> Result<Fit<M>, Error> {
        let Loss { mut model, data, wake, penalty } = loss;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut batch = RowMatrix::<f64>::zeros(BATCH, data.ncols());
        let [mut squares, mut mean_parameters, mut mean_slopes, mut sampled] =
            [(); 4].map(|()| vec![0.0; model.parameters().len()]);
        for step in 0..self.steps {
            self.progress.report("learning", step, self.steps)?;
            if wake.is_none() {
                (0..BATCH).for_each(|row| {
                    data.copy_row(rng.random_range(0..data.nrows()), batch.row_mut(row))
                });
                sampled = mean_gradient(&model, batch.view());
            }
            let (awake, mut slopes) = (wake.as_ref().unwrap_or(&sampled), dreams.gradient(&model));
            simd::vectorized(
                #[inline(always)]
                || slopes.iter_mut().zip(awake).for_each(|(slope, awake)| *slope = awake - *slope),
            );
            model.add_penalty(penalty, &mut slopes);
            model.centre_gradient(awake, &mut slopes);
            let share = (step >= self.steps / 2).then(|| 1.0 / self.steps.div_ceil(2) as f64);
            if let Some(share) = share {
                simd::add_scaled(&mut mean_slopes, share, &slopes);
            }
            normalise(&mut slopes, &mut squares, step);
            model.uncentre_step(awake, &mut slopes);
            let rate = self.rate / (1.0 + 16.0 * step as f64 / self.steps as f64);
            simd::add_scaled(model.parameters_mut(), -rate, &slopes);
            if let Some(share) = share {
                simd::add_scaled(&mut mean_parameters, share, model.parameters());
            }
        }
        check_finite("gradient", &mean_parameters)?;
        model.parameters_mut().copy_from_slice(&mean_parameters);
        // A gradient below what all the data can resolve is no sign of drift.
        let floor = 1.0 / data.nrows() as f64;
        let drifts = mean_slopes
            .iter()
            .zip(&squares)
            .map(|(mean, square)| mean.abs() / (square.sqrt() + floor));
        let residual = drifts.fold(0.0, f64::max);
        let stop = if residual < SETTLED { Stop::Converged } else { Stop::IterationLimit };
        Ok(Fit { model, convergence: Convergence { stop, iterations: self.steps, residual } })
    }
}

/// Updates each slope's running mean square, and divides the slope by its root.
fn normalise(slopes: &mut [f64], squares: &mut [f64], step: usize) {
    // The memory outlasts the gaps between dreams of a rare pattern.
    let freshness = (1.0 / (1.0 + step as f64)).max(0.002);
    simd::vectorized(
        #[inline(always)]
        || {
            for (slope, square) in slopes.iter_mut().zip(squares) {
                *square += freshness * (*slope * *slope + 1e-24 - *square);
                *slope /= square.sqrt();
            }
        },
    );
}

/// ⟨E⟩ over the data, plus log Z, plus the penalty.
struct Loss<'v, M, T> {
    model: M,
    data: View<'v, T>,
    /// The wake phase, if it is the same at all parameters.
    wake: Option<Vec<f64>>,
    penalty: f64,
}

impl<M: EnergyModel, T> Loss<'_, M, T> {
    fn at(&self, parameters: &[f64]) -> M {
        let mut model = self.model.clone();
        model.parameters_mut().copy_from_slice(parameters);
        model
    }
}

impl<M: EnergyModel, T: Real> Objective for Loss<'_, M, T> {
    fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        let model = self.at(point);
        let awake = self.wake.clone().unwrap_or_else(|| mean_gradient(&model, self.data));
        let energy = match &self.wake {
            Some(wake) => simd::dot(wake, point),
            None => model.energies(self.data).iter().sum::<f64>() / self.data.nrows() as f64,
        };
        let (log_partition, asleep) = enumerate(&model, true);
        gradient.fill(0.0);
        model.add_penalty(self.penalty, gradient);
        let penalty = simd::dot(gradient, point) / 2.0;
        simd::add_scaled(gradient, 1.0, &awake);
        simd::add_scaled(gradient, -1.0, &asleep);
        energy + log_partition + penalty
    }
}
