//! Which articles still stand: the rules of Supersedes and Expires.

use std::fmt;

use foldhash::{HashMap, HashSet};

use crate::index::{Doc, DocSet, IndexError, Snapshot};
use crate::names::ShortId;

/// Whether an article may still be believed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Neither replaced nor past its expiry.
    Live,
    /// Named by the Supersedes header of another article on its board.
    Superseded,
    /// Past its Expires header.
    Expired,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Live => "live",
            Self::Superseded => "superseded",
            Self::Expired => "expired",
        })
    }
}

/// The matches that a search left out as stale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hidden {
    /// How many were superseded.
    pub superseded: usize,
    /// How many had expired.
    pub expired: usize,
}

/// An article on one board. A correction reaches no further.
type Key = (usize, ShortId);

/// The status of every article at one time.
pub(super) struct Standing<'a> {
    snapshot: &'a Snapshot,
    expired: DocSet,
    successors: HashMap<Key, Vec<Doc>>,
    predecessors: HashMap<Key, Vec<ShortId>>,
}

impl<'a> Standing<'a> {
    pub fn at(snapshot: &'a Snapshot, visible: &DocSet, now: i64) -> Result<Self, IndexError> {
        let mut expired = snapshot.no_docs();
        expired.extend(
            snapshot
                .expiries()?
                .into_iter()
                .filter(|&(_, expiry)| expiry < now)
                .map(|(doc, _)| doc.0),
        );
        let mut standing = Self {
            snapshot,
            expired,
            successors: HashMap::default(),
            predecessors: HashMap::default(),
        };
        for (doc, replaced) in snapshot.corrections()?.into_iter().filter(|(doc, _)| visible[doc.0])
        {
            standing.successors.entry((snapshot.board(doc), replaced)).or_default().push(doc);
            standing.predecessors.entry(standing.key(doc)).or_default().push(replaced);
        }
        standing.break_loops();
        Ok(standing)
    }

    fn key(&self, doc: Doc) -> Key {
        (self.snapshot.board(doc), self.snapshot.id(doc))
    }

    /// In a loop the newest article is live, so the correction that names it is void.
    fn break_loops(&mut self) {
        let age = |doc: Doc| (self.snapshot.date(doc), self.snapshot.id(doc));
        let mut void = Vec::new();
        for &newest in self.successors.values().flatten() {
            for &first in self.successors(newest) {
                let (mut pending, mut seen) = (vec![first], HashSet::default());
                while let Some(doc) = pending.pop() {
                    if self.key(doc) == self.key(newest) {
                        void.push((self.key(newest), first));
                    } else if age(doc) < age(newest) && seen.insert(doc) {
                        pending.extend(self.successors(doc));
                    }
                }
            }
        }
        for (key, correction) in void {
            self.successors.entry(key).or_default().retain(|&doc| doc != correction);
        }
    }

    /// The articles that directly replace this one.
    pub fn successors(&self, doc: Doc) -> &[Doc] {
        self.successors.get(&self.key(doc)).map_or(&[], Vec::as_slice)
    }

    pub fn status(&self, doc: Doc) -> Status {
        match (self.successors(doc), self.expired[doc.0]) {
            ([_, ..], _) => Status::Superseded,
            (_, true) => Status::Expired,
            (_, false) => Status::Live,
        }
    }

    pub fn is_live_correction(&self, doc: Doc) -> bool {
        self.predecessors.contains_key(&self.key(doc)) && self.status(doc) == Status::Live
    }

    /// Those of `docs` that are not live.
    pub fn stale_among(&self, docs: &DocSet) -> Vec<Doc> {
        if self.successors.is_empty() {
            return docs.intersection(&self.expired).map(Doc).collect();
        }
        docs.ones().map(Doc).filter(|&doc| self.status(doc) != Status::Live).collect()
    }

    /// The live ends of the chains that start at `corrections`, not passing through `seen`.
    pub fn live_ends(&self, corrections: &[Doc], seen: &mut HashSet<Doc>) -> Vec<Doc> {
        let (mut pending, mut ends) = (corrections.to_vec(), Vec::new());
        while let Some(doc) = pending.pop() {
            if seen.insert(doc) {
                pending.extend(self.successors(doc));
                ends.extend((self.status(doc) == Status::Live).then_some(doc));
            }
        }
        ends
    }

    /// The other live articles that correct something that this one corrects.
    pub fn rivals(&self, doc: Doc) -> Vec<Doc> {
        let (board, own) = self.key(doc);
        let mut pending = Vec::from_iter((self.status(doc) == Status::Live).then_some(own));
        let (mut walked, mut seen, mut rivals) =
            (HashSet::default(), HashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            for &replaced in self
                .predecessors
                .get(&(board, id))
                .into_iter()
                .flatten()
                .filter(|&&id| walked.insert(id))
            {
                rivals.extend(self.live_ends(&self.successors[&(board, replaced)], &mut seen));
                pending.push(replaced);
            }
        }
        rivals.retain(|&rival| self.snapshot.id(rival) != own);
        rivals
    }
}
