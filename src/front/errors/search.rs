//! The exit code and next step for each error of searching.

use crate::front::failure::Failure;
use crate::{IndexError, LookupError, QueryError, VectorError};

impl From<IndexError> for Failure {
    fn from(error: IndexError) -> Self {
        match error {
            IndexError::Archive(error) => error.into(),
            IndexError::Damaged(_) => Self::usage(error, "run dev-board reindex"),
            IndexError::TooCostly => Self::usage(
                error,
                "use fewer terms, longer wildcards or a simpler regex, or give prose to --text",
            ),
            IndexError::Unwritable(_) => Self::usage(
                error,
                "allow writing there and free some space, or set DEV_BOARD_INDEX_DIR",
            ),
        }
    }
}

impl From<VectorError> for Failure {
    fn from(error: VectorError) -> Self {
        match error {
            VectorError::Model(_) => Self::usage(error, "run dev-board model install"),
            VectorError::Index(error) => error.into(),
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
