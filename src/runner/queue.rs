//! Which ticket is next, and why the others are not.

use chrono::Utc;
use foldhash::{HashMap, HashSet};

use super::naming::{is_numbered, prefix_of};
use super::progress::Progress;
use super::selection::Chosen;
use super::{Cast, Reason, RunError, Runner, Summary};
use crate::tasks::{Change, Event, EventKind, Provenance, Ticket, TicketId, TicketStatus, Tickets};

/// What people write where the criteria are still to come.
const PLACEHOLDERS: [&str; 10] =
    ["", "fixme", "later", "na", "none", "tba", "tbc", "tbd", "tobedetermined", "todo"];

pub(super) struct Queue<'a> {
    runner: &'a Runner,
    runner_id: Option<String>,
    chosen: Chosen,
    is_numbered: bool,
    /// Blocked on a question that has had a reply since.
    answered: HashSet<TicketId>,
    /// Left on origin by an earlier run.
    pushed: HashSet<TicketId>,
    /// What this run has taken, with why it stopped where the board does not show that.
    taken: HashMap<TicketId, Option<Reason>>,
}

impl<'a> Queue<'a> {
    pub fn survey(runner: &'a Runner, runner_id: Option<String>) -> Result<Self, RunError> {
        let (tickets, mut histories) = (runner.tasks.tickets()?, runner.histories()?);
        let mut queue = Self {
            runner,
            runner_id,
            chosen: Chosen::new(&runner.selection, &tickets, &histories)?,
            is_numbered: false,
            answered: HashSet::default(),
            pushed: HashSet::default(),
            taken: HashMap::default(),
        };
        let (scope, mut titles) = (runner.tasks.scope()?, Vec::new());
        for ticket in queue.chosen.among(&tickets) {
            if queue.chosen.exemption(ticket).is_some() {
                continue;
            }
            titles.push(ticket.description.title.as_str());
            if queue.is_ours(&tickets, ticket) {
                let events = histories.remove(&ticket.id).unwrap_or_default();
                let progress = Progress { ticket: ticket.clone(), events, plans: runner.plans };
                if progress.is_pushed() {
                    queue.pushed.insert(ticket.id.clone());
                } else if progress.is_answered(&scope)? {
                    queue.answered.insert(ticket.id.clone());
                }
            }
        }
        queue.is_numbered = is_numbered(&titles);
        Ok(queue)
    }

    fn is_ours(&self, tickets: &Tickets, ticket: &Ticket) -> bool {
        ticket.run.as_ref().is_some_and(|run| Some(&run.runner) == self.runner_id.as_ref())
            && ticket.owner == Some(Cast::of(self.runner, tickets.settings.preset, ticket).worker)
    }

    fn is_at_limit(&self) -> bool {
        self.runner.selection.limit.is_some_and(|limit| self.taken.len() >= limit)
    }

