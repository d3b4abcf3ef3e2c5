//! The core that every model here is built on: one square transform u = Wx of white samples, a
//! score function φ, and the natural gradient ⟨φuᵀ⟩ - I of the loss -log|det W| - ⟨log q(u)⟩.

mod gradient;
mod highpass;
mod map;
mod pass;
mod picard;
mod rounding;
mod tanh;
mod whiten;

pub(crate) use gradient::{descend, descend_stochastically, natural_step};
pub(crate) use highpass::highpass;
pub(crate) use map::{apply, map_rows};
pub(crate) use pass::{Moments, Precision, Score};
pub(crate) use picard::{Freedom, Picard, Problem, log_abs_det};
pub(crate) use tanh::{Shape, Shapes};
pub(crate) use whiten::Whitening;
