//! The two layout types that all computation runs on.

mod owned;
#[cfg(feature = "serde")]
mod saved;
mod view;

pub use owned::RowMatrix;
pub use view::{View, row_major};
