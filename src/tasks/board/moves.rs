//! Puts a request before the rules, with the facts that they need, and records what they decide.
//!
//! Facts can take minutes to gather, so that is done outside the journal's lock. If the ticket has
//! changed by the time that the lock is held, they are gathered again.

use chrono::Utc;

use super::facts::{Findings, needs_facts};
use super::request::now;
use crate::tasks::journal::codec;
use crate::tasks::model::numbering::Numbering;
use crate::tasks::model::record::Record;
use crate::tasks::rules::{Facts, rework};
use crate::tasks::sharing::Decision;
use crate::tasks::{
    Actor, Change, Event, EventKind, LegalMoves, Preset, Recorded, Refusal, Request, TaskBoard,
    TaskError, Ticket, TicketId, Tickets,
};

/// One of the rules' ways to decide.
type Judge = fn(&Tickets, Event, &Facts) -> Result<Vec<Event>, Refusal>;

/// Why an attempt recorded nothing.
enum Pause {
    NeedsFacts,
    Refused(Refusal),
}

impl TaskBoard {
    /// `named` is where its user says that a squash or rebase put the work.
    pub(super) fn submit(&self, event: &Event, named: Option<&str>) -> Result<Recorded, TaskError> {
        self.submit_to(Tickets::decide, event, named)
    }

    pub(super) fn submit_to(
        &self,
        judge: Judge,
        event: &Event,
        named: Option<&str>,
    ) -> Result<Recorded, TaskError> {
        // A merge is judged beside those that other machines have recorded.
        if event.kind() == EventKind::Merged {
            self.catch_up()?;
        }
        let mut findings: Option<Findings> = None;
        let mut wants_facts = needs_facts(event.kind());
        loop {
            if wants_facts {
                findings = Some(self.gather(&self.tickets()?, event, named)?);
            }
            let mut pause = None;
            let recorded = self.record_any(|tickets| {
                let attempt = self.attempt(judge, tickets, event, findings.as_ref())?;
                Ok(attempt
                    .map_err(|why| pause = Some(why))
                    .ok()
                    .map(|events| (event.ticket.clone(), events)))
            })?;
            match (recorded, pause, &mut findings) {
                (Some(recorded), ..) => return Ok(recorded),
                (_, Some(Pause::Refused(Refusal::MergeUntested)), Some(findings))
                    if self.may_run_tests =>
                {
                    self.test_merged(findings)?;
                    wants_facts = false;
                }
                (_, Some(Pause::Refused(refusal)), _) => {
                    return Err(self.refused(event, refusal, findings)?);
                }
                _ => wants_facts = true,
            }
        }
    }

    fn attempt(
        &self,
        judge: Judge,
        tickets: &Tickets,
        event: &Event,
        findings: Option<&Findings>,
    ) -> Result<Result<Vec<Event>, Pause>, TaskError> {
        let event = Event { ts: Some(now()), ..tickets.with_own_ids(event) };
        self.check_not_renumbered(&codec::ids_named(&event))?;
        if tickets.repeats(&event)?.is_some() {
            return Ok(Ok(Vec::new()));
        }
        let ticket =
            tickets.get(&event.ticket).ok_or_else(|| TaskError::Unknown(event.ticket.clone()))?;
        let facts = match findings {
            Some(findings) if findings.are_of(ticket) => &findings.facts,
            Some(_) => return Ok(Err(Pause::NeedsFacts)),
            None => &Facts::default(),
        };
        let mut events = match judge(tickets, event.clone(), facts) {
            Ok(events) => events,
            Err(refusal) => return Ok(Err(Pause::Refused(refusal))),
        };
        if event.kind() == EventKind::Changes && ticket.as_batch.is_some() {
            events.push(rework(&Numbering::of(tickets, self.config()?.prefix).next_id()?, &event));
        }
        Ok(Ok(events))
    }

    /// For an event that needs no facts, or whose refusal would list no moves.
    pub(super) fn decide_plainly(
        &self,
        tickets: &Tickets,
        event: &Event,
    ) -> Result<Vec<Event>, TaskError> {
        tickets
            .decide(event.clone(), &Facts::default())
            .map_err(|refusal| TaskError::refused(tickets, event, refusal, LegalMoves::default()))
    }

    /// Refuses a merge that would be refused even once it is made.
    pub(crate) fn check_merge(&self, id: &TicketId, by: &Actor) -> Result<(), TaskError> {
        self.check_move(
            Tickets::decide,
            &Request::from(by).into_event(id, Change::plain(EventKind::Merged))?,
        )
    }

