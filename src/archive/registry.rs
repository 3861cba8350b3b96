//! The lasting record of which repository owns each key, and which keys each checkout has had.
//!
//! No project key holds an `@`, so these directories cannot meet a project's own.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::places::names_in;
use super::{ArchiveError, Places, entries};
use crate::durable::{Access, remove_all, replace_durably, sync_dir};
use crate::names::ProjectKey;

/// What a key is to a checkout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    /// Version 0.1 wrote under it, and did not note for which repository.
    Unattributed,
    /// It was used for the repository with this address.
    Used(String),
    /// The user said that its board is this project's.
    Adopted,
    /// The user said that its board is another project's.
    Separate,
}

pub(super) type Marks = BTreeMap<ProjectKey, Mark>;

impl Mark {
    fn parse(text: String) -> Self {
        match text.as_str() {
            "" => Self::Unattributed,
            "adopted" => Self::Adopted,
            "separate" => Self::Separate,
            _ => Self::Used(text),
        }
    }

    fn as_str(&self) -> &str {
        match self {
            Self::Unattributed => "",
            Self::Used(address) => address,
            Self::Adopted => "adopted",
            Self::Separate => "separate",
        }
    }
}

/// The owner of a key whose user has said only that it is not their repository.
pub(super) const UNKNOWN_OWNER: &str = "a repository that version 0.1 used";

pub(super) struct Registry<'a>(pub &'a Places);

impl Registry<'_> {
    /// The address of the repository that has a key.
    pub fn owner(&self, key: &ProjectKey) -> Result<Option<String>, ArchiveError> {
        let path = self.owner_file(key);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(ArchiveError::reading(&path)),
        }
    }

    /// The keys that a repository has claimed.
    pub fn keys_of(&self, address: &str) -> Result<Vec<ProjectKey>, ArchiveError> {
        names_in(&self.claims(address), |_| true)
    }

    /// Gives a key to a repository, unless it has an owner. Of two at once, one wins.
    pub fn claim(&self, key: &ProjectKey, address: &str) -> io::Result<()> {
        let (path, entry) = (self.owner_file(key), self.claims(address).join(key.as_str()));
        if !path.exists() {
            let (access, directory) = (self.access(), path.with_file_name(""));
            access.create_dirs(&directory)?;
            let mut draft = tempfile::NamedTempFile::new_in(&directory)?;
            draft.write_all(address.as_bytes())?;
            access.restrict_file(draft.path())?;
            draft.as_file().sync_all()?;
            match draft.persist_noclobber(&path) {
                Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => {
                    return Err(failed.error);
                }
                _ => sync_dir(&directory)?,
            }
        }
        if fs::read_to_string(&path)? != address {
            return Err(io::Error::other(format!("another repository has just taken {key}")));
        }
        if entry.exists() { Ok(()) } else { self.write(&entry, "") }
    }

    pub fn marks(&self, checkout: &str) -> Result<Marks, ArchiveError> {
        let directory = self.checkouts().join(checkout);
        let mut marks = Marks::new();
        for key in names_in::<ProjectKey>(&directory, |_| true)? {
            // Such a name is a draft of a mark.
            if !key.as_str().starts_with(".tmp") {
                let path = directory.join(key.as_str());
                let text = fs::read_to_string(&path).map_err(ArchiveError::reading(&path))?;
                marks.insert(key, Mark::parse(text));
            }
        }
        Ok(marks)
    }

    pub fn mark(&self, checkout: &str, key: &ProjectKey, mark: &Mark) -> io::Result<()> {
        let path = self.checkouts().join(checkout).join(key.as_str());
        if fs::read_to_string(&path).is_ok_and(|present| present == mark.as_str()) {
            return Ok(());
        }
        self.write(&path, mark.as_str())
    }

    /// Whether any checkout has used a key.
    pub fn is_marked(&self, key: &ProjectKey) -> Result<bool, ArchiveError> {
        self.any_mark(key, Path::exists)
    }

    /// Whether version 0.1 used a key in a checkout that this version has yet to see.
    pub fn is_unattributed(&self, key: &ProjectKey) -> Result<bool, ArchiveError> {
        self.any_mark(key, |mark| fs::read(mark).is_ok_and(|text| text.is_empty()))
    }

    fn any_mark(&self, key: &ProjectKey, test: fn(&Path) -> bool) -> Result<bool, ArchiveError> {
        for checkout in entries(&self.checkouts())? {
            if test(&checkout?.path().join(key.as_str())) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Frees a key that was held for [`UNKNOWN_OWNER`].
    pub fn free_if_unknown(&self, key: &ProjectKey) -> io::Result<()> {
        let path = self.owner_file(key);
        if fs::read_to_string(&path).is_ok_and(|owner| owner == UNKNOWN_OWNER) {
            remove_all(&path)?;
        }
        Ok(())
    }

    /// Whether a key has articles, tickets or a remote.
    pub fn has_data(&self, key: &ProjectKey) -> bool {
        self.0.boards_dir(key).exists() || self.0.tasks().join(key.as_str()).exists()
    }

    fn write(&self, path: &Path, text: &str) -> io::Result<()> {
        let access = self.access();
        access.create_dirs(&path.with_file_name(""))?;
        replace_durably(path, text.as_bytes(), access)
    }

    fn access(&self) -> Access {
        Access::below(self.0.tasks())
    }

    fn owner_file(&self, key: &ProjectKey) -> PathBuf {
        self.0.tasks().join("@keys").join(key.as_str())
    }

    fn claims(&self, address: &str) -> PathBuf {
        self.0.tasks().join("@origins").join(format!("{:016x}", xxh3_64(address.as_bytes())))
    }

    fn checkouts(&self) -> PathBuf {
        self.0.tasks().join("@checkouts")
    }
}
