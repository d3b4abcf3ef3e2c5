use opt_design::nalgebra::DMatrix;
use opt_design::{Approximate, Criterion, Exact, Factor, Method, Model, Terms};

use crate::{assert_near, candidates, cube, ranges};

#[test]
fn two_level_designs_reach_the_largest_determinants() {
    // OEIS A003433, from order 2.
    let largest = [
        2_u64,
        4,
        16,
        48,
        160,
        576,
        4096,
        14336,
        73728,
        327_680,
        2_985_984,
        14_929_920,
        77_635_584,
        418_037_760,
        4_294_967_296,
    ];
    for (runs, determinant) in (2..).zip(largest) {
        let plan = Exact::new(runs).effort(0.3).plan(&cube(runs - 1, Terms::Linear)).unwrap();
        assert_near(plan.quality.log_det, 2.0 * (determinant as f64).ln(), 1e-8);
    }
}

#[test]
fn approximate_quadratic_designs() {
    let optima = [
        -1.909_542_505,
        -4.471_776_419,
        -7.455_395_909,
        -10.744_098_718,
        -14.269_982_583,
        -17.989_139_918,
    ];
    for (count, optimum) in (1..).zip(optima) {
        let rows = candidates(&cube(count, Terms::Quadratic));
        let found = Approximate::new().tolerance(1e-10).run(&rows).unwrap();
        assert_near(found.quality.log_det, optimum, 5e-9);
        if count == 2 {
            for (row, weight) in [(0, 0.145_791), (1, 0.080_161), (4, 0.096_193)] {
                assert_near(found.weights[row], weight, 1e-6);
            }
        }
    }
}

#[test]
fn approximate_a_and_e_designs() {
    let line = candidates(&Model::new(ranges(1, 3), Terms::Linear).unwrap());
    let a = Approximate::new().criterion(Criterion::A).tolerance(1e-9);
    for (weight, expected) in a.run(&line).unwrap().weights.into_iter().zip([0.5, 0.0, 0.5]) {
        assert_near(weight, expected, 1e-6);
    }
    let wide = DMatrix::from_fn(81, 6, |row, term| {
        let (x, y) = ((row / 9) as f64 - 4.0, (row % 9) as f64 - 4.0);
        [1.0, x, y, x * y, x * x, y * y][term]
    });
    assert_near(a.run(&wide).unwrap().quality.loss.exp(), 1.992_572, 1e-6);
    // On a cube, the quadratic model's least eigenvalue is at best 1/5.
    for count in 1..=3 {
        let rows = candidates(&cube(count, Terms::Quadratic));
        let quality = a.criterion(Criterion::E).tolerance(1e-4).run(&rows).unwrap().quality;
        assert!(quality.bound <= 5_f64.ln() + 1e-12);
        assert_near(quality.loss, 5_f64.ln(), 1e-4);
    }
}

#[test]
fn exact_quadratic_designs() {
    let best = [
        (2, 6, 256.0),
        (2, 7, 960.0),
        (2, 8, 2304.0),
        (2, 9, 5184.0),
        (3, 10, 1_327_104.0),
        (3, 14, 131_072_000.0),
        (3, 20, 4_735_906_560.0),
    ];
    for (count, runs, determinant) in best {
        let plan = Exact::new(runs).plan(&cube(count, Terms::Quadratic)).unwrap();
        assert_near(plan.quality.log_det, f64::ln(determinant), 1e-9);
    }
}

#[test]
fn forty_runs_in_natural_units() {
    let ends = [(300.0, 400.0), (1e5, 3e5), (1e-6, 5e-6), (1.0, 2.0), (-40.0, 0.0), (7.0, 7.2)];
    let range = |(at, (low, high))| Factor::range(format!("x{at}"), low, high, 3);
    let mut factors: Vec<Factor> = ends.into_iter().enumerate().map(range).collect();
    factors.push(Factor::categorical("kind", ["A", "B", "C"]));
    let model = Model::new(factors, Terms::Quadratic).unwrap().main_effect_only("kind").unwrap();
    let quality = Exact::new(40).plan(&model).unwrap().quality;
    assert!(quality.log_det >= 88.30 && quality.efficiency > 0.96, "{quality:?}");
    assert_near(-30.0 * quality.bound, 89.381_41, 0.01);
    let relaxed = Approximate::new().tolerance(1e-7).run(&candidates(&model)).unwrap();
    assert_near(relaxed.quality.log_det + 30.0 * 40_f64.ln(), 89.381_41, 1e-5);

    // The same model with no coding at all.
    let mut measured: Vec<Factor> = (0..6).map(|at| Factor::measured(format!("x{at}"))).collect();
    measured.push(model.factors()[6].clone());
    let raw = Model::new(measured, Terms::Quadratic).unwrap().main_effect_only("kind").unwrap();
    let uncoded = Exact::new(40).plan_among(&raw, &model.grid().unwrap()).unwrap().quality;
    assert_near(uncoded.efficiency, quality.efficiency, 2e-3);
}

#[test]
fn tabu_search_beats_restarts_on_a_nearly_saturated_model() {
    let model = cube(6, Terms::Quadratic);
    let log_det =
        |method| Exact::new(30).effort(0.3).method(method).plan(&model).unwrap().quality.log_det;
    assert!(log_det(Method::Tabu) > log_det(Method::Exchange { restarts: 100 }) + 0.2);
}

/// An intercept and some columns of a public file, if `LATENTIA_DATA` names its folder.
fn public(name: &str, columns: std::ops::Range<usize>) -> Option<DMatrix<f64>> {
    let folder = std::path::PathBuf::from(std::env::var_os("LATENTIA_DATA")?);
    let text = std::fs::read_to_string(folder.join(name)).unwrap();
    let numbers = |line: &str| -> Option<Vec<f64>> {
        let cells = line.split(',').take(columns.end).skip(columns.start);
        std::iter::once("1").chain(cells).map(|cell| cell.trim().parse().ok()).collect()
    };
    let rows: Vec<_> = text.lines().filter_map(numbers).collect();
    Some(DMatrix::from_fn(rows.len(), columns.len() + 1, |row, column| rows[row][column]))
}

#[test]
#[ignore = "needs the public data in LATENTIA_DATA"]
fn public_data() {
    let concrete = public("concrete.csv", 0..8).unwrap();
    let abalone = public("abalone.csv", 1..8).unwrap();
    for (rows, optimum) in [(&concrete, 65.205_334_76), (&abalone, -24.113_981_20)] {
        let found = Approximate::new().tolerance(1e-10).run(rows).unwrap();
        assert_near(found.quality.log_det, optimum, 2e-8);
    }
    for (runs, best) in [(20, 91.990_463), (40, 98.165_501)] {
        let design = Exact::new(runs).repeats(false).run(&concrete).unwrap();
        assert!(design.quality.log_det > best - 1e-6);
    }
}
