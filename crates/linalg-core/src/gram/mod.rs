//! Kernel (Gram) matrices whose entries are made on demand.

mod bandwidth;
mod build;
mod symmetry;
mod table;

use std::fmt;
use std::hash::{DefaultHasher, Hasher};
use std::sync::OnceLock;

pub use bandwidth::{median_distance, median_distance_rows};
use table::Table;

use crate::{AnyView, Real, RowMatrix, simd, with_view};

/// How far below zero, relative to the matrix, rounding to `f32` can push an eigenvalue.
pub(crate) const NEGATIVE_TOLERANCE: f64 = 1e-6;

/// The arithmetic to use on `f32` features.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    /// Long `f32` rows stay in `f32`: twice as fast, and enough to rank items.
    Native,
    /// Everything in `f64`, as probabilities need.
    Double,
}

/// A positive semi-definite matrix G over n items, held as its diagonal, in logs, and the
/// *similarities* `G_ij / sqrt(G_ii G_jj)`. No scale of the input can then overflow, and every
/// tolerance is relative to an item's own size.
///
/// An item with a zero diagonal has similarity zero to everything, itself included.
pub struct Gram<'a> {
    source: Source<'a>,
    log_diagonal: Vec<f64>,
    /// What takes each item's share of a raw entry to a similarity.
    normalizers: Vec<f64>,
    /// The same for `f32` features, with their lengths summed in `f64`.
    precise_normalizers: OnceLock<Vec<f64>>,
    /// The rounding that the input has been through.
    epsilon: f64,
}

