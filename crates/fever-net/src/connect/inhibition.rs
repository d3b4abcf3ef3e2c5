//! Interneurons that make an exact excitatory network stable, and keep it exact.
//!
//! Let the orthonormal Q span the slow or growing modes of E that carry no stimulus, and T = QᵀEQ.
//! Subtracting Q(T - ½)Qᵀ moves all their eigenvalues to ½, and nothing else. That matrix has both
//! signs; but Q's span holds a positive vector v, so with v ± εb for the other directions b, each
//! term in b becomes a positive one, plus a multiple of v. More inhibition along v only makes v
//! itself decay faster.

use linalg_core::{Progress, RowMatrix, dense, simd};

use crate::dictionary::{normalize, span_of};
use crate::network::{Weights, rightmost_modes};
use crate::{Dictionary, Error};

/// Modes whose eigenvalue has a larger real part than this are cancelled.
const SLOW: f64 = 0.9;
/// A neuron with less than this part in the modes is taken to have none.
const UNINVOLVED: f64 = 1e-12;
/// Features that nearly repeat give some neurons a part below this, whose sign is rounding's.
const BARELY_INVOLVED: f64 = 1e-7;

pub(super) fn stabilize(
    excitation: Weights,
    dictionary: &Dictionary,
    progress: Progress<'_>,
) -> Result<Weights, Error> {
    let modes = runaway_modes(&excitation, dictionary, progress)?;
    if modes.nrows() == 0 {
        return Ok(excitation);
    }
    let (count, neurons) = (modes.nrows(), modes.ncols());
    let modes = with_positive_first(&modes)
        .or_else(|| with_positive_first(&trimmed(&modes, dictionary)?))
        .ok_or(Error::NoInhibition)?;
    let mut images = RowMatrix::zeros(count, neurons);
    (0..count).for_each(|mode| excitation.apply::<1>(modes.row(mode), images.row_mut(mode)));
    let mut shifted = dense::multiply(modes.view(), images.view().transpose());
    (0..count).for_each(|mode| shifted[(mode, mode)] -= 0.5);
    let drives = dense::multiply(shifted.view(), modes.view());

    let positive = modes.row(0);
    let (mut outputs, mut inputs) =
        (RowMatrix::zeros(2 * count - 1, neurons), RowMatrix::zeros(2 * count - 1, neurons));
    let mut along_positive = drives.row(0).to_vec();
    for (unit, (mode, sign)) in (1..).zip((1..count).flat_map(|mode| [(mode, 1.0), (mode, -1.0)])) {
        let ratios = modes
            .row(mode)
            .iter()
            .zip(positive)
            .filter(|&(_, &base)| base > 0.0)
            .map(|(entry, base)| -sign * entry / base);
        let lift = ratios.fold(0.0, f64::max);
        for neuron in 0..neurons {
            outputs[(unit, neuron)] =
                (sign * modes[(mode, neuron)] + lift * positive[neuron]).max(0.0);
            inputs[(unit, neuron)] = (sign * drives[(mode, neuron)]).max(0.0);
        }
        simd::add_scaled(&mut along_positive, -lift, inputs.row(unit));
    }
    outputs.row_mut(0).copy_from_slice(positive);
    inputs
        .row_mut(0)
        .iter_mut()
        .zip(along_positive)
        .for_each(|(input, needed)| *input = needed.max(0.0));
    Ok(excitation.with_interneurons(inputs, outputs))
}

/// An orthonormal basis, one vector a row. Each search works on what the earlier ones have not
/// found, so a repeated eigenvalue gives all its modes.
fn runaway_modes(
    excitation: &Weights,
    dictionary: &Dictionary,
    progress: Progress<'_>,
) -> Result<RowMatrix, Error> {
    let mut known: Vec<Vec<f64>> =
        (0..dictionary.rank()).map(|row| dictionary.coding.row(row).to_vec()).collect();
    loop {
        let (_, modes) = rightmost_modes(excitation, &slices(&known), SLOW, progress)?;
        if modes.is_empty() {
            let found = &known[dictionary.rank()..];
            return Ok(RowMatrix::from_fn(found.len(), dictionary.neurons(), |mode, neuron| {
                found[mode][neuron]
            }));
        }
        for mut mode in modes {
            simd::remove_span(&mut mode, &slices(&known));
            normalize(&mut mode);
            known.push(mode);
        }
    }
}

