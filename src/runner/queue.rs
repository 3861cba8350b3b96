//! Which ticket is next, and why the others are not.

use std::fmt;

use chrono::{DateTime, Utc};
use foldhash::{HashMap, HashSet};

use super::{Cast, Runner, Summary};
use crate::tasks::{Actor, Ticket, TicketId, TicketStatus, Tickets};

const SLUG_WORDS: usize = 6;

/// A ticket that a run did not finish.
#[derive(Clone, Debug)]
pub struct Leftover {
    /// The ticket.
    pub id: TicketId,
    /// Why.
    pub reason: Reason,
}

/// Why a ticket is not done.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// Nobody could tell when it was done.
    NoCriteria,
    /// It is blocked, for this reason.
    Blocked(String),
    /// It waits for this ticket, which is blocked, cancelled or missing.
    Stranded(TicketId),
    /// It waits for this ticket, or this batch.
    Waiting(TicketId),
    /// It is someone else's.
    Taken(Option<Actor>, TicketStatus),
    /// The next move is a person's.
    AwaitsPerson(TicketStatus),
    /// The run ended first.
    Unreached,
    /// The run could not go on with it.
    Failed(String),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoCriteria => write!(f, "not started: it has no acceptance criteria"),
            Self::Blocked(reason) => write!(f, "blocked: {reason}"),
            Self::Stranded(other) => write!(f, "stranded behind {other}"),
            Self::Waiting(other) => write!(f, "waits for {other}"),
            Self::Taken(Some(owner), status) => write!(f, "is {status} with {owner}"),
            Self::Taken(None, status) => write!(f, "is {status}, and not the runner's to take"),
            Self::AwaitsPerson(status) => write!(f, "is in {status}, for a person to judge"),
            Self::Unreached => write!(f, "the run ended first; the next goes on with it"),
            Self::Failed(cause) => write!(f, "could not go on: {cause}"),
        }
    }
}

/// `ex07`, `07` or `07-…` at the start of a title, and its number.
pub(super) fn prefix_of(title: &str) -> Option<(&str, u64)> {
    let word = title.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())?;
    let digits =
        word.get(..2).filter(|start| start.eq_ignore_ascii_case("ex")).map_or(word, |_| &word[2..]);
    Some((word, digits.parse().ok()?))
}

/// The title's prefix or else the id, and then the title's first words.
pub(super) fn slug_of(ticket: &Ticket) -> String {
    let title = &ticket.description.title;
    let words = |text: &str| -> Vec<_> {
        text.split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(|word| format!("{word:.20}"))
            .collect()
    };
    let (start, rest) = match prefix_of(title) {
        Some(_) => (Vec::new(), SLUG_WORDS + 1),
        None => (words(ticket.id.as_str()), SLUG_WORDS),
    };
    start
        .into_iter()
        .chain(words(title).into_iter().take(rest))
        .collect::<Vec<_>>()
        .join("-")
        .to_lowercase()
}

pub(super) struct Queue<'a> {
    runner: &'a Runner,
    tickets: &'a Tickets,
    runner_id: Option<&'a str>,
    now: DateTime<Utc>,
}

impl<'a> Queue<'a> {
    pub fn new(runner: &'a Runner, tickets: &'a Tickets, runner_id: Option<&'a str>) -> Self {
        Self { runner, tickets, runner_id, now: Utc::now() }
    }

