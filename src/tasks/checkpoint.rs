//! Directions for a ticket's holder, and the checkpoints at which they must have been read.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::moves::decide;
use super::rules::{Backing, require};
use super::{
    Actor, Check, Detail, Event, EventKind, Outcome, Recorded, Refusal, Request, TaskBoard,
    TaskError, TestStatus, Ticket, TicketId, Tickets, Verdict,
};
use crate::git::Git;

/// What someone wants a ticket's holder to do differently.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Direction {
    /// `steer-1`, `steer-2` and so on, within its ticket.
    pub id: String,
    /// When it was given.
    pub timestamp: Option<DateTime<Utc>>,
    /// Who gave it.
    pub source: Option<Actor>,
    /// What it says.
    pub text: String,
    /// Whether the holder has read it.
    pub acknowledged: bool,
}

/// One committed unit of work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// `checkpoint-` and its commit.
    pub id: String,
    /// When it was recorded.
    pub timestamp: Option<DateTime<Utc>>,
    /// What it does.
    pub summary: String,
    /// How many files its commit changed.
    pub files: u32,
    /// The first twelve digits of its commit.
    pub commit: String,
    /// How the tests went there.
    pub verification: TestStatus,
}

/// How a ticket's tests were last shown to fail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Failing {
    is_at_checkpoint: bool,
    command: Option<String>,
}

impl Ticket {
    /// Only a verdict, or a pass of the very command that failed, ends a failure.
    pub(super) fn note_tests(&mut self, event: &Event) {
        let (earlier, command) = (self.failing.take(), event.detail.command.clone());
        self.failing = match (event.kind, event.detail.verification) {
            (EventKind::Checkpointed, Some(TestStatus::Failed)) => {
                Some(Failing { is_at_checkpoint: true, command })
            }
            (EventKind::Checkpointed, Some(TestStatus::Passed)) => {
                earlier.filter(|failing| failing.command.is_some() && failing.command != command)
            }
            (EventKind::Rejected, _) => earlier
                .filter(|failing| failing.is_at_checkpoint || failing.command.is_some())
                .or(Some(Failing { is_at_checkpoint: false, command })),
            (EventKind::Verified, _) => None,
            _ => earlier,
        };
    }

    /// The directions that its holder has yet to acknowledge.
    pub fn unread_directions(&self) -> impl Iterator<Item = &Direction> {
        self.directions.iter().filter(|direction| !direction.acknowledged)
    }

    pub(super) fn steer(&mut self, event: &Event) {
        let (detail, text) = (&event.detail, event.detail.note.clone().unwrap_or_default());
        for direction in &mut self.directions {
            direction.acknowledged |=
                detail.directions.iter().flatten().any(|id| *id == direction.id);
        }
        if event.kind == EventKind::Steered {
            let id = format!("steer-{}", self.directions.len() + 1);
            self.directions.push(Direction {
                id,
                timestamp: event.ts,
                source: event.by.clone(),
                text,
                acknowledged: false,
            });
        } else if event.kind == EventKind::Checkpointed {
            let commit = format!("{:.12}", detail.commit.as_deref().unwrap_or_default());
            let (files, verification) =
                (detail.file_count.unwrap_or(0), detail.verification.unwrap_or(TestStatus::NotRun));
            self.checkpoint = Some(Checkpoint {
                id: format!("checkpoint-{commit}"),
                timestamp: event.ts,
                summary: text,
                files,
                commit,
                verification,
            });
        }
    }

    pub(super) fn check_steering(&self, event: &Event, backing: Backing) -> Result<(), Refusal> {
        let read = event.detail.directions.as_deref().unwrap_or_default();
        if let Some(unknown) =
            read.iter().find(|id| self.directions.iter().all(|direction| direction.id != **id))
        {
            return Err(Refusal::UnknownDirection(unknown.clone()));
        }
        let holder = self.owner.clone().filter(|holder| event.by.as_ref() != Some(holder));
        match event.kind {
            EventKind::Acknowledged => {
                holder.map_or(Ok(()), |holder| Err(Refusal::NotHolder(holder)))
            }
            EventKind::Checkpointed => {
                holder.map_or(Ok(()), |holder| Err(Refusal::NotHolder(holder)))?;
                let unread: Vec<_> = self
                    .unread_directions()
                    .map(|direction| direction.id.clone())
                    .filter(|id| !read.contains(id))
                    .collect();
                require(unread.is_empty(), || Refusal::Unacknowledged(unread.clone()))
            }
            // After a rejection, a new report is how a new verdict is asked for.
            EventKind::DoneReported | EventKind::ReviewRequested => require(
                backing == Backing::Implied
                    || self.failing.as_ref().is_none_or(|failing| !failing.is_at_checkpoint),
                || Refusal::Failing,
            ),
            // Nobody's word outweighs a run that failed.
            EventKind::Verified | EventKind::VerifiedStatic => require(
                backing == Backing::ConfiguredRun
                    || event.detail.commit.is_some()
                    || self.failing.as_ref().is_none_or(|failing| failing.command.is_none()),
                || Refusal::Failing,
            ),
            EventKind::Closed => require(self.failing.is_none(), || Refusal::Failing),
            _ => Ok(()),
        }
    }
}

impl TaskBoard {
    /// Records the checkout's commit as a unit of work, and acknowledges the `directions` in the
    /// request. With a check, whose branch is ignored, the tests are run at that commit first.
    pub fn checkpoint(
        &self,
        id: &TicketId,
        request: &Request,
        check: Option<&Check>,
    ) -> Result<(Recorded, Option<Outcome>), TaskError> {
        let events = |tickets: &Tickets, request: &Request| {
            decide(
                tickets,
                &request.clone().into_event(id, EventKind::Checkpointed)?,
                Backing::Asserted,
            )
        };
        // So as not to run a suite in vain.
        events(&self.tickets()?, request)?;
        let git = Git(self.git_work_tree()?);
        let commit =
            git.text(&["rev-parse", "--verify", "--quiet", "HEAD"])?.ok_or(TaskError::NoCommit)?;
        let changed = git.text(&[
            "diff-tree",
            "-r",
            "--root",
            "--no-commit-id",
            "--name-only",
            "--diff-merges=first-parent",
            &commit,
        ])?;
        let outcome = check
            .map(|check| self.run_tests(&Check { branch: commit.clone(), ..check.clone() }))
            .transpose()?
            .flatten();
        let verification = match outcome.as_ref().map(|outcome| outcome.verdict) {
            Some(Verdict::Verified) => TestStatus::Passed,
            Some(Verdict::Rejected | Verdict::Unknown) => TestStatus::Failed,
            Some(Verdict::Unrunnable) | None => TestStatus::NotRun,
        };
        let detail = Detail {
            commit: Some(commit),
            file_count: changed.and_then(|names| names.lines().count().try_into().ok()),
            verification: Some(verification),
            command: outcome.as_ref().and_then(|outcome| outcome.evidence.command.clone()),
            ..request.detail.clone()
        };
        let request = Request { detail, ..request.clone() };
        Ok((self.record(|tickets| Ok((id.clone(), events(tickets, &request)?)))?, outcome))
    }
}