    /// Refuses an event that the rules would, whatever the facts. Nothing is recorded.
    pub(super) fn check_move(&self, judge: Judge, event: &Event) -> Result<(), TaskError> {
        let tickets = self.tickets()?;
        let event = tickets.with_own_ids(event);
        if tickets.repeats(&event)?.is_some() {
            return Ok(());
        }
        match judge(&tickets, event.clone(), &Facts::default()) {
            Ok(_) | Err(Refusal::NotIntegrated { .. }) => Ok(()),
            Err(refusal) => Err(self.refused(&event, refusal, None)?),
        }
    }

    /// The error for a refusal, with the moves that are open instead.
    fn refused(
        &self,
        event: &Event,
        refusal: Refusal,
        findings: Option<Findings>,
    ) -> Result<TaskError, TaskError> {
        let tickets = self.tickets()?;
        let Some(ticket) = tickets.get(&event.ticket) else {
            return Ok(TaskError::Unknown(event.ticket.clone()));
        };
        let facts = match findings {
            Some(findings) if event.kind() == EventKind::Merged => Some(findings.facts),
            _ => self.known_facts(&tickets, ticket),
        };
        let mut legal = moves_given(&tickets, ticket, event.by.as_ref(), facts.as_ref());
        legal.own.retain(|&kind| kind != event.kind());
        if !refusal.is_about_actor() {
            legal.for_others.retain(|&kind| kind != event.kind());
        }
        Ok(TaskError::refused(&tickets, event, refusal, legal))
    }

    /// What could be done to a ticket now, as far as the last fetch shows.
    pub fn legal_moves(&self, tickets: &Tickets, ticket: &Ticket, by: &Actor) -> LegalMoves {
        moves_given(tickets, ticket, Some(by), self.known_facts(tickets, ticket).as_ref())
    }

    /// Claims the [best ready ticket](Tickets::next), so that no one else gets it too.
    pub fn claim_next(
        &self,
        lease_seconds: Option<u32>,
        request: impl Into<Request>,
    ) -> Result<Option<Recorded>, TaskError> {
        let request = request.into();
        let claim =
            Change::Claimed { lease_seconds: self.lease_seconds(lease_seconds)?, run: None };
        let facts = Facts { anomaly: self.anomaly(&self.tickets()?)?, ..Facts::default() };
        self.record_any(|tickets| {
            let Some(ticket) = tickets.next(Some(&request.by), Utc::now()) else { return Ok(None) };
            let event = request.clone().into_event(&ticket.id, claim.clone())?;
            match tickets.decide(event.clone(), &facts) {
                Ok(events) => Ok(Some((ticket.id.clone(), events))),
                Err(refusal) => {
                    let legal = moves_given(tickets, ticket, event.by.as_ref(), Some(&facts));
                    Err(TaskError::refused(tickets, &event, refusal, legal))
                }
            }
        })
    }

    /// Records the events that `choose` gives, which are about the ticket that it names.
    pub(super) fn record(
        &self,
        mut choose: impl FnMut(&Tickets) -> Result<(TicketId, Vec<Event>), TaskError>,
    ) -> Result<Recorded, TaskError> {
        self.record_any(|tickets| choose(tickets).map(Some))?.ok_or(TaskError::NoBoard)
    }

    /// The same, where there may be nothing to record.
    fn record_any(
        &self,
        mut choose: impl FnMut(&Tickets) -> Result<Option<(TicketId, Vec<Event>)>, TaskError>,
    ) -> Result<Option<Recorded>, TaskError> {
        let (chosen, tickets) = self.write(|tickets| {
            self.check_live(tickets)?;
            let chosen = choose(tickets)?;
            let events = chosen.iter().flat_map(|(_, events)| events);
            Ok(Decision::new(events.cloned().map(Record::from).collect(), chosen))
        })?;
        let Some((id, events)) = chosen else { return Ok(None) };
        let refreshes =
            tickets.settings.preset == Preset::AppTeam && self.project.work_tree().is_some();
        let stale_views = if refreshes { self.render(false).err() } else { None };
        let ticket = tickets.get(&id).ok_or_else(|| TaskError::Unknown(id.clone()))?.clone();
        Ok(Some(Recorded { ticket, events, stale_views }))
    }
}

/// Without facts, the moves that need them are left out.
fn moves_given(
    tickets: &Tickets,
    ticket: &Ticket,
    by: Option<&Actor>,
    facts: Option<&Facts>,
) -> LegalMoves {
    let [own, mut for_others] = [by, None].map(|by| {
        let mut moves =
            tickets.legal_moves(&ticket.id, by, Utc::now(), facts.unwrap_or(&Facts::default()));
        moves.retain(|&kind| facts.is_some() || !needs_facts(kind));
        moves
    });
    for_others.retain(|kind| !own.contains(kind));
    LegalMoves { own, for_others }
}
