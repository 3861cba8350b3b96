//! One ticket in the hands of a run, and how its moves are recorded.

use super::answers::ANSWERED;
use super::naming::slug_in;
use super::progress::Progress;
use super::{Cast, RunContext, RunError, Update};
use crate::git::{CommitId, GitError};
use crate::process::Run;
use crate::secrets::redact;
use crate::tasks::Milestone;
use crate::tasks::{
    self, Actor, Change, EventKind, Request, TaskError, TestRun, Ticket, TicketId, TicketStatus,
};

/// With its reason, this must fit in one event.
const FEEDBACK_BYTES: usize = 48 << 10;
const LEAST_LEASE_SECONDS: u64 = 4 * 3600;

pub(super) struct Job<'a> {
    pub context: &'a RunContext<'a>,
    pub id: TicketId,
    pub branch: String,
    pub cast: Cast,
}

impl<'a> Job<'a> {
    pub fn resume(context: &'a RunContext<'a>, ticket: &Ticket, cast: Cast) -> Self {
        Self {
            context,
            id: ticket.id.clone(),
            branch: ticket.run.as_ref().map(|run| run.branch.to_string()).unwrap_or_default(),
            cast,
        }
    }

    /// Claims a ticket, unless an earlier run did. One that is blocked has had its answer.
    pub fn take_up(context: &'a RunContext<'a>, ticket: &Ticket) -> Result<Self, RunError> {
        let tickets = context.runner.tasks.tickets()?;
        let cast = Cast::of(context.runner, tickets.settings.preset, ticket);
        let mut job = Self::resume(context, ticket, cast);
        if ticket.status == TicketStatus::Blocked {
            job.make_move(EventKind::Unblocked, Request::noted(&job.cast.worker, ANSWERED))?;
        }
        if ticket.status != TicketStatus::Todo {
            return Ok(job);
        }
        if !context.is_ours(ticket) {
            job.branch = context.workshop.new_branch(ticket, &tickets)?;
        }
        let lease = LEAST_LEASE_SECONDS.max(context.runner.timeout.as_secs().saturating_mul(2));
        let run = tasks::Run {
            runner: context.workshop.id.clone(),
            branch: job.branch.parse().map_err(GitError::from)?,
            base: Some(context.workshop.base()?),
        };
        let claim = Change::Claimed {
            lease_seconds: Some(lease.try_into().unwrap_or(u32::MAX)),
            run: Some(run.into()),
        };
        let mut request = Request::from(&job.cast.worker);
        request.note =
            context.workshop.baseline().map(|baseline| format!("baseline: {}", baseline.reason));
        job.record(claim, request).map(|()| job)
    }

    pub fn slug(&self) -> &str {
        slug_in(&self.branch)
    }

    pub fn progress(&self) -> Result<Progress, RunError> {
        let tasks = &self.context.runner.tasks;
        let ticket = tasks
            .tickets()?
            .get(&self.id)
            .cloned()
            .ok_or_else(|| TaskError::Unknown(self.id.clone()))?;
        Ok(Progress {
            ticket,
            events: tasks.log(Some(&self.id))?,
            plans: self.context.runner.plans,
        })
    }

    pub fn make_move(&self, kind: EventKind, request: impl Into<Request>) -> Result<(), RunError> {
        self.record(Change::plain(kind), request.into())
    }

    pub fn record(&self, change: Change, request: Request) -> Result<(), RunError> {
        if matches!(change, Change::Changes | Change::QaFailed | Change::Blocked) {
            (self.context.tell)(Update::Setback(
                self.id.clone(),
                redact(request.note.as_deref().unwrap_or_default()),
            ));
        }
        Ok(self.context.runner.tasks.apply(&self.id, change, request).map(drop)?)
    }

    pub fn reach(
        &self,
        milestone: Milestone,
        note: Option<String>,
        run: Option<TestRun>,
    ) -> Result<(), RunError> {
        let mut request = Request::from(&self.cast.integrator);
        request.note = note;
        self.record(
            Change::Progressed { milestone: Some(milestone), run: run.map(Box::new) },
            request,
        )
    }

    /// Records a milestone with the words or the document that go with it.
    pub fn reach_with(&self, milestone: Milestone, request: Request) -> Result<(), RunError> {
        self.record(Change::Progressed { milestone: Some(milestone), run: None }, request)
    }

    /// An interrupted command proves nothing, so nothing is recorded of it.
    pub fn block(&self, reason: &str, output: &str) -> Result<(), RunError> {
        if self.context.runner.is_interrupted() {
            return Ok(());
        }
        self.make_move(EventKind::Blocked, explained(&self.cast.worker, reason, output))
    }

    pub fn has_moved(&self, ticket: &Ticket) -> Result<bool, RunError> {
        let Some(work) = ticket.work().filter(|_| !ticket.is_static_only()) else {
            return Ok(true);
        };
        Ok(self.tip()?.as_ref() != Some(&work.commit))
    }

    /// Where its branch stands.
    pub fn tip(&self) -> Result<Option<CommitId>, GitError> {
        self.context.workshop.branch_tip(&self.branch)
    }

    pub fn holds(&self, ticket: &Ticket) -> bool {
        self.context.is_ours(ticket) && ticket.owner.as_ref() == Some(&self.cast.worker)
    }
}

pub(super) fn feedback(run: &Run) -> String {
    run.ending(usize::MAX, FEEDBACK_BYTES)
}

pub(super) fn explained(by: &Actor, reason: &str, output: &str) -> Request {
    let output = &output[..output.floor_char_boundary(FEEDBACK_BYTES)];
    Request {
        output: (!output.is_empty()).then(|| output.to_owned()),
        ..Request::noted(by, reason)
    }
}
