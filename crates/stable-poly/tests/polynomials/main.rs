//! Tests of everything but permanents, against enumeration and closed forms.

mod capacity;
mod families;
mod fit;
mod oracle;
mod partition;
mod verdicts;
mod walk;
