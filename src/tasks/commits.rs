//! The gates that only the repository can answer.

use super::{Event, EventKind, Refusal, TaskBoard, TaskError, Ticket};
use crate::git::Git;

impl TaskBoard {
    /// A verdict is about one commit: it must still be the branch's, and be the one that is merged.
    /// A merge is given the commit that holds the work.
    pub(super) fn check_repository(
        &self,
        ticket: &Ticket,
        event: &mut Event,
    ) -> Result<Result<(), Refusal>, TaskError> {
        let relies_on_verdict = matches!(
            event.kind,
            EventKind::ReviewRequested | EventKind::Approved | EventKind::Merged
        );
        let verdict = ticket.verification.as_ref().filter(|_| relies_on_verdict);
        let Some((branch, verified)) =
            verdict.and_then(|verdict| verdict.branch.as_ref().zip(verdict.commit.as_ref()))
        else {
            return Ok(Ok(()));
        };
        let git = Git(self.checkout()?);
        let stale =
            || Ok(Err(Refusal::StaleVerdict { branch: branch.clone(), commit: verified.clone() }));
        let stands_in = event.detail.commit.clone().filter(|_| event.kind == EventKind::Merged);
        let tip = git.commit(branch)?;
        // A rebase before merging rewrites the verified commits; it does not build on them.
        if let Some(tip) = tip.as_ref().filter(|tip| *tip != verified)
            && (stands_in.is_none() || git.is_ancestor(verified, tip)?)
        {
            return stale();
        }
        if event.kind != EventKind::Merged {
            return Ok(Ok(()));
        }

        let integration = self.integration_branch()?;
        let named = stands_in.unwrap_or_else(|| verified.clone());
        let commit = git.commit(&named)?.unwrap_or(named);
        if !git.is_on(&commit, &integration)? {
            return Ok(Err(Refusal::NotIntegrated { commit, branch: integration }));
        }
        if !git.is_ancestor(verified, &commit)? {
            if !git.is_rewrite_of(&commit, verified)? {
                return Ok(Err(Refusal::NotTheWork(commit)));
            }
        } else if tip.is_none() && !git.entered_directly(verified, &integration)? {
            return stale();
        }
        event.detail.commit = Some(commit);
        Ok(Ok(()))
    }
}
