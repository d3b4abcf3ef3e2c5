//! Low rank plus diagonal, by maximum likelihood: each block alone, then stitched, then all together.

mod average;
mod likelihood;

pub(crate) use average::average;
use likelihood::Likelihood;
use linalg_core::{Convergence, Lbfgs, Progress, RowMatrix};

use crate::covariance::Model;
use crate::scaled::{Block, Scaled};
use crate::stitch::{self, Leading, Piece};
use crate::{Error, Layout, Order};

pub(crate) const FULL: Lbfgs = Lbfgs { tolerance: 1e-7, resolution: 1e-14, max_iterations: 5000 };
/// A rank's trial needs less.
pub(crate) const TRIAL: Lbfgs = Lbfgs { tolerance: 1e-4, resolution: 1e-10, max_iterations: 200 };
/// A block's own fit is only a start.
const ROUGH: Lbfgs = Lbfgs { tolerance: 1e-3, max_iterations: 60, ..FULL };

pub(crate) fn factor_analysis(
    blocks: &Scaled<'_>,
    rank: usize,
    search: Lbfgs,
    progress: Progress<'_>,
) -> Result<(Model, Order, Convergence), Error> {
    let alone = blocks.map_blocks("fitting blocks", 64, progress, |index, block| {
        fit_alone(blocks, index, &block, rank)
    })?;
    let (mut private, mut counts) =
        (vec![0.0; blocks.scales.len()], vec![0.0; blocks.scales.len()]);
    let (mut pieces, mut log_determinants) = (Vec::new(), Vec::new());
    for (variables, model) in blocks.layout.blocks().iter().zip(alone) {
        let (piece, own, log_determinant) = model?;
        log_determinants.push(log_determinant);
        for (&variable, value) in variables.iter().zip(own) {
            counts[variable] += 1.0;
            private[variable] += (value - private[variable]) / counts[variable];
        }
        pieces.push(piece);
    }
    let (loadings, order) = stitch::join(blocks.layout, &pieces, rank, blocks.samples)?;
    drop(pieces);
    let (model, convergence) = Likelihood::new(blocks, rank, &log_determinants).maximize(
        Model { loadings, private },
        search,
        progress,
    )?;
    Ok((model, order, convergence))
}

/// One block's factor and private variances, from its principal components, and its log determinant.
fn fit_alone(
    blocks: &Scaled<'_>,
    index: usize,
    block: &Block<'_>,
    rank: usize,
) -> Result<(Piece, Vec<f64>, f64), Error> {
    let (len, rank) = (block.len(), rank.min(block.len()));
    let Leading { values, vectors, .. } = Leading::of(block, rank, 1e-2)?;
    let trace: f64 = (0..len).map(|row| block.entry(row, row)).sum();
    let noise = (trace - values.iter().sum::<f64>()) / (len - rank).max(1) as f64;
    let loadings = RowMatrix::from_fn(len, rank, |row, column| {
        vectors[(column, row)] * (values[column] - noise).max(0.0).sqrt()
    });
    let unexplained = |row: usize| {
        block.entry(row, row)
            - block.ridges[row]
            - loadings.row(row).iter().map(|value| value * value).sum::<f64>()
    };
    let start = Model { private: (0..len).map(unexplained).collect(), loadings };

    let layout = Layout::new(std::iter::once(0..len))?;
    let log_determinant = block.log_determinant(|_| 0.0).ok_or(Error::NotCovariance(index))?;
    let (model, _) = Likelihood::new(&blocks.alone(index, &layout), rank, &[log_determinant])
        .maximize(start, ROUGH, Progress::default())?;
    Ok((
        Piece::new(
            Leading::of_factor(RowMatrix::from_view(model.loadings.view().transpose())),
            rank,
        ),
        model.private,
        log_determinant,
    ))
}
