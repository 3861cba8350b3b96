//! What do the repository's own history and docs say?
//!
//! They are derived from git, kept in the index directory, and never become articles. The worktrees
//! of a repository share one collection of entries, and each sees those of its own commit.

mod catch_up;
mod docs;
mod entry;
mod head;
mod history;
mod knowledge;
mod ranking;
mod reverts;
mod views;

use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

pub use entry::{Entry, EntryName, Origin};
pub use knowledge::{Explanation, Knowledge, LearnedHit, Totals};

use crate::archive::{ArchiveError, Places, Project};
use crate::durable::{Access, remove_all, replace_durably, try_lock};
use crate::git::{GitError, ReadOnlyGit};
use crate::index::{
    Collection, CollectionLock, CollectionPlace, Doc, IndexError, VectorError, VectorProgress,
    make_vectors,
};
use crate::meaning::Encoder;
use crate::purge::{Leak, PurgeRecord, Purges};
use catch_up::CatchUp;
use head::HeadMark;
use views::Views;

/// Below the tasks directory, which outlives the index: a file for each repository that is learned.
const SWITCHES: &str = ".learned";
/// A search reads at most so many commits and docs itself, which takes a fraction of a second.
const READ_IN_PASSING: usize = 2000;
/// How long a search waits for another process that is catching up in passing.
const PATIENCE: Duration = Duration::from_secs(1);

