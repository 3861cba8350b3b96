//! What an agent has been told since its context was last emptied.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use crate::durable::create_private_dirs;
use crate::failures::AgentId;
use crate::tasks::TicketId;
use crate::{ErrorOutput, Places, ShortId};

/// A session that has been told nothing for this long is over.
const LIFETIME: Duration = Duration::from_secs(14 * 24 * 3600);
/// An article is given again for another failure, since the first hint may have been wrong.
const MAX_HINTS_OF_AN_ARTICLE: usize = 3;
const MAX_TELLING_DIGITS: usize = 5;

/// A directory with an empty file for each thing told. An agent without a session has none.
#[derive(Clone)]
pub struct Told(Option<PathBuf>);

/// What came of recording that something is being told. Of hooks side by side, one is the first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Telling {
    First,
    Repeated,
    /// There is no session, or its directory cannot be written.
    Unrecorded,
}

impl Told {
    pub fn new(places: &Places, agent: Option<AgentId>) -> Self {
        Self(agent.map(|agent| places.index().join("hook").join(agent.to_string())))
    }

    /// True once for each article and failure, also among hooks that run side by side.
    pub fn is_new_hint(&self, article: ShortId, failure: &ErrorOutput) -> bool {
        let mut wording = failure.key_lines().concat();
        wording.retain(|c| !c.is_ascii_digit());
        // A few digits in the headline are a port or a status. More are a time or an address.
        let digits = failure.headline().unwrap_or_default().matches(|c: char| c.is_ascii_digit());
        if digits.clone().count() <= MAX_TELLING_DIGITS {
            wording.extend(digits);
        }
        self.is_new(&format!("{article}-{:016x}", xxh3_64(wording.as_bytes())))
            && (0..MAX_HINTS_OF_AN_ARTICLE).any(|turn| self.is_new(&format!("{article}-{turn}")))
    }

    /// True once for each article, unless it has been given as a hint.
    pub fn is_new_note(&self, article: ShortId) -> bool {
        !self.has_told_note(article) && self.tell_note(article) != Telling::Repeated
    }

    pub fn tell_note(&self, article: ShortId) -> Telling {
        self.tell(&format!("note-{article}"))
    }

    pub fn has_told_note(&self, article: ShortId) -> bool {
        [format!("note-{article}"), format!("{article}-0")].iter().any(|name| self.has(name))
    }

    /// The file has brought all the notes that it is going to.
    pub fn tell_file(&self, path: &str) {
        self.tell(&file_mark(path));
    }

    pub fn has_told_file(&self, path: &str) -> bool {
        self.has(&file_mark(path))
    }

    /// A note that came for another reason may be long forgotten, so it still holds its command back.
    pub fn tell_before_command(&self, article: ShortId) -> Telling {
        self.tell_note(article);
        self.tell(&format!("before-{article}"))
    }

    pub fn has_told_before_command(&self, article: ShortId) -> bool {
        self.has(&format!("before-{article}"))
    }

    pub fn tell_direction(&self, ticket: &TicketId, direction: &str) -> Telling {
        self.tell(&format!("{direction}-{:016x}", xxh3_64(ticket.to_string().as_bytes())))
    }

    pub fn tell_reply(&self, article: ShortId) -> Telling {
        self.tell(&format!("reply-{article}"))
    }

    /// Whether an article on a ticket has been told, or found to be no news.
    pub fn has_weighed_reply(&self, article: ShortId) -> bool {
        self.has(&format!("reply-{article}"))
    }

    /// Where nothing can be remembered, a repeat is better than silence.
    fn is_new(&self, name: &str) -> bool {
        self.tell(name) != Telling::Repeated
    }

    fn has(&self, name: &str) -> bool {
        self.0.as_ref().is_some_and(|directory| directory.join(name).exists())
    }

    fn tell(&self, name: &str) -> Telling {
        let Some(directory) = &self.0 else { return Telling::Unrecorded };
        if create_private_dirs(directory).is_err() {
            return Telling::Unrecorded;
        }
        match File::create_new(directory.join(name)) {
            Ok(_) => Telling::First,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Telling::Repeated,
            Err(_) => Telling::Unrecorded,
        }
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

fn file_mark(path: &str) -> String {
    format!("file-{:016x}", xxh3_64(path.as_bytes()))
}
