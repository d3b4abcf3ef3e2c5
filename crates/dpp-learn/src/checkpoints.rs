//! The states that a fit passes through, for a learning curve.

use std::cell::RefCell;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use linalg_core::{Convergence, Lbfgs, Objective, Step};

use crate::{Error, Learn, Model};

/// A model that a fit passed through.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Checkpoint {
    /// The steps taken to reach it.
    pub iterations: usize,
    /// The model at that point.
    pub model: Model,
}

/// The states after 1, 2, 4 and so on steps, if the settings ask for them.
pub(crate) struct Trail<T>(Option<Vec<(usize, T)>>);

impl<T> Trail<T> {
    pub(crate) fn new(settings: &Learn<'_>) -> Self {
        Self(settings.checkpoints.then(Vec::new))
    }

    pub(crate) fn offer(&mut self, steps: usize, state: impl FnOnce() -> T) {
        if let Some(kept) = &mut self.0
            && steps.is_power_of_two()
            && kept.last().is_none_or(|&(last, _)| last < steps)
        {
            kept.push((steps, state()));
        }
    }

    pub(crate) fn models(
        self,
        model: impl Fn(&T) -> Result<Model, Error>,
    ) -> Result<Vec<Checkpoint>, Error> {
        let checkpoint = |(iterations, state)| Ok(Checkpoint { iterations, model: model(&state)? });
        self.0.into_iter().flatten().map(checkpoint).collect()
    }
}

/// Runs the search, and keeps its trail.
pub(crate) fn minimize(
    search: Lbfgs,
    objective: &dyn Objective,
    point: &mut Vec<f64>,
    settings: &Learn<'_>,
) -> Result<(Convergence, Trail<Vec<f64>>), Error> {
    /// Each step reports its number, and then preconditions at the point from which it sets out.
    struct Watched<'a>(&'a dyn Objective, &'a AtomicUsize, RefCell<Trail<Vec<f64>>>);

    impl Objective for Watched<'_> {
        fn evaluate(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
            self.0.evaluate(point, gradient)
        }

        fn precondition(&self, point: &[f64], direction: &mut [f64]) {
            self.2.borrow_mut().offer(self.1.load(Relaxed), || point.to_vec());
            self.0.precondition(point, direction);
        }
    }

    let steps = AtomicUsize::new(0);
    let count = |step: Step| {
        steps.store(step.done, Relaxed);
        settings.progress.report(step.task, step.done, step.total).map_or(Break(()), Continue)
    };
    let watched = Watched(objective, &steps, RefCell::new(Trail::new(settings)));
    Ok((search.minimize(&watched, point, (&count).into())?, watched.2.into_inner()))
}
