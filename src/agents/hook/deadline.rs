//! Work that the agent will wait for only so long.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use crate::front::environment::Location;

/// Work on a thread of its own. If it is late, it ends with the process.
pub struct Pending<T>(Receiver<T>);

impl<T: Send + 'static> Pending<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let (result, awaited) = mpsc::channel();
        let _ = thread::Builder::new().spawn(move || result.send(work()));
        Self(awaited)
    }

    pub fn wait(self, deadline: Instant) -> Option<T> {
        self.receive(deadline).ok()
    }

    /// For work that asks the index. If that is late it is being built, which another process then
    /// goes on with.
    pub fn wait_for_index(self, location: &Location, deadline: Instant) -> Option<T> {
        let answer = self.receive(deadline);
        if matches!(answer, Err(RecvTimeoutError::Timeout)) {
            // The overview reads every board of the project.
            location.in_background(&[]);
        }
        answer.ok()
    }

    fn receive(self, deadline: Instant) -> Result<T, RecvTimeoutError> {
        self.0.recv_timeout(deadline.saturating_duration_since(Instant::now()))
    }
}
