//! A server's copies of the files that it has opened.
//!
//! It copies files rather than mapping them, so that it outlives their truncation. One copy serves
//! every request until the file is replaced.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tantivy::directory::OwnedBytes;

use crate::archive::Stamp;
use crate::durable;

static COPIES: Mutex<BTreeMap<PathBuf, (Stamp, OwnedBytes)>> = Mutex::new(BTreeMap::new());

/// What `read` gives for the `file` at `path`. A server calls it only if it has no copy.
pub(super) fn of(
    path: &Path,
    file: &File,
    read: impl FnOnce() -> Option<OwnedBytes>,
) -> Option<OwnedBytes> {
    if !durable::copies_files() {
        return read();
    }
    let stamp = Stamp::of(&file.metadata().ok()?);
    let mut copies = COPIES.lock().unwrap_or_else(PoisonError::into_inner);
    if copies.get(path).is_none_or(|(copied, _)| *copied != stamp) {
        // A new file often replaces others.
        copies.retain(|path, _| path.exists());
        copies.insert(path.to_owned(), (stamp, read()?));
    }
    copies.get(path).map(|(_, bytes)| bytes.clone())
}
