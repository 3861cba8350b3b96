//! The commands, run as a user runs them.

mod admin;
mod freshness;
mod identity;
mod manuals;
mod notmuch;
mod post;
mod sandbox;
mod search;
mod stale;
mod threads;
