//! What a verdict is worth, and that it and each approval are of one commit.

use super::{Facts, require};
use crate::tasks::{Basis, Change, Event, Evidence, Preset, Refusal, Ticket, TicketStatus};

/// A pass as it is to be recorded. Where the project has tests, nothing but a run of them gives
/// more than static only.
pub(super) fn weigh(
    preset: Preset,
    ticket: &Ticket,
    mut event: Event,
    facts: &Facts,
) -> Result<Event, Refusal> {
    let (Change::Verified(basis) | Change::VerifiedStatic(basis)) = &event.change else {
        return Ok(event);
    };
    // An app team has roles whose word is a verdict.
    let needs_own_tests = facts.has_tests && preset != Preset::AppTeam;
    if ticket.status == TicketStatus::Done {
        require(ticket.landing.is_some(), || Refusal::NotOurs)?;
        require(matches!(basis.evidence, Evidence::Ran(_)), || {
            Refusal::WrongStatus(ticket.status)
        })?;
    }
    require(basis.evidence != Evidence::NoCode || ticket.needs_no_branch(), || Refusal::NoWork)?;
    check_outweighs_failure(ticket, basis, needs_own_tests)?;
    if needs_own_tests && matches!(event.change, Change::Verified(_)) {
        let unrun = match &basis.evidence {
            Evidence::Ran(_) | Evidence::DocsOnly | Evidence::NoCode => None,
            Evidence::RanOther(run) => {
                Some(format!("the project's tests; `{:.200}` passed instead", run.command))
            }
            _ => Some("the project's tests; the verdict is only someone's word".to_owned()),
        };
        if let Some(unrun) = unrun {
            event.note = Some(match (&event.note, &basis.evidence) {
                (Some(remark), Evidence::Asserted) => format!("{unrun}: {remark}"),
                _ => unrun,
            });
            event.change = Change::VerifiedStatic(basis.clone());
        }
    }
    check_weakens_no_pass(ticket, &event.change, needs_own_tests)?;
    note_earlier_failure(ticket, &mut event.change);
    Ok(event)
}

/// The same files and command gave two answers, so the reviewer should hear of both.
fn note_earlier_failure(ticket: &Ticket, change: &mut Change) {
    if let (Some(failing), Change::Verified(basis)) = (&ticket.failing, change)
        && let Evidence::Ran(run) = &mut basis.evidence
        && (failing.commit.as_ref(), failing.command.as_ref())
            == (Some(&run.commit), Some(&run.command))
    {
        run.losses.push(
            "this very commit failed before: its tests are flaky, or depend on the environment"
                .to_owned(),
        );
    }
}

fn check_outweighs_failure(
    ticket: &Ticket,
    basis: &Basis,
    needs_own_tests: bool,
) -> Result<(), Refusal> {
    let Some(failing) = ticket.failing.as_ref().filter(|failing| failing.command.is_some()) else {
        return Ok(());
    };
    let diff = basis.work.as_ref().and_then(|work| work.diff.as_ref());
    let is_other_work =
        diff.is_some_and(|diff| failing.diff.as_ref().is_some_and(|failed| *failed != diff.id));
    let outweighs = match basis.evidence {
        Evidence::Ran(_) => true,
        Evidence::RanOther(_) => !needs_own_tests,
        // It gives only static only, and a machine without the tools cannot do better.
        Evidence::CouldNotRun { .. } => is_other_work,
        Evidence::DocsOnly | Evidence::NoCode | Evidence::Inspected | Evidence::Asserted => false,
    };
    require(outweighs, || Refusal::Failing)
}

/// A missing tool, or a word, must not undo a real pass of the same work.
fn check_weakens_no_pass(
    ticket: &Ticket,
    change: &Change,
    needs_own_tests: bool,
) -> Result<(), Refusal> {
    let (Some(earlier), Some(basis)) = (&ticket.verification, change.basis()) else {
        return Ok(());
    };
    let is_same_work = basis
        .work
        .as_ref()
        .is_none_or(|work| Some(&work.commit) == ticket.work().map(|work| &work.commit));
    let is_weaker = match basis.evidence {
        Evidence::Ran(_) => false,
        Evidence::CouldNotRun { .. } => true,
        _ => needs_own_tests && matches!(earlier.evidence, Evidence::Ran(_)),
    };
    require(!(is_weaker && is_same_work && earlier.unrun.is_none()), || Refusal::AlreadyVerified)
}

/// Ties a request for review, or an approval, to the commit that was verified.
pub(super) fn bind(ticket: &Ticket, mut event: Event, facts: &Facts) -> Result<Event, Refusal> {
    check_current(ticket, facts)?;
    if let (Change::Approved { commit }, Some(work)) = (&mut event.change, ticket.work()) {
        let started = ticket.readers.iter().find(|(reader, _)| Some(reader) == event.by.as_ref());
        let read = facts.read.as_ref().or(started.map(|(_, commit)| commit));
        if let (None, Some(read)) = (&commit, read) {
            require(*read == work.commit, || Refusal::ReadEarlier {
                read: read.clone(),
                verified: work.commit.clone(),
            })?;
        }
        let named = commit.get_or_insert_with(|| work.commit.clone());
        require(*named == work.commit, || Refusal::OtherCommit {
            verified: work.commit.clone(),
            named: named.clone(),
        })?;
    }
    Ok(event)
}

/// The verdict must be of all the work that there now is.
pub(super) fn check_current(ticket: &Ticket, facts: &Facts) -> Result<(), Refusal> {
    if let Some(branch) = &facts.unsubmitted_branch {
        return Err(Refusal::HasBranch(branch.clone()));
    }
    match ticket.work().zip(facts.later_commit.clone()) {
        Some((work, later)) => Err(Refusal::StaleVerdict { verified: work.commit.clone(), later }),
        None => Ok(()),
    }
}
