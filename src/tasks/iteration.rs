//! The one open iteration, and the lease of its one writer.

use chrono::{DateTime, SubsecRound, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::names::vocabulary;
use super::record::Record;
use super::sharing::Decision;
use super::{Actor, Detail, Preset, Stage, TaskBoard, TaskError, TicketId, Tickets};
use crate::git::Git;

const DEFAULT_LEASE_SECONDS: u32 = 12 * 3600;

/// A stretch of work on one branch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Iteration {
    /// What it is called, if anything.
    pub name: Option<String>,
    /// The branch that its work goes on.
    pub branch: Option<String>,
    /// The only actor who may work, until the lease ends.
    pub writer: Option<Actor>,
    /// When another actor may take over.
    pub lease_ends: DateTime<Utc>,
}

/// Why the state of the iteration forbids something.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[expect(missing_docs, reason = "each message says it")]
pub enum IterationRefusal {
    #[error("iterations need the preset `batches`")]
    OtherPreset,
    #[error("no iteration is open")]
    NoneOpen,
    #[error("an iteration is open already, and there can be only one")]
    AlreadyOpen,
    #[error("{writer} holds the writer's lease until {}", .until.format("%F %R UTC"))]
    Leased { writer: Actor, until: DateTime<Utc> },
    #[error("the writer's lease has lapsed")]
    Lapsed,
    #[error("batch {0} is at the stage {1}")]
    Unsettled(TicketId, Stage),
}

vocabulary! {
    /// What happened to the iteration.
    Step, "a step" {
        Opened = "iteration_opened",
        Renewed = "iteration_renewed",
        Closed = "iteration_closed",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct IterationEvent {
    pub step: Step,
    pub by: Option<Actor>,
    pub ts: Option<DateTime<Utc>>,
    pub detail: Box<Detail>,
}

impl IterationEvent {
    pub fn apply(&self, open: &mut Option<Iteration>) {
        let lease =
            TimeDelta::seconds(self.detail.lease_seconds.unwrap_or(DEFAULT_LEASE_SECONDS).into());
        let (writer, lease_ends) = (
            self.by.clone(),
            self.ts.and_then(|ts| ts.checked_add_signed(lease)).unwrap_or_default(),
        );
        *open = match self.step {
            Step::Opened => Some(Iteration {
                name: self.detail.title.clone(),
                branch: self.detail.branch.clone(),
                writer,
                lease_ends,
            }),
            Step::Renewed => {
                open.take().map(|iteration| Iteration { writer, lease_ends, ..iteration })
            }
            Step::Closed => None,
        };
    }
}

impl Iteration {
    /// Whether this actor may write now. With `None`, whether someone may.
    pub(super) fn check_lease(
        &self,
        by: Option<&Actor>,
        now: Option<DateTime<Utc>>,
    ) -> Result<(), IterationRefusal> {
        match self.writer.clone().filter(|writer| by.is_some_and(|by| by != writer)) {
            _ if Some(self.lease_ends) <= now => Err(IterationRefusal::Lapsed),
            Some(writer) => Err(IterationRefusal::Leased { writer, until: self.lease_ends }),
            None => Ok(()),
        }
    }
}

impl Tickets {
    fn check_step(&self, event: &IterationEvent) -> Result<(), IterationRefusal> {
        let open = match (self.settings.preset, self.iteration(), event.step) {
            (Preset::Batches, None, Step::Opened) => return Ok(()),
            (Preset::Batches, None, _) => return Err(IterationRefusal::NoneOpen),
            (Preset::Batches, Some(_), Step::Opened) => return Err(IterationRefusal::AlreadyOpen),
            (Preset::Batches, Some(open), _) => open,
            _ => return Err(IterationRefusal::OtherPreset),
        };
        // A lapsed lease is anyone's to take.
        if let Err(refusal @ IterationRefusal::Leased { .. }) =
            open.check_lease(event.by.as_ref(), event.ts)
        {
            return Err(refusal);
        }
        let unsettled = self.batches().find(|(_, stage)| {
            event.step == Step::Closed && matches!(stage, Stage::Doing | Stage::Handover)
        });
        unsettled.map_or(Ok(()), |(batch, stage)| {
            Err(IterationRefusal::Unsettled(batch.id.clone(), stage))
        })
    }
}

impl TaskBoard {
    /// Opens the iteration, with `by` as its writer. Its branch is by default the checkout's.
    pub fn open_iteration(
        &self,
        by: &Actor,
        name: Option<String>,
        branch: Option<String>,
        lease_seconds: Option<u32>,
    ) -> Result<Option<Iteration>, TaskError> {
        let current = || {
            Git(self.project.work_tree()?)
                .text(&["symbolic-ref", "--quiet", "--short", "HEAD"])
                .ok()?
        };
        self.step(
            Step::Opened,
            by,
            Detail {
                title: name,
                branch: branch.or_else(current),
                lease_seconds,
                ..Detail::default()
            },
        )
    }

    /// Renews the writer's lease, or takes over one that has lapsed.
    pub fn renew_iteration(
        &self,
        by: &Actor,
        lease_seconds: Option<u32>,
    ) -> Result<Option<Iteration>, TaskError> {
        self.step(Step::Renewed, by, Detail { lease_seconds, ..Detail::default() })
    }

    /// Closes it, once no batch is being worked on or awaits review.
    pub fn close_iteration(&self, by: &Actor) -> Result<Option<Iteration>, TaskError> {
        self.step(Step::Closed, by, Detail::default())
    }

    fn step(&self, step: Step, by: &Actor, detail: Detail) -> Result<Option<Iteration>, TaskError> {
        let detail = detail.masked();
        let ((), tickets) = self.write(|tickets| {
            self.check_live(tickets)?;
            let event = IterationEvent {
                step,
                by: Some(by.clone()),
                ts: Some(Utc::now().trunc_subsecs(3)),
                detail: detail.clone().into(),
            };
            tickets.check_step(&event)?;
            Ok(Decision::new(vec![Record::Iteration(event)], ()))
        })?;
        Ok(tickets.iteration().cloned())
    }
}
