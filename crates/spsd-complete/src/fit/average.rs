use linalg_core::dense::{self, SymmetricEigen};
use linalg_core::{RowMatrix, simd};

use crate::Error;
use crate::covariance::Model;

/// The mean of some models, reduced to the highest of their ranks by its leading eigenvectors. The
/// variance that this drops from the shared part becomes private.
pub(crate) fn average(models: &[Model]) -> Result<Model, Error> {
    let rank = models.iter().map(|model| model.loadings.ncols()).max().unwrap_or(0);
    let variables = models[0].private.len();
    let width = models.iter().map(|model| model.loadings.ncols()).sum();
    let share = (models.len() as f64).recip();
    // Side by side, the factors are a factor of the sum.
    let joined = |range: std::ops::Range<usize>| {
        let mut block = RowMatrix::zeros(range.len(), width);
        let values = range
            .flat_map(|variable| models.iter().flat_map(move |model| model.loadings.row(variable)));
        block
            .as_mut_slice()
            .iter_mut()
            .zip(values)
            .for_each(|(entry, value)| *entry = value * share.sqrt());
        block
    };
    let eigen = SymmetricEigen::new(dense::cross_product(variables, width, &joined).view())?;
    let mut loadings = RowMatrix::zeros(variables, rank);
    loadings.for_each_block(256, variables * width * rank, |first, rows| {
        let block = joined(first..first + rows.len() / rank);
        dense::multiply_add(
            rows,
            rank,
            1.0,
            block.view(),
            eigen.vectors.view().rows(0..rank).transpose(),
        );
    });
    let shared =
        |loadings: &RowMatrix, variable| simd::dot(loadings.row(variable), loadings.row(variable));
    let private = |variable: usize| {
        let variance: f64 = models
            .iter()
            .map(|model| shared(&model.loadings, variable) + model.private[variable])
            .sum();
        (share * variance - shared(&loadings, variable)).max(0.0)
    };
    Ok(Model { private: (0..variables).map(private).collect(), loadings })
}
