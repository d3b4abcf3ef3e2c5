//! Choosing neurons, and fusing the rest.

use dpp_apps::CoreError;
use dpp_apps::{Error, Neurons, Prune, Pruned};
use nalgebra::{DMatrix, RowDVector};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use crate::{minor, rbf, subsets, uniform};

const RULES: [Neurons; 4] =
    [Neurons::Reconstruction, Neurons::Divnet, Neurons::Importance, Neurons::Random];

fn output(activations: &DMatrix<f64>, pruned: &Pruned) -> DMatrix<f64> {
    let mut output = activations.select_columns(&pruned.kept) * pruned.outgoing.to_matrix();
    output.row_iter_mut().for_each(|mut row| row += RowDVector::from_row_slice(&pruned.bias_shift));
    output
}

fn layer(inputs: usize, neurons: usize) -> DMatrix<f64> {
    (uniform(inputs, 4, 0) * uniform(4, neurons, 1)).map(|value| value.max(0.0))
}

/// The least-squares fit of `targets` on some neurons and a constant.
fn fitted(activations: &DMatrix<f64>, kept: &[usize], targets: &DMatrix<f64>) -> DMatrix<f64> {
    let basis = activations.select_columns(kept).insert_column(0, 1.0).qr().q();
    &basis * basis.tr_mul(targets)
}

#[test]
fn pruning_duplicated_dead_and_constant_neurons_leaves_the_output_unchanged() {
    let copied = layer(200, 6).select_columns(&[0, 1, 2, 2, 3, 4, 5]);
    let activations = copied.insert_column(0, 0.0).insert_column(3, 0.1);
    let weights = uniform(9, 3, 2);
    for (keep, scale) in [(6, 1.0), (7, 1e-150), (8, 1e150), (9, 1.0)] {
        let scaled = &activations * scale;
        let pruned = Prune::new(keep).run(&scaled, &weights).unwrap();
        assert_eq!(pruned.kept.len(), keep);
        assert!((output(&scaled, &pruned) - &scaled * &weights).amax() < 1e-11 * scale);
    }
}

#[test]
fn divnet_drops_a_duplicate_and_then_changes_nothing() {
    let activations = uniform(200, 6, 0).map(f64::signum).select_columns(&[0, 1, 2, 3, 4, 5, 5]);
    let weights = uniform(7, 3, 2);
    let is_exact = |&seed: &u64| {
        let pruned = Prune::new(6).neurons(Neurons::Divnet).seed(seed).run(&activations, &weights);
        (output(&activations, &pruned.unwrap()) - &activations * &weights).amax() < 1e-12
    };
    // The jitter leaves both copies in with a chance of 5%; a uniform draw would with 71%.
    assert!((0..200).filter(is_exact).count() > 175);
}

#[test]
fn divnet_draws_from_the_published_kernel() {
    let mut activations = uniform(30, 1, 0) * uniform(1, 5, 3) * 0.4;
    activations.add_scalar_mut(0.5);
    (activations[(0, 0)], activations[(1, 0)]) = (0.0, 1.0);
    let neurons = activations.transpose();
    let kernel = rbf(&neurons, &neurons, 1.5f64.sqrt()) + DMatrix::identity(5, 5) * 0.01;
    let (sets, weights) = (subsets(5, 2), uniform(5, 1, 0));
    let total: f64 = sets.iter().map(|set| minor(&kernel, set).determinant()).sum();
    let p_value = |rule| {
        let draw = |seed| Prune::new(2).neurons(rule).seed(seed).run(&activations, &weights);
        let drawn: Vec<Vec<usize>> = (0..2000).map(|seed| draw(seed).unwrap().kept).collect();
        let term = |set: &Vec<usize>| {
            let mean = 2000.0 * minor(&kernel, set).determinant() / total;
            (drawn.iter().filter(|&kept| kept == set).count() as f64 - mean).powi(2) / mean
        };
        ChiSquared::new(9.0).unwrap().sf(sets.iter().map(term).sum())
    };
    assert!(p_value(Neurons::Divnet) > 1e-4 && p_value(Neurons::Random) < 1e-4);
}

#[test]
fn fusing_is_least_squares_under_every_rule() {
    let (activations, weights) = (layer(9000, 30), uniform(30, 5, 2));
    for rule in RULES {
        let settings = Prune::new(12).neurons(rule);
        let pruned = settings.run(&activations, &weights).unwrap();
        let expected = fitted(&activations, &pruned.kept, &(&activations * &weights));
        assert!((output(&activations, &pruned) - expected).amax() < 1e-9);
        let cut = settings.fuse(false).run(&activations, &weights).unwrap();
        assert_eq!(cut.outgoing.to_matrix(), weights.select_rows(&pruned.kept));
    }
}

#[test]
fn the_default_is_forward_selection() {
    let (activations, weights) = (layer(100, 15), uniform(15, 3, 2));
    let (targets, mut kept) = (&activations * &weights, Vec::new());
    for keep in 1..6 {
        let error = |next| {
            (fitted(&activations, &[&kept[..], &[next]].concat(), &targets) - &targets).norm()
        };
        let open = (0..15).filter(|neuron| !kept.contains(neuron));
        kept.push(open.min_by(|&a, &b| error(a).total_cmp(&error(b))).unwrap());
        kept.sort_unstable();
        assert_eq!(Prune::new(keep).run(&activations, &weights).unwrap().kept, kept);
    }
}

#[test]
fn few_inputs_are_fitted_and_bad_input_is_named() {
    let (activations, weights) = (layer(3, 8), uniform(8, 2, 0));
    for rule in RULES {
        let pruned = Prune::new(7).neurons(rule).run(&activations, &weights).unwrap();
        assert!((output(&activations, &pruned) - &activations * &weights).amax() < 1e-9);
    }
    assert!(matches!(Prune::new(9).run(&activations, &weights), Err(Error::Count { .. })));
    assert!(matches!(
        Prune::new(2).run(&activations, &activations),
        Err(Error::Core(CoreError::Length { .. }))
    ));
    assert!(matches!(
        Prune::new(2).run(&layer(0, 8), &weights),
        Err(Error::Core(dpp_apps::CoreError::Empty(_)))
    ));
    assert!(matches!(Prune::new(2).run(&activations, &(weights / 0.0)), Err(Error::Core(_))));
}
