//! Permanents: exact values, certified bounds and unbiased estimates.
//!
//! ```
//! use stable_poly::permanent::{Bounding, Exact, Matrix};
//!
//! let others = stable_poly::nalgebra::DMatrix::from_fn(21, 21, |i, j| f64::from(i != j));
//! let matrix = Matrix::real(&others)?;
//! let derangements = Exact::new().run(&matrix)?;
//! assert_eq!(derangements.to_string(), "18795307255050944540");
//!
//! let bounds = Bounding::new().run(&matrix)?;
//! assert!(bounds.best().contains(derangements.log_abs()));
//! # Ok::<(), stable_poly::Error>(())
//! ```

mod blocks;
mod bounds;
mod estimate;
mod exact;
mod glynn;
mod matrix;
mod pattern;
mod scaling;
mod value;
mod wide;

pub use bounds::{Bounding, Bounds};

pub use estimate::{Estimate, Estimator};
pub use exact::{Algorithm, Exact};
pub use matrix::Matrix;
pub use num_bigint::BigInt;
pub use value::Permanent;

/// The default limit on work, in estimated seconds of one core.
const MAX_SECONDS: f64 = 1e4;
