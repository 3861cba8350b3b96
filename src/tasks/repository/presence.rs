//! Whether the integration branch still holds work that entered it.

use foldhash::HashMap;

use super::reverts::{Fate, Span};
use super::{Repository, Search};
use crate::git::{CommitId, GitError};
use crate::tasks::model::standing::Presence;
use crate::tasks::{Landing, Ticket, TicketStatus, Tickets, Work};

/// A cancelled ticket's branch is merged soon or never, so only this many commits are compared.
const CANCELLED_LIMIT: usize = 200;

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
        let mut held = Vec::new();
        for tip in &self.tips {
            held.push(self.git.held_by(tip, &recorded)?);
        }
        let is_held = |commit: &CommitId| held.iter().any(|commits| commits.contains(commit));

        let mut found = vec![None; tickets.len()];
        let mut spans: HashMap<&CommitId, Vec<(usize, Span)>> = HashMap::default();
        for (number, ticket) in tickets.iter().enumerate() {
            let landing = ticket.landing.as_ref();
            let span = landing.and_then(span_of);
            let is_cancelled = ticket.status == TicketStatus::Cancelled;
            let work = ticket.last_work.as_ref().filter(|work| work.diff.is_some());
            if span.is_none() && !(is_cancelled && work.is_some()) {
                continue;
            }
            found[number] = Some(Presence::Gone);
            let mut has_same_tree = false;
            if let Some(span) = span.filter(|(before, commit)| is_held(before) && is_held(commit)) {
                let mut parts = self.foundations(ticket)?;
                parts.push(span.clone());
                for (tip, _) in
                    self.tips.iter().zip(&held).filter(|(_, held)| held.contains(&span.1))
                {
                    spans
                        .entry(tip)
                        .or_default()
                        .extend(parts.iter().map(|part| (number, part.clone())));
                }
            } else if let Some(work) = ticket.last_work.as_ref() {
                // A rebase of the integration branch gives its commits new names.
                if landing.is_some() {
                    self.git.require_full_history()?;
                }
                let limit = if is_cancelled { CANCELLED_LIMIT } else { usize::MAX };
                let entry = match self.find(work, None, limit)? {
                    Search::Found(entry) | Search::Buried { entry, .. } => entry,
                    Search::Altered(_) if is_cancelled => {
                        found[number] = Some(Presence::Present);
                        continue;
                    }
                    Search::Absent | Search::Altered(_) => {
                        if let Some(landing) = landing
                            && !self.git.has(&landing.commit)?
                        {
                            found[number] = Some(Presence::Unfetched);
                        }
                        continue;
                    }
                };
                let run = ticket.verification.as_ref().and_then(|verdict| verdict.evidence.run());
                let tested = run.and_then(|run| run.tree.clone());
                has_same_tree = [self.git.tree(&entry.commit)?, self.git.tree(&entry.tip)?]
                    .map(Some)
                    .contains(&tested);
                let tip = self.tips.iter().find(|tip| **tip == entry.tip);
                spans
                    .entry(tip.unwrap_or(&self.tips[0]))
                    .or_default()
                    .push((number, (entry.before, entry.commit)));
            } else {
                continue;
            }
            let is_tested = has_same_tree
                || landing.and_then(|landing| landing.tested.as_ref()).is_none_or(is_held);
            found[number] = Some(if is_tested { Presence::Present } else { Presence::Untested });
        }

        for (tip, spans) in spans {
            let (numbers, spans): (Vec<_>, Vec<_>) = spans.into_iter().unzip();
            for ((number, span), fate) in
                numbers.into_iter().zip(&spans).zip(self.fates(tip, &spans)?)
            {
                let is_gone = match fate {
                    Fate::Stands => false,
                    Fate::Undone if tickets[number].status.is_merged() => {
                        !self.is_replaced(span, tip, all)?
                    }
                    Fate::Undone | Fate::Reverted => true,
                };
                if is_gone {
                    found[number] = Some(Presence::Gone);
                }
            }
        }
        Ok(found)
    }

    /// Whether a span's change was taken out by the approved work of a later ticket. That is an edit
    /// like any other.
    fn is_replaced(&self, span: &Span, tip: &CommitId, all: &Tickets) -> Result<bool, GitError> {
        let Some(removal) = self.removal(span, tip)? else { return Ok(false) };
        let after = self.git.descendants(&removal, tip)?;
        let merged = all
            .with_any_work()
            .map(|(_, ticket)| ticket)
            .filter(|ticket| ticket.status.is_merged());
        let mut spans = merged.filter_map(|ticket| span_of(ticket.landing.as_ref()?));
        Ok(spans.any(|(before, commit)| after.contains(&commit) && !after.contains(&before)))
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
            let unmerged = ticket.last_work.iter().filter(|_| !ticket.status.is_merged());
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

fn span_of(landing: &Landing) -> Option<Span> {
    Some((landing.before.clone()?, landing.commit.clone()))
}
