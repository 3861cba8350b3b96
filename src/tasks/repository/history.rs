//! Remembers what git said of the integration branch, since the search for each ticket's work asks
//! much the same.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use crate::git::{Commit, CommitId, DiffId, Git, GitError, TreeEntry};

/// A tip, and the commit beneath which nothing is wanted.
type Range = (CommitId, Option<CommitId>);
type Files = Rc<HashMap<String, TreeEntry>>;

pub(super) struct History<'a> {
    git: Git<'a>,
    last_spine: RefCell<Option<(Range, Rc<[Commit]>)>>,
    last_files: RefCell<Option<(CommitId, Files)>>,
    /// For each commit, what it changes beyond some earlier ones.
    diffs: RefCell<HashMap<CommitId, Vec<(CommitId, DiffId)>>>,
}

impl<'a> History<'a> {
    pub fn new(git: Git<'a>) -> Self {
        Self {
            git,
            last_spine: RefCell::default(),
            last_files: RefCell::default(),
            diffs: RefCell::default(),
        }
    }

    /// The commits on `tip`'s own line since `base`, newest first: all, if this clone lacks `base`.
    pub fn spine(&self, tip: &CommitId, base: &CommitId) -> Result<Rc<[Commit]>, GitError> {
        let range = (tip.clone(), self.git.resolve(base.as_str())?);
        let mut last = self.last_spine.borrow_mut();
        if let Some((_, spine)) = last.as_ref().filter(|(known, _)| *known == range) {
            return Ok(Rc::clone(spine));
        }
        let args = ["--first-parent", "--ignore-missing", tip.as_str(), &format!("^{base}")];
        let spine = Rc::from(self.git.commits(&args)?);
        *last = Some((range, Rc::clone(&spine)));
        Ok(spine)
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
