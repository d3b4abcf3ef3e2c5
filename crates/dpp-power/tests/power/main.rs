//! Power DPPs against enumeration.

mod cases;
mod oracle;
mod partition;
mod quotas;
mod sampling;
