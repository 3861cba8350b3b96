//! Selects the articles that explain a failed command's output.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::{Matches, best_by_score, without_stop_words};
use crate::board::Status;
use crate::board::likeness::read_opening;
use crate::board::standing::Standing;
use crate::diagnosis::{Account, ErrorOutput};
use crate::index::{DocSet, IndexError};
use crate::text::{stems_of, words};

/// How many articles are read for each group of complaints.
const CANDIDATES: usize = 8;
const COMPLAINTS_AT_EACH_END: usize = 2;
/// An explanation this close to the best is as good, and the newer of the two comes first.
const AS_GOOD: f32 = 0.9;
/// Puts an explanation ahead of whatever other selectors find.
const SCORE: f32 = 100.0;

impl Matches<'_> {
    pub(super) fn select_failure(
        &mut self,
        output: &ErrorOutput,
        visible: &DocSet,
        standing: &Standing<'_>,
    ) -> Result<(), IndexError> {
        let lines: Vec<&str> = output.complaints().collect();
        let ends = COMPLAINTS_AT_EACH_END.min(lines.len());
        // Among many complaints, the words of the one that matters would be crowded out.
        let groups = BTreeSet::from(
            [0..ends, lines.len() - ends..lines.len(), 0..lines.len()]
                .map(|group| (group.start, group.end)),
        );
        let mut candidates = BTreeSet::new();
        for (start, end) in groups {
            let stems = lines[start..end].iter().flat_map(|line| words(line)).flat_map(stems_of);
            let question = self.snapshot.question(&without_stop_words(
                stems.map(|stem| (stem, 1.0)).collect::<BTreeMap<_, _>>(),
            ))?;
            self.docs = self.snapshot.score(&question, visible, &mut self.scores)?;
            candidates.extend(best_by_score(&self.docs, &self.scores, CANDIDATES));
            self.docs.ones().for_each(|doc| self.scores[doc] = 0.0);
            self.highlighter.add_stems(question.terms);
        }
        self.docs.clear();

        let (snapshot, known) = (self.snapshot, RefCell::new(HashMap::default()));
        let rarity = |stem: &str| {
            *known
                .borrow_mut()
                .entry(stem.to_owned())
                .or_insert_with(|| snapshot.relative_rarity(stem).unwrap_or(0.0))
        };
        let account = Account::new(output, rarity);
        let mut explanations = Vec::new();
        for doc in candidates {
            snapshot.check_budget()?;
            if let Ok(article) = read_opening(&snapshot.path(doc)?) {
                explanations.extend(
                    account
                        .explained_by(&article.subject, &article.text())
                        .map(|strength| (doc, strength)),
                );
            }
        }
        let standing_ones =
            explanations.iter().filter(|(doc, _)| standing.status(*doc) != Status::Expired);
        let best = standing_ones.map(|(_, strength)| *strength).fold(0.0, f32::max);
        for (doc, strength) in
            explanations.into_iter().filter(|(_, strength)| *strength >= AS_GOOD * best)
        {
            self.docs.insert(doc.0);
            self.explains.insert(doc, output.headline().unwrap_or_default().to_owned());
            self.scores[doc.0] = SCORE * strength;
        }
        Ok(())
    }
}
