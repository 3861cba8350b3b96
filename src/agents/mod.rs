//! The front ends for coding agents, and their installation.

pub mod hook;
mod json;
pub mod mcp;
pub mod setup;
