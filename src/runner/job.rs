//! Takes one ticket from its claim to its close, one recorded step at a time.

use super::progress::Progress;
use super::queue::slug_of;
use super::{Cast, Phase, RunError, Shift, Update};
use crate::git::{CommitId, Git, GitError};
use crate::process::Run;
use crate::secrets::redact;
use crate::tasks::Milestone;
use crate::tasks::{
    self, Actor, Change, EventKind, Request, TaskError, TestRun, Ticket, TicketId, TicketStatus,
};

const BRANCH_PREFIX: &str = "task/";
/// With its reason, this must fit in one event.
const FEEDBACK_BYTES: usize = 48 << 10;
const LEAST_LEASE_SECONDS: u64 = 4 * 3600;

pub(super) struct Job<'a> {
    pub shift: &'a Shift<'a>,
    pub id: TicketId,
    pub branch: String,
    pub cast: Cast,
}

/// The name of a ticket's worktree and worklog. It comes from the journal, which others can write.
pub(super) fn slug_in(branch: &str) -> &str {
    let is_safe = |slug: &&str| {
        !slug.is_empty() && slug.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    branch.strip_prefix(BRANCH_PREFIX).filter(is_safe).unwrap_or("unnamed")
}

impl<'a> Job<'a> {
    pub fn resume(shift: &'a Shift<'a>, ticket: &Ticket, cast: Cast) -> Self {
        Self {
            shift,
            id: ticket.id.clone(),
            branch: ticket.run.as_ref().map(|run| run.branch.to_string()).unwrap_or_default(),
            cast,
        }
    }

    /// Claims a ticket, unless an earlier run did.
    pub fn take_up(shift: &'a Shift<'a>, ticket: &Ticket) -> Result<Self, RunError> {
        let tickets = shift.runner.tasks.tickets()?;
        let mut job =
            Self::resume(shift, ticket, Cast::of(shift.runner, tickets.settings.preset, ticket));
        if ticket.status != TicketStatus::Todo {
            return Ok(job);
        }
        if !shift.is_ours(ticket) {
            let (name, git) =
                (format!("{BRANCH_PREFIX}{}", slug_of(ticket)), Git(&shift.workshop.repository));
            for number in 1.. {
                job.branch = if number == 1 { name.clone() } else { format!("{name}-{number}") };
                let is_used = tickets.iter().any(|other| {
                    other.run.as_ref().is_some_and(|run| run.branch.as_str() == job.branch)
                });
                if !is_used && git.resolve(&format!("refs/heads/{}", job.branch))?.is_none() {
                    break;
                }
            }
        }
        let lease = LEAST_LEASE_SECONDS.max(shift.runner.timeout.as_secs().saturating_mul(2));
        let run = tasks::Run {
            runner: shift.workshop.id.clone(),
            branch: job.branch.parse().map_err(GitError::from)?,
            base: shift.workshop.target_tip()?,
        };
        let claim = Change::Claimed {
            lease_seconds: Some(lease.try_into().unwrap_or(u32::MAX)),
            run: Some(run.into()),
        };
        let mut request = Request::from(&job.cast.worker);
        request.note =
            shift.workshop.baseline.get().map(|baseline| format!("baseline: {}", baseline.reason));
        job.record(claim, request).map(|()| job)
    }

    pub fn slug(&self) -> &str {
        slug_in(&self.branch)
    }

    pub fn progress(&self) -> Result<Progress, RunError> {
        let tasks = &self.shift.runner.tasks;
        let ticket = tasks
            .tickets()?
            .get(&self.id)
            .cloned()
            .ok_or_else(|| TaskError::Unknown(self.id.clone()))?;
        Ok(Progress { ticket, events: tasks.log(Some(&self.id))? })
    }

    /// Returns the phase in which it stopped.
    pub fn finish(self) -> Result<Phase, RunError> {
        let runner = self.shift.runner;
        let mut told = None;
        loop {
            let progress = self.progress()?;
            let (phase, ticket) = (progress.phase(), &progress.ticket);
            if !self.holds(ticket) || runner.is_interrupted() && phase != Phase::Done {
                return Ok(Phase::Dropped);
            }
            if told.replace(phase) != Some(phase) {
                (self.shift.tell)(Update::Entered(self.id.clone(), phase));
            }
            if Phase::is_final_for(ticket) {
                return self.settle().map(|()| phase);
            }
            self.shift.views.write_ticket(self.shift, &progress);
            self.notify(&progress)?;
            match phase {
                _ if runner.leaves_to_person(ticket) => {
                    for loss in ticket.losses() {
                        (self.shift.tell)(Update::Warning(format!(
                            "{} needs a person's review: {loss}",
                            self.id
                        )));
                    }
                    return Ok(phase);
                }
                Phase::Implementing => self.implement(&progress),
                Phase::Verifying | Phase::Reviewing | Phase::QaRunning | Phase::ReadyToMerge
                    if ticket.unread_directions().next().is_some() =>
                {
                    self.find_fault("there are new directions from the team", String::new())
                }
                Phase::Verifying => self.verify(),
                Phase::Reviewing | Phase::QaRunning | Phase::ReadyToMerge
                    if self.has_moved(ticket)? =>
                {
                    self.verify()
                }
                Phase::Reviewing if ticket.status == TicketStatus::InProgress => {
                    self.make_move(EventKind::ReviewRequested, &self.cast.worker)
                }
                Phase::Reviewing | Phase::QaRunning => self.judge(&progress),
                Phase::ReadyToMerge => self.merge(&progress),
                Phase::Merged if ticket.is_static_only() => {
                    self.block("its tests could not run on the merge", "")
                }
                Phase::Merged if ticket.qa_passed => {
                    self.make_move(EventKind::Closed, &self.cast.integrator)
                }
                Phase::Merged if progress.reached(Milestone::HoldoutPassed).is_none() => {
                    self.judge(&progress)
                }
                Phase::Merged => self.make_move(
                    EventKind::QaPassed,
                    Request::noted(&self.cast.tester, "holdout QA passed"),
                ),
                Phase::Done | Phase::Blocked | Phase::Dropped => return Ok(phase),
            }?;
        }
    }

    pub fn make_move(&self, kind: EventKind, request: impl Into<Request>) -> Result<(), RunError> {
        self.record(Change::plain(kind), request.into())
    }

    pub fn record(&self, change: Change, request: Request) -> Result<(), RunError> {
        if matches!(change, Change::Changes | Change::QaFailed | Change::Blocked) {
            (self.shift.tell)(Update::Setback(
                self.id.clone(),
                redact(request.note.as_deref().unwrap_or_default()),
            ));
        }
        Ok(self.shift.runner.tasks.apply(&self.id, change, request).map(drop)?)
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

    /// An interrupted command proves nothing, so nothing is recorded of it.
    pub fn block(&self, reason: &str, output: &str) -> Result<(), RunError> {
        if self.shift.runner.is_interrupted() {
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
        Git(&self.shift.workshop.repository).resolve(&format!("refs/heads/{}", self.branch))
    }

    pub fn holds(&self, ticket: &Ticket) -> bool {
        self.shift.is_ours(ticket) && ticket.owner.as_ref() == Some(&self.cast.worker)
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
