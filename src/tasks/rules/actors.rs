//! Leases, rights, and who may judge.

use super::require;
use crate::tasks::{
    Actor, Basis, Change, Event, EventKind, Evidence, Preset, Refusal, Ticket, TicketStatus,
};

pub(super) fn check(preset: Preset, ticket: &Ticket, event: &Event) -> Result<(), Refusal> {
    check_lease(ticket, event)?;
    let Some(by) = &event.by else { return Ok(()) };
    let is_ousted = ticket.ousted.contains(by) && ticket.status != TicketStatus::Todo;
    require(!is_ousted || event.kind() == EventKind::Claimed, || Refusal::Ousted(by.clone()))?;
    // It claims nothing, and the approval is the whole of the judgement.
    if event.change.basis().is_some_and(|basis| basis.evidence == Evidence::NoCode) {
        return Ok(());
    }
    if let Some(roles) = preset.roles_for(event.kind()) {
        require(roles.contains(&by.as_str()), || Refusal::Role(roles.join(", ")))?;
    }
    let judge = match &event.change {
        Change::Verified(basis) | Change::VerifiedStatic(basis) => {
            (preset == Preset::AppTeam || !speaks_for_itself(basis)).then_some(by)
        }
        Change::Started
        | Change::Approved { .. }
        | Change::Changes
        | Change::QaPassed
        | Change::Waived { .. } => Some(by),
        Change::ReviewRequested { reviewer } => {
            // Asking makes the asker a worker.
            let asks_self =
                reviewer.as_ref() == Some(by) && !matches!(preset, Preset::AppTeam | Preset::Solo);
            require(!asks_self, || Refusal::SelfReview(by.clone()))?;
            reviewer.as_ref()
        }
        _ => None,
    };
    judge.map_or(Ok(()), |judge| check_independent(preset, ticket, judge))
}

pub(super) fn check_independent(
    preset: Preset,
    ticket: &Ticket,
    actor: &Actor,
) -> Result<(), Refusal> {
    require(preset == Preset::Solo || !ticket.is_worker(actor), || {
        Refusal::SelfReview(actor.clone())
    })
}

/// Whether the verdict owes nothing to a choice of the actor who records it, or claims nothing.
fn speaks_for_itself(basis: &Basis) -> bool {
    let has_chosen_base = basis.work.as_ref().is_some_and(|work| work.has_chosen_base);
    matches!(basis.evidence, Evidence::Ran(_) | Evidence::CouldNotRun { .. }) && !has_chosen_base
}

fn check_lease(ticket: &Ticket, event: &Event) -> Result<(), Refusal> {
    let live_until = ticket.lease_ends().filter(|&until| Some(until) > event.ts);
    let Some((until, holder)) = live_until.zip(ticket.owner.clone()) else { return Ok(()) };
    // Names can be shared, so even the holder's own cannot claim it again.
    let is_intrusion = match event.kind() {
        EventKind::Claimed => true,
        EventKind::Released => event.by.as_ref().is_some_and(|by| *by != holder),
        _ => false,
    };
    require(!is_intrusion, || Refusal::Held { holder, until })
}
