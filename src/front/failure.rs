//! An error with its exit code and its next step, and how it is printed.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::process::ExitCode;

use super::terminal::tell;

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

    pub(super) fn not_found(error: impl Into<Box<dyn Error + Send + Sync>>, hint: &str) -> Self {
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
