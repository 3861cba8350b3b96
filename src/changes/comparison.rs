//! Compares articles with the files on disk, and asks further only about what is not there.

use std::fs::Metadata;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use super::Change;
use super::cache::{Cache, Verdict, directory_for, key_of};
use super::digest::digest;
use super::history::History;
use super::inquiry::{Doubts, Inquiry};
use super::names::{Name, Names};
use super::questions::Questions;
use crate::archive::{Places, Stamp, WorkTree};
use crate::article::{Code, Digest, MAX_FILES};

pub(super) struct Comparison {
    inquiry: Inquiry,
    cache: Cache,
    cache_file: PathBuf,
    tops: OnceLock<Vec<PathBuf>>,
}

impl Comparison {
    pub fn new(tree: &WorkTree, places: &Places, time_limit: Duration) -> Self {
        let directory = directory_for(places.index(), &tree.common_dir);
        let cache_file = directory.join(format!("tree-{:016x}", key_of(&tree.top)));
        let git = Questions { tree: tree.clone(), directory, time_left: time_limit.into() };
        Self {
            inquiry: Inquiry::new(git),
            cache: Cache::load(&cache_file, tree.stamp().unwrap_or_default()),
            cache_file,
            tops: OnceLock::new(),
        }
    }

    pub fn since(&mut self, code: &Code, date: i64) -> Vec<Change> {
        let mut changes = Vec::new();
        let mut doubts =
            Doubts { date, record: None, missing: Vec::new(), directories: Vec::new() };
        match code {
            Code::Recorded(record) => {
                doubts.record = Some(record);
                for file in &record.files {
                    let found = self.find_file(Name::exact(&file.path), &mut doubts);
                    if let (Some(found), Some(then)) = (found, file.digest)
                        && self.digest(&file.path, &found).is_some_and(|now| now != then)
                    {
                        changes.push(Change::edited(file.path.clone()));
                    }
                }
            }
            Code::Named(written) => {
                let names = Names { tree: self.tree(), tops: &self.tops };
                for name in written.iter().filter_map(|it| names.seen_from(&self.tree().top, it)) {
                    self.find_file(name, &mut doubts);
                }
            }
        }
        if !doubts.missing.is_empty() || !doubts.directories.is_empty() {
            changes.extend(self.verdict(&doubts).changes);
        }
        changes.sort_by_key(|change| change.state);
        changes.truncate(MAX_FILES);
        changes
    }

    pub fn former_paths(&self, path: &str) -> Vec<String> {
        match self.tree().head().map(|head| History::committed(&self.inquiry.git, &head)) {
            Some(Ok(history)) => history.former_paths(path),
            _ => Vec::new(),
        }
    }

    fn tree(&self) -> &WorkTree {
        &self.inquiry.git.tree
    }

    /// Adds the name to `doubts` if no file is there. Of a path that cannot be read, nothing is known.
    fn find_file(&self, name: Name, doubts: &mut Doubts<'_>) -> Option<Metadata> {
        match self.tree().metadata(&name.path).ok()? {
            Some(found) if !found.is_dir() => return Some(found),
            Some(_) => doubts.directories.push(name),
            None => doubts.missing.push(name),
        }
        None
    }

    fn digest(&mut self, path: &str, found: &Metadata) -> Option<Digest> {
        let stamp = Stamp::of(found);
        if let Some(known) = self.cache.digest(stamp) {
            return Some(known);
        }
        let digest = digest(&self.tree().top.join(path), found).ok()?;
        self.cache.keep_digest(stamp, digest);
        Some(digest)
    }

    fn verdict(&mut self, doubts: &Doubts<'_>) -> Verdict {
        let question = key_of(doubts);
        if let Some(known) = self.cache.verdict(question).filter(|known| self.still_holds(known)) {
            return known.clone();
        }
        let verdict = self.inquiry.judge(doubts);
        if !verdict.is_provisional {
            self.cache.keep_verdict(question, verdict.clone());
        }
        verdict
    }

    fn still_holds(&self, verdict: &Verdict) -> bool {
        let is_file =
            |path| matches!(self.tree().metadata(path), Ok(Some(found)) if !found.is_dir());
        verdict.present.iter().all(|path| self.tree().has(path))
            && !verdict.changes.iter().any(|change| is_file(&change.path))
    }
}

impl Drop for Comparison {
    fn drop(&mut self) {
        self.cache.save(&self.cache_file);
    }
}
