//! Adds to the tickets what only git knows, so that no view shows more than is still true.

use std::fs;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::facts::{is_part_of_merge, presence_of};
use crate::durable::{create_private_dirs, replace};
use crate::git::{CommitId, GitError};
use crate::tasks::model::standing::{Observed, Presence};
use crate::tasks::repository::{Repository, Search};
use crate::tasks::{TaskBoard, TaskError, Ticket, TicketStatus, Tickets, Warning};

/// What was last found of the merged and cancelled tickets, which takes long on a large repository.
#[derive(Serialize, Deserialize)]
struct Remembered {
    /// A hash of the integration branch's tips, and of what the tickets say.
    question: u128,
    answer: Vec<Option<Presence>>,
}

impl TaskBoard {
    /// The [tickets](Self::tickets), each with the [caveats](Ticket::caveats) that only git knows,
    /// as of the last fetch. If git fails, they come without those, and with a warning.
    pub fn observe(&self) -> Result<Tickets, TaskError> {
        let mut tickets = self.tickets()?;
        if tickets.with_any_work().next().is_none() || self.project.own_work_tree().is_none() {
            return Ok(tickets);
        }
        match self.observations(&tickets) {
            Ok(found) => {
                found.into_iter().for_each(|(place, observed)| tickets.observe(place, observed))
            }
            Err(error) => self.warnings.warn(Warning::Unobserved(error)),
        }
        Ok(tickets)
    }

    fn observations(&self, tickets: &Tickets) -> Result<Vec<(usize, Observed)>, TaskError> {
        let repository = self.repository()?;
        let is_settled =
            |ticket: &Ticket| ticket.status.is_merged() || ticket.status == TicketStatus::Cancelled;
        let (settled, open): (Vec<_>, Vec<_>) =
            tickets.with_any_work().partition(|(_, ticket)| is_settled(ticket));
        let mut found = Vec::new();
        for (place, ticket) in open {
            found.push((
                place,
                Observed { later_commit: voiding_commit(&repository, ticket)?, presence: None },
            ));
        }
        let (places, settled): (Vec<_>, Vec<_>) = settled.into_iter().unzip();
        for (place, presence) in
            places.into_iter().zip(self.remembered_presence(&repository, tickets, &settled)?)
        {
            found.push((place, Observed { later_commit: None, presence }));
        }
        Ok(found)
    }

    fn remembered_presence(
        &self,
        repository: &Repository<'_>,
        all: &Tickets,
        settled: &[&Ticket],
    ) -> Result<Vec<Option<Presence>>, TaskError> {
        if settled.is_empty() {
            return Ok(Vec::new());
        }
        let claims: Vec<_> = settled
            .iter()
            .map(|ticket| (ticket.status, &ticket.landing, &ticket.last_work))
            .collect();
        let question =
            xxh3_128(&postcard::to_stdvec(&(&repository.tips, claims)).unwrap_or_default());
        let path = self.cache_path("presence");
        let remembered =
            fs::read(&path).ok().and_then(|bytes| postcard::from_bytes::<Remembered>(&bytes).ok());
        if let Some(known) = remembered.filter(|known| known.question == question) {
            return Ok(known.answer);
        }
        let known = Remembered { question, answer: presence_of(repository, all, settled)? };
        // A failure only costs the next command some time.
        if let Ok(bytes) = postcard::to_stdvec(&known) {
            let _ =
                create_private_dirs(&path.with_file_name("")).and_then(|()| replace(&path, &bytes));
        }
        Ok(known.answer)
    }
}

fn voiding_commit(
    repository: &Repository<'_>,
    ticket: &Ticket,
) -> Result<Option<CommitId>, GitError> {
    let Some(work) = ticket.work() else { return Ok(None) };
    let Some(later) = repository.later_commit(work)? else { return Ok(None) };
    Ok(match repository.find(work, None, usize::MAX)? {
        Search::Found(entry) if is_part_of_merge(repository, &later, &entry)? => None,
        _ => Some(later),
    })
}
