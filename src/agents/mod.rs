//! The front ends for coding agents, and their installation.

pub mod hook;
pub mod hosts;
mod json;
pub mod mcp;
pub mod setup;
pub mod transcripts;
