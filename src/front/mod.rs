//! What every front end shares: its settings, and the wording of results and errors.

mod background;
pub mod environment;
pub mod failure;
mod refusal;
pub mod render;
pub mod terminal;
pub mod tickets;
