//! What people have said to a ticket's agents: with `unblock`, in a reply, or in a comment.

use super::agent::SAID;
use super::progress::Progress;
use super::settle::article_key;
use super::{Phase, RunError};
use crate::article::Article;
use crate::board::{Scope, Search, Selector, Status};
use crate::names::Label;
use crate::tasks::{EventKind, TicketStatus};

/// The note of the runner's own `unblock`, which is not itself the answer.
pub(super) const ANSWERED: &str = "its question has a reply";
/// Such articles reach an agent in sections of their own.
const OTHERWISE_SHOWN: [&str; 2] = ["goal", "decision"];

/// The live articles of the threads that the selectors find.
fn in_threads(scope: &Scope, selectors: Vec<Selector>) -> Result<Vec<Article>, RunError> {
    let search = Search { selectors, limit: usize::MAX, excerpts: 0, ..Search::default() };
    let mut articles = Vec::new();
    for found in scope.search(&search)?.threads {
        let thread = scope.thread(&found.hits[0].id.clone().into(), None)?;
        let live = thread.articles.into_iter().filter(|placed| placed.status == Status::Live);
        articles.extend(live.map(|placed| placed.article));
    }
    Ok(articles)
}

impl Progress {
    /// Each reason for a block, with what was said by whoever lifted it.
    pub fn exchanges(&self) -> Vec<String> {
        let (mut exchanges, mut reason) = (Vec::new(), "");
        for event in &self.events {
            let note = event.note.as_deref().unwrap_or_default();
            match (event.kind(), &event.by) {
                (EventKind::Blocked, _) => reason = note,
                (EventKind::Unblocked, Some(by)) if !note.is_empty() && note != ANSWERED => {
                    exchanges.push(format!("It was blocked: {reason}\n{by} answered: {note}"));
                }
                (EventKind::Unblocked, _) => exchanges.push(format!("It was blocked: {reason}")),
                _ => {}
            }
        }
        exchanges
    }

    /// The ticket's articles and the replies to them, oldest first, without the runner's own. A reply
    /// need not name the ticket.
    pub fn discussion(&self, scope: &Scope) -> Result<Vec<Article>, RunError> {
        let links = self.ticket.link_ids();
        let own_loop = format!("run-{}-", self.ticket.id);
        let mut articles = in_threads(scope, links.iter().cloned().map(Selector::Task).collect())?;
        let is_linked = |task: &Label| links.iter().any(|link| link.matches(task));
        let linked: Vec<_> = articles
            .iter()
            .filter(|article| article.task.as_ref().is_some_and(is_linked))
            .map(|article| article.id.clone())
            .collect();
        articles.retain(|article| {
            let belongs =
                article.ancestry.iter().chain([&article.id]).any(|id| linked.contains(id));
            let is_runners = article.ancestry.is_empty()
                && article.loop_id.as_ref().is_some_and(|id| id.as_str().starts_with(&own_loop));
            let is_shown = article.tags.iter().any(|tag| OTHERWISE_SHOWN.contains(&tag.as_str()));
            belongs && !is_runners && !is_shown
        });
        articles.sort_by_key(|article| article.date);
        Ok(articles)
    }

    /// Whether it is blocked on an agent's question, and the article that asks it has a reply.
    pub fn is_answered(&self, scope: &Scope) -> Result<bool, RunError> {
        let reason = self.ticket.blocked_reason.as_deref().unwrap_or_default();
        let askers = [Phase::Implementing, Phase::Reviewing, Phase::QaRunning].map(Phase::actor);
        let is_question = reason.split_once(SAID).is_some_and(|(who, _)| askers.contains(&who));
        if self.ticket.status != TicketStatus::Blocked || !is_question {
            return Ok(false);
        }
        let place = self.events.len() - self.since(&[EventKind::Blocked]).len();
        let Some(key) = article_key(&self.ticket.id, place) else { return Ok(false) };
        let articles = in_threads(scope, vec![Selector::Loop(key)])?;
        Ok(articles.iter().any(|article| !article.ancestry.is_empty()))
    }
}
