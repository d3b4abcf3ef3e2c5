//! The Cholesky factor of a set's similarities, kept as members come and go.
//!
//! A new row is solved from fresh kernel entries, and a removal only rotates the rows after it,
//! which move up. So no row is rotated more than k times, and rounding error cannot build up.

use dpp_core::{Kernel, Progress};
use linalg_core::{Precision, simd};

/// Rows that are worked on together.
const BLOCK: usize = 8;
/// Rounding cannot make up a residual larger than this.
const SURELY_POSITIVE: f64 = 1e-3;

#[derive(Debug, Clone)]
pub(crate) struct Span<'a> {
    kernel: &'a Kernel<'a>,
    members: Vec<usize>,
    /// Square, by columns. Entries outside the members' lower triangle are finite and unused.
    factor: Vec<f64>,
    stride: usize,
    /// One over each diagonal entry, and zero past the members.
    reciprocals: Vec<f64>,
    /// The row of the last item tried.
    row: Vec<f64>,
    /// That item and its residual, until the members change.
    tried: Option<(usize, f64)>,
    /// The direction at right angles to every member but one.
    normal: Vec<f64>,
    /// The cosines and sines of the last removal.
    rotations: Vec<(f64, f64)>,
    scratch: Vec<f64>,
    noise: f64,
    /// Items among which the kernel seemed invalid.
    suspects: Option<Vec<usize>>,
}

impl<'a> Span<'a> {
    pub(crate) fn new(kernel: &'a Kernel<'a>) -> Self {
        let mut span = Self {
            kernel,
            members: Vec::new(),
            factor: Vec::new(),
            stride: 0,
            reciprocals: Vec::new(),
            row: Vec::new(),
            tried: None,
            normal: Vec::new(),
            rotations: Vec::new(),
            scratch: Vec::new(),
            // The kernel's tolerance allows for a magnification that `above_noise` measures.
            noise: kernel.gram().tolerance(Precision::Double) / 32.0,
            suspects: None,
        };
        span.make_room();
        span
    }

    /// The span of `set`, or its first item that depends on those before.
    pub(crate) fn of(kernel: &'a Kernel<'a>, set: &[usize]) -> Result<Self, usize> {
        let mut span = Self::new(kernel);
        for &item in set {
            if span.residual(item) == 0.0 {
                return Err(item);
            }
            span.push(item);
        }
        Ok(span)
    }

    pub(crate) fn members(&self) -> &[usize] {
        &self.members
    }

    pub(crate) fn log_det(&self) -> f64 {
        let logs = self.kernel.log_diagonal();
        let pivots = self.members.iter().zip(&self.reciprocals);
        pivots.map(|(&item, reciprocal)| logs[item] - 2.0 * reciprocal.ln()).sum()
    }

    /// The share of an item's variance that the members leave; zero if rounding could explain it.
    pub(crate) fn residual(&mut self, item: usize) -> f64 {
        self.try_item(item).map_or(0.0, |residual| self.above_noise(residual, 0.0))
    }

    /// The residual of the member at `position`, given the others.
    pub(crate) fn own_residual(&mut self, position: usize) -> f64 {
        self.find_normal(position).recip()
    }

    /// The residuals of the member at `position` and of `item`, each given the other members.
    pub(crate) fn rivals(&mut self, position: usize, item: usize) -> (f64, f64) {
        let Some(residual) = self.try_item(item) else { return (1.0, 0.0) };
        let square = self.find_normal(position);
        let rows = position / BLOCK * BLOCK..self.padded();
        let overlap = simd::dot(&self.normal[rows.clone()], &self.row[rows]);
        let share = overlap / square;
        (square.recip(), self.above_noise(residual + overlap * share, share))
    }

    /// Makes the exchange that [`Self::rivals`] has just weighed, which gave `item` this residual.
    pub(crate) fn swap(&mut self, position: usize, item: usize, residual: f64) {
        self.write_row();
        self.rotate_out(position);
        self.close_row(item, residual);
    }

