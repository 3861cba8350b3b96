//! One thing that was learned: a commit, or a section of a doc.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{docs, history, reverts};
use crate::git::CommitId;
use crate::index::{Doc, IndexError, Record, Snapshot};
use crate::meaning::Passage;
use crate::names::{ArticleName, ShortId};
use crate::text::{PROSE, weighted_lines, weighted_subject};

/// The key that every section has in the index.
pub(super) const SECTION_KEY: &str = "section";
/// A text is ranked by its beginning.
const RANKED_BYTES: usize = 16 << 10;
const SHOWN_DIGITS: usize = 12;
const MIN_DIGITS: usize = 6;

/// Takes the secrets out of a text.
pub(super) type Mask<'a> = &'a dyn Fn(&str) -> String;

/// A commit, or a section of a doc. Its secrets are masked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// The start of a commit's hash, or a hash of a section's path and heading.
    pub(super) id: u64,
    /// A commit's subject, or a section's heading.
    pub title: String,
    /// The rest of the message, or what is under the heading.
    pub text: String,
    /// Who wrote the commit, or last changed the file. `None` where the history does not say.
    pub author: Option<String>,
    /// When that was. A changelog's entry has the date of its release, if it gives one.
    pub date: DateTime<Utc>,
    /// Where it is from.
    pub origin: Origin,
}

/// Where an [`Entry`] is from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Origin {
    /// The history.
    Commit {
        /// Its hash.
        commit: CommitId,
        /// The first of the files that it changed. A merge lists none.
        files: Vec<String>,
        /// How many files it changed.
        file_count: usize,
        /// The commits that it says it reverts, and those that they merged.
        reverts: Vec<CommitId>,
    },
    /// A tracked doc.
    Section {
        /// From the top of the checkout.
        path: String,
        /// The line on which it starts, from 1.
        line: usize,
        /// The headings that it is under, outermost first.
        parents: Vec<String>,
        /// Whether it is an entry of a changelog, which is history too.
        is_change: bool,
        /// Whether its date is that of a release, as the changelog gives it.
        is_released: bool,
        /// Whether its file says of itself that it no longer holds.
        is_retired: bool,
    },
}

impl Entry {
    /// The name by which it can be read.
    pub fn name(&self) -> EntryName {
        let digits = self.short_id().to_string()[..SHOWN_DIGITS].to_owned();
        EntryName { is_section: Some(self.is_section()), digits }
    }

    /// Stands for it wherever an article's short id does.
    pub fn short_id(&self) -> ShortId {
        ShortId(self.id)
    }

    /// Whether it is from a doc.
    pub fn is_section(&self) -> bool {
        matches!(self.origin, Origin::Section { .. })
    }

    /// Its texts stand in the bytes as they are.
    pub(super) fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("an entry is plain data")
    }

    pub(super) fn record(&self, source: u64) -> Record<'_> {
        let ranked = &self.text[..self.text.floor_char_boundary(RANKED_BYTES)];
        let mut texts = vec![weighted_subject(&self.title)];
        let keys = match &self.origin {
            Origin::Commit { files, reverts, .. } => {
                texts.extend(weighted_lines(history::without_trailers(ranked)));
                texts.extend(files.iter().map(|path| (path.as_str(), 1)));
                if history::says_nothing(self) {
                    texts.clear();
                }
                reverts::keys(&self.title, reverts)
            }
            Origin::Section { path, parents, .. } => {
                texts.extend(weighted_lines(ranked));
                texts.extend(parents.iter().chain([path]).map(|text| (text.as_str(), PROSE)));
                [vec![SECTION_KEY.to_owned()], docs::quotation_keys(self)].concat()
            }
        };
        let stored = self.encode();
        let date = self.date.timestamp();
        let passage = self.passage().key();
        Record { id: self.short_id(), source, date, texts, passage, keys, stored }
    }

    /// What the model reads of it. A heading such as "Example" says little without those above it.
    pub(super) fn passage(&self) -> Passage {
        match &self.origin {
            Origin::Commit { .. } if history::says_nothing(self) => Passage::new("", ""),
            Origin::Commit { .. } => {
                Passage::new(&self.title, history::without_trailers(&self.text))
            }
            Origin::Section { parents, .. } => match parents.last() {
                Some(parent) => Passage::new(&format!("{parent}: {}", self.title), &self.text),
                None => Passage::new(&self.title, &self.text),
            },
        }
    }
}

pub(super) fn read_passage(snapshot: &Snapshot, doc: Doc) -> Result<Option<Passage>, IndexError> {
    Ok(Some(snapshot.record::<Entry>(doc)?.passage()))
}

/// The first 16 digits of a hash.
pub(super) fn commit_number(commit: &CommitId) -> u64 {
    u64::from_str_radix(&format!("{commit:0<16.16}"), 16).unwrap_or_default()
}

/// The lowest bit of a source says whether it is a doc.
pub(super) fn commit_source(commit: &CommitId) -> u64 {
    commit_number(commit) & !1
}

pub(super) fn doc_source(path: &str, blob: &str) -> u64 {
    xxh3_64(format!("{blob} {path}").as_bytes()) | 1
}

pub(super) fn is_doc_source(source: u64) -> bool {
    source & 1 == 1
}

/// An entry as a person names it: `commit:DIGITS`, `doc:DIGITS`, or six or more digits alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryName {
    is_section: Option<bool>,
    digits: String,
}

impl EntryName {
    /// The same text as the name of an entry, if it can be one.
    pub fn from_article_name(name: &ArticleName) -> Option<Self> {
        let text = name.as_message_id().as_str();
        let (is_section, digits) = match text.split_once(':') {
            Some(("commit", digits)) => (Some(false), digits),
            Some(("doc", digits)) => (Some(true), digits),
            _ => (None, text),
        };
        let is_hex = digits.len() >= MIN_DIGITS && digits.bytes().all(|it| it.is_ascii_hexdigit());
        is_hex.then(|| Self { is_section, digits: digits.to_ascii_lowercase() })
    }

    pub(super) fn of_commit(commit: &CommitId) -> Self {
        Self { is_section: Some(false), digits: commit.as_str().to_ascii_lowercase() }
    }

    /// The ids that start with its digits.
    pub(super) fn ids(&self) -> std::ops::RangeInclusive<u64> {
        let number = |digits: String| u64::from_str_radix(&digits, 16).unwrap_or_default();
        number(format!("{:0<16.16}", self.digits))..=number(format!("{:f<16.16}", self.digits))
    }

    /// Whether it names an entry whose id is among [`Self::ids`].
    pub(super) fn fits(&self, entry: &Entry) -> bool {
        match &entry.origin {
            Origin::Commit { commit, .. } => {
                self.is_section != Some(true) && commit.as_str().starts_with(&self.digits)
            }
            Origin::Section { .. } => self.is_section != Some(false),
        }
    }
}

impl fmt::Display for EntryName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.is_section {
            Some(true) => write!(f, "doc:{}", self.digits),
            Some(false) => write!(f, "commit:{}", self.digits),
            None => f.write_str(&self.digits),
        }
    }
}
