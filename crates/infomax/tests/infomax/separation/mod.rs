//! IVA, the STFT and the separator, on mixtures whose sources are known.

mod audio;
mod cases;
mod couplings;
mod mixture;
mod rules;