    /// Adds an item, which the caller knows to be independent.
    pub(crate) fn push(&mut self, item: usize) {
        let residual = match self.tried {
            Some((tried, residual)) if tried == item => residual,
            _ => self.try_item(item).unwrap_or(0.0),
        };
        self.write_row();
        self.close_row(item, residual.max(self.noise));
        self.make_room();
    }

    pub(crate) fn remove(&mut self, position: usize) {
        self.find_normal(position);
        self.rotate_out(position);
    }

    /// What the last removal did to each pair of neighbouring columns, from its position on.
    pub(crate) fn rotations(&self) -> &[(f64, f64)] {
        &self.rotations
    }

    /// A member's row before the diagonal, and one over its diagonal entry.
    pub(crate) fn row_of(&self, position: usize) -> (Vec<f64>, f64) {
        let row = self.factor[position..].iter().step_by(self.stride).take(position);
        (row.copied().collect(), self.reciprocals[position])
    }

    /// The least residual that can be told from zero.
    pub(crate) fn noise(&self) -> f64 {
        self.noise
    }

    /// Fails if a residual that was clearly negative, or NaN, shows a fault in the kernel.
    pub(crate) fn audit(&mut self) -> Result<(), dpp_core::Error> {
        self.suspects
            .take()
            .map_or(Ok(()), |items| self.kernel.check_among(&items, Progress::default()))
    }

    fn padded(&self) -> usize {
        self.members.len().next_multiple_of(BLOCK)
    }

    /// Solves for an item's row and returns its raw residual, unless it can never be added.
    fn try_item(&mut self, item: usize) -> Option<f64> {
        if self.kernel.log_diagonal()[item] == f64::NEG_INFINITY || self.members.contains(&item) {
            return None;
        }
        let (count, padded) = (self.members.len(), self.padded());
        let row = &mut self.row[..padded];
        self.kernel.gram().similarities(
            &self.members,
            &[item],
            Precision::Double,
            &mut row[..count],
        );
        row[count..].fill(0.0);
        let residual = 1.0 - solve(&self.factor, self.stride, &self.reciprocals, row, 0);
        if is_suspect(residual) && self.suspects.is_none() {
            self.suspects = Some([&self.members[..], &[item]].concat());
        }
        self.tried = Some((item, residual));
        Some(residual)
    }

    /// Returns the normal's squared length, which is one over the member's residual.
    fn find_normal(&mut self, position: usize) -> f64 {
        let padded = self.padded();
        let normal = &mut self.normal[..padded];
        normal.fill(0.0);
        normal[position] = 1.0;
        solve(&self.factor, self.stride, &self.reciprocals, normal, position / BLOCK)
    }

    /// The error of a residual grows with the squared coefficients of the item on the members.
    /// `share` times the normal is the part of its row that belongs to a leaving member.
    fn above_noise(&mut self, residual: f64, share: f64) -> f64 {
        if residual > SURELY_POSITIVE {
            return residual;
        }
        let count = self.members.len();
        let coefficients = &mut self.scratch[..count];
        for at in (0..count).rev() {
            let column = &self.factor[at * self.stride..][at + 1..count];
            let known = simd::dot(column, &coefficients[at + 1..]);
            coefficients[at] =
                (self.row[at] - share * self.normal[at] - known) * self.reciprocals[at];
        }
        let error = self.noise * (1.0 + simd::dot(coefficients, coefficients));
        if residual > error { residual } else { 0.0 }
    }

    fn write_row(&mut self) {
        let count = self.members.len();
        for (column, &entry) in self.factor.chunks_exact_mut(self.stride).zip(&self.row[..count]) {
            column[count] = entry;
        }
    }

    fn close_row(&mut self, item: usize, residual: f64) {
        let (at, root) = (self.members.len(), residual.sqrt());
        self.factor[at * self.stride + at] = root;
        self.reciprocals[at] = root.recip();
        self.members.push(item);
        self.tried = None;
    }

