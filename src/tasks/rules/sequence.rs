//! The order of events, which every journal must respect, whichever tool or version wrote it.

use super::require;
use crate::tasks::{
    Actor, Change, Event, EventKind, Preset, Refusal, Ticket, TicketId, TicketStatus, Tickets,
};

impl Tickets {
    pub(crate) fn check_sequence(&self, event: &Event) -> Result<(), Refusal> {
        use {EventKind::*, TicketStatus as Status};
        let Some(ticket) = self.get(&event.ticket) else {
            return require(event.kind() == Created, || Refusal::UnknownTicket);
        };
        if ticket.as_batch.is_some() {
            return ticket.check_stage(event.kind());
        }
        let is_ungated = !self.settings.preset.reviews_tickets();
        let from = |statuses: &[Status]| {
            require(statuses.contains(&ticket.status), || Refusal::WrongStatus(ticket.status))
        };
        let verified = || require(ticket.verification.is_some(), || Refusal::Unverified);
        match event.kind() {
            Created => Err(Refusal::DuplicateId),
            Claimed => from(&[Status::Todo, Status::InProgress])
                .and_then(|()| self.check_dependencies_met(ticket)),
            Released => from(&[Status::InProgress]),
            Assigned => from(&[Status::Todo, Status::InProgress, Status::Review, Status::Blocked]),
            DoneReported => from(&[Status::InProgress])
                .and(require(!ticket.pending, || Refusal::AlreadyReported)),
            // After a rewrite of history, the tests can be shown to pass again.
            Verified if ticket.status == Status::Done => Ok(()),
            Verified | VerifiedStatic | Rejected => {
                from(&[Status::InProgress, Status::Review, Status::Qa])?;
                // A verdict may be renewed, as when there are new commits or the tests can run at
                // last.
                require(
                    ticket.pending || ticket.verification.is_some() || ticket.status == Status::Qa,
                    || Refusal::NotReported,
                )
            }
            ReviewRequested => from(&[Status::InProgress]).and(verified()),
            Started | Changes => from(&[Status::Review]),
            Approved => {
                from(&[Status::Review]).and(self.check_not_holder(ticket, event.by.as_ref()))
            }
            Merged => {
                let is_approved = is_ungated
                    || ticket
                        .approvals
                        .iter()
                        .chain(&ticket.void_approvals)
                        .any(|by| !ticket.has_held(by));
                require(
                    is_approved
                        || ticket.status != Status::InProgress && ticket.status != Status::Review,
                    || Refusal::NoApproval,
                )?;
                from(&[Status::Review]).and(verified())
            }
            QaPassed => {
                from(&[Status::Qa]).and(require(!ticket.qa_passed, || Refusal::AlreadyPassed))
            }
            QaFailed => from(&[Status::Qa]),
            Closed if ticket.is_bare_epic() => self.check_epic_finished(ticket),
            Closed => {
                from(if is_ungated {
                    &[Status::InProgress, Status::Review, Status::Qa]
                } else {
                    &[Status::Qa]
                })?;
                require(!ticket.is_static_only(), || Refusal::StaticOnly)?;
                require(is_ungated || ticket.qa_passed, || Refusal::NoQa)
            }
            Blocked => from(&[Status::Todo, Status::InProgress, Status::Review, Status::Qa]),
            Unblocked => from(&[Status::Blocked]),
            Waived => from(&[Status::Review, Status::Qa, Status::Done, Status::Cancelled]),
            Cancelled => {
                require(!ticket.status.is_finished(), || Refusal::WrongStatus(ticket.status))
            }
            Reopened => from(&[Status::Done, Status::Cancelled]),
            Roadmapped => Err(Refusal::NoBatch(ticket.id.clone())),
            Steered | Acknowledged => {
                require(!ticket.status.is_finished(), || Refusal::WrongStatus(ticket.status))
            }
            Checkpointed => from(&[Status::InProgress]),
            Progressed => Ok(()),
            Corrected if matches!(&event.change, Change::Corrected(fields) if fields.has_only_labels()) => {
                Ok(())
            }
            Corrected => {
                require(ticket.status != Status::Qa, || Refusal::WrongStatus(ticket.status))
            }
        }
    }

    /// The first dependency that an unfinished ticket still waits for.
    pub fn awaited_by<'a>(&self, ticket: &'a Ticket) -> Option<&'a TicketId> {
        let is_unmet = |id: &&TicketId| !self.status(id).is_some_and(TicketStatus::is_merged);
        ticket.depends_on.iter().find(is_unmet).filter(|_| !ticket.status.is_finished())
    }

    pub(super) fn check_dependencies_met(&self, ticket: &Ticket) -> Result<(), Refusal> {
        ticket.depends_on.iter().try_for_each(|id| match self.status(id) {
            Some(status) => require(status.is_merged(), || Refusal::Waiting(id.clone(), status)),
            None => Err(Refusal::MissingDependency(id.clone())),
        })
    }

    fn check_not_holder(&self, ticket: &Ticket, actor: Option<&Actor>) -> Result<(), Refusal> {
        let worker =
            actor.filter(|actor| self.settings.preset != Preset::Solo && ticket.has_held(actor));
        worker.map_or(Ok(()), |worker| Err(Refusal::SelfReview(worker.clone())))
    }
}
