//! A ticket, and what each event does to it.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::names::vocabulary;
use super::{Actor, Detail, Event, EventKind, Preset, Priority, Provenance, Refusal, TicketId};

/// The second request for changes blocks a ticket.
pub(super) const CYCLE_CAP: u32 = 2;
const DEFAULT_LEASE_SECONDS: u32 = 4 * 3600;

vocabulary! {
    /// Where a ticket stands.
    TicketStatus, "a status" {
        /// Nobody has begun.
        Todo = "todo" | "to_do",
        /// Someone holds it.
        InProgress = "in_progress",
        /// It is verified, and awaits approval or merging.
        Review = "review",
        /// It is merged.
        Qa = "qa",
        /// It is verified, approved, merged and accepted.
        Done = "done",
        /// It cannot go on.
        Blocked = "blocked",
        /// It will not be done.
        Cancelled = "cancelled" | "canceled",
    }
}

impl TicketStatus {
    /// Whether tickets that depend on this one may begin.
    pub fn is_merged(self) -> bool {
        matches!(self, Self::Qa | Self::Done)
    }

    /// Whether nothing more is to happen.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::Cancelled)
    }
}

/// The state of one piece of work: the sum of its events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ticket {
    /// Its id.
    pub id: TicketId,
    /// What is to be done.
    pub description: Description,
    /// How urgent it is.
    pub priority: Priority,
    /// The tickets that must be merged first.
    pub depends_on: Vec<TicketId>,
    /// Where it stands.
    pub status: TicketStatus,
    /// Who should do it, or is doing it.
    pub owner: Option<Actor>,
    /// Who was asked to review it, or last did.
    pub reviewer: Option<Actor>,
    /// Whether a report that it is done awaits a verdict.
    pub pending: bool,
    /// The verdict on its present work.
    pub verification: Option<Verification>,
    /// Who approved its present work.
    pub approvals: Vec<Actor>,
    /// How often a review sent it back.
    pub cycles: u32,
    /// Whether it passed QA since it was merged.
    pub qa_passed: bool,
    /// Whether it may ship although its tests never ran.
    pub waived: bool,
    /// Why it is blocked, if that was said.
    pub blocked_reason: Option<String>,
    /// Whether its history was inferred from a hand-written board.
    pub inferred: bool,
    /// Where it was imported from, if it was.
    pub origin: Option<Origin>,
    /// When it was added, if known.
    pub created: Option<DateTime<Utc>>,
    /// Events that another tool recorded against the rules.
    pub violations: Vec<Violation>,
    pub(super) ledger: Vec<LedgerEntry>,
    /// Everyone who held it or reported it done.
    pub(super) workers: Vec<Actor>,
    /// Those from whom another actor took it.
    pub(super) ousted: Vec<Actor>,
    pub(super) cycle_cap: u32,
    /// Whether it was finished under a preset that asks for no review.
    pub(super) is_ungated: bool,
    /// Whether it was finished in another tracker, where our gates did not apply.
    pub(super) is_finished_elsewhere: bool,
    before_blocking: TicketStatus,
    lease_seconds: u32,
    lease_renewed: Option<DateTime<Utc>>,
}

/// The free text of a ticket.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each field is described in `Detail`")]
pub struct Description {
    pub title: String,
    pub feature: String,
    pub estimate: String,
    pub spec: String,
    pub acceptance: String,
    pub notes: String,
    pub invariants: Vec<String>,
    pub rollback: String,
    pub files: Vec<String>,
}

/// What an imported ticket was in its tracker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The format that it came in.
    pub source: String,
    /// Its id there.
    pub id: Option<String>,
    /// Its address there.
    pub url: Option<String>,
    pub(super) fingerprint: Option<String>,
}

/// A verdict that lets a ticket go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verification {
    /// If the tests never ran, what did not.
    pub unrun: Option<String>,
    /// The branch that was checked, unless the verdict was only asserted.
    pub branch: Option<String>,
    /// The commit that was checked, likewise.
    pub commit: Option<String>,
}

