//! Who last changed each doc, and when. One walk through the history answers for all of them.

use chrono::{DateTime, Utc};
use foldhash::HashMap;

use super::DocFile;
use crate::git::{CommitId, LoggedCommit, ReadOnlyGit};
use crate::learn::LearnError;
use crate::learn::head::HeadMark;

#[derive(Clone, Default)]
pub(in crate::learn) struct Written {
    /// `None` if the file is older than a shallow clone's history. The date is then an upper bound.
    pub author: Option<String>,
    pub date: DateTime<Utc>,
}

pub(in crate::learn) struct Authorship<'a> {
    docs: &'a [DocFile],
    mark: &'a HeadMark,
    /// The places of the docs that are still sought, by the path that they had at this point.
    sought: HashMap<String, Vec<usize>>,
    found: Vec<Option<Written>>,
}

impl<'a> Authorship<'a> {
    pub fn of(docs: &'a [DocFile], mark: &'a HeadMark) -> Self {
        let sought = docs.iter().enumerate().map(|(place, doc)| (doc.path.clone(), vec![place]));
        Self { docs, mark, sought: sought.collect(), found: vec![None; docs.len()] }
    }

    /// Takes the commits newest first.
    pub fn see(&mut self, commit: &LoggedCommit) {
        for change in commit.changes.iter().filter(|change| change.new.is_some()) {
            let Some(places) = self.sought.remove(&change.path) else { continue };
            // Whoever only moves a file, or changes its mode, has not written it.
            if let Some(source) = commit.changes.iter().find(|other| other.old == change.new) {
                self.sought.entry(source.path.clone()).or_default().extend(places);
                continue;
            }
            for place in places {
                self.found[place] = Some(self.written_by(commit));
            }
        }
    }

    fn written_by(&self, commit: &LoggedCommit) -> Written {
        Written {
            author: (!self.mark.is_cut_at(&commit.id)).then(|| commit.author.clone()),
            date: DateTime::from_timestamp(commit.time, 0).unwrap_or_default(),
        }
    }

    /// The answer for each doc. It walks back from `head` for those that have not been seen, and
    /// gives up after `most_commits`.
    pub fn finish(
        self,
        git: ReadOnlyGit<'_>,
        head: &CommitId,
        mut most_commits: usize,
    ) -> Result<Vec<Written>, LearnError> {
        let mut walk = Self::of(self.docs, self.mark);
        walk.sought.retain(|_, places| self.found[places[0]].is_none());
        walk.found = self.found;
        // A file that only a merge has written is known to be no newer than `head`.
        let mut latest = None;
        if !walk.sought.is_empty() {
            let mut log = git.log_from(head)?;
            while !walk.sought.is_empty()
                && let Some(commit) = log.next()?
            {
                most_commits = most_commits.checked_sub(1).ok_or(LearnError::Behind)?;
                latest.get_or_insert_with(|| Written { author: None, ..walk.written_by(&commit) });
                walk.see(&commit);
            }
        }
        let latest = latest.unwrap_or_default();
        Ok(walk.found.into_iter().map(|found| found.unwrap_or_else(|| latest.clone())).collect())
    }
}
