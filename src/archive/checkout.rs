//! The repository around a working directory. No git process is run.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io};

use crc::{CRC_32_CKSUM, Crc};
use gix_discover::path::from_plain_file;

use super::identity::Identity;
use super::{ArchiveError, WorkTree, origin};
use crate::durable::{Access, replace_durably};
use crate::names::ProjectKey;

/// In the git directory, so that it goes with a copy and is absent from a new repository.
const ADDRESS_FILE: &str = "dev-board-id";

#[derive(Clone, Debug)]
pub(super) struct Checkout {
    /// Names this git directory, whatever becomes of its origin or its path.
    pub id: String,
    /// Its origin, if that is on a host.
    pub origin: Option<Identity>,
    /// The repository without one. The shell scripts use its key for any origin but GitHub.
    pub local: Identity,
    pub work_tree: Option<WorkTree>,
    pub main_work_tree: Option<PathBuf>,
    /// Where git can be run.
    pub git_directory: Option<PathBuf>,
    /// Its remote `upstream`, and its origin if that is a path on this machine.
    pub upstream_urls: Vec<gix_url::Url>,
    pub common_dir: PathBuf,
}

impl Checkout {
    pub fn discover(directory: &Path) -> Result<Self, ArchiveError> {
        let git = gix_discover::upwards(directory)
            .ok()
            .map(|(repository, _)| repository.into_repository_and_work_tree_directories());
        let git_top = git.as_ref().and_then(|(_, top)| top.as_ref()?.canonicalize().ok());
        let jj = jj_workspace(directory, git_top.as_deref())?;
        let git_dir = match (&jj, git) {
            (Some(workspace), _) => workspace.git_dir.clone(),
            (None, Some((git_dir, _))) => git_dir,
            (None, None) => return Err(ArchiveError::NoRepository(directory.to_owned())),
        };
        let common_dir = common_dir(&git_dir).map_err(ArchiveError::reading(&git_dir))?;
        let beside_git = common_dir.parent().filter(|_| common_dir.ends_with(".git"));
        let (work_tree, main_work_tree, git_directory, holder) = match &jj {
            Some(JjWorkspace { top, main, .. }) => {
                let main = beside_git.unwrap_or(main);
                (Some(&**top), Some(main), beside_git.or(Some(&common_dir)), Some(main))
            }
            None => {
                let top = git_top.as_deref();
                (top, beside_git.or(top), top, common_dir.parent())
            }
        };

        let holder = holder.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let path_sum = cksum(common_dir.as_os_str().as_bytes());
        let key = ProjectKey::derive(&format!("{holder}-{path_sum}"))?;
        let id = directory_id(&common_dir, &key)?;
        let config = read_config(&common_dir)?;
        let url = remote_url(&config, "origin", &common_dir);
        let mut upstream_urls = Vec::from_iter(remote_url(&config, "upstream", &common_dir));
        upstream_urls.extend(url.clone().filter(|url| url.host().is_none()));
        let origin = match &url {
            Some(url) => origin::identify(url, env::home_dir().as_deref())?,
            None => None,
        };
        let address = match (fs::read_to_string(common_dir.join(ADDRESS_FILE)), url) {
            (Ok(kept), _) => kept.trim().to_owned(),
            // Cloning the same directory to the same place again gives the same repository.
            (_, Some(url)) if origin.is_none() => format!("{key}, a clone of {}", url.path),
            _ => format!("the local repository {id}"),
        };
        let is_sha256 = config.string("extensions.objectFormat").is_some_and(|it| it == "sha256");
        let work_tree = work_tree.map(|top| WorkTree {
            top: top.to_owned(),
            directory: directory.canonicalize().unwrap_or_else(|_| top.to_owned()),
            git_dir: std::path::absolute(&git_dir).unwrap_or(git_dir),
            common_dir: common_dir.clone(),
            is_jj: jj.is_some(),
            hash_len: if is_sha256 { 32 } else { 20 },
        });
        Ok(Self {
            id,
            origin,
            local: Identity { address, key, earlier_keys: Vec::new(), is_lossy: false },
            work_tree,
            main_work_tree: main_work_tree.map(Path::to_owned),
            git_directory: git_directory.map(Path::to_owned),
            upstream_urls,
            common_dir,
        })
    }

