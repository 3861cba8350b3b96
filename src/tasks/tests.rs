//! Random histories by random actors, against the rules alone.

use chrono::{DateTime, TimeDelta, Utc};
use fastrand::Rng;

use super::record::Record;
use super::rules::Backing;
use super::*;

const ACTORS: [&str; 5] =
    ["ios-developer", "qa-engineer", "code-reviewer", "tech-manager", "web-developer"];

/// Latest first.
const FORWARD: [EventKind; 9] = {
    use EventKind::*;
    [
        Closed,
        QaPassed,
        Merged,
        Approved,
        ReviewRequested,
        Verified,
        DoneReported,
        Claimed,
        Unblocked,
    ]
};

/// What the test itself has seen of a ticket's present round of work.
#[derive(Clone, Default)]
struct Witness {
    workers: Vec<Actor>,
    is_verified: bool,
    approvers: Vec<Actor>,
}

impl Witness {
    fn see(&mut self, event: &Event) {
        match event.kind {
            EventKind::Verified => self.is_verified = true,
            EventKind::VerifiedStatic => self.is_verified = false,
            EventKind::Approved => self.approvers.extend(event.by.clone()),
            EventKind::Claimed | EventKind::DoneReported => {
                self.workers.extend(event.by.clone());
                (self.is_verified, self.approvers) = Default::default();
            }
            EventKind::Changes
            | EventKind::Rejected
            | EventKind::QaFailed
            | EventKind::Reopened => {
                (self.is_verified, self.approvers) = Default::default();
            }
            _ => {}
        }
    }
}

fn random_event(rng: &mut Rng, tickets: &Tickets, now: DateTime<Utc>) -> Event {
    let id = |rng: &mut Rng| format!("T-{}", rng.u8(..6)).parse::<TicketId>().unwrap();
    let actor = |rng: &mut Rng| ACTORS[rng.usize(..ACTORS.len())].parse::<Actor>().unwrap();
    let (ticket, mut by) = (id(rng), actor(rng));
    // Mostly moves that lead forward, or no ticket would ever get far.
    let legal = tickets.legal_moves(&ticket, None, now);
    let forward = FORWARD.into_iter().find(|kind| legal.contains(kind)).filter(|_| rng.u8(..5) > 0);
    let kind = forward.or(rng.choice(EventKind::ALL).copied()).unwrap();
    if matches!(forward, Some(EventKind::Claimed | EventKind::DoneReported)) {
        by = ACTORS[0].parse().unwrap();
    }
    let edits = matches!(kind, EventKind::Created | EventKind::Corrected);
    let detail = Detail {
        title: edits.then(|| "Title".to_owned()),
        depends_on: (edits && rng.bool()).then(|| vec![id(rng)]),
        owner: (edits && rng.bool()).then(|| actor(rng)),
        to: rng.bool().then(|| actor(rng)),
        ..Detail::note("Reason")
    };
    Event {
        ts: Some(now),
        ticket,
        kind,
        by: Some(by),
        detail,
        provenance: Provenance::Cli,
        idempotency_key: None,
    }
}

#[test]
fn done_is_always_checked_and_no_ticket_is_lost() {
    let mut closed = 0;
    for seed in 0..60 {
        let (mut rng, mut tickets, mut now) =
            (Rng::with_seed(seed), Tickets::default(), DateTime::UNIX_EPOCH);
        tickets.settings.preset = if seed % 2 == 0 { Preset::Default } else { Preset::AppTeam };
        let mut witnesses: foldhash::HashMap<TicketId, Witness> = Default::default();
        for _ in 0..400 {
            now += TimeDelta::minutes(rng.i64(0..30));
            let backing = if rng.bool() { Backing::Asserted } else { Backing::ConfiguredRun };
            for event in
                tickets.decide(random_event(&mut rng, &tickets, now), backing).unwrap_or_default()
            {
                let witness = witnesses.entry(event.ticket.clone()).or_default();
                witness.see(&event);
                tickets.replay(&Record::Event(event.clone().into()));
                if event.kind == EventKind::Closed {
                    closed += 1;
                    assert!(witness.is_verified, "seed {seed}");
                    assert!(
                        witness.approvers.iter().any(|by| !witness.workers.contains(by)),
                        "seed {seed}"
                    );
                }
                assert_accounted_for(&tickets, now, seed);
            }
        }
        assert!(tickets.violations().is_empty(), "seed {seed}");
    }
    assert!(closed > 100, "only {closed} tickets were closed");
}

/// Each unfinished ticket is ready, held, reported, or waits on one that is.
fn assert_accounted_for(tickets: &Tickets, now: DateTime<Utc>, seed: u64) {
    let anomalies = Diagnosis::of_journal(tickets, None).anomalies;
    let is_reported =
        |ticket: &Ticket| anomalies.iter().any(|issue| issue.ticket.as_ref() == Some(&ticket.id));
    for ticket in
        tickets.iter().filter(|ticket| ticket.status == TicketStatus::Todo && !is_reported(ticket))
    {
        let mut front = ticket;
        for _ in 0..tickets.iter().len() {
            let mut unmet = front
                .depends_on
                .iter()
                .filter_map(|id| tickets.get(id))
                .filter(|other| !other.status.is_merged());
            front = unmet.next().filter(|_| front.status == TicketStatus::Todo).unwrap_or(front);
        }
        let is_held = matches!(front.status, TicketStatus::InProgress | TicketStatus::Review);
        assert!(
            is_held || tickets.is_ready(&front.id, now),
            "seed {seed}: {} waits on {front:?}",
            ticket.id
        );
    }
}