/// An event that the rules would have refused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Violation {
    /// The ticket that it names.
    pub ticket: TicketId,
    /// What it records.
    pub event: EventKind,
    /// Its line in the journal.
    pub line: usize,
    /// The rule that it breaks.
    pub reason: Refusal,
}

/// A step of review, for the ledger of a rendered board.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LedgerEntry {
    pub ts: Option<DateTime<Utc>>,
    pub kind: EventKind,
    pub by: Option<Actor>,
    pub to: Option<Actor>,
}

impl Ticket {
    pub(super) fn new(created: &Event) -> Self {
        let Detail { source, source_id: id, url, fingerprint, .. } = created.detail.clone();
        let mut ticket = Self {
            id: created.ticket.clone(),
            description: Description::default(),
            priority: Priority::default(),
            depends_on: Vec::new(),
            status: TicketStatus::Todo,
            owner: None,
            reviewer: None,
            pending: false,
            verification: None,
            approvals: Vec::new(),
            cycles: 0,
            qa_passed: false,
            waived: false,
            blocked_reason: None,
            inferred: created.provenance == Provenance::Inferred,
            origin: source.map(|source| Origin { source, id, url, fingerprint }),
            created: created.ts,
            violations: Vec::new(),
            ledger: Vec::new(),
            workers: Vec::new(),
            ousted: Vec::new(),
            cycle_cap: CYCLE_CAP,
            is_ungated: false,
            is_finished_elsewhere: false,
            before_blocking: TicketStatus::Todo,
            lease_seconds: DEFAULT_LEASE_SECONDS,
            lease_renewed: None,
        };
        ticket.edit(&created.detail);
        ticket
    }

    /// The UUID that it had in its tracker, which still names it, and links articles to it.
    pub fn alias(&self) -> Option<TicketId> {
        self.origin
            .as_ref()?
            .id
            .as_ref()
            .filter(|id| uuid::Uuid::try_parse(id).is_ok())?
            .parse()
            .ok()
    }

    /// Whether it got this far although its tests never ran.
    pub fn is_static_only(&self) -> bool {
        self.verification.as_ref().is_some_and(|verification| verification.unrun.is_some())
    }

    /// When its holder's claim lapses. A claim of unknown age already has.
    pub fn lease_ends(&self) -> Option<DateTime<Utc>> {
        let length = TimeDelta::seconds(self.lease_seconds.into());
        (self.status == TicketStatus::InProgress).then(|| {
            self.lease_renewed
                .and_then(|start| start.checked_add_signed(length))
                .unwrap_or_default()
        })
    }

    /// A worker may not judge the work.
    pub fn is_worker(&self, actor: &Actor) -> bool {
        self.owner.as_ref() == Some(actor) || self.workers.contains(actor)
    }

    /// Never judges: old journals must replay after the rules change.
    pub(super) fn apply(&mut self, event: &Event, preset: Preset) {
        use {EventKind::*, TicketStatus as Status};
        let (detail, was) = (&event.detail, self.status);
        let loses_hold = was == Status::InProgress
            && matches!(event.kind, Claimed | Released | Assigned)
            && event.by != self.owner;
        self.ousted.extend(self.owner.clone().filter(|_| loses_hold));
        self.is_ungated |= preset == Preset::Solo && matches!(event.kind, Merged | Closed);
        match event.kind {
            Created => {}
            Corrected => self.edit(detail),
            Claimed => {
                self.return_to(Status::InProgress);
                self.lease_seconds = detail.lease_seconds.unwrap_or(DEFAULT_LEASE_SECONDS);
                self.hand_to(event.by.clone());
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

    fn edit(&mut self, detail: &Detail) {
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
        self.hand_to(detail.owner.clone());
    }

    /// Whatever was said of the work so far no longer holds.
    fn return_to(&mut self, status: TicketStatus) {
        (self.status, self.verification, self.blocked_reason) = (status, None, None);
        (self.pending, self.qa_passed, self.waived) = (false, false, false);
        self.approvals.clear();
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
