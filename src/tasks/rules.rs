//! Decides whether an event may be recorded. No disk, no clock.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{
    Actor, Event, EventKind, IterationRefusal, Preset, Provenance, Stage, Ticket, TicketId,
    TicketStatus, Tickets,
};

/// Why an event may not be recorded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum Refusal {
    #[error("there is no such ticket")]
    UnknownTicket,
    #[error("that id is taken")]
    DuplicateId,
    #[error("a ticket needs a title")]
    NoTitle,
    #[error("it is {0}")]
    WrongStatus(TicketStatus),
    #[error("{holder} holds it until {}", .until.format("%F %R UTC"))]
    Held { holder: Actor, until: DateTime<Utc> },
    #[error("{0} no longer holds it: another actor has taken it over")]
    Ousted(Actor),
    #[error("it depends on {0}, which is {1} and not yet merged")]
    Waiting(TicketId, TicketStatus),
    #[error("it depends on {0}, which does not exist")]
    MissingDependency(TicketId),
    #[error("a ticket cannot depend on itself")]
    SelfDependency,
    #[error("{0} already depends on it, so that would be a cycle")]
    CyclicDependency(TicketId),
    #[error("a report that it is done already awaits a verdict")]
    AlreadyReported,
    #[error("nobody has reported it done")]
    NotReported,
    #[error("its work is not verified")]
    Unverified,
    #[error("{0} worked on it, so another actor must do this")]
    SelfReview(Actor),
    #[error("no non-worker has approved its present work")]
    NoApproval,
    #[error("it has not passed QA")]
    NoQa,
    #[error("it has already passed QA")]
    AlreadyPassed,
    #[error("it is static only: its tests never ran")]
    StaticOnly,
    #[error("its tests ran, so there is nothing to waive")]
    NothingToWaive,
    #[error("a waiver needs a reason")]
    NoReason,
    #[error("no new owner is named")]
    NoOwner,
    #[error("only these roles may: {0}")]
    Role(String),
    #[error("{0} is not on the roster")]
    NotOnRoster(Actor),
    #[error("branch {branch} has moved since {commit:.10} was verified, which voids the verdict")]
    StaleVerdict { branch: String, commit: String },
    #[error("commit {commit:.10} is not on {branch}")]
    NotIntegrated { commit: String, branch: String },
    #[error("commit {0:.10} is not the verified work, squashed or rebased")]
    NotTheWork(String),
    #[error("its last verification failed")]
    Failing,
    #[error("only {0}, who holds it, may")]
    NotHolder(Actor),
    #[error("its holder has not acknowledged {}", .0.join(", "))]
    Unacknowledged(Vec<String>),
    #[error("it has no direction {0}")]
    UnknownDirection(String),
    #[error("that needs {0}")]
    Lacks(String),
    #[error("{0}")]
    Iteration(IterationRefusal),
    #[error("batches need the preset `batches`")]
    NoBatches,
    #[error("{0} is no batch")]
    NoBatch(TicketId),
    #[error("that is not done to a batch")]
    NotForBatches,
    #[error("it belongs to no batch")]
    Unbatched,
    #[error("batch {0} is at the stage {1}")]
    WrongStage(TicketId, Stage),
    #[error("{0} is the active batch, and there can be only one")]
    OtherBatchActive(TicketId),
    #[error("{0} is being worked on, and only one task can be")]
    OtherTaskWorking(TicketId),
    #[error("it has no estimate")]
    NoEstimate,
    #[error("the roadmap is at its limit of {0}")]
    RoadmapFull(u32),
    #[error("it has no task that is not cancelled")]
    NoTasks,
    #[error("its task {0} is {1}")]
    TaskUnfinished(TicketId, TicketStatus),
}

/// What stands behind a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Backing {
    /// The actor's word, or a command of the actor's choosing.
    Asserted,
    /// The test command that the integration branch configures.
    ConfiguredRun,
    /// It is the report that asking for a verdict implies.
    Implied,
}

pub(super) fn require(holds: bool, otherwise: impl FnOnce() -> Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(otherwise()) }
}

impl Tickets {
    /// The events to record for a request: itself, and any that follow from it.
    pub(super) fn decide(&self, event: Event, backing: Backing) -> Result<Vec<Event>, Refusal> {
        self.check_sequence(&event)?;
        self.check_content(&event)?;
        self.check_batches(&event)?;
        let Some(ticket) = self.get(&event.ticket) else {
            return Ok(vec![event]);
        };
        self.check_actor(ticket, &event, backing)?;
        ticket.check_steering(&event, backing)?;
        // One may have been added, or reopened, since the claim.
        if event.kind == EventKind::Merged {
            self.check_dependencies_met(ticket)?;
        }
        let is_last_round =
            event.kind == EventKind::Changes && ticket.cycles + 1 >= ticket.cycle_cap;
        let reason =
            super::Detail::note(format!("review sent it back {} times", ticket.cycles + 1));
        let block = is_last_round.then(|| Event {
            kind: EventKind::Blocked,
            detail: reason,
            idempotency_key: None,
            ..event.clone()
        });
        let for_tasks = self.consequences(ticket, &event);
        Ok([event].into_iter().chain(block).chain(for_tasks).collect())
    }

    /// The moves that could be made now, by this actor or, with `None`, by someone.
    pub fn legal_moves(
        &self,
        id: &TicketId,
        by: Option<&Actor>,
        now: DateTime<Utc>,
    ) -> Vec<EventKind> {
        let is_legal = |&kind: &EventKind| {
            let event = Event {
                ts: Some(now),
                ticket: id.clone(),
                kind,
                by: by.cloned(),
                detail: Default::default(),
                provenance: Provenance::Cli,
                idempotency_key: None,
            };
            self.check_sequence(&event).is_ok()
                && matches!(self.check_batches(&event), Ok(()) | Err(Refusal::Lacks(_)))
                && self.get(id).is_some_and(|ticket| {
                    self.check_actor(ticket, &event, Backing::Asserted)
                        .and(ticket.check_steering(&event, Backing::Asserted))
                        .is_ok()
                })
        };
        EventKind::ALL.iter().copied().filter(|kind| kind.is_move()).filter(is_legal).collect()
    }

