//! What does a file say? Reading and writing mail, with no disk and no clock.

mod code;
mod compose;
mod dates;
mod headers;
mod layout;
mod mask;
mod outcome;
mod parse;
mod parts;
mod schedule;
mod screen;

use chrono::{DateTime, Utc};

pub(crate) use code::{Code, Digest, MAX_FILES, Record, RecordedFile, is_within_checkout};
pub(crate) use compose::Outgoing;
pub use compose::{Body, InvalidBody};
pub(crate) use dates::parse_date_header;
pub use dates::{InvalidExpiry, parse_expiry};
pub(crate) use layout::read_all;
pub(crate) use mask::masked_with;
pub use outcome::Outcome;
pub use parse::NotMail;
pub use parts::{Content, Part};
pub use schedule::{InvalidDate, parse_defer, parse_due};
pub(crate) use screen::{Screened, unallowed_secrets};

use crate::names::{Label, MessageId};
use crate::text::without_colour;

/// The most that may be posted as one article, in bytes.
pub const MAX_ARTICLE_BYTES: usize = 16 << 20;

/// One piece of mail, from `db-post` or from any other program.
#[derive(Clone, Debug)]
pub struct Article {
    /// Its Message-ID, or the one notmuch would invent for it.
    pub id: MessageId,
    /// Its subject, decoded and on one line.
    pub subject: String,
    /// The sender's display name, or else address.
    pub author: String,
    /// When it was written; the Unix epoch if it does not say.
    pub date: DateTime<Utc>,
    /// Every article it refers to, from its thread's root to its parent.
    pub ancestry: Vec<MessageId>,
    /// The articles it replaces.
    pub supersedes: Vec<MessageId>,
    /// When it stops being true.
    pub expires: Option<DateTime<Utc>>,
    /// The ticket it belongs to.
    pub task: Option<Label>,
    /// The agent loop that wrote it.
    pub loop_id: Option<Label>,
    /// Its keywords.
    pub tags: Vec<Label>,
    /// In a reply, whether its parent's advice worked.
    pub outcome: Option<Outcome>,
    /// The commands before which an agent should see it.
    pub before: Vec<Label>,
    /// Whether an agent should see it at the start of a conversation.
    pub is_pinned: bool,
    /// The headers worth showing, decoded, under their usual spelling.
    pub headers: Vec<(&'static str, String)>,
    /// Its MIME structure.
    pub body: Part,
}

impl Article {
    /// One of [`Self::headers`].
    pub fn header(&self, name: &str) -> Option<&str> {
        let (_, value) = self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        Some(value)
    }

    /// The body as a person reads it, without colour codes.
    pub fn text(&self) -> String {
        self.body.readable().into_iter().map(without_colour).collect::<Vec<_>>().join("\n")
    }
}

#[cfg(test)]
mod tests;
