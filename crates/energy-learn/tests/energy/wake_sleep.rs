use std::ops::ControlFlow;

use energy_learn::infomax::{Ica, Method, Sources};
use energy_learn::nalgebra::{DMatrix, Matrix2, Vector2};
use energy_learn::{CoreError, EnergyModel, Error, Sleep, Step, Stop, WakeSleep, World};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::{assert_close, assert_is_gradient, uniform};

/// A model of real states, from its energy and its gradient in the parameters.
#[derive(Clone)]
struct Formula {
    dimension: usize,
    parameters: Vec<f64>,
    energy: fn(&[f64], &[f64]) -> f64,
    gradient: fn(&[f64], &[f64]) -> Vec<f64>,
}

impl EnergyModel for Formula {
    fn dimension(&self) -> usize {
        self.dimension
    }
    fn is_binary(&self) -> bool {
        false
    }
    fn parameters(&self) -> &[f64] {
        &self.parameters
    }
    fn parameters_mut(&mut self) -> &mut [f64] {
        &mut self.parameters
    }
    fn energy(&self, state: &[f64]) -> f64 {
        (self.energy)(&self.parameters, state)
    }
    fn add_gradient(&self, state: &[f64], weight: f64, gradient: &mut [f64]) {
        gradient
            .iter_mut()
            .zip((self.gradient)(&self.parameters, state))
            .for_each(|(sum, slope)| *sum += weight * slope);
    }
}

/// With its mean and the logarithm of its precision as parameters.
fn gaussian(mean: f64) -> Formula {
    Formula {
        dimension: 1,
        parameters: vec![mean, 0.0],
        energy: |w, x| w[1].exp() * (x[0] - w[0]).powi(2) / 2.0,
        gradient: |w, x| vec![w[1].exp() * (w[0] - x[0]), w[1].exp() * (x[0] - w[0]).powi(2) / 2.0],
    }
}

fn normal(count: usize) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    DMatrix::from_fn(count, 1, |_, _| rng.sample(StandardNormal))
}

#[test]
fn both_kinds_of_chain_find_a_gaussians_mean_and_precision() {
    let data = (normal(5000) * 0.5).add_scalar(1.5);
    let expected = [data.mean(), -data.variance().ln()];
    for sleep in
        [Sleep::Hamiltonian { chains: 64, leaps: 4 }, Sleep::Langevin { chains: 64, steps: 2 }]
    {
        let fit = WakeSleep::new().sleep(sleep).fit(gaussian(0.0), &data).unwrap();
        assert_eq!(fit.convergence.stop, Stop::Converged);
        assert_close(&fit.model.parameters, &expected, 0.02);
    }
    let cancel = |_: Step| ControlFlow::Break(());
    let cancelled = WakeSleep::new().progress(&cancel).fit(gaussian(0.0), &data).err();
    assert_eq!(cancelled, Some(CoreError::Cancelled.into()));
}

#[test]
fn what_cannot_give_a_gradient_is_refused() {
    let broken = Formula { energy: |_, _| f64::NAN, ..gaussian(0.0) };
    assert_eq!(WakeSleep::new().fit(broken, &normal(100)).err(), Some(Error::Overflow("energy")));
    let scores = uniform(1, 2, 0);
    let world = World::LikelihoodRatio { log_densities: &[0.0], scores: (&scores).into() };
    assert!(WakeSleep::new().gradient(&gaussian(0.0), &normal(1), world).is_err());
}

/// The energy of ICA, Σ log cosh(Wx), whose parameters are W.
#[derive(Clone)]
struct Unmixed(Matrix2<f64>);

impl Unmixed {
    fn sources(&self, state: &[f64]) -> Vector2<f64> {
        self.0 * Vector2::from_column_slice(state)
    }
}

impl EnergyModel for Unmixed {
    fn dimension(&self) -> usize {
        2
    }
    fn is_binary(&self) -> bool {
        false
    }
    fn parameters(&self) -> &[f64] {
        self.0.as_slice()
    }
    fn parameters_mut(&mut self) -> &mut [f64] {
        self.0.as_mut_slice()
    }
    fn energy(&self, state: &[f64]) -> f64 {
        self.sources(state).map(f64::cosh).product().ln()
    }
    fn add_gradient(&self, state: &[f64], weight: f64, gradient: &mut [f64]) {
        let slopes =
            self.sources(state).map(f64::tanh) * Vector2::from_column_slice(state).transpose();
        gradient.iter_mut().zip(&slopes).for_each(|(sum, slope)| *sum += weight * slope);
    }
    fn state_gradient(&self, state: &[f64], gradient: &mut [f64]) {
        gradient.copy_from_slice(self.0.tr_mul(&self.sources(state).map(f64::tanh)).as_slice());
    }
}

