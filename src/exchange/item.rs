//! A ticket on its way in, whichever tracker it comes from.

use chrono::{DateTime, Utc};

use super::document::{Document, digest};
use super::{ImportError, Spot};
use crate::names::flatten;
use crate::tasks::{Detail, Newcomer, Priority, TicketStatus};

/// More than this of one field would crowd a briefing out, and goes into an article.
const MAX_FIELD_BYTES: usize = 8 << 10;

pub(super) struct Item {
    pub spot: Spot,
    pub ticket: Newcomer,
    /// Its discussion.
    pub thread: Vec<Document>,
}

/// All that one file holds.
#[derive(Default)]
pub(super) struct Haul {
    pub items: Vec<Item>,
    /// Beside tickets, some trackers keep loose notes.
    pub documents: Vec<Document>,
    /// The name of each field that held something and has no place here.
    pub unmapped: std::collections::BTreeSet<String>,
    pub remarks: Vec<(Spot, String)>,
}

impl Item {
    /// `identity` tells this ticket from every other of its `source`, and stays the same as it
    /// changes.
    pub fn new(
        spot: &Spot,
        source: &str,
        identity: &[&str],
        title: Option<String>,
    ) -> Result<Self, ImportError> {
        let title = title
            .filter(|title| !flatten(title).is_empty())
            .ok_or_else(|| spot.bad("this ticket has no title"))?;
        let fingerprint = Some(digest(&[&[source], identity].concat()));
        let detail = Detail {
            title: Some(title),
            source: Some(source.to_owned()),
            fingerprint,
            ..Detail::default()
        };
        let ticket = Newcomer {
            id: None,
            detail,
            status: TicketStatus::Todo,
            created: None,
            waits_for: Vec::new(),
            blocks: Vec::new(),
        };
        Ok(Self { spot: spot.clone(), ticket, thread: Vec::new() })
    }

    /// Adds a paragraph to its notes.
    pub fn note(&mut self, label: &str, text: impl IntoIterator<Item = String>) {
        let text = text.into_iter().collect::<Vec<_>>().join(", ");
        if !text.is_empty() {
            let labelled = if label.is_empty() { text } else { format!("{label}: {text}") };
            match &mut self.ticket.detail.notes {
                Some(notes) => *notes += &format!("\n\n{labelled}"),
                none => *none = Some(labelled),
            }
        }
    }

    /// A word that is no priority is kept in the notes.
    pub fn set_priority(&mut self, word: Option<String>) {
        let Some(word) = word else { return };
        // Notion's options often carry an emoji, and some teams number theirs.
        let plain = word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        let level = match plain.split([' ', '-', ':']).next().unwrap_or_default() {
            "highest" | "blocker" => "0",
            "major" | "no" | "none" | "med" => "2",
            "minor" => "3",
            "lowest" | "trivial" => "4",
            other => other,
        };
        self.ticket.detail.priority = level.parse::<Priority>().ok();
        self.note("Priority", self.ticket.detail.priority.is_none().then_some(word));
    }

    /// Adds to its discussion. `key` tells this post from the ticket's others.
    pub fn post(
        &mut self,
        key: &str,
        author: Option<&str>,
        date: Option<DateTime<Utc>>,
        body: String,
    ) {
        let Detail { title, fingerprint, .. } = &self.ticket.detail;
        let (title, prefix) = (
            title.as_deref().unwrap_or_default(),
            if self.thread.is_empty() { "" } else { "Re: " },
        );
        self.thread.push(Document {
            spot: self.spot.clone(),
            source: digest(&[fingerprint.as_deref().unwrap_or_default(), key]),
            author: author.and_then(|name| name.parse().ok()),
            date: date.or(self.ticket.created),
            subject: format!("{prefix}{}", &title[..title.floor_char_boundary(500)]),
            body,
            tags: Vec::new(),
            is_retired: false,
        });
    }

    /// Cuts each field that is too long for a ticket, and keeps all of it as an article.
    pub fn fit(&mut self) {
        let Detail { title, notes, acceptance, spec, feature, estimate, .. } =
            &mut self.ticket.detail;
        let mut long = Vec::new();
        for (key, text) in [
            ("title", title),
            ("notes", notes),
            ("acceptance", acceptance),
            ("spec", spec),
            ("feature", feature),
            ("estimate", estimate),
        ] {
            if let Some(text) = text.as_mut().filter(|text| text.len() > MAX_FIELD_BYTES) {
                // Masked first, since a secret that is cut in two is no longer recognised.
                let masked = crate::secrets::redact(text);
                let start = &masked[..masked.floor_char_boundary(MAX_FIELD_BYTES / 2)];
                long.push((
                    key,
                    std::mem::replace(text, format!("{start}… (the rest is in a linked article)")),
                ));
            }
        }
        long.into_iter().for_each(|(key, whole)| self.post(key, None, None, whole));
    }
}
