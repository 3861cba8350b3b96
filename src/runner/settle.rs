//! What follows from a ticket's being blocked or finished.

use super::job::Job;
use super::naming::{slug_in, slug_of};
use super::progress::account;
use super::worktrees::Remains;
use super::{Cast, Phase, RunContext, RunError};
use crate::board::{Draft, Search, SecretPolicy, Selector};
use crate::names::Label;
use crate::tasks::{EventKind, Milestone, TicketId};

pub(super) const BLOCKED_SUBJECT: &str = "Blocked: ";

/// The loop of the article that is posted for a ticket's event, counted from one.
pub(super) fn article_key(id: &TicketId, place: usize) -> Option<Label> {
    format!("run-{id}-{place}").parse().ok()
}

impl RunContext<'_> {
    /// Removes the worktrees that a killed run has left.
    pub fn sweep(&self) -> Result<(), RunError> {
        let tickets = self.runner.tasks.tickets()?;
        for slug in self.workshop.sweep()? {
            let owner =
                tickets.iter().find(|ticket| self.is_ours(ticket) && slug_of(ticket) == slug);
            match owner.and_then(|ticket| Some((&ticket.id, ticket.run.as_ref()?))) {
                Some((id, run)) => self.put_away(id, run.branch.as_str()),
                // Someone else has claimed its ticket since.
                None => self.report(&slug, self.workshop.put_away(&slug, None)),
            }
        }
        Ok(())
    }

    /// Removes a ticket's worktree. If that fails, the worktree stays and the run goes on.
    pub fn put_away(&self, id: &TicketId, branch: &str) {
        let outcome = self.workshop.put_away(slug_in(branch), Some(branch));
        self.report(id.as_str(), outcome);
    }

    fn report(&self, name: &str, outcome: Result<Remains, RunError>) {
        self.warn(match outcome {
            Ok(Remains::Nothing) => return,
            Ok(Remains::Patch(path)) => {
                format!("what was not committed for {name} is kept in {}", path.display())
            }
            Ok(Remains::Repository(path)) => {
                format!(
                    "the worktree {} is kept, since it holds another repository",
                    path.display()
                )
            }
            Err(error) => format!("the worktree of {name} is kept: {error}"),
        });
    }

    /// A run can be killed between its last move of a ticket and what follows from that. A person
    /// can also finish a ticket between runs.
    pub fn settle_earlier_runs(&self) -> Result<(), RunError> {
        let tickets = self.runner.tasks.tickets()?;
        for ticket in tickets.iter() {
            if self.is_ours(ticket) && Phase::is_final_for(ticket) {
                let cast = Cast::of(self.runner, tickets.settings.preset, ticket);
                Job::resume(self, ticket, cast).settle()?;
            }
        }
        Ok(())
    }
}

impl Job<'_> {
    /// Each part is done once, however often this is begun.
    pub fn settle(&self) -> Result<(), RunError> {
        let progress = self.progress()?;
        let ending = progress.since(&[EventKind::Blocked, EventKind::Closed, EventKind::Cancelled]);
        if ending.iter().any(|event| Milestone::Settled.is(event)) {
            return Ok(());
        }
        let (title, place) =
            (&progress.ticket.description.title, progress.events.len() - ending.len());
        match (progress.phase(), progress.last(EventKind::Blocked)) {
            (Phase::Blocked, Some(block)) => {
                // The cap on reviews blocks a ticket without a word of its own.
                let cause = progress.feedback().filter(|cause| cause.ts == block.ts).map(account);
                self.post(
                    place,
                    format!("{BLOCKED_SUBJECT}{title}"),
                    &[account(block)].into_iter().chain(cause).collect::<Vec<_>>().join("\n\n"),
                )?;
            }
            (Phase::Done, _) => {
                let memory =
                    self.context.workshop.document(self.slug(), "MEMORY.md").unwrap_or_default();
                self.post(place, format!("Learned: {title}"), &memory)?;
            }
            _ => {}
        }
        self.context.put_away(&self.id, &self.branch);
        if progress.ticket.status.is_finished()
            && let Err(complaint) = self.context.workshop.delete_if_merged(&self.branch)?
        {
            self.context.warn(format!("the branch of {} is kept: {complaint}", self.id));
        }
        self.context.views.write_ticket(self.context, &progress);
        if self.notify(&progress)? { self.reach(Milestone::Settled, None, None) } else { Ok(()) }
    }

    /// Posts for the event at `place`, unless that was done before or there is nothing to say.
    fn post(&self, place: usize, subject: String, text: &str) -> Result<(), RunError> {
        let (Some(key), Ok(body)) = (article_key(&self.id, place), text.replace('\0', "").parse())
        else {
            return Ok(());
        };
        let (articles, author) = (
            &self.context.runner.articles,
            self.cast.worker.as_str().parse().expect("an actor is an author"),
        );
        if articles
            .search(&Search {
                include_stale: true,
                excerpts: 0,
                ..Selector::Loop(key.clone()).into()
            })?
            .threads
            .is_empty()
        {
            let draft = Draft::new(author, subject, body);
            articles.post(Draft {
                task: Some(self.id.label()),
                loop_id: Some(key),
                secrets: SecretPolicy::Redact,
                ..draft
            })?;
        }
        Ok(())
    }
}
