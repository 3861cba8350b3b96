//! Whether the integration branch still holds work that entered it.

use foldhash::HashMap;

use super::reverts::{Fate, Span};
use super::{Entry, Repository};
use crate::git::{CommitId, GitError};
use crate::tasks::model::standing::Presence;
use crate::tasks::{Landing, Ticket, TicketStatus, Tickets, Work};

impl Repository<'_> {
    /// For each ticket that is merged or cancelled. `None` if its work cannot be recognised.
    pub fn presence(
        &self,
        tickets: &[&Ticket],
        all: &Tickets,
    ) -> Result<Vec<Option<Presence>>, GitError> {
        let mut recorded = Vec::new();
        for landing in tickets.iter().filter_map(|ticket| ticket.landing.as_ref()) {
            recorded.extend(
                [&landing.commit].into_iter().chain(&landing.before).chain(&landing.tested),
            );
        }
        for work in tickets
            .iter()
            .filter(|ticket| ticket.status != TicketStatus::Done)
            .flat_map(|ticket| ticket.works())
        {
            recorded.extend(
                [&work.commit].into_iter().chain(work.diff.as_ref().map(|diff| &diff.base)),
            );
        }
        let mut held = Vec::new();
        for tip in &self.tips {
            held.push(self.history.held_by(tip, &recorded)?);
        }
        let is_held = |commit: &CommitId| held.iter().any(|commits| commits.contains(commit));

        let apart = self.tested_apart(all)?;
        let mut found = vec![None; tickets.len()];
        // Those whose commits are there, and may since have been undone.
        let mut merged: HashMap<CommitId, Vec<(usize, Span)>> = HashMap::default();
        for (number, ticket) in tickets.iter().enumerate() {
            if ticket.status == TicketStatus::Cancelled {
                if ticket.is_known_to_git() {
                    found[number] = Some(self.strays(ticket, all)?.unwrap_or(Presence::Gone));
                }
                continue;
            }
            let Some(landing) = &ticket.landing else { continue };
            let Some(span) = span_of(landing) else { continue };
            let mut is_tested = landing.tested.as_ref().is_none_or(is_held);
            let mut is_amended = false;
            if is_held(&span.0) && is_held(&span.1) {
                let mut spans = self.foundations(ticket)?;
                spans.push(span);
                for (tip, held) in self.tips.iter().zip(&held) {
                    if held.contains(&landing.commit) {
                        merged
                            .entry(tip.clone())
                            .or_default()
                            .extend(spans.iter().map(|span| (number, span.clone())));
                    }
                }
            } else if let Some(entry) = self.find_again(ticket)? {
                let run = ticket.verification.as_ref().and_then(|verdict| verdict.evidence.run());
                let trees = [self.git.tree(&entry.commit)?, self.git.tree(&entry.tip)?];
                is_tested |=
                    run.and_then(|run| run.tree.as_ref()).is_some_and(|tree| trees.contains(tree));
                merged.entry(entry.tip).or_default().push((number, (entry.before, entry.commit)));
            } else if let Some((tip, span)) = self.find_amended(ticket)? {
                is_amended = true;
                merged.entry(tip.clone()).or_default().push((number, span));
            } else {
                let is_fetched = self.git.has(&landing.commit)?;
                found[number] = Some(if is_fetched { Presence::Gone } else { Presence::Unfetched });
                continue;
            }
            found[number] = Some(if !is_tested || apart.contains(&ticket.id) {
                Presence::Untested
            } else if is_amended {
                self.amendment(ticket)?
            } else if ticket.status == TicketStatus::Qa {
                self.strays(ticket, all)?.unwrap_or(Presence::Present)
            } else {
                Presence::Present
            });
        }

        for (tip, merged) in merged {
            let (numbers, spans): (Vec<_>, Vec<_>) = merged.into_iter().unzip();
            for ((number, span), fate) in
                numbers.into_iter().zip(&spans).zip(self.fates(&tip, &spans)?)
            {
                let is_gone = match fate {
                    Fate::Stands => false,
                    // A removal in a later ticket's approved work is an edit like any other.
                    Fate::Undone => self.undoers(span, &tip, all)?.is_empty(),
                    Fate::Reverted | Fate::PartlyReverted => true,
                };
                if is_gone {
                    found[number] = Some(Presence::Gone);
                }
            }
        }
        Ok(found)
    }

    /// A rebase of the integration branch gives a merged ticket's commits new names.
    fn find_again(&self, ticket: &Ticket) -> Result<Option<Entry>, GitError> {
        let Some(work) = &ticket.last_work else { return Ok(None) };
        self.git.require_full_history()?;
        Ok(self.find(work, None, usize::MAX)?.entry())
    }

    /// A tip that has all of the work though no commit there makes just that change, and the work's span.
    fn find_amended(&self, ticket: &Ticket) -> Result<Option<(&CommitId, Span)>, GitError> {
        let Some(Work { commit, diff: Some(diff), .. }) = &ticket.last_work else {
            return Ok(None);
        };
        if !self.git.has(commit)? {
            return Ok(None);
        }
        let inverse = (commit.clone(), diff.base.clone());
        for tip in &self.tips {
            if self.history.holds(tip, commit)? || !self.has_change(tip, &inverse)? {
                return Ok(Some((tip, (inverse.1, inverse.0))));
            }
        }
        Ok(None)
    }

    /// A waiver of an amended merge ends when the commit that was waived is itself rewritten.
    fn amendment(&self, ticket: &Ticket) -> Result<Presence, GitError> {
        match ticket.waived_at.last() {
            Some(waived) if self.tip_holding(waived)?.is_none() => Ok(Presence::NewStrays),
            _ => Ok(Presence::Strays),
        }
    }

    /// What a ticket merged before its present work, and that this builds on, as a fix does after a
    /// failure of QA.
    pub fn foundations(&self, ticket: &Ticket) -> Result<Vec<Span>, GitError> {
        let mut spans = Vec::new();
        let Some(Work { commit, diff: Some(diff), .. }) = ticket.work() else { return Ok(spans) };
        for span in ticket.earlier_landings.iter().filter_map(span_of) {
            if self.git.has(&span.1)?
                && self.git.has(&diff.base)?
                && self.has_change(&diff.base, &span)?
                && (!self.git.has(commit)? || self.has_change(commit, &span)?)
            {
                spans.push(span);
            }
        }
        Ok(spans)
    }

    /// The files that each ticket's work changes, if this clone can tell.
    pub fn paths_of(&self, tickets: &[&Ticket]) -> Result<Vec<Option<Vec<String>>>, GitError> {
        let spans_of = |ticket: &&Ticket| {
            let landings = ticket.landing.iter().chain(&ticket.earlier_landings);
            let unmerged = ticket.works().filter(|_| !ticket.status.is_merged());
            let work =
                unmerged.filter_map(|work| Some((work.diff.clone()?.base, work.commit.clone())));
            Vec::from_iter(landings.filter_map(span_of).chain(work))
        };
        let mut spans: Vec<_> = tickets.iter().map(spans_of).collect();
        let all = spans.concat();
        let known =
            self.git.known(&Vec::from_iter(all.iter().flat_map(|(old, new)| [old, new])))?;
        for own in &mut spans {
            if !own.iter().all(|(old, new)| known.contains(old) && known.contains(new)) {
                own.clear();
            }
        }
        let pairs: Vec<_> = spans.iter().flatten().map(|(old, new)| (old, new)).collect();
        let mut changes = self.git.file_changes(&pairs)?.into_iter();
        let mut paths =
            |count| changes.by_ref().take(count).flatten().map(|file| file.path).collect();
        Ok(spans.iter().map(|own| (!own.is_empty()).then(|| paths(own.len()))).collect())
    }
}

pub(super) fn span_of(landing: &Landing) -> Option<Span> {
    Some((landing.before.clone()?, landing.commit.clone()))
}
