//! Brings a board's index into step with its Maildir.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use foldhash::HashSet;

use super::build::Builder;
use super::manifest::{Manifest, Seal, Skipped};
use super::segment::Segment;
use super::shelf::{Shelf, Writer};
use super::{Result, Snapshot};
use crate::archive::{ArticleFile, Maildir, Places, Stamp};

/// Names are held in memory this many at a time.
const BATCH_FILES: usize = 200_000;
/// A board that keeps changing under us is taken as the last listing found it.
const MAX_LISTINGS: usize = 5;

/// Told how many files have been indexed, and of how many so far.
pub(crate) type Progress = Arc<dyn Fn(usize, usize) + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Freshness {
    /// Whatever has been indexed. It never lists a directory or waits.
    AsItStands,
    /// Every article delivered so far.
    Current,
    /// The same, without writing anything.
    CurrentInMemory,
    /// The same, trusting nothing that was indexed before.
    Rebuilt,
}

/// The indexes of one archive's boards.
#[derive(Clone)]
pub(crate) struct Index {
    directory: PathBuf,
    /// Keeps the indexes of different archives apart.
    archive_name: String,
    /// Where a private index may go when `directory` cannot be written.
    pub temp: Option<PathBuf>,
    pub progress: Option<Progress>,
}

/// One board's index, open.
#[derive(Default)]
pub(super) struct BoardIndex {
    listed: Option<[Stamp; 2]>,
    pub segments: Vec<Segment>,
    pub skipped: Vec<Skipped>,
}

impl Index {
    pub fn new(places: &Places) -> Self {
        let hash = xxhash_rust::xxh3::xxh3_64(places.physical_root().as_os_str().as_bytes());
        Self {
            directory: places.index().to_owned(),
            archive_name: format!("{hash:016x}"),
            temp: None,
            progress: None,
        }
    }

    pub fn snapshot(&self, maildirs: &[Maildir], freshness: Freshness) -> Result<Snapshot> {
        let boards =
            maildirs.iter().map(|maildir| Ok((maildir.clone(), self.open(maildir, freshness)?)));
        Ok(Snapshot::new(boards.collect::<Result<_>>()?))
    }

    /// Adds an article that was just delivered, unless that would mean waiting.
    pub fn add(&self, maildir: &Maildir, file: &ArticleFile) -> Result<()> {
        let writer = self.shelf(&self.directory, maildir).try_lock()?;
        let mut board = BoardIndex::load(&[&writer.shelf]);
        // A search may have found it first.
        for segment in &board.segments {
            if segment.file_keys()?.contains(&file.key()) {
                return Ok(());
            }
        }
        let builder = Builder { maildir, writer: Some(&writer) };
        board.segments.extend(builder.index(std::slice::from_ref(file), &|| {})?.segments);
        board.listed = None;
        board.compact(&builder);
        board.publish(&writer);
        Ok(())
    }

    fn shelf(&self, below: &Path, maildir: &Maildir) -> Shelf {
        Shelf(
            [
                below,
                self.archive_name.as_ref(),
                maildir.key.as_str().as_ref(),
                maildir.board.as_str().as_ref(),
            ]
            .iter()
            .collect(),
        )
    }

    fn open(&self, maildir: &Maildir, freshness: Freshness) -> Result<BoardIndex> {
        let shared = self.shelf(&self.directory, maildir);
        let stamps = maildir.stamps()?;
        if stamps == [Stamp::default(); 2] {
            return Ok(BoardIndex::default());
        }
        let is_wanted = |manifest: &Manifest| {
            freshness != Freshness::Rebuilt && manifest.is_current(maildir, stamps)
        };
        if freshness == Freshness::AsItStands {
            return Ok(BoardIndex::load(&[&shared]));
        }
        if let Some(board) = shared
            .manifest()
            .filter(is_wanted)
            .and_then(|manifest| BoardIndex::open(manifest, &[&shared]))
        {
            return Ok(board);
        }

        let writer =
            (freshness != Freshness::CurrentInMemory).then(|| self.writer(maildir)).flatten();
        // A private index starts from the shared one, and goes on using its packs.
        let shelves: Vec<_> = writer.iter().map(|writer| &writer.shelf).chain([&shared]).collect();
        let mut board = if freshness == Freshness::Rebuilt {
            BoardIndex::default()
        } else {
            BoardIndex::load(&shelves)
        };
        let before = board.manifest();
        let builder = Builder { maildir, writer: writer.as_ref() };
        board.catch_up(&builder, self.progress.as_ref())?;
        if let Some(writer) = &writer {
            board.compact(&builder);
            if freshness == Freshness::Rebuilt || board.manifest() != before {
                board.publish(writer);
            }
        }
        Ok(board)
    }

    fn writer(&self, maildir: &Maildir) -> Option<Writer> {
        let private =
            || self.shelf(&Shelf::private_root(self.temp.as_ref()?)?, maildir).lock().ok();
        self.shelf(&self.directory, maildir).lock().ok().or_else(private)
    }
}

impl Manifest {
    fn is_current(&self, maildir: &Maildir, stamps: [Stamp; 2]) -> bool {
        self.listed == Some(stamps)
            && self.skipped.iter().all(|skipped| skipped.still_holds(maildir))
    }
}

impl Skipped {
    fn still_holds(&self, maildir: &Maildir) -> bool {
        self.stamp.is_some() && self.stamp == Stamp::at(&maildir.path_of(&self.file)).ok()
    }
}

impl BoardIndex {
    /// `None` if any pack is missing or damaged.
    fn open(manifest: Manifest, shelves: &[&Shelf]) -> Option<Self> {
        let wanted = manifest.segments.len();
        Some(Self::salvage(manifest, shelves)).filter(|board| board.segments.len() == wanted)
    }

