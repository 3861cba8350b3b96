//! The articles on this machine, beside what is known of the remote's.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use foldhash::{HashMap, HashSet};

use super::layout::{Located, article_at};
use super::ledger::{Held, Ledger, Listing};
use crate::archive::{ArchiveError, Maildir, Places, Project, Stamp, Unreadable, read_mail};
use crate::article::Article;
use crate::names::{BoardName, ProjectKey};
use crate::remote::{JOURNAL_DIRECTORY, Log, Oid, PURGE_DIRECTORY, RemoteError};

/// Damage to a file shows only in its own metadata. A board of up to this many articles is looked
/// at file by file in each sync, and a larger one once in [`INSPECTION_INTERVAL`].
const ALWAYS_INSPECTED: usize = 2000;
const INSPECTION_INTERVAL: Duration = Duration::from_secs(3600);

pub(super) struct Holdings<'a> {
    pub places: &'a Places,
    pub project: &'a Project,
    ledger: Ledger,
    found: FoundFiles,
    /// Since the Maildirs were listed.
    delivered: HashSet<Located>,
    is_changed: bool,
}

/// The files that were read in this survey.
#[derive(Default)]
struct FoundFiles {
    articles: HashMap<Located, PathBuf>,
    not_mail: HashMap<PathBuf, BoardName>,
}

impl<'a> Holdings<'a> {
    pub fn survey(
        places: &'a Places,
        project: &'a Project,
        directory: &Path,
    ) -> Result<Self, ArchiveError> {
        let ledger = Ledger::load(directory);
        let mut holdings = Self {
            places,
            project,
            ledger,
            found: FoundFiles::default(),
            delivered: HashSet::default(),
            is_changed: false,
        };
        holdings.list()?;
        Ok(holdings)
    }

    /// Looks at the Maildirs again.
    pub fn list(&mut self) -> Result<(), ArchiveError> {
        let keys = self.project.article_keys(self.places)?;
        for key in &keys {
            for board in self.places.boards(key)? {
                let known = self.ledger.boards.entry(board).or_default();
                known.maildirs.entry(key.clone()).or_default();
            }
        }
        for (board, known) in &mut self.ledger.boards {
            // Another checkout of the project may have had keys that are nothing to this one.
            known.maildirs.retain(|key, _| keys.contains(key));
            for (key, listing) in &mut known.maildirs {
                let maildir = self.places.maildir(key, board);
                self.is_changed |= refresh(listing, &maildir, &mut self.found)?;
            }
        }
        Ok(())
    }

    pub fn unsent(&self) -> Vec<Located> {
        let mut unsent = Vec::new();
        for (board, known) in &self.ledger.boards {
            for listing in known.maildirs.values() {
                let own = listing.files.iter().map(|held| held.blob);
                let blobs = lacking(own, known.shared.iter().copied());
                unsent.extend(blobs.map(|blob| (board.clone(), blob)));
            }
        }
        unsent.sort_unstable();
        unsent.dedup();
        unsent
    }

    pub fn missing(&self) -> Vec<Located> {
        let mut missing = Vec::new();
        for (board, known) in &self.ledger.boards {
            let absent = known.maildirs.values().fold(known.shared.clone(), |absent, listing| {
                lacking(absent.into_iter(), listing.files.iter().map(|held| held.blob)).collect()
            });
            missing.extend(absent.into_iter().map(|blob| (board.clone(), blob)));
        }
        missing.retain(|article| !self.delivered.contains(article));
        missing
    }

    /// An article's file and bytes. `None` if it has changed or moved, or only an earlier sync read
    /// it: [`Self::reread`] then finds it.
    pub fn read(&self, article: &Located) -> Option<(&Path, Vec<u8>)> {
        let path = self.found.articles.get(article)?;
        let mail = read_mail(path).ok().filter(|mail| Oid::of_blob(mail) == article.1)?;
        Some((path, mail))
    }

    /// Reads the files of these articles afresh.
    pub fn reread(&mut self, articles: &[Located]) -> Result<(), ArchiveError> {
        let blobs: HashSet<_> = articles.iter().map(|(_, blob)| blob).collect();
        for listing in self.ledger.boards.values_mut().flat_map(|known| known.maildirs.values_mut())
        {
            listing.stamps = None;
            listing.files.retain(|held| !blobs.contains(&held.blob));
        }
        self.list()
    }

    /// The unsent articles, each of which can now be [read](Self::read).
    pub fn find_unsent(&mut self) -> Result<Vec<Located>, ArchiveError> {
        let mut unread = self.unsent();
        unread.retain(|article| !self.found.articles.contains_key(article));
        if !unread.is_empty() {
            self.reread(&unread)?;
        }
        Ok(self.unsent())
    }

    /// The files that were read and are not mail, with their boards.
    pub fn not_mail(&self) -> &HashMap<PathBuf, BoardName> {
        &self.found.not_mail
    }

    /// The keys under which a board lies.
    pub fn keys_of(&self, board: &BoardName) -> impl Iterator<Item = &ProjectKey> {
        self.ledger.boards.get(board).into_iter().flat_map(|known| known.maildirs.keys())
    }

