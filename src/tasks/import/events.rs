//! The events that bring the fresh tickets in. Each is made only when the journal takes it.

use chrono::{SubsecRound, Utc};
use foldhash::HashSet;

use super::dependencies::Dependencies;
use super::roll::{Node, Roll};
use super::{Newcomer, Newcomers};
use crate::tasks::record::Record;
use crate::tasks::{
    Actor, Detail, Event, EventKind, Provenance, Request, TaskError, TicketId, TicketStatus,
};

/// Far below the limit on an event's text, so that most tickets need no check.
const SMALL_BYTES: usize = 16 << 10;

/// What the plan adds to a newcomer's own description.
struct Arrival {
    place: usize,
    id: TicketId,
    depends_on: Vec<TicketId>,
    is_waiting: bool,
    hold: Option<String>,
    relations: Vec<String>,
}

/// Oldest ticket first, as if they had been added here.
pub(super) fn of<'a>(
    roll: &Roll<'_>,
    newcomers: &'a Newcomers,
    mut dependencies: Dependencies,
    by: &'a Actor,
) -> Result<impl Iterator<Item = Record> + use<'a>, TaskError> {
    let now = Utc::now();
    let mut order: Vec<_> = (roll.first_fresh()..).zip(&roll.fresh).collect();
    order.sort_by_key(|(_, fresh)| fresh.created.unwrap_or(now));
    let mut arrivals = Vec::with_capacity(order.len());
    for (node, fresh) in order {
        let awaited = dependencies.added.remove(&node).unwrap_or_default();
        let kept = dependencies.kept.remove(&node).unwrap_or_default();
        // Too much text is refused now, before anything is written.
        if newcomers.size(fresh.place) > SMALL_BYTES {
            Request::new(by, described(newcomers.get(fresh.place)))
                .into_event(&fresh.id, EventKind::Created)?;
        }
        arrivals.push(Arrival {
            place: fresh.place,
            id: fresh.id.clone(),
            depends_on: awaited.iter().map(|&other| roll.id(other).clone()).collect(),
            is_waiting: awaited.iter().any(|&other| !roll.status(other).is_merged()),
            hold: dependencies.holds.remove(&node),
            relations: kept.iter().map(ToString::to_string).collect(),
        });
    }
    let arriving = arrivals.into_iter().flat_map(move |arrival| {
        let newcomer = newcomers.get(arrival.place);
        arrival.events(newcomer, by)
    });
    Ok(arriving.chain(amendments(roll, dependencies, by)).map(Record::from))
}

/// What the fresh tickets mean for those that were here.
fn amendments(
    roll: &Roll<'_>,
    dependencies: Dependencies,
    by: &Actor,
) -> impl Iterator<Item = Event> + use<> {
    let is_open = |node: Node| !roll.status(node).is_finished();
    let mut edits = Vec::new();
    for (node, added) in dependencies.added {
        let old = &roll.tickets.row(node).depends_on;
        let known: HashSet<_> = old.iter().collect();
        let new = added.iter().map(|&other| roll.id(other)).filter(|id| !known.contains(id));
        let all: Vec<_> = old.iter().chain(new).cloned().collect();
        if all.len() > old.len() && is_open(node) {
            edits.push((roll.id(node).clone(), EventKind::Corrected, Some(all), None));
        }
    }
    for (node, reason) in dependencies.holds {
        let id = roll.id(node);
        if roll.status(node) == TicketStatus::Todo || roll.tickets.is_ready(id, Utc::now()) {
            edits.push((id.clone(), EventKind::Blocked, None, Some(reason)));
        }
    }
    let by = by.clone();
    edits.into_iter().map(move |(id, kind, depends_on, note)| {
        imported(&id, kind, Detail { depends_on, note, ..Detail::default() }).made_now(&by)
    })
}

impl Arrival {
    fn events(self, mut newcomer: Newcomer, by: &Actor) -> Vec<Event> {
        let event = |kind, detail| imported(&self.id, kind, detail);
        let step = |kind| event(kind, Detail::default());
        let hold = newcomer.hold.take().or(self.hold);
        let last_step = match (newcomer.status, hold) {
            (TicketStatus::Done, _) => Some(step(EventKind::Closed)),
            (TicketStatus::Cancelled, _) => Some(step(EventKind::Cancelled)),
            (_, Some(reason)) => Some(event(EventKind::Blocked, Detail::note(reason))),
            (TicketStatus::Todo, None) => None,
            // Its own dependencies hold it, and will let it go.
            (TicketStatus::Blocked, None) if self.is_waiting => None,
            (TicketStatus::Blocked, None) => Some(step(EventKind::Blocked)),
            // A claim of unknown age has lapsed, so anyone can take the ticket up.
            (TicketStatus::InProgress | TicketStatus::Review | TicketStatus::Qa, None) => {
                Some(Event { by: newcomer.owner.clone(), ..step(EventKind::Claimed) })
            }
        };

        let directions = std::mem::take(&mut newcomer.directions);
        let created = newcomer.created;
        let detail = Detail {
            depends_on: listed(self.depends_on),
            relations: listed(self.relations),
            ..described(newcomer)
        };
        let added = event(EventKind::Created, detail).made_now(by);
        let mut events = vec![Event { ts: created.or(added.ts), ..added }];
        let mut read = Vec::new();
        for (number, direction) in (1..).zip(directions) {
            let steered = event(EventKind::Steered, Detail::note(direction.text));
            events.push(Event { ts: direction.timestamp, by: direction.source, ..steered });
            if direction.acknowledged {
                read.push(format!("steer-{number}"));
            }
        }
        if !read.is_empty() {
            let detail = Detail { directions: Some(read), ..Detail::default() };
            events.push(event(EventKind::Acknowledged, detail));
        }
        events.extend(last_step);
        events
    }
}

/// At an unknown time, by nobody known.
fn imported(ticket: &TicketId, kind: EventKind, detail: Detail) -> Event {
    Event {
        ts: None,
        ticket: ticket.clone(),
        kind,
        by: None,
        detail,
        provenance: Provenance::Imported,
        idempotency_key: None,
    }
}

impl Event {
    fn made_now(self, by: &Actor) -> Self {
        Self { ts: Some(Utc::now().trunc_subsecs(3)), by: Some(by.clone()), ..self }
    }
}

fn described(newcomer: Newcomer) -> Detail {
    let Newcomer { description: text, priority, owner, origin, .. } = newcomer;
    let filled = |text: String| (!text.is_empty()).then_some(text);
    Detail {
        title: Some(text.title),
        feature: filled(text.feature),
        estimate: filled(text.estimate),
        spec: filled(text.spec),
        acceptance: filled(text.acceptance),
        notes: filled(text.notes),
        invariants: listed(text.invariants),
        rollback: filled(text.rollback),
        files: listed(text.files),
        priority,
        owner,
        source: Some(origin.source),
        source_id: origin.id,
        url: origin.url,
        fingerprint: origin.fingerprint,
        ..Detail::default()
    }
}

fn listed<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}
