//! Everything is tested against enumeration, closed forms or a slow obvious oracle.

mod cases;
mod distributed;
mod errors;
mod oracle;
mod probabilities;
mod samplers;
mod selection;
