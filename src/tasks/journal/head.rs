//! The small file beside a journal that says how far it reached, and that serves as its lock.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::{FileExt as _, OpenOptionsExt};
use std::path::Path;

use fs2::FileExt;
use serde::{Deserialize, Serialize};

use super::chain::Chain;
use crate::archive::Stamp;
use crate::durable::Access;

/// A chain of hashes cannot show that its last links are gone; this can.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Head {
    pub chain: Chain,
    /// Of the journal, just after the last append.
    pub stamp: Option<Stamp>,
}

/// Open and locked. The lock dies with its process.
pub(in crate::tasks) struct HeadFile(File);

impl HeadFile {
    pub fn shared(path: &Path) -> io::Result<Option<Self>> {
        match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            file => file.and_then(|file| FileExt::lock_shared(&file).map(|()| Some(Self(file)))),
        }
    }

    pub fn exclusive(path: &Path, access: Access) -> io::Result<Self> {
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .mode(0o600)
            .open(path)?;
        FileExt::lock_exclusive(&file)?;
        if file.metadata()?.len() == 0 {
            // It may be another member's, who has already done this.
            let _ = access.restrict_file(path);
        }
        Ok(Self(file))
    }

    /// `None` if it was never written, or a power cut spoilt it.
    pub(super) fn read(&self) -> Option<Head> {
        let mut text = String::new();
        (&self.0).read_to_string(&mut text).ok()?;
        serde_json::from_str(text.lines().next()?).ok()
    }

    pub(super) fn write(&self, head: &Head) -> io::Result<()> {
        // Padded, so that nothing of a longer one is left.
        self.0.write_all_at(format!("{:<255}\n", serde_json::to_string(head)?).as_bytes(), 0)
    }
}
