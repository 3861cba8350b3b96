//! What a user should know about a transfer that succeeded.

use std::time::Duration;

use super::RemoteUrl;

/// Something amiss that did not stop the command.
#[derive(Debug)]
#[non_exhaustive]
pub enum Warning {
    /// The remote's last write is dated this far after the present time here.
    ClockBehind(Duration),
    /// The remote's last write is dated this far before our own, which it followed.
    ClockAhead(Duration),
    /// The remote took a task write, and this machine could not store it.
    OnlyOnRemote {
        /// The remote.
        url: RemoteUrl,
        /// Why it is not stored here.
        cause: String,
    },
    /// The log has moved to a branch, and an earlier version has since added to its first ref.
    LeftBehind {
        /// That ref.
        name: String,
    },
    /// Another machine purged a string that articles here may still hold.
    PurgePending,
}
