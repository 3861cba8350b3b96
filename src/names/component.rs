//! Names that become directories.

use std::fmt;
use std::str::FromStr;

use xxhash_rust::xxh3::xxh3_64;

use super::{InvalidName, reduce};

/// The longest file name that common file systems take.
const MAX_BYTES: usize = 255;

/// A key that is made from an origin or a path never has two hyphens in a row.
const EVERYWHERE: &str = "all--projects";

pub(super) fn is_allowed(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-".contains(c)
}

macro_rules! path_component {
    ($(#[$doc:meta])* $name:ident, $kind:literal) => {
        $(#[$doc])*
        ///
        /// Never repaired: a corrected typo would deliver where nobody reads.
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub struct $name(String);

        impl $name {
            /// The name, which is also its directory's.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = InvalidName;

            fn from_str(name: &str) -> Result<Self, InvalidName> {
                let reserved = matches!(name, "" | "." | "..");
                if reserved || name.len() > MAX_BYTES || !name.chars().all(is_allowed) {
                    return Err(InvalidName::Component { kind: $kind, name: name.to_owned() });
                }
                Ok(Self(name.to_owned()))
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.0)
            }
        }
    };
}

path_component!(
    /// Names a project, such as `github.com-owner-repo`.
    ProjectKey,
    "project key"
);

path_component!(
    /// Names one of a project's boards.
    BoardName,
    "board name"
);

impl ProjectKey {
    /// The key of the articles that every project's searches include.
    pub fn everywhere() -> Self {
        Self(EVERYWHERE.to_owned())
    }

    /// Whether it is [that key](Self::everywhere).
    pub fn is_everywhere(&self) -> bool {
        self.0 == EVERYWHERE
    }

    /// Makes a key from text that nobody typed as one, such as a URL.
    pub(crate) fn derive(text: &str) -> Result<Self, InvalidName> {
        reduce(text).parse()
    }

    pub(crate) fn allows(c: char) -> bool {
        is_allowed(c)
    }

    /// This key made particular to one repository, in the same way on every machine.
    pub(crate) fn with_suffix(&self, address: &str) -> Self {
        let suffix = format!("-{:010x}", xxh3_64(address.as_bytes()) >> 24);
        Self(format!("{:.*}{suffix}", MAX_BYTES - suffix.len(), self.0))
    }
}

impl Default for BoardName {
    fn default() -> Self {
        Self("general".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_origin_or_path_gives_the_key_for_every_project() {
        for text in [EVERYWHERE, "all/-projects", "all//projects", "all-é-projects"] {
            assert!(!ProjectKey::derive(text).unwrap().is_everywhere(), "{text}");
        }
    }

    #[test]
    fn a_name_is_one_path_component() {
        for name in ["general", "a.b_C-1", ".hidden", "..."] {
            assert_eq!(name.parse::<BoardName>().unwrap().as_str(), name);
        }
        for name in ["", ".", "..", "a/b", "a b", "é", "a\n", &"x".repeat(256)] {
            assert!(name.parse::<BoardName>().is_err(), "{name:?}");
        }
    }
}