#[test]
fn natural_gradient_ica_is_wake_and_sleep_times_the_metric() {
    let unmixing = DMatrix::from_row_slice(2, 2, &[1.2, 0.4, -0.3, 0.9]);
    let model = Unmixed(Matrix2::from_column_slice(unmixing.as_slice()));
    let mut data =
        uniform(4000, 2, 0).map(|value| value.signum() * value.abs().ln()) * uniform(2, 2, 3) * 2.0;
    data.column_iter_mut().for_each(|mut column| column.add_scalar_mut(-column.mean()));
    let sleep = WakeSleep::new().sleep(Sleep::Hamiltonian { chains: 2048, leaps: 5 }).steps(1500);
    let dreamt = sleep.gradient(&model, &data, World::Passive).unwrap().total();
    let wake = (&data * unmixing.transpose()).map(f64::tanh).tr_mul(&data) / 4000.0;
    let exact = wake - unmixing.transpose().try_inverse().unwrap();
    assert_close(&dreamt, exact.as_slice(), 0.005);
    let step =
        |gradient: DMatrix<f64>| &unmixing - gradient * unmixing.transpose() * &unmixing * 0.3;
    let stepped = step(DMatrix::from_vec(2, 2, dreamt));

    let rule = Ica::new().sources(Sources::Cosh).method(Method::NaturalGradient { rate: 0.3 });
    let ica = rule.start(&unmixing).max_iterations(1).fit(&data).unwrap().model;
    // ICA rescales and reorders its rows, so compare what is left of each matrix's mixing.
    let crosstalk = |matrix: &DMatrix<f64>| {
        let product = (matrix * ica.mixing()).abs();
        product.row_iter().map(|row| row.min() / row.max()).fold(0.0, f64::max)
    };
    assert!(crosstalk(&step(exact)) < 1e-9);
    assert!(
        crosstalk(&stepped) < 0.005 && crosstalk(&unmixing) > 0.05,
        "{} {}",
        crosstalk(&stepped),
        crosstalk(&unmixing)
    );
}

#[test]
fn both_active_forms_match_finite_differences_of_the_divergence() {
    // The world is N(1 + a w, exp(-v)), for the model's mean w and log precision v = 0.
    for pull in [2.0, -0.5] {
        let divergence = |w: &[f64]| ((1.0 + pull * w[0] - w[0]).powi(2) * w[1].exp()) / 2.0;
        // Noise with the exact first four moments makes the sample means exact.
        let root = 3f64.sqrt();
        let noise =
            DMatrix::from_fn(600_000, 1, |row, _| [-root, 0.0, 0.0, 0.0, 0.0, root][row % 6]);
        let (model, data) = (gaussian(0.3), noise.add_scalar(1.0 + pull * 0.3));
        let log_densities: Vec<f64> = noise.iter().map(|z| -z * z / 2.0).collect();
        let pairs = |row: fn(f64, f64) -> [f64; 2]| {
            DMatrix::from_fn(600_000, 2, |i, j| row(noise[i], pull)[j])
        };
        let (scores, jacobians, slopes) =
            (pairs(|z, a| [a * z, (1.0 - z * z) / 2.0]), pairs(|z, a| [a, -z / 2.0]), -&noise);
        let gap = 1.0 + pull * 0.3 - 0.3;
        for world in [
            World::LikelihoodRatio { log_densities: &log_densities, scores: (&scores).into() },
            World::Simulator { slopes: (&slopes).into(), jacobians: (&jacobians).into() },
        ] {
            let found = WakeSleep::new().steps(1000).gradient(&model, &data, world).unwrap();
            let exact_passive = [-gap, gap * gap / 2.0];
            assert_close(&found.passive, &exact_passive, 0.02);
            // The likelihood ratio's mean costs one of the samples.
            let share =
                if matches!(world, World::Simulator { .. }) { 1.0 } else { 1.0 - 1.0 / 600_000.0 };
            let total = [0, 1].map(|index| exact_passive[index] + share * found.active[index]);
            assert_is_gradient(&total, &[0.3, 0.0], divergence);
        }
    }
}