    pub fn identity(&self) -> &Identity {
        self.origin.as_ref().unwrap_or(&self.local)
    }

    /// Lets a repository without an origin be recognised after it is copied or restored.
    pub fn keep_local_address(&self) -> io::Result<()> {
        let path = self.common_dir.join(ADDRESS_FILE);
        if path.exists() {
            return Ok(());
        }
        replace_durably(&path, self.local.address.as_bytes(), Access::below(&self.common_dir))
    }
}

/// Inodes are reused, so a new clone differs from a deleted one only by its birth time.
fn directory_id(common_dir: &Path, local_key: &ProjectKey) -> Result<String, ArchiveError> {
    let found = fs::metadata(common_dir).map_err(ArchiveError::reading(common_dir))?;
    Ok(match found.created().map(|time| time.duration_since(SystemTime::UNIX_EPOCH)) {
        Ok(Ok(born)) => format!("{}-{}", found.ino(), born.as_nanos()),
        _ => format!("{}-{local_key}", found.ino()),
    })
}

struct JjWorkspace {
    top: PathBuf,
    /// The workspace that holds the repository.
    main: PathBuf,
    git_dir: PathBuf,
}

/// The nearest one, if it is nearer than git's own work tree.
fn jj_workspace(
    directory: &Path,
    git_top: Option<&Path>,
) -> Result<Option<JjWorkspace>, ArchiveError> {
    let Ok(directory) = directory.canonicalize() else { return Ok(None) };
    let mut nearer = directory.ancestors().take_while(|top| Some(*top) != git_top);
    let Some(top) = nearer.find(|top| top.join(".jj/repo").exists()) else { return Ok(None) };
    // Each of these files holds a path, which may start from the file's own directory.
    let follow = |file: PathBuf| {
        let target = fs::read_to_string(&file)
            .and_then(|target| file.with_file_name(target.trim_end_matches('\n')).canonicalize());
        target.map_err(ArchiveError::reading(&file))
    };
    let mut repository = top.join(".jj/repo");
    if repository.is_file() {
        repository = follow(repository)?;
    }
    Ok(Some(JjWorkspace {
        top: top.to_owned(),
        main: repository.ancestors().nth(2).unwrap_or(top).to_owned(),
        git_dir: follow(repository.join("store/git_target"))?,
    }))
}

fn common_dir(git_dir: &Path) -> io::Result<PathBuf> {
    let shared = from_plain_file(&git_dir.join("commondir")).transpose()?;
    git_dir.join(shared.unwrap_or_default()).canonicalize()
}

fn read_config(common_dir: &Path) -> Result<gix_config::File, ArchiveError> {
    let path = common_dir.join("config");
    let unreadable = |cause: String| ArchiveError::reading(&path)(io::Error::other(cause));
    let mut config =
        gix_config::File::from_path_no_includes(path.clone(), gix_config::Source::Local)
            .map_err(|error| unreadable(error.to_string()))?;
    let has_includes =
        ["include", "includeIf"].iter().any(|name| config.sections_by_name(name).is_some());
    if has_includes {
        config = gix_config::File::from_git_dir(common_dir.to_owned())
            .map_err(|error| unreadable(error.to_string()))?;
    }
    Ok(config)
}

fn remote_url(config: &gix_config::File, name: &str, common_dir: &Path) -> Option<gix_url::Url> {
    // Of several, git fetches from the first.
    let url = config.strings(format!("remote.{name}.url").as_str())?.into_iter().next()?;
    let parsed = gix_url::parse(&url).ok();
    // Only an alias such as `gh:owner/repo` is expanded. A rule that sends a real host to a
    // mirror differs between machines, and must not change the key.
    if parsed.as_ref().and_then(|url| url.host()).is_some_and(|host| !host.contains('.')) {
        return expand_alias(common_dir, &url).or(parsed);
    }
    parsed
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

/// POSIX `cksum`: the CRC of the data and then its length, low byte first.
fn cksum(data: &[u8]) -> u32 {
    const CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_CKSUM);
    let length = data.len().to_le_bytes();
    let significant = length.len() - data.len().leading_zeros() as usize / 8;
    CRC.checksum(&[data, &length[..significant]].concat())
}
