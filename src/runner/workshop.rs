//! The runner's own directory: its lock, its worktrees and what its agents write.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use uuid::Uuid;
use xxhash_rust::xxh3::xxh3_64;

use super::base::Baseline;
use super::{RunError, Runner};
use crate::archive::ArchiveError;
use crate::durable::{Access, create_private_dirs, remove_all, replace_durably, try_lock};
use crate::git::{BranchName, CommitId, Git, GitError};
use crate::process::{GRACE, deadline_in, poll};
use crate::secrets::redact;
use crate::tasks::TaskBoard;

/// How long a run waits for a git that an earlier one left, and the least that any git is given.
const ORPHANS_LIMIT: Duration = Duration::from_secs(60);

pub(super) struct Workshop {
    /// The same for every run in one repository on one machine.
    pub id: String,
    pub target: BranchName,
    /// Whether work is for pull requests, and so starts from what origin has.
    pub pushes: bool,
    /// The latest run of the tests on the target.
    pub baseline: Mutex<Option<Baseline>>,
    /// Beside the journal, since worktrees hold work that is nowhere else.
    pub directory: PathBuf,
    pub repository: PathBuf,
    /// Handed to each git that changes something, so that the next run waits for one that outlives
    /// us.
    git_lock: Mutex<File>,
    merging: Mutex<()>,
    timeout: Duration,
    interrupted: Arc<AtomicBool>,
    _lock: File,
}

fn home(tasks: &TaskBoard) -> PathBuf {
    tasks.journal_path().with_file_name("runner")
}

impl Workshop {
    /// `None` before the first run.
    pub fn known_id(tasks: &TaskBoard) -> Result<Option<String>, RunError> {
        // Clones of one origin share a board, and not their branches.
        let repository = tasks.project().main_work_tree().unwrap_or(tasks.checkout()?);
        let machine = fs::read(home(tasks).join("machine")).ok();
        Ok(machine.map(|machine| {
            format!("{:016x}", xxh3_64(&[&machine, repository.as_os_str().as_bytes()].concat()))
        }))
    }

    pub fn open(runner: &Runner, target: BranchName) -> Result<Self, RunError> {
        let tasks = &runner.tasks;
        let home = home(tasks);
        let create = |name: &str| {
            create_private_dirs(&home)
                .and_then(|()| File::create(home.join(name)))
                .map_err(ArchiveError::writing(&home))
        };
        let (lock, git_lock) = (create("lock")?, create("git-lock")?);
        if !try_lock(&lock).map_err(ArchiveError::writing(&home))? {
            return Err(RunError::Locked);
        }
        crate::suite::sweep(&runner.temp_dir);
        let start = Instant::now();
        poll(
            || Ok(try_lock(&git_lock)?.then_some(())),
            || start.elapsed() > ORPHANS_LIMIT || runner.is_interrupted(),
        )
        .map_err(ArchiveError::writing(&home))?
        .ok_or(RunError::Locked)?;
        if Self::known_id(tasks)?.is_none() {
            replace_durably(
                &home.join("machine"),
                Uuid::new_v4().to_string().as_bytes(),
                Access::Owner,
            )
            .map_err(ArchiveError::writing(&home))?;
        }
        let id = Self::known_id(tasks)?.unwrap_or_default();
        let directory = home.join(&id);
        create_private_dirs(&directory).map_err(ArchiveError::writing(&directory))?;
        Ok(Self {
            id,
            target,
            pushes: runner.pushes,
            baseline: Mutex::default(),
            directory,
            repository: tasks.checkout()?.to_owned(),
            git_lock: git_lock.into(),
            merging: Mutex::default(),
            timeout: runner.timeout,
            interrupted: runner.interrupted.clone(),
            _lock: lock,
        })
    }

    /// Where a local branch stands.
    pub fn branch_tip(&self, branch: &str) -> Result<Option<CommitId>, GitError> {
        Git(&self.repository).resolve(&format!("refs/heads/{branch}"))
    }

    /// Merges are made one at a time, each on the result of the last.
    pub fn merge_turn(&self) -> MutexGuard<'_, ()> {
        self.merging.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where a ticket's agents put their documents, and we their output.
    pub fn worklog(&self, slug: &str) -> PathBuf {
        self.directory.join("worklogs").join(slug)
    }

    /// Lets git finish even if we are killed, and gives it a moment if we are interrupted: a
    /// checkout that is half updated is no state to leave. Gives what it said, if it failed.
    pub fn change(&self, directory: &Path, args: &[&str]) -> Result<Result<(), String>, GitError> {
        let lock = self.git_lock.lock().unwrap_or_else(PoisonError::into_inner);
        // A pipe would close with us, and git would die at its next word.
        let log = self.directory.join("git.log");
        let (mut git, output) = (Git(directory).command(), File::create(&log)?);
        git.args(args)
            .process_group(0)
            .stdin(lock.try_clone()?)
            .stdout(output.try_clone()?)
            .stderr(output);
        let (mut child, deadline) = (git.spawn()?, deadline_in(self.timeout.max(ORPHANS_LIMIT)));
        let mut status = poll(
            || child.try_wait(),
            || Instant::now() > deadline || self.interrupted.load(Ordering::Relaxed),
        )?;
        if status.is_none() {
            let told = Instant::now();
            status = poll(|| child.try_wait(), || told.elapsed() > GRACE)?;
        }
        Ok(match status {
            Some(status) if status.success() => Ok(()),
            Some(_) => Err(String::from_utf8_lossy(&fs::read(log)?).trim().to_owned()),
            None => {
                let _ = kill_process_group(Pid::from_child(&child), Signal::TERM);
                child.kill().and_then(|()| child.wait())?;
                Err(format!("git {} did not finish; does a hook hang?", args[0]))
            }
        })
    }

    /// One that an agent wrote, with secrets masked.
    pub fn document(&self, slug: &str, name: &str) -> Option<String> {
        // A link would let an agent have us copy what its sandbox keeps from it.
        let path = Some(self.worklog(slug).join(name))
            .filter(|path| path.symlink_metadata().is_ok_and(|found| found.is_file()))?;
        Some(redact(&String::from_utf8_lossy(&fs::read(path).ok()?)))
    }

    /// Clears the way for one that a command is about to write.
    pub fn remove_document(&self, slug: &str, name: &str) -> Result<(), RunError> {
        let path = self.worklog(slug).join(name);
        Ok(remove_all(&path).map_err(ArchiveError::writing(&path))?)
    }
}