    /// Reads the part of the log that is new, our own commits included, and adds the paths that are
    /// no article to `refused`. Returns whether another history has replaced the one that it knew.
    pub fn learn(&mut self, log: &Log, refused: &mut Vec<String>) -> Result<bool, RemoteError> {
        if self.ledger.commit == log.tip() {
            return Ok(false);
        }
        let others = [JOURNAL_DIRECTORY, PURGE_DIRECTORY].map(|name| format!(":(exclude){name}"));
        let news = log.since(self.ledger.commit, &[&others[0], &others[1]])?;
        if news.is_everything {
            self.ledger.boards.values_mut().for_each(|known| known.shared.clear());
        }
        for entry in news.entries {
            match article_at(&entry) {
                Some((board, blob)) => {
                    self.ledger.boards.entry(board).or_default().shared.push(blob)
                }
                None => refused.push(entry.path),
            }
        }
        self.sort_shared();
        let is_replaced = news.is_everything && self.ledger.commit.is_some();
        self.ledger.commit = log.tip();
        Ok(is_replaced)
    }

    pub fn note_delivered(&mut self, articles: Vec<Located>) {
        self.delivered.extend(articles);
    }

    /// The log does not show a file as new if the commit before holds it too, so one that was
    /// [refused](Self::refuse) and then sent would be sent for ever.
    pub fn note_sent<'b>(&mut self, articles: impl Iterator<Item = &'b Located>) {
        for (board, blob) in articles {
            self.ledger.boards.entry(board.clone()).or_default().shared.push(*blob);
        }
        self.sort_shared();
    }

    fn sort_shared(&mut self) {
        for known in self.ledger.boards.values_mut() {
            // This sort is quick on what is already nearly in order.
            known.shared.sort();
            known.shared.dedup();
        }
        self.is_changed = true;
    }

    /// Stops asking for a file of the remote's.
    pub fn refuse(&mut self, (board, blob): &Located) {
        if let Some(known) = self.ledger.boards.get_mut(board) {
            known.shared.retain(|shared| shared != blob);
            self.is_changed = true;
        }
    }

    pub fn store(&self, directory: &Path) -> Result<(), ArchiveError> {
        if self.is_changed { self.ledger.store(directory) } else { Ok(()) }
    }
}

/// Those of `wanted` that are not in `held`. Both are in order.
fn lacking(
    wanted: impl Iterator<Item = Oid>,
    held: impl Iterator<Item = Oid>,
) -> impl Iterator<Item = Oid> {
    let mut held = held.peekable();
    wanted.filter(move |blob| {
        while held.next_if(|other| other < blob).is_some() {}
        held.peek() != Some(blob)
    })
}

/// Brings a listing up to date, reading only the files that are new or changed. Returns whether
/// there is anything to store.
fn refresh(
    listing: &mut Listing,
    maildir: &Maildir,
    found: &mut FoundFiles,
) -> Result<bool, ArchiveError> {
    let now = SystemTime::now();
    let stamps = maildir.stamps()?;
    let is_due = listing
        .inspected
        .and_then(|time| now.duration_since(time).ok())
        .is_none_or(|age| age >= INSPECTION_INTERVAL);
    let inspects = is_due || listing.files.len() <= ALWAYS_INSPECTED;
    let is_same_directory = listing.stamps == Some(stamps);
    if is_same_directory && !inspects {
        return Ok(false);
    }

    // What is left in this at the end is gone or has changed.
    let mut unseen: HashMap<u64, Held> =
        listing.files.iter().map(|held| (held.key(), *held)).collect();
    let mut wanted = Vec::new();
    for file in maildir.list(|key| inspects || unseen.remove(&key).is_none())? {
        wanted.push(file?);
    }
    let mut fresh = Vec::new();
    let mut is_whole = true;
    // A hidden file may be one that rsync or Syncthing is still copying.
    for file in wanted.iter().filter(|file| !file.is_hidden()) {
        let path = maildir.path_of(file);
        let stamp = Stamp::at(&path).map_err(ArchiveError::reading(&path))?;
        if unseen.get(&file.key()).is_some_and(|held| held.has_stamp(&stamp)) {
            unseen.remove(&file.key());
            continue;
        }
        match read_mail(&path) {
            Ok(mail) if Article::parse(&mail).is_ok() => {
                let blob = Oid::of_blob(&mail);
                fresh.push(Held::new(blob, file, &stamp));
                found.articles.insert((maildir.board.clone(), blob), path);
            }
            Ok(_) => _ = found.not_mail.insert(path, maildir.board.clone()),
            Err(Unreadable::Io(error)) if error.kind() == ErrorKind::NotFound => is_whole = false,
            // It may be an article, and "in step" would then be untrue.
            Err(error @ Unreadable::Io(_)) => return Err(error.at(&path)),
            Err(_) => {}
        }
    }
    let has_news = !is_same_directory || is_due || !fresh.is_empty() || !unseen.is_empty();
    // A listing can miss a file that is renamed while it runs, which must not then be fetched
    // again.
    if maildir.stamps()? != stamps {
        let reread: HashSet<_> = fresh.iter().map(Held::key).collect();
        unseen.retain(|key, _| reread.contains(key));
    }
    if !unseen.is_empty() {
        listing.files.retain(|held| !unseen.contains_key(&held.key()));
    }
    listing.files.append(&mut fresh);
    listing.files.sort();
    let is_settled = is_whole && stamps.iter().all(|stamp| stamp.is_settled(now));
    listing.stamps = is_settled.then_some(stamps);
    if inspects {
        listing.inspected = Some(now);
    }
    Ok(has_news)
}
