//! What stops a release, and who may excuse it.

use super::Facts;
use super::actors::check_independent;
use crate::tasks::model::standing::Presence;
use crate::tasks::{Actor, Change, Event, Objection, Refusal, Ticket, Tickets};

impl Tickets {
    /// Why a ticket may not ship. `excused_by` are those whom a committed file names as having
    /// waived its tests.
    pub(crate) fn objections_to(
        &self,
        ticket: &Ticket,
        presence: Option<Presence>,
        excused_by: &[Actor],
    ) -> Vec<Objection> {
        let preset = self.settings.preset;
        let mut objections = ticket.objections(presence);
        if objections.contains(&Objection::Unfinished) {
            return vec![Objection::Unfinished];
        }
        objections.retain(|objection| match objection {
            _ if ticket.is_waived(*objection, presence) => false,
            Objection::StaticOnly => {
                !excused_by.iter().any(|by| check_independent(preset, ticket, by).is_ok())
            }
            Objection::Unreviewed => preset.reviews_tickets(),
            _ => true,
        });
        objections
    }
}

/// A waiver is of one objection that stands now, so that it cannot excuse a later one.
pub(super) fn waive(ticket: &Ticket, event: Event, facts: &Facts) -> Result<Event, Refusal> {
    let objections = ticket.objections(facts.presence).into_iter();
    let mut open = objections.filter(|objection| {
        *objection != Objection::Unfinished && !ticket.is_waived(*objection, facts.presence)
    });
    let objection = open.next().ok_or(Refusal::NothingToWaive)?;
    let at = facts
        .tips
        .iter()
        .find(|tip| objection.is_about_strays() && !ticket.waived_at.contains(tip));
    Ok(Event { change: Change::Waived { objection, at: at.cloned() }, ..event })
}
