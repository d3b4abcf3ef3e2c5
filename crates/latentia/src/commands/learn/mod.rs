//! The commands that fit a DPP to baskets, and recommend from it.

mod curve;
mod inputs;
mod recommend;
mod summary;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use dpp_learn::{Evaluate, Kind, Learn, Model};
use latentia_io::kind::BASKETS;

use self::inputs::{BasketArgs, Inputs};
pub(crate) use self::recommend::RecommendArgs;

use crate::console::{Console, Report, Usage};
use crate::files::Files;
use crate::flags::{Maybe, count, non_negative, positive};

type Saved = latentia_io::ItemModel<Model>;

#[derive(Debug, Args)]
#[command(
    after_help = "Example:\n  latentia learn orders.csv --order order_id --item product -o shop.safetensors"
)]
pub(crate) struct LearnArgs {
    /// A basket a line, a 0/1 table, or an order export; - for standard input
    baskets: PathBuf,

    /// Write the model, for `latentia recommend`
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,

    /// Score the model and its baselines on these baskets; items that are new in them are left out
    #[arg(long, value_name = "BASKETS")]
    test: Option<PathBuf>,

    /// The family of kernels [default: nonsymmetric]
    #[arg(long, value_enum)]
    kind: Option<KindArg>,

    /// The width of the kernel's factors
    #[arg(long, value_name = "R", value_parser = count)]
    rank: Option<usize>,

    /// The pull towards independent items, in baskets' worth of evidence; 0 for none
    #[arg(long, value_name = "WEIGHT", value_parser = non_negative)]
    penalty: Option<f64>,

    /// The most iterations
    #[arg(long, value_name = "N", value_parser = count)]
    max_iterations: Option<usize>,

    /// Stop once steps gain less than this share of the log-likelihood
    #[arg(long, value_name = "SHARE", value_parser = positive)]
    tolerance: Option<f64>,

    /// Draw the likelihood against the steps taken
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    reading: BasketArgs,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum KindArg {
    /// Items can attract as well as repel, so it learns "bought together"
    Nonsymmetric,
    /// Items only repel; for a catalogue of any size
    LowRank,
    /// Any symmetric kernel; for a small catalogue
    Full,
    /// A low-rank k-DPP for each size of basket
    #[value(alias = "k-dpp")]
    FixedSize,
    /// A full kernel by the published Picard iteration
    Picard,
    /// A full kernel by the published EM
    Em,
    /// A full kernel by the method of moments
    Moments,
}

impl From<KindArg> for Kind {
    fn from(kind: KindArg) -> Self {
        match kind {
            KindArg::Nonsymmetric => Self::Nonsymmetric,
            KindArg::LowRank => Self::LowRank,
            KindArg::Full => Self::Full,
            KindArg::FixedSize => Self::FixedSize,
            KindArg::Picard => Self::Picard,
            KindArg::Em => Self::Em,
            KindArg::Moments => Self::Moments,
        }
    }
}

/// A kind as `--kind` spells it.
fn kind_name(kind: Kind) -> String {
    let arg = KindArg::value_variants().iter().find(|&&arg| Kind::from(arg) == kind);
    let value = arg.and_then(ValueEnum::to_possible_value);
    value.map_or_else(|| format!("{kind:?}"), |value| value.get_name().to_owned())
}

impl LearnArgs {
    pub(crate) fn run(&self, seed: Option<u64>, console: &Console) -> Result<Report> {
        self.check(console)?;
        let inputs = Inputs::read(&self.reading, &self.baskets, self.test.as_deref(), console)?;
        let watcher = console.watcher();
        let settings = self.settings(seed).progress(&watcher);
        let fit = settings.fit(&inputs.train)?;
        summary::advise(&fit, console);
        if let Some(path) = &self.output {
            let saved =
                Saved { items: inputs.names.clone(), numbered: false, model: fit.model.clone() };
            latentia_io::write_model(path, BASKETS, &saved)?;
        }

        let evaluate = Evaluate::new().maybe(seed, Evaluate::seed).progress(&watcher);
        let score = |test| evaluate.run(&fit.model, &inputs.train, test);
        let evaluation = inputs.test.as_ref().map(score).transpose()?;
        if let Some(path) = &self.plot {
            latentia_io::write_text(path, &curve::draw(&fit, &inputs)?.to_svg())?;
        }
        Ok(summary::report(&inputs, &fit, evaluation.as_ref()))
    }

    fn check(&self, console: &Console) -> Result<()> {
        let is_published =
            matches!(self.kind, Some(KindArg::Picard | KindArg::Em | KindArg::Moments));
        ensure!(
            self.rank.is_none() || !(is_published || matches!(self.kind, Some(KindArg::Full))),
            Usage("--rank is for the nonsymmetric, low-rank and fixed-size kinds")
        );
        ensure!(
            self.penalty.is_none() || !is_published,
            Usage("the picard, em and moments kinds take no --penalty")
        );
        Files::default()
            .input(&self.baskets)
            .input(&self.test)
            .model(&self.output)
            .plot(&self.plot)
            .check(console)
    }

    fn settings<'a>(&self, seed: Option<u64>) -> Learn<'a> {
        Learn::new()
            .checkpoints(self.plot.is_some())
            .maybe(self.kind.map(Kind::from), Learn::kind)
            .maybe(self.rank, Learn::rank)
            .maybe(self.penalty, Learn::penalty)
            .maybe(self.max_iterations, Learn::max_iterations)
            .maybe(self.tolerance, Learn::tolerance)
            .maybe(seed, Learn::seed)
    }
}
