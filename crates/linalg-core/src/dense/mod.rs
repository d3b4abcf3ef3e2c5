//! Matrix products and dense factorisations. This is the only module that knows faer.
//!
//! The size of the problem alone fixes how work is split, so no result depends on the number of
//! threads.

mod cholesky;
mod definite;
mod eigen;
mod eliminate;
mod general;
mod jacobi;
mod polar;
mod product;

pub use cholesky::Cholesky;
pub use definite::{check_semidefinite, nearest_semidefinite};
pub use eigen::SymmetricEigen;
pub use eliminate::{eliminate, inverse_diagonal};
pub use general::GeneralEigen;
pub use jacobi::orthogonalize_rows;
pub use polar::nearest_orthogonal;
pub use product::{cross_product, multiply, multiply_add};
