//! Decides what each passage of an article is to a reader who has just met the failure.
//!
//! A warning can be put in any words, so whatever the author wrote is kept while there is room, but
//! for the quoted failure. Then the account of the symptom and the cause gives way, and last the
//! story above the fix. If the fix and what reads as a warning do not fit, none of it is shown.

use foldhash::HashSet;

use super::part::{self, Part, Role, size};
use super::passage::{self, Passage, sentences};
use super::quotation::{Complaints, Quoted, remove_quotations, tells_symptom};
use super::tone::{is_cautious, is_objection};
use crate::ErrorOutput;
use crate::text::Label;
use crate::text::words;

/// An output with this many lines of a fix displays it.
const LINES_COMPARED: usize = 10;
const LATER: &str = "[a later reply]";
const EARLIER: &str = "[before it]";

/// The subject of an article, and then the parts of its body in order.
pub struct Advice {
    parts: Vec<Part>,
    has_fix: bool,
    quoted: Quoted,
    /// The bodies of later replies whose fixes may be for something else, oldest first.
    alternatives: Vec<Vec<Part>>,
}

impl Advice {
    pub fn of(subject: &str, body: &str, complaints: &Complaints) -> Self {
        let mut passages = passage::split(body, |line| complaints.cover(line));
        let fix = passages.iter().position(|passage| passage.label == Some(Label::Fix));
        let quoted = remove_quotations(&mut passages, fix, complaints);

        let mut sections: Vec<(Role, Passage<'_>)> = Vec::new();
        let (mut is_under_heading, mut is_under_warning) = (false, false);
        let mut passages = passages.into_iter().enumerate().peekable();
        while let Some((place, passage)) = passages.next() {
            let is_followed_by_record = passages.peek().is_some_and(|(_, next)| next.is_record());
            let is_above_fix = fix.is_some_and(|fix| place < fix);
            let title = title(&passage);
            let is_warning = title.map_or(is_under_warning, is_cautious);
            if let Some(title) = title {
                is_under_warning = is_warning && title.starts_with('#');
            }
            let role = match passage.label {
                // The reader has just run it.
                Some(Label::Command) if passage.is_record() && is_followed_by_record => continue,
                _ if passage.is_record() && !is_under_heading => Role::Steps,
                _ if is_warning && fix.is_none() => Role::Warning,
                // Any of the text may be what helped.
                _ if fix.is_none() => Role::Fix,
                Some(Label::Symptom | Label::Cause) => Role::Background,
                Some(Label::Other) if !is_above_fix => Role::Warning,
                _ if !is_above_fix => Role::Fix,
                _ if is_warning => Role::Warning,
                // The first passage is only the code that opens the article, if any does.
                None if place == 1 && tells_symptom(&passage, subject, complaints) => {
                    Role::Background
                }
                _ => Role::Story,
            };
            is_under_heading = passage.is_heading();
            match sections.last_mut() {
                // A sentence that is wrapped before a capital must not be shown in part.
                Some((Role::Story | Role::Warning, last))
                    if role == Role::Story && passage.runs_on =>
                {
                    last.prose.extend(passage.prose);
                    last.code = passage.code;
                }
                _ => sections.push((role, passage)),
            }
        }
        let body = sections.iter().map(|(role, passage)| Part::new(*role, passage));
        let mut parts = vec![Part::subject(subject)];
        parts.extend(body.filter(|part| !part.lines.is_empty()));
        Self { parts, has_fix: fix.is_some(), quoted, alternatives: Vec::new() }
    }

    /// Whether its author marked a part as the fix.
    pub fn has_fix(&self) -> bool {
        self.has_fix
    }

    /// Whether its fix has every word of an earlier one.
    pub fn repeats(&self, earlier: &Self) -> bool {
        let own: HashSet<_> = self.words_of_fix().collect();
        earlier.has_fix && earlier.words_of_fix().all(|word| own.contains(&word))
    }

    fn words_of_fix(&self) -> impl Iterator<Item = String> {
        let lines =
            self.parts.iter().filter(|part| part.role == Role::Fix).flat_map(|it| &it.lines);
        lines.flat_map(|line| words(line)).map(|word| word.text.to_lowercase())
    }

    pub fn quoted(&self) -> Quoted {
        self.quoted
    }

    /// Whether a reply's fix is meant to take the place of the one that it answers: it says that
    /// that is wrong or that this is better, or it tells of nothing else that it could be for.
    pub fn is_revision(&self) -> bool {
        let body = &self.parts[1..];
        let Some(fix) = body.iter().position(|part| part.role == Role::Fix) else { return false };
        let is_better = Label::is_revised_fix(&body[fix].lines[0]);
        let told = || body[..fix].iter().filter(|part| part.role != Role::Warning);
        let objects = |part: &Part| sentences(&part.lines.join(" ")).into_iter().any(is_objection);
        is_better || told().next().is_none() || told().any(objects)
    }

    /// A newer fix is often an old one amended, so the warnings of the whole thread apply to it.
    pub fn with_warnings_of(mut self, others: Vec<Self>) -> Self {
        let mut said: HashSet<_> = self.parts.iter().map(|part| part.lines.clone()).collect();
        let mut warnings = Vec::new();
        for part in others.into_iter().flat_map(|other| other.parts) {
            if !said.contains(&part.lines) {
                let warning = part.into_warning();
                if !warning.lines.is_empty() && said.insert(warning.lines.clone()) {
                    warnings.push(warning);
                }
            }
        }
        self.parts.splice(1..1, warnings);
        self
    }

    /// These are shown above its own fix as far as there is room.
    pub fn with_alternatives(mut self, later: Vec<Self>) -> Self {
        self.alternatives = later.into_iter().map(|mut reply| reply.parts.split_off(1)).collect();
        self
    }

    /// The lines to show in `room` bytes. `None` if the fix and its warnings need more.
    pub fn within(&self, room: usize) -> Option<Vec<String>> {
        self.fit(&self.parts, room).or_else(|| {
            let subject = self.subject_within(room / 3);
            Some([subject.clone(), self.ending(room - size(&subject))?].concat())
        })
    }

    /// The same without the subject.
    pub fn body_within(&self, room: usize) -> Option<Vec<String>> {
        self.fit(&self.parts[1..], room).or_else(|| self.ending(room))
    }

    /// The alternatives that there is room for, newest first, and then `parts`.
    fn fit(&self, parts: &[Part], room: usize) -> Option<Vec<String>> {
        let headings = [LATER.to_owned(), EARLIER.to_owned()];
        let reserved = part::least_room(parts) + size(&headings);
        let mut shown = Vec::new();
        for reply in self.alternatives.iter().rev() {
            if let Some(lines) = part::fit(reply, room.saturating_sub(reserved + size(&shown))) {
                shown.push(LATER.to_owned());
                shown.extend(lines);
            }
        }
        if !shown.is_empty() {
            shown.push(EARLIER.to_owned());
        }
        shown.extend(part::fit(parts, room - size(&shown))?);
        Some(shown)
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

/// The heading or the label that a passage opens with.
fn title<'a>(passage: &Passage<'a>) -> Option<&'a str> {
    let line = passage.prose.first()?;
    if passage.label.is_none() && !line.starts_with('#') {
        return None;
    }
    line.split_inclusive(':').next()
}
