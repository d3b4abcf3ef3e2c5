//! What came of an experiment, line by line.

use super::{Claim, Experiment, Outcome};

pub(super) struct Report {
    pub(super) experiment: Experiment,
    /// The file name and title of each figure.
    pub(super) figures: Vec<(String, String)>,
    pub(super) findings: Vec<Finding>,
}

pub(super) struct Finding {
    pub(super) verdict: Verdict,
    pub(super) text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Pass,
    Fail,
    Note,
}

impl Report {
    pub(super) fn new(experiment: Experiment) -> Self {
        Self { experiment, figures: Vec::new(), findings: Vec::new() }
    }

    pub(super) fn add(&mut self, verdict: Verdict, text: impl Into<String>) {
        self.findings.push(Finding { verdict, text: text.into() });
    }

    /// Adds a finding for each claim, control and note.
    pub(super) fn judge(&mut self, outcome: &Outcome) {
        let verdict = |claim: &Claim, expected: bool| {
            if claim.holds() == Some(expected) { Verdict::Pass } else { Verdict::Fail }
        };
        for claim in &outcome.claims {
            self.add(verdict(claim, true), claim.to_string());
        }
        for control in &outcome.controls {
            self.add(verdict(control, false), format!("Control, which must fail. {control}"));
        }
        for note in &outcome.notes {
            self.add(Verdict::Note, note);
        }
    }

    pub(super) fn passed(&self) -> bool {
        self.findings.iter().all(|finding| finding.verdict != Verdict::Fail)
    }
}

impl Verdict {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Pass => "ok",
            Self::Fail => "FAIL",
            Self::Note => "note",
        }
    }
}
