use std::fmt::Debug;
use std::ops::ControlFlow;

use binary_net::nalgebra::DMatrix;
use binary_net::{
    Error, Input, MeanField, Network, Pairs, RandomNetwork, Readout, States, Step, Synapse,
};

use crate::Outcome;

fn matrix<const R: usize, const C: usize>(rows: [[f64; C]; R]) -> DMatrix<f64> {
    DMatrix::from_row_slice(R, C, rows.as_flattened())
}

#[track_caller]
fn assert_refused(result: Result<impl Debug, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn bad_matrices_and_synapses_are_named() -> Outcome {
    assert_refused(Network::from_matrix(&matrix([[1.0, 2.0]])), "square");
    assert_refused(Network::from_matrix(&DMatrix::<f64>::zeros(0, 0)), "no units");
    assert_refused(Network::from_matrix(&matrix([[1.0, f64::NAN], [0.0, 0.0]])), "row 0, column 1");
    let synapse = Synapse { from: 2, to: 0, weight: 1.0 };
    assert_refused(Network::from_synapses(2, &[synapse]), "synapse 0 joins unit 2");
    assert_refused(Network::from_synapses(3, &[synapse; 2]), "from unit 2 to unit 0");
    assert_refused(Network::from_synapses(3, &[Synapse { weight: f64::NAN, ..synapse }]), "NaN");
    assert_refused(States::from_matrix(&matrix([[1.0, 0.0]])), "unit 1 is 0 in trial 0");

    let (network, states) = (RandomNetwork::new(2).run()?, States::random(3, 2, 0)?);
    let step = |currents| network.step(&states, Input::new().currents(&currents));
    assert_refused(step(DMatrix::zeros(2, 2)), "2 rows of currents, but 3");
    assert_refused(step(DMatrix::zeros(3, 1)), "1 columns of currents, but 2");
    assert_refused(step(matrix([[0.0, f64::INFINITY]])), "column 1 is inf");
    assert_refused(network.step(&States::random(3, 5, 0)?, Input::new()), "5 units");
    assert_refused(states.distances(&States::random(4, 2, 0)?), "4 trials");
    Ok(())
}

#[test]
fn bad_settings_are_named() -> Outcome {
    let network = RandomNetwork::new(8).run()?;
    for bad in [-1.0, f64::NAN, f64::INFINITY] {
        assert_refused(RandomNetwork::new(8).in_degree(bad).run(), "in-degree");
        assert_refused(RandomNetwork::new(8).recurrent_sd(bad).run(), "recurrent s.d.");
        assert_refused(Pairs::new().input_sd(bad).run(&network), "input s.d.");
        assert_refused(Pairs::new().initial_distance(bad).run(&network), "initial distance");
        assert_refused(Pairs::new().input_correlation(bad).run(&network), "correlation");
        assert_refused(Readout::new().ridge(bad).run(&network), "ridge");
        assert_refused(MeanField::new(bad, 1.0), "recurrent s.d.");
        assert_refused(MeanField::new(1.0, 1.0)?.next_distance(bad), "distance");
    }
    assert_refused(RandomNetwork::new(8).in_degree(9.0).run(), "in-degree is 9");
    assert_refused(MeanField::new(0.0, 0.0), "without recurrence");
    assert_refused(Pairs::new().count(0).run(&network), "no pairs");
    assert_refused(Readout::new().samples(10, 0).run(&network), "no test samples");
    Ok(())
}

#[test]
fn oversized_work_is_refused_with_the_way_out() -> Outcome {
    let network = RandomNetwork::new(100_000).in_degree(1.0).run()?;
    assert_refused(RandomNetwork::new(100_000).run(), "lower the in-degree");
    assert_refused(Network::from_synapses(usize::MAX, &[]), "fewer units");
    assert_refused(network.to_matrix(), "read the synapses");
    assert_refused(Pairs::new().count(usize::MAX).run(&network), "fewer trials");
    assert_refused(Pairs::new().steps(usize::MAX).run(&network), "fewer steps");
    assert_refused(Readout::new().run(&network), "fewer units");
    let small = RandomNetwork::new(2).run()?;
    assert_refused(Readout::new().delays(usize::MAX).run(&small), "delays");
    assert_refused(Readout::new().samples(usize::MAX, 1).run(&small), "fewer samples");
    Ok(())
}

#[test]
fn extreme_scales_give_finite_answers() -> Outcome {
    let sizes = [0.0, 5e-324, 1e-200, 1.0, 1e200, f64::MAX];
    for (w, u) in sizes.iter().flat_map(|&w| sizes[1..].iter().map(move |&u| (w, u))) {
        let theory = MeanField::new(w, u)?;
        assert!((theory.memory_time(usize::MAX)? + theory.memory_per_log_units()).is_finite());
        let network = RandomNetwork::new(3).recurrent_sd(w).run()?;
        assert!(network.synapses().all(|synapse| synapse.weight.is_finite()));
        assert!(Pairs::new().input_sd(u).run(&network)?.settled_spread().is_finite());
        assert!(Readout::new().input_sd(u).ridge(w).run(&network)?.capacity().is_finite());
    }
    Ok(())
}

#[test]
fn a_huge_current_clamps_only_its_own_unit() -> Outcome {
    let network = Network::from_matrix(&matrix([[1.0, 0.0], [0.0, -1.0]]))?;
    let (states, clamp) = (States::from_matrix(&matrix([[1.0, 1.0]]))?, matrix([[-1e300, 0.0]]));
    let next = network.step(&states, Input::new().currents(&clamp))?;
    assert_eq!(next.to_matrix()?, matrix([[-1.0, -1.0]]));
    Ok(())
}

#[test]
fn long_calls_can_be_cancelled() -> Outcome {
    let (network, stop) = (RandomNetwork::new(8).run()?, |_: Step| ControlFlow::Break(()));
    assert_refused(RandomNetwork::new(8).progress(&stop).run(), "cancelled");
    assert_refused(Pairs::new().progress(&stop).run(&network), "cancelled");
    assert_refused(Readout::new().progress(&stop).run(&network), "cancelled");
    Ok(())
}
