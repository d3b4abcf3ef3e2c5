//! Models beyond batch ICA, on the same layer.

mod conditional;
mod design;
mod grouping;
mod isa;
mod multiway;
mod online;
mod regression;
mod sobi;
mod tails;
mod tensors;
mod turns;

pub use conditional::{Conditional, ConditionalFit};
pub use isa::{Isa, IsaFit};
pub use multiway::{ModeUnmixing, Multiway, MultiwayFit};
pub use online::OnlineIca;
pub use regression::Regression;
pub use sobi::{Sobi, SobiFit};
