//! A server's copies of the packs that it has opened.
//!
//! It copies files rather than mapping them, so that it outlives their truncation. A pack never
//! changes, so one copy serves every request.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use tantivy::directory::OwnedBytes;

static COPIES: Mutex<BTreeMap<PathBuf, OwnedBytes>> = Mutex::new(BTreeMap::new());

/// The copy of the pack at `path`, which `read` makes if there is none.
pub(super) fn of(path: &Path, read: impl FnOnce() -> Option<OwnedBytes>) -> Option<OwnedBytes> {
    let mut copies = COPIES.lock().unwrap_or_else(PoisonError::into_inner);
    if !copies.contains_key(path) {
        // A new pack often replaces others.
        copies.retain(|path, _| path.exists());
        copies.insert(path.to_owned(), read()?);
    }
    copies.get(path).cloned()
}
