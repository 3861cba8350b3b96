//! Gives each error its exit code and its next step, and prints it.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::process::ExitCode;

use super::terminal::tell;
use crate::exchange::{ExportError, ImportError};
use crate::sync::RemoteError;
use crate::{ArchiveError, IndexError, InvalidBody, LookupError, NoGit, PostError, QueryError};

pub const USAGE: u8 = 20;
const NOT_FOUND: u8 = 30;
const REFUSED: u8 = 1;

pub struct Failure {
    /// `None` for the command's own code for "cannot be done as asked".
    exit_code: Option<u8>,
    error: Box<dyn Error + Send + Sync>,
    hint: String,
}

impl Failure {
    pub fn usage(error: impl Into<Box<dyn Error + Send + Sync>>, hint: impl Into<String>) -> Self {
        Self { exit_code: None, error: error.into(), hint: hint.into() }
    }

    fn not_found(error: impl Into<Box<dyn Error + Send + Sync>>, hint: &str) -> Self {
        Self { exit_code: Some(NOT_FOUND), ..Self::usage(error, hint) }
    }

    /// The task board's rules forbid it.
    pub fn refused(
        error: impl Into<Box<dyn Error + Send + Sync>>,
        hint: impl Into<String>,
    ) -> Self {
        Self { exit_code: Some(REFUSED), ..Self::usage(error, hint) }
    }

    /// For a command whose exit code is its verdict, where a refusal is no verdict.
    pub fn into_usage(self) -> Self {
        Self { exit_code: None, ..self }
    }

    /// For a front end whose next step is another.
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: hint.into(), ..self }
    }

    /// Likewise, for an id that names no article.
    pub fn if_absent(self, hint: &str) -> Self {
        if self.exit_code == Some(NOT_FOUND) { self.with_hint(hint) } else { self }
    }

    /// Whether the request was understood, and named something that is not there or not allowed.
    pub fn is_answer(&self) -> bool {
        self.exit_code.is_some()
    }

    /// What went wrong, and what led to that.
    pub fn cause(&self) -> String {
        let causes =
            std::iter::successors(Some(&*self.error as &dyn Error), |error| (*error).source());
        causes.map(|cause| cause.to_string()).collect::<Vec<_>>().join(": ")
    }

    pub fn hint(&self) -> &str {
        &self.hint
    }

    pub fn report(self, usage_code: u8) -> ExitCode {
        // The reader has what it wanted, as with `db-search | head`.
        if self
            .error
            .downcast_ref::<OutputError>()
            .is_some_and(|error| error.0.kind() == ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        tell("error", self.cause());
        tell("hint", self.hint);
        self.exit_code.unwrap_or(usage_code).into()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write to standard output")]
struct OutputError(#[source] io::Error);

/// Reading has errors of its own, so a bare one is from printing.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::usage(OutputError(error), "check where the output is redirected to")
    }
}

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

impl From<ImportError> for Failure {
    fn from(error: ImportError) -> Self {
        let hint = match error {
            ImportError::Archive(error) => return error.into(),
            ImportError::Index(error) => return error.into(),
            ImportError::Tasks(error) => return Self::from(error).into_usage(),
            ImportError::UnknownFormat(_) => {
                "name it with --format; dev-board import --help lists the formats"
            }
            ImportError::NoTitleColumn { .. } => {
                "add a row of headings, or name the column with --map title=COLUMN"
            }
            ImportError::Mapping { .. } => {
                "the fields are title, id, url, status, priority, owner, depends, blocks, \
                 acceptance, spec, feature, estimate, notes, type, labels, due, created and comment"
            }
            ImportError::Bad { .. } => "correct that, then try again; nothing was imported",
        };
        Self::usage(error, hint)
    }
}

impl From<ExportError> for Failure {
    fn from(error: ExportError) -> Self {
        match error {
            ExportError::Read(error) => error.into(),
            ExportError::Write(error) => error.into(),
        }
    }
}

impl From<IndexError> for Failure {
    fn from(error: IndexError) -> Self {
        match error {
            IndexError::Archive(error) => error.into(),
            IndexError::Damaged(_) => Self::usage(error, "run dev-board reindex"),
        }
    }
}

impl From<LookupError> for Failure {
    fn from(error: LookupError) -> Self {
        match error {
            LookupError::Unknown(_) => Self::not_found(error, "find its id with db-search --all"),
            LookupError::Ambiguous { .. } => Self::usage(error, "give more digits"),
            LookupError::Index(error) => error.into(),
        }
    }
}

impl From<InvalidBody> for Failure {
    fn from(error: InvalidBody) -> Self {
        let hint = match error {
            InvalidBody::Blank => "give one with --body-text, --body or standard input",
            InvalidBody::Binary { .. } => {
                "post text only; convert another encoding with iconv -t UTF-8"
            }
            InvalidBody::TooLarge => "post only the lines that matter",
        };
        Self::usage(error, hint)
    }
}

impl From<PostError> for Failure {
    fn from(error: PostError) -> Self {
        match error {
            PostError::NoSubject => Self::usage(
                error,
                "give --subject, in the words that the next reader will search for",
            ),
            PostError::Secrets(_) => Self::usage(
                error,
                "an article cannot be taken back: remove it, mask it with --redact, or pass \
                 --allow-secrets",
            ),
            PostError::Unknown { .. } => {
                Self::not_found(error, "find its id and board with db-search --all")
            }
            PostError::Body(error) => error.into(),
            PostError::Lookup(error) => error.into(),
            PostError::Archive(error) => error.into(),
        }
    }
}

impl From<QueryError> for Failure {
    fn from(error: QueryError) -> Self {
        let hint = match error {
            QueryError::Date(_) => {
                "write a date as 2026-03-02, 2026-03, yesterday, 3d or @SECONDS, and a range as \
                 A..B"
            }
            QueryError::Regex { .. } | QueryError::Unclosed { .. } => {
                r#"quote a value that holds a space or ')', as in subject:"/a (b|c)/"; to search for the text itself, use --text"#
            }
            QueryError::Unsupported(_) => {
                "quote the text to search for it, or run notmuch with dev-board notmuch-config"
            }
            QueryError::TooLarge { .. } => "split the query, or give long prose to --text",
        };
        Self::usage(error, hint)
    }
}
