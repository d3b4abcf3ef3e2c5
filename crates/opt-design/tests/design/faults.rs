use std::ops::ControlFlow;

use opt_design::nalgebra::DMatrix;
use opt_design::{Alias, CoreError, Criterion, Error, Exact, Factor, Model, Step, Terms};

use crate::{CRITERIA, assert_near, cube, random};

#[test]
fn aliased_columns_are_found_in_any_units() {
    let mut rows = random(20, 4, 0);
    rows.set_column(2, &(rows.column(0) * 1e9));
    rows.column_mut(3).fill(0.0);
    let aliases = vec![Alias { term: 2, with: vec![0] }, Alias { term: 3, with: vec![] }];
    assert_eq!(Exact::new(8).run(&rows), Err(Error::Aliased { aliases, names: vec![] }));
}

#[test]
fn a_prior_makes_up_for_runs_and_rank() {
    let mut rows = random(30, 6, 1);
    rows.column_mut(5).fill(0.0);
    for (criterion, ridge) in CRITERIA.into_iter().flat_map(|c| [(c, 1.0), (c, 1e-6)]) {
        let design = Exact::new(2).criterion(criterion).ridge(ridge).run(&rows).unwrap();
        assert!(design.indices.len() == 2 && design.quality.efficiency > 0.0);
    }
}

#[test]
fn scale_shifts_the_loss_and_keeps_the_design() {
    let rows = random(15, 4, 2);
    for (criterion, scale) in CRITERIA.into_iter().flat_map(|c| [(c, 1e-200), (c, 1e200)]) {
        let exact = Exact::new(6).criterion(criterion);
        let (plain, scaled) = (exact.run(&rows).unwrap(), exact.run(&(&rows * scale)).unwrap());
        let shift = if criterion == Criterion::I { 0.0 } else { 2.0 * f64::ln(scale) };
        assert_near(scaled.quality.loss + shift, plain.quality.loss, 1e-9);
    }
}

#[test]
fn columns_in_wildly_different_units() {
    let units = [1e-8, 1.0, 1e8, 1e3];
    let rows = random(40, 4, 3).map_with_location(|_, column, value| value * units[column]);
    for criterion in CRITERIA {
        let quality = Exact::new(12).criterion(criterion).run(&rows).unwrap().quality;
        assert!(quality.efficiency > 0.8, "{criterion}: {quality:?}");
    }
}

#[test]
fn impossible_requests_are_errors() {
    let rows = random(5, 3, 4);
    let fault = |exact: Exact<'_>| exact.run(&rows).unwrap_err();
    assert_eq!(fault(Exact::new(2)), Error::TooFewRuns { runs: 2, needed: 3, terms: 3 });
    assert_eq!(
        fault(Exact::new(6).repeats(false)),
        Error::TooFewCandidates { runs: 6, available: 5 }
    );
    let (four, indefinite) = (Exact::new(4), -DMatrix::<f64>::identity(3, 3));
    let esp = four.criterion(Criterion::Esp(4));
    for exact in
        [Exact::new(0), esp, four.ridge(-1.0), four.effort(f64::NAN), four.prior(&indefinite)]
    {
        assert!(matches!(fault(exact), Error::Core(CoreError::Setting { .. })));
    }
    assert!(matches!(fault(four.fixed(&random(1, 2, 0))), Error::Core(CoreError::Length { .. })));
    let cancel = |_: Step| ControlFlow::Break(());
    assert_eq!(fault(four.progress(&cancel)), Error::Core(CoreError::Cancelled));
    assert!(matches!(four.run(&(&rows * f64::NAN)), Err(Error::Core(_))));
}

#[test]
fn malformed_factors_and_rules_are_errors() {
    for text in
        ["x", "x=1", "=1:2", "x=1:1", "x=1:inf", "x=0:1:1", "x=0:1:99999999", "x=A,A", "x=A,"]
    {
        let model =
            Factor::parse(text, 2).and_then(|factor| Model::new(vec![factor], Terms::Linear));
        assert!(model.is_err(), "{text}");
    }
    for rule in ["", "y=1", "x0", "x0=0.3", "x0>high"] {
        assert!(cube(2, Terms::Linear).exclude(rule).is_err(), "{rule}");
    }
}
