//! The exit code and next step for each error of finding, reading or writing files.

use std::io::ErrorKind;

use crate::ArchiveError;
use crate::front::failure::Failure;

impl From<ArchiveError> for Failure {
    fn from(error: ArchiveError) -> Self {
        let hint = match &error {
            ArchiveError::RelativePath(_) => "set HOME to an absolute path",
            ArchiveError::InsideRoot { .. } => {
                "point DEV_BOARD_INDEX_DIR and DEV_BOARD_TASKS_DIR outside DEV_BOARD_ROOT"
            }
            ArchiveError::NoRepository(_) => {
                "run this inside the project's checkout, or pass --project-key"
            }
            ArchiveError::NoKey(_) => "pass --project-key",
            ArchiveError::Read { source, .. } if source.kind() == ErrorKind::NotFound => {
                "check the path"
            }
            ArchiveError::Read { .. } => "make that path readable, then try again",
            ArchiveError::Write { source, .. } => match source.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                    "free some space there, then try again"
                }
                ErrorKind::FileTooLarge => {
                    "raise the limit on file size (ulimit -f), then try again"
                }
                _ => {
                    "allow writing to that directory (in a sandbox, add it to the writable paths), \
                     then try again"
                }
            },
        };
        Self::usage(error, hint)
    }
}
