//! The steps in which the reviewer reads the work, and then tries it.

use super::agent::Reply;
use super::job::{Job, explained};
use super::progress::Progress;
use super::steps::Step;
use super::verdict::ReviewVerdict;
use super::worklog::QA_RESULTS;
use super::{Phase, Reason, RunError, Update};
use crate::tasks::{Actor, Change, EventKind, Milestone};

impl Job<'_> {
    /// In a clean worktree, so that what is judged is what will be merged.
    pub fn judge(&self, progress: &Progress) -> Result<Step, RunError> {
        let (workshop, phase) = (&self.context.workshop, progress.phase());
        let Some(command) = &self.context.runner.reviewer else { return Ok(Step::Stop(None)) };
        let Some(commit) = progress.verified_commit() else {
            return self.verify().map(|()| Step::Continue);
        };
        let is_qa = phase != Phase::Reviewing;
        let by = if is_qa { &self.cast.tester } else { &self.cast.reviewer };
        if is_qa {
            // The journal has the results of earlier rounds.
            workshop.remove_document(self.slug(), QA_RESULTS)?;
        }
        let reply = workshop.in_scratch(self.slug(), commit, |tree| {
            self.consult(command, progress, by, tree, "")
        })?;
        let Some(reply) = reply else { return Ok(Step::Continue) };
        let now = self.progress()?;
        if now.phase() != phase {
            return Ok(Step::Continue);
        }
        if phase != Phase::Merged && self.has_moved(&progress.ticket)? {
            let reason = format!("the branch changed while {} was at work", phase.actor());
            return self.block(&reason, &reply.ending()).map(|()| Step::Continue);
        }
        // A verdict on other criteria does not count.
        if now.ticket.description.acceptance != progress.ticket.description.acceptance {
            return Ok(Step::Continue);
        }
        self.record_judgement(progress, by, &reply)
    }

    fn record_judgement(
        &self,
        progress: &Progress,
        by: &Actor,
        reply: &Reply,
    ) -> Result<Step, RunError> {
        let (phase, who) = (progress.phase(), progress.phase().actor());
        let (gist, mut words) = (reply.gist(), reply.ending());
        // The note has all of a short remark.
        if gist.as_ref() == Some(&words) {
            words.clear();
        }
        let mut verdict = ReviewVerdict::of(reply.code, reply.words());
        if phase != Phase::Reviewing
            && let Some(results) = self.context.workshop.document(self.slug(), QA_RESULTS)
        {
            verdict = verdict.with_results(&results);
            words = format!("{words}\n\n{results}").trim().to_owned();
        }
        let request = |by, what: &str| match &gist {
            Some(gist) => explained(by, &format!("{who} {what}: {gist}"), &words),
            None => explained(by, &format!("{who} {what}"), &words),
        };
        let approval = |what: &str| {
            if reply.words().is_some() {
                return request(by, what);
            }
            let what = format!("{what} by its exit code alone, and printed nothing");
            (self.context.tell)(Update::Note(self.id.clone(), format!("{who} {what}")));
            request(by, &what)
        };
        match (verdict, phase) {
            (ReviewVerdict::Approve, Phase::Reviewing) => {
                let commit = progress.verified_commit().cloned();
                self.record(Change::Approved { commit }, approval("approved"))?;
            }
            (ReviewVerdict::Approve, _) => {
                self.reach_with(Milestone::HoldoutPassed, approval("passed"))?;
            }
            (ReviewVerdict::Changes, Phase::Merged) => {
                self.make_move(EventKind::QaFailed, request(by, "asked for changes"))?;
            }
            (ReviewVerdict::Changes, _) => {
                self.make_move(
                    EventKind::Changes,
                    request(&self.cast.reviewer, "asked for changes"),
                )?;
            }
            (ReviewVerdict::Unstated | ReviewVerdict::Contradictory, _) => {
                let what = match verdict {
                    ReviewVerdict::Unstated => "stated no verdict",
                    _ => "both refused and approved",
                };
                self.context.warn(
                    "a reviewer that prints anything must print VERDICT: APPROVE or VERDICT: CHANGES; \
                     for a script's exit code to count, add >/dev/null 2>&1"
                        .to_owned(),
                );
                if phase == Phase::Reviewing {
                    self.reach_with(Milestone::NoVerdict, request(by, what))?;
                    return Ok(Step::Stop(Some(Reason::NoVerdict)));
                }
                // The review's approval stands, so only a block keeps the work from going on.
                self.make_move(EventKind::Blocked, request(&self.cast.worker, what))?;
            }
            (ReviewVerdict::Crashed(code), _) => {
                let reason = format!(
                    "{who} exited {code}, which is neither approval nor a request for changes"
                );
                self.block(&reason, &reply.ending())?;
            }
        }
        Ok(Step::Continue)
    }
}
