//! What the journal records.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;

use super::names::vocabulary;
use super::{Actor, Preset, Priority, TicketId};
use crate::article::redact;

vocabulary! {
    /// What happened to a ticket. Each is also read in the imperative.
    EventKind, "an event" {
        /// It was added.
        Created = "created",
        /// Someone took it on.
        Claimed = "claimed" | "claim",
        /// Its holder gave it back.
        Released = "released" | "release",
        /// It was given an owner.
        Assigned = "assigned" | "assign",
        /// A worker says that it is finished.
        DoneReported = "done_reported" | "done" | "report_done" | "report",
        /// Its tests ran and passed.
        Verified = "verified" | "verify",
        /// Its branch is sound, but its tests could not run.
        VerifiedStatic = "verified_static" | "verify_static",
        /// The report of it being done was false.
        Rejected = "rejected" | "reject",
        /// It awaits review.
        ReviewRequested = "review_requested" | "request_review" | "review",
        /// A reviewer began.
        Started = "started" | "start" | "start_review",
        /// A reviewer accepted it.
        Approved = "approved" | "approve",
        /// A reviewer sent it back.
        Changes = "changes" | "request_changes",
        /// It is on the integration branch.
        Merged = "merged" | "merge",
        /// It works there.
        QaPassed = "qa_passed" | "qa_pass" | "pass_qa" | "pass",
        /// It does not.
        QaFailed = "qa_failed" | "qa_fail" | "fail_qa" | "fail",
        /// It is done.
        Closed = "closed" | "close",
        /// It cannot go on.
        Blocked = "blocked" | "block",
        /// It can go on again.
        Unblocked = "unblocked" | "unblock",
        /// It may ship although its tests never ran.
        Waived = "waived" | "waive",
        /// It will not be done.
        Cancelled = "cancelled" | "canceled" | "cancel",
        /// It is to be done again.
        Reopened = "reopened" | "reopen",
        /// Its text, priority or dependencies were edited.
        Corrected = "corrected" | "correct" | "edit",
    }
}

vocabulary! {
    /// Where an event came from.
    Provenance, "a provenance" {
        /// A command.
        Cli = "cli",
        /// The review ledger of a hand-written board.
        Ledger = "ledger",
        /// Nobody recorded it, but a hand-written board's status implies it.
        Inferred = "inferred",
        /// Another tracker's export.
        Imported = "imported",
    }
}

/// One line of the journal about one ticket.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    /// When, if known.
    pub ts: Option<DateTime<Utc>>,
    /// The ticket.
    pub ticket: TicketId,
    /// What happened.
    #[serde(rename = "event")]
    pub kind: EventKind,
    /// Who did it, if known.
    pub by: Option<Actor>,
    /// The particulars.
    #[serde(serialize_with = "Detail::serialize_briefly")]
    pub detail: Detail,
    /// Where it came from.
    pub provenance: Provenance,
    /// Makes a retry harmless.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idempotency_key: Option<String>,
}

/// A line of the journal.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Record {
    Event(Box<Event>),
    /// Chooses the gates for all that follows.
    Init {
        by: Option<Actor>,
        ts: Option<DateTime<Utc>>,
        settings: Settings,
    },
}

/// What `init` records, so that editing a worktree's configuration lifts no gate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, serde::Deserialize)]
pub struct Settings {
    /// Which gates apply.
    pub preset: Preset,
    /// The start of new ids.
    pub prefix: Option<String>,
}