    /// Work that was begun comes first. The rest goes by number, or else as `db-task next` has it.
    pub fn next<'t>(&self, tickets: &'t Tickets) -> Option<&'t Ticket> {
        if self.is_at_limit() {
            return None;
        }
        let is_takeable = |ticket: &Ticket| {
            !self.taken.contains_key(&ticket.id) && self.obstacle(tickets, ticket).is_none()
        };
        let takeable: Vec<_> =
            self.chosen.among(tickets).filter(|ticket| is_takeable(ticket)).collect();
        let (unbegun, begun): (Vec<_>, Vec<_>) =
            takeable.into_iter().partition(|ticket| ticket.status == TicketStatus::Todo);
        let candidates = if begun.is_empty() { unbegun } else { begun };
        let number = |ticket: &Ticket| Some(prefix_of(&ticket.description.title)?.1);
        if self.is_numbered {
            let numbered = candidates.iter().filter_map(|ticket| Some((number(ticket)?, *ticket)));
            if let Some((_, first)) = numbered.min_by_key(|(number, _)| *number) {
                return Some(first);
            }
        }
        let ids: HashSet<_> = candidates.iter().map(|ticket| &ticket.id).collect();
        // `next` offers neither what is under way, nor a deferred ticket that was named.
        tickets
            .next_among(Utc::now(), |ticket| ids.contains(&ticket.id))
            .or_else(|| candidates.iter().copied().min_by_key(|ticket| ticket.priority))
    }

    /// Notes that the run has taken a ticket, and later why it stopped.
    pub fn note(&mut self, id: &TicketId, stop: Option<Reason>) {
        self.taken.insert(id.clone(), stop);
    }

    /// What keeps the runner from a ticket.
    fn obstacle(&self, tickets: &Tickets, ticket: &Ticket) -> Option<Reason> {
        if let Some(reason) = self.chosen.exemption(ticket) {
            return Some(reason);
        }
        let is_free = match ticket.status {
            TicketStatus::Blocked
                if self.answered.contains(&ticket.id) && !self.taken.contains_key(&ticket.id) =>
            {
                return None;
            }
            TicketStatus::Blocked => {
                return Some(Reason::Blocked(ticket.blocked_reason.clone().unwrap_or_default()));
            }
            TicketStatus::Todo => ticket.owner.as_ref().is_none_or(|owner| {
                *owner == self.runner.by
                    || *owner == Cast::of(self.runner, tickets.settings.preset, ticket).worker
            }),
            _ if self.is_ours(tickets, ticket) => return self.wait_for_people(ticket),
            TicketStatus::Review if ticket.has_no_code() => {
                return Some(Reason::AwaitsPerson(ticket.status));
            }
            // Even a lapsed claim may have work behind it that we know nothing of.
            _ => false,
        };
        if !is_free {
            return Some(Reason::Taken(ticket.owner.clone(), ticket.status));
        }
        if !has_criteria(ticket) {
            return Some(Reason::NoCriteria);
        }
        let idle_batch = ticket
            .batch
            .as_ref()
            .filter(|batch| tickets.status(batch) != Some(TicketStatus::InProgress));
        tickets.awaited_by(ticket).or(idle_batch).cloned().map(Reason::Waiting)
    }

    /// For a ticket that the runner holds.
    fn wait_for_people(&self, ticket: &Ticket) -> Option<Reason> {
        let is_in_review = ticket.status == TicketStatus::Review;
        let is_for_person = self.runner.leaves_to_person(ticket);
        if is_in_review && ticket.unread_directions().next().is_some() {
            None
        } else if is_in_review && self.pushed.contains(&ticket.id) {
            let branch = ticket.run.as_ref()?.branch.to_string();
            (is_for_person || !ticket.approvals.is_empty()).then_some(Reason::Pushed(branch))
        } else if is_in_review && self.runner.pushes {
            None
        } else {
            is_for_person.then_some(Reason::AwaitsPerson(ticket.status))
        }
    }

    /// Goes through the queue as if all work succeeded.
    pub fn rehearse(mut self, mut tickets: Tickets) -> Summary {
        let mut done = Vec::new();
        while let Some(id) = self.next(&tickets).map(|ticket| ticket.id.clone()) {
            // What waits for a ticket becomes ready only if the run merges it.
            if self.runner.reviewer.is_some() && !self.runner.pushes {
                let merge = Event::new(&id, Change::plain(EventKind::Merged), Provenance::Cli);
                tickets.replay(&merge.into());
            }
            self.note(&id, None);
            done.push(id);
        }
        self.summary(&tickets, done, &Reason::Unreached)
    }

    /// Accounts for every ticket that is not `done`. `otherwise` is why the run left one that
    /// nothing else kept it from.
    pub fn summary(&self, tickets: &Tickets, done: Vec<TicketId>, otherwise: &Reason) -> Summary {
        let stranded: HashMap<_, _> =
            tickets.standstill(&self.runner.by, Utc::now()).stranded.into_iter().collect();
        let is_done: HashSet<_> = done.iter().collect();
        let mut summary = Summary::default();
        for ticket in self.chosen.among(tickets).filter(|ticket| !is_done.contains(&ticket.id)) {
            let reason = match (self.taken.get(&ticket.id), self.chosen.exemption(ticket)) {
                (_, Some(exemption)) => exemption,
                (Some(Some(stop)), _) => stop.clone(),
                (taken, _) => match (self.obstacle(tickets, ticket), stranded.get(&ticket.id)) {
                    (Some(pushed @ Reason::Pushed(_)), _) => pushed,
                    _ if taken.is_none() && self.is_at_limit() => Reason::BeyondLimit,
                    (_, Some(dead_end)) => Reason::Stranded(dead_end.clone()),
                    (obstacle, None) => obstacle.unwrap_or_else(|| otherwise.clone()),
                },
            };
            summary.add(&ticket.id, reason);
        }
        for ticket in self.chosen.newcomers(tickets) {
            summary.add(&ticket.id, Reason::FiledMeanwhile);
        }
        Summary { done, ..summary }
    }
}

fn has_criteria(ticket: &Ticket) -> bool {
    ticket.description.criteria().iter().any(|criterion| {
        let letters = criterion.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        !PLACEHOLDERS.contains(&letters.as_str())
    })
}
