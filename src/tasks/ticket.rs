//! A ticket.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::checkpoint::Failing;
use super::import::Relation;
use super::names::vocabulary;
use super::{
    Actor, Batch, Checkpoint, Detail, Direction, Event, EventKind, Priority, Provenance, Refusal,
    TicketId,
};

/// The second request for changes blocks a ticket.
pub(super) const CYCLE_CAP: u32 = 2;
pub(super) const DEFAULT_LEASE_SECONDS: u32 = 4 * 3600;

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
    /// What its present work was sent back for: the latest of each kind, until that is made good.
    pub setbacks: Vec<Setback>,
    /// Whether it passed QA since it was merged.
    pub qa_passed: bool,
    /// Whether it may ship although its tests never ran.
    pub waived: bool,
    /// Why it is blocked, if that was said.
    pub blocked_reason: Option<String>,
    /// Whether its history was inferred from a hand-written board.
    pub inferred: bool,
    /// The batch that it belongs to.
    pub batch: Option<TicketId>,
    /// What it has besides, if it is itself a batch.
    pub as_batch: Option<Batch>,
    /// What its holder has been told to do differently, oldest first.
    pub directions: Vec<Direction>,
    /// Its latest unit of work.
    pub checkpoint: Option<Checkpoint>,
    /// The runner that made the latest claim, if one did.
    pub run: Option<Run>,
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
    /// Until its tests are shown to pass.
    pub(super) failing: Option<Failing>,
    pub(super) before_blocking: TicketStatus,
    pub(super) lease_seconds: u32,
    pub(super) lease_renewed: Option<DateTime<Utc>>,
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

/// Why work was sent back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setback {
    /// A rejection, a request for changes, or a failure of QA.
    pub event: EventKind,
    /// Who found it.
    pub by: Option<Actor>,
    /// The first 1,000 characters of what was said. The journal has the whole.
    pub reason: String,
}

/// A claim by the runner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// Names one checkout's runner, from run to run.
    pub runner: String,
    /// Where the work is done.
    pub branch: String,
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
    pub(crate) fingerprint: Option<String>,
    /// How it stood to others there, as far as a later import must know it.
    pub(super) relations: Vec<Relation>,
}

impl Origin {
    fn of(detail: &Detail) -> Option<Self> {
        let relations = detail.relations.iter().flatten();
        Some(Self {
            source: detail.source.clone()?,
            id: detail.source_id.clone(),
            url: detail.url.clone(),
            fingerprint: detail.fingerprint.clone(),
            relations: relations.filter_map(|text| Relation::read(text)).collect(),
        })
    }

    pub(super) fn alias(&self) -> Option<TicketId> {
        self.id.as_ref().filter(|id| uuid::Uuid::try_parse(id).is_ok())?.parse().ok()
    }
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
            setbacks: Vec::new(),
            qa_passed: false,
            waived: false,
            blocked_reason: None,
            inferred: created.provenance == Provenance::Inferred,
            batch: None,
            as_batch: (created.detail.is_batch == Some(true)).then(Batch::default),
            directions: Vec::new(),
            checkpoint: None,
            run: None,
            failing: None,
            origin: Origin::of(&created.detail),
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
        self.origin.as_ref()?.alias()
    }

    /// Whether it got this far although its tests never ran.
    pub fn is_static_only(&self) -> bool {
        self.verification.as_ref().is_some_and(|verification| verification.unrun.is_some())
    }

    /// When its holder's claim lapses. A claim of unknown age already has, and a batch's never
    /// does.
    pub fn lease_ends(&self) -> Option<DateTime<Utc>> {
        let length = TimeDelta::seconds(self.lease_seconds.into());
        (self.status == TicketStatus::InProgress && self.as_batch.is_none()).then(|| {
            self.lease_renewed
                .and_then(|start| start.checked_add_signed(length))
                .unwrap_or_default()
        })
    }

    /// A worker may not judge the work.
    pub fn is_worker(&self, actor: &Actor) -> bool {
        self.owner.as_ref() == Some(actor) || self.workers.contains(actor)
    }
}
