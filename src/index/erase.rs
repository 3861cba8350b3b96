//! Deletes what has been indexed, for when the articles' old text must leave no trace.

use std::path::{Path, PathBuf};

use super::Index;
use super::shelf::Shelf;
use crate::archive::{ArchiveError, Places, entries};

/// Empties the index of every board of an archive, and this user's private one below `temp`.
/// It waits for each board's writer, so that nothing read before the call is stored after it.
pub(crate) fn erase(places: &Places, temp: &Path) -> Result<(), ArchiveError> {
    let index = Index::new(places);
    let private = Shelf::existing_private_root(temp);
    for root in [places.index()].into_iter().chain(private.as_deref()) {
        for project in directories(&index.archive_below(root))? {
            for board in directories(&project)? {
                let cleared = Shelf(board.clone()).lock().and_then(|writer| writer.clear());
                cleared.map_err(ArchiveError::writing(&board))?;
            }
        }
    }
    Ok(())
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
