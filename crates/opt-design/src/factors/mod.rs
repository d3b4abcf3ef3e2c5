//! Experiments described by named factors, in their natural units.

mod ceiling;
mod coordinate;
mod exclusion;
mod factor;
mod model;
mod plan;

pub use self::factor::Factor;
#[cfg(feature = "serde")]
pub(crate) use self::model::Recipe;
pub use self::model::{Model, Terms};
pub use self::plan::Plan;
