//! Short values that group articles.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{InvalidName, flatten};

/// A ticket id, loop id or tag: one short line, matched without regard to case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Label(String);

impl Label {
    /// The label as it was written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The form in which labels are compared.
    pub(crate) fn folded(&self) -> String {
        self.0.to_lowercase()
    }

    /// Whether the two differ only in letter case.
    pub fn matches(&self, other: impl AsRef<str>) -> bool {
        let other = other.as_ref();
        self.0.eq_ignore_ascii_case(other)
            || !(self.0.is_ascii() && other.is_ascii()) && self.folded() == other.to_lowercase()
    }

    /// Whether this reads as the first eight or more digits of a UUID.
    pub(crate) fn is_uuid_prefix(&self) -> bool {
        let fits = |(at, c): (usize, char)| match at {
            8 | 13 | 18 | 23 => c == '-',
            _ => c.is_ascii_hexdigit(),
        };
        (8..=36).contains(&self.0.len()) && self.0.char_indices().all(fits)
    }
}

impl FromStr for Label {
    type Err = InvalidName;

    fn from_str(given: &str) -> Result<Self, InvalidName> {
        let label = flatten(given);
        if label.is_empty() || label.len() > 200 {
            return Err(InvalidName::Label(given.to_owned()));
        }
        Ok(Self(label))
    }
}

impl AsRef<str> for Label {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
