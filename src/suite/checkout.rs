//! Makes a whole checkout of one commit, in a repository of its own that borrows the user's
//! objects. The user's repository is not told of it, so a killed run leaves nothing there.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::run::{NoRun, Workspace};
use crate::archive::ArchiveError;
use crate::git::{CommitId, Git, GitError};

/// Settings of the user's that would leave files out, write to their repository or run their code.
const OVERRIDES: [&str; 9] = [
    "core.sparseCheckout=false",
    "index.sparse=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "submodule.recurse=false",
    "maintenance.auto=false",
    "gc.auto=0",
    "lfs.fetchexclude=",
    "lfs.fetchinclude=",
];

/// Settings that git commands in the setup and the tests need, and submodules.
const COPIED_SETTINGS: &str =
    r"^(filter|lfs|remote|url)\.|^core\.(autocrlf|eol)$|^submodule\..*\.url$";

const LFS_POINTER: &[u8] = b"version https://git-lfs";

pub(super) struct Checkout<'a> {
    workspace: &'a Workspace<'a>,
    pub tree: PathBuf,
    /// Every tracked file, those of submodules too.
    pub files: Vec<PathBuf>,
    /// Files that must not stay pointers to Git LFS.
    large_files: Vec<PathBuf>,
    /// Submodules that could not be fetched, with git's complaint.
    absent: Vec<(PathBuf, String)>,
}

impl<'a> Checkout<'a> {
    pub fn new(
        workspace: &'a Workspace<'a>,
        source: Git<'_>,
        commit: &CommitId,
    ) -> Result<Self, NoRun> {
        let tree = workspace.root.join("tree");
        let mut checkout = Self {
            workspace,
            tree: tree.clone(),
            files: Vec::new(),
            large_files: Vec::new(),
            absent: Vec::new(),
        };
        let git_dir = bytes_as_path(&source.output(&["rev-parse", "--absolute-git-dir"])?);
        checkout.fill(&tree, &git_dir, commit)?;
        Ok(checkout)
    }

    /// To be asked after the setup, which may have fetched what we could not.
    pub fn require_whole(&self) -> Result<(), NoRun> {
        let name = |path: &Path| path.strip_prefix(&self.tree).unwrap_or(path).to_owned();
        for (path, complaint) in &self.absent {
            if !fs::read_dir(path).into_iter().flatten().flatten().any(|e| e.file_name() != ".git")
            {
                return Err(NoRun::Unfit(format!(
                    "the submodule {:?} cannot be checked out ({complaint}): push its commit, or \
                     fetch it with git submodule update --init",
                    name(path)
                )));
            }
        }
        match self.large_files.iter().find(|path| is_lfs_pointer(path)) {
            None => Ok(()),
            Some(path) => Err(NoRun::Unfit(format!(
                "{:?} is only a pointer to Git LFS: install git-lfs and run git lfs install",
                name(path)
            ))),
        }
    }

    fn fill(&mut self, tree: &Path, git_dir: &Path, commit: &CommitId) -> Result<(), NoRun> {
        self.init(tree, git_dir, commit)?;
        // The user's own repository writes the files, since only it has the keys of its filters,
        // its store of large files, and the remote that a partial clone fetches from.
        let mut write = self.git(tree);
        write.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", tree);
        write.env("GIT_INDEX_FILE", tree.join(".git/index"));
        write.args(["read-tree", "--reset", "-u", commit.as_str()]);
        if let Some(complaint) = self.complaint_of(write)? {
            return Err(NoRun::Unfit(format!(
                "no whole checkout could be made ({complaint}): see that git can check out \
                 {commit:.12} here"
            )));
        }
        self.list_files(tree)?;

        let entries = Git(tree).output(&["ls-files", "-z", "--stage"])?;
        for entry in entries.split(|&byte| byte == 0) {
            let Some(link) = entry.strip_prefix(b"160000 ") else { continue };
            let mut parts = link.splitn(2, |&byte| byte == b'\t').map(String::from_utf8_lossy);
            if let (Some(facts), Some(path)) = (parts.next(), parts.next()) {
                let commit = facts.trim_end_matches(" 0").parse().map_err(GitError::from)?;
                self.fill_submodule(tree, git_dir, &path, &commit)?;
            }
        }
        Ok(())
    }

    fn list_files(&mut self, tree: &Path) -> Result<(), GitError> {
        self.files.extend(listed(tree, &[])?);
        self.large_files.extend(listed(tree, &["--", ":(attr:filter=lfs)"])?);
        Ok(())
    }

