//! Which merged tickets the commits of the integration branch came in with.

use foldhash::HashSet;

use super::presence::span_of;
use super::reverts::Span;
use super::{Entry, Repository};
use crate::git::{CommitId, GitError};
use crate::tasks::{Ticket, Tickets};

impl Repository<'_> {
    /// The merged tickets whose work took out a change that `tip` lacks.
    pub(super) fn undoers<'t>(
        &self,
        span: &Span,
        tip: &CommitId,
        all: &'t Tickets,
    ) -> Result<Vec<&'t Ticket>, GitError> {
        match self.removal(span, tip)? {
            Some(removal) => self.deliverers(&removal, tip, all),
            None => Ok(Vec::new()),
        }
    }

    /// The merged tickets whose work brought a commit into `tip`.
    pub(super) fn deliverers<'t>(
        &self,
        commit: &CommitId,
        tip: &CommitId,
        all: &'t Tickets,
    ) -> Result<Vec<&'t Ticket>, GitError> {
        let after = self.git.descendants(commit, tip)?;
        let has_brought_it = |ticket: &&Ticket| {
            let span =
                ticket.landing.as_ref().filter(|_| ticket.status.is_merged()).and_then(span_of);
            span.is_some_and(|(before, commit)| after.contains(&commit) && !after.contains(&before))
        };
        Ok(all.with_any_work().map(|(_, ticket)| ticket).filter(has_brought_it).collect())
    }

    /// Whether some merged ticket entered beside this work, as when two people merge at once and one
    /// of them pulls. Neither merge then shows how they go together.
    pub fn has_rival(&self, entry: &Entry, all: &Tickets) -> Result<bool, GitError> {
        if entry.commit == entry.tip {
            return Ok(false);
        }
        let after = self.git.descendants(&entry.commit, &entry.tip)?;
        let since = self.git.commits(&[&format!("{}..{}", entry.commit, entry.tip)])?;
        let beside: HashSet<_> =
            since.iter().map(|commit| &commit.id).filter(|id| !after.contains(*id)).collect();
        let mut landings = all.with_any_work().filter_map(|(_, ticket)| ticket.landing.as_ref());
        Ok(!beside.is_empty() && landings.any(|landing| beside.contains(&landing.commit)))
    }
}
