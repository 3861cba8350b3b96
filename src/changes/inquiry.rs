//! Decides what became of the paths of an article that are not plainly there.

use std::cell::OnceCell;
use std::io;

use super::Change;
use super::cache::Verdict;
use super::history::History;
use super::meaning::{meaning, was_ever_tracked};
use super::names::Name;
use super::questions::Questions;
use super::tracked::{Tracked, TrackedReader};
use super::whereabouts::Whereabouts;
use crate::article::{Digest, Record, RecordedFile};
use crate::git::disk::head_at;

/// What an article leaves to be looked into.
#[derive(Hash)]
pub(super) struct Doubts<'a> {
    /// When it was written, in seconds since the epoch.
    pub date: i64,
    /// Without one, a name may be of something that was never tracked.
    pub record: Option<&'a Record>,
    /// The names at which nothing is.
    pub missing: Vec<Name>,
    /// A directory outlives its tracked files if it holds ignored ones, such as a cache.
    pub directories: Vec<Name>,
}

/// What git knows, read as far as the articles so far have needed it.
pub(super) struct Inquiry {
    pub git: Questions,
    index: TrackedReader,
    /// `None` if git failed.
    history: OnceCell<Option<History>>,
}

impl Inquiry {
    pub fn new(git: Questions) -> Self {
        Self { git, index: TrackedReader::default(), history: OnceCell::new() }
    }

    pub fn judge(&self, doubts: &Doubts<'_>) -> Verdict {
        let tree = &self.git.tree;
        let Ok(tracked) =
            self.index.read(tree, &[&doubts.missing[..], &doubts.directories].concat())
        else {
            return Verdict { is_provisional: true, ..Verdict::default() };
        };
        let mut verdict = Verdict::default();
        let namesakes = doubts.missing.iter().flat_map(|name| tracked.only_file(name));
        verdict.present.extend(namesakes.filter(|path| tree.has(path)).map(str::to_owned));
        let open = self.open_names(doubts, &tracked);
        if open.is_empty() {
            return verdict;
        }

        let search = self.history().and_then(|history| self.start_search(history, doubts).ok());
        verdict.is_provisional = search.is_none();
        for name in open {
            let recorded = doubts.recorded(name);
            let path = match recorded {
                Some(file) => Some(file.path.clone()),
                None => meaning(name, &tracked, search.as_ref()),
            };
            let Some(path) = path.filter(|path| !self.is_in_place(path, &tracked)) else {
                continue;
            };
            let content = recorded.and_then(|file| file.digest);
            let change = match search.as_ref().map(|it| follow(it, &tracked, &path, content)) {
                Some(Ok(Some(change))) => change,
                Some(Ok(None)) => continue,
                Some(Err(_)) | None => {
                    verdict.is_provisional = true;
                    Change::missing(path, None)
                }
            };
            verdict.present.extend(change.to.clone().filter(|to| tree.has(to)));
            // An untracked file may turn up without any change to git's index.
            verdict.is_provisional |= change.to.is_none()
                && search.as_ref().is_some_and(|it| it.untracked.get().is_some());
            if !verdict.changes.contains(&change) {
                verdict.changes.push(change);
            }
        }
        verdict
    }

    /// Those that git's index does not settle, and that may have been tracked.
    fn open_names<'a>(&self, doubts: &'a Doubts<'_>, tracked: &Tracked) -> Vec<&'a Name> {
        let tree = &self.git.tree;
        let is_abandoned = |name: &&Name| {
            !tree.is_jj
                && !tracked.is_directory(&name.path)
                && tracked.submodule_of(&name.path).is_none()
        };
        let mut open: Vec<_> = doubts.missing.iter().collect();
        open.extend(doubts.directories.iter().filter(is_abandoned));
        open.retain(|name| !tracked.is_left_out(tree, &name.path));
        if doubts.record.is_some() {
            return open;
        }
        // If nothing was checked out or committed since, a name still means the file that it did.
        let last_change = tree.stamp().map_or(i64::MAX, |index| index.modified_at());
        if last_change < doubts.date {
            open.retain(|name| !tracked.only_file(name).is_some_and(|path| tree.has(path)));
        }
        // A note may be imported long after its files went, but a module's name is not worth git.
        if last_change <= doubts.date {
            open.retain(|name| !name.is_like_identifier() || tracked.files(name).next().is_some());
        }
        open.retain(|name| self.history().is_none_or(|it| was_ever_tracked(name, tracked, it)));
        open
    }

    fn is_in_place(&self, path: &str, tracked: &Tracked) -> bool {
        tracked.is_left_out(&self.git.tree, path)
            || tracked.entry(path).is_some() && self.git.tree.has(path)
    }

    fn history(&self) -> Option<&History> {
        let read = || match self.git.tree.head() {
            Some(head) => History::read(&self.git, &head).ok(),
            None => Some(History::default()),
        };
        self.history.get_or_init(read).as_ref()
    }

    /// An article without a commit is taken to be about the one that was checked out at its date.
    fn start_search<'a>(
        &'a self,
        history: &'a History,
        doubts: &Doubts<'_>,
    ) -> io::Result<Whereabouts<'a>> {
        let Self { git, index, .. } = self;
        let mut search = Whereabouts {
            git,
            index,
            history,
            commit: None,
            since: doubts.date,
            is_recorded: doubts.record.is_some(),
            untracked: OnceCell::new(),
        };
        let commit = match doubts.record {
            Some(record) => record.commit.clone(),
            None => head_at(&git.tree.git_dir, doubts.date),
        };
        let Some(commit) = commit else { return Ok(search) };
        let args = ["rev-list", "-1", "--timestamp", "--ignore-missing", commit.as_str(), "--"];
        match git.ask(&args, ())?.trim().split_once(' ') {
            Some((time, hash)) => {
                search.since = time.parse().map_err(io::Error::other)?;
                search.commit = hash.parse().ok();
            }
            // A later fetch may bring it.
            None => git.forget(&args, ()),
        }
        Ok(search)
    }
}

impl Doubts<'_> {
    fn recorded(&self, name: &Name) -> Option<&RecordedFile> {
        self.record?.files.iter().find(|file| file.path.trim_end_matches('/') == name.path)
    }
}

/// `None` for a path that this checkout has never had.
fn follow(
    search: &Whereabouts<'_>,
    tracked: &Tracked,
    path: &str,
    content: Option<Digest>,
) -> io::Result<Option<Change>> {
    let directory = path.strip_suffix('/');
    let is_tracked =
        tracked.entry(path).is_some() || directory.is_some_and(|it| tracked.is_directory(it));
    let to = match directory {
        // git has yet to hear of its removal, so the history can only tell of an earlier one.
        Some(_) if is_tracked => None,
        Some(directory) => search.of_directory(directory),
        None => search.of_file(path, content)?,
    };
    if to.is_none() && !is_tracked && search.is_yet_to_come(path)? {
        return Ok(None);
    }
    Ok(Some(Change::missing(path.to_owned(), to)))
}
