//! What `submit`, `approve` and `land` did, and who must do what next.

pub mod landing;
pub mod submission;

/// For someone who has no reviewer, and has not chosen a preset.
pub const ALONE: &str = "if you work alone, run db-task init --preset solo, and a ticket then needs \
                         only claim and close";
