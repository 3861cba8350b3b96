//! Finds a ticket's work on the integration branch that no approval covers: any of a cancelled
//! ticket's, and of one in qa, whatever else came from its branches.

use foldhash::HashSet;

use super::presence::span_of;
use super::reverts::Span;
use super::{Repository, Search};
use crate::git::{CommitId, GitError};
use crate::tasks::model::standing::Presence;
use crate::tasks::{Ticket, Tickets, Work};

/// A stray branch is merged soon or never, so it is sought in only this many commits.
const SEARCH_LIMIT: usize = 200;
/// This many of its commits are also sought one by one.
const PICK_LIMIT: usize = 50;

impl Repository<'_> {
    /// `None` if there are no strays.
    pub(super) fn strays(
        &self,
        ticket: &Ticket,
        all: &Tickets,
    ) -> Result<Option<Presence>, GitError> {
        // Work is covered as part of the ticket's own merge, or of one that an outsider to it approved.
        let covers = |other: &&Ticket| {
            other.id == ticket.id || other.approvals.iter().any(|by| !ticket.is_worker(by))
        };
        let mut found = None;
        for (commit, tip) in self.arrivals(ticket, all)? {
            if self.deliverers(&commit, tip, all)?.iter().any(covers) {
                continue;
            }
            let mut is_waived = ticket.waived_at.is_empty();
            for then in &ticket.waived_at {
                is_waived |= self.git.has(then)? && self.git.descends(then, &commit)?;
            }
            if !is_waived {
                return Ok(Some(Presence::NewStrays));
            }
            found = Some(Presence::Strays);
        }
        Ok(found)
    }

    /// The commits that brought in some of the ticket's unapproved work, each with a tip that still
    /// has that.
    fn arrivals(
        &self,
        ticket: &Ticket,
        all: &Tickets,
    ) -> Result<Vec<(CommitId, &CommitId)>, GitError> {
        let mut spans = Vec::new();
        if !ticket.status.is_merged() {
            spans.extend(ticket.landing.iter().chain(&ticket.earlier_landings).filter_map(span_of));
        }
        let mut works = Vec::new();
        for work in ticket.works() {
            let is_approved = match ticket.work().filter(|_| ticket.status.is_merged()) {
                Some(approved) => {
                    self.is_part_of(work, approved)? || self.was_merged(work, ticket)?
                }
                None => false,
            };
            if !is_approved {
                works.push(work.clone());
            }
            for later in self.sequels(work)? {
                let mut others = all.with_any_work().flat_map(|(_, other)| other.works());
                if !others.any(|other| other.commit == later)
                    && !self.has_caught_up(&later, ticket)?
                {
                    self.add_sequel(later, &mut works, &mut spans)?;
                }
            }
        }
        for work in &works {
            match self.find(work, None, SEARCH_LIMIT)? {
                Search::Altered(merge) => spans.extend(self.own_change(merge)?),
                found => spans.extend(found.entry().map(|entry| (entry.before, entry.commit))),
            }
        }

        let mut arrivals = Vec::new();
        for span in spans {
            if !self.git.has(&span.0)? {
                self.git.require_full_history()?;
            }
            if let Some(tip) = self.tip_holding(&span.1)?
                && self.fates(tip, std::slice::from_ref(&span))?[0].leaves_some()
            {
                arrivals.push((span.1, tip));
            }
        }
        for work in &works {
            for tip in &self.tips {
                arrivals.extend(self.first_with_lines(work, tip)?.map(|commit| (commit, tip)));
                for inverse in self.picked(work, tip)? {
                    arrivals.extend(self.removal(&inverse, tip)?.map(|commit| (commit, tip)));
                }
            }
        }
        Ok(arrivals)
    }

    /// Whether it is among the commits that the whole adds to its base.
    fn is_part_of(&self, work: &Work, whole: &Work) -> Result<bool, GitError> {
        if let Some(diff) = &whole.diff
            && self.git.has(&diff.base)?
            && self.git.descends(&diff.base, &work.commit)?
        {
            return Ok(false);
        }
        // A clone without the whole cannot tell, and its merge was held against the whole's diff.
        Ok(!self.git.has(&whole.commit)? || self.git.descends(&whole.commit, &work.commit)?)
    }

    /// Whether the board recorded its merge, before the ticket was sent back.
    fn was_merged(&self, work: &Work, ticket: &Ticket) -> Result<bool, GitError> {
        let entry = self.find(work, None, SEARCH_LIMIT)?.entry();
        Ok(entry.is_some_and(|entry| {
            ticket.earlier_landings.iter().any(|landing| landing.commit == entry.commit)
        }))
    }

    /// Commits that carry on the work's branch: its present tip, and in case it is deleted, those on
    /// the integration branch that follow the work on its own side of a merge.
    fn sequels(&self, work: &Work) -> Result<Vec<CommitId>, GitError> {
        let mut sequels = Vec::new();
        if let Some(later) = self.later_commit(work)?
            && !self.is_reused(&later, work)?
        {
            sequels.push(later);
        }
        if let Some(tip) = self.tip_holding(&work.commit)? {
            let range = format!("{}..{tip}", work.commit);
            let after = self.git.commits(&["--ancestry-path", "--topo-order", &range])?;
            let merged: HashSet<_> = after.iter().flat_map(|commit| &commit.parents[1..]).collect();
            let mut line = HashSet::from_iter([&work.commit]);
            for commit in after.iter().rev() {
                if line.contains(&commit.parents[0]) {
                    line.insert(&commit.id);
                }
            }
            // If the tip is on that line, so is every branch that began later.
            if !line.contains(tip) && merged.contains(&work.commit) {
                line.remove(&work.commit);
                sequels.extend(line.intersection(&merged).map(|commit| (*commit).clone()));
            }
        }
        Ok(sequels)
    }

    /// Whether a branch goes on from the ticket's own merge, as the integration branch does.
    fn has_caught_up(&self, tip: &CommitId, ticket: &Ticket) -> Result<bool, GitError> {
        let is_own_commit = |commit: &CommitId| ticket.works().any(|work| work.commit == *commit);
        let Some(merge) = ticket.landing.as_ref().map(|landing| &landing.commit) else {
            return Ok(false);
        };
        if is_own_commit(merge)
            || self.tip_holding(tip)?.is_none()
            || !self.git.descends(tip, merge)?
        {
            return Ok(false);
        }
        let line = self.git.commits(&["--first-parent", &format!("{merge}..{tip}")])?;
        Ok(line.last().is_none_or(|oldest| oldest.parents.first() == Some(merge)))
    }

    /// After a fast-forward, a sequel cannot be told from a branch that has only caught up.
    fn add_sequel(
        &self,
        commit: CommitId,
        works: &mut Vec<Work>,
        spans: &mut Vec<Span>,
    ) -> Result<(), GitError> {
        let work = Work::at(commit);
        if let Some(diff) = self.diff_now(&work)? {
            works.push(Work { diff: Some(diff), ..work });
        } else if let Some(entry) = self.find(&work, None, 0)?.entry()
            && entry.commit != work.commit
        {
            spans.push((entry.before, entry.commit));
        }
        Ok(())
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
