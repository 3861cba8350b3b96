//! Decides which commits must be run for a verdict, and runs no more than those.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::atomic::Ordering;

use super::memory::Memory;
use super::run::{NoRun, Run};
use super::{Judgement, Suite, SuiteError, Verdict, losses, verdict};
use crate::git::{CommitId, GitError};
use crate::secrets::redact;

pub(super) type Variables = BTreeMap<OsString, OsString>;

pub(super) struct Trial<'a> {
    pub suite: &'a Suite<'a>,
    /// The environment that the commands inherit.
    pub variables: Variables,
}

impl Trial<'_> {
    pub fn judge(
        &self,
        commit: &CommitId,
        control: Option<&CommitId>,
    ) -> Result<Judgement, SuiteError> {
        let memory = Memory::of(self.suite, commit)?;
        let run = match self.run(commit) {
            Ok(run) => run,
            Err(no_run) => return no_run.into_judgement(""),
        };
        let judged = match control {
            Some(control) if run.has_passed() => self.judge_pass(&run, commit, control),
            Some(control) if !run.has_failed_tests() => self.judge_failure(&run, commit, control),
            _ => Ok(verdict::alone(&run)),
        };
        let judgement = judged.or_else(|no_run| no_run.into_judgement("on the base, "))?;
        if run.has_passed() && judgement.verdict != Verdict::Verified {
            memory.forget()?;
        } else {
            memory.update(&run)?;
        }
        Ok(judgement)
    }

    /// The control is run even if it is remembered: a tool may have been uninstalled since.
    fn judge_failure(
        &self,
        run: &Run,
        commit: &CommitId,
        control: &CommitId,
    ) -> Result<Judgement, NoRun> {
        if self.is_same_tree(commit, control)? {
            return Ok(verdict::against(run, run));
        }
        Ok(verdict::against(run, &self.run_and_remember(control)?))
    }

    fn judge_pass(
        &self,
        run: &Run,
        commit: &CommitId,
        control: &CommitId,
    ) -> Result<Judgement, NoRun> {
        // Tests that the base has gained since the work began were not lost by the work.
        let start = match self.suite.git.fork_point(commit, std::slice::from_ref(control)) {
            Ok(Some(start)) => start,
            Ok(None) | Err(GitError::Shallow) => control.clone(),
            Err(error) => return Err(error.into()),
        };
        if self.is_same_tree(commit, &start)? {
            return Ok(verdict::pass(run));
        }
        // Under trust_exit_code a run of zero tests passes, unless the control has some.
        let before = if run.counts.is_some_and(|counts| counts.passed == 0) {
            self.run_and_remember(&start)
        } else {
            self.recall_or_run(&start)
        };
        let base_counts = before.as_ref().ok().and_then(|before| before.counts);
        let mut lost = match before {
            Ok(before) if run.counts.is_some() && run.passed() == 0 && before.passed() > 0 => {
                return Ok(verdict::against(run, &before));
            }
            Ok(before) => losses::in_counts(run.counts, before.counts),
            // Work that mends a hang must be able to pass.
            Err(NoRun::Stopped { reason, .. } | NoRun::Unfit(reason)) if !self.is_interrupted() => {
                vec![format!("the base's tests could not be counted: {reason}")]
            }
            Err(no_run) => return Err(no_run),
        };
        lost.extend(losses::in_files(self.suite, (&start, commit), run.counts.is_some())?);
        let losses = lost.iter().map(|loss| redact(loss)).collect();
        Ok(Judgement { base_counts, losses, ..verdict::pass(run) })
    }

    fn recall_or_run(&self, commit: &CommitId) -> Result<Run, NoRun> {
        let memory = Memory::of(self.suite, commit)?;
        if let Some(run) = memory.recall() {
            return Ok(run);
        }
        let _turn = memory.wait_for_turn(|| self.is_interrupted());
        memory.recall().map_or_else(|| self.run_and_remember(commit), Ok)
    }

    fn run_and_remember(&self, commit: &CommitId) -> Result<Run, NoRun> {
        let run = self.run(commit)?;
        Memory::of(self.suite, commit)?.update(&run)?;
        Ok(run)
    }

    fn is_same_tree(&self, one: &CommitId, other: &CommitId) -> Result<bool, GitError> {
        Ok(self.suite.git.tree(one)? == self.suite.git.tree(other)?)
    }

    pub fn is_interrupted(&self) -> bool {
        self.suite.options.interrupted.load(Ordering::Relaxed)
    }
}
