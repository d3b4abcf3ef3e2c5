//! Matrix products and dense factorisations. This is the only module that knows faer.
//!
//! faer always runs on one thread, inside blocks that the size of the problem fixes, so no result
//! depends on the number of threads.

mod definite;
mod eigen;
mod eliminate;
mod jacobi;
mod product;

pub use definite::{check_semidefinite, nearest_semidefinite};
pub use eigen::SymmetricEigen;
pub use eliminate::eliminate;
pub use jacobi::orthogonalize_rows;
pub use product::{cross_product, multiply, multiply_add};
