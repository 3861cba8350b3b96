//! The commit that work starts from, and how the tests go there.

use std::sync::PoisonError;

use super::naming::branch_stems;
use super::{RunContext, RunError, Update, Workshop};
use crate::git::{CommitId, Git, GitError, Tips};
use crate::tasks::Verdict;

/// How the tests went before any work.
#[derive(Clone)]
pub(super) struct Baseline {
    pub commit: CommitId,
    pub reason: String,
    /// The end of what they printed, if they did not pass.
    pub failure: Option<String>,
}

impl Workshop {
    fn target_tips(&self) -> Result<Tips, GitError> {
        let origin = format!("refs/remotes/origin/{}", self.target);
        let local = self.branch_tip(self.target.as_str())?;
        Ok(Tips { local, origin: Git(&self.repository).resolve(&origin)? })
    }

    /// Where the target stands: here, or on origin if that is ahead. Work that will be pushed always
    /// starts from origin's, so that it publishes none of the user's own commits.
    pub fn base(&self) -> Result<CommitId, RunError> {
        let tips = self.target_tips()?;
        let base = match &tips.origin {
            Some(origin) if self.pushes => Some(origin.clone()),
            _ => Git(&self.repository).leading(&tips)?.into_iter().next(),
        };
        base.ok_or_else(|| RunError::NoTarget(self.target.to_string()))
    }

    /// Whether a merge into the local target could not be pushed.
    pub fn has_diverged(&self) -> Result<bool, GitError> {
        Ok(!self.pushes && Git(&self.repository).leading(&self.target_tips()?)?.len() > 1)
    }

    /// Whether origin's target has a commit, as of the last fetch.
    pub fn is_on_origin(&self, commit: &CommitId) -> Result<bool, GitError> {
        let Some(origin) = self.target_tips()?.origin else { return Ok(false) };
        Git(&self.repository).descends(&origin, commit)
    }

    /// The files that a branch changes, without what it has taken in from the target.
    pub fn changed_by(&self, branch: &str) -> Result<Vec<String>, RunError> {
        let git = Git(&self.repository);
        let Some(tip) = self.branch_tip(branch)? else { return Ok(Vec::new()) };
        let start = git.fork_point(&tip, &git.leading(&self.target_tips()?)?)?;
        let start = start.map_or_else(|| self.base(), Ok)?;
        Ok(git.changed_paths(start.as_str(), tip.as_str())?)
    }

    pub fn baseline(&self) -> Option<Baseline> {
        self.baseline.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn is_base_red(&self) -> bool {
        self.baseline().is_some_and(|baseline| baseline.failure.is_some())
    }
}

impl RunContext<'_> {
    /// Brings origin's target up to date. Without an answer, the run goes on with what it has.
    pub fn fetch(&self) {
        let Workshop { repository, target, pushes, .. } = &self.workshop;
        // A new branch must not take the name of one that another machine has pushed.
        let others = if *pushes { branch_stems() } else { Vec::new() };
        let branches: Vec<_> = [target].into_iter().chain(&others).collect();
        if let Err(error) = Git(repository).fetch(&branches, &[]) {
            self.warn(format!(
                "{target} may be behind origin, which could not be reached: {error}"
            ));
        }
    }

    /// Refuses to begin where no work could be judged or published. Tests that fail are no bar to a
    /// ticket that was asked for, which must then fix them.
    pub fn check_base(&self) -> Result<(), RunError> {
        let target = self.workshop.target.to_string();
        if self.workshop.has_diverged()? {
            return Err(RunError::Diverged(target));
        }
        let Baseline { reason, failure: Some(output), .. } = self.test_base()? else {
            return Ok(());
        };
        if !self.runner.selection.is_explicit() || self.runner.is_interrupted() {
            return Err(RunError::Baseline { target, reason, output });
        }
        self.warn(format!(
            "the tests fail on {target}, so the first ticket must fix them: {reason}"
        ));
        Ok(())
    }

    pub fn test_base(&self) -> Result<Baseline, RunError> {
        let (target, commit) = (self.workshop.target.to_string(), self.workshop.base()?);
        (self.tell)(Update::Baseline(target.clone()));
        let Some((judged, _)) = self.runner.tasks.run_tests(&commit, None, None)? else {
            return Err(RunError::NoTests(target));
        };
        // A project may start with no tests at all.
        let is_empty = judged.verdict != Verdict::Rejected
            && judged.counts.is_some_and(|counts| counts.passed == 0);
        let has_failed = judged.verdict != Verdict::Verified && !is_empty;
        let baseline = Baseline {
            commit,
            reason: judged.reason,
            failure: has_failed.then_some(judged.output),
        };
        *self.workshop.baseline.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(baseline.clone());
        Ok(baseline)
    }
}
