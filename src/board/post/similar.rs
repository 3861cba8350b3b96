//! Notices that a new article repeats an old one.

use chrono::Utc;

use super::Posted;
use crate::article::{Article, Body};
use crate::board::Scope;
use crate::board::family::Family;
use crate::board::likeness::{Likeness, opening, read_opening};
use crate::board::matches::{best_by_score, without_stop_words};
use crate::board::standing::Standing;
use crate::diagnosis::{Account, ErrorOutput, quoted_failures, quoted_signatures};
use crate::index::{Freshness, IndexError, Snapshot};
use crate::names::MessageId;
use crate::text::frequencies;

const MAX_SIMILAR: usize = 3;

/// A live article that says what a new one does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Similar {
    /// Its Message-ID.
    pub id: MessageId,
    /// Its subject.
    pub subject: String,
}

impl Scope {
    /// Uses the index as it stands, and says nothing if that fails.
    pub(super) fn similar(&self, posted: &Posted, body: &Body) -> Vec<Similar> {
        // A report is meant to repeat the subject of its article, and of that article's twins.
        if posted.outcome.is_some() {
            return Vec::new();
        }
        let body = opening(body.as_str());
        self.read_once(Freshness::AsItStands, |snapshot| similar(snapshot, posted, body))
            .unwrap_or_default()
    }
}

fn similar(snapshot: &Snapshot, posted: &Posted, body: &str) -> Result<Vec<Similar>, IndexError> {
    let stems = frequencies(opening(&posted.subject), body);
    let now = Utc::now();
    let mut others = snapshot.docs_until(None);
    let standing = Standing::at(snapshot, &others, now.timestamp())?;
    // Its own thread is meant to be about the same thing.
    let own_thread = Family::of(snapshot, posted.thread, &others, &mut Default::default())?;
    for (doc, _) in
        own_thread.iter().flat_map(|family| &family.members).flat_map(|member| &member.copies)
    {
        others.remove(doc.0);
    }

    let mut scores = vec![0.0; snapshot.len()];
    let mut docs = snapshot.score(
        &snapshot.question(&without_stop_words(stems.clone()))?,
        &others,
        &mut scores,
    )?;
    for doc in standing.stale_among(&docs) {
        docs.remove(doc.0);
    }
    let mut quoting = snapshot.no_docs();
    for signature in quoted_signatures(&posted.subject, body) {
        snapshot.insert_quoting(signature, &mut quoting)?;
    }
    quoting &= &docs;
    docs.difference_with(&quoting);
    let best = [&quoting, &docs].map(|docs| best_by_score(docs, &scores, MAX_SIMILAR));
    let best = best.into_iter().flatten().map(|doc| snapshot.path(doc));
    let indexed: Vec<_> =
        best.collect::<Result<Vec<_>, _>>()?.iter().flat_map(|path| read_opening(path)).collect();

    let latest: Vec<_> = snapshot.posted.iter().flat_map(|path| read_opening(path)).collect();
    let is_wanted = |article: &&Article| {
        let root = article.ancestry.first().unwrap_or(&article.id);
        root.short() != posted.thread
            && article.outcome.is_none()
            && article.expires.is_none_or(|expiry| expiry > now)
            && !posted.supersedes.contains(&article.id)
            && !latest.iter().any(|later| later.supersedes.contains(&article.id))
    };
    let likeness = Likeness::to(snapshot, &stems)?;
    let failures = quoted_failures(&posted.subject, body);
    let repeats = |article: &Article| -> Result<bool, IndexError> {
        let text = article.text();
        let theirs = quoted_failures(&article.subject, opening(&text));
        let is_quoted =
            |ours: &ErrorOutput| theirs.iter().any(|other| other.signature() == ours.signature());
        if failures.iter().any(is_quoted) {
            return Ok(true);
        }
        // Articles on two missing programs share nearly all their words.
        let is_explained =
            |ours| Account::new(ours).explained_by(&article.subject, &text, &|_| 1.0).is_some();
        let is_about_another =
            !failures.is_empty() && !theirs.is_empty() && !failures.iter().any(is_explained);
        Ok(!is_about_another && likeness.repeats(article)?)
    };
    let mut found: Vec<Similar> = Vec::new();
    for article in indexed.iter().chain(&latest).filter(is_wanted) {
        if found.len() < MAX_SIMILAR
            && found.iter().all(|known| known.id != article.id)
            && repeats(article)?
        {
            found.push(Similar { id: article.id.clone(), subject: article.subject.clone() });
        }
    }
    Ok(found)
}
