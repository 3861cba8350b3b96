//! The exit code and next step for each error of git and the remote.

use crate::NoGit;
use crate::front::failure::Failure;
use crate::front::terminal::tell;
use crate::sync::{RemoteError, Warning};

impl From<NoGit> for Failure {
    fn from(error: NoGit) -> Self {
        Self::usage(error, "install git, or put it on the PATH")
    }
}

impl From<RemoteError> for Failure {
    fn from(error: RemoteError) -> Self {
        let hint = match error {
            RemoteError::Archive(error) => return error.into(),
            RemoteError::Git(error) => return error.into(),
            RemoteError::Unreachable { .. } => {
                "check the network and your git credentials, then try again; posting and reading \
                 work meanwhile"
            }
            RemoteError::Rejected { .. } => {
                "get the right to push to refs/dev-board/* there, or if it objects to one article, \
                 move that file out of the archive"
            }
            RemoteError::Unconfirmed(_) => {
                "once the remote answers, run dev-board sync, and look at db-task log before \
                 repeating a move"
            }
            RemoteError::Contended | RemoteError::Busy(_) | RemoteError::Damaged(_) => "try again",
            RemoteError::Settings(_) => "set it again with dev-board sync --remote URL",
        };
        Self::usage(error, hint)
    }
}

/// Prints a warning of the remote, with its next step.
pub fn warn(warning: Warning) {
    let rounded = |gap: std::time::Duration| {
        let step = if gap.as_secs() < 2 * 3600 { 60 } else { 3600 };
        humantime::format_duration(std::time::Duration::from_secs(
            (gap.as_secs() + step / 2) / step * step,
        ))
    };
    let message = match warning {
        Warning::ClockBehind(gap) => format!(
            "this machine's clock is {} behind that of the last one to write to the remote; set \
             whichever is wrong, since claims lapse by the clock",
            rounded(gap)
        ),
        Warning::ClockAhead(gap) => format!(
            "this machine's clock is at least {} ahead of that of the last one to write to the \
             remote; set whichever is wrong, since claims lapse by the clock",
            rounded(gap)
        ),
        Warning::OnlyOnRemote { url, cause } => format!(
            "this is recorded on {url}, so do not repeat it, but it could not be stored here: \
             {cause}; once that is fixed, run dev-board sync"
        ),
        Warning::PurgePending => {
            "another machine has purged a leaked string; run dev-board sync to mask it here too"
                .to_owned()
        }
    };
    tell("warning", message);
}
