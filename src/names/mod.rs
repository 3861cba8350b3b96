//! Is this a valid key, board or id? Each name is checked once, when parsed.

mod author;
mod component;
mod ids;
mod label;

pub use author::Author;
pub use component::{BoardName, ProjectKey};
pub use ids::{ArticleName, MessageId, ShortId};
pub use label::Label;

/// A name that cannot be used as given.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidName {
    /// A project key or board name that is not one safe path component.
    #[error(
        "{name:?} is not a valid {kind}: use at most 255 letters, digits, '.', '_' and '-', \
         and neither '.' nor '..'"
    )]
    Component {
        /// What was being named.
        kind: &'static str,
        /// The name as given.
        name: String,
    },
    /// An author's name with nothing readable in it.
    #[error("{0:?} is not a valid author: use a name of at most 200 bytes with a letter or digit")]
    Author(String),
    /// An author's name that holds a credential, which is masked here.
    #[error("{0:?} is not a valid author: use a name that holds no credential")]
    Secret(String),
    /// A task, loop or tag that is empty or too long.
    #[error("{0:?} is not a valid label: use 1 to 200 bytes of text")]
    Label(String),
    /// Text that cannot name an article.
    #[error("{0:?} names no article: use a Message-ID, or 6 to 16 digits of a short id")]
    Article(String),
}

/// Puts text on one line, so that it cannot end a header or drive a terminal.
pub(crate) fn flatten(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.trim().to_owned();
    }
    let breaks = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    let pieces: Vec<&str> = text.split(breaks).filter(|piece| !piece.is_empty()).collect();
    pieces.join(" ").trim().to_owned()
}

/// Replaces each run of hyphens and of characters outside the key alphabet with one hyphen.
fn reduce(text: &str) -> String {
    let separates = |c: char| c == '-' || !component::is_allowed(c);
    let pieces: Vec<&str> = text.split(separates).filter(|piece| !piece.is_empty()).collect();
    pieces.join("-")
}
