//! Running a library's work without the GIL, so that Ctrl-C stops it and its errors are Python's.

use std::cell::Cell;
use std::fmt::Display;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use linalg_core::{Progress, Step};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::ThreadPool;

use crate::threads;

/// The time between looks for a signal. Each takes the GIL, which a busy thread keeps for 5 ms.
const PATIENCE: Duration = Duration::from_millis(100);

/// The result of work that may fail in any library.
pub(crate) type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// How the work on a thread learns that it must stop.
enum Watch {
    /// It is on Python's thread, and runs the signal handlers itself when this time comes.
    Until(Instant),
    /// It is in a pool, and Python's thread raises this flag.
    Flag(Arc<AtomicBool>),
    /// A handler raised this.
    Interrupted(PyErr),
}

thread_local! {
    static WATCH: Cell<Option<Watch>> = const { Cell::new(None) };
}

/// A library's error as a `ValueError`.
pub(crate) fn invalid(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

/// The callback to give to any settings that are used inside [`run`].
pub(crate) fn progress() -> Progress<'static> {
    Progress::from(&look)
}

/// Does `work` without the GIL. Its error becomes a `ValueError`, unless a signal cancelled it.
pub(crate) fn run<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Outcome<T> + Send,
) -> PyResult<T> {
    let (mut work, mut outcome) = (Some(work), None);
    run_erased(py, &mut || outcome = work.take().map(|work| work()))?;
    let fault = || PyRuntimeError::new_err("a fault in Latentia itself stopped the call");
    outcome.ok_or_else(fault)?.map_err(invalid)
}

type Work<'a> = &'a mut (dyn FnMut() + Send);

fn run_erased(py: Python<'_>, work: Work<'_>) -> PyResult<()> {
    let pool = threads::private_pool(py)?;
    py.detach(|| match pool {
        Some(pool) => run_in_pool(&pool, work),
        None => run_watched(Watch::Until(Instant::now() + PATIENCE), work),
    })
}

fn run_watched(watch: Watch, work: Work<'_>) -> PyResult<()> {
    // Calls nest when a signal handler makes one, or a waiting thread of the pool takes up another.
    let outer = WATCH.replace(Some(watch));
    // A panic leaves no outcome, which `run` reports as an ordinary exception.
    drop(catch_unwind(AssertUnwindSafe(work)));
    match WATCH.replace(outer) {
        Some(Watch::Interrupted(error)) => Err(error),
        _ => Ok(()),
    }
}

fn run_in_pool(pool: &ThreadPool, work: Work<'_>) -> PyResult<()> {
    let (stop, (sender, finished)) = (Arc::new(AtomicBool::new(false)), mpsc::sync_channel(1));
    let watch = Watch::Flag(Arc::clone(&stop));
    pool.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(run_watched(watch, work))));
        while let Err(RecvTimeoutError::Timeout) = finished.recv_timeout(PATIENCE) {
            handle_signals().inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
        }
        Ok(())
    })
}

fn look(_: Step) -> ControlFlow<()> {
    let watch = WATCH.take().map(|watch| match watch {
        Watch::Until(time) if Instant::now() >= time => handle_signals()
            .map_or_else(Watch::Interrupted, |()| Watch::Until(Instant::now() + PATIENCE)),
        other => other,
    });
    let must_stop = match &watch {
        Some(Watch::Interrupted(_)) => true,
        Some(Watch::Flag(stop)) => stop.load(Ordering::Relaxed),
        _ => false,
    };
    WATCH.set(watch);
    if must_stop { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

fn handle_signals() -> PyResult<()> {
    Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()))
}
