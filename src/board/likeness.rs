//! How alike a text and an article are, on a scale that means the same for every text.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::archive::{Unreadable, read_article};
use crate::article::Article;
use crate::index::{Doc, IndexError, Snapshot};
use crate::text::frequencies;

/// The cosine from which an article is worth showing unasked.
const ANSWERS: f32 = 0.35;
/// The cosine from which two articles clearly say the same thing.
const REPEATS: f32 = 0.6;

/// Holds all that any comparison looks at, even if the text is encoded.
const OPENING_FILE_BYTES: u64 = 512 << 10;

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

    /// An article that is gone answers nothing.
    pub fn answers(&self, doc: Doc) -> Result<bool, IndexError> {
        read_opening(&self.snapshot.path(doc)?)
            .map_or(Ok(false), |article| Ok(self.cosine(&article)? >= ANSWERS))
    }

    pub fn repeats(&self, article: &Article) -> Result<bool, IndexError> {
        Ok(self.cosine(article)? >= REPEATS)
    }

    /// From 0 for nothing in common to 1 for the same words.
    fn cosine(&self, article: &Article) -> Result<f32, IndexError> {
        let theirs = frequencies(&article.subject, opening(&article.text()));
        // Weighing the other side is the costly part, and cannot help if too little is shared.
        let shared = self.weights.iter().filter(|(stem, _)| theirs.contains_key(*stem));
        if shared.map(|(_, weight)| weight * weight).sum::<f32>().sqrt() < ANSWERS {
            return Ok(0.0);
        }
        let theirs = self.snapshot.unit_vector(&theirs)?;
        Ok(self.weights.iter().filter_map(|(stem, weight)| Some(weight * theirs.get(stem)?)).sum())
    }
}

/// An article says what it is about early on, and a comparison should not wait on the rest.
pub(super) fn opening(body: &str) -> &str {
    &body[..body.floor_char_boundary(16 << 10)]
}

/// An article for comparing, so that a very long one costs no more than a long one.
pub(super) fn read_opening(path: &Path) -> Result<Article, Unreadable> {
    if fs::metadata(path)?.len() <= OPENING_FILE_BYTES {
        return read_article(path);
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(OPENING_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(Article::parse(&bytes)?)
}
