//! The rule by which both sides are timed.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use statrs::statistics::{Data, Median};

/// Peers' scripts are sent this rule and follow it too.
pub(super) const RULE: Rule = Rule { least_runs: 5, least_seconds: 1.0, slow_seconds: 10.0 };

/// After one run to warm up, work is repeated until both minimums are met.
#[derive(Serialize)]
pub(super) struct Rule {
    least_runs: usize,
    least_seconds: f64,
    /// A first run longer than this gains nothing from warmth, and is the only one.
    slow_seconds: f64,
}

/// An answer, and what it cost.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Measured<T = ()> {
    pub(crate) answer: T,
    pub(crate) seconds: f64,
    /// Known only for work that had a process to itself.
    pub(crate) peak_bytes: Option<f64>,
    /// Which peer it was, with which setting.
    #[serde(default)]
    pub(crate) label: String,
}

impl<T> Measured<T> {
    /// The cost alone, for the table.
    pub(crate) fn cost(&self) -> Measured {
        self.with_answer(())
    }

    pub(super) fn with_answer<U>(&self, answer: U) -> Measured<U> {
        Measured {
            answer,
            seconds: self.seconds,
            peak_bytes: self.peak_bytes,
            label: self.label.clone(),
        }
    }
}

/// Times work in this process.
pub(crate) fn time<T>(mut work: impl FnMut() -> Result<T>) -> Result<Measured<T>> {
    repeat(|| {
        let start = Instant::now();
        let answer = black_box(work()?);
        let seconds = start.elapsed().as_secs_f64();
        Ok(Measured { answer, seconds, peak_bytes: None, label: String::new() })
    })
}

/// The last run, with the median time of the warm ones.
pub(super) fn repeat<T>(mut run: impl FnMut() -> Result<Measured<T>>) -> Result<Measured<T>> {
    let mut last = run()?;
    if last.seconds > RULE.slow_seconds {
        return Ok(last);
    }
    let (mut times, mut total) = (Vec::new(), 0.0);
    while times.len() < RULE.least_runs || total < RULE.least_seconds {
        last = run()?;
        times.push(last.seconds);
        total += last.seconds;
    }
    last.seconds = Data::new(times).median();
    Ok(last)
}

#[cfg(test)]
mod tests {
    use super::{Measured, repeat};

    fn median_of(times: &[f64]) -> f64 {
        let mut times = times.iter();
        let run = || {
            let seconds = *times.next().expect("too many runs");
            Ok(Measured { answer: (), seconds, peak_bytes: None, label: String::new() })
        };
        repeat(run).unwrap().seconds
    }

    #[test]
    fn the_warm_up_counts_only_when_it_is_slow() {
        assert_eq!(median_of(&[9.0, 5.0, 1.0, 3.0, 2.0, 8.0]), 3.0);
        assert_eq!(median_of(&[60.0]), 60.0);
    }
}
