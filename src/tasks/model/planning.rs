//! Where a ticket stands in a plan: its kind, labels, epic and dates.

use chrono::{DateTime, Utc};

use super::description::set;
use super::names::vocabulary;
use crate::names::Label;
use crate::tasks::{Fields, Priority, Ticket, TicketId, TicketStatus, Tickets};

vocabulary! {
    /// What sort of work a ticket is.
    #[derive(Default)]
    TicketKind, "a type" {
        /// A change to the repository.
        #[default]
        Code = "code" | "task" | "bug" | "feature" | "story",
        /// A question to settle.
        Decision = "decision",
        /// Work outside the repository.
        Chore = "chore",
        /// A group of tickets. Any ticket that has children is an epic too.
        Epic = "epic" | "milestone",
    }
}

/// How far the tickets under an epic have come, at any depth. Epics among them are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// How many are done.
    pub done: usize,
    /// How many there are, without the cancelled ones.
    pub total: usize,
}

impl Ticket {
    pub(super) fn plan(&mut self, fields: &Fields) {
        set(&mut self.kind, &fields.kind);
        set(&mut self.parent, &fields.parent);
        set(&mut self.due, &fields.due);
        set(&mut self.defer, &fields.defer);
        if fields.labels.is_some() {
            self.labels.clear();
        }
        for label in fields.labels.iter().flatten().chain(&fields.add_labels) {
            if !self.has_label(label) {
                self.labels.push(label.clone());
            }
        }
        self.labels.retain(|own| !fields.remove_labels.iter().any(|label| label.matches(own)));
    }

    /// Whether it has this label, in any letter case.
    pub fn has_label(&self, label: &Label) -> bool {
        self.labels.iter().any(|own| own.matches(label))
    }

    /// Whether it groups other tickets. An epic is never ready work.
    pub fn is_epic(&self) -> bool {
        self.kind == TicketKind::Epic || !self.children.is_empty()
    }

    /// Whether it is an epic that nobody holds and that has no work of its own, so that its
    /// children are all that there is to judge.
    pub fn is_bare_epic(&self) -> bool {
        self.is_epic() && self.status == TicketStatus::Todo && self.last_work.is_none()
    }

    /// Whether anyone has ever held it or worked on it.
    pub fn was_begun(&self) -> bool {
        let is_blocked = self.status == TicketStatus::Blocked;
        let status = if is_blocked { self.before_blocking } else { self.status };
        status != TicketStatus::Todo || !self.workers.is_empty() || self.last_work.is_some()
    }

    /// Whether it is in the backlog, and nobody began it. Such a ticket stops no release.
    pub fn is_untouched_backlog(&self) -> bool {
        self.priority == Priority::BACKLOG && !self.was_begun()
    }

    /// Whether it is unfinished after its due date.
    pub fn is_overdue(&self, now: DateTime<Utc>) -> bool {
        !self.status.is_finished() && self.due.is_some_and(|due| due < now)
    }
}

impl Tickets {
    /// The tickets under an epic, at any depth.
    pub fn descendants(&self, epic: &Ticket) -> Vec<&Ticket> {
        self.places_under(epic).into_iter().map(|place| self.at(place)).collect()
    }

    /// `None` unless the ticket is an epic.
    pub fn progress(&self, ticket: &Ticket) -> Option<Progress> {
        if !ticket.is_epic() {
            return None;
        }
        let mut progress = Progress::default();
        for place in self.places_under(ticket) {
            let row = self.row(place);
            if !row.is_epic && row.status != TicketStatus::Cancelled {
                progress.total += 1;
                progress.done += usize::from(row.status == TicketStatus::Done);
            }
        }
        Some(progress)
    }

    /// The places of an epic's descendants. It decodes only the epics among them.
    pub(crate) fn places_under(&self, epic: &Ticket) -> Vec<usize> {
        let mut found: Vec<_> = self.places_of(&epic.children).collect();
        let mut next = 0;
        while let Some(&place) = found.get(next) {
            if self.row(place).is_epic {
                found.extend(self.places_of(&self.at(place).children));
            }
            next += 1;
        }
        found
    }

    fn places_of(&self, ids: &[TicketId]) -> impl Iterator<Item = usize> {
        ids.iter().filter_map(|id| self.place(id))
    }

    /// Whether `id` is `ancestor` itself, or lies under it.
    pub(crate) fn is_within(&self, id: &TicketId, ancestor: &TicketId) -> bool {
        std::iter::successors(self.get(id), |ticket| self.get(ticket.parent.as_ref()?))
            .any(|ticket| ticket.id == *ancestor)
    }
}
