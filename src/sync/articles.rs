//! Articles are a set that only grows, of contents on boards. Each side gets what it lacks.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use foldhash::HashMap;

use super::Synced;
use super::ledger::{Held, Ledger, Listing};
use crate::archive::{
    ArchiveError, Courier, MAX_FILE_BYTES, Maildir, Places, Project, Unreadable, read_mail,
};
use crate::article::Article;
use crate::names::BoardName;
use crate::remote::{Entry, Log, Oid, Pushed, RemoteError};

/// An interrupted transfer keeps the commits that arrived, and hosts limit the size of a push.
const COMMIT_ARTICLES: usize = 10_000;
const COMMIT_BYTES: usize = 64 << 20;

/// After this many, the remote is taken to refuse everything.
const MAX_REFUSALS_IN_A_ROW: usize = 4;

/// The articles on this machine, beside what is known of the remote's.
pub(super) struct Holdings<'a> {
    places: &'a Places,
    project: &'a Project,
    ledger: Ledger,
    /// The files that were read in this survey.
    paths: HashMap<Oid, PathBuf>,
    is_changed: bool,
}

impl<'a> Holdings<'a> {
    pub fn survey(
        places: &'a Places,
        project: &'a Project,
        directory: &Path,
    ) -> Result<Self, ArchiveError> {
        let mut holdings = Self {
            places,
            project,
            ledger: Ledger::load(directory),
            paths: HashMap::default(),
            is_changed: false,
        };
        holdings.list()?;
        Ok(holdings)
    }

    fn list(&mut self) -> Result<(), ArchiveError> {
        for key in self.project.keys(self.places)? {
            for board in self.places.boards(&key)? {
                self.ledger
                    .boards
                    .entry(board)
                    .or_default()
                    .maildirs
                    .entry(key.clone())
                    .or_default();
            }
        }
        for (board, known) in &mut self.ledger.boards {
            for (key, listing) in &mut known.maildirs {
                self.is_changed |=
                    refresh(listing, &self.places.maildir(key, board), &mut self.paths)?;
            }
        }
        Ok(())
    }

    pub fn unsent(&self) -> Vec<(BoardName, Oid)> {
        let mut unsent = Vec::new();
        for (board, known) in &self.ledger.boards {
            for listing in known.maildirs.values() {
                let own = listing.files.iter().map(|held| held.blob);
                unsent.extend(
                    lacking(own, known.shared.iter().copied()).map(|blob| (board.clone(), blob)),
                );
            }
        }
        unsent.sort_unstable();
        unsent.dedup();
        unsent
    }

    fn missing(&self) -> Vec<(BoardName, Oid)> {
        let mut missing = Vec::new();
        for (board, known) in &self.ledger.boards {
            let absent = known.maildirs.values().fold(known.shared.clone(), |absent, listing| {
                lacking(absent.into_iter(), listing.files.iter().map(|held| held.blob)).collect()
            });
            missing.extend(absent.into_iter().map(|blob| (board.clone(), blob)));
        }
        missing
    }

    /// What has arrived is delivered even if sending fails: a remote may only let us read.
    pub fn exchange(mut self, log: &mut Log, synced: &mut Synced) -> Result<(), RemoteError> {
        let sending = self.send_all(log, synced);
        self.receive(log, synced).and(sending)
    }

    /// A host may refuse one article, for its size or a secret. After a refusal the commits start
    /// small and grow again, which singles it out and lets the others through.
    fn send_all(&mut self, log: &mut Log, synced: &mut Synced) -> Result<(), RemoteError> {
        let (mut size, mut refused, mut refusals_in_a_row, mut outcome) =
            (COMMIT_ARTICLES, Vec::new(), 0, Ok(()));
        while refusals_in_a_row < MAX_REFUSALS_IN_A_ROW {
            self.learn(log, synced)?;
            let mut unsent = self.unsent();
            unsent.retain(|article| !refused.contains(article));
            if unsent.is_empty() {
                break;
            }
            if unsent.len() > 100 {
                log.manner.tell(&format!("{} articles to send", unsent.len()));
            }
            unsent.truncate(size);
            match self.send(log, &unsent) {
                Ok(0) => {}
                Ok(sent) => {
                    (synced.sent.articles, size, refusals_in_a_row) =
                        (synced.sent.articles + sent, COMMIT_ARTICLES.min(size * 4), 0)
                }
                Err(RemoteError::Rejected { .. }) if unsent.len() > 1 => size = 1,
                Err(RemoteError::Rejected { url, cause }) => {
                    let file = self
                        .paths
                        .get(&unsent[0].1)
                        .map(|path| format!("; it held {path:?}"))
                        .unwrap_or_default();
                    outcome = Err(RemoteError::Rejected { url, cause: cause + &file });
                    refused.append(&mut unsent);
                    refusals_in_a_row += 1;
                }
                Err(error) => return Err(error),
            }
        }
        outcome
    }

    /// Reads the part of the log that is new, our own commits included.
    fn learn(&mut self, log: &Log, synced: &mut Synced) -> Result<(), RemoteError> {
        if self.ledger.commit == log.tip() {
            return Ok(());
        }
        let news = log.since(self.ledger.commit, ":(exclude)tasks")?;
        if news.is_everything {
            self.ledger.boards.values_mut().for_each(|known| known.shared.clear());
        }
        for entry in news.entries {
            match article_at(&entry) {
                Some((board, blob)) => {
                    self.ledger.boards.entry(board).or_default().shared.push(blob)
                }
                None => synced.refused.push(entry.path),
            }
        }
        for known in self.ledger.boards.values_mut() {
            // This sort is quick on what is already nearly in order.
            known.shared.sort();
            known.shared.dedup();
        }
        (self.ledger.commit, self.is_changed) = (log.tip(), true);
        Ok(())
    }

