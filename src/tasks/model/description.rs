//! What a ticket says, and the changes that can be made to that.

use serde::{Deserialize, Serialize};

use crate::tasks::{Actor, Priority, Relation, TicketId};

/// The free text of a ticket.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is described in `Fields`")]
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

/// What to set when a ticket is added or edited. `None` leaves a field as it is.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Fields {
    /// What is to be done.
    pub title: Option<String>,
    /// The feature that it is part of.
    pub feature: Option<String>,
    /// Who should do it.
    pub owner: Option<Actor>,
    /// The tickets that must be merged first.
    pub depends_on: Option<Vec<TicketId>>,
    /// How large it is.
    pub estimate: Option<String>,
    /// Where it is specified.
    pub spec: Option<String>,
    /// How to tell that it is done.
    pub acceptance: Option<String>,
    /// Anything else.
    pub notes: Option<String>,
    /// How urgent it is.
    pub priority: Option<Priority>,
    /// What must stay true.
    pub invariants: Option<Vec<String>>,
    /// How to undo it.
    pub rollback: Option<String>,
    /// The files that it touches.
    pub files: Option<Vec<String>>,
    /// The batch that it belongs to.
    pub batch: Option<TicketId>,
}

impl Fields {
    /// Only a title.
    pub fn titled(title: impl Into<String>) -> Self {
        Self { title: Some(title.into()), ..Self::default() }
    }
}

/// Sets only what is not empty, and the title.
impl From<Description> for Fields {
    fn from(text: Description) -> Self {
        let filled = |text: String| (!text.is_empty()).then_some(text);
        let listed = |items: Vec<String>| (!items.is_empty()).then_some(items);
        Self {
            title: Some(text.title),
            feature: filled(text.feature),
            estimate: filled(text.estimate),
            spec: filled(text.spec),
            acceptance: filled(text.acceptance),
            notes: filled(text.notes),
            invariants: listed(text.invariants),
            rollback: filled(text.rollback),
            files: listed(text.files),
            ..Self::default()
        }
    }
}

impl Description {
    pub(crate) fn set(&mut self, fields: &Fields) {
        set(&mut self.title, &fields.title);
        set(&mut self.feature, &fields.feature);
        set(&mut self.estimate, &fields.estimate);
        set(&mut self.spec, &fields.spec);
        set(&mut self.acceptance, &fields.acceptance);
        set(&mut self.notes, &fields.notes);
        set(&mut self.invariants, &fields.invariants);
        set(&mut self.rollback, &fields.rollback);
        set(&mut self.files, &fields.files);
    }

    /// Whether an edit would change what a reviewer holds the work against.
    pub(crate) fn has_other_criteria(&self, fields: &Fields) -> bool {
        fields.acceptance.as_ref().is_some_and(|new| *new != self.acceptance)
            || fields.spec.as_ref().is_some_and(|new| *new != self.spec)
            || fields.invariants.as_ref().is_some_and(|new| *new != self.invariants)
    }
}

pub(crate) fn set<T: Clone>(field: &mut T, value: &Option<T>) {
    if let Some(value) = value {
        field.clone_from(value);
    }
}

/// What an imported ticket was in its tracker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Origin {
    /// The format that it came in.
    pub source: String,
    /// Its id there.
    pub id: Option<String>,
    /// Its address there.
    pub url: Option<String>,
    /// Tells a second import that it has this ticket already.
    pub(crate) fingerprint: Option<String>,
    /// How it stood to others there, as far as a later import must know it.
    pub(crate) relations: Vec<Relation>,
}

impl Origin {
    pub(crate) fn alias(&self) -> Option<TicketId> {
        self.id.as_ref().filter(|id| uuid::Uuid::try_parse(id).is_ok())?.parse().ok()
    }
}
