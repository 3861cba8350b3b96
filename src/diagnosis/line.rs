//! One line of a tool's output.

use super::token::{Kind, Token, tokens};
use super::vocabulary::*;
use crate::text::{is_stop_word, stem};

/// A line that says what went wrong, and not merely that something did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Complaint {
    pub terms: Vec<Term>,
    /// The term that must agree: the thing that is absent, or else a status code.
    pub absent: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Term {
    pub kind: Kind,
    pub stem: String,
    /// Whether it helps to tell one failure from another.
    pub is_telling: bool,
}

impl Term {
    pub fn new(token: &Token) -> Self {
        let stem = stem(&token.text);
        let is_telling = !is_stop_word(&stem)
            && stem.len() > 1
            && !token.text.split('-').all(|word| is_generic(word) || is_stop_word(word));
        Self { kind: token.kind, stem, is_telling }
    }
}

pub(super) fn terms(text: &str) -> Vec<Term> {
    tokens(text).iter().map(Term::new).collect()
}

/// A first, cheap test: most lines of a log fail it, and need no closer look.
pub(super) fn might_complain(line: &str) -> bool {
    let line = line.trim();
    if PASSED_PREFIXES.iter().any(|prefix| line.starts_with(prefix))
        || PASSED_SUFFIXES.iter().any(|suffix| line.ends_with(suffix))
        || line.contains(" PASSED ")
    {
        return false;
    }
    let mut lower = [0; 16];
    line.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '\'')).any(|word| {
        let lower = lower.get_mut(..word.len()).and_then(|lower| {
            lower.copy_from_slice(word.as_bytes());
            lower.make_ascii_lowercase();
            str::from_utf8(lower).ok()
        });
        lower.is_some_and(|word| is_cue(word) || word == "cannot" || word.ends_with("n't"))
            || word.ends_with("Error")
            || word.ends_with("Exception")
            || word.trim_start_matches('\'').starts_with('E')
                && word.len() >= 5
                && !word.contains(char::is_lowercase)
    })
}

/// Advice often shares a line with the complaint.
fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let ends = line.match_indices(". ").map(|(at, _)| at + 1);
    let ends = ends
        .filter(|&end| line[end..].trim_start().starts_with(char::is_uppercase))
        .chain([line.len()]);
    ends.scan(0, |start, end| Some(&line[std::mem::replace(start, end)..end]))
}

impl Complaint {
    pub fn in_line(line: &str) -> impl Iterator<Item = Self> {
        let warns = line.contains("Warning: ") || line.contains("warning: ");
        let wanted = might_complain(line) && !is_source_code(line) && !warns;
        sentences(if wanted { line } else { "" }).filter_map(Self::in_sentence)
    }

    fn in_sentence(sentence: &str) -> Option<Self> {
        let tokens = tokens(sentence);
        let is_cue = |token: &Token| match token.kind {
            Kind::Word => token.text.split('-').any(is_cue),
            kind => kind != Kind::Name,
        };
        let first_cue = tokens.iter().position(is_cue)?;
        let opening = tokens.iter().find(|token| !is_prefix(&token.text))?;
        let is_aside = starts_aside(&opening.text) && !sentence.contains("use of ");
        if is_aside || tokens[..first_cue].iter().any(|token| is_warning(&token.text)) {
            return None;
        }
        // Notes are advice, but for those in which rustc relays what the linker lacked.
        Self::of(&tokens).filter(|complaint| opening.text != "note" || complaint.absent.is_some())
    }

    /// `tar: log: file changed as we read it`, which has only its shape to mark it.
    pub fn in_remark(line: &str) -> Option<Self> {
        is_remark(line).then(|| Self::of(&tokens(line)))?
    }

    /// The absent thing, where it is marked as a name.
    pub fn absent_name(&self) -> Option<&Term> {
        Some(&self.terms[self.absent?]).filter(|term| term.kind == Kind::Name)
    }

    /// `None` unless the message says something in particular.
    fn of(tokens: &[Token]) -> Option<Self> {
        let terms: Vec<_> = tokens.iter().map(Term::new).collect();
        let absent = absence(tokens).and_then(|at| {
            // A name at the start is the program that speaks, unless nothing else can be meant.
            let nearest = |wanted: fn(&Term) -> bool| {
                let options = (0..terms.len()).filter(|&index| {
                    index != at && terms[index].is_telling && wanted(&terms[index])
                });
                options.filter(|&index| !is_absence_if_negated(&tokens[index].text)).min_by_key(
                    |&index| (index == 0, !(at..=at + 3).contains(&index), index.abs_diff(at)),
                )
            };
            let name =
                nearest(|term| term.kind == Kind::Name).filter(|&index| index > 0 || at <= 3);
            name.or_else(|| nearest(|term| term.kind == Kind::Word))
        });
        let absent = absent.or_else(|| {
            terms
                .iter()
                .position(|term| term.kind == Kind::Code && term.stem.starts_with(char::is_numeric))
        });
        let has_wording = terms.iter().any(|term| term.is_telling && term.kind != Kind::Name);
        (has_wording || absent.is_some()).then_some(Self { terms, absent })
    }
}

/// Where a message says that something is absent.
fn absence(tokens: &[Token]) -> Option<usize> {
    let negated =
        |at: usize| tokens[at.saturating_sub(2)..at].iter().any(|token| is_negation(&token.text));
    (0..tokens.len()).find(|&at| {
        let Token { kind, text } = &tokens[at];
        *kind != Kind::Name && (is_absence(text) || is_absence_if_negated(text) && negated(at))
    })
}

/// Compilers quote the offending lines, behind a margin.
fn is_source_code(line: &str) -> bool {
    let line = line.trim();
    line.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ' ' | '>')).starts_with('|')
        || line.ends_with(';')
}

/// Whether a program speaks under its own name, and of something other than its progress.
pub(super) fn is_remark(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(speaker, message)| {
        let first_word = message.split(' ').next().unwrap_or("");
        speaker.starts_with(|c: char| c.is_ascii_lowercase() || "./".contains(c))
            && !speaker.contains(' ')
            && !starts_aside(speaker)
            && !is_warning(speaker)
            && message.contains(' ')
            && !first_word.trim_end_matches(':').ends_with("ing")
    })
}

/// How many of these terms are telling.
pub(super) fn count(terms: &[&Term]) -> usize {
    terms.iter().filter(|term| term.is_telling).count()
}
