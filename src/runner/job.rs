//! Takes one ticket from its claim to its close, one recorded step at a time.

use super::progress::{Milestone, Progress};
use super::queue::slug_of;
use super::views::is_view;
use super::{Cast, Phase, RunError, Shift, Update};
use crate::article::redact;
use crate::git::Git;
use crate::process::{End, Run};
use crate::tasks::{
    Actor, Detail, EventKind, Outcome, Request, TaskError, Ticket, TicketId, TicketStatus, Verdict,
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
            branch: ticket.run.as_ref().map(|run| run.branch.clone()).unwrap_or_default(),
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
                let is_used = tickets
                    .iter()
                    .any(|other| other.run.as_ref().is_some_and(|run| run.branch == job.branch));
                if !is_used
                    && git
                        .text(&[
                            "rev-parse",
                            "--verify",
                            "--quiet",
                            &format!("refs/heads/{}", job.branch),
                        ])?
                        .is_none()
                {
                    break;
                }
            }
        }
        let lease = LEAST_LEASE_SECONDS.max(shift.runner.timeout.as_secs().saturating_mul(2));
        let claim = Detail {
            runner: Some(shift.workshop.id.clone()),
            branch: Some(job.branch.clone()),
            commit: Git(&shift.workshop.repository).commit(&shift.workshop.target)?,
            note: shift
                .workshop
                .baseline
                .get()
                .map(|outcome| format!("baseline: {}", outcome.reason)),
            lease_seconds: Some(lease.try_into().unwrap_or(u32::MAX)),
            ..Detail::default()
        };
        job.record(EventKind::Claimed, &job.cast.worker, claim).map(|()| job)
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
            if !self.shift.is_ours(ticket)
                || ticket.owner.as_ref() != Some(&self.cast.worker)
                || runner.is_interrupted() && phase != Phase::Done
            {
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
                _ if runner.reviewer.is_none() && Phase::awaits_judgement(ticket) => {
                    return Ok(phase);
                }
                Phase::Implementing => self.implement(&progress),
                Phase::Verifying => self.verify(),
                Phase::Reviewing | Phase::QaRunning | Phase::ReadyToMerge
                    if self.has_moved(ticket)? =>
                {
                    self.verify()
                }
                Phase::Reviewing if ticket.status == TicketStatus::InProgress => {
                    self.record(EventKind::ReviewRequested, &self.cast.worker, Detail::default())
                }
                Phase::Reviewing | Phase::QaRunning => self.judge(&progress),
                Phase::ReadyToMerge => self.merge(&progress),
                Phase::Merged if ticket.qa_passed => {
                    self.record(EventKind::Closed, &self.cast.integrator, Detail::default())
                }
                Phase::Merged => self.record(
                    EventKind::QaPassed,
                    &self.cast.tester,
                    Detail::note("holdout QA and the tests of the merged result passed"),
                ),
                Phase::Done | Phase::Blocked | Phase::Dropped => return Ok(phase),
            }?;
        }
    }

    pub fn record(&self, kind: EventKind, by: &Actor, detail: Detail) -> Result<(), RunError> {
        if matches!(kind, EventKind::Changes | EventKind::Blocked) {
            (self.shift.tell)(Update::Setback(
                self.id.clone(),
                redact(detail.note.as_deref().unwrap_or_default()),
            ));
        }
        Ok(self
            .shift
            .runner
            .tasks
            .make_move(&self.id, kind, &Request::new(by, detail))
            .map(drop)?)
    }

    pub fn reach(&self, milestone: Milestone, detail: Detail) -> Result<(), RunError> {
        self.record(
            EventKind::Progressed,
            &self.cast.integrator,
            Detail { phase: Some(milestone.to_string()), ..detail },
        )
    }

    /// An interrupted command proves nothing, so nothing is recorded of it.
    pub fn block(&self, reason: &str, output: &str) -> Result<(), RunError> {
        if self.shift.runner.is_interrupted() {
            return Ok(());
        }
        self.record(EventKind::Blocked, &self.cast.worker, explained(reason, output))
    }

    fn has_moved(&self, ticket: &Ticket) -> Result<bool, RunError> {
        let verified = ticket
            .verification
            .as_ref()
            .filter(|_| !ticket.is_static_only())
            .and_then(|verdict| verdict.commit.clone());
        Ok(verified.is_none()
            || Git(&self.shift.workshop.repository).commit(&self.branch)? != verified)
    }

    /// Runs an agent or a reviewer. Gives its exit code and output, unless that has settled the step.
    fn consult(
        &self,
        command: &str,
        progress: &Progress,
        by: &Actor,
        who: &str,
    ) -> Result<Option<(i32, String)>, RunError> {
        let tree = match self.shift.workshop.prepare(self.slug(), &self.branch)? {
            Ok(tree) => tree,
            Err(complaint) => {
                return self.block("its worktree could not be made", &complaint).map(|()| None);
            }
        };
        let (run, blocked) = self.ask(command, progress, by, &tree)?;
        let output = feedback(&run);
        match (run.end, blocked) {
            // It has moved the ticket itself, or someone else has.
            _ if self.progress()?.phase() != progress.phase() => Ok(()),
            (_, Some(reason)) => self.block(&format!("{who} said: {reason}"), &output),
            (End::Stopped, _) => self.block(
                &format!(
                    "{who} timed out after {}",
                    humantime::format_duration(self.shift.runner.timeout)
                ),
                &output,
            ),
            (End::Exited(code), None) => return Ok(Some((code, output))),
        }
        .map(|()| None)
    }

    fn implement(&self, progress: &Progress) -> Result<(), RunError> {
        let (runner, worker) = (self.shift.runner, &self.cast.worker);
        if let Some(last) = progress
            .setbacks()
            .next_back()
            .filter(|_| progress.setbacks().count() >= runner.attempts)
        {
            let Detail { note, output, .. } = &last.detail;
            let reason = format!(
                "every attempt failed ({}); the last: {:.300}",
                runner.attempts,
                note.as_deref().unwrap_or_default()
            );
            return self.block(&reason, output.as_deref().unwrap_or_default());
        }
        let Some((code, output)) = self.consult(&runner.agent, progress, worker, "the agent")?
        else {
            return Ok(());
        };
        let given: Vec<_> =
            progress.ticket.unread_directions().map(|direction| direction.id.clone()).collect();
        if !given.is_empty() {
            self.record(
                EventKind::Acknowledged,
                worker,
                Detail { directions: Some(given), ..Detail::default() },
            )?;
        }
        // A direction that came while it worked earns it another round.
        let now = self.progress()?.ticket;
        if now.unread_directions().next().is_some() {
            return Ok(());
        }
        let fault = if code == 0 {
            self.fault_in_worktree()?
        } else {
            Some(Outcome::rejecting(format!("the agent exited {code}"), output))
        };
        match fault {
            Some(fault) => self.reject(fault),
            // After a failed checkpoint, only a verdict lets it go on.
            None if now.checkpoint.is_some() => self.verify(),
            None => self.record(EventKind::DoneReported, worker, Detail::default()),
        }
    }

    fn fault_in_worktree(&self) -> Result<Option<Outcome>, RunError> {
        let workshop = &self.shift.workshop;
        let tree = workshop.worktree(self.slug());
        let range = format!("refs/heads/{}...refs/heads/{}", workshop.target, self.branch);
        let changed = Git(&workshop.repository)
            .text(&["diff", "--name-only", "-z", &range])?
            .unwrap_or_default();
        // New files may be no more than what the tests left, unless there is nothing else.
        let untracked =
            if changed.is_empty() { "--untracked-files=normal" } else { "--untracked-files=no" };
        let uncommitted = Git(&tree).text(&["status", "--short", untracked])?.unwrap_or_default();
        Ok(match changed.split('\0').find(|path| is_view(path, self.slug())) {
            Some(path) => Some(Outcome::rejecting(
                format!(
                    "the branch changes {path}, which only the runner writes; documents go in $DEV_BOARD_WORKLOG"
                ),
                String::new(),
            )),
            None => (!uncommitted.is_empty()).then(|| {
                Outcome::rejecting(
                    "some of the work is not committed",
                    format!("{uncommitted:.4000}"),
                )
            }),
        })
    }

    pub fn reject(&self, mut outcome: Outcome) -> Result<(), RunError> {
        (self.shift.tell)(Update::Setback(self.id.clone(), outcome.reason.clone()));
        outcome.verdict = Verdict::Rejected;
        outcome.evidence.commit = Git(&self.shift.workshop.repository).commit(&self.branch)?;
        match self.shift.runner.tasks.record_verdict(&self.id, &self.cast.verifier, &outcome)? {
            Some(_) => Ok(()),
            None => self.block(&outcome.reason, &outcome.output),
        }
    }

    fn verify(&self) -> Result<(), RunError> {
        let (runner, verifier) = (self.shift.runner, &self.cast.verifier);
        let outcome =
            runner.tasks.verify(&runner.check_of(&self.branch), Some((&self.id, verifier)))?;
        match outcome.verdict {
            _ if outcome.is_stopped => self.block(&outcome.reason, &outcome.output),
            Verdict::Verified => {
                Ok(runner.tasks.record_verdict(&self.id, verifier, &outcome).map(drop)?)
            }
            // The tests ran before this work, so it is the work that stops them.
            _ => self.reject(outcome),
        }
    }

    fn judge(&self, progress: &Progress) -> Result<(), RunError> {
        let is_review = progress.phase() == Phase::Reviewing;
        let (by, who) = if is_review {
            (&self.cast.reviewer, "the reviewer")
        } else {
            (&self.cast.tester, "holdout QA")
        };
        let Some(command) = &self.shift.runner.reviewer else {
            // A person has approved it, and will try it once it is merged.
            return self.merge(progress);
        };
        match self.consult(command, progress, by, who)? {
            None => Ok(()),
            Some((_, output)) if self.has_moved(&progress.ticket)? => {
                self.block(&format!("the branch changed while {who} was at work"), &output)
            }
            Some((0, _)) if is_review => self.record(EventKind::Approved, by, Detail::default()),
            Some((0, _)) => self.reach(Milestone::HoldoutPassed, Detail::default()),
            Some((1, output)) => self.record(
                EventKind::Changes,
                &self.cast.reviewer,
                explained(&format!("{who} asked for changes"), &output),
            ),
            Some((code, output)) => self.block(
                &format!(
                    "{who} exited {code}, which is neither approval nor a request for changes"
                ),
                &output,
            ),
        }
    }
}

pub(super) fn feedback(run: &Run) -> String {
    run.ending(usize::MAX, FEEDBACK_BYTES)
}

fn explained(reason: &str, output: &str) -> Detail {
    let output = &output[..output.floor_char_boundary(FEEDBACK_BYTES)];
    Detail { output: (!output.is_empty()).then(|| output.to_owned()), ..Detail::note(reason) }
}
