use energy_learn::nalgebra::DMatrix;
use energy_learn::{
    Annealing, Boltzmann, EnergyModel, Error, RowMatrix, Sleep, Stop, WakeSleep, World,
};
use rand::SeedableRng;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::rngs::ChaCha8Rng;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::{assert_close, assert_is_gradient, uniform};

fn planted(units: usize, strength: f64, seed: u64) -> Boltzmann {
    Boltzmann::try_from((uniform(1, units * (units + 1) / 2, seed) * strength).as_slice().to_vec())
        .unwrap()
}

fn all_states(units: usize) -> DMatrix<f64> {
    DMatrix::from_fn(1 << units, units, |code, unit| ((code >> unit) & 1) as f64)
}

/// exp(-E) for each state, from the definition.
fn weights(machine: &Boltzmann) -> Vec<f64> {
    let (couplings, biases) =
        (machine.couplings(), DMatrix::from_row_slice(1, machine.dimension(), &machine.biases()));
    let states = all_states(machine.dimension());
    states
        .row_iter()
        .map(|state| ((state * &couplings).dot(&state) / 2.0 + state.dot(&biases.row(0))).exp())
        .collect()
}

fn draws(machine: &Boltzmann, count: usize, seed: u64) -> DMatrix<f64> {
    let codes =
        WeightedIndex::new(weights(machine)).unwrap().sample_iter(ChaCha8Rng::seed_from_u64(seed));
    all_states(machine.dimension()).select_rows(&Vec::from_iter(codes.take(count)))
}

/// A machine that keeps only the trait's required methods.
#[derive(Clone)]
struct Plain(Boltzmann);

impl EnergyModel for Plain {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }
    fn is_binary(&self) -> bool {
        true
    }
    fn parameters(&self) -> &[f64] {
        self.0.parameters()
    }
    fn parameters_mut(&mut self) -> &mut [f64] {
        self.0.parameters_mut()
    }
    fn energy(&self, state: &[f64]) -> f64 {
        self.0.energy(state)
    }
    fn add_gradient(&self, state: &[f64], weight: f64, gradient: &mut [f64]) {
        self.0.add_gradient(state, weight, gradient);
    }
}

#[test]
fn wake_minus_sleep_is_the_gradient_of_the_divergence() {
    let (machine, data) = (planted(6, 1.0, 0), draws(&planted(6, 1.0, 1), 300, 2));
    let loss = |parameters: &[f64]| {
        let weights = weights(&Boltzmann::try_from(parameters.to_vec()).unwrap());
        let code =
            |row: usize| (0..6).map(|unit| (data[(row, unit)] as usize) << unit).sum::<usize>();
        weights.iter().sum::<f64>().ln()
            - (0..300).map(|row| weights[code(row)].ln()).sum::<f64>() / 300.0
    };
    let fast = WakeSleep::new().gradient(&machine, &data, World::Passive).unwrap();
    let plain = WakeSleep::new().gradient(&Plain(machine.clone()), &data, World::Passive).unwrap();
    for gradient in [fast, plain] {
        assert_is_gradient(&gradient.total(), machine.parameters(), loss);
    }
    let log_partition = Annealing::new().log_partition(&machine).unwrap().log_value;
    let mean = machine.log_probabilities(&data, log_partition).unwrap().iter().sum::<f64>() / 300.0;
    assert!((mean + loss(machine.parameters())).abs() < 1e-12);
}

#[test]
fn gibbs_chains_follow_the_machine() {
    const CHAINS: usize = 20_003;
    // Nineteen units span two of the sweep's groups. Only the last five are coupled.
    let small = planted(5, 1.0, 3);
    let couplings = DMatrix::from_fn(19, 19, |i, j| {
        if i.min(j) < 14 { 0.0 } else { small.couplings()[(i - 14, j - 14)] }
    });
    let large = Boltzmann::new(&couplings, &[vec![0.0; 14], small.biases()].concat()).unwrap();
    fn p_value(model: &impl EnergyModel, truth: &Boltzmann) -> f64 {
        let mut chains = RowMatrix::zeros(model.dimension(), CHAINS);
        model.gibbs(&mut chains, 15, &mut ChaCha8Rng::seed_from_u64(0));
        let (mut counts, weights) = ([0.0; 32], weights(truth));
        for chain in 0..CHAINS {
            counts[(0..5)
                .map(|unit| (chains[(model.dimension() - 5 + unit, chain)] as usize) << unit)
                .sum::<usize>()] += 1.0;
        }
        let expected =
            weights.iter().map(|weight| weight / weights.iter().sum::<f64>() * CHAINS as f64);
        ChiSquared::new(31.0).unwrap().sf(expected
            .zip(counts)
            .map(|(expected, count)| (count - expected).powi(2) / expected)
            .sum())
    }
    assert!(p_value(&large, &small) > 1e-4 && p_value(&Plain(small.clone()), &small) > 1e-4);
    assert!(p_value(&planted(5, 0.85, 3), &small) < 1e-8);
}

#[test]
fn sampled_and_exact_learning_recover_the_couplings() {
    let truth = planted(8, 1.0, 4);
    let data = draws(&truth, 100_000, 5);
    let exact = Boltzmann::fit(&data, WakeSleep::new()).unwrap();
    let sampled =
        Boltzmann::fit(&data, WakeSleep::new().sleep(Sleep::Gibbs { chains: 128, sweeps: 1 }))
            .unwrap();
    assert_eq!([exact.convergence.stop, sampled.convergence.stop], [Stop::Converged; 2]);
    assert_close(exact.model.parameters(), truth.parameters(), 0.12);
    assert_close(sampled.model.parameters(), exact.model.parameters(), 0.08);
    let hurried =
        WakeSleep::new().sleep(Sleep::Gibbs { chains: 128, sweeps: 1 }).steps(20).rate(0.003);
    assert_eq!(Boltzmann::fit(&data, hurried).unwrap().convergence.stop, Stop::IterationLimit);
}