    /// Turns the normal onto the last axis and drops that. The angles come from the normal's
    /// running length, so no square root waits for another. The row after the members moves too.
    fn rotate_out(&mut self, position: usize) {
        let (count, padded, stride) = (self.members.len(), self.padded(), self.stride);
        let Self { factor, normal, rotations, reciprocals, scratch, .. } = self;
        let (mut length, mut square) = (normal[position], normal[position].powi(2));
        rotations.clear();
        rotations.extend(normal[position + 1..count].iter().map(|entry| {
            square += entry * entry;
            let before = std::mem::replace(&mut length, square.sqrt());
            let unit = length.recip();
            (before * unit, entry * unit)
        }));
        simd::vectorized(
            #[inline(always)]
            || {
                for column in factor.chunks_exact_mut(stride).take(position) {
                    for row in (position..count).step_by(BLOCK) {
                        column.copy_within(row + 1..row + 1 + BLOCK, row);
                    }
                }
                let carry = &mut scratch[..padded];
                carry.copy_from_slice(&factor[position * stride + 1..][..padded]);
                for (at, &(cos, sin)) in (position..).zip(rotations.iter()) {
                    let (column, next) = factor[at * stride..].split_at_mut(stride);
                    let first = at / BLOCK * BLOCK;
                    let blocks = column[first..padded].as_chunks_mut::<BLOCK>().0.iter_mut();
                    let next = next[first + 1..=padded].as_chunks::<BLOCK>().0;
                    let carry = carry[first..].as_chunks_mut::<BLOCK>().0;
                    for ((block, &next), carry) in blocks.zip(next).zip(carry) {
                        let old = *carry;
                        *block = std::array::from_fn(|lane| cos * next[lane] - sin * old[lane]);
                        *carry = std::array::from_fn(|lane| cos * old[lane] + sin * next[lane]);
                    }
                    reciprocals[at] = column[at].recip();
                }
            },
        );
        reciprocals[count - 1] = 0.0;
        self.members.remove(position);
        self.tried = None;
    }

    /// Keeps a spare block of rows past the members.
    fn make_room(&mut self) {
        if self.padded() + BLOCK <= self.stride {
            return;
        }
        let stride = (self.padded() + BLOCK + self.stride / 8).next_multiple_of(BLOCK);
        let mut factor = vec![0.0; stride * stride];
        for (new, old) in
            factor.chunks_exact_mut(stride).zip(self.factor.chunks_exact(self.stride.max(1)))
        {
            new[..old.len()].copy_from_slice(old);
        }
        (self.factor, self.stride) = (factor, stride);
        for vector in [&mut self.reciprocals, &mut self.row, &mut self.normal, &mut self.scratch] {
            vector.resize(stride, 0.0);
        }
    }
}

/// Whether a residual is NaN, or further below zero than plain rounding would put it.
pub(super) fn is_suspect(residual: f64) -> bool {
    residual.is_nan() || residual < -SURELY_POSITIVE
}

/// Forward substitution on a side that is zero before block `first`. Returns its squared length.
fn solve(
    factor: &[f64],
    stride: usize,
    reciprocals: &[f64],
    side: &mut [f64],
    first: usize,
) -> f64 {
    simd::vectorized(
        #[inline(always)]
        || {
            let blocks = side.as_chunks_mut::<BLOCK>().0;
            let (count, mut square) = (blocks.len(), 0.0);
            for at in first..count {
                let panel = &factor[at * BLOCK * stride..][..BLOCK * stride];
                let column = |lane: usize| &panel[lane * stride..].as_chunks::<BLOCK>().0[..count];
                let columns = [
                    column(0),
                    column(1),
                    column(2),
                    column(3),
                    column(4),
                    column(5),
                    column(6),
                    column(7),
                ];
                let reciprocals = reciprocals.as_chunks::<BLOCK>().0[at];
                let mut solved = blocks[at];
                for lane in 0..BLOCK {
                    solved[lane] *= reciprocals[lane];
                    square += solved[lane] * solved[lane];
                    for below in lane + 1..BLOCK {
                        solved[below] -= columns[lane][at][below] * solved[lane];
                    }
                }
                blocks[at] = solved;
                for later in at + 1..count {
                    let mut block = blocks[later];
                    for (column, weight) in columns.iter().zip(solved) {
                        block =
                            std::array::from_fn(|lane| block[lane] - weight * column[later][lane]);
                    }
                    blocks[later] = block;
                }
            }
            square
        },
    )
}
