//! Remembers how the tests of a tree ended, so that a control is run once.

use std::fs::{self, File};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::run::Run;
use super::{Counts, Suite};
use crate::archive::ArchiveError;
use crate::durable;
use crate::git::{CommitId, GitError};
use crate::process::poll;

/// Raise it when the same output would be counted otherwise.
const VERSION: u32 = 1;

/// What is known of one tree under one set of commands.
pub(super) struct Memory {
    directory: PathBuf,
    file: PathBuf,
    trusts_exit_code: bool,
}

#[derive(Serialize, Deserialize)]
struct Record {
    code: i32,
    counts: Option<Counts>,
}

impl Memory {
    pub fn of(suite: &Suite<'_>, commit: &CommitId) -> Result<Self, GitError> {
        let commands = suite.commands;
        let tree = suite.git.tree(commit)?;
        let key = serde_json::json!([
            VERSION,
            tree,
            commands.setup,
            commands.test,
            commands.trust_exit_code
        ]);
        Ok(Self {
            directory: suite.memory.to_owned(),
            file: suite.memory.join(hex::encode(Sha256::digest(key.to_string()))),
            trusts_exit_code: commands.trust_exit_code,
        })
    }

    /// A record that cannot be read costs only another run.
    pub fn recall(&self) -> Option<Run> {
        let Record { code, counts } = serde_json::from_slice(&fs::read(&self.file).ok()?).ok()?;
        Some(Run { code, counts, trusts_exit_code: self.trusts_exit_code, ..Run::default() })
    }

    /// The newest run replaces what was known. One in which no test ran says more about the
    /// machine than about the tree, and is not kept.
    pub fn update(&self, run: &Run) -> Result<(), ArchiveError> {
        if !run.has_passed() && !run.has_failed_tests() {
            return self.forget();
        }
        let record = serde_json::json!(Record { code: run.code, counts: run.counts }).to_string();
        durable::create_private_dirs(&self.directory)
            .and_then(|()| durable::replace(&self.file, record.as_bytes()))
            .or_else(|_| self.forget())
    }

    pub fn forget(&self) -> Result<(), ArchiveError> {
        if !self.file.exists() {
            return Ok(());
        }
        durable::remove_all(&self.file).map_err(ArchiveError::writing(&self.file))
    }

    /// Waits while another thread or process runs this tree, and keeps them waiting for as long as
    /// the file is open. Where there are no locks, the tree is merely run twice.
    pub fn wait_for_turn(&self, must_stop: impl Fn() -> bool) -> Option<File> {
        durable::create_private_dirs(&self.directory).ok()?;
        let lock = File::create(self.file.with_extension("lock")).ok()?;
        poll(|| Ok(durable::try_lock(&lock)?.then_some(())), must_stop).ok()??;
        Some(lock)
    }
}
