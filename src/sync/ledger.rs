//! What the last sync learned, so that the next need read only what is new. It is derived state.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::archive::{ArchiveError, Stamp};
use crate::durable::replace;
use crate::names::{BoardName, ProjectKey};
use crate::remote::Oid;

const FILE_NAME: &str = "articles";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    /// The commit up to which the log has been read.
    pub commit: Option<Oid>,
    pub boards: BTreeMap<BoardName, BoardLedger>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct BoardLedger {
    /// The remote's articles, in order.
    pub shared: Vec<Oid>,
    /// After a change of key, a board lies in more than one place.
    pub maildirs: BTreeMap<ProjectKey, Listing>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Listing {
    /// While the directories have these, the files are the same.
    pub stamps: Option<[Stamp; 2]>,
    /// Each article's content and its file's key, in order.
    pub files: Vec<(Oid, [u8; 8])>,
}

impl Ledger {
    pub fn load(directory: &Path) -> Self {
        let load = || {
            let bytes = fs::read(directory.join(FILE_NAME)).ok()?;
            let (content, checksum) = bytes.split_last_chunk()?;
            postcard::from_bytes(
                Some(content)
                    .filter(|content| crc32fast::hash(content).to_le_bytes() == *checksum)?,
            )
            .ok()
        };
        load().unwrap_or_default()
    }

    pub fn store(&self, directory: &Path) -> Result<(), ArchiveError> {
        let path = directory.join(FILE_NAME);
        let bytes = postcard::to_stdvec(self).map_err(std::io::Error::other);
        let stored = bytes.and_then(|mut bytes| {
            bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
            replace(&path, &bytes)
        });
        stored.map_err(ArchiveError::writing(&path))
    }
}
