//! Floats as the exact fractions that they are.

use num_bigint::BigInt;

/// The odd number and the power of two whose product is `x`, or zeros.
pub(crate) fn dyadic(x: f64) -> (i64, i64) {
    if x == 0.0 {
        return (0, 0);
    }
    let bits = x.abs().to_bits() as i64;
    let (field, fraction) = (bits >> 52, bits & ((1 << 52) - 1));
    let whole = if field == 0 { fraction } else { fraction | 1 << 52 };
    let zeros = i64::from(whole.trailing_zeros());
    ((whole >> zeros) * x.signum() as i64, field.max(1) - 1075 + zeros)
}

/// The least whole numbers that give finite `values` when multiplied by one power of two, and its
/// exponent.
pub(crate) fn integers(values: &[f64]) -> (Vec<BigInt>, i64) {
    let nonzero = values.iter().filter(|&&value| value != 0.0);
    let least = nonzero.map(|&value| dyadic(value).1).min().unwrap_or(0);
    let whole = |&value: &f64| {
        let (odd, twos) = dyadic(value);
        BigInt::from(odd) << (twos - least).max(0)
    };
    (values.iter().map(whole).collect(), least)
}
