use linalg_core::{Real, simd};

use crate::random;

fn check_products<T: Real>(len: usize) {
    let rows: Vec<Vec<T>> = random(len, 37, len as u64)
        .column_iter()
        .map(|row| row.iter().map(|&value| T::nearest(value)).collect())
        .collect();
    let rows: Vec<&[T]> = rows.iter().map(Vec::as_slice).collect();
    let exact = |i: usize, j: usize| {
        rows[i].iter().zip(rows[j]).map(|(&a, &b)| a.into() * b.into()).sum::<f64>()
    };
    let close = |found: T, expected: f64| {
        (found.into() - expected).abs() <= 4.0 * (len + 8) as f64 * T::EPSILON
    };

    for (left, right) in [(1, 1), (3, 2), (4, 3), (5, 7), (37, 9)] {
        let mut out = vec![T::default(); left * right];
        simd::dots(&rows[..left], &rows[..right], &mut out);
        for (index, &found) in out.iter().enumerate() {
            let (i, j) = (index % left, index / left);
            assert!(
                close(found, exact(i, j)) && close(simd::dot(rows[i], rows[j]), exact(i, j)),
                "length {len}"
            );
            let mut alone = [T::default()];
            simd::dots(&rows[i..=i], &rows[j..=j], &mut alone);
            assert_eq!(alone[0], found, "batching must not change a bit");
        }
    }

    let weights = [0.5, -2.0, 1.0].map(T::nearest);
    let (mut combined, mut stepwise) = (rows[3].to_vec(), rows[3].to_vec());
    simd::add_combination(&mut combined, &weights, &rows[..3]);
    weights
        .iter()
        .zip(&rows)
        .for_each(|(&weight, row)| simd::add_scaled(&mut stepwise, weight, row));
    for at in 0..len {
        let expected = rows[3][at].into() + 0.5 * rows[0][at].into() - 2.0 * rows[1][at].into()
            + rows[2][at].into();
        assert!(close(combined[at], expected) && close(stepwise[at], expected));
    }
}

#[test]
fn products_match_scalar_sums_at_every_length() {
    for len in (1..70).chain([127, 128, 129, 200, 384]) {
        check_products::<f32>(len);
        check_products::<f64>(len);
    }
}

#[test]
fn exp_is_within_two_units_of_the_standard_library() {
    let arguments: Vec<f64> = random(10_001, 1, 0)
        .iter()
        .flat_map(|value| [value * 708.0, value * 1e-3])
        .chain([0.0, 709.78])
        .collect();
    let mut values = arguments.clone();
    simd::exp_in_place(&mut values);
    for (value, argument) in values.iter().zip(arguments) {
        assert!((value / argument.exp() - 1.0).abs() <= 2.0 * f64::EPSILON, "exp({argument})");
    }
    let mut extremes = [f64::NEG_INFINITY, -1e300, -720.0, 5e-324, 710.0, f64::INFINITY, f64::NAN];
    simd::exp_in_place(&mut extremes);
    assert_eq!(extremes[..6], [0.0, 0.0, 0.0, 1.0, f64::INFINITY, f64::INFINITY]);
    assert!(extremes[6].is_nan());
}

#[test]
fn tanh_keeps_its_digits_near_zero_and_saturates() {
    let arguments: Vec<f64> = random(3001, 1, 1)
        .iter()
        .flat_map(|value| [value * 25.0, *value, value * 1e-200])
        .chain([1e300, f64::NEG_INFINITY])
        .collect();
    let mut values = [&arguments[..], &[f64::NAN]].concat();
    simd::tanh_in_place(&mut values);
    for (value, argument) in values.iter().zip(&arguments) {
        assert!((value / argument.tanh() - 1.0).abs() <= 4.0 * f64::EPSILON, "tanh({argument})");
    }
    assert!(values[arguments.len()].is_nan());
}
