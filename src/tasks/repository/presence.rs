//! Whether the integration branch still holds work that entered it.
//!
//! Work is gone if its commits are, or if taking it out again would change nothing. A later edit of
//! the same lines is neither.

use foldhash::HashMap;

use super::{Repository, Search};
use crate::git::{CommitId, FileChange, GitError, TreeEntry};
use crate::tasks::model::standing::Presence;
use crate::tasks::{Ticket, TicketStatus};

/// The commit before some work, and the first that holds all of it.
type Span = (CommitId, CommitId);

/// A cancelled ticket's branch is merged soon or never, so only this many commits are compared.
const CANCELLED_LIMIT: usize = 200;

impl Repository<'_> {
    /// For each ticket that is merged or cancelled. `None` if its work cannot be recognised.
    pub fn presence(&self, tickets: &[&Ticket]) -> Result<Vec<Option<Presence>>, GitError> {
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
            let span =
                landing.and_then(|landing| Some((landing.before.clone()?, landing.commit.clone())));
            let is_cancelled = ticket.status == TicketStatus::Cancelled;
            let work = ticket.last_work.as_ref().filter(|work| work.diff.is_some());
            if span.is_none() && !(is_cancelled && work.is_some()) {
                continue;
            }
            found[number] = Some(Presence::Gone);
            let mut has_same_tree = false;
            if let Some(span) = span.filter(|(before, commit)| is_held(before) && is_held(commit)) {
                for (tip, _) in
                    self.tips.iter().zip(&held).filter(|(_, held)| held.contains(&span.1))
                {
                    spans.entry(tip).or_default().push((number, span.clone()));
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
                    Search::Absent | Search::Altered(_) => continue,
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
            for (number, is_reverted) in numbers.into_iter().zip(self.reverted(tip, &spans)?) {
                if is_reverted {
                    found[number] = Some(Presence::Gone);
                }
            }
        }
        Ok(found)
    }

    /// Whether each span's change has been taken out of `tip`: all of it, or one of its commits by a
    /// `git revert` that still stands.
    pub fn reverted(&self, tip: &CommitId, spans: &[Span]) -> Result<Vec<bool>, GitError> {
        let files = self.git.files(tip)?;
        let mut reverted = self.undone(tip, &files, spans)?;
        let befores: Vec<_> = spans.iter().map(|(before, _)| before).collect();
        for (revert, target) in self.git.reverts(tip, &befores)? {
            let (Some(parent), Some(target)) =
                (revert.parents.first(), self.git.resolve(target.as_str())?)
            else {
                continue;
            };
            let after_target = self.git.descendants(&target, tip)?;
            let is_hit = |(before, commit): &Span| {
                after_target.contains(commit) && !after_target.contains(before)
            };
            if !spans.iter().any(is_hit)
                || self.undone(tip, &files, &[(parent.clone(), revert.id.clone())])?[0]
            {
                continue;
            }
            // A revert within the work itself was reviewed with it.
            let after_revert = self.git.descendants(&revert.id, tip)?;
            for (span, is_reverted) in spans.iter().zip(&mut reverted) {
                *is_reverted |= is_hit(span) && !after_revert.contains(&span.1);
            }
        }
        Ok(reverted)
    }

    /// Whether nothing is left of each span's change among the `files` of `tip`.
    fn undone(
        &self,
        tip: &CommitId,
        files: &HashMap<String, TreeEntry>,
        spans: &[Span],
    ) -> Result<Vec<bool>, GitError> {
        let pairs: Vec<_> = spans.iter().map(|(before, commit)| (before, commit)).collect();
        let changes = self.git.file_changes(&pairs)?;
        let edits: Vec<_> = changes.iter().map(|changes| edited_files(changes, files)).collect();
        let versions: Vec<_> = edits.iter().flatten().flatten().flatten().copied().collect();
        let contents = self.git.contents(&versions)?;
        let mut contents = contents.chunks(3);

        let mut undone = Vec::new();
        for ((edited, changes), (_, commit)) in edits.iter().zip(&changes).zip(spans) {
            let own: Vec<_> = contents.by_ref().take(edited.as_ref().map_or(0, Vec::len)).collect();
            let mut is_undone = edited.is_some()
                && own.iter().all(|file| lacks_change(&file[0], &file[1], &file[2]));
            let is_added = |change: &&FileChange| change.old.is_none();
            if is_undone && changes.iter().any(|change| is_added(&change)) {
                let renamed = self.git.renamed_paths((commit, tip))?;
                is_undone =
                    !changes.iter().filter(is_added).any(|change| renamed.contains(&change.path));
            }
            undone.push(is_undone);
        }
        Ok(undone)
    }
}

/// The files whose lines must be read to tell: each before the change, after it, and now. `None` if
/// some file already shows that the change is there, or was built on.
fn edited_files<'a>(
    changes: &'a [FileChange],
    now: &'a HashMap<String, TreeEntry>,
) -> Option<Vec<[&'a TreeEntry; 3]>> {
    let mut edited = Vec::new();
    for FileChange { path, old, new } in changes {
        let now = now.get(path);
        if now != old.as_ref() {
            let versions = [old.as_ref()?, new.as_ref()?, now?];
            if now == new.as_ref() || !versions.iter().all(|version| version.is_file()) {
                return None;
            }
            edited.push(versions);
        }
    }
    Some(edited)
}

/// Whether reverting the change from `old` to `new` would leave `now` as it is.
fn lacks_change(old: &[u8], new: &[u8], now: &[u8]) -> bool {
    old != new && diffy::merge_bytes(new, now, old).is_ok_and(|reverted| reverted == now)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_lacking_only_where_its_lines_are_as_before() {
        let file = |middle: &str, last: &str| format!("a\n{middle}c\nd\ne\n{last}\n").into_bytes();
        let lacks = |now: Vec<u8>| lacks_change(&file("", "f"), &file("added\n", "f"), &now);
        assert!(lacks(file("", "edited since")));
        assert!(!lacks(file("added\n", "edited since")));
        assert!(!lacks(file("added, and then improved\n", "f")));
    }
}
