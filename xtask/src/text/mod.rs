//! The names that the tasks are given, and the numbers that they print.

pub(crate) mod names;
pub(crate) mod number;
