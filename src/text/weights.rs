//! How much each part of a text says about its topic.

use std::collections::BTreeMap;

use super::{Word, stems_of, words};

/// What one word of prose weighs. Code and log lines repeat across unrelated reports, and
/// a subject is its author's own summary.
pub(crate) const PROSE: u32 = 4;
const MACHINE: u32 = 1;
const SUBJECT: u32 = 16;

/// Each word of an article or a question, with its weight.
pub(crate) fn weighted_words<'a>(
    subject: &'a str,
    body: &'a str,
) -> impl Iterator<Item = (Word<'a>, u32)> {
    // A reply only borrows its subject, and should not outrank the article that it answers.
    let subject_weight = if without_reply_prefix(subject) == subject { SUBJECT } else { PROSE };
    let lines = body.lines().map(|line| (line, if is_prose(line) { PROSE } else { MACHINE }));
    let lines = [(without_reply_prefix(subject), subject_weight)].into_iter().chain(lines);
    lines.flat_map(|(line, weight)| words(line).map(move |word| (word, weight)))
}

/// How often each stem occurs, in words of prose.
pub(crate) fn frequencies(subject: &str, body: &str) -> BTreeMap<String, f32> {
    let mut spellings = foldhash::HashMap::default();
    for (word, weight) in weighted_words(subject, body) {
        *spellings.entry(word.text).or_insert(0) += weight;
    }
    let mut frequencies = BTreeMap::new();
    for (text, weight) in spellings {
        for stem in stems_of(Word { start: 0, text }) {
            *frequencies.entry(stem).or_insert(0.0) += weight as f32 / PROSE as f32;
        }
    }
    frequencies
}

/// A subject without its leading `Re:`, in the spellings that notmuch knows.
pub(crate) fn without_reply_prefix(subject: &str) -> &str {
    let is_reply = |prefix: &str| {
        ["re: ", "aw: ", "vs: ", "sv: "].iter().any(|known| known.eq_ignore_ascii_case(prefix))
    };
    subject
        .split_at_checked(4)
        .filter(|(prefix, _)| is_reply(prefix))
        .map_or(subject, |(_, rest)| rest)
}

/// Prose is mostly plain words, and does not end as a statement of code does.
fn is_prose(line: &str) -> bool {
    let balance: i32 =
        line.split_ascii_whitespace().map(|chunk| if is_plain(chunk) { 1 } else { -1 }).sum();
    balance > 0 && !line.trim_end().ends_with([';', '{', '}'])
}

fn is_plain(chunk: &str) -> bool {
    let word = chunk
        .trim_start_matches(['(', '"', '\'', '*'])
        .trim_end_matches([')', '"', '\'', '*', '.', ',', ':', '!', '?']);
    word.starts_with(|c: char| !c.is_ascii() || c.is_ascii_alphabetic())
        && word.bytes().all(|byte| {
            byte.is_ascii_alphabetic() || !byte.is_ascii() || matches!(byte, b'\'' | b'-')
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_outweighs_prose_and_prose_outweighs_code() {
        let found = frequencies("Cache", "It was (very) cold.\n  at warm(pool.js:3)\nreturn heat;");
        assert_eq!(
            [found["cach"], found["cold"], found["warm"], found["heat"]],
            [4.0, 1.0, 0.25, 0.25]
        );
        assert_eq!(frequencies("RE: Cache", ""), BTreeMap::from([("cach".to_owned(), 1.0)]));
    }
}
