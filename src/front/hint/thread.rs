//! Chooses the article of a thread whose fix a hint gives.

use std::mem;

use chrono::{DateTime, Utc};
use foldhash::HashSet;

use super::advice::Advice;
use super::quotation::{Complaints, Quoted};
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
        explains(thread, article) || advice.has_fix() && advice.quoted() != Quoted::Another
    };
    let is_ancestor = |article: &Article| articles[best].ancestry.contains(&article.id);
    let earlier = &articles[..best];
    earlier.iter().position(|article| is_ancestor(article) && is_account(article)).unwrap_or(best)
}

fn explains(thread: &ThreadSummary, article: &Article) -> bool {
    thread.hits.iter().any(|hit| hit.id == article.id && hit.explains.is_some())
}

/// The place of the newest of `articles` that is a correction or marks a fix for this failure, and
/// its advice. Without one, it is the article that `matched`.
pub fn newest_fix(
    articles: &[Article],
    matched: usize,
    thread: &ThreadSummary,
    complaints: &Complaints,
) -> (usize, Advice) {
    let corrections: HashSet<_> = thread.corrections.iter().collect();
    let advice_at = |place: usize| {
        // A correction may say what it has to say in its subject.
        let titled = if corrections.contains(&articles[place].id) { place } else { matched };
        Advice::of(&articles[titled].subject, &articles[place].text(), complaints)
    };
    let (mut chosen, mut advice) = (matched, advice_at(matched));
    let (mut others, mut alternatives) = (Vec::new(), Vec::new());
    // An older fix may be the very one that a correction retracts.
    if !advice.has_fix() && corrections.is_empty() {
        let mut older = (0..matched).rev().map(|place| (place, advice_at(place)));
        let is_fix = |older: &Advice| older.has_fix() && older.quoted() != Quoted::Another;
        if let Some((place, older)) = older.find(|(_, older)| is_fix(older)) {
            chosen = place;
            others.push(mem::replace(&mut advice, older));
        }
    }
    // The replies that are, or may be, about something else.
    let mut asides = HashSet::default();
    for (place, article) in articles.iter().enumerate().skip(matched + 1) {
        let reply = advice_at(place);
        let answers_aside = article.ancestry.iter().any(|id| asides.contains(id));
        let is_unanswered = !advice.has_fix() && !corrections.contains(&articles[chosen].id);
        let is_for_this = reply.quoted() == Quoted::This
            || !answers_aside && (is_unanswered || reply.is_revision());
        let is_correction = corrections.contains(&article.id);
        if reply.quoted() == Quoted::Another && !is_correction {
            asides.insert(&article.id);
        } else if is_correction || reply.has_fix() && is_for_this {
            chosen = place;
            others.push(mem::replace(&mut advice, reply));
            others.append(&mut alternatives);
        } else if reply.has_fix() {
            asides.insert(&article.id);
            alternatives.push(reply);
        } else if !answers_aside {
            others.push(reply);
        }
    }
    (chosen, advice.with_warnings_of(others).with_alternatives(alternatives))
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
