//! The failures that agents have met on this machine, and what they ran to get past them.

mod run;

pub use run::{Exit, Run};