    /// The gates that any journal must respect, whichever tool wrote it.
    pub(super) fn check_sequence(&self, event: &Event) -> Result<(), Refusal> {
        use {EventKind::*, TicketStatus as Status};
        let Some(ticket) = self.get(&event.ticket) else {
            return require(event.kind == Created, || Refusal::UnknownTicket);
        };
        if ticket.as_batch.is_some() {
            return ticket.check_stage(event.kind);
        }
        let is_ungated = !self.settings.preset.reviews_tickets();
        let from = |statuses: &[Status]| {
            require(statuses.contains(&ticket.status), || Refusal::WrongStatus(ticket.status))
        };
        let verified = || require(ticket.verification.is_some(), || Refusal::Unverified);
        match event.kind {
            Created => Err(Refusal::DuplicateId),
            Claimed => from(&[Status::Todo, Status::InProgress])
                .and_then(|()| self.check_dependencies_met(ticket)),
            Released => from(&[Status::InProgress]),
            Assigned => from(&[Status::Todo, Status::InProgress, Status::Review, Status::Blocked]),
            DoneReported => from(&[Status::InProgress])
                .and(require(!ticket.pending, || Refusal::AlreadyReported)),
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
                from(&[Status::Review]).and(self.check_not_worker(ticket, event.by.as_ref()))
            }
            Merged => {
                let is_approved =
                    is_ungated || ticket.approvals.iter().any(|by| !ticket.is_worker(by));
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
            Waived => from(&[Status::Review, Status::Qa])
                .and(require(ticket.is_static_only(), || Refusal::NothingToWaive)),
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

    fn check_not_worker(&self, ticket: &Ticket, actor: Option<&Actor>) -> Result<(), Refusal> {
        let worker =
            actor.filter(|actor| self.settings.preset != Preset::Solo && ticket.is_worker(actor));
        worker.map_or(Ok(()), |worker| Err(Refusal::SelfReview(worker.clone())))
    }

    /// What a new event says, apart from who says it and when.
    fn check_content(&self, event: &Event) -> Result<(), Refusal> {
        let (kind, detail) = (event.kind, &event.detail);
        let is_blank = |text: &Option<String>| text.as_ref().map(|text| text.trim().is_empty());
        require(!is_blank(&detail.title).unwrap_or(kind == EventKind::Created), || {
            Refusal::NoTitle
        })?;
        require(kind != EventKind::Waived || is_blank(&detail.note) == Some(false), || {
            Refusal::NoReason
        })?;
        require(kind != EventKind::Assigned || detail.addressee().is_some(), || Refusal::NoOwner)?;
        require(
            !matches!(kind, EventKind::Steered | EventKind::Checkpointed)
                || is_blank(&detail.note) == Some(false),
            || Refusal::Lacks("some text".to_owned()),
        )?;
        let owner = match kind {
            EventKind::Assigned => detail.addressee(),
            EventKind::Claimed => event.by.clone(),
            _ => detail.owner.clone(),
        };
        if let Some((owner, roster)) = owner.zip(self.settings.preset.roster()) {
            require(roster.contains(&owner.as_str()), || Refusal::NotOnRoster(owner))?;
        }
        for dependency in detail.depends_on.iter().flatten() {
            require(*dependency != event.ticket, || Refusal::SelfDependency)?;
            require(self.status(dependency).is_some(), || {
                Refusal::MissingDependency(dependency.clone())
            })?;
        }
        let closing = detail
            .depends_on
            .as_ref()
            .and_then(|dependencies| self.first_leading_to(dependencies, &event.ticket));
        closing.map_or(Ok(()), |dependency| Err(Refusal::CyclicDependency(dependency.clone())))
    }

    /// Leases, rights, and who may judge.
    fn check_actor(&self, ticket: &Ticket, event: &Event, backing: Backing) -> Result<(), Refusal> {
        use EventKind::*;
        let (by, preset) = (event.by.as_ref(), self.settings.preset);
        let live_lease =
            ticket.lease_ends().filter(|&until| Some(until) > event.ts).zip(ticket.owner.clone());
        if let Some((until, holder)) = live_lease {
            // Names can be shared, so even the holder's own cannot claim it again.
            let is_intrusion = event.kind == Claimed
                || event.kind == Released && by.is_some_and(|by| *by != holder);
            require(!is_intrusion, || Refusal::Held { holder, until })?;
        }
        let Some(by) = by else { return Ok(()) };
        require(
            event.kind == Claimed
                || ticket.status == TicketStatus::Todo
                || !ticket.ousted.contains(by),
            || Refusal::Ousted(by.clone()),
        )?;
        if let Some(roles) = preset.roles_for(event.kind) {
            require(roles.contains(&by.as_str()), || Refusal::Role(roles.join(", ")))?;
        }
        match event.kind {
            Verified | VerifiedStatic
                if backing == Backing::ConfiguredRun && preset != Preset::AppTeam =>
            {
                Ok(())
            }
            Verified | VerifiedStatic | Started | Changes | QaPassed | Waived => {
                self.check_not_worker(ticket, Some(by))
            }
            ReviewRequested => self.check_not_worker(ticket, event.detail.addressee().as_ref()),
            _ => Ok(()),
        }
    }
}
