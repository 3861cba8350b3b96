//! Keeps a project's articles and tickets the same on many machines.

mod articles;
mod ledger;

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, thread};

use fs2::FileExt;

use crate::archive::{ArchiveError, Places, Project};
pub use crate::remote::{InvalidUrl, Remote, RemoteError, RemoteUrl, Warning};
use crate::remote::{Log, Manner, SharedJournal};
use crate::tasks::{TaskBoard, TaskError};
use articles::Holdings;

const LAST_FAILURE: &str = "last-failure";

/// One project and its remote.
pub struct Syncer {
    places: Places,
    project: Project,
    remote: Remote,
    manner: Manner,
    takes_remote_tasks: bool,
}

/// Numbers of articles and of task events.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Amount {
    /// Articles.
    pub articles: usize,
    /// Lines of the task journal.
    pub events: usize,
}

/// What a sync did.
#[derive(Debug, Default)]
pub struct Synced {
    /// What the remote lacked.
    pub sent: Amount,
    /// What this machine lacked.
    pub received: Amount,
    /// Paths on the remote that are no article and no part of the journal. Each is named once.
    pub refused: Vec<String>,
    /// Where this machine's earlier journal is kept, if it was given up.
    pub set_aside: Option<PathBuf>,
    /// Why the task boards still differ. The articles are in step all the same.
    pub tasks_failed: Option<TaskError>,
}

/// What this machine has yet to send.
#[derive(Debug)]
pub struct Backlog {
    /// As far as is known from the last sync.
    pub unsent: Amount,
    /// Why the last sync failed, if it did.
    pub last_failure: Option<String>,
}

impl Syncer {
    /// Nothing is contacted or saved yet.
    pub fn new(places: Places, project: Project, mut remote: Remote) -> Self {
        remote.name = Some(remote.name_for(&project));
        Self { places, project, remote, manner: Manner::default(), takes_remote_tasks: false }
    }

    /// Lets git ask for a password on the terminal, and waits longer for it.
    pub fn with_prompts(mut self) -> Self {
        self.manner.may_prompt = true;
        self
    }

    /// Reports what a long transfer is doing.
    pub fn with_progress(mut self, report: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.manner.report = Some(Arc::new(report));
        self
    }

    /// If the two task boards have separate histories, sets this machine's aside.
    pub fn taking_remote_tasks(self) -> Self {
        Self { takes_remote_tasks: true, ..self }
    }

    /// Sends and receives all that either side lacks. It waits for a sync that is under way.
    pub fn sync(&self) -> Result<Synced, RemoteError> {
        self.sync_with(Log::lock(&self.remote, &self.places, &self.project, None)?)
    }

    /// The same, unless another caller of this is already waiting, and will do our work too.
    pub fn sync_unless_queued(&self) -> Result<Option<Synced>, RemoteError> {
        let queue = Log::lock_file(&self.directory(), "queue")?;
        if FileExt::try_lock_exclusive(&queue).is_err() {
            return Ok(None);
        }
        let log = Log::lock(&self.remote, &self.places, &self.project, None)?;
        drop(queue);
        self.sync_with(log).map(Some)
    }

    /// Whether this machine has ever fetched from the remote, as far as its derived state shows.
    pub fn has_fetched(&self) -> bool {
        Log::exists_in(&self.directory())
    }

    /// It asks no other machine, and waits for no sync.
    pub fn backlog(&self) -> Result<Backlog, TaskError> {
        let directory = self.directory();
        let articles = Holdings::survey(&self.places, &self.project, &directory)?.unsent().len();
        let events = self.tasks()?.unsent(SharedJournal::last_known_len(&directory))?;
        Ok(Backlog {
            unsent: Amount { articles, events },
            last_failure: fs::read_to_string(directory.join(LAST_FAILURE)).ok(),
        })
    }

    fn directory(&self) -> PathBuf {
        self.remote.directory(&self.places, &self.project)
    }

    fn tasks(&self) -> Result<TaskBoard, TaskError> {
        TaskBoard::open(self.places.clone(), self.project.clone())
    }

    fn sync_with(&self, mut log: Log) -> Result<Synced, RemoteError> {
        log.manner = self.manner.clone();
        let outcome = match self.attempt(&mut log) {
            Err(RemoteError::Damaged(_)) => self.attempt(&mut log),
            outcome => outcome,
        };
        let failure = match &outcome {
            Ok(synced) => synced.tasks_failed.as_ref().map(ToString::to_string),
            Err(error) => Some(error.to_string()),
        };
        let note = log.directory().join(LAST_FAILURE);
        let _ = failure.map_or_else(|| fs::remove_file(&note), |failure| fs::write(&note, failure));
        outcome
    }

    fn attempt(&self, log: &mut Log) -> Result<Synced, RemoteError> {
        let directory = log.directory().to_owned();
        // Listing a large board takes as long as a round trip.
        let (holdings, fetched) = thread::scope(|threads| {
            let survey =
                threads.spawn(|| Holdings::survey(&self.places, &self.project, &directory));
            let fetched = log.fetch();
            (survey.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), fetched)
        });
        let mut synced = Synced::default();
        let refusal = match fetched.and_then(|()| holdings?.exchange(log, &mut synced)) {
            Err(refusal @ RemoteError::Rejected { .. }) => Some(refusal),
            other => other.map(|()| None)?,
        };
        if synced.received.articles > 0 {
            self.project
                .remember(&self.places)
                .map_err(ArchiveError::writing(self.places.tasks()))?;
        }

        let mut shared = SharedJournal::read(log)?;
        let exchanged = self.tasks().and_then(|tasks| {
            synced.set_aside =
                self.takes_remote_tasks.then(|| tasks.yield_to(&shared)).transpose()?.flatten();
            tasks.exchange(&mut shared)
        });
        match exchanged {
            Ok(events) => {
                (synced.sent.events, synced.received.events) = (events.sent, events.received)
            }
            Err(TaskError::Remote(error)) => return Err(error),
            Err(error) => synced.tasks_failed = Some(error),
        }
        synced.refused.append(&mut shared.refused);
        if [synced.sent, synced.received] != [Amount::default(); 2] {
            log.tidy();
        }
        refusal.map_or(Ok(synced), Err)
    }
}
