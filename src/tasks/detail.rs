//! The particulars of an event.

use std::borrow::Cow;

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::{Value, json};

use super::record::screen;
use super::{Actor, Preset, Priority, Provenance, TestStatus, TicketId};
use crate::names::Author;

macro_rules! detail {
    ($($(#[$doc:meta])* $field:ident: $type:ty = $key:literal,)*) => {
        /// The particulars of an event. Each kind uses a few.
        #[derive(Clone, Debug, Default, PartialEq, Serialize)]
        pub struct Detail {
            $($(#[$doc])* #[serde(rename = $key, skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
        }

        impl Detail {
            /// Other tools wrote some of these, so a value of the wrong type is passed over.
            pub(super) fn read(value: &Value) -> Self {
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
    /// The batch that it belongs to.
    batch: TicketId = "batch",
    /// Whether it is itself a batch.
    is_batch: bool = "isBatch",
    /// What came of a batch.
    report: String = "report",
    /// The same, as a line for users.
    changelog: String = "changelog",
    /// The format that it was imported from.
    source: String = "source",
    /// Its id there.
    source_id: String = "sourceId",
    /// Its address there.
    url: String = "url",
    /// Tells a second import that it has this ticket already.
    fingerprint: String = "fingerprint",
    /// How an imported ticket stood to others there, as far as a later import must know it.
    relations: Vec<String> = "relations",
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
    /// How the tests went at a checkpoint.
    verification: TestStatus = "verification",
    /// How many files a checkpoint's commit changed.
    file_count: u32 = "fileCount",
    /// The directions that are acknowledged.
    directions: Vec<String> = "directions",
    /// The end of what a command printed.
    output: String = "output",
    /// The runner that made a claim.
    runner: String = "runner",
    /// What the runner finished.
    phase: String = "phase",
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

    /// As the journal will hold it, so that rules judge and commands show what is stored.
    pub(super) fn masked(self) -> Self {
        let mut json = json!(self);
        if screen(&mut json) { Self::read(&json) } else { self }
    }

    /// A note alone is a plain string, as the original tool writes it.
    pub(super) fn serialize_briefly<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        if *self == (Self { note: self.note.clone(), ..Self::default() }) {
            serializer.serialize_str(self.note.as_deref().unwrap_or(""))
        } else {
            self.serialize(serializer)
        }
    }
}

pub(super) trait Lenient: Sized {
    fn read(value: &Value) -> Option<Self>;
}

fn scalar(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(text.into()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        _ => None,
    }
}

macro_rules! read_from_scalar {
    ($($type:ty),*) => {$(
        impl Lenient for $type {
            fn read(value: &Value) -> Option<Self> {
                scalar(value)?.parse().ok()
            }
        }
    )*};
}
read_from_scalar!(String, u32, bool, TestStatus, Priority, Preset, Provenance, DateTime<Utc>);

impl Lenient for Actor {
    fn read(value: &Value) -> Option<Self> {
        Some(Self::from(&Author::recorded(&scalar(value)?).ok()?))
    }
}

impl Lenient for TicketId {
    fn read(value: &Value) -> Option<Self> {
        Self::recorded(&scalar(value)?).ok()
    }
}

impl<T: Lenient> Lenient for Vec<T> {
    fn read(value: &Value) -> Option<Self> {
        Some(value.as_array()?.iter().filter_map(T::read).collect())
    }
}
