//! Recognises noiseless blocks of low rank, which stitching alone completes exactly.

use linalg_core::{Gram, PivotedCholesky, Precision, Progress, Residual, View};

use crate::Error;
use crate::scaled::Scaled;

/// The rank of standardised blocks that are singular, positive semi-definite and agree where they
/// overlap, as blocks of one low-rank matrix do.
pub(crate) fn rank(blocks: &Scaled<'_>, progress: Progress<'_>) -> Result<Option<usize>, Error> {
    let size = blocks.layout.largest_block();
    let largest = blocks.views.iter().position(|view| view.nrows() == size).unwrap_or(0);
    if blocks.block(largest).log_determinant(|_| -1e-4).is_some()
        || blocks.disagreement() > 1e-5
        || block_rank(blocks.views[largest]).is_none_or(|rank| rank == size)
    {
        return Ok(None);
    }
    let ranks = blocks
        .map_blocks("finding the rank", 1, progress, |index, _| block_rank(blocks.views[index]))?;
    Ok(ranks
        .into_iter()
        .try_fold(0, |most, rank| Some(most.max(rank?)))
        .filter(|&rank| rank < size))
}

/// `None` unless the block is positive semi-definite up to rounding.
fn block_rank(block: View<'_, f64>) -> Option<usize> {
    let gram = Gram::dense(block).ok()?;
    let mut cholesky = PivotedCholesky::new(&gram, Precision::Double);
    let mut residuals: Vec<Residual> = (0..gram.len())
        .filter(|&item| gram.log_diagonal()[item].is_finite())
        .map(Residual::new)
        .collect();
    while let Some(&largest) = residuals.iter().max_by(|a, b| a.value().total_cmp(&b.value()))
        && cholesky.push(largest.item()).is_some()
    {
        cholesky.refresh(&mut residuals);
        if residuals.iter().any(|residual| residual.value() < -cholesky.tolerance()) {
            return None;
        }
    }
    Some(cholesky.pivots().len())
}
