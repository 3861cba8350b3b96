//! Cuts an article down to the room that a hint has, without making it unsafe to follow.
//!
//! A warning can be put in any words, so none is looked for. Whatever the author wrote is kept
//! unless it is known to be something else: the quoted failure, an account of the symptom or the
//! cause, or the recorded steps. If the rest does not fit, none of it is shown.

use super::label::{Label, is_cautious};
use super::passage::{self, Passage, sentences};
use super::quotation::Complaints;
use crate::ErrorOutput;
use crate::front::terminal::Inert;
use crate::names::flatten;

/// What a line costs beyond its text: a margin and a line feed.
const LINE_OVERHEAD: usize = 3;

/// The subject of an article, and then the parts of its body in order.
pub struct Advice {
    parts: Vec<Part>,
    has_fix: bool,
    quotes_another_failure: bool,
}

struct Part {
    role: Role,
    /// Made inert.
    lines: Vec<String>,
}

/// In the order in which they are given room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// The fix, or what may be more of it.
    Fix,
    /// What stands apart from the fix, and may limit it.
    Warning,
    Subject,
    Background,
    Steps,
}

impl Advice {
    pub fn of(subject: &str, body: &str, complaints: &Complaints) -> Self {
        let mut passages = passage::split(body, |line| complaints.cover(line));
        let fix = passages.iter().position(|passage| passage.label == Some(Label::Fix));
        let above_fix = fix.unwrap_or(passages.len());

        let (mut quotation, mut has_other_log) = (None, false);
        for (place, passage) in passages[..above_fix].iter_mut().enumerate() {
            let is_quotation = passage.code.iter().any(|line| complaints.appear_in(line));
            if !is_quotation && !passage.code.is_empty() {
                has_other_log |= !ErrorOutput::from(passage.code.join("\n").as_str()).is_silent();
            }
            if is_quotation {
                quotation.get_or_insert(place);
            }
            // Code that opens an article is its log, even if this failure reads otherwise.
            if is_quotation || place == 0 && fix.is_some() {
                passage.code.clear();
            }
        }

        // The symptom is told before the quotation, or else in the first passage.
        let symptom_end = match quotation {
            Some(place) => place,
            None => usize::from(!body.trim_start_matches('\n').starts_with([' ', '\t', '`'])),
        };
        let mut parts = vec![Part::new(Role::Subject, [flatten(subject).as_str()])];
        for (place, passage) in passages.iter().enumerate() {
            let next = passages.get(place + 1);
            let role = match passage.label {
                // The reader has just run it.
                Some(Label::Command) if is_record(passage) && next.is_some_and(is_record) => {
                    continue;
                }
                _ if is_record(passage) && !(place > 0 && passages[place - 1].is_heading()) => {
                    Role::Steps
                }
                _ if fix.is_none() => Role::Fix,
                Some(Label::Background) => Role::Background,
                Some(Label::Other) => Role::Warning,
                None if place <= symptom_end && place < above_fix => Role::Background,
                _ if place < above_fix => Role::Warning,
                _ => Role::Fix,
            };
            let part = Part::new(role, passage.lines());
            if !part.lines.is_empty() {
                parts.push(part);
            }
        }
        let quotes_another_failure = has_other_log && quotation.is_none();
        Self { parts, has_fix: fix.is_some(), quotes_another_failure }
    }

    /// Whether its author marked a part as the fix.
    pub fn has_fix(&self) -> bool {
        self.has_fix
    }

    pub fn quotes_another_failure(&self) -> bool {
        self.quotes_another_failure
    }

    /// A newer fix is often the old one amended, to which the old warnings still apply.
    pub fn with_warnings_of(mut self, earlier: Self) -> Self {
        let is_new = |part: &Part| self.parts.iter().all(|own| own.lines != part.lines);
        let warnings: Vec<_> = earlier
            .parts
            .into_iter()
            .filter(|part| part.role == Role::Warning && is_new(part))
            .collect();
        self.parts.splice(1..1, warnings);
        self
    }

    /// The lines to show in `room` bytes. `None` if the fix and its warnings need more.
    pub fn within(&self, room: usize) -> Option<Vec<String>> {
        Self::fit(&self.parts, room)
    }

    /// The same without the subject.
    pub fn body_within(&self, room: usize) -> Option<Vec<String>> {
        Self::fit(&self.parts[1..], room)
    }

    fn fit(parts: &[Part], room: usize) -> Option<Vec<String>> {
        let mut shown: Vec<_> = parts.iter().map(Part::essentials).collect();
        let mut left = room.checked_sub(shown.iter().map(|lines| size(lines)).sum())?;
        let mut by_role: Vec<_> = parts.iter().zip(&mut shown).collect();
        by_role.sort_by_key(|(part, _)| part.role);
        for (part, lines) in by_role {
            if let Some(rest) = (left + size(lines)).checked_sub(size(&part.lines)) {
                lines.clone_from(&part.lines);
                left = rest;
            }
        }
        Some(shown.concat())
    }

    /// The subject, if it fits in `room` bytes.
    pub fn subject_within(&self, room: usize) -> Vec<String> {
        let subject = &self.parts[0].lines;
        if size(subject) <= room { subject.clone() } else { Vec::new() }
    }

    /// Whether an output holds the fix. An article that is only a log has its fix in the subject.
    pub fn is_displayed_in(&self, output: &str) -> bool {
        let fix = self.parts.iter().find(|part| part.role == Role::Fix).unwrap_or(&self.parts[0]);
        let opening = &fix.lines[..fix.lines.len().min(10)];
        let is_echo =
            fix.role == Role::Subject && !ErrorOutput::from(opening.concat().as_str()).is_silent();
        !is_echo && !opening.is_empty() && opening.iter().all(|line| output.contains(line.trim()))
    }
}

impl Part {
    fn new<'a>(role: Role, lines: impl IntoIterator<Item = &'a str>) -> Self {
        let lines = lines.into_iter().filter(|line| !line.is_empty());
        Self { role, lines: lines.map(|line| Inert(line).to_string()).collect() }
    }

    /// What may not be left out while the fix is shown.
    fn essentials(&self) -> Vec<String> {
        match self.role {
            Role::Fix | Role::Warning => self.lines.clone(),
            Role::Steps => Vec::new(),
            Role::Subject | Role::Background => {
                let text = self.lines.join(" ");
                let cautious =
                    sentences(&text).into_iter().filter(|sentence| is_cautious(sentence));
                cautious.map(str::to_owned).collect()
            }
        }
    }
}

/// Whether it is one of the sections of commands that `db-post --solves` adds.
fn is_record(passage: &Passage<'_>) -> bool {
    matches!(passage.label, Some(Label::Command | Label::Steps))
        && matches!(passage.prose[..], ["Command:" | "Steps:"])
        && passage.code.first().is_some_and(|line| line.trim_start().starts_with("$ "))
}

fn size(lines: &[String]) -> usize {
    lines.iter().map(|line| line.len() + LINE_OVERHEAD).sum()
}