    /// What is sound of the first index found. The next listing brings back the rest.
    fn load(shelves: &[&Shelf]) -> Self {
        Self::salvage(
            shelves.iter().find_map(|shelf| shelf.manifest()).unwrap_or_default(),
            shelves,
        )
    }

    fn salvage(manifest: Manifest, shelves: &[&Shelf]) -> Self {
        let wanted = manifest.segments.len();
        let open = |entry: super::manifest::Entry| {
            let bytes = shelves.iter().find_map(|shelf| shelf.pack(&entry.seal))?;
            Segment::open(entry, &bytes).ok()
        };
        let segments: Vec<_> = manifest.segments.into_iter().filter_map(open).collect();
        Self {
            listed: manifest.listed.filter(|_| segments.len() == wanted),
            segments,
            skipped: manifest.skipped,
        }
    }

    fn manifest(&self) -> Manifest {
        let segments = self.segments.iter().map(|segment| segment.entry.clone()).collect();
        Manifest { listed: self.listed, segments, skipped: self.skipped.clone() }
    }

    /// A failure only costs the next search some time.
    fn publish(&self, writer: &Writer) {
        if self.segments.iter().all(|segment| segment.entry.seal != Seal::UNSTORED) {
            let _ = writer.publish(&self.manifest());
        }
    }

    fn catch_up(&mut self, builder: &Builder<'_>, progress: Option<&Progress>) -> Result<()> {
        let maildir = builder.maildir;
        for _ in 0..MAX_LISTINGS {
            let (now, stamps) = (SystemTime::now(), maildir.stamps()?);
            // Another writer may have done the work while we waited for the lock.
            if self.manifest().is_current(maildir, stamps) {
                break;
            }
            let lost_some = self.reconcile(builder, progress)?;
            self.listed =
                Some(stamps).filter(|stamps| stamps.iter().all(|stamp| stamp.is_settled(now)));
            // A listing can miss a file that is renamed while it runs.
            if !lost_some || maildir.stamps()? == stamps {
                break;
            }
        }
        Ok(())
    }

    /// Indexes the files that are new and forgets those that are gone. Returns whether any were.
    fn reconcile(&mut self, builder: &Builder<'_>, progress: Option<&Progress>) -> Result<bool> {
        self.skipped.retain(|skipped| skipped.still_holds(builder.maildir));
        let keys = self.segments.iter().map(Segment::file_keys).collect::<Result<Vec<_>>>()?;
        let live_keys = |(segment, keys): (&Segment, &Vec<u64>)| {
            (0..).zip(keys.clone()).filter(|(doc, _)| segment.is_live(*doc)).collect::<Vec<_>>()
        };
        let live: Vec<_> = self.segments.iter().zip(&keys).map(live_keys).collect();
        let mut unseen =
            HashSet::with_capacity_and_hasher(keys.iter().map(Vec::len).sum(), Default::default());
        unseen.extend(live.iter().flatten().map(|(_, key)| *key));
        unseen.extend(self.skipped.iter().map(|skipped| skipped.file.key()));

        let (done, mut total) = (AtomicUsize::new(0), 0);
        let mut fresh = builder
            .maildir
            .list()?
            .filter(|file| !file.as_ref().is_ok_and(|file| unseen.remove(&file.key())));
        let mut vanished = false;
        loop {
            let mut batch =
                fresh.by_ref().take(BATCH_FILES).collect::<std::result::Result<Vec<_>, _>>()?;
            if batch.is_empty() {
                break;
            }
            batch.sort_unstable_by_key(ArticleFile::inode);
            total += batch.len();
            let tick = || {
                progress
                    .iter()
                    .for_each(|report| report(done.fetch_add(1, Ordering::Relaxed) + 1, total))
            };
            let built = builder.index(&batch, &tick)?;
            vanished |= built.skipped.iter().any(|skipped| skipped.stamp == Some(Stamp::default()));
            self.segments.extend(built.segments);
            self.skipped.extend(built.skipped);
        }
        drop(fresh);

        self.skipped.retain(|skipped| !unseen.contains(&skipped.file.key()));
        self.skipped.sort_by(|a, b| a.file.cmp(&b.file));
        if !unseen.is_empty() {
            for (segment, live) in self.segments.iter_mut().zip(live) {
                let gone: Vec<_> = live
                    .into_iter()
                    .filter(|(_, key)| unseen.contains(key))
                    .map(|(doc, _)| doc)
                    .collect();
                segment.remove(&gone);
            }
            self.segments.retain(|segment| segment.live_len() > 0);
        }
        Ok(vanished || !unseen.is_empty())
    }

    /// Merges the smallest segments while there are too many. Failing that, they stay as they are.
    fn compact(&mut self, builder: &Builder<'_>) {
        self.segments.sort_by_key(|segment| std::cmp::Reverse(segment.live_len()));
        let sizes: Vec<_> =
            self.segments.iter().map(|segment| (segment.live_len(), segment.len())).collect();
        if let Some(first) = first_to_merge(&sizes)
            && let Ok(merged) = builder.merge(&self.segments[first..])
        {
            self.segments.splice(first.., [merged]);
        }
    }
}

/// Given live and whole sizes, largest first: where the run of segments to merge begins.
fn first_to_merge(sizes: &[(u32, u32)]) -> Option<usize> {
    let wasteful = sizes.iter().position(|&(live, whole)| live < whole / 4 * 3);
    let crowded = (0..sizes.len().saturating_sub(3)).find(|&first| {
        let smaller: u32 = sizes[first + 1..].iter().map(|(live, _)| live).sum();
        sizes[first].0 <= smaller
    });
    wasteful.into_iter().chain(crowded).min()
}
