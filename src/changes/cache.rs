//! What is remembered between commands, in the index directory. All of it can be found out again.

use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use foldhash::HashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::Change;
use crate::archive::Stamp;
use crate::article::Digest;
use crate::durable::{create_private_dirs, replace};

/// Raise this when what is stored, or how it is worked out, changes.
const VERSION: u32 = 1;
/// A table that grows past this starts again, so that loading it stays cheap.
const MAX_ENTRIES: usize = 2000;
const MAX_AGE: Duration = Duration::from_secs(14 * 86_400);

/// What is known of one work tree.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Cache {
    /// By the key of a file's stamp.
    digests: HashMap<u64, Digest>,
    /// The state of git's index for which `verdicts` hold.
    index: Stamp,
    /// By the key of the question.
    verdicts: HashMap<u64, Verdict>,
    #[serde(skip)]
    has_news: bool,
}

/// What became of those of an article's files that are not plainly there.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Verdict {
    pub changes: Vec<Change>,
    /// The verdict holds while these exist, and the paths of `changes` do not.
    pub present: Vec<String>,
    /// Whether it must be worked out again next time, as when git has failed.
    pub is_provisional: bool,
}

impl Cache {
    pub fn load(path: &Path, index: Stamp) -> Self {
        let mut cache: Self = load(path).unwrap_or_default();
        if cache.index != index {
            cache.index = index;
            cache.verdicts.clear();
        }
        cache
    }

    pub fn save(&self, path: &Path) {
        if self.has_news {
            save(path, self);
        }
    }

    pub fn digest(&self, stamp: Stamp) -> Option<Digest> {
        self.digests.get(&key_of(stamp)).copied()
    }

    pub fn keep_digest(&mut self, stamp: Stamp, digest: Digest) {
        if stamp.is_settled(SystemTime::now()) {
            insert_bounded(&mut self.digests, key_of(stamp), digest);
            self.has_news = true;
        }
    }

    pub fn verdict(&self, question: u64) -> Option<&Verdict> {
        self.verdicts.get(&question)
    }

    pub fn keep_verdict(&mut self, question: u64, verdict: Verdict) {
        insert_bounded(&mut self.verdicts, question, verdict);
        self.has_news = true;
    }
}

fn insert_bounded<T>(table: &mut HashMap<u64, T>, key: u64, value: T) {
    if table.len() >= MAX_ENTRIES {
        table.clear();
    }
    table.insert(key, value);
}

/// A hash that is the same in every process.
pub(super) fn key_of(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    (VERSION, value).hash(&mut hasher);
    hasher.finish()
}

/// The directory for a repository, which its work trees share.
pub(super) fn directory_for(index: &Path, common_dir: &Path) -> PathBuf {
    index.join("changes").join(format!("{:016x}", key_of(common_dir)))
}

/// `None` if the file is absent or damaged.
pub(super) fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    let (content, checksum) = bytes.split_last_chunk()?;
    if xxh3_64(content) != u64::from_le_bytes(*checksum) {
        return None;
    }
    postcard::from_bytes(content).ok()
}

/// Where nothing can be written, the next command does the work again.
pub(super) fn save(path: &Path, value: &impl Serialize) {
    let Ok(mut bytes) = postcard::to_stdvec(value) else { return };
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    let _ = create_private_dirs(path.parent().unwrap_or(path)).and_then(|()| replace(path, &bytes));
}

/// Deletes what has not been written for a while, such as the cache of a removed work tree.
pub(super) fn forget_old(directory: &Path) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let written = entry.metadata().and_then(|found| found.modified());
        if written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > MAX_AGE)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
