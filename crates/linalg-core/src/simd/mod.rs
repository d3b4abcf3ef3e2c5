//! Vector kernels, which pick AVX-512, AVX2, SSE or NEON at run time.
//!
//! Slices that belong together must be equally long; a kernel panics if one is too short.

mod exp;
mod pairwise;
mod vector;

pub use exp::{exp_in_place, exp_in_range, tanh_in_place};
pub use pairwise::dots;
pub(crate) use pairwise::squared_distances;
pub(crate) use vector::squared_row_norms;
pub use vector::{add_combination, add_scaled, dot, remove_span, rotate, scale};

use fearless_simd::{Level, SimdFloatElement};

/// The widest vector of `T` that the instruction set `S` has.
pub type Lanes<T, S> = <T as SimdFloatElement>::Native<S>;

/// Runs a plain loop compiled for this processor, so that the compiler can vectorise it.
///
/// Mark `body` with `#[inline(always)]`: what is not inlined keeps the baseline instructions.
#[inline]
pub fn vectorized<R>(body: impl FnOnce() -> R) -> R {
    fearless_simd::dispatch!(Level::new(), _ => body())
}

/// Asks for the cache line at `_address`, without waiting for it.
#[inline(always)]
#[allow(clippy::not_unsafe_ptr_arg_deref, reason = "nothing is read")]
pub fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "waiting for scattered lines took a quarter of the time")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch never faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}
