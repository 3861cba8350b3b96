//! How alike a text and an article are, on a scale that means the same for every text.

use std::collections::BTreeMap;

use crate::archive::read_article;
use crate::index::{Doc, IndexError, Snapshot};
use crate::text::frequencies;

/// The cosine from which an article is worth showing unasked.
const ANSWERS: f32 = 0.35;
/// The cosine from which two articles clearly say the same thing.
const REPEATS: f32 = 0.6;

/// One side of the comparison, weighed once.
pub(super) struct Likeness<'a> {
    snapshot: &'a Snapshot,
    weights: BTreeMap<String, f32>,
}

impl<'a> Likeness<'a> {
    pub fn to(
        snapshot: &'a Snapshot,
        frequencies: &BTreeMap<String, f32>,
    ) -> Result<Self, IndexError> {
        Ok(Self { snapshot, weights: snapshot.unit_vector(frequencies)? })
    }

    pub fn answers(&self, doc: Doc) -> Result<bool, IndexError> {
        Ok(self.cosine(doc)? >= ANSWERS)
    }

    pub fn repeats(&self, doc: Doc) -> Result<bool, IndexError> {
        Ok(self.cosine(doc)? >= REPEATS)
    }

    /// From 0 for nothing in common to 1 for the same words. An article that is gone has 0.
    fn cosine(&self, doc: Doc) -> Result<f32, IndexError> {
        let Ok(article) = read_article(&self.snapshot.path(doc)?) else {
            return Ok(0.0);
        };
        let theirs = self.snapshot.unit_vector(&frequencies(&article.subject, &article.text()))?;
        Ok(self.weights.iter().filter_map(|(stem, weight)| Some(weight * theirs.get(stem)?)).sum())
    }
}