enum Source<'a> {
    Features(Table<'a>),
    Rbf { points: Table<'a>, exponent: f64 },
    Dense(Table<'a>),
    Function(Box<dyn Fn(usize, usize) -> f64 + Send + Sync + 'a>),
}

impl Gram<'_> {
    /// The number of items.
    pub fn len(&self) -> usize {
        self.log_diagonal.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.log_diagonal.is_empty()
    }

    /// `ln G_ii` for each item.
    pub fn log_diagonal(&self) -> &[f64] {
        &self.log_diagonal
    }

    /// The number of features, if G holds the inner products of rows of features.
    pub fn feature_count(&self) -> Option<usize> {
        self.features().map(|table| table.view().ncols())
    }

    /// Whether all the entries are stored, so that forming the matrix costs nothing new.
    pub fn is_dense(&self) -> bool {
        matches!(self.source, Source::Dense(_))
    }

    /// Whether the construction itself makes G positive semi-definite.
    pub fn is_surely_semidefinite(&self) -> bool {
        matches!(self.source, Source::Features(_) | Source::Rbf { .. })
    }

    /// About how many multiply-adds one entry costs.
    pub fn entry_cost(&self) -> usize {
        match &self.source {
            Source::Features(table) | Source::Rbf { points: table, .. } => {
                table.view().ncols() + 64
            }
            Source::Dense(_) => 32,
            Source::Function(_) => 256,
        }
    }

    /// How far from positive semi-definite rounding alone can take one similarity.
    pub fn rounding(&self, precision: Precision) -> f64 {
        match &self.source {
            Source::Features(table) if self.runs_in_f32(precision) => {
                self.epsilon * (0.5 + table.view().ncols() as f64 / 2048.0)
            }
            Source::Features(_) | Source::Rbf { .. } => f64::EPSILON,
            Source::Dense(_) | Source::Function(_) => self.epsilon,
        }
    }

    /// The share of an item's variance that cannot be told from rounding error.
    pub fn tolerance(&self, precision: Precision) -> f64 {
        (128.0 * self.rounding(precision)).max(1e-12).max(512.0 * self.epsilon * self.epsilon)
    }

    /// Sets `out[j * left.len() + i]` to the similarity of `left[i]` and `right[j]`.
    ///
    /// # Panics
    /// If an item is out of range, or `out` has another length.
    pub fn similarities(
        &self,
        left: &[usize],
        right: &[usize],
        precision: Precision,
        out: &mut [f64],
    ) {
        assert_eq!(out.len(), left.len() * right.len(), "one entry for each pair");
        if out.is_empty() {
            return;
        }
        let lines = out.chunks_exact_mut(left.len()).zip(right);
        match &self.source {
            Source::Features(table) if self.runs_in_f32(precision) => {
                let mut products = vec![0f32; out.len()];
                simd::dots(
                    &table.gather(left, &mut Vec::new()),
                    &table.gather(right, &mut Vec::new()),
                    &mut products,
                );
                out.iter_mut().zip(products).for_each(|(out, product)| *out = product.into());
            }
            Source::Features(table) => {
                simd::dots(
                    &table.gather(left, &mut Vec::new()),
                    &table.gather(right, &mut Vec::new()),
                    out,
                );
            }
            Source::Rbf { points, exponent } => {
                simd::squared_distances(
                    &points.gather(left, &mut Vec::new()),
                    &points.gather(right, &mut Vec::new()),
                    out,
                );
                out.iter_mut().for_each(|distance| *distance *= exponent);
                return simd::exp_in_place(out);
            }
            Source::Dense(table) => with_view!(table.view(), view => {
                for (line, &row) in lines {
                    line.iter_mut().zip(left).for_each(|(out, &column)| *out = widen(view[(row, column)]));
                }
            }),
            Source::Function(entry) => {
                for (line, &row) in lines {
                    line.iter_mut()
                        .zip(left)
                        .for_each(|(out, &column)| *out = entry(row.max(column), row.min(column)));
                }
            }
        }
        let normalizers = self.normalizers_of(left, precision);
        for (line, scale) in
            out.chunks_exact_mut(left.len()).zip(self.normalizers_of(right, precision))
        {
            line.iter_mut()
                .zip(&normalizers)
                .for_each(|(out, normalizer)| *out = *out * normalizer * scale);
        }
    }

    /// The similarities among `items`, with row and column i multiplied by `scales[i]`. Only the
    /// lower triangle is sure to be filled.
    pub fn lower_triangle(&self, items: &[usize], scales: &[f64]) -> RowMatrix {
        const BLOCK: usize = 64;
        const STRIP: usize = 512;
        let order = items.len();
        let mut matrix = RowMatrix::zeros(order, order);
        matrix.for_each_block(BLOCK, order * order * self.entry_cost() / 2, |first, block| {
            let rows = first..first + block.len() / order;
            let mut strip = Vec::new();
            for start in (0..rows.end).step_by(STRIP) {
                let columns = start..rows.end.min(start + STRIP);
                strip.resize(rows.len() * columns.len(), 0.0);
                self.similarities(
                    &items[columns.clone()],
                    &items[rows.clone()],
                    Precision::Double,
                    &mut strip,
                );
                let lines = block.chunks_exact_mut(order).zip(strip.chunks_exact(columns.len()));
                for ((line, similarities), row_scale) in lines.zip(&scales[rows.clone()]) {
                    for ((entry, similarity), scale) in
                        line[start..].iter_mut().zip(similarities).zip(&scales[start..])
                    {
                        *entry = similarity * scale * row_scale;
                    }
                }
            }
        });
        matrix
    }

    /// Writes an item's features, scaled to the given `length`, into `out`.
    ///
    /// # Panics
    /// Unless G is made from features.
    pub fn copy_features(&self, item: usize, length: f64, out: &mut [f64]) {
        let table = self.features().expect("the matrix is made from features");
        simd::vectorized(
            #[inline(always)]
            || {
                table.view().copy_row(item, out);
                let scale = length / simd::dot(out, out).sqrt().max(f64::MIN_POSITIVE.sqrt());
                out.iter_mut().for_each(|value| *value *= scale);
            },
        );
    }

    /// A hash that is equal for items that are exact copies. A function has no rows to compare,
    /// so there each item is its own.
    pub fn fingerprint(&self, item: usize) -> u64 {
        let (Source::Features(table) | Source::Rbf { points: table, .. } | Source::Dense(table)) =
            &self.source
        else {
            return item as u64;
        };
        // Adding zero turns -0 into +0.
        let values: Vec<f64> = table.gather::<f64>(&[item], &mut Vec::new())[0]
            .iter()
            .map(|value| value + 0.0)
            .collect();
        let mut hasher = DefaultHasher::new();
        hasher.write(bytemuck::cast_slice(&values));
        hasher.finish()
    }

    /// The inner products of the items' features, scaled to length 1, with some vectors: one
    /// vector's after another.
    ///
    /// # Panics
    /// Unless G is made from features.
    pub fn project(&self, items: &[usize], vectors: &[&[f64]]) -> Vec<f64> {
        self.project_in(items, vectors, Precision::Double)
    }

    pub(crate) fn project_in<T: Real>(
        &self,
        items: &[usize],
        directions: &[&[T]],
        precision: Precision,
    ) -> Vec<f64> {
        let table = self.features().expect("the matrix is made from features");
        let mut products = vec![T::default(); items.len() * directions.len()];
        simd::dots(&table.gather(items, &mut Vec::new()), directions, &mut products);
        let normalizers = self.normalizers_of(items, precision);
        let mut cosines = Vec::with_capacity(products.len());
        for line in products.chunks_exact(items.len().max(1)) {
            cosines.extend(
                line.iter()
                    .zip(&normalizers)
                    .map(|(&product, normalizer)| widen(product) * normalizer),
            );
        }
        cosines
    }

    pub(crate) fn runs_in_f32(&self, precision: Precision) -> bool {
        // Short rows are nearly parallel far more often, and cost little to widen.
        precision == Precision::Native
            && matches!(self.features().map(Table::view), Some(AnyView::Single(view)) if view.ncols() >= 32)
    }

    fn features(&self) -> Option<&Table<'_>> {
        match &self.source {
            Source::Features(table) => Some(table),
            _ => None,
        }
    }

    fn normalizers_of(&self, items: &[usize], precision: Precision) -> Vec<f64> {
        let all = match self.features().map(Table::view) {
            Some(AnyView::Single(view)) if !self.runs_in_f32(precision) => {
                self.precise_normalizers.get_or_init(|| {
                    let mut row = vec![0.0; view.ncols()];
                    let normalizer = |item| {
                        view.copy_row(item, &mut row);
                        build::normalizer(simd::dot(&row, &row))
                    };
                    (0..view.nrows()).map(normalizer).collect()
                })
            }
            _ => &self.normalizers,
        };
        items.iter().map(|&item| all[item]).collect()
    }
}

fn widen<T: Real>(value: T) -> f64 {
    value.into()
}

impl fmt::Debug for Gram<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Gram").field("items", &self.len()).finish_non_exhaustive()
    }
}
