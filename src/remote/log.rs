//! The remote's log, through a local copy that one process uses at a time.

use std::fmt::Display;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{io, thread};

use fs2::FileExt;
use uuid::Uuid;

use super::git::{Failed, Manner, transfer};
use super::objects::{Blobs, Draft};
use super::{Oid, Remote, RemoteError, RemoteUrl};
use crate::archive::{ArchiveError, Places, Project};
use crate::durable::create_private_dirs;
use crate::git::{Git, NoGit};
use crate::process::poll;

const REPOSITORY: &str = "log.git";
/// Each lost race means that another machine has won, so only a crowd gets this far.
const MAX_RACES: u32 = 40;
/// A push can also fail just before the one that beat it becomes visible.
const MAX_REJECTIONS: u32 = 3;

pub(crate) struct Log {
    url: RemoteUrl,
    /// Outside `refs/heads`, so that no clone fetches it and no CI is started.
    namespace: String,
    directory: PathBuf,
    pub manner: Manner,
    /// As of the last fetch or push. `None` while the remote has nothing.
    tip: Option<Oid>,
    races: u32,
    _lock: File,
}

/// A file that a commit added.
pub(crate) struct Entry {
    pub path: String,
    /// `None` for a link or a submodule.
    pub blob: Option<Oid>,
}

/// What the log has gained since some commit.
#[derive(Default)]
pub(crate) struct News {
    pub entries: Vec<Entry>,
    /// That commit is not in the log, as after a restore from backup, and this is all of it.
    pub is_everything: bool,
}

#[derive(PartialEq, Eq)]
pub(crate) enum Pushed {
    Accepted,
    /// Another push came first, and has been fetched.
    Outrun,
}

impl Log {
    /// Waits for other users of the local copy, for at most `patience` if that is given.
    pub fn lock(
        remote: &Remote,
        places: &Places,
        project: &Project,
        patience: Option<Duration>,
    ) -> Result<Self, RemoteError> {
        let name = remote.name_for(project);
        let directory =
            Remote { name: Some(name.clone()), ..remote.clone() }.directory(places, project);
        let lock = Self::lock_file(&directory, "lock")?;
        let start = Instant::now();
        let is_late = || patience.is_some_and(|patience| start.elapsed() > patience);
        let locked = poll(|| Ok(FileExt::try_lock_exclusive(&lock).ok()), is_late)
            .map_err(ArchiveError::writing(&directory))?;
        locked.ok_or(RemoteError::Busy(patience.unwrap_or_default()))?;
        // A dot is the one character of a key that git forbids in some places.
        let name = name.as_str();
        let is_plain = !(name.starts_with('.') || name.contains("..") || name.ends_with(".lock"));
        let namespace = format!(
            "refs/dev-board/{}",
            if is_plain { name.to_owned() } else { name.replace('.', "+") }
        );
        Ok(Self {
            url: remote.url.clone(),
            namespace,
            directory,
            manner: Manner::default(),
            tip: None,
            races: 0,
            _lock: lock,
        })
    }

    pub fn lock_file(directory: &Path, name: &str) -> Result<File, ArchiveError> {
        let file = create_private_dirs(directory).and_then(|()| File::create(directory.join(name)));
        file.map_err(ArchiveError::writing(directory))
    }

    pub fn exists_in(directory: &Path) -> bool {
        directory.join(REPOSITORY).exists()
    }

