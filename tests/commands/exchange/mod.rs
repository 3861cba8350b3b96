//! `dev-board import` and `export`.

mod articles;
mod folders;
mod own;
mod planning;
mod readiness;
mod tables;
mod tickets;

const TOKEN: &str = concat!("ghp_", "a1B2c3a1B2c3a1B2c3a1B2c3a1B2c3a1B2c3");
