//! Results as a Markdown table.

use super::Measured;
use crate::text::number::significant;

pub(super) const HEADER: &str = "\
| Job | Peer | Peer's time | Library | Ratio | Command | Ratio | Peer's memory | Command's memory | Check |
|---|---|--:|--:|--:|--:|--:|--:|--:|---|";

pub(super) const LEGEND: &str = "\
Times are medians. The peer, at its fastest setting, and the library are timed in process, on loaded input.
The command's time includes starting and reading the file, yet both ratios are to the peer's time in process.
Memory is the peak of a whole process; none reads below that of the launcher, about 10 MB.";

/// What a job aims for at its own size.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Goals {
    /// How many times faster than the peer the library is to be.
    pub(crate) library: Option<f64>,
    /// The same for the whole command.
    pub(crate) command: Option<f64>,
    /// The most that the command is to take.
    pub(crate) seconds: Option<f64>,
    /// The most memory that the command is to use, over the size of its input.
    pub(crate) memory: Option<f64>,
}

impl Goals {
    pub(crate) const NONE: Self =
        Self { library: None, command: None, seconds: None, memory: None };
}

/// The result of a job.
#[derive(Debug)]
pub(crate) struct Row {
    /// What was done, with its sizes.
    pub(crate) job: String,
    pub(crate) input_bytes: u64,
    pub(crate) peer: Option<Measured>,
    pub(crate) library: Measured,
    /// `None` where no one would give the input to the command.
    pub(crate) command: Option<Measured>,
    /// What the comparison of the answers found.
    pub(crate) check: String,
}

impl Row {
    pub(super) fn markdown(&self, goals: Goals) -> String {
        let Self { peer, library, command, .. } = self;
        let of_peer =
            |cell: &dyn Fn(&Measured) -> String| peer.as_ref().map(cell).unwrap_or_default();
        let of_command =
            |cell: &dyn Fn(&Measured) -> String| command.as_ref().map(cell).unwrap_or_default();
        let speed_up = |ours: &Measured, goal: Option<f64>| {
            of_peer(&|peer| {
                let ratio = peer.seconds / ours.seconds;
                times(ratio) + &verdict(goal, times, |goal| ratio >= goal)
            })
        };
        let over_input =
            |run: &Measured| run.peak_bytes.unwrap_or(f64::NAN) / self.input_bytes as f64;
        let of_input = |ratio: f64| format!("{} the file", times(ratio));
        let cells = [
            self.job.clone(),
            of_peer(&|peer| peer.label.clone()),
            of_peer(&|peer| duration(peer.seconds)),
            duration(library.seconds),
            speed_up(library, goals.library),
            of_command(&|run| {
                duration(run.seconds)
                    + &verdict(goals.seconds, duration, |goal| run.seconds <= goal)
            }),
            of_command(&|run| speed_up(run, goals.command)),
            of_peer(&memory),
            of_command(&|run| {
                memory(run) + &verdict(goals.memory, of_input, |goal| over_input(run) <= goal)
            }),
            self.check.clone(),
        ];
        format!("| {} |", cells.join(" | "))
    }
}

fn verdict(
    goal: Option<f64>,
    show: impl Fn(f64) -> String,
    is_met: impl Fn(f64) -> bool,
) -> String {
    match goal {
        Some(goal) if is_met(goal) => format!(" (goal {})", show(goal)),
        Some(goal) => format!(" (**misses** {})", show(goal)),
        None => String::new(),
    }
}

fn times(ratio: f64) -> String {
    format!("{}x", significant(ratio, 3))
}

pub(crate) fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-3 => format!("{} µs", significant(seconds * 1e6, 3)),
        1e-3..1.0 => format!("{} ms", significant(seconds * 1e3, 3)),
        _ => format!("{} s", significant(seconds, 3)),
    }
}

pub(crate) fn memory(run: &Measured) -> String {
    run.peak_bytes.map(|bytes| format!("{:.0} MB", bytes / 1e6)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::{Goals, Measured, Row};

    #[test]
    fn missed_goals_are_marked() {
        let run =
            |seconds| Measured { answer: (), seconds, peak_bytes: Some(3e7), label: "peer".into() };
        let row = Row {
            job: "job".into(),
            input_bytes: 10_000_000,
            peer: Some(run(2.0)),
            library: run(0.1),
            command: Some(run(0.5)),
            check: "same".into(),
        };
        let goals = Goals {
            library: Some(10.0),
            command: Some(8.0),
            seconds: Some(1.0),
            memory: Some(1.2),
        };
        assert_eq!(
            row.markdown(goals),
            "| job | peer | 2 s | 100 ms | 20x (goal 10x) | 500 ms (goal 1 s) | 4x (**misses** 8x) \
             | 30 MB | 30 MB (**misses** 1.2x the file) | same |"
        );
    }
}
