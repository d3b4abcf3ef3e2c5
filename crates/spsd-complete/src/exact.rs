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
        || !agree(blocks)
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

/// Compares each shared variance, and a chain of shared covariances, with the first block that had
/// them. Blocks from too few samples are singular too, but do not agree.
fn agree(blocks: &Scaled<'_>) -> bool {
    let mut first_place = vec![None; blocks.layout.variables()];
    blocks.layout.blocks().iter().enumerate().all(|(index, variables)| {
        let mut shared: Vec<((usize, usize), usize)> = variables
            .iter()
            .enumerate()
            .map(|(row, &variable)| (*first_place[variable].get_or_insert((index, row)), row))
            .collect();
        shared.retain(|&((owner, _), _)| owner != index);
        shared.sort_unstable();
        let is_same = |&((owner, i), row): &((usize, usize), usize),
                       &((other, j), column): &((usize, usize), usize)| {
            let gap = || blocks.views[owner][(i, j)] - blocks.views[index][(row, column)];
            owner != other
                || (gap() * blocks.scales[variables[row]] * blocks.scales[variables[column]]).abs()
                    <= 1e-5
        };
        shared.iter().all(|place| is_same(place, place))
            && shared.windows(2).all(|pair| is_same(&pair[0], &pair[1]))
    })
}
