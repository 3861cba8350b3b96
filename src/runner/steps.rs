//! The steps in which work is done, tested and judged.

use std::path::Path;

use super::job::{Job, explained, feedback};
use super::progress::Progress;
use super::views::is_view;
use super::{Phase, RunError, Update};
use crate::git::Git;
use crate::process::End;
use crate::tasks::Milestone;
use crate::tasks::{Actor, Change, Event, EventKind, Outcome, Verdict, VerifyOptions, Work};

impl Job<'_> {
    /// Runs an agent or a reviewer. Gives its exit code and output, unless that has settled the
    /// step.
    fn consult(
        &self,
        command: &str,
        progress: &Progress,
        by: &Actor,
        tree: &Path,
    ) -> Result<Option<(i32, String)>, RunError> {
        let (run, blocked) = self.ask(command, progress, by, tree)?;
        let (who, output, now) = (progress.phase().actor(), feedback(&run), self.progress()?);
        match (run.end, blocked) {
            _ if Phase::is_final_for(&now.ticket) || !self.holds(&now.ticket) => Ok(()),
            (_, Some(reason)) => self.block(&format!("{who} said: {reason}"), &output),
            (End::Stopped, _) => self.block(
                &format!(
                    "{who} timed out after {}",
                    humantime::format_duration(self.shift.runner.timeout)
                ),
                &output,
            ),
            // A mistyped command is no fault of the ticket's.
            (End::Exited(126 | 127), None) => Err(RunError::NoCommand(run.ending(1, 300))),
            (End::Exited(code), None) => return Ok(Some((code, output))),
        }
        .map(|()| None)
    }

    pub fn implement(&self, progress: &Progress) -> Result<(), RunError> {
        let (runner, worker) = (self.shift.runner, &self.cast.worker);
        if let Some(last) = progress
            .setbacks()
            .next_back()
            .filter(|_| progress.setbacks().count() >= runner.attempts)
        {
            let Event { note, output, .. } = last;
            let reason = format!(
                "every attempt failed ({}); the last: {:.300}",
                runner.attempts,
                note.as_deref().unwrap_or_default()
            );
            return self.block(&reason, output.as_deref().unwrap_or_default());
        }
        let tree = match self.shift.workshop.prepare(self.slug(), &self.branch)? {
            Ok(tree) => tree,
            Err(complaint) => return self.block("its worktree could not be made", &complaint),
        };
        let Some((code, output)) = self.consult(&runner.agent, progress, worker, &tree)? else {
            return Ok(());
        };
        let given: Vec<_> =
            progress.ticket.unread_directions().map(|direction| direction.id.clone()).collect();
        if !given.is_empty() {
            self.record(Change::Acknowledged { directions: given }, worker.into())?;
        }
        let now = self.progress()?;
        let fault = if code == 0 {
            self.fault_in_worktree()?
        } else {
            Some((format!("the agent exited {code}"), output))
        };
        match fault {
            Some((reason, output)) => self.find_fault(&reason, output),
            // The agent has moved the ticket itself.
            None if now.phase() != Phase::Implementing => Ok(()),
            // After a failed checkpoint, only a verdict lets it go on.
            None if now.ticket.checkpoint.is_some() => self.verify(),
            None => self.make_move(EventKind::DoneReported, worker),
        }
    }

    /// A reason, and the output that shows it.
    fn fault_in_worktree(&self) -> Result<Option<(String, String)>, RunError> {
        let workshop = &self.shift.workshop;
        let tree = workshop.worktree(self.slug());
        if self.tip()?.is_none() || !tree.is_dir() {
            return Ok(Some(("its branch or its worktree is gone".to_owned(), String::new())));
        }
        let range = format!("refs/heads/{}...refs/heads/{}", workshop.target, self.branch);
        let changed =
            Git(&workshop.repository).read(&["diff", "--name-only", "-z", &range, "--"])?;
        if let Some(path) = changed.split('\0').find(|path| is_view(path, self.slug())) {
            let reason = format!(
                "the branch changes {path}, which only the runner writes; documents go in $DEV_BOARD_WORKLOG"
            );
            return Ok(Some((reason, String::new())));
        }
        // New files may be no more than what the tests left, unless there is nothing else.
        let untracked =
            if changed.is_empty() { "--untracked-files=normal" } else { "--untracked-files=no" };
        let uncommitted = Git(&tree).read(&["status", "--short", untracked])?;
        Ok((!uncommitted.is_empty()).then(|| {
            ("some of the work is not committed".to_owned(), format!("{uncommitted:.4000}"))
        }))
    }

    /// Sends the work back for something that was found without its tests.
    pub fn find_fault(&self, reason: &str, output: String) -> Result<(), RunError> {
        let outcome = Outcome::inspected(Verdict::Rejected, reason, self.tip()?.map(Work::at));
        self.reject(Outcome { output, ..outcome })
    }

    pub fn reject(&self, mut outcome: Outcome) -> Result<(), RunError> {
        (self.shift.tell)(Update::Setback(self.id.clone(), outcome.reason.clone()));
        outcome.verdict = Verdict::Rejected;
        match self.shift.runner.tasks.record_verdict(&self.id, &self.cast.verifier, &outcome)? {
            Some(_) => Ok(()),
            None => self.block(&outcome.reason, &outcome.output),
        }
    }

    pub fn verify(&self) -> Result<(), RunError> {
        let (runner, verifier) = (self.shift.runner, &self.cast.verifier);
        let outcome = runner.tasks.verify(&VerifyOptions::of(&self.branch), Some(&self.id))?;
        match outcome.verdict {
            _ if outcome.is_stopped => self.block(&outcome.reason, &outcome.output),
            Verdict::Verified
                if outcome.basis.work.as_ref().map(|work| &work.commit) != self.tip()?.as_ref() =>
            {
                self.block(
                    &format!(
                        "{} has other commits on origin; pull them, then unblock it",
                        self.branch
                    ),
                    "",
                )
            }
            Verdict::Verified => {
                Ok(runner.tasks.record_verdict(&self.id, verifier, &outcome).map(drop)?)
            }
            // The tests ran before this work, so it is the work that stops them.
            _ => self.reject(outcome),
        }
    }

    /// In a clean worktree, so that what is judged is what will be merged.
    pub fn judge(&self, progress: &Progress) -> Result<(), RunError> {
        let Some(command) = &self.shift.runner.reviewer else {
            // A person has approved it, and will try it once it is merged.
            return self.merge(progress);
        };
        let (phase, who) = (progress.phase(), progress.phase().actor());
        let by = if phase == Phase::Reviewing { &self.cast.reviewer } else { &self.cast.tester };
        let Some(commit) = progress.verified_commit() else { return self.verify() };
        let answer = self
            .shift
            .workshop
            .in_scratch(self.slug(), commit, |tree| self.consult(command, progress, by, tree))?;
        let objection = |by, output| explained(by, &format!("{who} asked for changes"), output);
        match (&answer, phase) {
            (None, _) => Ok(()),
            _ if self.progress()?.phase() != phase => Ok(()),
            (Some((_, output)), Phase::Reviewing | Phase::QaRunning)
                if self.has_moved(&progress.ticket)? =>
            {
                self.block(&format!("the branch changed while {who} was at work"), output)
            }
            (Some((0, _)), Phase::Reviewing) => {
                self.record(Change::Approved { commit: Some(commit.clone()) }, by.into())
            }
            (Some((0, _)), _) => self.reach(Milestone::HoldoutPassed, None, None),
            (Some((1, output)), Phase::Merged) => {
                self.make_move(EventKind::QaFailed, objection(by, output))
            }
            (Some((1, output)), _) => {
                self.make_move(EventKind::Changes, objection(&self.cast.reviewer, output))
            }
            (Some((code, output)), _) => self.block(
                &format!(
                    "{who} exited {code}, which is neither approval nor a request for changes"
                ),
                output,
            ),
        }
    }
}
