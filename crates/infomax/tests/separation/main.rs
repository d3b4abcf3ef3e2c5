//! IVA, the STFT and the separator, on mixtures whose sources are known.

mod audio;
mod cases;
mod mixture;
mod rules;
