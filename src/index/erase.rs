//! Deletes what has been indexed, for when the articles' old text must leave no trace.

use std::path::{Path, PathBuf};

use super::Index;
use super::shelf::Shelf;
use crate::archive::{ArchiveError, Places, entries};
use crate::durable::remove_all;

/// Empties the index of every board of an archive, and this user's private one below `temp`.
/// It waits for each board's writer, so that nothing read before the call is stored after it.
pub(crate) fn erase(places: &Places, temp: &Path) -> Result<(), ArchiveError> {
    let index = Index::new(places);
    let private = Shelf::existing_private_root(temp);
    for root in [places.index()].into_iter().chain(private.as_deref()) {
        for shelf in shelves(&index.archive_below(root))? {
            let cleared = shelf.lock().and_then(|writer| writer.clear());
            cleared.map_err(ArchiveError::writing(&shelf.0))?;
        }
    }
    Ok(())
}

/// Deletes the vectors of every board of an archive, and of all that was learned.
pub fn forget_vectors(places: &Places) -> Result<(), ArchiveError> {
    for shelf in shelves(&Index::new(places).archive_below(places.index()))? {
        let vectors = shelf.vectors();
        remove_all(&vectors).map_err(ArchiveError::writing(&vectors))?;
    }
    Ok(())
}

fn shelves(archive: &Path) -> Result<Vec<Shelf>, ArchiveError> {
    let mut shelves = Vec::new();
    for project in directories(archive)? {
        shelves.extend(directories(&project)?.into_iter().map(Shelf));
    }
    Ok(shelves)
}

fn directories(parent: &Path) -> Result<Vec<PathBuf>, ArchiveError> {
    let mut found = Vec::new();
    for entry in entries(parent)? {
        let path = entry?.path();
        if path.is_dir() {
            found.push(path);
        }
    }
    Ok(found)
}
