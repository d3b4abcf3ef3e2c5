//! Runs experiments: draws their figures, checks their claims and compares their snapshots.

mod claim;
mod gallery;
mod outcome;
mod report;
mod snapshot;

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use itertools::Itertools;
use rand::rngs::ChaCha8Rng;

pub use claim::Claim;
pub use outcome::Outcome;
use report::{Report, Verdict};

use crate::data::{Cache, Dataset};
use crate::inputs::generate;
use crate::text::names;
use crate::workspace_path;

/// The seed at which snapshots are taken.
pub const DEFAULT_SEED: u64 = 0;

/// An entry of the registry in [`crate::experiments`].
#[derive(Clone, Copy, Debug)]
pub struct Experiment {
    /// `source-subject`, which also names the figures and the snapshot.
    pub name: &'static str,
    /// What is done, in a sentence or two.
    pub summary: &'static str,
    /// The public files that it reads. With any, it runs only under `--real` or by its full name.
    pub data: &'static [Dataset<'static>],
    /// The experiment itself. It prints nothing and writes nothing.
    pub run: fn(&mut Context) -> Result<Outcome>,
}

/// What an experiment is given.
#[derive(Debug)]
pub struct Context {
    /// The source of all its randomness.
    pub rng: ChaCha8Rng,
    /// Verified copies of [`Experiment::data`], in that order.
    pub files: Vec<PathBuf>,
}

/// The settings of a run. The defaults are those of a bare `cargo xtask repro`.
#[derive(Clone, Debug)]
pub struct Runner {
    /// Whether to add the experiments on public data.
    pub real: bool,
    /// Whether to rewrite the snapshots of experiments whose claims hold.
    pub bless: bool,
    /// With any but [`DEFAULT_SEED`], snapshots are left alone.
    pub seed: u64,
    /// The folder for the figures and the gallery.
    pub output: PathBuf,
    /// The folder of snapshots.
    pub snapshots: PathBuf,
    /// Where public data is kept.
    pub cache: Cache,
}

impl Default for Runner {
    fn default() -> Self {
        Self {
            real: false,
            bless: false,
            seed: DEFAULT_SEED,
            output: workspace_path("target/repro"),
            snapshots: workspace_path("tests/snapshots"),
            cache: Cache::from_env(),
        }
    }
}

impl Runner {
    /// Runs the named experiments, or all, prints a line a claim, and writes the gallery.
    ///
    /// # Errors
    ///
    /// An unknown name fails at once. An experiment that breaks a claim, changes its snapshot or
    /// cannot finish fails the run after the others have had their turn.
    pub fn run(
        &self,
        experiments: &[Experiment],
        names: &[String],
        out: &mut impl Write,
    ) -> Result<()> {
        let mut chosen = names::choose(experiments, |experiment| experiment.name, names)?;
        chosen.retain(|one| {
            self.real || one.data.is_empty() || names.iter().any(|name| name == one.name)
        });
        ensure!(!chosen.is_empty(), "these experiments read public data; add --real");
        fs::create_dir_all(&self.output)
            .with_context(|| format!("cannot create {}", self.output.display()))?;

        let mut reports = Vec::new();
        for &experiment in chosen {
            writeln!(out, "{}", experiment.name)?;
            let mut report = Report::new(experiment);
            if let Err(error) = self.fill(&mut report) {
                report.add(Verdict::Fail, format!("{error:#}"));
            }
            for finding in &report.findings {
                writeln!(out, "  {:4}  {}", finding.verdict.label(), finding.text)?;
            }
            reports.push(report);
        }

        let index = self.output.join("index.html");
        fs::write(&index, gallery::html(&reports, self.seed))?;
        writeln!(out, "\nGallery: {}", index.display())?;
        let failed = reports.iter().filter(|report| !report.passed());
        let failed = failed.map(|report| report.experiment.name).join(", ");
        ensure!(failed.is_empty(), "failed: {failed}");
        Ok(())
    }

    fn fill(&self, report: &mut Report) -> Result<()> {
        let Experiment { name, data, run, .. } = report.experiment;
        let outcome = run(&mut Context {
            rng: generate::rng(self.seed),
            files: data.iter().map(|dataset| self.cache.fetch(dataset)).try_collect()?,
        })?;
        outcome.ensure_complete()?;
        report.judge(&outcome);

        for ((title, svg), number) in outcome.figures.into_iter().zip(1..) {
            let file = match number {
                1 => format!("{name}.svg"),
                _ => format!("{name}-{number}.svg"),
            };
            fs::write(self.output.join(&file), svg)?;
            report.figures.push((file, title));
        }
        if self.seed == DEFAULT_SEED {
            let path = self.snapshots.join(format!("{name}.snap"));
            if !self.bless {
                snapshot::compare(&path, &outcome.records)?;
                report.add(Verdict::Pass, "The snapshot is unchanged");
            } else if report.passed() {
                snapshot::write(&path, &outcome.records)?;
                report.add(Verdict::Pass, "The snapshot is written");
            }
        }
        Ok(())
    }
}
