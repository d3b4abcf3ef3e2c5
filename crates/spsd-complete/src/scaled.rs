//! The blocks in the units that the numerical work uses, without a copy of them.

use linalg_core::{Progress, RowMatrix, View, dense, parallel, simd};

use crate::{Blocks, Error, Layout};

/// The least that is added to each variance, as a share of it. It keeps the likelihood bounded and
/// well conditioned, and comes off the private variances again.
const LEAST_RIDGE: f64 = 1e-3;
/// Blocks worked on between two reports of progress.
const BLOCKS_AT_ONCE: usize = 512;

/// Blocks S seen as `DSD + diag(ridges)`, where D holds the variables' `scales`.
pub(crate) struct Scaled<'a> {
    pub(crate) layout: &'a Layout,
    pub(crate) views: Vec<View<'a, f64>>,
    /// Each block's share of the samples, with mean 1.
    pub(crate) weights: Vec<f64>,
    /// The samples behind a block of weight 1; infinite if there is no sign of sampling noise.
    pub(crate) samples: f64,
    pub(crate) scales: Vec<f64>,
    pub(crate) ridges: Vec<f64>,
}

/// One block of [`Scaled`].
pub(crate) struct Block<'a> {
    view: View<'a, f64>,
    scales: Vec<f64>,
    pub(crate) ridges: Vec<f64>,
}

impl<'a> Scaled<'a> {
    /// With one scale for all variables, which only keeps the numbers in range.
    pub(crate) fn uniform(blocks: &'a Blocks<'_>) -> Self {
        let mut known: Vec<usize> = blocks.samples.iter().flatten().copied().collect();
        known.sort_unstable();
        let typical = known.get(known.len() / 2).copied().unwrap_or(1);
        let samples: Vec<f64> =
            blocks.samples.iter().map(|samples| samples.unwrap_or(typical) as f64).collect();
        let mean = samples.iter().sum::<f64>() / samples.len() as f64;
        let variables = blocks.layout.variables();
        let mut scaled = Self {
            layout: &blocks.layout,
            views: blocks.values.iter().map(|values| values.view().symmetric_by_rows()).collect(),
            weights: samples.iter().map(|samples| samples / mean).collect(),
            samples: if known.is_empty() { f64::INFINITY } else { mean },
            scales: vec![1.0; variables],
            ridges: vec![0.0; variables],
        };
        let largest = scaled.variances().into_iter().fold(0.0, f64::max);
        scaled.scales.fill(scale_for(largest));
        scaled
    }

    /// With each variable scaled to unit variance.
    pub(crate) fn standardized(blocks: &'a Blocks<'_>) -> Self {
        let mut scaled = Self::uniform(blocks);
        let (variances, fallback) = (scaled.variances(), scaled.scales[0]);
        scaled.scales = variances
            .iter()
            .map(|&variance| if variance > 0.0 { scale_for(variance) } else { fallback })
            .collect();
        scaled
    }

    /// Adds to the variances enough to make every block safely positive definite, as a likelihood
    /// needs and noise in the entries can prevent. That leaves the shared part as it is.
    pub(crate) fn lifted(mut self, progress: Progress<'_>) -> Result<Self, Error> {
        if self.samples.is_infinite() {
            // Two estimates of a correlation differ by about sqrt(2 / samples).
            self.samples = (2.0 / self.disagreement().powi(2)).max(8.0);
        }
        let variances: Vec<f64> =
            self.variances().iter().map(|variance| variance.max(0.0)).collect();
        let mut sorted = variances.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let quantile = |tenths: usize| sorted[(sorted.len() - 1) * tenths / 10];
        // Noise is taken to be of one size, unless the variables are plainly in different units.
        let has_one_unit = quantile(9) <= 100.0 * quantile(1) && quantile(1) > 0.0;
        let unit = |variable: usize| {
            if has_one_unit { quantile(5) * self.scales[variable].powi(2) } else { 1.0 }
        };
        let units: Vec<f64> = (0..variances.len()).map(unit).collect();

        let lifts = self.map_blocks("checking", 1, progress, |index, block| {
            let variables = &self.layout.blocks()[index];
            let is_enough = |lift: f64| {
                block
                    .log_determinant(|row| (LEAST_RIDGE + lift * units[variables[row]]) / 2.0)
                    .is_some()
            };
            let doublings = (0..)
                .map(|step| LEAST_RIDGE * 2f64.powi(step))
                .take_while(|&lift| lift <= block.len() as f64);
            std::iter::once(0.0)
                .chain(doublings)
                .find(|&lift| is_enough(lift))
                .ok_or(Error::NotCovariance(index))
        })?;
        let lift = lifts.into_iter().try_fold(0.0, |most, lift| lift.map(|lift| lift.max(most)))?;
        for ((scale, ridge), unit) in self.scales.iter_mut().zip(&mut self.ridges).zip(units) {
            let variance = 1.0 + lift * unit;
            (*scale, *ridge) = (*scale / variance.sqrt(), (LEAST_RIDGE + lift * unit) / variance);
        }
        Ok(self)
    }

    pub(crate) fn len(&self) -> usize {
        self.views.len()
    }

