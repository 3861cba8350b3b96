//! What an agent has been told since its context was last emptied.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use crate::durable::create_private_dirs;
use crate::failures::AgentId;
use crate::{ErrorOutput, Places, ShortId};

/// A session that has been told nothing for this long is over.
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);
/// An article is given again for another failure, since the first hint may have been wrong.
const MAX_HINTS_OF_AN_ARTICLE: usize = 3;

/// A directory with an empty file for each thing told. An agent without a session has none.
#[derive(Clone)]
pub struct Told(Option<PathBuf>);

impl Told {
    pub fn new(places: &Places, agent: Option<AgentId>) -> Self {
        Self(agent.map(|agent| places.index().join("hook").join(agent.to_string())))
    }

    /// True once for each article and failure, also among hooks that run side by side.
    pub fn is_new_hint(&self, article: ShortId, failure: &ErrorOutput) -> bool {
        let mut wording = failure.key_lines().concat();
        wording.retain(|c| !c.is_ascii_digit());
        self.is_new(&format!("{article}-{:016x}", xxh3_64(wording.as_bytes())))
            && (0..MAX_HINTS_OF_AN_ARTICLE).any(|turn| self.is_new(&format!("{article}-{turn}")))
    }

    /// Where nothing can be remembered, a repeat is better than silence.
    fn is_new(&self, name: &str) -> bool {
        let Some(directory) = &self.0 else { return true };
        create_private_dirs(directory).is_err()
            || !File::create_new(directory.join(name))
                .is_err_and(|error| error.kind() == ErrorKind::AlreadyExists)
    }

    pub fn clear(&self) {
        if let Some(directory) = &self.0 {
            let _ = fs::remove_dir_all(directory);
        }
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
