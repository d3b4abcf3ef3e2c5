//! Tests of learning, against enumeration and finite differences.

mod fits;
mod models;
mod oracle;
