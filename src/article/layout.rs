//! Cuts a file of mail into pieces that each decode in one way, leaving no byte out.

use std::borrow::Cow;
use std::iter;

use encoding_rs::Encoding;
use mail_parser::{Message, MessagePart, PartType};

use super::headers;
use super::parts::html_text;

/// What a run of bytes is.
pub(super) enum Piece<'a> {
    /// The headers of the message, or of one part.
    Headers,
    /// A part's body, in its transfer encoding.
    Content(&'a MessagePart<'a>),
    /// A part's body that is itself mail.
    Attached(&'a MessagePart<'a>, &'a Message<'a>),
    /// Boundaries, a preamble or an epilogue, which readers skip and `grep` does not.
    Between,
}

/// In order. Joined, they are the file.
pub(super) fn of_file<'a>(message: &'a Message<'a>) -> Vec<(&'a [u8], Piece<'a>)> {
    pieces(message, 0, message.raw_message.len())
}

/// An attached message shares its parent's bytes, unless it had to be decoded.
pub(super) fn of_attached<'a>(message: &'a Message<'a>) -> Vec<(&'a [u8], Piece<'a>)> {
    match message.parts.first() {
        Some(root) if root.offset_header > 0 => {
            pieces(message, root.offset_header as usize, root.offset_end as usize)
        }
        _ => of_file(message),
    }
}

fn pieces<'a>(message: &'a Message<'a>, start: usize, end: usize) -> Vec<(&'a [u8], Piece<'a>)> {
    let raw = message.raw_message.as_ref();
    let mut pieces = Vec::new();
    let mut cut = start.min(raw.len());
    let mut cut_at = |offset: usize, piece| {
        let next = offset.clamp(cut, raw.len());
        pieces.push((&raw[cut..next], piece));
        cut = next;
    };
    for part in &message.parts {
        cut_at(part.offset_header as usize, Piece::Between);
        cut_at(part.offset_body as usize, Piece::Headers);
        match &part.body {
            PartType::Multipart(_) => {}
            PartType::Message(attached) => {
                cut_at(part.offset_end as usize, Piece::Attached(part, attached));
            }
            _ => cut_at(part.offset_end as usize, Piece::Content(part)),
        }
    }
    cut_at(end, Piece::Between);
    pieces
}

/// Each header with its continuation lines and its line end.
pub(super) fn header_fields(block: &[u8]) -> impl Iterator<Item = &[u8]> {
    block.chunk_by(|&before, &after| before != b'\n' || matches!(after, b' ' | b'\t'))
}

/// One decoded header a line.
pub(super) fn header_text(block: &[u8]) -> String {
    let fields = header_fields(block).map(|field| headers::unstructured(&headers::text(field)));
    fields.collect::<Vec<_>>().join("\n")
}

/// A part's content as it is written, and then, where that differs, as a reader sees it.
pub(super) fn readings<'a>(part: &'a MessagePart<'a>) -> impl Iterator<Item = Cow<'a, str>> {
    let written = match (part.text_contents(), Encoding::for_bom(part.contents())) {
        (Some(text), _) => text.into(),
        (None, Some((encoding, _))) => encoding.decode(part.contents()).0,
        (None, None) => String::from_utf8_lossy(part.contents()),
    };
    let rendered = iter::once(&part.body).filter_map(|body| match body {
        PartType::Html(html) => Some(html_text(html).into()),
        _ => None,
    });
    iter::once(written).chain(rendered)
}
