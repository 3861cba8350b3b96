//! How much work one search may do.
//!
//! What a regex or a wildcard costs cannot be told from its text, so the work is timed. It is
//! processor time that counts: a busy machine or a cold disk is no reason to refuse a query.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use super::{IndexError, Result};

/// Leaves time, within two seconds, to put the matches in order and show them.
const FOR_A_SEARCH: Duration = Duration::from_millis(1200);

/// Spent by whatever the thread that made it does from then on.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    allowed: Duration,
    started: Instant,
    started_working: ThreadTime,
}

impl Budget {
    pub fn of(allowed: Duration) -> Self {
        Self { allowed, started: Instant::now(), started_working: ThreadTime::now() }
    }

    pub fn left(&self) -> Duration {
        self.allowed.saturating_sub(self.started_working.elapsed())
    }

    /// Cheap enough to call for each document or term.
    pub fn check(&self) -> Result<()> {
        // Only the thread's clock needs a system call, and it is never ahead of the wall's.
        if self.started.elapsed() >= self.allowed && self.left().is_zero() {
            return Err(IndexError::TooCostly);
        }
        Ok(())
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::of(FOR_A_SEARCH)
    }
}
