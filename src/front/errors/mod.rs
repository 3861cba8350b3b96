//! Turns each of the library's errors into a [`Failure`](super::failure::Failure).

mod archive;
mod exchange;
mod post;
pub(super) mod remote;
mod search;
mod tasks;