#[test]
fn annealing_matches_the_exact_sum_within_its_error() {
    for seed in 0..4 {
        let machine = planted(14, 1.5, seed);
        let exact = weights(&machine).iter().sum::<f64>().ln();
        assert!(
            (Annealing::new().log_partition(&machine).unwrap().log_value - exact).abs() < 1e-10
        );
        let found = Annealing::new().effort(300, 500).seed(seed).log_partition(&machine).unwrap();
        assert!(
            (found.log_value - exact).abs() < 4.0 * found.standard_error
                && found.standard_error < 0.02,
            "{found:?} {exact}"
        );
    }
}

#[test]
fn the_default_prior_keeps_few_samples_from_misleading() {
    // Forty independent, sparse units, one of them silent.
    let words = |seed| {
        let mut words = uniform(300, 40, seed).map(|value| f32::from(value > 0.8));
        words.column_mut(0).fill(0.0);
        words
    };
    let (train, test) = (words(0), words(1));
    let score = |machine: &Boltzmann| {
        let log_partition =
            Annealing::new().effort(128, 300).log_partition(machine).unwrap().log_value;
        machine.log_probabilities(&test, log_partition).unwrap().iter().sum::<f64>() / 300.0
    };
    let independent = score(&Boltzmann::independent(&train).unwrap());
    assert!(score(&Boltzmann::fit(&train, WakeSleep::new()).unwrap().model) > independent - 0.1);
    assert!(
        score(&Boltzmann::fit(&train, WakeSleep::new().penalty(1e-4)).unwrap().model)
            < independent - 1.0
    );
}

#[test]
fn counted_bits_match_plain_sums_either_side_of_a_word_and_a_block() {
    let machine = planted(19, 1.0, 0);
    for count in [1, 63, 64, 65, 128, 129, 300] {
        let states = uniform(count, 19, 1).map(|value| f64::from(value > 0.0));
        let [mut fast, mut plain] = [[0.0; 190]; 2];
        machine.add_gradients((&states).into(), &vec![0.5; count], &mut fast);
        Plain(machine.clone()).add_gradients((&states).into(), &vec![0.5; count], &mut plain);
        assert_eq!(fast, plain);
    }
}

#[test]
fn the_penalty_is_a_quadratic_form() {
    let pulls = |parameters: &[f64]| {
        let mut pulls = vec![0.0; 15];
        Boltzmann::try_from(parameters.to_vec()).unwrap().add_penalty(1.0, &mut pulls);
        pulls
    };
    let machine = planted(5, 1.0, 0);
    assert_is_gradient(&pulls(machine.parameters()), machine.parameters(), |parameters| {
        pulls(parameters).iter().zip(parameters).map(|(pull, value)| pull * value / 2.0).sum()
    });
}

#[test]
fn a_short_fit_of_many_busy_units_keeps_their_shared_swings() {
    let (gains, noise) = (uniform(3000, 1, 0), uniform(3000, 100, 1));
    let words = noise.map_with_location(|row, _, value| f32::from(value < 0.4 * gains[row]));
    let spread = |machine: Boltzmann| {
        let dreams = Annealing::new().effort(2, 100).sample(&machine, 1000).unwrap().to_matrix();
        (dreams.column_sum().variance() / words.column_sum().variance()).sqrt()
    };
    let (settings, start) =
        (WakeSleep::new().steps(400).penalty(0.1), Boltzmann::independent(&words).unwrap());
    let kept = spread(Boltzmann::fit(&words, settings).unwrap().model);
    assert!((kept - 1.0).abs() < 0.15 && spread(start) < 0.5, "{kept}");
}

#[test]
fn samples_come_from_the_machine_itself_however_short_the_cooling() {
    // At two temperatures, cooling ends halfway to this coupling.
    let machine = Boltzmann::try_from(vec![-1.0, 2.0, -1.0]).unwrap();
    let words = Annealing::new().effort(2, 2).sample(&machine, 20_000).unwrap();
    let agreeing = (0..20_000).filter(|&word| words[(word, 0)] == words[(word, 1)]).count();
    let expected = 20_000.0 / (1.0 + (-1f64).exp());
    assert!((agreeing as f64 - expected).abs() < 250.0, "{agreeing}");
    assert_eq!(Annealing::new().sample(&machine, 1).unwrap().nrows(), 1);
    assert!(machine.log_probabilities(&words, f64::NAN).is_err());
}

#[test]
fn bad_input_is_named() {
    let mut data = draws(&planted(4, 1.0, 0), 50, 0);
    let langevin = WakeSleep::new().sleep(Sleep::Langevin { chains: 8, steps: 1 });
    assert_eq!(Boltzmann::fit(&data, langevin).unwrap_err(), Error::States("real"));
    assert!(
        Boltzmann::fit(&DMatrix::<f64>::zeros(5, 40), WakeSleep::new().sleep(Sleep::Enumeration))
            .is_err()
    );
    assert!(Boltzmann::fit(&DMatrix::<f64>::zeros(0, 4), WakeSleep::new()).is_err());
    assert!(Boltzmann::fit(&DMatrix::<f64>::zeros(1, 1), WakeSleep::new()).is_ok());
    data[(7, 2)] = -1.0;
    assert_eq!(
        Boltzmann::fit(&data, WakeSleep::new()).unwrap_err(),
        Error::NotBinary { row: 7, column: 2, value: -1.0 }
    );
    assert!(
        Boltzmann::new(&uniform(3, 3, 0), &[0.0; 3]).is_err()
            && Boltzmann::try_from(vec![0.0; 4]).is_err()
    );
}
