//! BSS Eval (Vincent, Gribonval and Févotte 2006). Its parts of an estimate are orthogonal
//! projections, so their energies follow from correlations, and no signal is ever filtered.

use std::ops::Range;

use linalg_core::checks::{check_length, check_memory, check_some};
use linalg_core::dense::Cholesky;
use linalg_core::{AnyView, Real, RowMatrix, View, parallel, simd};
use nalgebra::DMatrix;

use super::assignment::best_assignment;
use super::correlation::correlations;
use crate::error::Error;

/// Added in turn to the diagonal, until the delayed references are independent within rounding.
const LOADINGS: [f64; 4] = [0.0, 1e-13, 1e-11, 1e-9];
/// The least share of an estimate's energy that rounding leaves visible.
const RESOLUTION: f64 = 1e-15;

/// How well one reference was recovered, in decibels from -150 to 150.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Quality {
    /// The column of the estimate that was matched with it.
    pub estimate: usize,
    /// Signal to distortion: the filtered reference against all else in the estimate.
    pub sdr: f64,
    /// Signal to interference: the filtered reference against what the other references add.
    pub sir: f64,
    /// Signal to artefacts: all the filtered references against what none of them explains.
    pub sar: f64,
}

/// Scores `estimates` against `references`, with filters of 512 taps. See [`BssEval::score`].
///
/// # Errors
/// As for [`BssEval::new`] and [`BssEval::score`].
pub fn bss_eval<'a, 'b, T: Real, U: Real>(
    references: impl Into<View<'a, T>>,
    estimates: impl Into<View<'b, U>>,
) -> Result<Vec<Quality>, Error> {
    BssEval::new(references)?.score(estimates)
}

/// True sources, prepared once for scoring any number of separations.
#[derive(Debug, Clone)]
pub struct BssEval {
    references: RowMatrix,
    taps: usize,
    /// The inner products of the delayed references: all together, and each one's alone.
    joint: Cholesky,
    alone: Vec<Cholesky>,
}

impl BssEval {
    /// Forgives filters of 512 taps, as is usual. A row is a sample, and a column a source.
    ///
    /// # Errors
    /// If a value is not finite, a source is silent, or there are more sources than samples.
    pub fn new<'a, T: Real>(references: impl Into<View<'a, T>>) -> Result<Self, Error> {
        Self::with_taps(references, 512)
    }

    /// Forgives filters of any length. One tap gives the scale-invariant ratios.
    ///
    /// # Errors
    /// As for [`new`](Self::new), or if there are no taps, or too many for the memory.
    pub fn with_taps<'a, T: Real>(
        references: impl Into<View<'a, T>>,
        taps: usize,
    ) -> Result<Self, Error> {
        Self::prepare(AnyView::of(references), taps)
    }

    fn prepare(references: AnyView<'_>, taps: usize) -> Result<Self, Error> {
        check_some("taps", taps)?;
        let references = unit_signals("reference", references)?;
        let count = references.nrows();
        let order = count.saturating_mul(taps);
        check_memory(order, order.saturating_mul(2), "use fewer sources or taps")?;
        let lagged = correlations(&references, &references, taps);
        let spans: Vec<_> = std::iter::once(0..count).chain((0..count).map(|i| i..i + 1)).collect();
        let factorize = |loading: f64| {
            let task = |job: Range<usize>| {
                Cholesky::new(gram(&lagged, count, spans[job.start].clone(), loading).view())
            };
            let factors = parallel::map_ranges(spans.len(), 1, order.saturating_pow(3), task);
            factors.into_iter().collect::<Option<Vec<_>>>()
        };
        let factors = LOADINGS.into_iter().find_map(factorize);
        let mut alone = factors.ok_or(Error::Singular("set of references"))?;
        Ok(Self { references, taps, joint: alone.remove(0), alone })
    }

    /// The quality of each reference, under the matching with the best mean SIR. There may be more
    /// estimates than references.
    ///
    /// # Errors
    /// If the lengths differ, estimates are missing or silent, or a value is not finite.
    pub fn score<'a, T: Real>(
        &self,
        estimates: impl Into<View<'a, T>>,
    ) -> Result<Vec<Quality>, Error> {
        self.score_input(AnyView::of(estimates))
    }

    fn score_input(&self, estimates: AnyView<'_>) -> Result<Vec<Quality>, Error> {
        let count = self.alone.len();
        check_length("samples in the estimates", estimates.nrows(), self.references.ncols())?;
        let offered = estimates.ncols();
        check_length("estimates", offered.min(count), count)?;
        let lagged =
            correlations(&self.references, &unit_signals("estimate", estimates)?, self.taps);
        let against = |source: usize, estimate: usize| lagged.row(source * offered + estimate);
        let all =
            |estimate| (0..count).flat_map(|source| against(source, estimate)).copied().collect();
        let explained: Vec<f64> = (0..offered).map(|j| projected(&self.joint, all(j))).collect();
        let targets = DMatrix::from_fn(count, offered, |i, j| {
            projected(&self.alone[i], against(i, j).to_vec())
        });
        let sirs =
            targets.map_with_location(|_, j, target| decibels(target, explained[j] - target));
        let quality = |(source, estimate): (usize, usize)| Quality {
            estimate,
            sdr: decibels(targets[(source, estimate)], 1.0 - targets[(source, estimate)]),
            sir: sirs[(source, estimate)],
            sar: decibels(explained[estimate], 1.0 - explained[estimate]),
        };
        Ok(best_assignment(&sirs).into_iter().enumerate().map(quality).collect())
    }
}

