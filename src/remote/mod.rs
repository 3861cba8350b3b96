//! How do machines share a project? Through an append-only log of files in a git repository.
//!
//! Each commit's tree holds only what that commit adds. With everything in each tree, git would
//! walk it all on every push and fetch, to check that it is connected.

mod git;
mod journal;
mod log;
mod objects;
mod settings;
mod warning;

use std::path::PathBuf;
use std::time::Duration;

pub(crate) use git::Manner;
pub(crate) use journal::SharedJournal;
pub(crate) use log::{Entry, Log, Pushed};
pub(crate) use objects::Oid;
pub use settings::{InvalidUrl, Remote, RemoteUrl};
pub use warning::Warning;
pub(crate) use warning::Warnings;

use crate::archive::ArchiveError;
use crate::git::NoGit;

/// Why the remote could not be used. Credentials in these messages are masked.
#[derive(Debug, thiserror::Error)]
pub enum RemoteError {
    /// git could not fetch from it.
    #[error("cannot reach {url}: {cause}")]
    Unreachable {
        /// The remote.
        url: RemoteUrl,
        /// What git said.
        cause: String,
    },
    /// It can be read, and would not take a push.
    #[error("{url} did not take the push: {cause}")]
    Rejected {
        /// The remote.
        url: RemoteUrl,
        /// What git said.
        cause: String,
    },
    /// A push failed, and so did the fetch that would have shown whether it arrived.
    #[error("the push may or may not have arrived")]
    Unconfirmed(#[source] Box<Self>),
    /// Other pushes kept coming first.
    #[error("other machines kept pushing first")]
    Contended,
    /// Another process on this machine is using it.
    #[error("a sync on this machine was still running after {} s", .0.as_secs())]
    Busy(Duration),
    /// The saved remote cannot be read.
    #[error("{0:?} does not name a remote")]
    Settings(PathBuf),
    /// Our own copy of the repository is unusable, and has been discarded.
    #[error("the local copy of the remote was damaged: {0}")]
    Damaged(String),
    /// git could not be started.
    #[error(transparent)]
    Git(#[from] NoGit),
    /// A file could not be read or written.
    #[error(transparent)]
    Archive(#[from] ArchiveError),
}
