//! Credentials are stopped on every way in.
