//! The live articles that may no longer be right.

use chrono::Utc;
use foldhash::HashSet;

use super::standing::{Standing, Tallies};
use super::summary::date_of;
use super::{Reports, Scope, Status};
use crate::changes::{Change, FileState};
use crate::index::{Card, Doc, IndexError, Snapshot};
use crate::names::{BoardName, MessageId, ProjectKey};

/// A live article that is disputed, or that names a file which is gone or has moved.
#[derive(Clone, Debug)]
pub struct Doubt {
    /// Its Message-ID.
    pub id: MessageId,
    /// Its subject.
    pub subject: String,
    /// The project whose board holds it.
    pub project: ProjectKey,
    /// The board that holds it.
    pub board: BoardName,
    /// What its replies say of its advice.
    pub reports: Reports,
    /// What has changed in the checkout since it was written.
    pub changed: Vec<Change>,
}

impl Scope {
    /// The disputed articles first, and the newest first within each kind.
    pub fn doubts(&self) -> Result<Vec<Doubt>, IndexError> {
        let mut live = self.read(live_articles)?;
        live.sort_by(|(a, _), (b, _)| b.date.cmp(&a.date).then_with(|| a.id.cmp(&b.id)));
        let changes = self.changes();
        let mut doubts = Vec::new();
        for (card, mut doubt) in live {
            if let Some(changes) = &changes {
                doubt.changed = changes.since_code(&card.code, date_of(&card), &doubt.project);
            }
            // Files are edited all the time, and most edits leave an article true.
            let has_lost_file = doubt.changed.iter().any(|it| it.state != FileState::Edited);
            if has_lost_file || doubt.reports.dispute.is_some() {
                doubts.push(doubt);
            }
        }
        doubts.sort_by_key(|doubt| doubt.reports.dispute.is_none());
        Ok(doubts)
    }
}

/// A report tells of one day, and so needs no correction when the files change.
fn live_articles(snapshot: &Snapshot) -> Result<Vec<(Card, Doubt)>, IndexError> {
    let docs = snapshot.docs_until(None);
    let standing = Standing::at(snapshot, &docs, Utc::now().timestamp())?;
    let tallies = Tallies::of(&standing, &docs)?;
    let (mut live, mut seen) = (Vec::new(), HashSet::default());
    for doc in docs.ones().map(Doc) {
        let is_wanted = tallies.is_disputed(doc) || !tallies.is_report(doc);
        if !is_wanted || standing.status(doc) != Status::Live || !seen.insert(snapshot.id(doc)) {
            continue;
        }
        let (card, maildir) = (snapshot.card(doc)?, snapshot.maildir(doc));
        let doubt = Doubt {
            id: card.id.clone(),
            subject: card.subject.clone(),
            project: maildir.key.clone(),
            board: maildir.board.clone(),
            reports: tallies.on(doc)?,
            changed: Vec::new(),
        };
        live.push((card, doubt));
    }
    Ok(live)
}
