//! A million variables, and a tenth as many, to show how time and memory grow.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use spsd_complete::Complete;

use super::{NOISE, OVERLAP, RANK};
use crate::bench::{Bench, Goals, Job, Measured, Row, Size, duration, memory, time};
use crate::inputs::chain::{Chain, factor_model, published, relative_error};
use crate::inputs::generate;
use crate::text::number::{grouped, significant};

pub(super) const PUBLISHED: Job = Job {
    name: "completion-million-published",
    size: Size::Huge,
    goals: Goals::NONE,
    run: |bench| run(bench, true),
};

pub(super) const DEFAULT: Job =
    Job { name: "completion-million-default", run: |bench| run(bench, false), ..PUBLISHED };

const SIZE: usize = 100;

/// One size of a job. It gets a process to itself, so that its peak memory is known.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Work {
    variables: usize,
    is_published: bool,
}

impl Work {
    fn chain(self) -> Chain {
        Chain { blocks: self.variables / (SIZE - OVERLAP), size: SIZE, overlap: OVERLAP }
    }

    /// Times the completion, and answers with its error.
    pub(crate) fn run(self) -> Result<Measured<f64>> {
        let (chain, rng) = (self.chain(), &mut generate::rng(0));
        let (settings, private) =
            if self.is_published { (published(), 0.0) } else { (Complete::new(), 1.0) };
        let truth = factor_model(chain.variables(), RANK, private, rng)?;
        let observed = chain.noisy(&truth, NOISE, rng);
        // All unseen pairs are too many. These are the nearest that can never share a block.
        let pairs = (SIZE..chain.variables()).map(|i| (i, i - SIZE));
        time(|| {
            let fit = chain.complete(settings.rank(RANK), &observed)?;
            Ok(relative_error(pairs.clone().map(|(i, j)| (fit.entry(i, j), truth.entry(i, j)))))
        })
    }
}

fn run(bench: &Bench, is_published: bool) -> Result<Row> {
    let work = Work { variables: bench.scale(10_000, 100_000), is_published };
    let fewer = Work { variables: work.variables / 10, ..work };
    let (tenth, whole) = (bench.apart::<f64>(&fewer)?, bench.apart::<f64>(&work)?);
    ensure!(whole.answer < NOISE, "the error is {}", whole.answer);

    let method = if is_published { "Published algorithm" } else { "Default fit" };
    let chain = work.chain();
    Ok(Row {
        job: format!(
            "{method} at rank {RANK}: {} variables in {chain}",
            grouped(chain.variables())
        ),
        input_bytes: (chain.blocks * SIZE * SIZE * size_of::<f64>()) as u64,
        peer: None,
        library: whole.cost(),
        command: None,
        check: format!(
            "peak {}; a tenth of the blocks take {} and {}; error {} on unseen entries {SIZE} apart",
            memory(&whole.cost()),
            duration(tenth.seconds),
            memory(&tenth.cost()),
            significant(whole.answer, 2)
        ),
    })
}
