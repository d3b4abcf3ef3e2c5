//! The layout types that all computation runs on.

mod any;
mod owned;
#[cfg(feature = "serde")]
mod saved;
mod view;

pub use any::AnyView;
pub use owned::RowMatrix;
pub use view::{View, row_major};
