//! Asks the installed git about commits.

use super::TaskError;
use super::config::{self, Config};
use crate::git::Git;

impl Git<'_> {
    /// The commit that a name means here or, failing that, on origin. A branch wins over a tag.
    pub fn commit(&self, name: &str) -> Result<Option<String>, TaskError> {
        for place in ["refs/heads/", "", "refs/remotes/origin/"] {
            let revision = format!("{place}{name}^{{commit}}");
            if let found @ Some(_) =
                self.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &revision])?
            {
                return Ok(found);
            }
        }
        Ok(None)
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, TaskError> {
        Ok(self.run(&["merge-base", "--is-ancestor", "--end-of-options", older, newer])?.is_ok())
    }

    /// Whether a commit is on a branch, here or on origin.
    pub fn is_on(&self, commit: &str, branch: &str) -> Result<bool, TaskError> {
        Ok(self.is_ancestor(commit, &format!("refs/heads/{branch}"))?
            || self.is_ancestor(commit, &format!("refs/remotes/origin/{branch}"))?)
    }

    /// Whether `commit` is what merging, squashing or rebasing `work` gives, and nothing more.
    pub fn is_rewrite_of(&self, commit: &str, work: &str) -> Result<bool, TaskError> {
        let tree = self.text(&["rev-parse", &format!("{commit}^{{tree}}")])?;
        let commits = self
            .text(&["rev-list", "--count", &format!("{commit}..{work}")])?
            .and_then(|count| count.parse().ok());
        // It was put on top of one of these.
        for steps in 1..=commits.unwrap_or(1_usize).clamp(1, 200) {
            if self.text(&["merge-tree", "--write-tree", &format!("{commit}~{steps}"), work])?
                == tree
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `commit` came into `branch` itself, and not beneath later commits of a side branch.
    pub fn entered_directly(&self, commit: &str, branch: &str) -> Result<bool, TaskError> {
        let tip = self.commit(branch)?.unwrap_or_default();
        let spine = self
            .text(&["rev-list", "--first-parent", "--parents", &format!("{commit}..{tip}")])?
            .unwrap_or_default();
        Ok(spine.is_empty() || spine.contains(commit))
    }

    fn file_at(&self, commit: &str, path: &str) -> Result<Option<Vec<u8>>, TaskError> {
        Ok(self.run(&["cat-file", "blob", &format!("{commit}:{path}")])?.ok())
    }

    pub(super) fn config_at(&self, commit: &str, branch: &str) -> Result<Config, TaskError> {
        let bytes = self.file_at(commit, config::FILE_NAME)?.unwrap_or_default();
        Config::parse(&bytes, &format!("{} on {branch}", config::FILE_NAME))
    }

    /// The branch that work is merged into. The main branch has the say, since a worker can edit
    /// any other; `fallback` serves where there is no main branch.
    pub fn integration_branch(&self, fallback: Option<&str>) -> Result<String, TaskError> {
        let origins =
            self.text(&["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"])?;
        for main in origins
            .iter()
            .filter_map(|name| name.strip_prefix("origin/"))
            .chain(["main", "master"])
            .chain(fallback)
        {
            if let Some(commit) = self.commit(main)? {
                let mut declared = self.config_at(&commit, main)?.integration;
                for document in ["docs/23-git-strategy.md", "docs/20-architecture.md"] {
                    if declared.is_none() {
                        declared = self
                            .file_at(&commit, document)?
                            .and_then(|text| declared_branch(&String::from_utf8_lossy(&text)));
                    }
                }
                return Ok(declared.unwrap_or_else(|| main.to_owned()));
            }
        }
        Ok("main".to_owned())
    }
}

/// `Integration branch: NAME`, as an app team's documents have it.
fn declared_branch(document: &str) -> Option<String> {
    let (_, rest) = document.split_once("Integration branch:")?;
    rest.lines().next()?.split([' ', '*', '`']).find(|word| !word.is_empty()).map(str::to_owned)
}
