//! The rules of the preset `batches`.

use super::require;
use crate::names::flatten;
use crate::tasks::{
    Change, Estimate, Event, EventKind, Fields, IterationRefusal, Preset, Refusal, Stage, Ticket,
    TicketId, TicketStatus, Tickets,
};

impl Ticket {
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
    pub(super) fn check_batches(&self, event: &Event) -> Result<(), Refusal> {
        use EventKind::*;
        let ticket = self.get(&event.ticket);
        let new_batch = event.change.fields().and_then(|fields| fields.batch.as_ref());
        let is_batch = ticket
            .map_or(matches!(event.change, Change::Created { is_batch: true, .. }), |ticket| {
                ticket.as_batch.is_some()
            });
        if self.settings.preset != Preset::Batches {
            return require(
                new_batch.is_none() && !(is_batch && event.kind() != Cancelled),
                || Refusal::NoBatches,
            );
        }
        let iteration = self.iteration().ok_or(Refusal::Iteration(IterationRefusal::NoneOpen))?;
        if matches!(event.kind(), Claimed | DoneReported | Checkpointed | ReviewRequested | Merged)
            || event.kind() == Closed && !is_batch
        {
            iteration.check_lease(event.by.as_ref(), event.ts).map_err(Refusal::Iteration)?;
        }
        // What is under review, or reported on, must stay as it was.
        let changes_tasks = matches!(event.kind(), Corrected | Reopened);
        let old_batch = ticket.and_then(|ticket| ticket.batch.as_ref());
        for id in new_batch.into_iter().chain(if changes_tasks { old_batch } else { None }) {
            require(!is_batch, || Refusal::NotForBatches)?;
            let batch = self.get(id).ok_or_else(|| Refusal::NoBatch(id.clone()))?;
            batch.is_at(&[Stage::Accepted, Stage::Roadmap, Stage::Doing, Stage::Blocked])?;
            require(
                batch.before_blocking != TicketStatus::Review
                    || batch.status != TicketStatus::Blocked,
                || Refusal::WrongStage(id.clone(), Stage::Handover),
            )?;
        }
        let new_estimate = event.change.fields().and_then(|fields| fields.estimate.as_ref());
        if is_batch && let Some(estimate) = new_estimate.filter(|text| !text.trim().is_empty()) {
            check_estimate(estimate)?;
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
            None if event.kind() == Cancelled => {
                require(ticket.status != TicketStatus::InProgress, || {
                    Refusal::WrongStatus(ticket.status)
                })
            }
            None if is_moved_in || begins || matches!(event.kind(), Claimed | Closed) => after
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
            matches!(event.kind(), EventKind::Approved | EventKind::Changes)
                && self.worked_on(batch, by)
        });
        reviewer.map_or(Ok(()), |worker| Err(Refusal::SelfReview(worker.clone())))?;
        match &event.change {
            Change::Roadmapped => {
                let (on, limit) = self.roadmap();
                require(!batch.description.estimate.trim().is_empty(), || Refusal::NoEstimate)?;
                check_estimate(&batch.description.estimate)?;
                require(on < limit as usize, || Refusal::RoadmapFull(limit))
            }
            Change::Corrected(fields) if fields.estimate.is_some() => {
                says(&fields.estimate, "an estimate")
            }
            Change::Claimed { .. } => has_tasks().and(self.check_dependencies_met(batch)),
            Change::ReviewRequested { .. } => {
                none_is(|status| !status.is_finished()).and(has_tasks())
            }
            Change::Closed { report, changelog, .. } => {
                require(batch.approvals.iter().any(|by| !self.worked_on(batch, by)), || {
                    Refusal::NoApproval
                })?;
                says(report, "a report").and(says(changelog, "a changelog entry"))
            }
            Change::Cancelled => none_is(|status| status == TicketStatus::InProgress)
                .and(says(&event.note, "a reason")),
            Change::Blocked | Change::Changes => says(&event.note, "a reason"),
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
        let follows = |task: &&Ticket| match event.kind() {
            EventKind::Cancelled => !task.status.is_finished(),
            EventKind::Blocked => task.status == TicketStatus::InProgress,
            EventKind::Unblocked => {
                task.blocked_reason.as_ref() == Some(&reason)
                    && task.status == TicketStatus::Blocked
                    && self.in_progress(false).next().is_none()
            }
            _ => false,
        };
        let note = if event.kind() == EventKind::Blocked {
            Some(reason.clone())
        } else {
            event.note.clone()
        };
        let along = |task: &Ticket| event.followed_by(&task.id, event.change.clone(), note.clone());
        self.tasks_of(&ticket.id).filter(follows).map(along).collect()
    }
}

fn check_estimate(text: &str) -> Result<(), Refusal> {
    require(text.parse::<Estimate>().is_ok(), || {
        Refusal::UnreadableEstimate(format!("{text:.100}"))
    })
}

/// The task that a request for changes adds, so that the batch cannot be handed back as it was.
pub(crate) fn rework(id: &TicketId, changes: &Event) -> Event {
    let wanted = changes.note.clone().unwrap_or_default();
    let title = flatten(wanted.trim().lines().next().unwrap_or_default());
    let fields = Fields {
        acceptance: Some(wanted),
        batch: Some(changes.ticket.clone()),
        ..Fields::titled(format!("Rework: {title:.150}"))
    };
    changes.followed_by(
        id,
        Change::Created { fields: fields.into(), is_batch: false, origin: None },
        None,
    )
}
