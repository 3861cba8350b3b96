//! Remembers where the settled tickets' work is, since asking git about all of it takes seconds on a
//! large board. Views use this, and gates never do.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::facts::presence_of;
use crate::durable::{create_private_dirs, replace};
use crate::git::{CommitId, GitError};
use crate::tasks::model::standing::Presence;
use crate::tasks::repository::Repository;
use crate::tasks::{TaskBoard, TaskError, Ticket, TicketStatus, Tickets};

#[derive(Default, Serialize, Deserialize)]
struct Remembered {
    tips: Vec<CommitId>,
    /// By a hash of what the ticket says of its work.
    answers: HashMap<u64, Answer>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Answer {
    presence: Option<Presence>,
    /// Hashes of the work's paths, where all is well. Only a change to one of them can end that.
    watched: Option<Vec<u64>>,
}

impl Remembered {
    fn read(path: &Path) -> Self {
        postcard::from_bytes(&fs::read(path).unwrap_or_default()).unwrap_or_default()
    }

    /// Hashes of the paths that have changed since. `None` if history was rewritten.
    fn changes(&self, repository: &Repository<'_>) -> Result<Option<HashSet<u64>>, GitError> {
        let git = repository.git;
        let mut changes = HashSet::default();
        for (old, new) in self.tips.iter().zip(&repository.tips).filter(|(old, new)| old != new) {
            if !git.descends(new, old)? {
                return Ok(None);
            }
            changes.extend(hashes(&git.changed_paths(old.as_str(), new.as_str())?));
        }
        Ok((self.tips.len() == repository.tips.len()).then_some(changes))
    }
}

impl TaskBoard {
    /// For one ticket. What git is asked for it is not remembered.
    pub(super) fn remembered_presence_of(
        &self,
        repository: &Repository<'_>,
        all: &Tickets,
        ticket: &Ticket,
    ) -> Result<Option<Presence>, TaskError> {
        let known = Remembered::read(&self.cache_path("presence"));
        match known.answers.get(&ticket.work_hash()) {
            Some(answer) if known.tips == repository.tips && answer.watched.is_some() => {
                Ok(answer.presence)
            }
            _ => Ok(presence_of(repository, all, &[ticket])?[0]),
        }
    }

    /// For the tickets at these places, each of which has work.
    pub(super) fn remembered_presence(
        &self,
        repository: &Repository<'_>,
        all: &Tickets,
        settled: &[usize],
    ) -> Result<Vec<Option<Presence>>, TaskError> {
        let path = self.cache_path("presence");
        let mut known = Remembered::read(&path);
        let keys: Vec<_> =
            settled.iter().map(|&place| all.summary(place).work_hash.unwrap_or(0)).collect();
        let wanted = HashSet::from_iter(&keys);
        let is_current = known.tips == repository.tips
            && known.answers.len() == wanted.len()
            && keys.iter().all(|key| known.answers.contains_key(key));
        if !is_current {
            let changes = known.changes(repository)?;
            known.answers.retain(|key, answer| match (&answer.watched, &changes) {
                (Some(watched), Some(changes)) => {
                    wanted.contains(key) && !watched.iter().any(|path| changes.contains(path))
                }
                _ => false,
            });
            // A pull can leave a ticket untested without touching its files.
            let apart = repository.tested_apart(all)?;
            for (key, _) in
                keys.iter().zip(settled).filter(|&(_, &place)| apart.contains(&all.row(place).id))
            {
                known.answers.remove(key);
            }
            let (new_keys, tickets): (Vec<u64>, Vec<_>) = keys
                .iter()
                .zip(settled.iter().copied())
                .filter(|(key, _)| !known.answers.contains_key(key))
                .map(|(key, place)| (*key, all.at(place)))
                .unzip();
            known.answers.extend(new_keys.into_iter().zip(ask(repository, all, &tickets)?));
            known.tips.clone_from(&repository.tips);
            // A failure only costs the next command some time.
            if let Ok(bytes) = postcard::to_stdvec(&known) {
                let _ = create_private_dirs(&path.with_file_name(""))
                    .and_then(|()| replace(&path, &bytes));
            }
        }
        Ok(keys.iter().map(|key| known.answers[key].presence).collect())
    }
}

fn ask(
    repository: &Repository<'_>,
    all: &Tickets,
    tickets: &[&Ticket],
) -> Result<Vec<Answer>, TaskError> {
    if tickets.is_empty() {
        return Ok(Vec::new());
    }
    let found =
        presence_of(repository, all, tickets)?.into_iter().zip(repository.paths_of(tickets)?);
    let answer = |(ticket, (presence, paths)): (&&Ticket, (_, Option<Vec<String>>))| {
        let expected = if ticket.status.is_merged() { Presence::Present } else { Presence::Gone };
        // In qa, more of its branch may follow, in any file.
        let paths =
            paths.filter(|_| presence == Some(expected) && ticket.status != TicketStatus::Qa);
        Answer { presence, watched: paths.map(|paths| hashes(&paths).collect()) }
    };
    Ok(tickets.iter().zip(found).map(answer).collect())
}

fn hashes(paths: &[String]) -> impl Iterator<Item = u64> {
    paths.iter().map(|path| xxh3_64(path.as_bytes()))
}
