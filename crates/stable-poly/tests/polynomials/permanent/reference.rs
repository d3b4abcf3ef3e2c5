//! Known counts, and inputs on which other libraries go wrong.

use stable_poly::permanent::{BigInt, Matrix};

use super::{derangements, dominoes, exact, menage, square};

#[track_caller]
fn assert_counts(family: fn(usize) -> Matrix, counts: &[(usize, &str)]) {
    for &(n, count) in counts {
        assert_eq!(exact(&family(n)).to_string(), count, "size {n}");
    }
}

#[test]
fn derangement_numbers() {
    let counts = [
        (5, "44"),
        (10, "1334961"),
        (18, "2355301661033953"),
        (20, "895014631192902121"),
        (21, "18795307255050944540"),
        (30, "97581073836835777732377428235481"),
    ];
    assert_counts(derangements, &counts);
    let entries = (0..21 * 21).map(|at| i64::from(at % 22 != 0));
    assert_eq!(exact(&Matrix::integer(21, 21, entries).unwrap()).to_string(), counts[4].1);
}

#[test]
fn menage_numbers() {
    let counts = [(5, "13"), (10, "439792"), (15, "164806435783"), (20, "312400218671253762")];
    assert_counts(menage, &counts);
}

#[test]
fn domino_tilings() {
    assert_counts(dominoes, &[(2, "2"), (4, "36"), (6, "6728"), (8, "12988816")]);
    assert_counts(dominoes, &[(10, "258584046368"), (12, "53060477521960000")]);
}

#[test]
fn projective_planes_and_the_empty_matrix() {
    let plane =
        |n: usize, line: &[usize]| square(n, |i, j| line.contains(&((n + j - i) % n)).into());
    assert_eq!(exact(&plane(7, &[0, 1, 3])).to_string(), "24");
    assert_eq!(exact(&plane(13, &[0, 1, 3, 9])).to_string(), "3852");
    assert_eq!(exact(&square(0, |_, _| 0.0)).to_string(), "1");
}

#[test]
fn order_32_does_not_overflow_the_counter() {
    let factorial: BigInt = (1..=32).map(BigInt::from).product();
    assert_eq!(exact(&square(32, |_, _| 1.0)).integer(), Some(&factorial));
}

#[test]
fn derangements_of_24_in_floats() {
    let found = exact(&square(24, |i, j| 0.5 * f64::from(i != j)));
    let error = (found.to_f64() * 2_f64.powi(24) / 228_250_211_305_338_670_494_289.0 - 1.0).abs();
    assert!(error < 1e-12 && error <= found.relative_error(), "{error}");
}

#[test]
fn badly_scaled_matrices() {
    let digits = |matrix: Matrix| format!("{:.13}", exact(&matrix));
    assert_eq!(digits(square(4, |i, _| if i == 0 { 1e6 } else { 1.0 })), "24000000");
    assert_eq!(digits(square(6, |_, j| 1e4_f64.powi(j as i32))), "7.2e62");
    assert_eq!(digits(square(8, |i, j| if j > i { 1e3 } else { (i == j).into() })), "1");
    assert_eq!(digits(square(10, |_, _| 1e-40)), "3.6288e-394");
    assert_eq!(digits(square(10, |_, _| -1e300)), "3.6288e3006");
}
