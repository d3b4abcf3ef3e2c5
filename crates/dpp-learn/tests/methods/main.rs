//! The published learners and the other families, against enumeration and planted models.

mod deep;
mod dense;
mod fixed_size;
mod kronecker;
mod negatives;
mod oracle;
mod power;
