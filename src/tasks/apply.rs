//! What each event does to a ticket.

use super::ticket::{DEFAULT_LEASE_SECONDS, LedgerEntry};
use super::{
    Actor, Detail, Event, EventKind, Preset, Provenance, Run, Setback, Ticket, TicketStatus,
    Verification,
};

impl Ticket {
    /// Never judges: old journals must replay after the rules change.
    pub(super) fn apply(&mut self, event: &Event, preset: Preset) {
        use {EventKind::*, TicketStatus as Status};
        let (detail, was) = (&event.detail, self.status);
        let loses_hold = was == Status::InProgress
            && matches!(event.kind, Claimed | Released | Assigned)
            && event.by != self.owner;
        self.ousted.extend(self.owner.clone().filter(|_| loses_hold));
        self.is_ungated |= !preset.reviews_tickets() && matches!(event.kind, Merged | Closed);
        match event.kind {
            Created | Roadmapped | Progressed => {}
            Steered | Acknowledged | Checkpointed => self.steer(event),
            Corrected => self.edit(detail),
            Claimed => {
                self.return_to(Status::InProgress);
                self.lease_seconds = detail.lease_seconds.unwrap_or(DEFAULT_LEASE_SECONDS);
                self.hand_to(event.by.clone());
                self.run = detail
                    .runner
                    .clone()
                    .zip(detail.branch.clone())
                    .map(|(runner, branch)| Run { runner, branch });
            }
            Assigned => {
                self.hand_to(detail.addressee().or_else(|| detail.note.as_ref()?.parse().ok()))
            }
            Released | Reopened => {
                self.return_to(Status::Todo);
                // With a roster, every ticket needs an owner.
                self.owner.take_if(|_| preset != Preset::AppTeam);
                self.cycle_cap = self.cycle_cap.max(self.cycles + 1);
            }
            DoneReported => {
                self.return_to(Status::InProgress);
                self.pending = true;
                self.add_worker(event.by.clone());
            }
            Verified | VerifiedStatic => self.verify(event),
            Rejected | QaFailed => self.return_to(Status::InProgress),
            ReviewRequested => {
                (self.status, self.reviewer) =
                    (Status::Review, detail.addressee().or(self.reviewer.take()))
            }
            Started => self.reviewer.clone_from(&event.by),
            Approved => {
                self.reviewer.clone_from(&event.by);
                self.approvals.extend(event.by.clone().filter(|by| !self.approvals.contains(by)));
            }
            Changes => {
                self.return_to(Status::InProgress);
                self.reviewer.clone_from(&event.by);
                self.cycles += 1;
            }
            Merged => self.status = Status::Qa,
            QaPassed => (self.status, self.qa_passed) = (Status::Qa, true),
            Closed => self.status = Status::Done,
            Blocked => {
                self.before_blocking =
                    if was == Status::Blocked { self.before_blocking } else { was };
                (self.status, self.blocked_reason) = (Status::Blocked, detail.note.clone());
            }
            Unblocked => {
                (self.status, self.blocked_reason) = (self.before_blocking, None);
                self.cycle_cap = self.cycle_cap.max(self.cycles + 1);
            }
            Waived => self.waived = true,
            Cancelled => self.status = Status::Cancelled,
        }

        // A writer who takes over the lease finishes, and hands over, what another began.
        if preset == Preset::Batches
            && event.kind == if self.as_batch.is_some() { ReviewRequested } else { Closed }
        {
            self.add_worker(event.by.clone());
        }
        self.as_batch.iter_mut().for_each(|batch| batch.apply(event));
        self.note_tests(event);
        self.note_setback(event);
        if was != self.status {
            self.is_finished_elsewhere =
                event.provenance == Provenance::Imported && self.status.is_finished();
        }
        if matches!(event.kind, Cancelled | Reopened) {
            self.violations.clear();
        }
        if matches!(event.kind, ReviewRequested | Started | Changes | Approved | Merged)
            && event.provenance != Provenance::Inferred
        {
            self.ledger.push(LedgerEntry {
                ts: event.ts,
                kind: event.kind,
                by: event.by.clone(),
                to: detail.addressee().filter(|_| event.kind == ReviewRequested),
            });
        }
        // The holder cannot be expected to move a ticket while it is with someone else.
        if event.by == self.owner || was != self.status || matches!(event.kind, Assigned | Rejected)
        {
            self.lease_renewed = event.ts;
        }
    }

    pub(super) fn edit(&mut self, detail: &Detail) {
        fn set<T: Clone>(field: &mut T, value: &Option<T>) {
            value.iter().for_each(|value| field.clone_from(value));
        }
        let text = &mut self.description;
        set(&mut text.title, &detail.title);
        set(&mut text.feature, &detail.feature);
        set(&mut text.estimate, &detail.estimate);
        set(&mut text.spec, &detail.spec);
        set(&mut text.acceptance, &detail.acceptance);
        set(&mut text.notes, &detail.notes);
        set(&mut text.invariants, &detail.invariants);
        set(&mut text.rollback, &detail.rollback);
        set(&mut text.files, &detail.files);
        set(&mut self.priority, &detail.priority);
        set(&mut self.depends_on, &detail.depends_on);
        self.batch = detail.batch.clone().or(self.batch.take());
        self.hand_to(detail.owner.clone());
    }

    /// Whatever was said of the work so far no longer holds.
    fn return_to(&mut self, status: TicketStatus) {
        (self.status, self.verification, self.blocked_reason) = (status, None, None);
        (self.pending, self.qa_passed, self.waived) = (false, false, false);
        self.approvals.clear();
    }

    fn note_setback(&mut self, event: &Event) {
        use EventKind::*;
        let settled = match event.kind {
            Verified | Rejected => Rejected,
            Approved | Changes => Changes,
            QaPassed | QaFailed => QaFailed,
            Closed | Cancelled => return self.setbacks.clear(),
            _ => return,
        };
        self.setbacks.retain(|setback| setback.event != settled);
        if event.kind == settled {
            let reason = format!("{:.1000}", event.detail.note.as_deref().unwrap_or_default());
            self.setbacks.push(Setback { event: settled, by: event.by.clone(), reason });
        }
    }

    fn hand_to(&mut self, owner: Option<Actor>) {
        let Some(owner) = owner else { return };
        self.ousted.retain(|actor| *actor != owner);
        self.reviewer.take_if(|reviewer| *reviewer == owner);
        // Being named for work that has not begun makes nobody its worker for good.
        let has_begun = self.status != TicketStatus::Todo
            && (self.status != TicketStatus::Blocked || self.before_blocking != TicketStatus::Todo);
        self.add_worker(has_begun.then(|| owner.clone()));
        self.owner = Some(owner);
    }

    fn add_worker(&mut self, actor: Option<Actor>) {
        self.workers.extend(actor.filter(|actor| !self.workers.contains(actor)));
    }

    fn verify(&mut self, event: &Event) {
        let Detail { note, branch, commit, .. } = event.detail.clone();
        let (old_branch, old_commit) =
            self.verification.take().map_or((None, None), |old| (old.branch, old.commit));
        // An approval is of the commit that was verified then.
        if self.status == TicketStatus::Review && commit.is_some() && commit != old_commit {
            self.approvals.clear();
        }
        let unrun = (event.kind == EventKind::VerifiedStatic)
            .then(|| note.unwrap_or_else(|| "the test suite".to_owned()));
        self.verification = Some(Verification {
            unrun,
            branch: branch.or(old_branch),
            commit: commit.or(old_commit),
        });
        self.pending = false;
    }
}
