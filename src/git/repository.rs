//! Asks about commits and branches.

use foldhash::{HashMap, HashSet};

use super::{BranchName, CommitId, Git, GitError, Transfer, TransferOptions, TreeId, transfer};

/// Where a branch stands here, and on origin as of the last fetch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tips {
    pub local: Option<CommitId>,
    pub origin: Option<CommitId>,
}

impl Tips {
    /// The local one first.
    pub fn iter(&self) -> impl Iterator<Item = &CommitId> {
        self.local.iter().chain(&self.origin)
    }
}

pub(crate) struct Commit {
    pub id: CommitId,
    pub parents: Vec<CommitId>,
}

impl Git<'_> {
    /// The commit that a revision names, if this repository has it.
    pub fn resolve(self, revision: &str) -> Result<Option<CommitId>, GitError> {
        let revision = format!("{revision}^{{commit}}");
        let found =
            self.find(&["rev-parse", "--verify", "--quiet", "--end-of-options", &revision])?;
        Ok(found.map(CommitId::try_from).transpose()?)
    }

    pub fn has(self, commit: &CommitId) -> Result<bool, GitError> {
        Ok(self.resolve(commit.as_str())?.is_some())
    }

    pub fn tree(self, commit: &CommitId) -> Result<TreeId, GitError> {
        Ok(self.read(&["rev-parse", "--verify", &format!("{commit}^{{tree}}")])?.try_into()?)
    }

    /// Whether `newer`, which this repository has, is `older` or builds on it.
    pub fn descends(self, newer: &CommitId, older: &CommitId) -> Result<bool, GitError> {
        if newer == older {
            return Ok(true);
        }
        match self.find(&["merge-base", "--is-ancestor", older.as_str(), newer.as_str()]) {
            // A commit that was never fetched is beneath none that was.
            Err(GitError::Failed { .. }) if !self.has(older)? => Ok(false),
            found => Ok(found?.is_some()),
        }
    }

    /// The newest commit that `commit` shares with any of `others`.
    pub fn fork_point(
        self,
        commit: &CommitId,
        others: &[CommitId],
    ) -> Result<Option<CommitId>, GitError> {
        let mut args = vec!["merge-base", commit.as_str()];
        args.extend(others.iter().map(CommitId::as_str));
        let found = self.find(&args)?;
        if found.is_none() {
            self.require_full_history()?;
        }
        Ok(found.map(CommitId::try_from).transpose()?)
    }

    /// For a search that has found nothing, which in a shallow clone proves nothing.
    pub fn require_full_history(self) -> Result<(), GitError> {
        if self.is_shallow()? { Err(GitError::Shallow) } else { Ok(()) }
    }

    pub fn is_shallow(self) -> Result<bool, GitError> {
        Ok(self.read(&["rev-parse", "--is-shallow-repository"])? == "true")
    }

    /// What `git rev-list` gives for these arguments, newest first.
    pub fn commits(self, args: &[&str]) -> Result<Vec<Commit>, GitError> {
        let listing = self.read(&[&["rev-list", "--parents"], args, &["--"]].concat())?;
        let commit = |line: &str| {
            let mut ids = line.split(' ').map(str::parse).collect::<Result<Vec<_>, _>>()?;
            Ok(Commit { id: ids.remove(0), parents: ids })
        };
        listing.lines().map(commit).collect()
    }

    /// The commits that build on `older` and lead to `tip`, with `older` itself.
    pub fn descendants(
        self,
        older: &CommitId,
        tip: &CommitId,
    ) -> Result<HashSet<CommitId>, GitError> {
        let between = self.commits(&["--ancestry-path", &format!("{older}..{tip}")])?;
        Ok(between.into_iter().map(|commit| commit.id).chain([older.clone()]).collect())
    }

    /// `None` where `HEAD` is detached.
    pub fn current_branch(self) -> Result<Option<BranchName>, GitError> {
        self.branch_behind("HEAD", "refs/heads/")
    }

    pub fn origins_default_branch(self) -> Result<Option<BranchName>, GitError> {
        self.branch_behind("refs/remotes/origin/HEAD", "refs/remotes/origin/")
    }

    fn branch_behind(self, link: &str, prefix: &str) -> Result<Option<BranchName>, GitError> {
        let target = self.find(&["symbolic-ref", "--quiet", link])?;
        Ok(target.and_then(|name| name.strip_prefix(prefix)?.parse().ok()))
    }

    /// Every branch that is here or on origin.
    pub fn branches(self) -> Result<HashMap<BranchName, Tips>, GitError> {
        let format = "--format=%(objectname) %(refname)";
        let listing = self.read(&["for-each-ref", format, "refs/heads", "refs/remotes/origin"])?;
        let mut branches: HashMap<_, Tips> = HashMap::default();
        for (id, name) in listing.lines().filter_map(|line| line.split_once(' ')) {
            let branch_below = |prefix| name.strip_prefix(prefix)?.parse().ok();
            if let Some(branch) = branch_below("refs/heads/") {
                branches.entry(branch).or_default().local = Some(id.parse()?);
            } else if let Some(branch) = branch_below("refs/remotes/origin/") {
                branches.entry(branch).or_default().origin = Some(id.parse()?);
            }
        }
        Ok(branches)
    }

    /// The tips that are not behind the other: two if they have diverged, the local one first.
    pub fn leading(self, tips: &Tips) -> Result<Vec<CommitId>, GitError> {
        Ok(match (&tips.local, &tips.origin) {
            (Some(local), Some(origin)) if self.descends(local, origin)? => vec![local.clone()],
            (Some(local), Some(origin)) if self.descends(origin, local)? => vec![origin.clone()],
            _ => tips.iter().cloned().collect(),
        })
    }

    /// `None` if the commit has no such file.
    pub fn file_in(self, commit: &CommitId, path: &str) -> Result<Option<Vec<u8>>, GitError> {
        let blob = self.find(&["rev-parse", "--verify", "--quiet", &format!("{commit}:{path}")])?;
        blob.map(|blob| self.output(&["cat-file", "blob", &blob])).transpose()
    }

    /// Brings our knowledge of some of origin's branches up to date. Without an origin there is
    /// nothing to do. It asks for no password, and gives up on an origin that is silent.
    pub fn fetch(self, branches: &[&BranchName], options: &[&str]) -> Result<(), GitError> {
        if self.find(&["config", "--get", "remote.origin.url"])?.is_none() {
            return Ok(());
        }
        let mut fetch = self.command();
        // A branch that origin has deleted keeps its last known tip, which may void a verdict.
        fetch.args(["fetch", "--progress", "--no-prune", "--no-tags", "--no-auto-gc"]);
        fetch
            .args(["--no-recurse-submodules", "--no-write-fetch-head"])
            .args(options)
            .arg("origin");
        for branch in branches {
            // With a pattern, a branch that origin lacks is no error.
            fetch.arg(format!("+refs/heads/{branch}*:refs/remotes/origin/{branch}*"));
        }
        match transfer(fetch, &TransferOptions::default())? {
            Transfer::Done { .. } => Ok(()),
            Transfer::Failed { cause } | Transfer::Stalled { cause } => {
                Err(GitError::failed(&["fetch"], cause.as_bytes()))
            }
        }
    }
}
