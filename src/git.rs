//! Runs the installed git.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};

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
