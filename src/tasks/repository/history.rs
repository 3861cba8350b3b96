//! Remembers what git said of the integration branch, since the search for each ticket's work asks
//! much the same.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use crate::git::{Commit, CommitId, DiffId, Git, GitError, TreeEntry};

/// A tip, and the commit beneath which nothing is wanted.
type Range = (CommitId, Option<CommitId>);
type Files = Rc<HashMap<String, TreeEntry>>;

/// The newest commits of a line that may be longer.
pub(super) struct Spine {
    commits: Rc<[Commit]>,
    length: usize,
}

impl Spine {
    /// Newest first.
    pub fn oldest(&self, count: usize) -> &[Commit] {
        &self.commits[self.length.saturating_sub(count)..self.length]
    }
}

pub(super) struct History<'a> {
    git: Git<'a>,
    /// For each tip, whether it holds some commits.
    held: RefCell<HashMap<CommitId, HashMap<CommitId, bool>>>,
    last_spine: RefCell<Option<(Range, Rc<[Commit]>)>>,
    last_files: RefCell<Option<(CommitId, Files)>>,
    /// For each commit, what it changes beyond some earlier ones.
    diffs: RefCell<HashMap<CommitId, Vec<(CommitId, DiffId)>>>,
}

impl<'a> History<'a> {
    pub fn new(git: Git<'a>) -> Self {
        Self {
            git,
            held: RefCell::default(),
            last_spine: RefCell::default(),
            last_files: RefCell::default(),
            diffs: RefCell::default(),
        }
    }

    /// Whether each of some commits is held by `tip`, asked at once for [`Self::holds`] to use.
    pub fn held_by<'c>(
        &self,
        tip: &CommitId,
        commits: &[&'c CommitId],
    ) -> Result<HashSet<&'c CommitId>, GitError> {
        let held = self.git.held_by(tip, commits)?;
        let answers = commits.iter().map(|commit| ((*commit).clone(), held.contains(commit)));
        self.held.borrow_mut().entry(tip.clone()).or_default().extend(answers);
        Ok(held)
    }

    pub fn holds(&self, tip: &CommitId, commit: &CommitId) -> Result<bool, GitError> {
        let known = self.held.borrow().get(tip).and_then(|answers| answers.get(commit).copied());
        known.map_or_else(|| self.git.descends(tip, commit), Ok)
    }

    /// The commits on `tip`'s own line since `base`, newest first: all, if this clone lacks `base`.
    pub fn spine(&self, tip: &CommitId, base: &CommitId) -> Result<Spine, GitError> {
        let mut last = self.last_spine.borrow_mut();
        if let Some(((_, oldest), commits)) = last.as_ref().filter(|((known, _), _)| known == tip) {
            let length =
                match commits.iter().position(|commit| commit.parents.first() == Some(base)) {
                    Some(place) => Some(place + 1),
                    None if oldest.is_none() && !self.git.has(base)? => Some(commits.len()),
                    None => None,
                };
            if let Some(length) = length {
                return Ok(Spine { commits: Rc::clone(commits), length });
            }
        }
        let args = ["--first-parent", "--ignore-missing", tip.as_str(), &format!("^{base}")];
        let commits: Rc<[Commit]> = Rc::from(self.git.commits(&args)?);
        *last = Some(((tip.clone(), self.git.resolve(base.as_str())?), Rc::clone(&commits)));
        Ok(Spine { length: commits.len(), commits })
    }

    pub fn files(&self, commit: &CommitId) -> Result<Files, GitError> {
        let mut last = self.last_files.borrow_mut();
        if let Some((_, files)) = last.as_ref().filter(|(known, _)| known == commit) {
            return Ok(Rc::clone(files));
        }
        let files = Rc::new(self.git.files(commit)?);
        *last = Some((commit.clone(), Rc::clone(&files)));
        Ok(files)
    }

    /// The first of some spans that makes a change.
    pub fn position_of(
        &self,
        change: &DiffId,
        spans: &[(&CommitId, &CommitId)],
    ) -> Result<Option<usize>, GitError> {
        let makes_change = |(before, commit): (&CommitId, &CommitId)| {
            let diffs = self.diffs.borrow();
            let (_, id) = diffs.get(commit)?.iter().find(|(earlier, _)| earlier == before)?;
            Some(id == change)
        };
        let unknown: Vec<_> =
            spans.iter().copied().filter(|span| makes_change(*span).is_none()).collect();
        for ((before, commit), id) in unknown.iter().zip(self.git.diff_ids(&unknown)?) {
            self.diffs
                .borrow_mut()
                .entry((*commit).clone())
                .or_default()
                .push(((*before).clone(), id));
        }
        Ok(spans.iter().position(|span| makes_change(*span) == Some(true)))
    }
}
