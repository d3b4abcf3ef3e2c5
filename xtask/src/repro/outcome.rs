//! What an experiment returns.

use anyhow::{Result, ensure};
use itertools::Itertools;
use latentia_io::plot::Figure;

use super::Claim;
use crate::text::number::significant;

/// The figures, claims, controls and records of an experiment. It needs at least one of each.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The title and the SVG of each.
    pub(super) figures: Vec<(String, String)>,
    pub(super) claims: Vec<Claim>,
    pub(super) controls: Vec<Claim>,
    pub(super) notes: Vec<String>,
    pub(super) records: Vec<String>,
}

impl Outcome {
    /// Adds a figure to the gallery.
    pub fn figure(&mut self, figure: Figure) {
        self.drawing(figure.title(), figure.to_svg());
    }

    /// Adds a figure that is drawn already.
    pub(crate) fn drawing(&mut self, title: &str, svg: String) {
        self.figures.push((title.to_owned(), svg));
    }

    /// Adds a claim that must hold, whatever the seed.
    pub fn claim(&mut self, claim: Claim) {
        self.claims.push(claim);
    }

    /// Adds a claim that must fail: the same test of a wrong method, to show that it can.
    pub fn control(&mut self, claim: Claim) {
        self.controls.push(claim);
    }

    /// Adds a remark that is shown but not checked, such as where a claim does not hold.
    pub fn note(&mut self, text: impl Into<String>) {
        self.notes.push(text.into());
    }

    /// Adds a line to the snapshot. Keep to the significant `digits` on which all CPUs agree.
    pub fn record(&mut self, label: &str, digits: usize, values: impl IntoIterator<Item = f64>) {
        let values = values.into_iter().map(|value| significant(value, digits)).join(" ");
        self.records.push(format!("{label}: {values}"));
    }

    pub(super) fn ensure_complete(&self) -> Result<()> {
        ensure!(!self.figures.is_empty(), "the experiment has no figure");
        ensure!(!self.claims.is_empty(), "the experiment has no claim");
        ensure!(!self.controls.is_empty(), "the experiment has no control");
        ensure!(!self.records.is_empty(), "the experiment records nothing for its snapshot");
        Ok(())
    }
}
