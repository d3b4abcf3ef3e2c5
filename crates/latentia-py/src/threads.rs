//! The threads that the libraries use.
//!
//! Work normally stays on the caller's thread, and spreads to rayon's global pool. That pool can be
//! started only once, and a forked process inherits it without its threads. A private pool then
//! takes its place.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{mem, process};

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::call::invalid;

const MOST_THREADS: usize = 1024;

struct Threads {
    /// The process that the pool belongs to, once there has been a call.
    process: Option<u32>,
    /// Zero leaves the number to rayon.
    count: usize,
    pool: Option<Arc<ThreadPool>>,
}

/// Locked only under the GIL, so never while Python forks.
static THREADS: Mutex<Threads> = Mutex::new(Threads { process: None, count: 0, pool: None });

impl Threads {
    fn lock(_: Python<'_>) -> MutexGuard<'static, Self> {
        THREADS.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_inherited(&self) -> bool {
        self.process.is_some_and(|owner| owner != process::id())
    }

    fn start(&mut self, count: usize) -> PyResult<()> {
        let builder = || ThreadPoolBuilder::new().num_threads(count);
        let private = builder().build_global().err().map(|_| builder().build());
        let pool = private.transpose().map_err(invalid)?.map(Arc::new);
        if self.is_inherited() {
            // Dropping it would take locks that the missing threads may hold.
            mem::forget(self.pool.take());
        }
        *self = Self { process: Some(process::id()), count, pool };
        Ok(())
    }
}

/// The pool that work must move to, if the global one cannot serve.
pub(crate) fn private_pool(py: Python<'_>) -> PyResult<Option<Arc<ThreadPool>>> {
    let mut threads = Threads::lock(py);
    if threads.is_inherited() {
        let count = threads.count;
        threads.start(count)?;
    }
    threads.process.get_or_insert_with(process::id);
    Ok(threads.pool.clone())
}

#[pyfunction]
pub(crate) fn set_threads(py: Python<'_>, count: Option<i64>) -> PyResult<()> {
    if let Some(count) = count.filter(|count| !(1..=MOST_THREADS as i64).contains(count)) {
        return Err(invalid(format!("{count} threads: there must be from 1 to {MOST_THREADS}")));
    }
    Threads::lock(py).start(count.unwrap_or(0) as usize)
}

#[pyfunction]
pub(crate) fn get_threads(py: Python<'_>) -> PyResult<usize> {
    crate::call::run(py, || Ok(rayon::current_num_threads()))
}
