use opt_design::nalgebra::{DMatrix, DVector};
use opt_design::{Approximate, Criterion, Exact, Method, Stop};

use crate::{CRITERIA, assert_near, loss, random};

/// Every choice of `runs` of the rows `from..count`.
fn choices(from: usize, count: usize, runs: usize, repeats: bool) -> Vec<Vec<usize>> {
    if runs == 0 {
        return vec![Vec::new()];
    }
    let starting = |first: usize| {
        let rests = choices(first + usize::from(!repeats), count, runs - 1, repeats);
        rests.into_iter().map(move |rest| [vec![first], rest].concat())
    };
    (from..count).flat_map(starting).collect()
}

#[test]
fn the_bound_holds_and_the_default_finds_the_optimum() {
    for (case, criterion) in (0..48).map(|case| (case, CRITERIA[case / 8])) {
        let [repeats, has_prior, has_fixed] = [1, 2, 4].map(|bit| case & bit != 0);
        let units = DMatrix::from_diagonal(&DVector::from_vec(vec![1.0, 3.0, 0.5, 1.5]));
        let rows = random(9, 4, case as u64) * units;
        let root = random(2, 4, 100 + case as u64) * f64::from(has_prior);
        let (prior, fixed) =
            (root.tr_mul(&root), rows.rows(0, usize::from(has_fixed)).into_owned());
        let runs = if has_prior { 2 + case % 3 } else { 4 + case % 3 / 2 };
        let truth = |design: &Vec<usize>| {
            let new = rows.select_rows(design);
            loss(criterion, &(new.tr_mul(&new) + &prior + fixed.tr_mul(&fixed)), &rows)
        };
        let allowed = choices(usize::from(has_fixed && !repeats), 9, runs, repeats);
        let least = allowed.iter().map(truth).fold(f64::INFINITY, f64::min);

        let exact =
            Exact::new(runs).criterion(criterion).repeats(repeats).prior(&prior).fixed(&fixed);
        for method in
            [Method::Tabu, Method::Exchange { restarts: 2 }, Method::Greedy, Method::Rounding]
        {
            let design = exact.method(method).run(&rows).unwrap();
            assert!(allowed.contains(&design.indices), "case {case}, {method:?}");
            assert_near(design.quality.loss, truth(&design.indices), 1e-8);
            assert!(design.quality.bound <= least + 1e-9, "case {case}, {method:?}");
            assert!(method != Method::Tabu || design.quality.loss < least + 1e-8, "case {case}");
        }
    }
}

#[test]
fn the_bound_is_tight_for_many_runs() {
    let rows = random(300, 5, 1);
    for (criterion, repeats) in CRITERIA.into_iter().flat_map(|c| [(c, true), (c, false)]) {
        let exact = Exact::new(if repeats { 600 } else { 150 }).effort(0.01);
        let quality = exact.criterion(criterion).repeats(repeats).run(&rows).unwrap().quality;
        let least = if criterion == Criterion::E { 0.98 } else { 0.999 };
        assert!(quality.efficiency > least, "{criterion}, {repeats}: {quality:?}");
    }
}

#[test]
fn approximate_designs_converge_for_every_criterion() {
    let rows = random(200, 5, 2);
    for (criterion, ridge) in CRITERIA.into_iter().flat_map(|c| [(c, 0.0), (c, 0.3)]) {
        let tolerance = if criterion == Criterion::E { 1e-3 } else { 1e-8 };
        let settings = Approximate::new().criterion(criterion).ridge(ridge).tolerance(tolerance);
        let found = settings.run(&rows).unwrap();
        assert_eq!(found.convergence.stop, Stop::Converged, "{criterion}: {:?}", found.convergence);
        let weights = DVector::from_vec(found.weights);
        assert!(weights.min() >= 0.0);
        assert_near(weights.sum(), 1.0, 1e-9);
        let information = rows.tr_mul(&(DMatrix::from_diagonal(&weights) * &rows))
            + DMatrix::identity(5, 5) * ridge;
        assert_near(found.quality.loss, loss(criterion, &information, &rows), 1e-9);
    }
}

#[test]
fn exchange_ends_where_no_swap_helps() {
    let rows = random(70, 6, 3);
    for criterion in [Criterion::D, Criterion::A, Criterion::I] {
        let exact = Exact::new(10).criterion(criterion).method(Method::Exchange { restarts: 1 });
        let design = exact.run(&rows).unwrap();
        for (slot, row) in (0..10).flat_map(|slot| (0..70).map(move |row| (slot, row))) {
            let mut swapped = design.indices.clone();
            swapped[slot] = row;
            assert!(criterion.loss(&rows, &swapped).unwrap() > design.quality.loss - 1e-9);
        }
    }
}

#[test]
fn threads_do_not_change_a_design() {
    let rows = random(9000, 8, 4);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Exact::new(40).effort(0.02).repeats(false).run(&rows).unwrap())
    };
    assert_eq!(on(1), on(3));
}