fn slices(vectors: &[Vec<f64>]) -> Vec<&[f64]> {
    vectors.iter().map(Vec::as_slice).collect()
}

/// Whether each neuron's part in the modes is above `least`.
fn involved(modes: &RowMatrix, least: f64) -> Vec<bool> {
    let square = |neuron| (0..modes.nrows()).map(|mode| modes[(mode, neuron)].powi(2)).sum::<f64>();
    (0..modes.ncols()).map(|neuron| square(neuron) > least * least).collect()
}

/// The modes without their barely involved neurons, mended so that they still carry no stimulus.
/// `None` if that would change them much.
fn trimmed(modes: &RowMatrix, dictionary: &Dictionary) -> Option<RowMatrix> {
    let kept = involved(modes, BARELY_INVOLVED);
    let mask = |row: &[f64]| -> Vec<f64> {
        row.iter().zip(&kept).map(|(value, &kept)| value * f64::from(kept)).collect()
    };
    let rows = dictionary.coding.first_rows(dictionary.rank());
    let (coding, _) = span_of(rows.into_iter().map(mask).collect(), modes.ncols());
    let mut trimmed = modes.clone();
    for mode in 0..modes.nrows() {
        let mut values = mask(modes.row(mode));
        if simd::remove_span(&mut values, &coding.first_rows(coding.nrows())).1 < 1.0 - 1e-6 {
            return None;
        }
        trimmed.row_mut(mode).copy_from_slice(&values);
    }
    Some(trimmed)
}

/// Another orthonormal basis of the same span, whose first vector has no negative entry, and is
/// as far from having one as it can be.
fn with_positive_first(modes: &RowMatrix) -> Option<RowMatrix> {
    let (count, neurons) = (modes.nrows(), modes.ncols());
    let mut profiles = RowMatrix::<f64>::from_view(modes.view().transpose());
    let involved = involved(modes, UNINVOLVED);
    (0..neurons).for_each(|neuron| normalize(profiles.row_mut(neuron)));
    let profiles: Vec<&[f64]> = (0..neurons)
        .filter(|&neuron| involved[neuron])
        .map(|neuron| profiles.row(neuron))
        .collect();

    // The point of the profiles' hull that is nearest to zero, by Gilbert's algorithm.
    let (mut centre, mut products) = (profiles.first()?.to_vec(), vec![0.0; profiles.len()]);
    for _ in 0..20_000 {
        simd::dots(&profiles, &[&centre], &mut products);
        let (worst, &least) = products.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1))?;
        let square = simd::dot(&centre, &centre);
        if least > 0.8 * square {
            break;
        }
        let share = ((square - least) / (square - 2.0 * least + 1.0)).min(1.0);
        simd::scale(&mut centre, 1.0 - share);
        simd::add_scaled(&mut centre, share, profiles[worst]);
    }
    normalize(&mut centre);

    // A Householder reflection that takes the first axis to the centre, up to sign.
    let (sign, mut mirror) = (centre[0].signum(), centre);
    mirror[0] += sign;
    let reflection = RowMatrix::from_fn(count, count, |i, j| {
        sign * (mirror[i] * mirror[j] / mirror[0].abs() - f64::from(i == j))
    });
    let mut turned = dense::multiply(reflection.view(), modes.view());
    for mode in 0..count {
        turned
            .row_mut(mode)
            .iter_mut()
            .zip(&involved)
            .for_each(|(entry, &involved)| *entry *= f64::from(involved));
    }
    let is_positive =
        turned.row(0).iter().zip(&involved).all(|(&entry, &involved)| entry > 0.0 || !involved);
    is_positive.then_some(turned)
}