macro_rules! detail {
    ($($(#[$doc:meta])* $field:ident: $type:ty = $key:literal,)*) => {
        /// The particulars of an event. Each kind uses a few.
        #[derive(Clone, Debug, Default, PartialEq, Serialize)]
        pub struct Detail {
            $($(#[$doc])* #[serde(rename = $key, skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
        }

        impl Detail {
            /// Other tools wrote some of these, so a value of the wrong type is passed over.
            fn read(value: &Value) -> Self {
                match value {
                    Value::Object(fields) => Self { $($field: fields.get($key).and_then(Lenient::read),)* },
                    text => Self { note: Lenient::read(text).filter(|note: &String| !note.is_empty()), ..Self::default() },
                }
            }
        }
    };
}

detail! {
    /// Free text: a reason, a remark, or `-> reviewer`.
    note: String = "note",
    /// What is to be done.
    title: String = "title",
    /// The feature that it is part of.
    feature: String = "feature",
    /// Who should do it.
    owner: Actor = "owner",
    /// The tickets that must be merged first.
    depends_on: Vec<TicketId> = "dependsOn",
    /// How large it is.
    estimate: String = "estimate",
    /// Where it is specified.
    spec: String = "spec",
    /// How to tell that it is done.
    acceptance: String = "acceptance",
    /// Anything else.
    notes: String = "notes",
    /// How urgent it is.
    priority: Priority = "priority",
    /// What must stay true.
    invariants: Vec<String> = "invariants",
    /// How to undo it.
    rollback: String = "rollback",
    /// The files that it touches.
    files: Vec<String> = "files",
    /// The format that it was imported from.
    source: String = "source",
    /// Its id there.
    source_id: String = "sourceId",
    /// Its address there.
    url: String = "url",
    /// Tells a second import that it has this ticket already.
    fingerprint: String = "fingerprint",
    /// The new owner, or the reviewer who is asked.
    to: Actor = "to",
    /// How long a claim lasts without a move.
    lease_seconds: u32 = "leaseSeconds",
    /// The branch that was verified.
    branch: String = "branch",
    /// The commit that was verified or merged.
    commit: String = "commit",
    /// The test command that ran.
    command: String = "command",
    /// How many tests passed.
    passed: u32 = "passed",
    /// How many tests failed.
    failed: u32 = "failed",
}

impl Detail {
    /// Only free text.
    pub fn note(text: impl Into<String>) -> Self {
        Self { note: Some(text.into()), ..Self::default() }
    }

    /// Who is named as the new owner or the reviewer, in a field or as `-> name`.
    pub(super) fn addressee(&self) -> Option<Actor> {
        let after_arrow = || {
            self.note
                .as_deref()?
                .rsplit_once("->")
                .or(self.note.as_deref()?.rsplit_once('→'))?
                .1
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        };
        self.to.clone().or_else(|| self.owner.clone()).or_else(after_arrow)
    }

    pub(super) fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let Self {
            note,
            title,
            feature,
            estimate,
            spec,
            acceptance,
            notes,
            rollback,
            command,
            source_id,
            url,
            invariants,
            files,
            ..
        } = self;
        let single = [
            note, title, feature, estimate, spec, acceptance, notes, rollback, command, source_id,
            url,
        ]
        .into_iter()
        .flatten();
        single.chain([invariants, files].into_iter().flatten().flatten())
    }

    /// The journal is permanent and shared.
    pub(super) fn redact(&mut self) {
        self.texts().for_each(|text| *text = redact(text));
    }

    /// A note alone is a plain string, as the original tool writes it.
    fn serialize_briefly<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if *self == (Self { note: self.note.clone(), ..Self::default() }) {
            serializer.serialize_str(self.note.as_deref().unwrap_or(""))
        } else {
            self.serialize(serializer)
        }
    }
}

trait Lenient: Sized {
    fn read(value: &Value) -> Option<Self>;
}

macro_rules! read_from_scalar {
    ($($type:ty),*) => {$(
        impl Lenient for $type {
            fn read(value: &Value) -> Option<Self> {
                match value {
                    Value::String(text) => text.parse().ok(),
                    Value::Number(number) => number.to_string().parse().ok(),
                    _ => None,
                }
            }
        }
    )*};
}
read_from_scalar!(String, u32, Actor, Priority, TicketId, Preset, Provenance, DateTime<Utc>);

impl<T: Lenient> Lenient for Vec<T> {
    fn read(value: &Value) -> Option<Self> {
        Some(value.as_array()?.iter().filter_map(T::read).collect())
    }
}

/// The name of [`Record::Init`] in the journal, where its ticket is `*`.
const INITIALIZED: &str = "initialized";

impl From<Event> for Record {
    fn from(event: Event) -> Self {
        Self::Event(event.into())
    }
}

impl Record {
    pub fn read(line: &Value) -> Result<Self, String> {
        let (by, ts) = (Lenient::read(&line["by"]), Lenient::read(&line["ts"]));
        let kind = line["event"].as_str().ok_or("it names no event")?;
        if kind == INITIALIZED {
            let preset =
                Lenient::read(&line["detail"]["preset"]).ok_or("it names no known preset")?;
            return Ok(Self::Init {
                by,
                ts,
                settings: Settings { preset, prefix: Lenient::read(&line["detail"]["prefix"]) },
            });
        }
        let known = EventKind::ALL.iter().find(|known| known.as_str() == kind);
        Ok(Self::Event(Box::new(Event {
            ts,
            ticket: Lenient::read(&line["ticket"]).ok_or("it names no valid ticket")?,
            kind: *known.ok_or_else(|| format!("{kind:?} is no known event"))?,
            by,
            detail: Detail::read(&line["detail"]),
            provenance: Lenient::read(&line["provenance"]).unwrap_or(Provenance::Cli),
            idempotency_key: Lenient::read(&line["idempotency_key"]),
        })))
    }

    pub fn to_json(&self) -> Value {
        let mut line = match self {
            Self::Event(event) => serde_json::json!(event),
            Self::Init { by, ts, settings } => {
                let detail = serde_json::json!({ "preset": settings.preset, "prefix": settings.prefix, "roles": settings.preset.roster() });
                serde_json::json!({ "ts": ts, "ticket": "*", "event": INITIALIZED, "by": by, "detail": detail, "provenance": Provenance::Cli })
            }
        };
        line["schema"] = "board-event/v1".into();
        line
    }
}
