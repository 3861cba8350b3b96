//! The front ends for coding agents, and their installation.

pub mod hook;
pub mod mcp;
pub mod setup;
