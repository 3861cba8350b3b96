//! The rules of the preset `batches`.
//!
//! A batch is a ticket that has tasks. It has the same events and statuses as any other, under
//! other names: it is started by a claim, handed over for review, and completed by closing.

use serde::{Deserialize, Serialize};

use super::names::vocabulary;
use super::rules::require;
use super::state::Row;
use super::{
    Actor, Detail, Event, EventKind, IterationRefusal, Preset, Refusal, Ticket, TicketId,
    TicketStatus, Tickets,
};
use crate::names::flatten;

const DEFAULT_ROADMAP_LIMIT: u32 = 5;

vocabulary! {
    /// Where a batch stands.
    Stage, "a stage" {
        /// It is wanted, and not yet committed to.
        Accepted = "accepted",
        /// It is estimated, and committed to.
        Roadmap = "roadmap",
        /// Its tasks are being worked on.
        Doing = "doing",
        /// It awaits review, or completion.
        Handover = "handover",
        /// It is reviewed and reported on.
        Completed = "completed",
        /// It cannot go on.
        Blocked = "blocked",
        /// It will not be done.
        Cancelled = "cancelled",
    }
}

/// What a batch has beyond any other ticket.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Batch {
    /// What came of it, once it is completed.
    pub report: Option<String>,
    /// The same, as a line for users.
    pub changelog: Option<String>,
    /// From being committed to until it starts or is cancelled, also while it is blocked.
    pub(super) is_on_roadmap: bool,
}

impl Batch {
    pub(super) fn apply(&mut self, event: &Event) {
        match event.kind {
            EventKind::Roadmapped => self.is_on_roadmap = true,
            EventKind::Claimed | EventKind::Cancelled => self.is_on_roadmap = false,
            EventKind::Closed => {
                (self.report, self.changelog) =
                    (event.detail.report.clone(), event.detail.changelog.clone())
            }
            _ => {}
        }
    }
}

impl Ticket {
    /// Its status as a batch, if it is one.
    pub fn stage(&self) -> Option<Stage> {
        Some(match (self.status, self.as_batch.as_ref()?.is_on_roadmap) {
            (TicketStatus::Todo, false) => Stage::Accepted,
            (TicketStatus::Todo, true) => Stage::Roadmap,
            (TicketStatus::InProgress, _) => Stage::Doing,
            (TicketStatus::Review | TicketStatus::Qa, _) => Stage::Handover,
            (TicketStatus::Done, _) => Stage::Completed,
            (TicketStatus::Blocked, _) => Stage::Blocked,
            (TicketStatus::Cancelled, _) => Stage::Cancelled,
        })
    }

    /// Whether a batch's stage allows an event.
    pub(super) fn check_stage(&self, kind: EventKind) -> Result<(), Refusal> {
        use {EventKind as Kind, Stage::*};
        let from: &[Stage] = match kind {
            Kind::Created => return Err(Refusal::DuplicateId),
            Kind::Roadmapped => &[Accepted],
            Kind::Claimed => &[Roadmap],
            Kind::ReviewRequested => &[Doing],
            Kind::Approved | Kind::Changes | Kind::Closed => &[Handover],
            Kind::Blocked => &[Accepted, Roadmap, Doing, Handover],
            Kind::Unblocked => &[Blocked],
            Kind::Cancelled | Kind::Corrected => &[Accepted, Roadmap, Doing, Handover, Blocked],
            _ => return Err(Refusal::NotForBatches),
        };
        self.is_at(from)
    }

    fn is_at(&self, stages: &[Stage]) -> Result<(), Refusal> {
        let stage = self.stage().ok_or_else(|| Refusal::NoBatch(self.id.clone()))?;
        require(stages.contains(&stage), || Refusal::WrongStage(self.id.clone(), stage))
    }
}

impl Tickets {
    /// Every batch with its stage, oldest first.
    pub fn batches(&self) -> impl Iterator<Item = (&Ticket, Stage)> {
        let places = self.rows().enumerate().filter(|(_, row)| row.is_batch);
        places.filter_map(|(place, _)| Some((self.at(place), self.at(place).stage()?)))
    }