    /// By the number that begins the title; those without one come last, by priority.
    fn in_order(&self) -> Vec<&'a Ticket> {
        let mut open: Vec<_> = self
            .tickets
            .iter()
            .filter(|ticket| !ticket.status.is_finished() && ticket.as_batch.is_none())
            .collect();
        open.sort_by_cached_key(|ticket| {
            prefix_of(&ticket.description.title).map(|(_, number)| number).ok_or(ticket.priority)
        });
        open
    }

    /// Work that was begun comes first.
    pub fn next(&self, tried: &HashSet<TicketId>) -> Option<&'a Ticket> {
        let open = self.in_order();
        let takeable = || {
            open.iter().copied().filter(|ticket| {
                !tried.contains(&ticket.id) && self.obstacle(ticket, &[]).is_none()
            })
        };
        takeable().find(|ticket| ticket.status != TicketStatus::Todo).or_else(|| takeable().next())
    }

    /// What keeps the runner from a ticket, if the `assumed` ones were merged.
    fn obstacle(&self, ticket: &Ticket, assumed: &[TicketId]) -> Option<Reason> {
        let cast = Cast::of(self.runner, self.tickets.settings.preset, ticket);
        let is_ours = ticket.run.as_ref().is_some_and(|run| Some(&*run.runner) == self.runner_id)
            && ticket.owner.as_ref() == Some(&cast.worker);
        let is_free = match ticket.status {
            TicketStatus::Blocked => {
                return Some(Reason::Blocked(ticket.blocked_reason.clone().unwrap_or_default()));
            }
            TicketStatus::Todo => ticket
                .owner
                .as_ref()
                .is_none_or(|owner| [&self.runner.by, &cast.worker].contains(&owner)),
            status if is_ours => {
                return self
                    .runner
                    .leaves_to_person(ticket)
                    .then_some(Reason::AwaitsPerson(status));
            }
            // Even a lapsed claim may have work behind it that we know nothing of.
            _ => false,
        };
        let is_unmet = |id: &&TicketId| {
            !assumed.contains(id) && !self.tickets.status(id).is_some_and(TicketStatus::is_merged)
        };
        let idle_batch = ticket
            .batch
            .as_ref()
            .filter(|batch| self.tickets.status(batch) != Some(TicketStatus::InProgress));
        match ticket.depends_on.iter().find(is_unmet).or(idle_batch) {
            _ if !is_free => Some(Reason::Taken(ticket.owner.clone(), ticket.status)),
            _ if ticket.description.acceptance.trim().is_empty() => Some(Reason::NoCriteria),
            other => other.cloned().map(Reason::Waiting),
        }
    }

    pub fn plan(&self) -> Summary {
        let (mut open, mut done) = (self.in_order(), Vec::new());
        // Without a reviewer nothing is merged, so nothing that waits becomes ready.
        let merged =
            |done: &Vec<TicketId>| if self.runner.reviewer.is_some() { done.len() } else { 0 };
        while let Some(place) =
            open.iter().position(|ticket| self.obstacle(ticket, &done[..merged(&done)]).is_none())
        {
            done.push(open.remove(place).id.clone());
        }
        Summary { left: self.leftovers(&[], &done), done }
    }

    pub fn leftovers(&self, failures: &[Leftover], taken: &[TicketId]) -> Vec<Leftover> {
        let stranded: HashMap<_, _> =
            self.tickets.standstill(&self.runner.by, self.now).stranded.into_iter().collect();
        let taken: HashSet<_> = taken.iter().collect();
        let leftover = |ticket: &Ticket| {
            let failure = failures
                .iter()
                .find(|failure| failure.id == ticket.id)
                .map(|failure| failure.reason.clone());
            let reason = stranded
                .get(&ticket.id)
                .cloned()
                .map(Reason::Stranded)
                .or(failure)
                .or_else(|| self.obstacle(ticket, &[]));
            Leftover { id: ticket.id.clone(), reason: reason.unwrap_or(Reason::Unreached) }
        };
        self.in_order()
            .into_iter()
            .filter(|ticket| !taken.contains(&ticket.id))
            .map(leftover)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_is_a_number_with_or_without_ex() {
        let number = |title| prefix_of(title).map(|(_, number)| number);
        assert_eq!(
            ["ex07 Add", "EX10: Add", "2-add", "[03] Add"].map(number),
            [7, 10, 2, 3].map(Some)
        );
        assert_eq!(["Export 2", "2FA login", "ex", "é1"].map(number), [None; 4]);
    }
}
