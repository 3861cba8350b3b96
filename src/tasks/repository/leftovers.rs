//! Whether any of a cancelled ticket's work is on the integration branch.

use super::presence::span_of;
use super::reverts::Span;
use super::{Repository, Search};
use crate::git::{CommitId, GitError};
use crate::tasks::model::standing::Presence;
use crate::tasks::{Ticket, Tickets, Work};

/// A cancelled ticket's branch is merged soon or never, so it is sought in only this many commits.
const SEARCH_LIMIT: usize = 200;
/// This many of its commits are also sought one by one.
const PICK_LIMIT: usize = 50;

impl Repository<'_> {
    /// `None` if the ticket has no work that can be recognised.
    pub(super) fn leftovers(
        &self,
        ticket: &Ticket,
        all: &Tickets,
    ) -> Result<Option<Presence>, GitError> {
        if !ticket.is_known_to_git() {
            return Ok(None);
        }
        // It does not count where it is part of work that a stranger to this ticket approved.
        let is_approved = |others: Vec<&Ticket>| {
            others.iter().flat_map(|other| &other.approvals).any(|by| !ticket.is_worker(by))
        };
        let landings = ticket.landing.iter().chain(&ticket.earlier_landings);
        let mut spans = Vec::from_iter(landings.filter_map(span_of));
        for work in ticket.works() {
            match self.find(work, None, SEARCH_LIMIT)? {
                Search::Altered(merge) => spans.extend(self.own_change(merge)?),
                found => spans.extend(found.entry().map(|entry| (entry.before, entry.commit))),
            }
        }
        for span in spans {
            if let Some(tip) = self.tip_holding(&span.1)?
                && self.fates(tip, std::slice::from_ref(&span))?[0].leaves_some()
                && !is_approved(self.deliverers(&span.1, tip, all)?)
            {
                return Ok(Some(Presence::Present));
            }
        }
        for work in ticket.works() {
            for tip in &self.tips {
                for inverse in self.picked(work, tip)? {
                    if !is_approved(self.undoers(&inverse, tip, all)?) {
                        return Ok(Some(Presence::Present));
                    }
                }
            }
        }
        Ok(Some(Presence::Gone))
    }

    /// What a commit changed, if anything.
    fn own_change(&self, commit: CommitId) -> Result<Option<Span>, GitError> {
        let Some(parent) = self.git.resolve(&format!("{commit}~1"))? else { return Ok(None) };
        Ok((self.git.tree(&parent)? != self.git.tree(&commit)?).then_some((parent, commit)))
    }

    /// The inverse of each of the work's commits whose change `tip` has, however it came by it. To have
    /// a change is to lack its inverse.
    fn picked(&self, work: &Work, tip: &CommitId) -> Result<Vec<Span>, GitError> {
        let Some(diff) = &work.diff else { return Ok(Vec::new()) };
        if !self.git.has(&work.commit)? {
            return Ok(Vec::new());
        }
        let (most, range) =
            (format!("--max-count={PICK_LIMIT}"), format!("{}..{}", diff.base, work.commit));
        let commits = self.git.commits(&["--no-merges", &most, &range])?.into_iter();
        let inverses: Vec<_> = commits
            .filter_map(|commit| Some((commit.id, commit.parents.into_iter().next()?)))
            .collect();
        let mut picked = Vec::new();
        for (inverse, is_there) in inverses.iter().zip(self.undone(tip, &inverses)?) {
            // A commit that takes back another of the branch's changes nothing beyond the base.
            if is_there && self.has_change(&diff.base, inverse)? {
                picked.push(inverse.clone());
            }
        }
        Ok(picked)
    }
}
