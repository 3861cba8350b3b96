//! Which articles an agent has been told of since its context was last emptied.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_128;

use super::Event;
use crate::durable::create_private_dirs;
use crate::{Places, ShortId};

/// A session that has been told nothing for this long is over.
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);

/// A directory with an empty file for each article. An agent without a session has none.
pub struct Memory(Option<PathBuf>);

impl Memory {
    pub fn of(places: &Places, event: &Event) -> Self {
        Self(event.session_id.as_ref().map(|session| {
            let agent = format!("{session}\n{}", event.agent_id.as_deref().unwrap_or_default());
            places.index().join("hook").join(format!("{:032x}", xxh3_128(agent.as_bytes())))
        }))
    }

    /// True once for each article, also among hooks that run side by side. Where nothing can be
    /// remembered, a repeat is better than silence.
    pub fn is_news(&self, id: ShortId) -> bool {
        let Some(directory) = &self.0 else { return true };
        create_private_dirs(directory).is_err()
            || !File::create_new(directory.join(id.to_string()))
                .is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
    }

    pub fn clear(&self) {
        let _ = self.0.as_ref().map(fs::remove_dir_all);
    }

    /// Forgets the sessions that are over.
    pub fn sweep(&self) {
        let sessions = self.0.iter().filter_map(|own| fs::read_dir(own.parent()?).ok());
        for session in sessions.flatten().flatten() {
            let age =
                session.metadata().ok().and_then(|found| found.modified().ok()?.elapsed().ok());
            if age > Some(LIFETIME) {
                let _ = fs::remove_dir_all(session.path());
            }
        }
    }
}
