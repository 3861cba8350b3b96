//! Decodes header values, each in isolation from its neighbours.

use std::borrow::Cow;

use mail_parser::Message;
use mail_parser::parsers::MessageStream;

use crate::names::flatten;

pub(super) struct Headers<'a>(&'a Message<'a>);

impl<'a> Headers<'a> {
    pub fn of(message: &'a Message<'a>) -> Self {
        Self(message)
    }

    /// The first header of this name, or all that form a list. `None` if it is empty.
    pub fn text(&self, name: &'a str) -> Option<String> {
        let count = if matches!(name, "To" | "Cc" | "Bcc" | "Keywords") { usize::MAX } else { 1 };
        Some(self.all(name).take(count).collect::<Vec<_>>().join(", "))
            .filter(|value| !value.is_empty())
    }

    pub fn all(&self, name: &'a str) -> impl Iterator<Item = String> {
        self.raw(name).map(|raw| {
            flatten(MessageStream::new(raw.as_bytes()).parse_unstructured().as_text().unwrap_or(""))
        })
    }

    /// The first sender's display name, or else address.
    pub fn sender(&self) -> Option<String> {
        let raw = self.raw("From").next()?;
        let addresses = MessageStream::new(raw.as_bytes()).parse_address();
        let first = addresses.as_address()?.first()?;
        first.name().or(first.address()).map(flatten)
    }

    /// The padding is for mail-parser, which expects a value between a colon and a line end.
    fn raw(&self, name: &'a str) -> impl Iterator<Item = String> {
        let headers = self.0.parts.first().map_or(&[][..], |part| &part.headers);
        headers.iter().filter(move |header| header.name().eq_ignore_ascii_case(name)).filter_map(
            |header| {
                let raw = self
                    .0
                    .raw_message
                    .get(header.offset_start as usize..header.offset_end as usize)?;
                Some(format!(" {}\n", join_encoded_words(String::from_utf8_lossy(raw).trim())))
            },
        )
    }
}

/// Some mailers split a character between two encoded words; mail-parser decodes each alone.
fn join_encoded_words(value: &str) -> Cow<'_, str> {
    if !value.contains("=?") {
        return value.into();
    }
    let mut joined = String::with_capacity(value.len());
    let mut open = None;
    for word in value.split_ascii_whitespace() {
        let introducer = introducer(word);
        match introducer.filter(|_| introducer == open) {
            Some(repeated) => {
                joined.truncate(joined.len() - "?=".len());
                joined.push_str(&word[repeated.len()..]);
            }
            None => joined.extend([" ", word]),
        }
        open = introducer;
    }
    joined.into()
}

/// The `=?charset?Q?` that starts an encoded word.
fn introducer(word: &str) -> Option<&str> {
    let (end, _) = word.strip_suffix("?=")?.match_indices('?').nth(2)?;
    word.starts_with("=?").then(|| &word[..=end])
}
