//! The exit code and next step for each error of git and the remote.

use crate::NoGit;
use crate::front::failure::Failure;
use crate::sync::RemoteError;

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
