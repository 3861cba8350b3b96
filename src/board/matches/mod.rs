//! The documents that a search selects, with their scores.

mod failure;
mod order;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

pub(crate) use order::best_by_score;

use super::likeness::Likeness;
use super::reports::Merit;
use super::scope::own_among;
use super::standing::Standing;
use super::{Hidden, Order, Search, Selector, Status};
use crate::index::{Doc, DocSet, IndexError, Snapshot};
use crate::names::ShortId;
use crate::query::{Ending, Query};
use crate::text::{
    Highlighter, fold, frequencies, is_stop_word, stems_of, without_reply_prefix, words,
};

/// How many of the best matches of prose get a closer look.
const SHORTLIST: usize = 30;
/// Of those, how many are read to see whether they are confident.
const READ_FOR_CONFIDENCE: usize = 10;

pub(super) struct Matches<'a> {
    snapshot: &'a Snapshot,
    pub order: Order,
    now: i64,
    pub docs: DocSet,
    /// For each document, roughly its share of the best score possible.
    scores: Vec<f32>,
    /// For a hit that stands in for a superseded match, that match.
    pub replaces: HashMap<Doc, Doc>,
    /// For an article that explains a failure, the line that names that failure.
    pub explains: HashMap<Doc, String>,
    pub highlighter: Highlighter,
    /// For each thread with reports, by its root.
    pub merits: HashMap<ShortId, Merit>,
    /// What the search ruled out, and so may not stand in for a match either.
    excluded: DocSet,
}

impl<'a> Matches<'a> {
    pub fn select(
        snapshot: &'a Snapshot,
        search: &Search,
        visible: &DocSet,
        standing: &Standing<'_>,
        now: i64,
    ) -> Result<Self, IndexError> {
        let mut all = Self::none(snapshot, search.effective_order(), now);
        if search.selectors.is_empty() {
            all.add_exact(visible, 1.0);
        }
        for (index, selector) in search.selectors.iter().enumerate() {
            snapshot.check_budget()?;
            let mut one = Self::none(snapshot, Order::Relevance, now);
            match selector {
                Selector::Query(query) => one.select_query(query, visible)?,
                Selector::Text(prose) => one.select_prose(prose, visible, search.confident_only)?,
                Selector::Error(output) => one.select_failure(output, visible, standing)?,
                Selector::Task(task) => {
                    one.add_exact(&own_among(snapshot, &snapshot.of_task(task)? & visible), 1.0)
                }
                Selector::Loop(loop_id) => {
                    one.add_exact(&(&snapshot.of_loop(loop_id)? & visible), 1.0)
                }
            }
            if index == 0 {
                all = Self { order: all.order, ..one };
            } else {
                all.absorb(one);
            }
        }
        Ok(all)
    }

    fn none(snapshot: &'a Snapshot, order: Order, now: i64) -> Self {
        let (docs, scores) = (snapshot.no_docs(), vec![0.0; snapshot.len()]);
        Self {
            snapshot,
            order,
            now,
            docs,
            scores,
            replaces: HashMap::default(),
            explains: HashMap::default(),
            highlighter: Highlighter::default(),
            merits: HashMap::default(),
            excluded: snapshot.no_docs(),
        }
    }

    fn absorb(&mut self, other: Self) {
        other.docs.ones().for_each(|doc| self.scores[doc] += other.scores[doc]);
        self.docs |= other.docs;
        self.excluded &= other.excluded;
        self.explains.extend(other.explains);
        self.highlighter.absorb(other.highlighter);
    }

    fn add_exact(&mut self, docs: &DocSet, score: f32) {
        self.docs |= docs;
        if self.order == Order::Relevance {
            docs.ones().for_each(|doc| self.scores[doc] += score);
        }
    }

    fn select_query(&mut self, query: &Query, visible: &DocSet) -> Result<(), IndexError> {
        let docs = self.snapshot.matching(&query.root, visible)?;
        if docs.is_clear() {
            return Ok(());
        }
        for exclusion in query.root.exclusions() {
            self.excluded |= self.snapshot.matching(exclusion, visible)?;
        }
        let mut stems = BTreeMap::new();
        for (text, ending) in query.root.wanted() {
            let mut words: Vec<_> = words(text).collect();
            if let Some(start) = words.pop_if(|_| ending == Ending::Wildcard) {
                self.highlighter.add_prefix(fold(start.text));
            }
            stems.extend(words.into_iter().flat_map(stems_of).map(|stem| (stem, 1.0)));
        }
        let question = self.snapshot.question(&without_stop_words(stems))?;
        self.snapshot.score(&question, &docs, &mut self.scores)?;
        // A match by header alone has no words to be scored by, and is ranked by its age.
        self.add_exact(&docs, if question.terms.is_empty() { 1.0 } else { 0.01 });
        self.highlighter.add_stems(question.terms);
        Ok(())
    }

