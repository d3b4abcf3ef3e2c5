//! Separation of voices that several microphones recorded in a room.

mod levels;
mod separator;
mod stft;
mod wiener;

pub use separator::{Separation, Separator};
pub use stft::Stft;
