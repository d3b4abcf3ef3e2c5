//! Layout-safe matrix views, SIMD kernels, factorisations and Gram sources for the Latentia crates.
