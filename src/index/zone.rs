//! The parts of an article that are searched apart.

use crate::query::Field;

/// Where in an article a term comes from. Its letter starts the term, as in Xapian: one
/// dictionary opens and builds faster than one for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Zone {
    Attachment = b'A',
    Body = b'B',
    /// A command before which the article is shown, as its author wrote it.
    Before = b'C',
    /// A file that the article discusses, under the name that it uses.
    File = b'D',
    From = b'F',
    /// The headers that a bare word searches, less the boilerplate that every article has.
    Headers = b'H',
    /// A whole keyword.
    Tag = b'K',
    Loop = b'L',
    MimeType = b'M',
    /// Alone, it marks an article that is shown at the start of a conversation.
    Pinned = b'N',
    /// The whole of X-Dev-Loop.
    LoopLabel = b'O',
    /// Alone, it marks an article that is indexed only in part.
    Abridged = b'P',
    /// The signature of a line of output that the article quotes.
    Quote = b'Q',
    /// The short id of the article itself or of one that it refers to.
    Link = b'R',
    Subject = b'S',
    Task = b'T',
    To = b'U',
    /// The whole of X-Dev-Task.
    TaskLabel = b'X',
}

impl Zone {
    /// The zones that a prefix, or a bare word, searches.
    pub fn of(field: Option<Field>) -> &'static [Self] {
        match field {
            None => &[Self::Body, Self::Subject, Self::Headers],
            Some(Field::Subject) => &[Self::Subject],
            Some(Field::From) => &[Self::From],
            Some(Field::To) => &[Self::To],
            Some(Field::Body) => &[Self::Body],
            Some(Field::Attachment) => &[Self::Attachment],
            Some(Field::MimeType) => &[Self::MimeType],
            Some(Field::Task) => &[Self::Task],
            Some(Field::Loop) => &[Self::Loop],
        }
    }

    pub fn term(self, text: &str) -> String {
        format!("{}{text}", char::from(self as u8))
    }

    /// Stands at each atom that continues a word, so that `NEAR` can count whole words.
    pub fn joint(self) -> String {
        self.term("")
    }
}