    pub(crate) fn block(&self, index: usize) -> Block<'a> {
        let of_block = |values: &[f64]| {
            self.layout.blocks()[index].iter().map(|&variable| values[variable]).collect()
        };
        Block {
            view: self.views[index],
            scales: of_block(&self.scales),
            ridges: of_block(&self.ridges),
        }
    }

    /// One block by itself, under a `layout` that numbers its variables from 0.
    pub(crate) fn alone<'l>(&self, index: usize, layout: &'l Layout) -> Scaled<'l>
    where
        'a: 'l,
    {
        let Block { view, scales, ridges } = self.block(index);
        Scaled {
            layout,
            views: vec![view],
            weights: vec![1.0],
            samples: self.samples * self.weights[index],
            scales,
            ridges,
        }
    }

    /// Applies `task`, which costs about as much as `products` products with a block, to each block.
    pub(crate) fn map_blocks<R: Send>(
        &self,
        name: &'static str,
        products: usize,
        progress: Progress<'_>,
        task: impl Fn(usize, Block<'a>) -> R + Sync,
    ) -> Result<Vec<R>, Error> {
        let mut results = Vec::with_capacity(self.len());
        for first in (0..self.len()).step_by(BLOCKS_AT_ONCE) {
            progress.report(name, first, self.len())?;
            let views = &self.views[first..self.len().min(first + BLOCKS_AT_ONCE)];
            let work = 32 * products * views.iter().map(|view| view.nrows().pow(2)).sum::<usize>();
            results.extend(parallel::map_ranges(views.len(), 1, work, |range| {
                task(first + range.start, self.block(first + range.start))
            }));
        }
        Ok(results)
    }

    /// The root mean square gap between blocks where they overlap, over each shared variance and a
    /// chain of the shared covariances.
    pub(crate) fn disagreement(&self) -> f64 {
        let (mut first_place, mut squares, mut count) =
            (vec![None; self.scales.len()], 0.0, 0usize);
        for (index, variables) in self.layout.blocks().iter().enumerate() {
            let places = variables
                .iter()
                .enumerate()
                .map(|(row, &variable)| (*first_place[variable].get_or_insert((index, row)), row));
            let mut shared: Vec<((usize, usize), usize)> =
                places.filter(|&((owner, _), _)| owner != index).collect();
            shared.sort_unstable();
            let pairs = shared.iter().zip(&shared).chain(shared.iter().zip(shared.iter().skip(1)));
            for (&((owner, i), row), &((_, j), column)) in
                pairs.filter(|(first, second)| first.0.0 == second.0.0)
            {
                let gap = self.views[owner][(i, j)] - self.views[index][(row, column)];
                squares +=
                    (gap * self.scales[variables[row]] * self.scales[variables[column]]).powi(2);
                count += 1;
            }
        }
        (squares / count.max(1) as f64).sqrt()
    }

    /// Each variable's variance in the data's units, as the weighted mean over its blocks.
    fn variances(&self) -> Vec<f64> {
        let (mut means, mut totals) = (vec![0.0; self.scales.len()], vec![0.0; self.scales.len()]);
        for ((variables, view), weight) in
            self.layout.blocks().iter().zip(&self.views).zip(&self.weights)
        {
            for (row, &variable) in variables.iter().enumerate() {
                totals[variable] += weight;
                means[variable] +=
                    (view[(row, row)] - means[variable]) * (weight / totals[variable]);
            }
        }
        means
    }
}

fn scale_for(variance: f64) -> f64 {
    if variance > 0.0 { variance.sqrt().recip() } else { 1.0 }
}

impl Block<'_> {
    pub(crate) fn len(&self) -> usize {
        self.scales.len()
    }

    pub(crate) fn entry(&self, row: usize, column: usize) -> f64 {
        self.view[(row, column)] * self.scales[row] * self.scales[column]
            + if row == column { self.ridges[row] } else { 0.0 }
    }

    pub(crate) fn to_matrix(&self) -> RowMatrix {
        let mut matrix = RowMatrix::<f64>::from_view(self.view);
        for (row, (own, ridge)) in self.scales.iter().zip(&self.ridges).enumerate() {
            matrix
                .row_mut(row)
                .iter_mut()
                .zip(&self.scales)
                .for_each(|(entry, scale)| *entry = *entry * own * scale);
            matrix[(row, row)] += ridge;
        }
        matrix
    }

    /// The product of some row vectors with the block.
    pub(crate) fn apply(&self, rows: &RowMatrix) -> RowMatrix {
        let (len, mut scaled) = (self.len(), RowMatrix::zeros(rows.nrows(), self.len()));
        let (scales, ridges) = (&self.scales[..len], &self.ridges[..len]);
        simd::vectorized(
            #[inline(always)]
            || {
                for (scaled, row) in scaled
                    .as_mut_slice()
                    .chunks_exact_mut(len)
                    .zip(rows.as_slice().chunks_exact(len))
                {
                    (0..len).for_each(|at| scaled[at] = row[at] * scales[at]);
                }
            },
        );
        let mut product = dense::multiply(scaled.view(), self.view);
        simd::vectorized(
            #[inline(always)]
            || {
                for (product, row) in product
                    .as_mut_slice()
                    .chunks_exact_mut(len)
                    .zip(rows.as_slice().chunks_exact(len))
                {
                    (0..len).for_each(|at| {
                        product[at] = product[at] * scales[at] + row[at] * ridges[at]
                    });
                }
            },
        );
        product
    }

    /// The log determinant once `shift(row)` is added to the diagonal, if it is then positive definite.
    pub(crate) fn log_determinant(&self, shift: impl Fn(usize) -> f64) -> Option<f64> {
        let mut sum = Some(0.0);
        let mut pivot = |row, entry: f64| {
            let pivot = entry + shift(row);
            sum = sum.filter(|_| pivot > 0.0).map(|sum| sum + pivot.ln());
            if sum.is_some() { pivot } else { f64::INFINITY }
        };
        dense::eliminate(&mut self.to_matrix(), self.len(), Progress::default(), &mut pivot)
            .ok()
            .and(sum)
    }
}
