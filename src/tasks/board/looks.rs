//! Remembers which commit a reviewer was shown, so that a later one is not approved unawares.
//!
//! Looking is not an event: it needs no remote, and commits nobody to a review. So it is known only
//! on this machine, and an approval from another names its commit.

use std::fs;
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::durable::{create_private_dirs, replace};
use crate::git::CommitId;
use crate::tasks::{Actor, EventKind, TaskBoard, Ticket};

#[derive(Serialize, Deserialize)]
struct Look {
    commit: CommitId,
    /// How many steps of review the ticket had been through.
    ledger_len: usize,
}

impl Look {
    /// Whether the reader has since given an answer or begun again, or the work has been merged.
    fn is_spent(&self, ticket: &Ticket, reader: &Actor) -> bool {
        let Some(later) = ticket.ledger.get(self.ledger_len..) else { return true };
        later.iter().any(|step| match step.kind {
            EventKind::Merged => true,
            EventKind::ReviewRequested => false,
            _ => step.by.as_ref() == Some(reader),
        })
    }
}

impl TaskBoard {
    /// Notes that an actor has been shown a ticket's verified work. Until they answer, their
    /// approval of any other commit must name it.
    pub fn note_look(&self, ticket: &Ticket, by: &Actor) -> io::Result<()> {
        let Some(work) = ticket.work() else { return Ok(()) };
        let look = Look { commit: work.commit.clone(), ledger_len: ticket.ledger.len() };
        let path = self.look_path(ticket, by.is_named().then_some(by));
        create_private_dirs(path.parent().unwrap_or(&path))?;
        replace(&path, &serde_json::to_vec(&look)?)
    }

    /// The commit that an actor was last shown, and has not answered. People often give their name
    /// only when they approve, so a look under no name counts for anyone who has none of their own.
    pub fn commit_read_by(&self, ticket: &Ticket, by: &Actor) -> Option<CommitId> {
        [Some(by), None].into_iter().find_map(|name| {
            let stored = fs::read(self.look_path(ticket, name)).ok()?;
            let look: Look = serde_json::from_slice(&stored).ok()?;
            (!look.is_spent(ticket, by)).then_some(look.commit)
        })
    }

    fn look_path(&self, ticket: &Ticket, name: Option<&Actor>) -> PathBuf {
        let key = format!("{} {}", ticket.id, name.map_or("", Actor::as_str));
        self.cache_path("looks")
            .join(format!("{:016x}", xxhash_rust::xxh3::xxh3_64(key.as_bytes())))
    }
}
