//! Boards as Markdown: those that we render, and those that people type.

pub(crate) mod migrate;
pub(crate) mod roadmap;
pub(crate) mod sheet;
pub(crate) mod views;
pub(crate) mod waivers;
