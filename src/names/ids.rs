//! The ways to name an article.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};
use uuid::Uuid;

use super::InvalidName;

/// An article's Message-ID. It displays in angle brackets and serialises without.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MessageId(String);

impl MessageId {
    const DOMAIN: &str = "@dev-board.invalid";

    /// Version 7 UUIDs sort by time, which orders the posts of one second.
    pub(crate) fn generate() -> Self {
        Self(format!("{}{}", Uuid::now_v7(), Self::DOMAIN))
    }

    /// Takes the text between the brackets, less any folding.
    pub(crate) fn from_header(text: &str) -> Option<Self> {
        let id: String = text.chars().filter(|c| !c.is_whitespace() && !c.is_control()).collect();
        (!id.is_empty()).then_some(Self(id))
    }

    /// The id that notmuch gives a file without one.
    pub(crate) fn of_file(bytes: &[u8]) -> Self {
        Self(format!("notmuch-sha1-{}", hex::encode(Sha1::digest(bytes))))
    }

    /// The id without its brackets.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The short form, which is the same on every machine.
    pub fn short(&self) -> ShortId {
        let digest = Sha1::digest(&self.0);
        ShortId(digest[..8].iter().fold(0, |id, &byte| id << 8 | u64::from(byte)))
    }

    /// When [`Self::generate`] made this id, more finely than a Date header can say.
    pub(crate) fn generated_at(&self) -> Option<(u64, u32)> {
        let uuid = Uuid::try_parse(self.0.strip_suffix(Self::DOMAIN)?).ok()?;
        Some(uuid.get_timestamp()?.to_unix())
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", self.0)
    }
}

/// Sixteen hex digits hashed from a Message-ID. A thread has its root's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShortId(pub(crate) u64);

impl fmt::Display for ShortId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Serialize for ShortId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// An article as a person names it: a Message-ID, a short id, or the start of a short id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ArticleName(MessageId);

impl ArticleName {
    /// The name read as a Message-ID, which any text may be.
    pub(crate) fn as_message_id(&self) -> &MessageId {
        &self.0
    }

    /// The name read as the leading digits of a short id.
    pub(crate) fn as_digits(&self) -> Option<String> {
        let text = self.0.as_str();
        let is_hex = (6..=16).contains(&text.len()) && text.chars().all(|c| c.is_ascii_hexdigit());
        is_hex.then(|| text.to_ascii_lowercase())
    }
}

impl FromStr for ArticleName {
    type Err = InvalidName;

    fn from_str(given: &str) -> Result<Self, InvalidName> {
        let text = given.trim();
        let text =
            ["id:", "mid:", "thread:"].iter().find_map(|p| text.strip_prefix(p)).unwrap_or(text);
        MessageId::from_header(text.trim_matches(['<', '>']))
            .map(Self)
            .ok_or_else(|| InvalidName::Article(given.to_owned()))
    }
}

impl From<MessageId> for ArticleName {
    fn from(id: MessageId) -> Self {
        Self(id)
    }
}

impl fmt::Display for ArticleName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_digits() {
            Some(digits) => f.write_str(&digits),
            None => self.0.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_id_is_the_start_of_the_sha1() {
        // The first test vector of RFC 3174.
        let id = MessageId::from_header("abc").unwrap();
        assert_eq!(id.short().to_string(), "a9993e364706816a");
    }

    #[test]
    fn every_spelling_names_the_same_article() {
        for given in ["a@b", "<a@b>", "id:a@b", " id:<a@b>\n"] {
            assert_eq!(given.parse::<ArticleName>().unwrap().to_string(), "<a@b>");
        }
        for given in ["A9993E", "thread:a9993e"] {
            assert_eq!(given.parse::<ArticleName>().unwrap().as_digits().unwrap(), "a9993e");
        }
        assert_eq!("a9993".parse::<ArticleName>().unwrap().as_digits(), None);
        assert!("<>".parse::<ArticleName>().is_err());
    }
}
