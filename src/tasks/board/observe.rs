//! Adds to the tickets what only git knows, so that no view shows more than is still true.

use crate::git::{CommitId, GitError};
use crate::tasks::model::standing::Observed;
use crate::tasks::repository::{Repository, Search};
use crate::tasks::{TaskBoard, TaskError, Ticket, TicketId, Tickets, Warning};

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

    /// The same, but git is asked about one ticket alone, which is quicker on a large board.
    pub fn observe_one(&self, id: &TicketId) -> Result<Tickets, TaskError> {
        let mut tickets = self.tickets()?;
        let Some((place, ticket)) = tickets.place(id).zip(tickets.get(id)) else {
            return Ok(tickets);
        };
        if !ticket.is_known_to_git() || self.project.own_work_tree().is_none() {
            return Ok(tickets);
        }
        let observed = self.repository().and_then(|repository| {
            let mut observed = Observed::default();
            if ticket.is_settled() {
                observed.presence = self.remembered_presence_of(&repository, &tickets, ticket)?;
            } else {
                observed.later_commit = voiding_commit(&repository, ticket)?;
            }
            Ok(observed)
        });
        match observed {
            Ok(observed) => tickets.observe(place, observed),
            Err(error) => self.warnings.warn(Warning::Unobserved(error)),
        }
        Ok(tickets)
    }

    fn observations(&self, tickets: &Tickets) -> Result<Vec<(usize, Observed)>, TaskError> {
        let repository = self.repository()?;
        let (settled, open): (Vec<_>, Vec<_>) =
            tickets.with_any_work().partition(|(_, ticket)| ticket.is_settled());
        let mut found = Vec::new();
        for (place, ticket) in open {
            found.push((
                place,
                Observed {
                    later_commit: voiding_commit(&repository, ticket)?,
                    ..Observed::default()
                },
            ));
        }
        let (places, settled): (Vec<_>, Vec<_>) = settled.into_iter().unzip();
        for (place, presence) in
            places.into_iter().zip(self.remembered_presence(&repository, tickets, &settled)?)
        {
            found.push((place, Observed { presence, ..Observed::default() }));
        }
        Ok(found)
    }
}

fn voiding_commit(
    repository: &Repository<'_>,
    ticket: &Ticket,
) -> Result<Option<CommitId>, GitError> {
    let Some(work) = ticket.work() else { return Ok(None) };
    let Some(later) = repository.later_commit(work)? else { return Ok(None) };
    Ok(match repository.find(work, None, usize::MAX)? {
        Search::Found(entry) if repository.is_part_of_merge(&later, &entry)? => None,
        _ => Some(later),
    })
}
