//! Makes a lack of memory, threads or room for a file an error like any other, not an abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::{process, thread};

use anyhow::{Context, Result};

/// Past this many, threads without a core of their own spend seconds looking for work.
const MOST_SPARE_THREADS: usize = 32;

#[global_allocator]
static ALLOCATOR: Checked = Checked;

/// The system's allocator, but it explains a failure and exits with status 1.
struct Checked;

#[expect(unsafe_code, reason = "stable Rust has no other hook for a failed allocation")]
// SAFETY: each call goes to `System` unchanged, and none unwinds.
unsafe impl GlobalAlloc for Checked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract, and the block came from `System`.
        granted(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as for `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

fn granted(block: *mut u8, bytes: usize) -> *mut u8 {
    if block.is_null() { out_of_memory(bytes) } else { block }
}

/// Allocates nothing. It keeps the lock, so that only the first thread to fail speaks.
#[cold]
fn out_of_memory(bytes: usize) -> ! {
    let mut out = io::stderr().lock();
    let _ = writeln!(
        out,
        "error: out of memory: the system refused {} MiB more; use less data or fewer --threads",
        bytes.div_ceil(1 << 20)
    );
    process::exit(1)
}

/// Starts the threads here, since rayon would panic if it could not do so later.
pub(crate) fn start_threads(count: Option<usize>) -> Result<()> {
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    let count = count.map(|count| count.min(cores().max(MOST_SPARE_THREADS)));
    // Each thread that multiplies matrices reserves twice the processor's cache, so this one joins
    // the pool and does not come on top of it.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count.unwrap_or(0)).use_current_thread();
    pool.build_global().context("cannot start the threads; ask for fewer --threads")
}

/// Makes a write past `ulimit -f` fail, as on a full disk, where it would kill the process.
pub(crate) fn survive_size_limit() {
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "the standard library cannot ignore a signal")]
    // SAFETY: no handler is installed, so no code runs on the signal.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}
