//! Takes in another tracker's tickets, all or none. It invents no verdict and no approval.

use chrono::{DateTime, Utc};
use foldhash::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::numbering::Numbering;
use super::sharing::Decision;
use super::{
    Actor, Detail, Event, EventKind, Provenance, Request, TaskBoard, TaskError, TicketId,
    TicketStatus, Tickets,
};

/// How alike two titles under one id must be, from 0 to 1.
const SAME_TITLE: f64 = 0.8;

/// A ticket as its own tracker describes it.
#[derive(Clone)]
pub(crate) struct Newcomer {
    /// Used, if it is free.
    pub id: Option<TicketId>,
    /// With its source and fingerprint.
    pub detail: Detail,
    pub status: TicketStatus,
    pub created: Option<DateTime<Utc>>,
    /// What it waits for, each by its id there or by its title.
    pub waits_for: Vec<String>,
    /// What waits for it, likewise.
    pub blocks: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Admission {
    /// Each newcomer's id here, whether it was added now or before.
    pub ids: Vec<TicketId>,
    pub added: usize,
    /// What was not taken as it stood, with the place of its newcomer.
    pub remarks: Vec<(usize, String)>,
}

impl TaskBoard {
    pub(crate) fn import(
        &self,
        newcomers: &[Newcomer],
        by: &Actor,
        dry_run: bool,
    ) -> Result<Admission, TaskError> {
        let decide = |tickets: &Tickets| {
            self.check_live(tickets)?;
            let mut plan =
                Plan { newcomers, tickets, fresh: Vec::new(), admission: Admission::default() };
            plan.choose_ids(self.config()?.prefix)?;
            let events = plan.events(by)?;
            Ok(Decision::new(events.into_iter().map(Into::into).collect(), plan.admission))
        };
        if dry_run { Ok(decide(&self.tickets()?)?.answer) } else { Ok(self.write(decide)?.0) }
    }
}

struct Plan<'a> {
    newcomers: &'a [Newcomer],
    tickets: &'a Tickets,
    /// The places of those that are not here yet.
    fresh: Vec<usize>,
    admission: Admission,
}

