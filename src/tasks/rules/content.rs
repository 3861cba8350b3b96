//! What a new event may say, apart from who says it and when.

use super::require;
use crate::tasks::{
    Change, Event, EventKind, Fields, Refusal, Ticket, TicketKind, TicketStatus, Tickets,
};

impl Tickets {
    pub(super) fn check_content(&self, event: &Event) -> Result<(), Refusal> {
        let has_note = event.note.as_ref().is_some_and(|note| !note.trim().is_empty());
        let owner = match &event.change {
            Change::Waived { .. } => return require(has_note, || Refusal::NoReason),
            Change::Steered | Change::Checkpointed(_) => {
                return require(has_note, || Refusal::Lacks("some text".to_owned()));
            }
            Change::Created { fields, .. } | Change::Corrected(fields) => {
                self.check_fields(event, fields)?;
                fields.owner.as_ref()
            }
            Change::Assigned { to } => Some(to.as_ref().ok_or(Refusal::NoOwner)?),
            Change::Claimed { .. } => event.by.as_ref(),
            _ => None,
        };
        match owner.zip(self.settings.preset.roster()) {
            Some((owner, roster)) => {
                require(roster.contains(&owner.as_str()), || Refusal::NotOnRoster(owner.clone()))
            }
            None => Ok(()),
        }
    }

    fn check_fields(&self, event: &Event, fields: &Fields) -> Result<(), Refusal> {
        let has_title = match &fields.title {
            Some(title) => !title.trim().is_empty(),
            None => event.kind() != EventKind::Created,
        };
        require(has_title, || Refusal::NoTitle)?;
        if let Some(ticket) = self.get(&event.ticket) {
            let changes_criteria = ticket.description.has_other_criteria(fields);
            require(!(changes_criteria && was_approved_and_merged(ticket)), || {
                Refusal::CriteriaFixed
            })?;
            require(fields.kind.is_none_or(|kind| may_become(ticket, kind)), || {
                Refusal::KindFixed
            })?;
        }
        let Some(dependencies) = &fields.depends_on else { return Ok(()) };
        for dependency in dependencies {
            require(*dependency != event.ticket, || Refusal::SelfDependency)?;
            require(self.status(dependency).is_some(), || {
                Refusal::MissingDependency(dependency.clone())
            })?;
        }
        match self.first_leading_to(dependencies, &event.ticket) {
            Some(dependency) => Err(Refusal::CyclicDependency(dependency.clone())),
            None => Ok(()),
        }
    }
}

/// Once work has begun, a ticket cannot shed its need for a branch. Nor can it gain one while it is
/// submitted without, since that verdict would then stand for code.
fn may_become(ticket: &Ticket, kind: TicketKind) -> bool {
    match (ticket.kind.may_lack_code(), kind.may_lack_code()) {
        (false, true) => ticket.workers.is_empty() && ticket.last_work.is_none(),
        (true, false) => !ticket.has_no_code(),
        _ => true,
    }
}

fn was_approved_and_merged(ticket: &Ticket) -> bool {
    let is_blocked = ticket.status == TicketStatus::Blocked;
    let status = if is_blocked { ticket.before_blocking } else { ticket.status };
    status.is_merged() && !ticket.approvals.is_empty()
}
