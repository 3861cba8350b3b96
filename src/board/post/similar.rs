//! Notices that a new article repeats an old one.

use chrono::Utc;

use super::Posted;
use crate::article::Body;
use crate::board::Scope;
use crate::board::family::Family;
use crate::board::likeness::Likeness;
use crate::board::matches::{best_by_score, without_stop_words};
use crate::board::standing::Standing;
use crate::index::{Freshness, IndexError, Snapshot};
use crate::names::MessageId;
use crate::text::frequencies;

const MAX_SIMILAR: usize = 3;
/// An article says what it is about early on, and a post should not wait on the rest.
const COMPARED_BYTES: usize = 16 << 10;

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
        let body = &body.as_str()[..body.as_str().floor_char_boundary(COMPARED_BYTES)];
        self.read_once(Freshness::AsItStands, |snapshot| similar(snapshot, posted, body))
            .unwrap_or_default()
    }
}

fn similar(snapshot: &Snapshot, posted: &Posted, body: &str) -> Result<Vec<Similar>, IndexError> {
    let stems = frequencies(&posted.subject, body);
    let mut others = snapshot.docs_until(None);
    let standing = Standing::at(snapshot, &others, Utc::now().timestamp())?;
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
    standing.stale_among(&docs).into_iter().for_each(|doc| docs.remove(doc.0));
    let likeness = Likeness::to(snapshot, &stems)?;
    let mut found: Vec<Similar> = Vec::new();
    for doc in best_by_score(&docs, &scores, MAX_SIMILAR) {
        if likeness.repeats(doc)? {
            let card = snapshot.card(doc)?;
            let similar = Similar { id: card.id, subject: card.subject };
            found.extend((!found.contains(&similar)).then_some(similar));
        }
    }
    Ok(found)
}
