//! What every front end shares: its settings, and the wording of results and errors.

mod background;
pub mod environment;
mod errors;
pub mod failure;
pub mod render;
pub mod terminal;
pub mod tickets;

pub use errors::warn;
