//! Which tickets make up a release.

use foldhash::HashSet;

use crate::names::Label;
use crate::tasks::{Filter, TaskError, TicketId, TicketStatus, Tickets};

/// The tickets that [`ship`](crate::tasks::TaskBoard::ship_release) is asked about. The default is
/// the whole board.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Release {
    /// Every ticket that has one of these.
    pub labels: Vec<Label>,
    /// And these epics.
    pub parents: Vec<TicketId>,
}

impl Release {
    /// The tickets that it names, all under them, and all that those depend on. A name that means
    /// no ticket is an error, since an empty release would be clear.
    pub(super) fn members<'a>(
        &self,
        tickets: &'a Tickets,
    ) -> Result<HashSet<&'a TicketId>, TaskError> {
        if self.labels.is_empty() && self.parents.is_empty() {
            return Ok(tickets.rows().map(|row| &row.id).collect());
        }
        let mut pending = Vec::new();
        for label in &self.labels {
            let before = pending.len();
            pending.extend(
                tickets.matching(&Filter { labels: vec![label.clone()], ..Filter::default() }),
            );
            if pending.len() == before {
                return Err(TaskError::UnknownLabel(label.clone()));
            }
        }
        for id in &self.parents {
            pending.push(tickets.get(id).ok_or_else(|| TaskError::Unknown(id.clone()))?);
        }
        let mut members = HashSet::default();
        while let Some(ticket) = pending.pop() {
            if !members.insert(&ticket.id) {
                continue;
            }
            pending.extend(ticket.children.iter().filter_map(|id| tickets.get(id)));
            if ticket.as_batch.is_some() {
                pending.extend(tickets.tasks_of(&ticket.id));
            }
            if ticket.status != TicketStatus::Cancelled && !ticket.is_untouched_backlog() {
                pending.extend(ticket.depends_on.iter().filter_map(|id| tickets.get(id)));
            }
        }
        Ok(members)
    }
}
