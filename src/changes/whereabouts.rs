//! Finds where a file or directory went. An error means that git could not say.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io;

use super::digest::digest;
use super::history::{DEPARTURES, Departure, History, next_of, parse};
use super::names::{Name, below, only};
use super::questions::Questions;
use super::tracked::TrackedReader;
use crate::article::{Digest, is_within_checkout};
use crate::git::CommitId;
use crate::git::disk::{Entry, FileStat};

/// Follows the files of one article.
pub(super) struct Whereabouts<'a> {
    pub git: &'a Questions,
    pub index: &'a TrackedReader,
    pub history: &'a History,
    /// The commit that the article was written at, if this clone has it.
    pub commit: Option<CommitId>,
    /// The time of that commit, or else of the article.
    pub since: i64,
    /// Whether its files are known to have been there when it was written.
    pub is_recorded: bool,
    pub untracked: OnceCell<String>,
}

impl Whereabouts<'_> {
    /// The present path of a file that is missing from `path`, where it had `content`.
    pub fn of_file(&self, path: &str, content: Option<Digest>) -> io::Result<Option<String>> {
        let trail = self.history.trail_from(self.first_departure(path)?);
        if let Some(to) = self.end_of(&trail) {
            return Ok(Some(to.to_owned()));
        }
        let last = trail.last().copied();
        let last_path = last.map_or(path, |last| last.to.as_deref().unwrap_or(&last.from));
        let tracked = self.index.read(&self.git.tree, &[Name::exact(last_path)])?;
        if tracked.is_left_out(&self.git.tree, last_path) {
            return Ok(Some(last_path.to_owned()));
        }
        let entry = tracked.entry(last_path);
        if entry.is_some() || last.is_some_and(|last| last.commit.is_none()) {
            return self.among_untracked(entry.map(Entry::stat), content);
        }

        // A file may be copied in one commit and deleted in another, or belong to another branch.
        let end = last.and_then(|last| last.commit.clone()).or_else(|| self.git.tree.head());
        if let (Some(start), Some(end)) = (&self.commit, end) {
            let args =
                [&["diff-tree", "-r"][..], &DEPARTURES, &[start.as_str(), end.as_str(), "--"]]
                    .concat();
            if let Some(found) = parse(&self.git.ask(&args, ())?).iter().find(|it| it.from == path)
            {
                let to = found.to.as_deref();
                let present =
                    to.filter(|to| self.git.tree.has(to)).or_else(|| self.by_history(to?));
                return Ok(present.map(str::to_owned));
            }
        }
        match content {
            Some(content) if last.is_none() => self.among_tracked(content),
            _ => Ok(None),
        }
    }

    /// The directory to which most of the files of a missing one have moved.
    pub fn of_directory(&self, directory: &str) -> Option<String> {
        let all = || self.history.within(directory);
        let is_recent = all().any(|it| it.time >= self.since);
        let mut files: Vec<_> =
            all().filter(|it| !is_recent || it.time >= self.since).map(|it| &*it.from).collect();
        files.sort_unstable();
        files.dedup();
        let mut votes = BTreeMap::new();
        for file in &files {
            let to = self.by_history(file).zip(below(file, directory));
            let to = to.and_then(|(to, rest)| to.strip_suffix(rest));
            if let Some(to) = to.filter(|to| to.ends_with('/')) {
                *votes.entry(to).or_insert(0) += 1;
            }
        }
        votes.into_iter().find(|(_, count)| 2 * count > files.len()).map(|(to, _)| to.to_owned())
    }

    /// Whether a missing path belongs to commits that this checkout does not have yet.
    pub fn is_yet_to_come(&self, path: &str) -> io::Result<bool> {
        let (Some(commit), Some(head)) = (&self.commit, self.git.tree.head()) else {
            return Ok(false);
        };
        let has_left = match path.strip_suffix('/') {
            Some(directory) => self.history.within(directory).next().is_some(),
            None => self.first_departure(path)?.is_some(),
        };
        Ok(self.is_recorded && !has_left && !self.holds_commit(&head, commit)?)
    }

    /// How the article's file left its path. Other files may have left it earlier.
    fn first_departure(&self, path: &str) -> io::Result<Option<&Departure>> {
        let mut later = Vec::new();
        for departure in self.history.leaving(path) {
            let is_earlier = match (&self.commit, &departure.commit) {
                _ if departure.time > self.since => false,
                (Some(ours), Some(theirs)) => self.holds_commit(ours, theirs)?,
                _ => true,
            };
            if !is_earlier {
                later.push(departure);
            }
        }
        // Without a recorded commit, the article may be about an older one than its date suggests.
        let is_certain = self.is_recorded && self.commit.is_some();
        if later.is_empty()
            && !is_certain
            && self.index.read(&self.git.tree, &[Name::exact(path)])?.entry(path).is_none()
        {
            later.extend(self.history.leaving(path));
        }
        Ok(next_of(later, self.since))
    }

    /// Whether `older` is `newer` or one of its ancestors.
    fn holds_commit(&self, newer: &CommitId, older: &CommitId) -> io::Result<bool> {
        let args =
            ["rev-list", "-1", "--ignore-missing", older.as_str(), "--not", newer.as_str(), "--"];
        Ok(self.git.ask(&args, ())?.is_empty())
    }

    fn by_history(&self, path: &str) -> Option<&str> {
        self.end_of(&self.history.trail(path, self.since))
    }

    /// The last of a file's later paths that exists. The history holds other branches' renames too.
    fn end_of<'t>(&self, trail: &[&'t Departure]) -> Option<&'t str> {
        let path = &trail.first()?.from;
        let mut present = None;
        let mut arrival = i64::MIN;
        for departure in trail {
            // What left a path before this file came to it was another file.
            if present == Some(departure.from.as_str()) && departure.time < arrival {
                break;
            }
            let to = departure.to.as_deref();
            present = to.filter(|to| *to != path && self.git.tree.has(to)).or(present);
            arrival = departure.time;
        }
        present
    }

    /// After a plain `mv`, git knows only that one file is missing and another is new.
    fn among_untracked(
        &self,
        stat: Option<FileStat>,
        content: Option<Digest>,
    ) -> io::Result<Option<String>> {
        let untracked = match self.untracked.get() {
            Some(listed) => listed,
            None => {
                let listed =
                    self.git.ask_afresh(&["ls-files", "-z", "--others", "--exclude-standard"])?;
                self.untracked.get_or_init(|| listed)
            }
        };
        let is_same = |path: &str| {
            let Ok(Some(found)) = self.git.tree.metadata(path) else { return false };
            stat == Some(FileStat::of(&found)) || content.is_some_and(|it| self.holds(path, it))
        };
        Ok(only(
            untracked
                .split_terminator('\0')
                .filter(|path| is_within_checkout(path) && is_same(path))
                .map(str::to_owned),
        ))
    }

    /// In a shallow clone, or for a file that was never committed, only the content is left to go by.
    fn among_tracked(&self, content: Digest) -> io::Result<Option<String>> {
        let mut same_size = Vec::new();
        self.git.tree.each_entry(|path, entry| {
            if u64::from(entry.stat().size) == content.size {
                same_size.push(String::from_utf8_lossy(path).into_owned());
            }
        })?;
        Ok(only(
            same_size
                .into_iter()
                .filter(|path| is_within_checkout(path) && self.holds(path, content)),
        ))
    }

    /// All empty files are alike, so none is taken for another.
    fn holds(&self, path: &str, content: Digest) -> bool {
        let Ok(Some(found)) = self.git.tree.metadata(path) else { return false };
        content.size > 0
            && found.len() == content.size
            && digest(&self.git.tree.top.join(path), &found).is_ok_and(|it| it == content)
    }
}
