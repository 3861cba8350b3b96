//! Separates a message's wording from the names in it, and drops what varies between runs.

use super::vocabulary::{is_cue, is_generic};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// Part of the message's fixed wording.
    Word,
    /// `ENOSPC`, `KeyError`: wording that names a kind of failure.
    Class,
    /// `E0463`, `TS2835`: stands for one message.
    Code,
    /// Something filled in: a file, a symbol, a package.
    Name,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Token {
    pub kind: Kind,
    /// In lower case.
    pub text: String,
}

const QUOTES: [char; 7] = ['\'', '"', '`', '‘', '’', '“', '”'];
/// An article may leave these off a file's name.
const EXTENSIONS: [&str; 9] = [".so", ".dylib", ".dll", ".h", ".hpp", ".pm", ".js", ".py", ".jar"];

pub(super) fn tokens(line: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut after_colon = true;
    for chunk in line.split_whitespace() {
        // In `tar: archive: Cannot open`, the first two only say who and what.
        let follows_colon = std::mem::replace(&mut after_colon, chunk.ends_with(':'));
        let is_label = follows_colon && after_colon;
        if let Some(status) = status_code(chunk, tokens.last()) {
            tokens.push(status);
            continue;
        }
        if chunk.contains("://") || is_location(chunk) {
            continue;
        }
        let bare = chunk
            .trim_start_matches(['(', '['])
            .trim_end_matches([')', ']', '.', ',', ':', ';', '?', '!']);
        // pip's `name==1.0`, and the target in make's `[Makefile:3: all]`, are as good as quoted.
        let is_quoted = bare.starts_with(QUOTES) && bare.ends_with(QUOTES)
            || bare.contains("==")
            || follows_colon && chunk.ends_with(']');
        let pieces = bare
            .split([':', '[', ']', '(', ')', '<', '>', '{', '}', ',', ';', '=', '|'])
            .flat_map(|piece| piece.split("--"));
        tokens.extend(pieces.filter_map(|piece| token(piece, is_quoted, is_label)));
    }
    tokens
}

/// An HTTP status, or the exit code of a signal: the numbers that do not vary.
fn status_code(chunk: &str, previous: Option<&Token>) -> Option<Token> {
    let digits = chunk.trim_matches(['(', ')', ':', ',', '.']);
    let is_status = matches!(digits.parse(), Ok(129..=159 | 400..=599_u16));
    let is_announced =
        is_status && matches!(previous?.text.as_str(), "code" | "error" | "http" | "status");
    is_announced.then(|| Token { kind: Kind::Code, text: digits.to_owned() })
}

/// `src/main.c:12:3:`, `index.ts(18,17)` or `main.o:(.text+0x5):`.
fn is_location(chunk: &str) -> bool {
    chunk.contains(":(.")
        || chunk.match_indices([':', '(']).any(|(at, _)| {
            let after = &chunk[at + 1..];
            let rest = after.trim_start_matches(|c: char| c.is_ascii_digit());
            at > 0
                && rest.len() < after.len()
                && rest.chars().next().is_none_or(|c| !c.is_alphanumeric())
        })
}

fn token(piece: &str, is_quoted: bool, is_label: bool) -> Option<Token> {
    let piece = piece.trim_matches(|c: char| !c.is_alphanumeric() && c != '_');
    let is_path = piece.contains('/');
    let piece = piece.rsplit('/').next()?;
    let last = piece.rsplit('.').next()?;
    let lower = |text: &str| text.to_lowercase();
    if is_code(piece) {
        return Some(Token { kind: Kind::Code, text: lower(piece) });
    }
    if is_class(last) && !is_path {
        return Some(Token { kind: Kind::Class, text: lower(last) });
    }
    let text = lower(piece.strip_prefix("non-").unwrap_or(piece));
    let text = if text == "err" { "error".to_owned() } else { text };
    if text == "cannot" || text.ends_with("n't") || text.ends_with("n’t") {
        return Some(Token { kind: Kind::Word, text: "not".to_owned() });
    }
    let is_camel = piece
        .as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let is_word = text.chars().all(|c| c.is_alphabetic() || matches!(c, '-' | '\'' | '’'));
    let is_name = is_quoted
        || is_path
        || is_camel
        || !is_word
        || is_label && !is_cue(&text) && !is_generic(&text);
    let text = if is_word { text } else { without_numbers(&text) };
    (!text.is_empty())
        .then_some(Token { kind: if is_name { Kind::Name } else { Kind::Word }, text })
}

fn is_code(piece: &str) -> bool {
    let digits = piece.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let number = digits.strip_prefix('-').unwrap_or(digits);
    (1..=4).contains(&(piece.len() - digits.len()))
        && (3..=5).contains(&number.len())
        && number.bytes().all(|b| b.is_ascii_digit())
}

fn is_class(piece: &str) -> bool {
    let is_errno = piece.len() >= 5
        && piece.starts_with('E')
        && piece.bytes().all(|b| b.is_ascii_uppercase())
        && !piece.starts_with("ERROR");
    let is_exception = ["Error", "Exception"]
        .iter()
        .any(|suffix| piece.len() > suffix.len() && piece.ends_with(suffix));
    is_errno || is_exception || piece.starts_with("ERR_")
}

/// Versions, ports, times and ids go; the `2` of `psycopg2` stays.
fn without_numbers(name: &str) -> String {
    let varies = |segment: &str| {
        let stem = segment.trim_end_matches(|c: char| c.is_ascii_digit());
        let digits = segment.len() - stem.len();
        stem.contains(|c: char| c.is_ascii_digit()) || digits > 2 || digits > 0 && stem.len() < 2
    };
    let separators = ['.', '-', '@', '+'];
    let kept: String = name
        .split_inclusive(separators)
        .filter(|segment| !varies(segment.trim_end_matches(separators)))
        .collect();
    let kept = kept.trim_end_matches(separators);
    EXTENSIONS.iter().find_map(|extension| kept.strip_suffix(extension)).unwrap_or(kept).to_owned()
}
