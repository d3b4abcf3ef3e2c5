//! The inverse of an information matrix, as weight moves between rows.

use linalg_core::dense::multiply;
use linalg_core::{RowMatrix, simd};

use crate::Criterion;
use crate::objective::{Frame, Objective};
use crate::vectors::padded;

/// A move that multiplies the determinant by less than this is taken to make M singular.
pub(crate) const LEAST_RATIO: f64 = 1e-7;

/// M⁻¹ and, unless the criterion is D, H = M⁻¹WM⁻¹, where tr WM⁻¹ is the criterion's tangent,
/// which was 1 at the start. The rows of both are padded, and so are those of an [`Image`].
pub(crate) struct Inverse {
    pub(crate) plain: RowMatrix,
    pub(crate) weighted: Option<RowMatrix>,
    /// The loss, or for E and ESP that of the tangent.
    pub(crate) loss: f64,
    trace: f64,
}

/// A row z as an [`Inverse`] sees it: M⁻¹z and Hz, which is empty for D.
pub(crate) struct Image {
    pub(crate) plain: Vec<f64>,
    pub(crate) weighted: Vec<f64>,
}

/// A quadratic form on a row that loses weight and one that gains it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Form {
    pub(crate) from: f64,
    pub(crate) to: f64,
    pub(crate) cross: f64,
}

/// Moving a weight t multiplies det M by r = 1 + ct - dt², and lowers tr WM⁻¹ by (at + bt²) / r.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Transfer {
    pub(crate) a: f64,
    pub(crate) b: f64,
    pub(crate) c: f64,
    pub(crate) d: f64,
}

impl Transfer {
    /// From the forms of M⁻¹ and H.
    pub(crate) fn new(plain: Form, weighted: Option<Form>) -> Self {
        let (a, b) = weighted.map_or((0.0, 0.0), |Form { from, to, cross }| {
            (to - from, 2.0 * plain.cross * cross - plain.from * to - plain.to * from)
        });
        let d = (plain.from * plain.to - plain.cross * plain.cross).max(0.0);
        Self { a, b, c: plain.to - plain.from, d }
    }

    pub(crate) fn ratio(self, weight: f64) -> f64 {
        1.0 + weight * (self.c - weight * self.d)
    }
}

impl Inverse {
    pub(crate) fn new(objective: &Objective, frame: &Frame) -> Self {
        let square =
            |root: &RowMatrix| padded(multiply(root.view().transpose(), root.view()).view());
        let weighted = (objective.criterion != Criterion::D).then(|| square(&frame.gradient_root));
        Self { plain: square(&frame.whitener), weighted, loss: frame.loss, trace: 1.0 }
    }

    pub(crate) fn image(&self, row: &[f64]) -> Image {
        let weighted = self.weighted.as_ref().map(|matrix| apply(matrix, row)).unwrap_or_default();
        Image { plain: apply(&self.plain, row), weighted }
    }

    pub(crate) fn transfer(&self, from: &[f64], to: &[f64]) -> Transfer {
        let form = |matrix: &RowMatrix| {
            let image = apply(matrix, to);
            let (to, cross) = (simd::dot(to, &image), simd::dot(from, &image));
            Form { from: simd::dot(from, &apply(matrix, from)), to, cross }
        };
        Transfer::new(form(&self.plain), self.weighted.as_ref().map(form))
    }

    /// How much the loss falls if a whole run moves.
    pub(crate) fn gain(&self, transfer: Transfer) -> f64 {
        let ratio = transfer.ratio(1.0);
        match self.weighted {
            _ if ratio < LEAST_RATIO => f64::NEG_INFINITY,
            None => ratio.ln() / self.plain.nrows() as f64,
            Some(_) => -(-(transfer.a + transfer.b) / ratio / self.trace).ln_1p(),
        }
    }

    /// Adds `weight` times zzᵀ to M, given z and its image. With u = M⁻¹z, this takes αuuᵀ from
    /// M⁻¹ and adds ueᵀ + euᵀ to H, where e = βu - αHz. Returns α and β.
    pub(crate) fn add(&mut self, row: &[f64], image: &Image, weight: f64) -> (f64, f64) {
        let ratio = 1.0 + weight * simd::dot(row, &image.plain);
        let alpha = weight / ratio;
        add_outer(&mut self.plain, -alpha, &image.plain, &image.plain);
        let Some(weighted) = &mut self.weighted else {
            self.loss -= ratio.ln() / row.len() as f64;
            return (alpha, 0.0);
        };
        let fall = alpha * simd::dot(row, &image.weighted);
        self.loss += (-fall / self.trace).ln_1p();
        self.trace -= fall;
        let beta = 0.5 * alpha * fall;
        let mixed: Vec<f64> =
            image.plain.iter().zip(&image.weighted).map(|(u, h)| beta * u - alpha * h).collect();
        add_outer(weighted, 1.0, &image.plain, &mixed);
        add_outer(weighted, 1.0, &mixed, &image.plain);
        (alpha, beta)
    }

    /// Moves a positive `weight`. Adding comes first, so that M is never singular.
    pub(crate) fn shift(&mut self, from: &[f64], to: &[f64], weight: f64) {
        self.add(to, &self.image(to), weight);
        self.add(from, &self.image(from), -weight);
    }
}

/// Aᵀx.
pub(crate) fn apply(matrix: &RowMatrix, vector: &[f64]) -> Vec<f64> {
    let mut image = vec![0.0; matrix.ncols()];
    simd::add_combination(&mut image, vector, &matrix.first_rows(vector.len()));
    image
}

/// Adds `scale` times `left` `right`ᵀ.
pub(crate) fn add_outer(matrix: &mut RowMatrix, scale: f64, left: &[f64], right: &[f64]) {
    simd::vectorized(
        #[inline(always)]
        || {
            for (row, left) in matrix.as_mut_slice().chunks_exact_mut(right.len()).zip(left) {
                let factor = scale * left;
                row.iter_mut().zip(right).for_each(|(entry, right)| *entry += factor * right);
            }
        },
    );
}
