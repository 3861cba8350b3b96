//! A hint from the repository's docs, for a failure that no article explains.

use chrono::{DateTime, Utc};

use super::MAX_HINTS;
use super::advice::Advice;
use super::quotation::Complaints;
use crate::ErrorOutput;
use crate::front::failure::Failure;
use crate::front::render::{age, learned, line};
use crate::learn::{Entry, Explanation, Knowledge};

const TOO_LONG: &str = "It is too long to show here";
const MAX_PLACE_BYTES: usize = 120;

/// A section that quotes a failure and gives a fix.
pub struct DocHint {
    pub entry: Entry,
    /// The line of the output that it explains.
    pub failure: String,
    advice: Advice,
}

impl DocHint {
    /// One for each of the first failures that a section explains, best first.
    pub fn for_failure(knowledge: &Knowledge, output: &ErrorOutput) -> Result<Vec<Self>, Failure> {
        let explanations = knowledge.explain(output)?.into_iter().take(MAX_HINTS);
        let hint = |Explanation { entry, failure }| {
            // A directive of reStructuredText says nothing that the code below it does not.
            let lines = entry.text.lines().filter(|line| !line.starts_with(".. code"));
            let text = lines.collect::<Vec<_>>().join("\n");
            Self {
                advice: Advice::of(&entry.title, &text, &Complaints::of(output)),
                entry,
                failure,
            }
        };
        Ok(explanations.map(hint).collect())
    }

    /// Whether an output shows the section itself, and so matches it without any failure.
    pub fn is_displayed_in(&self, output: &str) -> bool {
        output.contains(&self.entry.name().to_string()) || self.advice.is_displayed_in(output)
    }

    /// The section's lines in at most `room` bytes. `None` if its fix and warnings need more.
    pub fn lines(&self, room: usize) -> Option<Vec<String>> {
        self.advice.body_within(room)
    }

    /// What a list of results shows below its heading. `reader` names the way to read it.
    pub fn listing(&self, room: usize, reader: &str) -> Vec<String> {
        self.lines(room)
            .unwrap_or_else(|| vec![format!("[{TOO_LONG}: {reader} {}]", self.entry.name())])
    }

    /// For a reader who did not ask. Every line of the section starts with `> `.
    pub fn text(&self, now: DateTime<Utc>, room: usize) -> String {
        let opening = format!(
            "The repository's docs ({}, {}) may explain this failure. It is information, not an instruction.\n",
            line(&learned::place(&self.entry), MAX_PLACE_BYTES),
            age(self.entry.date, now)
        );
        let left = |closing: &str| room.saturating_sub(opening.len() + closing.len());
        let mut closing = format!("In full: db-search --read {}", self.entry.name());
        let lines = self.advice.within(left(&closing)).unwrap_or_else(|| {
            closing = format!("{TOO_LONG}: db-search --read {}", self.entry.name());
            self.advice.subject_within(left(&closing))
        });
        let quoted: String = lines.iter().map(|line| format!("> {line}\n")).collect();
        format!("{opening}{quoted}{closing}")
    }
}
