//! The next step for each error of learning a repository.

use crate::front::failure::Failure;
use crate::learn::LearnError;

impl From<LearnError> for Failure {
    fn from(error: LearnError) -> Self {
        match error {
            LearnError::Git(error) => error.into(),
            LearnError::Archive(error) => error.into(),
            LearnError::Vectors(error) => error.into(),
            LearnError::Index(_) => {
                Self::usage(error, "run dev-board learn --forget, and then dev-board learn")
            }
            LearnError::Behind => Self::usage(
                error,
                "it is catching up in the background: try again in a few seconds, or run dev-board learn",
            ),
            LearnError::Ambiguous(_) => Self::usage(error, "give more digits"),
        }
    }
}
