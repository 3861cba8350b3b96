//! What does a failed command's output complain of, and does an article explain it?
//!
//! A log is hundreds of lines of noise around one or two that matter, and the usual right
//! answer is "nothing". No disk, no clock.

mod account;
#[cfg(feature = "cli")]
mod bounded;
mod explanation;
mod line;
mod log;
mod signature;
mod text;
mod token;
mod vocabulary;

pub(crate) use account::Account;
#[cfg(feature = "cli")]
pub(crate) use bounded::BoundedLog;
pub use log::ErrorOutput;
pub(crate) use signature::Signature;

#[cfg(test)]
mod tests;
