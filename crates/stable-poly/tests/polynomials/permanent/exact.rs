use std::ops::ControlFlow;

use nalgebra::{Complex, DMatrix};
use rand::RngExt;
use stable_poly::Error;
use stable_poly::permanent::{Algorithm, BigInt, Exact, Matrix};

use super::{derangements, exact, log_factorial, rng, scattered, square};

const ALGORITHMS: [Algorithm; 3] = [Algorithm::Auto, Algorithm::Glynn, Algorithm::Frontier];

/// Expansion by minors, remembered for each set of columns.
fn by_minors(
    rows: usize,
    columns: usize,
    entry: impl Fn(usize, usize) -> Complex<BigInt>,
) -> Complex<BigInt> {
    let short = rows.min(columns);
    let entry = |i, j| if rows <= columns { entry(i, j) } else { entry(j, i) };
    let mut minors = vec![Complex::new(BigInt::from(1), BigInt::ZERO)];
    let mut total = Complex::<BigInt>::default();
    for set in 1..1_usize << rows.max(columns) {
        let size = set.count_ones() as usize;
        let members = (0..rows.max(columns)).filter(|j| size <= short && set >> j & 1 == 1);
        minors.push(members.map(|j| entry(size - 1, j) * &minors[set ^ 1 << j]).sum());
        if size == short {
            total += &minors[set];
        }
    }
    total
}

#[test]
fn integers_of_any_length_shape_and_pattern_are_exact() {
    let mut rng = rng(1);
    for case in 0..120 {
        let (rows, columns) = (rng.random_range(1..=10), rng.random_range(1..=10));
        let (rows, columns) = [(rows, columns), (rows, rows), (8, 10)][case % 3];
        let (density, power) = (rng.random_range(0.25..1.0), [1, 2, 5, 7, 20][case % 5]);
        let mut entry =
            || BigInt::from(rng.random_range(-99..100) * i32::from(rng.random_bool(density)));
        let entries: Vec<_> = (0..rows * columns).map(|_| entry().pow(power)).collect();
        let truth = by_minors(rows, columns, |i, j| entries[i * columns + j].clone().into()).re;
        let matrix = Matrix::integer(rows, columns, entries).unwrap();
        for algorithm in ALGORITHMS {
            let found = Exact::new().algorithm(algorithm).run(&matrix).unwrap();
            assert_eq!(found.integer(), Some(&truth), "case {case}, {algorithm:?}");
        }
    }
}

#[test]
fn the_error_estimate_covers_the_error() {
    let mut rng = rng(2);
    for case in 0..96 {
        let (rows, columns) = [(10, 10), (7, 9), (4, 4)][case % 3];
        let (density, spread) = [(1.0, 0.5), (0.6, 12.0), (1.0, 1e-9), (1.0, 40.0)][case / 3 % 4];
        let mut part = |is_signed: bool| {
            let sizes = scattered((rows, columns), density, spread, &mut rng);
            sizes.map(|x| if is_signed && rng.random() { -x } else { x })
        };
        let (re, im) = (part(case >= 24), part(true) * f64::from(case >= 60));
        // Times 2^120, every entry is whole.
        let whole = |x: f64| format!("{:.0}", x * 2_f64.powi(120)).parse::<BigInt>().unwrap();
        let entries = re.zip_map(&im, |re, im| Complex::new(whole(re), whole(im)));
        let truth = by_minors(rows, columns, |i, j| entries[(i, j)].clone());
        let float = |x: &BigInt| {
            let decimal = x * BigInt::from(5).pow(120 * rows as u32);
            format!("{decimal}e-{}", 120 * rows).parse::<f64>().unwrap()
        };
        let truth = Complex::new(float(&truth.re), float(&truth.im));
        let matrix = Matrix::complex(&re, &im).unwrap();
        for algorithm in ALGORITHMS {
            for tolerance in [0.5, 1e-15, 0.0] {
                let found =
                    Exact::new().algorithm(algorithm).tolerance(tolerance).run(&matrix).unwrap();
                let error = (found.to_complex() - truth).l1_norm();
                let allowed = (found.relative_error() + f64::EPSILON) * truth.l1_norm();
                assert!(error <= allowed, "case {case}, {algorithm:?}: {found} against {truth}");
                assert!(found.relative_error() <= tolerance + 1e-14);
            }
        }
    }
}

