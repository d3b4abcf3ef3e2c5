use std::collections::HashSet;

use opt_design::nalgebra::DMatrix;
use opt_design::{Approximate, Criterion, Exact, Factor, Model, Plan, Terms};

use crate::{CRITERIA, assert_near, candidates, cube, loss, ranges};

fn sorted(plan: &Plan) -> Vec<Vec<f64>> {
    let mut runs: Vec<_> = (0..plan.runs.nrows()).map(|run| plan.runs.row(run).to_vec()).collect();
    runs.sort_by(|a, b| a.partial_cmp(b).unwrap());
    runs
}

#[test]
fn a_line_with_and_without_repeats() {
    let line = Model::new(ranges(1, 5), Terms::Linear).unwrap();
    let runs = |repeats| sorted(&Exact::new(4).repeats(repeats).plan(&line).unwrap()).concat();
    assert_eq!(runs(true), [-1.0, -1.0, 1.0, 1.0]);
    assert_eq!(runs(false), [-1.0, -0.5, 0.5, 1.0]);
}

#[test]
fn fixed_ends_call_for_the_centre() {
    let model = Model::new(vec![Factor::range("t", 0.1, 0.5, 5)], Terms::Quadratic).unwrap();
    let plan = Exact::new(1).fixed(&DMatrix::from_vec(2, 1, vec![0.1, 0.5])).plan(&model).unwrap();
    assert_eq!(sorted(&plan), [[0.3]]);
}

#[test]
fn two_categories_get_the_full_factorial() {
    let factors = ["a=on,off", "b=red,blue"].map(|text| Factor::parse(text, 2).unwrap());
    let model = Model::new(factors.into(), Terms::Linear).unwrap();
    assert_eq!(model.term_names(), ["intercept", "a[off]", "b[blue]"]);
    let plan = Exact::new(4).plan(&model).unwrap();
    assert_eq!(sorted(&plan), [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]);
}

#[test]
fn the_order_of_runs_is_uniform() {
    let (model, mut firsts) = (cube(2, Terms::Interactions), [0; 4]);
    for seed in 0..400 {
        firsts[Exact::new(4).seed(seed).plan(&model).unwrap().indices.unwrap()[0]] += 1;
    }
    assert!(firsts.iter().all(|count| (65..=135).contains(count)), "{firsts:?}");
}

#[test]
fn exclusions_can_alias_terms_which_are_named() {
    let model = cube(2, Terms::Interactions).exclude("x0 > 0, x1 >= 1").unwrap();
    assert_eq!(model.grid().unwrap().nrows(), 3);
    let message = Exact::new(6).plan(&model).unwrap_err().to_string();
    assert!(message.ends_with("x0*x1 is aliased with intercept, x0, x1"), "{message}");
}

#[test]
fn coordinate_exchange_keeps_exclusions_and_avoids_repeats() {
    let model = cube(40, Terms::Linear).exclude("x0=1,x1=1").unwrap();
    let plan = Exact::new(60).repeats(false).effort(0.05).plan(&model).unwrap();
    assert!(plan.indices.is_none() && plan.quality.efficiency > 0.9, "{:?}", plan.quality);
    assert!(sorted(&plan).iter().all(|run| run[0] + run[1] < 2.0));
    assert_eq!(
        sorted(&plan).iter().map(|run| format!("{run:?}")).collect::<HashSet<_>>().len(),
        60
    );
    // Hadamard's bound.
    assert_near(plan.quality.bound, -60_f64.ln(), 1e-9);
}

#[test]
fn the_bound_for_an_unlisted_grid_is_below_the_relaxed_optimum() {
    let model = |levels| {
        let mut factors = ranges(3, levels);
        factors.push(Factor::categorical("kind", ["A", "B", "C"]));
        Model::new(factors, Terms::Quadratic).unwrap()
    };
    // The coarse grid is part of the fine one, so its best design is possible there too.
    let (fine, coarse) = (model(101), candidates(&model(5)).to_matrix());
    for criterion in CRITERIA.into_iter().filter(|&criterion| criterion != Criterion::I) {
        let plan = Exact::new(60).criterion(criterion).effort(0.02).plan(&fine).unwrap();
        let rows = fine.matrix(&plan.runs).unwrap().to_matrix();
        assert_near(plan.quality.loss, loss(criterion, &rows.tr_mul(&rows), &coarse), 1e-8);
        let relaxed = Approximate::new().criterion(criterion).tolerance(1e-2).run(&coarse).unwrap();
        let slack = relaxed.quality.loss - 60_f64.ln() - plan.quality.bound;
        assert!(plan.indices.is_none() && slack >= 0.0, "{criterion}: {slack}");
        assert!(criterion != Criterion::D || plan.quality.efficiency > 0.85, "{:?}", plan.quality);
    }
    // Two runs at the ends give a line the mean variance (1 + 1/3) / 2; here, in 22 dimensions.
    let plan = Exact::new(24).criterion(Criterion::I).effort(0.02).plan(&cube(22, Terms::Linear));
    assert_near(plan.unwrap().quality.bound, ((1.0 + 22.0 / 3.0) / 24_f64).ln(), 1e-9);
}
