use dpp_power::{Kernel, Partition, PowerDpp};
use nalgebra::DMatrix;

use crate::oracle::{Law, degenerate, features, process};
use crate::quotas::meets;

/// Checks the bounds and the estimate, and returns the gap between the bounds.
#[track_caller]
fn check(dpp: &PowerDpp<'_>, truth: f64) -> f64 {
    let partition = Partition::new().particles(64).seed(1);
    let (bounds, estimate) = (partition.bounds(dpp).unwrap(), partition.estimate(dpp).unwrap());
    let case =
        format!("p = {}, size {:?}: {truth} {bounds:?} {estimate:?}", dpp.power(), dpp.size());
    assert!(bounds.lower - 1e-7 <= truth && truth <= bounds.upper + 1e-7, "{case}");
    assert!((estimate.log_value - truth).abs() <= 4.5 * estimate.standard_error + 1e-7, "{case}");
    assert!(estimate.standard_error < 0.2, "{case}");
    bounds.upper - bounds.lower
}

#[test]
fn every_way_agrees_with_enumeration() {
    for (rows, included) in [(features(8, 4, 1), &[][..]), (degenerate(), &[5])] {
        for power in [0.0, 0.4, 1.0, 3.0] {
            let holds = |set: &[usize]| included.iter().all(|item| set.contains(item));
            let free = process(&rows, power, None).given(included, &[]).unwrap();
            let (groups, quotas) = ([0, 1, 1, 0, 1, 0, 1, 1], [1, 2]);
            for (dpp, law, widest) in [
                (
                    free.with_size(3).unwrap(),
                    Law::new(&rows, power, |set| holds(set) && set.len() == 3),
                    3.0,
                ),
                (
                    free.with_quotas(&groups, &quotas).unwrap(),
                    Law::new(&rows, power, |set| holds(set) && meets(set, &groups, &quotas)),
                    f64::NAN,
                ),
                (free, Law::new(&rows, power, holds), 8.0),
            ] {
                let gap = check(&dpp, law.total.ln());
                assert!(widest.is_nan() || gap <= (power - 1.0).abs() * widest + 1e-6);
                assert!((Partition::new().exact(&dpp).unwrap() - law.total.ln()).abs() < 1e-9);
                for (set, weight) in &law.weights {
                    assert!((dpp.log_weight(set).unwrap() - weight.ln()).abs() < 1e-9);
                }
            }
        }
    }
}

#[test]
fn the_standard_error_is_the_size_of_the_error() {
    let rows = features(9, 4, 2);
    let (dpp, truth) = (process(&rows, 2.0, Some(3)), Law::sized(&rows, 2.0, Some(3)).total.ln());
    let squared_score = |seed| {
        let estimate = Partition::new().particles(48).seed(seed).estimate(&dpp).unwrap();
        ((estimate.log_value - truth) / estimate.standard_error).powi(2)
    };
    let mean = (0..60).map(squared_score).sum::<f64>() / 60.0;
    assert!((0.5..1.9).contains(&mean), "{mean}");
}

#[test]
fn sums_too_long_to_list_match_a_closed_form() {
    // Fifty multiples of each of six axes: a set takes each axis at most once.
    let rows =
        DMatrix::from_fn(300, 6, |item, axis| f64::from(item % 6 == axis) * (1 + item / 6) as f64);
    let per_axis =
        |power: f64| (1..=50).map(|length| f64::from(length).powf(2.0 * power)).sum::<f64>().ln();
    for power in [0.5, 2.0] {
        check(&process(&rows, power, Some(4)), 15f64.ln() + 4.0 * per_axis(power));
        assert!(Partition::new().exact(&process(&rows, power, Some(4))).is_err());
    }
    let groups: Vec<usize> = (0..300).map(|item| item % 2).collect();
    let dpp = process(&rows, 1.0, Some(4));
    assert!(
        (Partition::new().exact(&dpp).unwrap() - 15f64.ln() - 4.0 * per_axis(1.0)).abs() < 1e-8
    );
    let (fair, truth) =
        (dpp.with_quotas(&groups, &[2, 2]).unwrap(), 9f64.ln() + 4.0 * per_axis(1.0));
    assert!((Partition::new().exact(&fair).unwrap() - truth).abs() < 1e-8);
    check(&fair, truth);
}

#[test]
fn no_scale_overflows() {
    let kernel = DMatrix::from_diagonal_element(4, 4, 1e200);
    let dpp = PowerDpp::new(Kernel::dense(&kernel).unwrap(), 3.0).unwrap().with_size(2).unwrap();
    check(&dpp, 6f64.ln() + 6.0 * 1e200f64.ln());
}