    fn select_prose(
        &mut self,
        prose: &str,
        visible: &DocSet,
        confident_only: bool,
    ) -> Result<(), IndexError> {
        let stems = prose_stems(prose);
        let question = self.snapshot.question(&without_stop_words(stems.clone()))?;
        self.docs = self.snapshot.score(&question, visible, &mut self.scores)?;
        self.highlighter.add_stems(question.terms);

        // An article whose whole subject is in the question is likely about the same thing.
        for (_, doc) in self.best(SHORTLIST) {
            self.scores[doc.0] *= 1.0 + coverage(&self.snapshot.card(doc)?.subject, &stems);
        }
        if confident_only && !self.docs.is_clear() {
            let likeness = Likeness::to(self.snapshot, &stems)?;
            let best: Vec<Doc> = self
                .in_order(READ_FOR_CONFIDENCE)
                .take(READ_FOR_CONFIDENCE)
                .collect::<Result<_, _>>()?;
            self.docs.clear();
            for doc in best {
                self.docs.set(doc.0, likeness.answers(doc)?);
            }
        }
        Ok(())
    }

    /// Whether a match owes its place to prose alone, and is little like that prose.
    pub fn is_weak(&self, doc: Doc, selectors: &[Selector]) -> Result<bool, IndexError> {
        let matched = self.replaces.get(&doc).copied().unwrap_or(doc);
        for selector in selectors {
            let is_weak = match selector {
                Selector::Text(prose) => {
                    Likeness::to(self.snapshot, &prose_stems(prose))?.is_weak(matched)?
                }
                Selector::Error(_) => !self.explains.contains_key(&doc),
                Selector::Query(_) | Selector::Task(_) | Selector::Loop(_) => false,
            };
            if !is_weak {
                return Ok(false);
            }
        }
        Ok(!selectors.is_empty())
    }

    /// Drops stale matches. A superseded one hands its score to the live end of its chain,
    /// because a correction seldom repeats the symptom. Only what is in all of `filters` would have
    /// been shown, and counts as hidden.
    pub fn retire_stale(&mut self, standing: &Standing<'_>, filters: &[DocSet]) -> Hidden {
        let mut stale = standing.stale_among(&self.docs);
        stale.sort_by(|&a, &b| {
            self.scores[b.0]
                .total_cmp(&self.scores[a.0])
                .then_with(|| self.snapshot.id(a).cmp(&self.snapshot.id(b)))
        });
        let (mut hidden, mut counted, mut walked) =
            (Hidden::default(), HashSet::default(), HashSet::default());
        for old in stale {
            self.docs.remove(old.0);
            let count = if standing.status(old) == Status::Expired {
                &mut hidden.expired
            } else {
                &mut hidden.superseded
            };
            *count += usize::from(
                filters.iter().all(|docs| docs[old.0]) && counted.insert(self.snapshot.id(old)),
            );
            for new in standing.live_ends(standing.successors(old), &mut walked) {
                if !self.excluded[new.0]
                    && (!self.docs.put(new.0) || self.scores[new.0] < self.scores[old.0])
                {
                    self.scores[new.0] = self.scores[old.0];
                    self.replaces.insert(new, old);
                    if let Some(line) = self.explains.get(&old).cloned() {
                        self.explains.insert(new, line);
                    }
                }
            }
        }
        hidden
    }
}

/// The first line counts as a subject does.
pub(crate) fn prose_stems(prose: &str) -> BTreeMap<String, f32> {
    let prose = Selector::searched_part(prose);
    let (title, rest) = prose.trim_start().split_once('\n').unwrap_or((prose, ""));
    frequencies(title, rest)
}

/// Unless nothing else is left.
pub(crate) fn without_stop_words(mut stems: BTreeMap<String, f32>) -> BTreeMap<String, f32> {
    if !stems.keys().all(|stem| is_stop_word(stem)) {
        stems.retain(|stem, _| !is_stop_word(stem));
    }
    stems
}

/// The share of a subject's stems that are among `stems`.
fn coverage(subject: &str, stems: &BTreeMap<String, f32>) -> f32 {
    let own: HashSet<String> = words(without_reply_prefix(subject)).flat_map(stems_of).collect();
    own.iter().filter(|stem| stems.contains_key(*stem)).count() as f32 / own.len().max(1) as f32
}
