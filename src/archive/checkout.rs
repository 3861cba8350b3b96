//! Which project a working directory belongs to. No git process is run.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use crc::{CRC_32_CKSUM, Crc};

use super::places::names_in;
use super::{ArchiveError, Places};
use crate::durable::{Access, sync_dir};
use crate::names::{InvalidName, ProjectKey};

/// A project's key, with the other keys under which its articles may lie.
#[derive(Clone, Debug)]
pub struct Project {
    key: ProjectKey,
    /// The key that the shell scripts use for any origin but GitHub, and we without one.
    local_key: Option<ProjectKey>,
    /// Names the repository itself, whatever becomes of its origin or its path.
    checkout: Option<String>,
    work_tree: Option<PathBuf>,
    main_work_tree: Option<PathBuf>,
}

impl From<ProjectKey> for Project {
    fn from(key: ProjectKey) -> Self {
        Self { key, local_key: None, checkout: None, work_tree: None, main_work_tree: None }
    }
}

impl Project {
    /// The project of the git repository around `directory`. All its worktrees agree.
    pub fn discover(directory: &Path) -> Result<Self, ArchiveError> {
        let (repository, _) = gix_discover::upwards(directory)
            .map_err(|_| ArchiveError::NoRepository(directory.to_owned()))?;
        let (git_dir, work_tree) = repository.into_repository_and_work_tree_directories();
        let common_dir = common_dir(&git_dir).map_err(ArchiveError::reading(&git_dir))?;
        let local_key = local_key(&common_dir)?;
        let key = origin(&common_dir)?
            .as_ref()
            .and_then(key_of_url)
            .transpose()?
            .unwrap_or_else(|| local_key.clone());

        let found = fs::metadata(&common_dir).map_err(ArchiveError::reading(&common_dir))?;
        // Inodes are reused, so a new clone differs from a deleted one only by its birth time.
        let born =
            found.created().ok().and_then(|time| time.duration_since(SystemTime::UNIX_EPOCH).ok());
        let checkout = format!(
            "{}-{}",
            found.ino(),
            born.map_or_else(|| local_key.to_string(), |born| born.as_nanos().to_string())
        );
        let work_tree = work_tree.and_then(|top| top.canonicalize().ok());
        let main_work_tree = common_dir
            .parent()
            .filter(|_| common_dir.ends_with(".git"))
            .map(Path::to_owned)
            .or(work_tree.clone());
        Ok(Self {
            key,
            local_key: Some(local_key),
            checkout: Some(checkout),
            work_tree,
            main_work_tree,
        })
    }

    /// The key under which new threads are posted.
    pub fn key(&self) -> &ProjectKey {
        &self.key
    }

    /// Whether its key comes from its path, for want of an origin on a host.
    pub(crate) fn has_local_key(&self) -> bool {
        self.local_key.as_ref() == Some(&self.key)
    }

    /// The same checkout under a key that its user chose, and no other.
    pub fn with_key(self, key: ProjectKey) -> Self {
        Self { key, local_key: None, checkout: None, ..self }
    }

    /// The top of the work tree in which it was discovered.
    pub fn work_tree(&self) -> Option<&Path> {
        self.work_tree.as_deref()
    }

    /// The top of the repository's first work tree, which differs from a linked one.
    pub fn main_work_tree(&self) -> Option<&Path> {
        self.main_work_tree.as_deref()
    }

    /// The present key first, then those that this checkout has had.
    pub(crate) fn keys(&self, places: &Places) -> Result<Vec<ProjectKey>, ArchiveError> {
        let mut former = match self.record(places) {
            Some(record) => names_in(&record, |_| true)?,
            None => Vec::new(),
        };
        former.extend(self.local_key.clone().filter(|key| !former.contains(key)));
        former.retain(|key| *key != self.key);
        Ok([vec![self.key.clone()], former].concat())
    }

    /// Notes that this checkout has written under its present key.
    pub(crate) fn remember(&self, places: &Places) -> io::Result<()> {
        let Some(record) =
            self.record(places).filter(|record| !record.join(self.key.as_str()).exists())
        else {
            return Ok(());
        };
        let marker = record.join(self.key.as_str());
        Access::Owner.create_dirs(&record)?;
        fs::write(&marker, "")?;
        Access::Owner.restrict_file(&marker)?;
        sync_dir(&record)
    }

