//! The steps in which work is done and tested.

use super::agent::Reply;
use super::job::{Job, explained};
use super::named_files::outside;
use super::progress::Progress;
use super::worklog::is_view;
use super::{Phase, RunError, Update};
use crate::git::Git;
use crate::tasks::{Change, EventKind, Evidence, Outcome, Request, Verdict, VerifyOptions, Work};

impl Job<'_> {
    pub fn implement(&self, progress: &Progress) -> Result<(), RunError> {
        let (runner, worker) = (self.context.runner, &self.cast.worker);
        let tree = match self.context.workshop.prepare(self.slug(), &self.branch)? {
            Ok(tree) => tree,
            Err(complaint) => return self.block("its worktree could not be made", &complaint),
        };
        let remark = self.mention_unapplied_patches()?;
        let Some(reply) = self.consult(&runner.agent, progress, worker, &tree, &remark)? else {
            return Ok(());
        };
        let given: Vec<_> =
            progress.ticket.unread_directions().map(|direction| direction.id.clone()).collect();
        if !given.is_empty() {
            self.record(Change::Acknowledged { directions: given }, worker.into())?;
        }
        if reply.code != 0 {
            return self.find_fault(&format!("the agent exited {}", reply.code), reply.ending());
        }
        if self.tip()?.is_none() || !tree.is_dir() {
            return self.find_fault("its branch or its worktree is gone", String::new());
        }
        let changed = self.context.workshop.changed_by(&self.branch)?;
        if let Some((reason, output)) = self.fault_in_worktree(&changed)? {
            return self.find_fault(&reason, output);
        }
        let now = self.progress()?;
        let is_without_code =
            now.ticket.kind.may_lack_code() && now.ticket.works().next().is_none();
        if is_without_code && changed.is_empty() && now.phase() == Phase::Implementing {
            return self.submit_without_code(&reply);
        }
        let strays = outside(&now.ticket.description.files, &changed);
        if !strays.is_empty() {
            let reason = format!(
                "its branch changes {:.300}, which the ticket does not name; allow that with \
                 db-task edit {} --file, or say what to undo when you unblock it",
                strays.join(", "),
                self.id
            );
            return self.block(&reason, "");
        }
        match now.phase() {
            // After a failed checkpoint, only a verdict lets it go on.
            Phase::Implementing if now.ticket.checkpoint.is_some() => self.verify(),
            Phase::Implementing => {
                let request = Request { note: reply.gist(), ..worker.into() };
                self.make_move(EventKind::DoneReported, request)
            }
            // The agent has moved the ticket itself, or its criteria have changed.
            _ => Ok(()),
        }
    }

    /// Warns of earlier work that could not be put back, and returns what to tell the agent of it.
    fn mention_unapplied_patches(&self) -> Result<String, RunError> {
        let mut remark = String::new();
        for patch in self.context.workshop.unapplied_patches(self.slug())? {
            let news = format!(
                "what was not committed for {} no longer applies to its branch, and is kept in {}",
                self.id,
                patch.display()
            );
            remark += &format!(
                "\nFrom an earlier attempt, {news}. Take what is still of use, then delete that file.\n"
            );
            self.context.warn(news);
        }
        Ok(remark)
    }

    /// A decision or a chore may end with nothing to commit. No test or diff can show that it is
    /// right, so it goes to a person, with the agent's account of it.
    fn submit_without_code(&self, reply: &Reply) -> Result<(), RunError> {
        let (tasks, worker) = (&self.context.runner.tasks, &self.cast.worker);
        let Some(gist) = reply.gist() else {
            return self
                .find_fault("it neither committed anything nor said what it did", String::new());
        };
        self.context.put_away(&self.id, &self.branch);
        if let Err(complaint) = self.context.workshop.delete_if_merged(&self.branch)? {
            self.context.warn(format!("the branch of {} is kept: {complaint}", self.id));
        }
        // The rules ask for code under a claim that names a branch.
        tasks.release(&self.id, Request::noted(worker, "it needs no branch"))?;
        tasks.claim(&self.id, worker)?;
        let mut outcome = Outcome::inspected(Verdict::Verified, "there is no code to test", None);
        outcome.basis.evidence = Evidence::NoCode;
        tasks.record_verdict(&self.id, &self.cast.verifier, &outcome)?;
        self.make_move(EventKind::ReviewRequested, explained(worker, &gist, &reply.ending()))
    }

    /// A reason, and the output that shows it.
    fn fault_in_worktree(&self, changed: &[String]) -> Result<Option<(String, String)>, RunError> {
        let tree = self.context.workshop.worktree(self.slug());
        if Git(&tree).current_branch()?.is_none_or(|head| head.as_str() != self.branch) {
            let reason = format!(
                "the worktree is no longer on {}; switch back to that branch, and bring any commits along",
                self.branch
            );
            return Ok(Some((reason, String::new())));
        }
        if let Some(path) = changed.iter().find(|path| is_view(path, self.slug())) {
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
        (self.context.tell)(Update::Setback(self.id.clone(), outcome.reason.clone()));
        outcome.verdict = Verdict::Rejected;
        match self.context.runner.tasks.record_verdict(&self.id, &self.cast.verifier, &outcome)? {
            Some(_) => Ok(()),
            None => self.block(&outcome.reason, &outcome.output),
        }
    }

    pub fn verify(&self) -> Result<(), RunError> {
        let (runner, verifier) = (self.context.runner, &self.cast.verifier);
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
}