    /// Pushes one commit, and returns how many articles it held: none, if it lost a race.
    fn send(&mut self, log: &mut Log, unsent: &[(BoardName, Oid)]) -> Result<usize, RemoteError> {
        let (mut mails, mut bytes) = (Vec::new(), 0);
        for (board, blob) in unsent {
            let mail = self.paths.get(blob).and_then(|path| read_mail(path).ok());
            let Some(mail) = mail.filter(|mail| Oid::of_blob(mail) == *blob) else {
                // An earlier sync read it, or it has been renamed since.
                self.forget(&self.unsent());
                return Ok(self.list().map(|()| 0)?);
            };
            bytes += mail.len();
            mails.push((format!("articles/{}/{blob}", directory_of(board)), mail));
            if bytes > COMMIT_BYTES {
                break;
            }
        }
        let pushed =
            log.push(|draft| mails.iter().try_for_each(|(path, mail)| draft.add(path, mail)))?;
        Ok(if pushed == Pushed::Accepted { mails.len() } else { 0 })
    }

    /// Has the next listing read these articles' files again.
    fn forget(&mut self, articles: &[(BoardName, Oid)]) {
        let blobs: foldhash::HashSet<_> = articles.iter().map(|(_, blob)| blob).collect();
        for listing in self.ledger.boards.values_mut().flat_map(|known| known.maildirs.values_mut())
        {
            listing.stamps = None;
            listing.files.retain(|held| !blobs.contains(&held.blob));
        }
    }

    fn receive(&mut self, log: &Log, synced: &mut Synced) -> Result<(), RemoteError> {
        let (missing, mut courier) = (self.missing(), Courier::new(self.places.root()));
        log.read(&missing, MAX_FILE_BYTES, |(board, blob), mail| {
            let known = self.ledger.boards.entry(board.clone()).or_default();
            let Some((article, mail)) =
                mail.and_then(|mail| Some((Article::parse(&mail).ok()?, mail)))
            else {
                known.shared.retain(|shared| shared != blob);
                self.is_changed = true;
                synced.refused.push(format!("articles/{}/{blob}", directory_of(board)));
                return Ok::<_, RemoteError>(());
            };
            // A correction must lie beside what it retracts, which may be under an earlier key.
            for key in known
                .maildirs
                .keys()
                .filter(|&key| key != self.project.key() && !article.supersedes.is_empty())
            {
                courier.add(self.places.maildir(key, board), mail.clone())?;
            }
            synced.received.articles += 1;
            if synced.received.articles.is_multiple_of(500) {
                log.manner.tell(&format!(
                    "{} of {} articles received",
                    synced.received.articles,
                    missing.len()
                ));
            }
            Ok(courier.add(self.places.maildir(self.project.key(), board), mail)?)
        })?;
        courier.flush()?;
        // While they are still in memory, so that the next sync need not read them.
        if synced.received.articles > 1000 {
            self.list()?;
        }
        Ok(if self.is_changed { self.ledger.store(log.directory()) } else { Ok(()) }?)
    }
}

/// Hosts refuse a tree with a directory that could be taken for `.git`.
fn directory_of(board: &BoardName) -> String {
    board.as_str().strip_prefix('.').map_or_else(|| board.to_string(), |rest| format!("+{rest}"))
}

/// Only a plain file at `articles/BOARD/ITS-OWN-ID` is an article. No name from the remote but the
/// board's, once checked, becomes part of a path here.
fn article_at(entry: &Entry) -> Option<(BoardName, Oid)> {
    let (directory, name) = entry.path.strip_prefix("articles/")?.split_once('/')?;
    let board = directory
        .replacen('+', ".", 1)
        .parse()
        .ok()
        .filter(|board| directory_of(board) == directory)?;
    Some((board, entry.blob.filter(|blob| blob.to_string() == name)?))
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

/// Brings a listing up to date, reading only the files that are new. Returns whether it looked.
fn refresh(
    listing: &mut Listing,
    maildir: &Maildir,
    paths: &mut HashMap<Oid, PathBuf>,
) -> Result<bool, ArchiveError> {
    let (now, stamps) = (SystemTime::now(), maildir.stamps()?);
    if listing.stamps == Some(stamps) {
        return Ok(false);
    }
    let mut unseen: foldhash::HashSet<_> = listing.files.iter().map(Held::key).collect();
    let mut is_whole = true;
    for file in maildir.list(|key| !unseen.remove(&key))? {
        let file = file?;
        let path = maildir.path_of(&file);
        match read_mail(&path) {
            Ok(mail) if Article::parse(&mail).is_ok() => {
                let blob = Oid::of_blob(&mail);
                listing.files.push(Held::new(blob, &file));
                paths.insert(blob, path);
            }
            Err(Unreadable::Io(error)) if error.kind() == ErrorKind::NotFound => is_whole = false,
            // It may be an article, and "in step" would then be untrue.
            Err(error @ Unreadable::Io(_)) => return Err(error.at(&path)),
            _ => {}
        }
    }
    // A listing can miss a file that is renamed while it runs, which must not then be fetched
    // again.
    if !unseen.is_empty() && maildir.stamps()? == stamps {
        listing.files.retain(|held| !unseen.contains(&held.key()));
    }
    listing.files.sort();
    listing.stamps =
        Some(stamps).filter(|stamps| is_whole && stamps.iter().all(|stamp| stamp.is_settled(now)));
    Ok(true)
}