    fn init(&self, tree: &Path, git_dir: &Path, commit: &CommitId) -> Result<(), NoRun> {
        let ask = |args: &[&str]| in_git_dir(git_dir, args);
        let common = git_dir.join(bytes_as_path(&ask(&["rev-parse", "--git-common-dir"])?));
        let format = bytes_as_path(&ask(&["rev-parse", "--show-object-format"])?);
        let mut init = self.git(&self.workspace.root);
        init.env("GIT_DEFAULT_REF_FORMAT", "files").args(["init", "--quiet", "--template="]);
        init.arg("--object-format").arg(format).arg(tree);
        let done = init.output().map_err(GitError::from)?;
        if !done.status.success() {
            return Err(GitError::failed(&["init"], &done.stderr).into());
        }

        // Builds take their version from tags, and tests compare with branches.
        let format = "--format=%(objectname) %(refname)";
        let refs = ask(&["for-each-ref", format, "refs/heads", "refs/remotes", "refs/tags"])?;
        let own = tree.join(".git");
        let borrow = || -> io::Result<()> {
            let objects = common.join("objects");
            fs::write(own.join("objects/info/alternates"), objects.as_os_str().as_bytes())?;
            fs::write(own.join("packed-refs"), refs)?;
            fs::write(own.join("HEAD"), format!("{commit}\n"))?;
            fs::create_dir_all(own.join("info"))?;
            for name in ["shallow", "info/attributes"] {
                if common.join(name).exists() {
                    fs::copy(common.join(name), own.join(name))?;
                }
            }
            // git-crypt keeps its keys there, and `git status` in a test needs them.
            if common.join("git-crypt").exists() {
                symlink(common.join("git-crypt"), own.join("git-crypt"))?;
            }
            Ok(())
        };
        borrow().map_err(ArchiveError::writing(&own))?;

        let own = Git(tree);
        own.output(&["config", "core.hooksPath", ".git/hooks"])?;
        let settings = ask(&["config", "-z", "--local", "--includes", "--list"])?;
        let copied = super::pattern(COPIED_SETTINGS);
        for setting in String::from_utf8_lossy(&settings).split_terminator('\0') {
            let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
            if copied.is_match(key) {
                own.output(&["config", "--add", "--", key, value])?;
            }
        }
        Ok(())
    }

    /// From the user's copy if that has the commit, which needs no network.
    fn fill_submodule(
        &mut self,
        tree: &Path,
        git_dir: &Path,
        path: &str,
        commit: &CommitId,
    ) -> Result<(), NoRun> {
        let declared = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"\.path$"];
        let declared = Git(tree).find(&declared)?.unwrap_or_default();
        let name = declared.split('\0').find_map(|setting| {
            let key = setting.strip_suffix(path)?.strip_suffix(".path\n")?;
            key.strip_prefix("submodule.")
        });
        // A nested repository that was committed by accident is empty in every clone.
        let Some(name) = name else { return Ok(()) };

        let common = in_git_dir(git_dir, &["rev-parse", "--git-common-dir"])?;
        let common = git_dir.join(bytes_as_path(&common));
        let copies = [
            git_dir.join("modules").join(name),
            common.join("modules").join(name),
            common.with_file_name(path).join(".git"),
        ];
        let has_commit = |copy: &&PathBuf| {
            copy.is_dir() && in_git_dir(copy, &["cat-file", "-e", commit.as_str()]).is_ok()
        };
        if let Some(copy) = copies.iter().find(has_commit) {
            return self.fill(&tree.join(path), copy, commit);
        }
        let mut fetch = self.git(tree);
        fetch.args(["submodule", "--quiet", "update", "--init", "--recursive", "--", path]);
        match self.complaint_of(fetch)? {
            Some(complaint) => self.absent.push((tree.join(path), complaint)),
            None if tree.join(path).join(".git").exists() => self.list_files(&tree.join(path))?,
            None => {}
        }
        Ok(())
    }

    fn git(&self, directory: &Path) -> Command {
        let mut command = Git(directory).command();
        command.env("LC_ALL", "C").env("GIT_TERMINAL_PROMPT", "0");
        command.env_remove("GIT_LFS_SKIP_SMUDGE").env_remove("GIT_ATTR_SOURCE");
        for setting in OVERRIDES {
            command.args(["-c", setting]);
        }
        let hooks = self.workspace.root.join("no-hooks");
        command.arg("-c").arg(format!("core.hooksPath={}", hooks.display()));
        command
    }

    /// git exits 0 after it has failed to read a file or to run a filter, so its words count too.
    fn complaint_of(&self, command: Command) -> Result<Option<String>, NoRun> {
        let (code, done) = self.workspace.execute(command)?;
        let has_failed = code != 0 || done.output.lines().any(|line| line.starts_with("error: "));
        Ok(has_failed.then(|| done.ending(3, 600).replace('\n', "; ")))
    }
}

/// What `git ls-files` lists in a checkout, as whole paths.
pub(super) fn listed(tree: &Path, args: &[&str]) -> Result<Vec<PathBuf>, GitError> {
    let command = ["-c", "core.fsmonitor=false", "ls-files", "-z"];
    let listing = Git(tree).output(&[&command, args].concat())?;
    let names = listing.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    Ok(names.map(|name| tree.join(OsStr::from_bytes(name))).collect())
}

/// Named outright, a repository is opened whatever has become of its work tree.
fn in_git_dir(git_dir: &Path, args: &[&str]) -> Result<Vec<u8>, GitError> {
    let mut command = Git(git_dir).command();
    let done = command.env("GIT_DIR", git_dir).env("GIT_WORK_TREE", ".").args(args).output()?;
    if done.status.success() { Ok(done.stdout) } else { Err(GitError::failed(args, &done.stderr)) }
}

fn bytes_as_path(line: &[u8]) -> PathBuf {
    OsStr::from_bytes(line.strip_suffix(b"\n").unwrap_or(line)).into()
}

fn is_lfs_pointer(path: &Path) -> bool {
    let mut start = [0; LFS_POINTER.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == LFS_POINTER
}
