//! What follows from a ticket's being blocked or finished.

use super::job::Job;
use super::progress::account;
use super::{Phase, RunError, Update};
use crate::board::{Draft, Search, SecretPolicy, Selector};
use crate::names::Label;
use crate::tasks::{EventKind, Milestone};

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
                    format!("Blocked: {title}"),
                    &[account(block)].into_iter().chain(cause).collect::<Vec<_>>().join("\n\n"),
                )?;
            }
            (Phase::Done, _) => {
                let memory =
                    self.shift.workshop.document(self.slug(), "MEMORY.md").unwrap_or_default();
                self.post(place, format!("Learned: {title}"), &memory)?;
                if let Err(complaint) = self.shift.workshop.clear(self.slug(), &self.branch)? {
                    (self.shift.tell)(Update::Warning(format!(
                        "the worktree or branch of {} is kept: {complaint}",
                        self.id
                    )));
                }
            }
            _ => {}
        }
        self.shift.views.write_ticket(self.shift, &progress);
        if self.notify(&progress)? { self.reach(Milestone::Settled, None, None) } else { Ok(()) }
    }

    /// Posts for the event at `place`, unless that was done before or there is nothing to say.
    fn post(&self, place: usize, subject: String, text: &str) -> Result<(), RunError> {
        let (Ok(key), Ok(body)) =
            (format!("run-{}-{place}", self.id).parse::<Label>(), text.replace('\0', "").parse())
        else {
            return Ok(());
        };
        let (articles, author) = (
            &self.shift.runner.articles,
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