#[test]
fn total_cancellation_gives_zero_and_near_total_keeps_its_digits() {
    // The permanent of [[1, 1], [1, -1]] is 0, and stays 0 when
    // each entry becomes a block of odd order.
    let signs = |nudge: f64| {
        square(14, |i, j| if i < 7 || j < 7 { 0.1 } else { -0.1 } + nudge * f64::from(i + j == 0))
    };
    assert_eq!(exact(&signs(0.0)).to_string(), "0");
    let (once, twice) = (exact(&signs(2_f64.powi(-50))), exact(&signs(2_f64.powi(-49))));
    assert!((twice.to_f64() / once.to_f64() - 2.0).abs() < 1e-9);
    let hurried = Exact::new().max_seconds(2e-5).run(&signs(0.0));
    assert!(matches!(hurried, Err(Error::Cancellation { rows: 14, .. })), "{hurried:?}");
}

#[test]
fn long_shuffled_bands_and_long_rectangles_are_cheap() {
    let n: usize = 5000;
    let band = (0..n).flat_map(|i| (i.saturating_sub(1)..n.min(i + 2)).map(move |j| (i, j)));
    let shuffled = band.map(|(i, j)| (i * 7 % n, j * 1231 % n, 1.0));
    let fibonacci = (0..n).fold((BigInt::from(1), BigInt::from(1)), |(a, b), _| (b.clone(), a + b));
    assert_eq!(exact(&Matrix::sparse(n, n, shuffled).unwrap()).integer(), Some(&fibonacci.0));

    let found = exact(&Matrix::real(&DMatrix::from_element(300, 12, 0.5)).unwrap());
    let truth = log_factorial(300) - log_factorial(288) + 12.0 * 0.5_f64.ln();
    assert!((found.log_abs() - truth).abs() < 1e-9);
}

#[test]
fn threads_do_not_change_the_result() {
    let matrix = Matrix::real(&scattered((21, 21), 1.0, 1.0, &mut rng(3))).unwrap();
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    assert_eq!(pool(1).install(|| exact(&matrix)), pool(3).install(|| exact(&matrix)));
}

#[test]
fn refusals() {
    for n in [50, 60, 200] {
        assert!(matches!(Exact::new().run(&derangements(n)), Err(Error::OutOfReach { .. })));
    }
    let cancel = |_| ControlFlow::Break(());
    let cancelled = Exact::new().progress(&cancel).run(&derangements(36));
    assert_eq!(cancelled, Err(linalg_core::Error::Cancelled.into()));
    assert!(Exact::new().tolerance(f64::NAN).run(&derangements(3)).is_err());
    assert!(Matrix::real(&DMatrix::from_element(2, 2, f64::NAN)).is_err());
    assert!(Matrix::sparse(2, 2, [(0, 0, 1.0), (0, 0, 2.0)]).is_err());
    assert!(Matrix::sparse(2, 2, [(0, 2, 1.0)]).is_err());
    assert!(Matrix::integer(2, 2, [1, 2, 3]).is_err());
}

#[test]
fn small_squares_of_every_order_are_right() {
    let mut rng = rng(4);
    for (order, case) in (1..=13).flat_map(|order| (0..4).map(move |case| (order, case))) {
        // Whole and real; whole and too long for floats; real; complex.
        let (most, unit) = [(2, 1.0), (90_000, 1.0), (99, 0.125), (99, 0.125)][case];
        let mut part =
            |most: i32| DMatrix::from_fn(order, order, |_, _| rng.random_range(-most..=most));
        let (re, im) = (part(most), part(if case == 3 { most } else { 0 }));
        let truth =
            by_minors(order, order, |i, j| Complex::new(re[(i, j)].into(), im[(i, j)].into()));
        let [re, im] = [re, im].map(|part| part.map(|x| unit * f64::from(x)));
        let found = exact(&Matrix::complex(&re, &im).unwrap());
        if case < 2 {
            assert_eq!(found.integer(), Some(&truth.re), "order {order}");
        }
        let float = |x: &BigInt| x.to_string().parse::<f64>().unwrap() * unit.powi(order as i32);
        let truth = Complex::new(float(&truth.re), float(&truth.im));
        let allowed = (found.relative_error() + f64::EPSILON) * truth.l1_norm();
        assert!((found.to_complex() - truth).l1_norm() <= allowed, "order {order}, case {case}");
        assert!(found.relative_error() < 1e-9);
    }
}