/// Each column as a row of energy 1.
fn unit_signals(what: &'static str, table: AnyView<'_>) -> Result<RowMatrix, Error> {
    let (samples, channels) = (table.nrows(), table.ncols());
    check_some("signals", channels)?;
    if samples < channels {
        return Err(Error::TooFewSamples { samples, channels });
    }
    table.largest_magnitude()?;
    let mut signals = table.transpose().to_rows();
    for column in 0..channels {
        let peak = signals.view().rows(column..column + 1).largest_magnitude()?;
        if peak < f64::MIN_POSITIVE {
            return Err(Error::SilentColumn { what, column });
        }
        let signal = signals.row_mut(column);
        simd::scale(signal, peak.recip());
        let norm = simd::dot(signal, signal).sqrt();
        simd::scale(signal, norm.recip());
    }
    Ok(signals)
}

/// The lower triangle of the inner products of all delays of some of the `count` references.
fn gram(lagged: &RowMatrix, count: usize, sources: Range<usize>, loading: f64) -> RowMatrix {
    let taps = lagged.ncols();
    let mut gram = RowMatrix::zeros(sources.len() * taps, sources.len() * taps);
    for row in 0..gram.nrows() {
        let (source, delay) = (sources.start + row / taps, row % taps);
        for (other, block) in (sources.start..=source).zip(gram.row_mut(row).chunks_mut(taps)) {
            block[..=delay].copy_from_slice(&lagged.row(source * count + other)[..=delay]);
            block[..=delay].reverse();
            block[delay..].copy_from_slice(&lagged.row(other * count + source)[..taps - delay]);
        }
        gram[(row, row)] += loading;
    }
    gram
}

/// The energy of a signal's projection on a span, from its inner products with what spans it.
fn projected(gram: &Cholesky, mut products: Vec<f64>) -> f64 {
    for index in 0..products.len() {
        let row = gram.lower().row(index);
        products[index] =
            (products[index] - simd::dot(&row[..index], &products[..index])) / row[index];
    }
    simd::dot(&products, &products)
}

fn decibels(signal: f64, noise: f64) -> f64 {
    10.0 * (signal.clamp(RESOLUTION, 1.0) / noise.clamp(RESOLUTION, 1.0)).log10()
}
