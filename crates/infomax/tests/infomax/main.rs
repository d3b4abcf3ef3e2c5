//! Tests of the public interface.

mod ica;
mod models;
mod separation;
