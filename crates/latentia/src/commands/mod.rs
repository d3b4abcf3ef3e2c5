//! One module for each command, grouped by the library that it calls.

mod apply;
mod complete;
mod completions;
mod design;
mod dpp;
mod ellipsoid;
mod fever;
mod ica;
mod learn;
mod parts;
mod permanent;
mod predict;
mod separate;

use anyhow::Result;
use clap::Subcommand;

use crate::console::{Console, Report};

// Only the command that runs has its flags built, which shortens every start.
#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Pick the rows that are most relevant and least alike
    Select(dpp::SelectArgs),
    /// Draw random diverse sets of rows, exactly, from a determinantal point process
    Sample(dpp::SampleArgs),
    /// Learn from baskets which items go together, and which stand in for each other
    Learn(learn::LearnArgs),
    /// Recommend the next items for a basket
    Recommend(learn::RecommendArgs),
    /// Factorise a kernel from a few landmark rows, without forming it
    Nystrom(dpp::NystromArgs),
    /// Score how unusual each row is
    Outliers(dpp::OutliersArgs),
    /// Recover a whole covariance matrix from overlapping blocks
    Complete(complete::CompleteArgs),
    /// Connect neurons so that they hold a stimulus while their activity changes
    Fever(fever::FeverArgs),
    /// Learn the non-negative parts that rows are made of, and how many there are
    Parts(parts::PartsArgs),
    /// Find the independent sources in a recording, and remove artefacts such as blinks
    Ica(ica::IcaArgs),
    /// Separate the voices in a recording from several microphones
    Separate(separate::SeparateArgs),
    /// Put new rows through a saved model
    Apply(apply::ApplyArgs),
    /// Learn a stream of bytes in one pass, predicting each, and continue it
    Predict(predict::PredictArgs),
    /// Plan the runs of an experiment, with a certified efficiency
    Design(design::DesignArgs),
    /// Find the smallest ellipsoid that covers every row
    Ellipsoid(ellipsoid::EllipsoidArgs),
    /// Find the permanent of a matrix: exactly, between bounds, or by sampling
    Permanent(permanent::PermanentArgs),
    /// Print the script that lets a shell complete these commands and their flags
    Completions(completions::CompletionsArgs),
}

impl Command {
    pub(crate) fn run(&self, seed: Option<u64>, console: &Console) -> Result<Report> {
        match self {
            Self::Select(args) => args.run(console),
            Self::Sample(args) => args.run(seed, console),
            Self::Learn(args) => args.run(seed, console),
            Self::Recommend(args) => args.run(console),
            Self::Nystrom(args) => args.run(seed, console),
            Self::Outliers(args) => args.run(seed, console),
            Self::Complete(args) => args.run(seed, console),
            Self::Fever(args) => args.run(seed, console),
            Self::Parts(args) => args.run(seed, console),
            Self::Ica(args) => args.run(seed, console),
            Self::Separate(args) => args.run(console),
            Self::Apply(args) => args.run(console),
            Self::Permanent(args) => args.run(seed, console),
            Self::Predict(args) => args.run(seed, console),
            Self::Design(args) => args.run(seed, console),
            Self::Ellipsoid(args) => args.run(console),
            Self::Completions(args) => args.run(),
        }
    }
}
