//! The crate's tests, against enumeration and closed forms.

mod capacity;
mod families;
mod fit;
mod oracle;
mod partition;
mod permanent;
mod verdicts;
mod walk;
