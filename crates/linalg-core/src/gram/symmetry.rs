use super::{NEGATIVE_TOLERANCE, widen};
use crate::{Error, Real, View, parallel};

/// Rows and columns in a tile, which with its mirror image stays in the first cache.
const TILE: usize = 32;
/// The relative gap allowed between mirrored entries: rounding to `f32`, or to six digits.
const ASYMMETRY: f64 = 2e-5;

/// Checks that each pair of entries is finite, symmetric and no larger than its diagonal entries
/// allow. Returns the rounding that the entries seem to have been through.
pub(super) fn check_pairs<T: Real>(matrix: View<'_, T>, diagonal: &[f64]) -> Result<f64, Error> {
    let order = diagonal.len();
    let roots: Vec<f64> = diagonal.iter().map(|value| value.max(0.0).sqrt()).collect();
    let largest = diagonal.iter().fold(0.0, |largest, value| value.max(largest));
    let (noise, excess) = (16.0 * T::EPSILON * largest, 4.0 * NEGATIVE_TOLERANCE * largest);

    let strips = parallel::map_ranges(order, TILE, order * order * 16, |rows| {
        for start in (0..rows.end).step_by(TILE) {
            for row in rows.clone() {
                for column in start..row.min(start + TILE) {
                    let (value, mirrored) =
                        (widen(matrix[(row, column)]), widen(matrix[(column, row)]));
                    let bound = roots[row] * roots[column];
                    let symmetric = (value - mirrored).abs() <= ASYMMETRY * bound + noise;
                    if !(symmetric && value.abs() - bound <= excess) {
                        return Some((row, column, symmetric));
                    }
                }
            }
        }
        None
    });
    let Some((row, column, symmetric)) = strips.into_iter().flatten().next() else {
        return Ok(apparent_epsilon(matrix));
    };
    matrix.largest_magnitude()?;
    let (value, mirrored) = (widen(matrix[(row, column)]), widen(matrix[(column, row)]));
    if !symmetric {
        return Err(Error::NotSymmetric { row, column, value, mirrored });
    }
    let (first, second) = (diagonal[row] / 2.0, diagonal[column] / 2.0);
    Err(Error::Indefinite { eigenvalue: first + second - (first - second).hypot(value) })
}

/// A few rows are enough to tell `f64` arithmetic from values that were once `f32`, or text.
fn apparent_epsilon<T: Real>(matrix: View<'_, T>) -> f64 {
    let order = matrix.nrows();
    let rows = (0..order).step_by(order.div_ceil(16).max(1));
    let entries = rows.flat_map(|row| (0..order).map(move |column| widen(matrix[(row, column)])));
    let fits_f32 = entries.clone().all(|value| f64::from(value as f32) == value);
    let small_integers = entries.clone().all(|value| value.fract() == 0.0 && value.abs() < 1e6);
    if fits_f32 && !small_integers {
        return f32::EPSILON.into();
    }
    // A few round numbers are more likely exact than rounded, so this asks for many long ones.
    let mut digits: Vec<usize> = entries
        .step_by(order / 16 + 1)
        .filter(|value| value.fract() != 0.0)
        .take(64)
        .map(significant_digits)
        .collect();
    digits.sort_unstable();
    match digits[..] {
        [.., most @ ..=13] if order >= 16 && digits.len() == 64 && digits[32] >= 5 => {
            10f64.powi(1 - most as i32).min(2e-6) / 2.0
        }
        _ => f64::EPSILON,
    }
}

fn significant_digits(value: f64) -> usize {
    format!("{value:e}").bytes().take_while(|&byte| byte != b'e').filter(u8::is_ascii_digit).count()
}
