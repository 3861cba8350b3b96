//! Undoes colour codes and escaping, and leads what is found there back to the original bytes.
//!
//! Decoding crates give no offsets, and refuse text that is only partly encoded.

use std::borrow::Cow;
use std::iter;
use std::ops::Range;

use super::Found;

/// The escape character, and the ways in which programs print it.
const ESCAPE: [&str; 7] = ["\x1b", r"\u001b", r"\u001B", r"\x1b", r"\033", r"\e", "^["];

/// A colour code is short, and one that never ends must not take a line with it.
const MAX_CODE_BYTES: usize = 64;

const ENTITIES: [(&str, char); 9] = [
    ("&quot;", '"'),
    ("&apos;", '\''),
    ("&amp;", '&'),
    ("&lt;", '<'),
    ("&gt;", '>'),
    ("&nbsp;", ' '),
    ("&equals;", '='),
    ("&colon;", ':'),
    ("&sol;", '/'),
];

/// Something that stands between the bytes and what they say.
#[derive(Clone, Copy)]
pub(super) enum Layer {
    Colour,
    /// Backslash escapes, percent-encoding and HTML entities.
    Escapes,
}

/// The length of a sequence, and the character that it stands for, if any.
type Sequence = (usize, Option<char>);

impl Layer {
    /// `None` if there is nothing to remove.
    pub fn remove(self, text: &str) -> Option<String> {
        let mut plain = String::new();
        let mut copied = 0;
        for (span, meaning) in self.sequences(text) {
            plain.push_str(&text[copied..span.start]);
            plain.extend(meaning);
            copied = span.end;
        }
        (copied > 0).then(|| plain + &text[copied..])
    }

    /// Turns ordered spans of the text without this layer into spans of `text`. Decoding again
    /// takes no memory, where a table of offsets could take several times the text's.
    pub fn restore(self, text: &str, mut found: Vec<Found>) -> Vec<Found> {
        let mut sequences = self.sequences(text).peekable();
        let mut removed = 0;
        let mut original = |at: usize, is_start: bool| {
            // Colour codes at either edge stay outside the span.
            while let Some((span, meaning)) = sequences.next_if(|(span, meaning)| {
                span.start < at + removed + usize::from(is_start && meaning.is_none())
            }) {
                removed += span.len() - meaning.map_or(0, char::len_utf8);
            }
            at + removed
        };
        for (span, _) in &mut found {
            *span = original(span.start, true)..original(span.end, false);
        }
        found
    }

    fn sequences(self, text: &str) -> impl Iterator<Item = (Range<usize>, Option<char>)> {
        let mut at = 0;
        iter::from_fn(move || {
            loop {
                let rest = &text.as_bytes()[at..];
                at += match self {
                    Self::Colour => memchr::memchr3(0x1b, b'\\', b'^', rest),
                    Self::Escapes => memchr::memchr3(b'\\', b'%', b'&', rest),
                }?;
                let start = at;
                let sequence = match self {
                    Self::Colour => colour_code(&text[at..]),
                    Self::Escapes => escape(&text[at..]),
                };
                at += sequence.map_or(1, |(len, _)| len);
                if let Some((_, meaning)) = sequence {
                    return Some((start..at, meaning));
                }
            }
        })
    }
}

/// A short value as its reader would see it.
pub(super) fn unescaped(value: &str) -> Cow<'_, str> {
    let mut value = Cow::from(value);
    for _ in 0..super::MAX_ESCAPINGS {
        let Some(plain) = Layer::Escapes.remove(&value) else { break };
        value = plain.into();
    }
    value
}

fn colour_code(text: &str) -> Option<Sequence> {
    let rest = ESCAPE.iter().find_map(|escape| text.strip_prefix(escape))?;
    // `tput sgr0` also selects the character set.
    let len = if rest.starts_with("(B") {
        2
    } else {
        let mut code = rest.strip_prefix('[')?.bytes().take(MAX_CODE_BYTES).enumerate();
        let (at, last) = code.find(|(_, byte)| !matches!(byte, b'0'..=b'?'))?;
        last.is_ascii_alphabetic().then_some(at + 2)?
    };
    Some((text.len() - rest.len() + len, None))
}

fn escape(text: &str) -> Option<Sequence> {
    let number = |digits: Range<usize>, radix| {
        let code = u32::from_str_radix(text.get(digits)?, radix).ok()?;
        char::from_u32(code).filter(char::is_ascii)
    };
    let (len, meaning) = match text.as_bytes() {
        [b'\\', b'n', ..] => (2, '\n'),
        [b'\\', b'r', ..] => (2, '\r'),
        [b'\\', b't', ..] => (2, '\t'),
        [b'\\', b'u', ..] => (6, number(2..6, 16)?),
        [b'\\', b'x', ..] => (4, number(2..4, 16)?),
        [b'\\', quoted, ..] if quoted.is_ascii_punctuation() => (2, char::from(*quoted)),
        [b'%', ..] => (3, number(1..3, 16)?),
        [b'&', b'#', rest @ ..] => {
            let end = 2 + rest.iter().take(8).position(|&byte| byte == b';')?;
            let is_hex = matches!(rest[0], b'x' | b'X');
            (end + 1, if is_hex { number(3..end, 16) } else { number(2..end, 10) }?)
        }
        _ => {
            let (entity, meaning) = ENTITIES.iter().find(|(entity, _)| text.starts_with(entity))?;
            (entity.len(), *meaning)
        }
    };
    Some((len, Some(meaning)))
}
