//! The commands, run as a user runs them.

mod admin;
mod agents;
mod differential;
mod docs;
mod errors;
mod exchange;
mod failures;
mod formats;
mod freshness;
mod fronts;
mod hints;
mod identity;
mod limits;
mod manuals;
mod notmuch;
mod post;
mod sandbox;
mod search;
mod secrets;
mod stale;
mod survival;
mod sync;
mod tasks;
mod threads;
mod verdicts;
mod web;
