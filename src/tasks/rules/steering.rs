//! Directions must be read, and a failure made good, before work goes on.

use super::require;
use crate::tasks::{Event, EventKind, Refusal, Ticket};

pub(super) fn check(ticket: &Ticket, event: &Event) -> Result<(), Refusal> {
    let read = event.change.directions();
    let is_known = |id: &&String| ticket.directions.iter().any(|direction| direction.id == **id);
    if let Some(unknown) = read.iter().find(|id| !is_known(id)) {
        return Err(Refusal::UnknownDirection(unknown.clone()));
    }
    let unread = || ticket.unread_directions().filter(|direction| !read.contains(&direction.id));
    let has_failed_checkpoint =
        ticket.failing.as_ref().is_some_and(|failing| failing.is_at_checkpoint);
    match event.kind() {
        EventKind::Acknowledged => check_holder(ticket, event),
        EventKind::Checkpointed => {
            check_holder(ticket, event)?;
            let ids: Vec<_> = unread().map(|direction| direction.id.clone()).collect();
            require(ids.is_empty(), || Refusal::Unacknowledged(ids.clone()))
        }
        EventKind::DoneReported => require(!has_failed_checkpoint, || Refusal::Failing),
        EventKind::ReviewRequested => {
            require(!has_failed_checkpoint, || Refusal::Failing)?;
            let texts: Vec<_> = unread()
                .map(|direction| format!("{}: {:.300}", direction.id, direction.text))
                .collect();
            require(texts.is_empty(), || Refusal::UnreadDirections(texts.clone()))
        }
        EventKind::Closed => require(ticket.failing.is_none(), || Refusal::Failing),
        _ => Ok(()),
    }
}

fn check_holder(ticket: &Ticket, event: &Event) -> Result<(), Refusal> {
    match &ticket.owner {
        Some(holder) if event.by.as_ref() != Some(holder) => {
            Err(Refusal::NotHolder(holder.clone()))
        }
        _ => Ok(()),
    }
}
