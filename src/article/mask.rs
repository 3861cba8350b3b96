//! Masks the credentials in finished mail, and keeps every other byte.

use std::borrow::Cow;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use encoding_rs::mem::{decode_latin1, encode_latin1_lossy};
use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{Encoding, MessagePart};

use super::layout::{self, Piece};
use super::parse::with_message;
use super::{compose, headers};
use crate::secrets::redact;

/// Each attached message is parsed again, so their depth multiplies the work.
const MAX_DEPTH: usize = 4;

/// Masking these would merge articles, or move them to another thread or board.
const IDENTIFYING: [&str; 5] =
    ["Message-ID", "In-Reply-To", "References", "Supersedes", "Newsgroups"];

/// RFC 2045's limit on an encoded line.
const LINE_BYTES: usize = 76;

/// What cannot be masked without harm stays, so the result must be checked again.
pub(super) fn masked(mail: &[u8]) -> Vec<u8> {
    mask_message(mail, 0)
}

fn mask_message(mail: &[u8], depth: usize) -> Vec<u8> {
    let rewritten = with_message(mail, |message| {
        // The parser is not given a byte order mark.
        let mut out = mail[..mail.len() - message.raw_message.len()].to_vec();
        for (raw, piece) in layout::of_file(message) {
            out.extend(match piece {
                Piece::Headers => layout::header_fields(raw).flat_map(mask_header).collect(),
                Piece::Between => mask_text(raw),
                Piece::Content(part) => through_encoding(part, raw, mask_text),
                Piece::Attached(part, _) if depth < MAX_DEPTH => {
                    through_encoding(part, raw, |attached| mask_message(attached, depth + 1))
                }
                Piece::Attached(..) => raw.to_vec(),
            });
        }
        Ok(out)
    });
    rewritten.unwrap_or_else(|_| mail.to_vec())
}

fn mask_header(field: &[u8]) -> Vec<u8> {
    let decoded = headers::unstructured(&headers::text(field));
    let masked = redact(&decoded);
    let Some((name, value)) = masked.split_once(':') else { return mask_text(field) };
    if masked == decoded || IDENTIFYING.iter().any(|known| known.eq_ignore_ascii_case(name)) {
        return field.to_vec();
    }
    format!("{name}: {}{}", compose::unstructured(value.trim()), line_end(field)).into_bytes()
}

/// Binary data is left alone, since a mask of another length would break it.
fn mask_text(bytes: &[u8]) -> Vec<u8> {
    match str::from_utf8(bytes) {
        _ if bytes.contains(&0) => bytes.to_vec(),
        Ok(text) => redact(text).into_bytes(),
        // Latin-1 gives back the bytes of any other character set as they were.
        Err(_) => encode_latin1_lossy(&redact(&decode_latin1(bytes))).into_owned(),
    }
}

fn through_encoding(part: &MessagePart, raw: &[u8], mask: impl Fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let decoded = match part.encoding {
        Encoding::None => Some(Cow::from(raw)),
        Encoding::Base64 => base64_decode(raw).map(Cow::from),
        Encoding::QuotedPrintable => quoted_printable_decode(raw).map(Cow::from),
    };
    let Some(decoded) = decoded else { return raw.to_vec() };
    let masked = mask(&decoded);
    match part.encoding {
        _ if masked == *decoded => raw.to_vec(),
        Encoding::None => masked,
        Encoding::Base64 => {
            let lines = masked.chunks(LINE_BYTES / 4 * 3).map(|line| BASE64_STANDARD.encode(line));
            let lines: Vec<_> = lines.collect();
            (lines.join(line_end(raw)) + line_end(raw)).into_bytes()
        }
        Encoding::QuotedPrintable => quoted_printable(&masked, line_end(raw)),
    }
}

/// mail-builder's encoder is private, and would change the line ends.
fn quoted_printable(text: &[u8], line_end: &str) -> Vec<u8> {
    let mut encoded = String::new();
    let mut column = 0;
    for (at, &byte) in text.iter().enumerate() {
        let ends_line = matches!(text.get(at + 1), None | Some(b'\r' | b'\n'));
        if column + "=XX=".len() > LINE_BYTES && !matches!(byte, b'\r' | b'\n') {
            encoded.extend(["=", line_end]);
            column = 0;
        }
        let before = encoded.len();
        match byte {
            b'\r' | b'\n' | b'!'..=b'<' | b'>'..=b'~' => encoded.push(byte.into()),
            b' ' if !ends_line => encoded.push(' '),
            _ => encoded.push_str(&format!("={byte:02X}")),
        }
        column = if byte == b'\n' { 0 } else { column + encoded.len() - before };
    }
    encoded.into_bytes()
}

fn line_end(raw: &[u8]) -> &'static str {
    if raw.contains(&b'\r') { "\r\n" } else { "\n" }
}