/// A failure to learn, or to read what was learned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LearnError {
    /// git gave no answer.
    #[error(transparent)]
    Git(#[from] GitError),
    /// A file cannot be read or written.
    #[error(transparent)]
    Archive(#[from] ArchiveError),
    /// What was learned cannot be read.
    #[error(transparent)]
    Index(#[from] IndexError),
    /// Its vectors cannot be made.
    #[error(transparent)]
    Vectors(#[from] VectorError),
    /// Catching up is too much for a search, or another process is at it.
    #[error("what was learned is far behind this checkout's commit")]
    Behind,
    /// Several entries have an id that starts so.
    #[error("{0} names more than one commit or section")]
    Ambiguous(EntryName),
}

/// Learns one checkout's history and docs.
pub struct Learner {
    places: Places,
    project: Project,
    /// Where git is run.
    directory: PathBuf,
    switch: PathBuf,
    place: CollectionPlace,
    encoder: Option<Encoder>,
}

impl Learner {
    /// `None` for a project that was named by its key, and so has no checkout.
    pub fn new(places: &Places, project: &Project) -> Option<Self> {
        let repository = project.repository_id()?;
        Some(Self {
            places: places.clone(),
            project: project.clone(),
            directory: project.git_directory()?.to_owned(),
            switch: places.tasks().join(SWITCHES).join(repository),
            place: CollectionPlace::new(places, repository),
            encoder: None,
        })
    }

    /// Has prose find entries by their meaning as well as their words.
    pub fn with_encoder(self, encoder: Option<Encoder>) -> Self {
        Self { encoder, ..self }
    }

    /// Does for the entries of every worktree what [`Scope::make_vectors`](crate::Scope::make_vectors)
    /// does for articles.
    pub fn make_vectors(
        &self,
        progress: VectorProgress<'_>,
    ) -> Result<ControlFlow<()>, LearnError> {
        let Some(encoder) = &self.encoder else { return Ok(ControlFlow::Continue(())) };
        if !self.is_on() {
            return Ok(ControlFlow::Continue(()));
        }
        let snapshot = self.place.open(None).into_snapshot(&Default::default())?;
        Ok(make_vectors(&snapshot, encoder, entry::read_passage, progress)?)
    }

    /// Whether the repository has been learned, and not forgotten since.
    pub fn is_on(&self) -> bool {
        !fs::metadata(&self.switch).is_err_and(|error| error.kind() == ErrorKind::NotFound)
    }

    /// Learns the checkout, which searches then follow. `progress` is told how many commits and docs
    /// have been read, and of how many.
    pub fn learn(&self, progress: &dyn Fn(usize, usize)) -> Result<Totals, LearnError> {
        let lock = self.lock()?;
        let access = Access::below(self.places.tasks());
        let switch_on = || {
            access.create_dirs(&self.switch.with_file_name(""))?;
            replace_durably(&self.switch, b"", access)
        };
        let mut collection = self.place.open(Some(lock));
        let mut views = self.catch_up(&mut collection, usize::MAX, progress)?;
        collection.remove(&views.take_unseen(|_| true))?;
        self.save(&mut collection, &views, u32::MAX)?;
        switch_on().map_err(ArchiveError::writing(&self.switch))?;
        self.knowledge_of(collection, &views)?.totals()
    }

    /// Catches up however far it is behind, unless the repository has been forgotten or another
    /// process is doing the same.
    pub fn follow(&self) -> Result<(), LearnError> {
        match self.claim_long_catch_up() {
            Ok(Some(_claim)) => self.catch_up_fully(),
            Ok(None) => Ok(()),
            Err(_) => self.catch_up_fully(),
        }
    }

    /// `None` if another process has it. It is a lock on the switch.
    fn claim_long_catch_up(&self) -> io::Result<Option<fs::File>> {
        let switch = fs::File::open(&self.switch)?;
        Ok(try_lock(&switch)?.then_some(switch))
    }

    fn catch_up_fully(&self) -> Result<(), LearnError> {
        if !self.is_on() {
            return Ok(());
        }
        let mut collection = self.place.open(Some(self.lock()?));
        if self.is_on() {
            let views = self.catch_up(&mut collection, usize::MAX, &|_, _| {})?;
            self.save(&mut collection, &views, u32::MAX)?;
        }
        Ok(())
    }

    /// Deletes what was learned, for every worktree. Returns whether anything had been.
    pub fn forget(&self) -> Result<bool, LearnError> {
        let was_on = self.is_on();
        let path = self.place.path();
        // Whoever is catching up must finish first, or it would store its work afterwards.
        let _lock = if path.exists() { Some(self.lock()?) } else { None };
        remove_all(&self.switch).map_err(ArchiveError::writing(&self.switch))?;
        remove_all(path).map_err(ArchiveError::writing(path))?;
        Ok(was_on)
    }

    /// The directory of what was learned, if that holds a leaked string for any worktree.
    pub fn holder_of(&self, leak: &Leak) -> Result<Option<&Path>, LearnError> {
        if !self.is_on() {
            return Ok(None);
        }
        // What is not learned yet would be at the next search.
        self.catch_up_fully()?;
        let mut purges = Purges::default();
        purges.add(leak);
        let snapshot = self.place.open(None).into_snapshot(&Default::default())?;
        for doc in snapshot.docs_until(None).ones() {
            if purges.occur_in(&snapshot.record::<Entry>(Doc(doc))?.encode()) {
                return Ok(Some(self.place.path()));
            }
        }
        Ok(None)
    }

    /// What is known at the checkout's commit, or `None` if it is not learned. No git process is
    /// started unless `HEAD` has moved.
    pub fn knowledge(&self) -> Result<Option<Knowledge>, LearnError> {
        if !self.is_on() {
            return Ok(None);
        }
        let collection = self.place.open(None);
        let views = Views::decode(&collection.state).unwrap_or_default();
        if views.is_current(&HeadMark::read(&self.directory)?) {
            return self.knowledge_of(collection, &views).map(Some);
        }
        let mut collection = self.place.open(self.lock_soon()?);
        if !self.is_on() {
            return Ok(None);
        }
        let views = self.catch_up(&mut collection, READ_IN_PASSING, &|_, _| {})?;
        // Where nothing can be written, each search catches up in memory.
        let _ = self.save(&mut collection, &views, READ_IN_PASSING as u32);
        self.knowledge_of(collection, &views).map(Some)
    }

    fn lock(&self) -> Result<CollectionLock, ArchiveError> {
        self.place.lock().map_err(ArchiveError::writing(self.place.path()))
    }

    /// `None` if the index cannot be written.
    fn lock_soon(&self) -> Result<Option<CollectionLock>, LearnError> {
        let started = Instant::now();
        let is_held = |error: &io::Error| error.kind() == ErrorKind::WouldBlock;
        while started.elapsed() < PATIENCE {
            match self.place.try_lock() {
                Err(error) if is_held(&error) => {
                    if matches!(self.claim_long_catch_up(), Ok(None)) {
                        break;
                    }
                    thread::sleep(Duration::from_millis(5));
                }
                lock => return Ok(lock.ok()),
            }
        }
        Err(LearnError::Behind)
    }

    fn catch_up(
        &self,
        collection: &mut Collection,
        most_read: usize,
        progress: &dyn Fn(usize, usize),
    ) -> Result<Views, LearnError> {
        // These are read under the lock, so that a purge either is among them or empties the result.
        let purges = PurgeRecord::of_project(&self.places, &self.project)?;
        let mark = HeadMark::read(&self.directory)?;
        CatchUp { git: ReadOnlyGit(&self.directory), mark, purges, most_read, progress }
            .run(collection)
    }

    fn save(
        &self,
        collection: &mut Collection,
        views: &Views,
        most_merged: u32,
    ) -> Result<(), ArchiveError> {
        collection.state = views.encode();
        collection.save(most_merged).map_err(ArchiveError::writing(self.place.path()))
    }

    fn knowledge_of(&self, collection: Collection, views: &Views) -> Result<Knowledge, LearnError> {
        let hidden = views.hidden_from(&head::git_dir(&self.directory)?);
        Ok(Knowledge::new(collection.into_snapshot(&hidden)?, self.encoder.clone()))
    }
}
