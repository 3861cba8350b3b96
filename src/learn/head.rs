//! Tells that a worktree is still at its commit, without starting git.

use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::{ffi::OsString, fs};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::LearnError;
use crate::archive::{ArchiveError, Stamp};
use crate::git::{CommitId, Git, GitError};

/// git follows no longer a chain of symbolic references.
const MAX_LINKS: usize = 5;

/// While this is equal, `HEAD` names the same commit with the same history.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct HeadMark {
    /// The worktree's own git directory.
    pub git_dir: OsString,
    /// A hash of the files in which git would look `HEAD` up.
    references: u64,
    packed: Stamp,
    /// The commits at which a shallow clone is cut off, one a line.
    pub shallow: String,
}

impl HeadMark {
    pub fn read(directory: &Path) -> Result<Self, ArchiveError> {
        let git_dir = git_dir(directory)?;
        Self::of(Path::new(&git_dir)).map_err(ArchiveError::reading(Path::new(&git_dir)))
    }

    fn of(git_dir: &Path) -> io::Result<Self> {
        let common = git_dir.join(as_name(&read_if_present(&git_dir.join("commondir"))?));
        let mut last = read_if_present(&git_dir.join("HEAD"))?;
        let mut references = last.clone();
        for _ in 0..MAX_LINKS {
            let Some(name) = last.strip_prefix(b"ref: ") else { break };
            last = read_if_present(&common.join(as_name(name)))?;
            references.extend(&last);
        }
        for directory in [git_dir, &common] {
            references.extend(read_if_present(&directory.join("reftable/tables.list"))?);
        }
        Ok(Self {
            git_dir: git_dir.into(),
            references: xxh3_64(&references),
            packed: Stamp::at(&common.join("packed-refs"))?,
            shallow: String::from_utf8_lossy(&read_if_present(&common.join("shallow"))?).into(),
        })
    }

    /// The commit that it stands for, or `None` before the first. If `HEAD` moves while git is
    /// asked, the mark is changed to one that is never current.
    pub fn resolve(&mut self, git: Git<'_>) -> Result<Option<CommitId>, LearnError> {
        let head = git.find(&["rev-parse", "--quiet", "--verify", "HEAD"])?;
        if Self::read(git.0)? != *self {
            self.references = 0;
        }
        Ok(head.map(CommitId::try_from).transpose().map_err(GitError::from)?)
    }

    /// Whether the clone lacks this commit's parents, so that it seems to add every file.
    pub fn is_cut_at(&self, commit: &CommitId) -> bool {
        self.shallow.contains(commit.as_str())
    }
}

/// `directory` is the top of a work tree, or a git directory itself.
pub(super) fn git_dir(directory: &Path) -> Result<OsString, ArchiveError> {
    let dot_git = directory.join(".git");
    let git_dir = if dot_git.is_file() {
        gix_discover::path::from_gitdir_file(&dot_git)
            .map_err(|error| io::Error::other(error.to_string()))
    } else {
        Ok(if dot_git.is_dir() { dot_git.clone() } else { directory.to_owned() })
    };
    Ok(git_dir.and_then(fs::canonicalize).map_err(ArchiveError::reading(&dot_git))?.into())
}

fn as_name(line: &[u8]) -> OsString {
    OsString::from_vec(line.trim_ascii().to_vec())
}

fn read_if_present(path: &Path) -> io::Result<Vec<u8>> {
    use ErrorKind::{IsADirectory, NotADirectory, NotFound};
    match fs::read(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory | IsADirectory) => {
            Ok(Vec::new())
        }
        read => read,
    }
}