    /// A batch's tasks, oldest first.
    pub fn tasks_of<'a>(&'a self, batch: &TicketId) -> impl Iterator<Item = &'a Ticket> {
        self.iter().filter(move |ticket| ticket.batch.as_ref() == Some(batch))
    }

    /// How many batches are on the roadmap, and how many may be.
    pub fn roadmap(&self) -> (usize, u32) {
        let on = self
            .batches()
            .filter(|(batch, _)| batch.as_batch.as_ref().is_some_and(|batch| batch.is_on_roadmap));
        (on.count(), self.settings.roadmap_limit.unwrap_or(DEFAULT_ROADMAP_LIMIT))
    }

    /// The batches, or else the tasks, that are in progress.
    pub(super) fn in_progress(&self, batches: bool) -> impl Iterator<Item = &TicketId> {
        self.rows()
            .filter(move |row| row.is_batch == batches && row.status == TicketStatus::InProgress)
            .map(|row| &row.id)
    }

    /// Always, under another preset.
    pub(super) fn is_in_active_batch(&self, row: &Row) -> bool {
        let batch = || self.status(self.get(&row.id)?.batch.as_ref()?);
        self.settings.preset != Preset::Batches || batch() == Some(TicketStatus::InProgress)
    }

    pub(super) fn worked_on(&self, batch: &Ticket, actor: &Actor) -> bool {
        batch.is_worker(actor) || self.tasks_of(&batch.id).any(|task| task.workers.contains(actor))
    }

    pub(super) fn check_batches(&self, event: &Event) -> Result<(), Refusal> {
        use EventKind::*;
        let (ticket, detail) = (self.get(&event.ticket), &event.detail);
        let is_batch =
            ticket.map_or(detail.is_batch == Some(true), |ticket| ticket.as_batch.is_some());
        if self.settings.preset != Preset::Batches {
            return require(
                detail.batch.is_none() && !(is_batch && event.kind != Cancelled),
                || Refusal::NoBatches,
            );
        }
        let iteration = self.iteration().ok_or(Refusal::Iteration(IterationRefusal::NoneOpen))?;
        if matches!(event.kind, Claimed | DoneReported | Checkpointed | ReviewRequested | Merged)
            || event.kind == Closed && !is_batch
        {
            iteration.check_lease(event.by.as_ref(), event.ts).map_err(Refusal::Iteration)?;
        }
        // What is under review, or reported on, must stay as it was.
        let changes_tasks = matches!(event.kind, Corrected | Reopened);
        for id in detail
            .batch
            .iter()
            .chain(ticket.and_then(|ticket| ticket.batch.as_ref()).filter(|_| changes_tasks))
        {
            require(!is_batch, || Refusal::NotForBatches)?;
            let batch = self.get(id).ok_or_else(|| Refusal::NoBatch(id.clone()))?;
            batch.is_at(&[Stage::Accepted, Stage::Roadmap, Stage::Doing, Stage::Blocked])?;
            require(
                batch.before_blocking != TicketStatus::Review
                    || batch.status != TicketStatus::Blocked,
                || Refusal::WrongStage(id.clone(), Stage::Handover),
            )?;
        }
        let Some(ticket) = ticket else { return Ok(()) };

        let mut after = ticket.clone();
        after.apply(event, Preset::Batches);
        let begins = after.status == TicketStatus::InProgress && ticket.status != after.status;
        let is_moved_in = after.status == TicketStatus::InProgress && after.batch != ticket.batch;
        match self.in_progress(is_batch).next().filter(|_| begins).cloned() {
            Some(other) if is_batch => Err(Refusal::OtherBatchActive(other)),
            Some(other) => Err(Refusal::OtherTaskWorking(other)),
            None if is_batch => self.check_batch(ticket, event),
            None if event.kind == Cancelled => {
                require(ticket.status != TicketStatus::InProgress, || {
                    Refusal::WrongStatus(ticket.status)
                })
            }
            None if is_moved_in || begins || matches!(event.kind, Claimed | Closed) => after
                .batch
                .as_ref()
                .and_then(|id| self.get(id))
                .ok_or(Refusal::Unbatched)?
                .is_at(&[Stage::Doing]),
            None => Ok(()),
        }
    }

    fn check_batch(&self, batch: &Ticket, event: &Event) -> Result<(), Refusal> {
        let tasks = || self.tasks_of(&batch.id);
        let has_tasks = || {
            require(tasks().any(|task| task.status != TicketStatus::Cancelled), || Refusal::NoTasks)
        };
        let none_is = |is_open: fn(TicketStatus) -> bool| {
            tasks()
                .find(|task| is_open(task.status))
                .map_or(Ok(()), |task| Err(Refusal::TaskUnfinished(task.id.clone(), task.status)))
        };
        let says = |text: &Option<String>, what: &str| {
            require(text.as_ref().is_some_and(|text| !text.trim().is_empty()), || {
                Refusal::Lacks(what.to_owned())
            })
        };
        let reviewer = event.by.as_ref().filter(|by| {
            matches!(event.kind, EventKind::Approved | EventKind::Changes)
                && self.worked_on(batch, by)
        });
        reviewer.map_or(Ok(()), |worker| Err(Refusal::SelfReview(worker.clone())))?;
        match event.kind {
            EventKind::Roadmapped => {
                let (on, limit) = self.roadmap();
                require(!batch.description.estimate.trim().is_empty(), || Refusal::NoEstimate)?;
                require(on < limit as usize, || Refusal::RoadmapFull(limit))
            }
            EventKind::Corrected if event.detail.estimate.is_some() => {
                says(&event.detail.estimate, "an estimate")
            }
            EventKind::Claimed => has_tasks().and(self.check_dependencies_met(batch)),
            EventKind::ReviewRequested => none_is(|status| !status.is_finished()).and(has_tasks()),
            EventKind::Closed => {
                require(batch.approvals.iter().any(|by| !self.worked_on(batch, by)), || {
                    Refusal::NoApproval
                })?;
                says(&event.detail.report, "a report")
                    .and(says(&event.detail.changelog, "a changelog entry"))
            }
            EventKind::Cancelled => none_is(|status| status == TicketStatus::InProgress)
                .and(says(&event.detail.note, "a reason")),
            EventKind::Blocked | EventKind::Changes => says(&event.detail.note, "a reason"),
            _ => Ok(()),
        }
    }

    /// A batch that is cancelled takes its unfinished tasks along, and one that is blocked its
    /// working task, until it is unblocked.
    pub(super) fn consequences(&self, ticket: &Ticket, event: &Event) -> Vec<Event> {
        if ticket.as_batch.is_none() {
            return Vec::new();
        }
        let reason = format!("{} is blocked", ticket.id);
        let follows = |task: &&Ticket| match event.kind {
            EventKind::Cancelled => !task.status.is_finished(),
            EventKind::Blocked => task.status == TicketStatus::InProgress,
            EventKind::Unblocked => {
                task.blocked_reason.as_ref() == Some(&reason)
                    && task.status == TicketStatus::Blocked
                    && self.in_progress(false).next().is_none()
            }
            _ => false,
        };
        let detail = if event.kind == EventKind::Blocked {
            Detail::note(&reason)
        } else {
            event.detail.clone()
        };
        let along = |task: &Ticket| Event {
            ticket: task.id.clone(),
            detail: detail.clone(),
            idempotency_key: None,
            ..event.clone()
        };
        self.tasks_of(&ticket.id).filter(follows).map(along).collect()
    }
}

/// The task that a request for changes adds, so that the batch cannot be handed back as it was.
pub(super) fn rework(id: TicketId, changes: &Event) -> Event {
    let wanted = changes.detail.note.clone().unwrap_or_default();
    let title = flatten(wanted.trim().lines().next().unwrap_or_default());
    let title = Some(format!("Rework: {title:.150}"));
    let detail = Detail {
        title,
        acceptance: Some(wanted),
        batch: Some(changes.ticket.clone()),
        ..Detail::default()
    };
    Event { ticket: id, kind: EventKind::Created, detail, idempotency_key: None, ..changes.clone() }
}
