//! Runs the installed git.

use std::path::Path;
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::{fmt, io};

use serde::{Deserialize, Serialize};

/// Set inside git's hooks, where they would point our commands at the user's repository.
pub(crate) const REPOSITORY_VARIABLES: [&str; 8] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_WORK_TREE",
];

/// A name that git allows for a branch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct BranchName(String);

/// Text that git would not take for a branch's name.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} is not a valid name for a branch")]
pub struct InvalidBranchName(String);

impl FromStr for BranchName {
    type Err = InvalidBranchName;

    fn from_str(name: &str) -> Result<Self, InvalidBranchName> {
        let full = format!("refs/heads/{name}");
        if name.starts_with('-')
            || gix_validate::reference::branch_name(full.as_str().into()).is_err()
        {
            return Err(InvalidBranchName(name.to_owned()));
        }
        Ok(Self(name.to_owned()))
    }
}

impl TryFrom<String> for BranchName {
    type Error = InvalidBranchName;

    fn try_from(name: String) -> Result<Self, InvalidBranchName> {
        name.parse()
    }
}

impl fmt::Display for BranchName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// git, in a directory.
pub(crate) struct Git<'a>(pub &'a Path);

/// git could not be started.
#[derive(Debug, thiserror::Error)]
#[error("cannot run git")]
pub struct NoGit(#[from] io::Error);

impl Git<'_> {
    pub fn command(&self) -> Command {
        let mut command = Command::new("git");
        REPOSITORY_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        // These would change what our paths match.
        ["GLOB", "ICASE", "LITERAL", "NOGLOB"]
            .iter()
            .for_each(|kind| _ = command.env_remove(format!("GIT_{kind}_PATHSPECS")));
        command.current_dir(self.0).stdin(Stdio::null());
        command
    }

    /// The output, or what git said when it failed.
    pub fn run(&self, args: &[&str]) -> Result<Result<Vec<u8>, String>, NoGit> {
        let done = self.command().args(args).output()?;
        Ok(if done.status.success() {
            Ok(done.stdout)
        } else {
            Err(String::from_utf8_lossy(&done.stderr).trim().to_owned())
        })
    }

    pub fn text(&self, args: &[&str]) -> Result<Option<String>, NoGit> {
        Ok(self.run(args)?.ok().map(|output| String::from_utf8_lossy(&output).trim().to_owned()))
    }
}