    /// For what its users remember of the log.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    pub fn tip(&self) -> Option<Oid> {
        self.tip
    }

    fn repository(&self) -> PathBuf {
        self.directory.join(REPOSITORY)
    }

    fn git(&self) -> Command {
        let mut command = Git(&self.directory).command();
        command.arg("--git-dir").arg(self.repository());
        command
    }

    /// The output of a command that needs no network.
    fn ask(&self, args: &[&str]) -> Result<Option<Vec<u8>>, RemoteError> {
        let done = self.git().args(args).output().map_err(NoGit::from)?;
        Ok(done.status.success().then_some(done.stdout))
    }

    /// The next fetch starts afresh.
    fn discard(&self, cause: impl Display) -> RemoteError {
        let _ = fs::remove_dir_all(self.repository());
        RemoteError::Damaged(cause.to_string())
    }

    fn prepare(&self) -> Result<(), RemoteError> {
        let repository = self.repository();
        if repository.exists() {
            // Only a killed git can have left these.
            for stale in ["packed-refs.lock", "refs/draft.lock", "refs/seen/log.lock"] {
                let _ = fs::remove_file(repository.join(stale));
            }
            return Ok(());
        }
        let draft = tempfile::tempdir_in(&self.directory)
            .map_err(ArchiveError::writing(&self.directory))?;
        let made = Git(draft.path()).run(&[
            "init",
            "--bare",
            "--quiet",
            "--template=",
            "--object-format=sha1",
        ]);
        made?.map_err(|cause| NoGit::from(io::Error::other(cause)))?;
        Ok(fs::rename(draft.path(), &repository).map_err(ArchiveError::writing(&repository))?)
    }

    pub fn fetch(&mut self) -> Result<(), RemoteError> {
        let attempt = || {
            self.prepare()?;
            let mut fetch = self.git();
            // With a pattern, a ref that does not exist yet is no error.
            fetch.args([
                "fetch",
                "--progress",
                "--prune",
                "--no-tags",
                "--no-auto-gc",
                "--",
                self.url.as_str(),
            ]);
            fetch.arg(format!("+{}/*:refs/seen/*", self.namespace));
            Ok::<_, RemoteError>(transfer(fetch, &self.manner)?)
        };
        let mut outcome = attempt()?;
        if outcome.is_err()
            && self.ask(&["rev-list", "--objects", "--quiet", "--max-count=2", "--all"])?.is_none()
        {
            self.discard("");
            outcome = attempt()?;
        }
        outcome.map_err(|Failed { cause, .. }| RemoteError::Unreachable {
            url: self.url.clone(),
            cause: self.url.mask(&cause),
        })?;
        let tip = self.ask(&["for-each-ref", "--format=%(objectname)", "refs/seen/log"])?;
        self.tip =
            String::from_utf8_lossy(&tip.ok_or_else(|| self.discard("its refs cannot be read"))?)
                .parse()
                .ok();
        Ok(())
    }

    fn holds(&self, commit: Oid) -> Result<bool, RemoteError> {
        let Some(tip) = self.tip else { return Ok(false) };
        Ok(tip == commit
            || self
                .ask(&["merge-base", "--is-ancestor", &commit.to_string(), &tip.to_string()])?
                .is_some())
    }

    /// What was added after `known` at the paths that `pathspec` matches, oldest first.
    pub fn since(&self, known: Option<Oid>, pathspec: &str) -> Result<News, RemoteError> {
        let is_everything = !known.map_or(Ok(false), |known| self.holds(known))?;
        let range = match (known.filter(|_| !is_everything), self.tip) {
            (known, Some(tip)) if known != Some(tip) => {
                known.map_or(tip.to_string(), |known| format!("{known}..{tip}"))
            }
            _ => return Ok(News { entries: Vec::new(), is_everything }),
        };
        // Every option that the user's configuration could change is given.
        let options = "log --reverse --first-parent -m --root --raw --no-abbrev --no-renames --no-follow \
            --no-show-signature --no-color --diff-filter=AMT --format= -z";
        let args: Vec<_> = options.split(' ').chain([range.as_str(), "--", pathspec]).collect();
        let listing = self.ask(&args)?.ok_or_else(|| self.discard("its history cannot be read"))?;
        let (mut fields, mut entries) =
            (listing.split(|&byte| byte == 0).map(String::from_utf8_lossy), Vec::new());
        while let (Some(change), Some(path)) = (fields.next(), fields.next()) {
            let blob = match change.split(' ').collect::<Vec<_>>()[..] {
                [_, "100644", _, blob, _] => blob.parse().ok(),
                _ => None,
            };
            entries.push(Entry { path: path.into_owned(), blob });
        }
        Ok(News { entries, is_everything })
    }

    /// Visits blobs in the order given. One that is larger than `most_bytes` is `None`.
    pub fn read<T, E: From<RemoteError>>(
        &self,
        wanted: &[(T, Oid)],
        most_bytes: u64,
        mut visit: impl FnMut(&(T, Oid), Option<Vec<u8>>) -> Result<(), E>,
    ) -> Result<(), E> {
        if wanted.is_empty() {
            return Ok(());
        }
        let mut blobs = Blobs::start(self.git(), wanted.iter().map(|(_, blob)| *blob), most_bytes)
            .map_err(|error| RemoteError::Git(error.into()))?;
        wanted
            .iter()
            .try_for_each(|item| visit(item, blobs.read().map_err(|error| self.discard(error))?))
    }

    /// Adds a commit if the remote has had no other since the last fetch. Nothing is ever forced.
    pub fn push(
        &mut self,
        fill: impl FnOnce(&mut Draft) -> io::Result<()>,
    ) -> Result<Pushed, RemoteError> {
        let (parent, mut draft) =
            (self.tip, Draft::start(self.git(), self.tip).map_err(NoGit::from)?);
        let commit =
            fill(&mut draft).and_then(|()| draft.finish()).map_err(|error| self.discard(error))?;
        for attempt in 1.. {
            let mut push = self.git();
            // Looking for deltas would take most of the time of a large push.
            push.args([
                "-c",
                "pack.window=0",
                "push",
                "--progress",
                "--",
                self.url.as_str(),
                &format!("{commit}:{}/log", self.namespace),
            ]);
            let Err(Failed { cause, is_stalled }) = transfer(push, &self.manner)? else {
                self.tip = Some(commit);
                break;
            };
            self.back_off(attempt);
            // It may have arrived, and only the answer been lost.
            self.fetch().map_err(|error| RemoteError::Unconfirmed(error.into()))?;
            if self.holds(commit)? {
                break;
            }
            if self.tip != parent {
                self.races += 1;
                return if self.races < MAX_RACES {
                    Ok(Pushed::Outrun)
                } else {
                    Err(RemoteError::Contended)
                };
            }
            if is_stalled || attempt == MAX_REJECTIONS {
                let rejected =
                    RemoteError::Rejected { url: self.url.clone(), cause: self.url.mask(&cause) };
                return Err(if is_stalled {
                    RemoteError::Unconfirmed(rejected.into())
                } else {
                    rejected
                });
            }
        }
        Ok(Pushed::Accepted)
    }

    /// For a random time, so that machines which met once do not meet again.
    fn back_off(&self, attempt: u32) {
        let most = 20 * u128::from(attempt * attempt + self.races.min(20));
        thread::sleep(Duration::from_millis((Uuid::new_v4().as_u128() % most) as u64));
    }

    /// Lets git pack the copy. Even asking costs a process, so it is done for one commit in 256.
    pub fn tidy(&self) {
        if self.tip.is_some_and(|tip| tip.to_string().starts_with("00")) {
            let _ = self.ask(&[
                "-c",
                "gc.auto=500",
                "-c",
                "gc.autoDetach=false",
                "gc",
                "--auto",
                "--quiet",
            ]);
        }
    }
}
