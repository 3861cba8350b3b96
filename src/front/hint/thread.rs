//! Chooses the article of a thread whose fix a hint gives.

use chrono::{DateTime, Utc};

use super::advice::Advice;
use super::quotation::Complaints;
use crate::front::failure::Failure;
use crate::{Article, Scope, Status, Thread, ThreadSummary};

/// The place of the article that the `best` match goes back to. A reply takes its parent's subject,
/// and so may match better than the article that has the warnings.
pub fn first_account(
    articles: &[Article],
    best: usize,
    thread: &ThreadSummary,
    complaints: &Complaints,
) -> usize {
    if thread.corrections.contains(&articles[best].id) {
        return best;
    }
    let is_account = |article: &Article| {
        let advice = Advice::of(&article.subject, &article.text(), complaints);
        explains(thread, article) || advice.has_fix() && !advice.quotes_another_failure()
    };
    let is_ancestor = |article: &Article| articles[best].ancestry.contains(&article.id);
    let earlier = &articles[..best];
    earlier.iter().position(|article| is_ancestor(article) && is_account(article)).unwrap_or(best)
}

fn explains(thread: &ThreadSummary, article: &Article) -> bool {
    thread.hits.iter().any(|hit| hit.id == article.id && hit.explains.is_some())
}

/// The place of the newest of `articles` that marks a fix, and its advice. Without one, it is the
/// article that `matched`.
pub fn newest_fix(
    articles: &[Article],
    matched: usize,
    thread: &ThreadSummary,
    complaints: &Complaints,
) -> (usize, Advice) {
    let subject = &articles[matched].subject;
    let advice_at = |place: usize| Advice::of(subject, &articles[place].text(), complaints);
    let own = advice_at(matched);
    // An older fix may be the very one that a correction retracts.
    let older = if own.has_fix() || !thread.corrections.is_empty() { 0..0 } else { 0..matched };
    for place in older.chain(matched + 1..articles.len()).rev() {
        let advice = advice_at(place);
        if advice.has_fix() && !advice.quotes_another_failure() {
            return (place, advice.with_warnings_of(own));
        }
    }
    (matched, own)
}

/// The articles of a thread that still stand, oldest first.
pub fn live_articles(
    scope: &Scope,
    summary: &ThreadSummary,
    as_of: Option<DateTime<Utc>>,
) -> Result<Vec<Article>, Failure> {
    let hit = &summary.hits[0];
    if summary.hits.len() + summary.others.len() == 1 {
        return Ok(vec![hit.article()?]);
    }
    let Thread { articles, .. } = scope.thread(&hit.id.clone().into(), as_of)?;
    let (mut ancestor_times, mut live) = (Vec::new(), Vec::new());
    for placed in articles {
        ancestor_times.truncate(placed.depth);
        // A reply is later than its parent, whatever its writer's clock said.
        let written = (placed.article.date, placed.article.id.generated_at());
        let time = ancestor_times.last().map_or(written, |&parent| written.max(parent));
        ancestor_times.push(time);
        if placed.status == Status::Live {
            live.push((time, placed.article));
        }
    }
    live.sort_by_key(|(time, _)| *time);
    Ok(live.into_iter().map(|(_, article)| article).collect())
}