impl Plan<'_> {
    fn choose_ids(&mut self, prefix: Option<String>) -> Result<(), TaskError> {
        let fingerprints = self.tickets.iter().filter_map(|ticket| {
            Some((ticket.origin.as_ref()?.fingerprint.as_ref()?, ticket.id.clone()))
        });
        let mut known: HashMap<_, _> = fingerprints.collect();
        let wished: HashSet<_> =
            self.newcomers.iter().filter_map(|newcomer| newcomer.id.as_ref()).collect();
        let (mut numbering, mut taken) = (Numbering::of(self.tickets, prefix), HashSet::default());
        for (place, Newcomer { id: wish, detail, status, .. }) in self.newcomers.iter().enumerate()
        {
            let holder = wish.as_ref().and_then(|id| self.tickets.get(id));
            // Our own CSV has no fingerprint, and a typed one's changes with a mended title.
            let title = detail.title.as_deref().unwrap_or_default();
            let twin = holder.filter(|ticket| {
                let is_from_there = ticket.origin.as_ref().is_some_and(|origin| {
                    origin.id == detail.source_id && origin.url == detail.url
                });
                ticket.description.title == title
                    || is_from_there
                        && strsim::normalized_levenshtein(&ticket.description.title, title)
                            > SAME_TITLE
            });
            let earlier =
                detail.fingerprint.as_ref().and_then(|fingerprint| known.get(fingerprint));
            if let Some(twin) =
                twin.filter(|twin| earlier.is_none() && twin.description.title != title)
            {
                self.admission.remarks.push((
                    place,
                    format!("this is taken to be {}, whose title here was kept", twin.id),
                ));
            }
            if let Some(id) = earlier.or(twin.map(|ticket| &ticket.id)) {
                if status.is_finished()
                    && self.tickets.status(id).is_some_and(|here| !here.is_finished())
                {
                    self.admission.remarks.push((
                        place,
                        format!("{id} is {status} there, and was left as it is here"),
                    ));
                }
                self.admission.ids.push(id.clone());
                continue;
            }
            let id = match wish.as_ref().filter(|&id| holder.is_none() && taken.insert(id)) {
                Some(id) => id.clone(),
                None => loop {
                    let id = numbering.next_id()?;
                    if !wished.contains(&id) {
                        self.admission.remarks.extend(wish.iter().map(|wish| {
                            (
                                place,
                                format!(
                                    "the id {wish} is taken, so this is {id}; articles that name \
                                     {wish} stay with that"
                                ),
                            )
                        }));
                        break id;
                    }
                },
            };
            known.extend(detail.fingerprint.iter().map(|fingerprint| (fingerprint, id.clone())));
            self.admission.ids.push(id);
            self.fresh.push(place);
        }
        self.admission.added = self.fresh.len();
        Ok(())
    }

    /// For each newcomer, what it waits for. Whatever could never be met is dropped.
    fn dependencies(&mut self) -> Vec<Vec<TicketId>> {
        let Admission { ids, remarks, .. } = &mut self.admission;
        let mut meanings: HashMap<String, Vec<&TicketId>> = HashMap::default();
        for (Newcomer { detail, .. }, id) in self.newcomers.iter().zip(&*ids) {
            let names = [&detail.source_id, &detail.title].into_iter().flatten();
            names.for_each(|name| meanings.entry(name.to_lowercase()).or_default().push(id));
        }
        let sources: HashSet<_> =
            self.newcomers.iter().filter_map(|newcomer| newcomer.detail.source.as_ref()).collect();
        let mut earlier: HashMap<_, Vec<_>> = HashMap::default();
        for ticket in self.tickets.iter() {
            let name = ticket
                .origin
                .as_ref()
                .filter(|origin| sources.contains(&origin.source))
                .and_then(|origin| origin.id.as_ref());
            name.into_iter()
                .for_each(|name| earlier.entry(name.to_lowercase()).or_default().push(&ticket.id));
        }
        let places: HashMap<_, _> = self.fresh.iter().map(|&place| (&ids[place], place)).collect();
        let mut resolve = |place: usize, name: &String| {
            let found = match meanings
                .get(&name.to_lowercase())
                .or(earlier.get(&name.to_lowercase()))
                .map(Vec::as_slice)
            {
                Some([id, others @ ..]) if others.iter().all(|other| other == id) => {
                    Ok((*id).clone())
                }
                Some(_) => Err("several tickets"),
                None => name
                    .parse()
                    .ok()
                    .and_then(|id| Some(self.tickets.get(&id)?.id.clone()))
                    .ok_or("no ticket"),
            };
            found
                .map_err(|meant| {
                    remarks.push((
                        place,
                        format!("the dependency {name:?} names {meant}, and was dropped"),
                    ))
                })
                .ok()
        };
        let (mut waits_for, mut unlinked) = (vec![Vec::new(); ids.len()], Vec::new());
        for &place in &self.fresh {
            let newcomer = &self.newcomers[place];
            waits_for[place]
                .extend(newcomer.waits_for.iter().filter_map(|name| resolve(place, name)));
            for id in newcomer.blocks.iter().filter_map(|name| resolve(place, name)) {
                match places.get(&id) {
                    Some(&dependant) => waits_for[dependant].push(ids[place].clone()),
                    None => unlinked.push((
                        place,
                        format!("it blocks {id}, which was here already and is left as it is"),
                    )),
                }
            }
        }
        remarks.extend(unlinked);

        let edges = waits_for.iter().enumerate().flat_map(|(from, all)| {
            all.iter().filter_map(|id| places.get(id)).map(move |&to| (from, to))
        });
        let mut circle = vec![usize::MAX; ids.len()];
        for (number, members) in
            kosaraju_scc(&DiGraph::<(), (), usize>::from_edges(edges)).into_iter().enumerate()
        {
            members.into_iter().for_each(|node| circle[node.index()] = number);
        }
        for (place, all) in waits_for.iter_mut().enumerate() {
            let mut seen = HashSet::default();
            all.retain(|id| {
                let other = places.get(id).copied();
                let closes_cycle =
                    other.is_some_and(|other| other >= place && circle[other] == circle[place]);
                remarks.extend(closes_cycle.then(|| {
                    (place, format!("its dependency on {id} closes a cycle, and was dropped"))
                }));
                // Other trackers count a cancelled ticket as out of the way; we would wait for
                // ever.
                let status =
                    other.map(|other| self.newcomers[other].status).or(self.tickets.status(id));
                !closes_cycle && status != Some(TicketStatus::Cancelled) && seen.insert(id.clone())
            });
        }
        waits_for
    }

    fn events(&mut self, by: &Actor) -> Result<Vec<Event>, TaskError> {
        let (mut waits_for, mut events) = (self.dependencies(), Vec::new());
        let statuses: HashMap<_, _> = self
            .admission
            .ids
            .iter()
            .zip(self.newcomers)
            .map(|(id, newcomer)| (id, newcomer.status))
            .collect();
        let is_unmet = |id: &TicketId| {
            self.tickets.status(id).or(statuses.get(id).copied()) != Some(TicketStatus::Done)
        };
        for &place in &self.fresh {
            let (Newcomer { detail, status, created, .. }, id) =
                (&self.newcomers[place], &self.admission.ids[place]);
            let depends_on =
                Some(std::mem::take(&mut waits_for[place])).filter(|all| !all.is_empty());
            let step = match status {
                TicketStatus::Todo => None,
                // Its own dependencies hold it, and will let it go.
                TicketStatus::Blocked if depends_on.iter().flatten().any(is_unmet) => None,
                TicketStatus::Blocked => Some(EventKind::Blocked),
                TicketStatus::InProgress | TicketStatus::Review | TicketStatus::Qa => {
                    Some(EventKind::Claimed)
                }
                TicketStatus::Done => Some(EventKind::Closed),
                TicketStatus::Cancelled => Some(EventKind::Cancelled),
            };
            let added = Request::new(by, Detail { depends_on, ..detail.clone() })
                .into_event(id, EventKind::Created)?;
            let added =
                Event { ts: created.or(added.ts), provenance: Provenance::Imported, ..added };
            // A claim of unknown age has lapsed, so anyone can take the ticket up.
            let step = step.map(|kind| {
                let by = detail.owner.clone().filter(|_| kind == EventKind::Claimed);
                Event { ts: None, kind, by, detail: Detail::default(), ..added.clone() }
            });
            events.extend([added].into_iter().chain(step));
        }
        Ok(events)
    }
}
