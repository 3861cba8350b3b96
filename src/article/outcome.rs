//! What a reply reports of the advice that it answers.

use serde::{Deserialize, Serialize};

/// What happened when someone followed an article's advice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It helped.
    Worked,
    /// It did not help, or did harm.
    Failed,
}

impl Outcome {
    /// The value of its header.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Worked => "worked",
            Self::Failed => "failed",
        }
    }

    /// The body of a report that says no more.
    pub fn sentence(self) -> &'static str {
        match self {
            Self::Worked => "This worked.",
            Self::Failed => "This did not work.",
        }
    }

    pub(super) fn from_header(value: &str) -> Option<Self> {
        [Self::Worked, Self::Failed].into_iter().find(|it| value.eq_ignore_ascii_case(it.as_str()))
    }
}
