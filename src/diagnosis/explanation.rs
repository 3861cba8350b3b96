//! Finds the output that an article quotes.

use super::line::{Complaint, Term, terms};
use super::text::Text;
use super::token::Kind;

/// Longer articles are judged by their beginning.
const MAX_ARTICLE_BYTES: usize = 128 << 10;

/// An article, with the messages that it quotes.
pub(super) struct Explanation {
    pub text: Text,
    pub subject: Vec<Term>,
    pub quotes: Vec<Complaint>,
    /// Names in both its subject and its quoted output: what it is about.
    pub anchors: Vec<Term>,
}

impl Explanation {
    pub fn new(subject: &str, body: &str) -> Self {
        let mut article = Self {
            text: Text::default(),
            subject: terms(subject),
            quotes: Vec::new(),
            anchors: Vec::new(),
        };
        article.text.add(article.subject.clone());
        let mut fenced = false;
        for line in body[..body.floor_char_boundary(MAX_ARTICLE_BYTES)].lines() {
            article.text.add(terms(line));
            if line.trim_start().starts_with("```") {
                fenced = !fenced;
            } else if fenced
                || line.starts_with([' ', '\t', '>']) && !line.trim_start().starts_with(['-', '*'])
                || starts_as_output(line)
            {
                article.quotes.extend(Complaint::in_line(line.trim_start_matches('>')));
            } else {
                article.quotes.extend(quoted_spans(line).flat_map(Complaint::in_line));
            }
        }
        let names = article
            .quotes
            .iter()
            .flat_map(|quote| quote.terms.iter().skip(1))
            .filter(|term| term.kind == Kind::Name && term.is_telling);
        article.anchors = names
            .filter(|name| article.subject.iter().any(|term| term.stem == name.stem))
            .cloned()
            .collect();
        article
    }
}

/// `error: …`, `KeyError: …` or `main.c:3: error: …`, pasted without indentation.
fn starts_as_output(line: &str) -> bool {
    let label = line
        .split_inclusive([':', ']'])
        .next()
        .filter(|label| label.len() < line.len() && label.split(' ').count() <= 2);
    let is_heading = label.is_some_and(|label| {
        let word = label.trim_matches(['*', ':', '#', ' ']);
        word.starts_with(char::is_uppercase)
            && word.chars().skip(1).all(|c| c.is_lowercase() || c == ' ')
            && !word.ends_with("rror")
    });
    label.is_some() && !is_heading || line.starts_with("npm ")
}

fn quoted_spans(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = line;
    std::iter::from_fn(move || {
        let (at, mark) = rest.match_indices(['`', '"', '“']).next()?;
        let (span, after) =
            rest[at + mark.len()..].split_once(if mark == "“" { "”" } else { mark })?;
        rest = after;
        Some(span)
    })
}
