//! The flags that make a table's rows into a kernel.

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use dpp_core::{Error, Kernel, Real, View};
use latentia_io::{Reader, Scale, Table, Values};

use crate::console::{Console, Usage};
use crate::flags::positive;
use crate::table_args::{ScaleArg, TableArgs};

#[derive(Debug, Args)]
pub(super) struct KernelArgs {
    /// How alike two rows are
    #[arg(long, value_enum, default_value_t = Similarity::Cosine)]
    pub(super) similarity: Similarity,

    /// The rbf similarity's length scale, after any scaling [default: the median distance]
    #[arg(long, value_name = "S", value_parser = positive)]
    pub(super) bandwidth: Option<f64>,

    /// Whether to standardise the columns first
    #[arg(long, value_enum, default_value_t = ScaleArg::Auto)]
    scale: ScaleArg,

    #[command(flatten)]
    reading: TableArgs,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Similarity {
    /// The cosine of their angle, as for embeddings
    Cosine,
    /// Their inner product, so that longer rows are preferred
    Linear,
    /// exp(-distance² / 2S²), as for points and measurements
    Rbf,
    /// The table is itself the kernel
    Precomputed,
}

impl From<Similarity> for dpp_core::Similarity {
    fn from(similarity: Similarity) -> Self {
        match similarity {
            Similarity::Cosine => Self::Cosine,
            Similarity::Linear => Self::Linear,
            Similarity::Rbf => Self::Rbf,
            Similarity::Precomputed => Self::Precomputed,
        }
    }
}

impl KernelArgs {
    pub(super) fn reader(&self) -> Result<Reader> {
        let is_kernel = self.similarity == Similarity::Precomputed;
        ensure!(
            self.bandwidth.is_none() || self.similarity == Similarity::Rbf,
            Usage("--bandwidth needs --similarity rbf")
        );
        ensure!(
            !(is_kernel && self.scale == ScaleArg::Standard),
            Usage("a precomputed kernel cannot be standardised")
        );
        Ok(self.reading.reader().scale(if is_kernel { Scale::None } else { self.scale.into() }))
    }

    /// Tells of the bandwidth that was `used`, unless the user chose it.
    pub(super) fn note_bandwidth(&self, used: Option<f64>, console: &Console) {
        if let (None, Some(bandwidth)) = (self.bandwidth, used) {
            console.note(format_args!(
                "the bandwidth is {bandwidth:.4e}, the median distance between rows"
            ));
        }
    }

    /// The kernel and its bandwidth. With `repair`, a precomputed one is made valid.
    pub(super) fn kernel<'a>(
        &self,
        table: &'a Table,
        repair: bool,
    ) -> Result<(Kernel<'a>, Option<f64>), Error> {
        match table.values() {
            Values::F32(values) => self.kernel_of(values.into(), repair),
            Values::F64(values) => self.kernel_of(values.into(), repair),
        }
    }

    fn kernel_of<'a, T: Real>(
        &self,
        values: View<'a, T>,
        repair: bool,
    ) -> Result<(Kernel<'a>, Option<f64>), Error> {
        if repair {
            return Ok((Kernel::repaired(values)?, None));
        }
        dpp_core::Similarity::from(self.similarity).kernel(values, self.bandwidth)
    }
}
