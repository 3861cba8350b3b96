//! Decides what each passage of an article is to a reader who has just met the failure.
//!
//! A warning can be put in any words, so it is known by its place. Whatever the author wrote is kept
//! unless it is known to be something else: the quoted failure, an account of the symptom or the
//! cause, or the recorded steps. If the rest does not fit, none of it is shown.

use foldhash::HashSet;

use super::label::Label;
use super::part::{self, Part, Role, size};
use super::passage::{self, Passage};
use super::quotation::{Complaints, Quoted, remove_quotations, tells_symptom};
use crate::ErrorOutput;

/// An output with this many lines of a fix displays it.
const LINES_COMPARED: usize = 10;

/// The subject of an article, and then the parts of its body in order.
pub struct Advice {
    parts: Vec<Part>,
    has_fix: bool,
    quotes_another_failure: bool,
}

impl Advice {
    pub fn of(subject: &str, body: &str, complaints: &Complaints) -> Self {
        let mut passages = passage::split(body, |line| complaints.cover(line));
        let fix = passages.iter().position(|passage| passage.label == Some(Label::Fix));
        let quoted = remove_quotations(&mut passages, fix, complaints);

        let mut parts = vec![Part::subject(subject)];
        for (place, passage) in passages.iter().enumerate() {
            let is_followed_by_record = passages.get(place + 1).is_some_and(Passage::is_record);
            let is_under_heading = place > 0 && passages[place - 1].is_heading();
            let is_above_fix = fix.is_some_and(|fix| place < fix);
            let role = match passage.label {
                // The reader has just run it.
                Some(Label::Command) if passage.is_record() && is_followed_by_record => continue,
                _ if passage.is_record() && !is_under_heading => Role::Steps,
                // Any of the text may be what helped.
                _ if fix.is_none() => Role::Fix,
                Some(Label::Background) => Role::Background,
                Some(Label::Other) => Role::Warning,
                _ if !is_above_fix => Role::Fix,
                // The first passage is only the code that opens the article, if any does.
                None if place <= 1 && tells_symptom(passage, subject, complaints) => {
                    Role::Background
                }
                _ => Role::Warning,
            };
            let part = Part::new(role, passage);
            if !part.lines.is_empty() {
                parts.push(part);
            }
        }
        Self { parts, has_fix: fix.is_some(), quotes_another_failure: quoted == Quoted::Another }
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
        let said: HashSet<_> = self.parts.iter().map(|part| &part.lines).collect();
        let mut warnings = earlier.parts;
        warnings.retain(|part| part.role == Role::Warning && !said.contains(&part.lines));
        self.parts.splice(1..1, warnings);
        self
    }

    /// The lines to show in `room` bytes. `None` if the fix and its warnings need more.
    pub fn within(&self, room: usize) -> Option<Vec<String>> {
        part::fit(&self.parts, room).or_else(|| {
            let subject = self.subject_within(room / 3);
            Some([subject.clone(), self.ending(room - size(&subject))?].concat())
        })
    }

    /// The same without the subject.
    pub fn body_within(&self, room: usize) -> Option<Vec<String>> {
        part::fit(&self.parts[1..], room).or_else(|| self.ending(room))
    }

    /// An account that marks no fix ends with what helped.
    fn ending(&self, room: usize) -> Option<Vec<String>> {
        if self.has_fix { None } else { part::ending(&self.parts[1..], room) }
    }

    /// The subject, if it fits in `room` bytes.
    pub fn subject_within(&self, room: usize) -> Vec<String> {
        let subject = &self.parts[0].lines;
        if size(subject) <= room { subject.clone() } else { Vec::new() }
    }

    /// Whether an output holds the fix. An article that is only a log has its fix in the subject.
    pub fn is_displayed_in(&self, output: &str) -> bool {
        let part = self.parts.iter().find(|part| part.role == Role::Fix).unwrap_or(&self.parts[0]);
        let Some(opening) = part.lines.first() else { return false };
        // A subject that is the error itself is in every output of that failure.
        let is_advice = part.role == Role::Fix || ErrorOutput::from(opening.as_str()).is_silent();
        let mut lines = part.lines.iter().take(LINES_COMPARED);
        is_advice && lines.all(|line| output.contains(line.trim()))
    }
}
