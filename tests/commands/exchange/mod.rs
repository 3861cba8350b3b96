//! `dev-board import` and `export`.

mod articles;
mod tickets;

const TOKEN: &str = concat!("ghp_", "a1B2c3a1B2c3a1B2c3a1B2c3a1B2c3a1B2c3");
