//! One board's directory.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{DirEntryExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rustix::fs::{Mode, OFlags};
use serde::{Deserialize, Serialize};

use super::{ArchiveError, entries};
use crate::article::{Article, MAX_ARTICLE_BYTES, NotMail};
use crate::durable::{Access, sync_dir};
use crate::names::{BoardName, ProjectKey};

/// Other programs may deliver more than we would post, up to what mail servers take.
const MAX_FILE_BYTES: u64 = 4 * MAX_ARTICLE_BYTES as u64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Maildir {
    pub path: PathBuf,
    pub key: ProjectKey,
    pub board: BoardName,
}

/// A directory that holds articles. Mail clients move them from `new` to `cur`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Folder {
    New,
    Cur,
}

impl Folder {
    /// In the order that articles move, so that a listing meets a moving one at least once.
    pub const BOTH: [Self; 2] = [Self::New, Self::Cur];

    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Cur => "cur",
        }
    }
}

/// A name in a Maildir.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ArticleFile {
    name: Vec<u8>,
    pub folder: Folder,
    inode: u64,
}

impl ArticleFile {
    /// Changes when the file is renamed, or replaced by another of the same name.
    pub fn key(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64_with_seed(&self.name, self.inode << 1 | self.folder as u64)
    }

    /// Files lie on disk in roughly this order.
    pub fn inode(&self) -> u64 {
        self.inode
    }
}

/// Enough of a file's or directory's metadata to notice that it has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    inode: u64,
    len: u64,
    modified: (i64, i64),
    /// Unlike `modified`, no program can set this back.
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(found: &Metadata) -> Self {
        Self {
            inode: found.ino(),
            len: found.len(),
            modified: (found.mtime(), found.mtime_nsec()),
            changed: (found.ctime(), found.ctime_nsec()),
        }
    }

    /// Something absent has the default stamp.
    pub fn at(path: &Path) -> io::Result<Self> {
        match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            found => Ok(Self::of(&found?)),
        }
    }

    /// Whether a change after `now` must give another stamp. Within one tick of the file
    /// system's clock it need not.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        let now = now.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        [self.modified, self.changed].into_iter().all(|(seconds, nanos)| {
            // FAT counts in steps of two seconds; Linux's clock ticks at least every 10 ms.
            let tick = Duration::from_millis(if nanos == 0 { 2020 } else { 20 });
            now.abs_diff(Duration::new(seconds.max(0).unsigned_abs(), nanos as u32)) > tick
        })
    }
}

impl Maildir {
    pub fn new(path: PathBuf, key: ProjectKey, board: BoardName) -> Self {
        Self { path, key, board }
    }

    pub fn path_of(&self, file: &ArticleFile) -> PathBuf {
        self.path.join(file.folder.name()).join(OsStr::from_bytes(&file.name))
    }

    /// `tmp` comes last: notmuch indexes drafts in a `tmp` that lacks its two siblings.
    pub fn create(&self, root: &Path) -> Result<(), ArchiveError> {
        let folders = ["new", "cur", "tmp"].map(|name| self.path.join(name));
        if folders.iter().all(|folder| folder.is_dir()) {
            return Ok(());
        }
        let access = Access::below(root);
        folders
            .iter()
            .try_for_each(|folder| access.create_dirs(folder))
            .map_err(ArchiveError::writing(&self.path))
    }

    /// Returns once the article and its name are on disk. A failure leaves no draft.
    pub fn deliver(&self, root: &Path, mail: &[u8]) -> Result<ArticleFile, ArchiveError> {
        self.create(root)?;
        self.store(Access::below(root), mail).map_err(ArchiveError::writing(&self.path))
    }

    fn store(&self, access: Access, mail: &[u8]) -> io::Result<ArticleFile> {
        let to_io = |error: maildir::MaildirError| match error {
            maildir::MaildirError::Io(error) => error,
            other => io::Error::other(other),
        };
        let maildir = maildir::Maildir::from(self.path.clone());
        let mut draft = maildir.open_file_in_tmp().map_err(to_io)?;
        access.restrict_file(draft.path())?;
        let inode = fs::metadata(draft.path())?.ino();
        draft.write_all(mail)?;
        let name = maildir.move_tmp_to_new(draft).map_err(to_io)?;
        sync_dir(&self.path.join(Folder::New.name()))?;
        Ok(ArticleFile { name: name.into_bytes(), folder: Folder::New, inode })
    }

    pub fn stamps(&self) -> Result<[Stamp; 2], ArchiveError> {
        let [new, cur] = Folder::BOTH.map(|folder| {
            let path = self.path.join(folder.name());
            Stamp::at(&path).map_err(ArchiveError::reading(&path))
        });
        Ok([new?, cur?])
    }

    /// Every name counts, as in notmuch. The `maildir` crate would hide dotfiles and errors.
    pub fn list(
        &self,
    ) -> Result<impl Iterator<Item = Result<ArticleFile, ArchiveError>> + use<>, ArchiveError> {
        let [new, cur] = Folder::BOTH.map(|folder| {
            let file = move |entry: fs::DirEntry| ArticleFile {
                name: entry.file_name().into_vec(),
                folder,
                inode: entry.ino(),
            };
            Ok::<_, ArchiveError>(
                entries(&self.path.join(folder.name()))?.map(move |entry| entry.map(file)),
            )
        });
        Ok(new?.chain(cur?))
    }

    /// Files in `tmp` that have not been written to since `time`.
    pub fn drafts_before(&self, time: SystemTime) -> Result<Vec<PathBuf>, ArchiveError> {
        let mut drafts = Vec::new();
        for entry in entries(&self.path.join("tmp"))? {
            let entry = entry?;
            // One that is gone by now was delivered.
            if entry
                .metadata()
                .and_then(|found| found.modified())
                .is_ok_and(|written| written < time)
            {
                drafts.push(entry.path());
            }
        }
        drafts.sort();
        Ok(drafts)
    }
}

/// Why a name in a Maildir gave no article.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unreadable {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not a regular file")]
    NotAFile,
    #[error("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error(transparent)]
    NotMail(#[from] NotMail),
}

pub(crate) fn read_article(path: &Path) -> Result<Article, Unreadable> {
    // Without NONBLOCK, opening a stray FIFO would hang every search.
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::open(path, flags, Mode::empty()).map_err(io::Error::from)?);
    let found = file.metadata()?;
    if !found.is_file() {
        return Err(Unreadable::NotAFile);
    }
    if found.len() > MAX_FILE_BYTES {
        return Err(Unreadable::TooLarge);
    }
    let mut bytes = Vec::with_capacity(found.len() as usize);
    file.take(found.len()).read_to_end(&mut bytes)?;
    Ok(Article::parse(&bytes)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_settles_after_one_tick_of_its_clock() {
        let stamp = |nanos| Stamp { modified: (5, 0), changed: (100, nanos), ..Stamp::default() };
        let at = |millis| SystemTime::UNIX_EPOCH + Duration::from_millis(millis);
        assert!(!stamp(1).is_settled(at(100_010)));
        assert!(stamp(1).is_settled(at(100_030)));
        assert!(!stamp(0).is_settled(at(101_900)));
        assert!(stamp(0).is_settled(at(102_100)));
    }
}
