//! With a remote, a write is fetch, decide, push, and only then append.
//!
//! The push succeeds only on top of what was fetched, so of two machines that claim one ticket,
//! the second decides again, and is refused.

use std::path::PathBuf;
use std::time::Duration;

use super::journal::Open;
use super::record::Record;
use super::{TaskBoard, TaskError, Tickets};
use crate::archive::ArchiveError;
use crate::remote::{Log, Pushed, Remote, SharedJournal};

/// How long a write waits for a sync on this machine.
const PATIENCE: Duration = Duration::from_secs(20);

const NO_RECORDS: &[Record] = &[];

/// How a sync changed the two journals.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Exchanged {
    pub sent: usize,
    pub received: usize,
}

/// What to append, and what to answer once that is done.
pub(super) struct Decision<T, R = Vec<Record>> {
    /// The lines of another journal, to begin again with.
    pub adopted: Vec<u8>,
    /// An import has too many to hold at once.
    pub records: R,
    pub answer: T,
}

impl<T> Decision<T> {
    pub fn new(records: Vec<Record>, answer: T) -> Self {
        Self { adopted: Vec::new(), records, answer }
    }
}

impl TaskBoard {
    /// Writes through this remote, and not the saved one.
    pub fn with_remote(self, remote: Remote) -> Self {
        Self { remote: Some(remote), ..self }
    }

    /// The only way in which a journal grows. `decide` is asked again whenever another machine
    /// was first. Returns its answer, and the board as it then stands.
    pub(super) fn write<T>(
        &self,
        decide: impl FnMut(&Tickets) -> Result<Decision<T>, TaskError>,
    ) -> Result<(T, Tickets), TaskError> {
        self.write_streamed(decide)
    }

    /// [`Self::write`], for records that are made one at a time.
    pub(super) fn write_streamed<T, R: IntoIterator<Item = Record>>(
        &self,
        mut decide: impl FnMut(&Tickets) -> Result<Decision<T, R>, TaskError>,
    ) -> Result<(T, Tickets), TaskError> {
        self.project.remember(&self.places).map_err(ArchiveError::writing(self.places.tasks()))?;
        let remote = self.remote.clone().map_or_else(
            || Remote::saved(&self.places, &self.project),
            |remote| Ok(Some(remote)),
        )?;
        let Some(remote) = remote else {
            let open = self.journal.lock()?;
            let Decision { adopted, records, answer } = decide(&open.tickets)?;
            return Ok((answer, open.append(&adopted, &Vec::from_iter(records))?));
        };

        // The log's lock keeps out other writers here, so readers need not wait for the network.
        let mut log = Log::lock(&remote, &self.places, &self.project, Some(PATIENCE))?;
        log.fetch()?;
        let mut shared = SharedJournal::read(&mut log)?;
        loop {
            let open = self.follow(&shared)?;
            let Decision { adopted, records, answer } = decide(&open.tickets)?;
            let whole = open.extended(&adopted, &Vec::from_iter(records))?;
            let unsent = whole.strip_prefix(shared.bytes()).ok_or(TaskError::AlreadyLive)?;
            if unsent.is_empty() || shared.append(unsent)? == Pushed::Accepted {
                return Ok((answer, self.follow(&shared)?.tickets));
            }
        }
    }

    /// Takes in what the remote has gained. The journal that is returned holds no lock.
    fn follow(&self, shared: &SharedJournal<'_>) -> Result<Open, TaskError> {
        let (open, theirs) = (self.journal.lock()?, shared.bytes());
        if open.bytes().starts_with(theirs) {
            return Ok(open.unlocked());
        }
        if theirs.starts_with(open.bytes()) {
            open.continue_as(theirs)
        } else if open.tickets.rows().len() == 0 {
            // Each machine ran `init`, and only one has tickets to lose.
            open.append(theirs, NO_RECORDS).map(drop)
        } else {
            return Err(TaskError::SeparateHistories(self.journal.path.clone()));
        }
        .map_err(TaskError::of_remote)?;
        Ok(self.journal.read()?.unlocked())
    }

    /// Brings both journals up to the longer.
    pub(crate) fn exchange(&self, shared: &mut SharedJournal<'_>) -> Result<Exchanged, TaskError> {
        if shared.bytes().is_empty() && !self.journal.exists() {
            return Ok(Exchanged::default());
        }
        let before = self.journal.read()?.bytes().to_vec();
        let common = if before.starts_with(shared.bytes()) || shared.bytes().starts_with(&before) {
            before.len()
        } else {
            0
        };
        loop {
            let whole = self.follow(shared)?.extended(b"", NO_RECORDS)?;
            let unsent = &whole[shared.bytes().len()..];
            if unsent.is_empty() || shared.append(unsent)? == Pushed::Accepted {
                return Ok(Exchanged { sent: lines(unsent), received: lines(&whole[common..]) });
            }
        }
    }

    /// How many events the remote lacked when it was last asked.
    pub(crate) fn unsent(&self, shared_len: usize) -> Result<usize, TaskError> {
        Ok(self.journal.read()?.bytes().get(shared_len..).map_or(0, lines))
    }

    /// Gives up this machine's journal for the remote's, unless they agree. Returns where it is
    /// kept.
    pub(crate) fn yield_to(
        &self,
        shared: &SharedJournal<'_>,
    ) -> Result<Option<PathBuf>, TaskError> {
        match self.follow(shared) {
            Err(TaskError::SeparateHistories(_) | TaskError::Damaged { is_live: true, .. })
                if !shared.bytes().is_empty() =>
            {
                self.journal.start_again_as(shared.bytes()).map(Some).map_err(TaskError::of_remote)
            }
            other => other.map(|_| None),
        }
    }
}

fn lines(journal: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', journal).count()
}