    /// No project key holds an `@`, so this cannot meet a project's own directory.
    fn record(&self, places: &Places) -> Option<PathBuf> {
        Some(places.tasks().join("@checkouts").join(self.checkout.as_ref()?))
    }
}

fn common_dir(git_dir: &Path) -> io::Result<PathBuf> {
    let shared = gix_discover::path::from_plain_file(&git_dir.join("commondir")).transpose()?;
    git_dir.join(shared.unwrap_or_default()).canonicalize()
}

fn origin(common_dir: &Path) -> Result<Option<gix_url::Url>, ArchiveError> {
    let path = common_dir.join("config");
    let config =
        gix_config::File::from_path_no_includes(path.clone(), gix_config::Source::Local)
            .map_err(|error| ArchiveError::reading(&path)(io::Error::other(error.to_string())))?;
    // Of several, git fetches from the first.
    let url = config.strings("remote.origin.url").and_then(|urls| urls.into_iter().next());
    let Some(url) = url else { return Ok(None) };
    let parsed = gix_url::parse(&url).ok();
    // Only an alias such as `gh:owner/repo` is expanded. A rule that sends a real host to a
    // mirror differs between machines, and must not change the key.
    if parsed.as_ref().and_then(|url| url.host()).is_some_and(|host| !host.contains('.')) {
        return Ok(expand_alias(common_dir, &url).or(parsed));
    }
    Ok(parsed)
}

/// Applies the longest `url.BASE.insteadOf` that fits.
fn expand_alias(common_dir: &Path, url: &[u8]) -> Option<gix_url::Url> {
    let config = gix_config::File::from_git_dir(common_dir.to_owned()).ok()?;
    let rules = config.sections_by_name("url")?.flat_map(|section| {
        let base = section.header().subsection_name().map(|base| base.to_vec()).unwrap_or_default();
        section.values("insteadOf").into_iter().map(move |alias| (alias, base.clone()))
    });
    let (alias, base) =
        rules.filter(|(alias, _)| url.starts_with(alias)).max_by_key(|(alias, _)| alias.len())?;
    gix_url::parse(&*[&base, &url[alias.len()..]].concat()).ok()
}

/// A path on this machine has no host, and says no more than the checkout's own does.
fn key_of_url(url: &gix_url::Url) -> Option<Result<ProjectKey, InvalidName>> {
    let location = format!("{}/{}", url.host()?, url.path).to_lowercase();
    let location = location.trim_end_matches('/');
    Some(ProjectKey::derive(location.strip_suffix(".git").unwrap_or(location)))
}

fn local_key(common_dir: &Path) -> Result<ProjectKey, InvalidName> {
    let holder = common_dir.parent().and_then(Path::file_name).unwrap_or_default();
    ProjectKey::derive(&format!(
        "{}-{}",
        holder.to_string_lossy(),
        cksum(common_dir.as_os_str().as_bytes())
    ))
}

/// POSIX `cksum`: the CRC of the data and then its length, low byte first.
fn cksum(data: &[u8]) -> u32 {
    const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_CKSUM);
    let length = data.len().to_le_bytes();
    let significant = length.len() - data.len().leading_zeros() as usize / 8;
    CRC.checksum(&[data, &length[..significant]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(url: &str) -> Option<String> {
        key_of_url(&gix_url::parse(url).unwrap()).map(|key| key.unwrap().to_string())
    }

    #[test]
    fn every_spelling_of_an_origin_gives_one_key() {
        for url in [
            "git@github.com:Owner/Repo.git",
            "ssh://git@github.com:22/owner/repo",
            "git://github.com/owner/repo.git/",
            "https://user:pw@GitHub.com/owner/repo.git",
            "http://github.com/owner--repo",
        ] {
            assert_eq!(key(url).unwrap(), "github.com-owner-repo", "{url}");
        }
        assert_eq!(key("https://git.example.org:8443/a/b/c.d").unwrap(), "git.example.org-a-b-c.d");
        assert_eq!((key("/srv/repo.git"), key("file:///srv/repo.git")), (None, None));
    }
}
