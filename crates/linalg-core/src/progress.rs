use std::fmt;
use std::ops::ControlFlow;

use crate::Error;

/// How far a long call has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The stage of the work, in a word or two.
    pub task: &'static str,
    /// Units of that stage finished so far.
    pub done: usize,
    /// The most units that the stage can take.
    pub total: usize,
}

/// An optional callback that watches a long call, and cancels it by returning
/// [`ControlFlow::Break`]. It runs on the thread that made the call.
///
/// Any `&impl Fn(Step) -> ControlFlow<()>` converts into it; the default does nothing.
#[derive(Clone, Copy, Default)]
pub struct Progress<'a>(Option<&'a (dyn Fn(Step) -> ControlFlow<()> + Sync)>);

impl Progress<'_> {
    /// Tells the callback how far `task` has come.
    ///
    /// # Errors
    /// [`Error::Cancelled`] if the callback asks to stop.
    pub fn report(self, task: &'static str, done: usize, total: usize) -> Result<(), Error> {
        match self.0 {
            Some(callback) if callback(Step { task, done, total }).is_break() => {
                Err(Error::Cancelled)
            }
            _ => Ok(()),
        }
    }
}

impl<'a, F: Fn(Step) -> ControlFlow<()> + Sync> From<&'a F> for Progress<'a> {
    fn from(callback: &'a F) -> Self {
        Self(Some(callback))
    }
}

impl fmt::Debug for Progress<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Progress").field("watched", &self.0.is_some()).finish()
    }
}

/// How an iterative fit ended.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Convergence {
    /// Why it stopped.
    pub stop: Stop,
    /// The steps taken.
    pub iterations: usize,
    /// The last value of the quantity that is compared with the tolerance.
    pub residual: f64,
}

/// Why an iterative fit stopped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It met its tolerance.
    Converged,
    /// It ran out of iterations.
    IterationLimit,
    /// No step made progress, although the tolerance was not met.
    Stalled,
}
