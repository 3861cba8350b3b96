//! Which remote a project has. Only its user chooses one, never a file in the checkout.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::str::FromStr;
use std::{fmt, fs};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::RemoteError;
use crate::archive::{ArchiveError, Places, Project};
use crate::durable::{Access, replace_durably};
use crate::git::Git;
use crate::names::ProjectKey;
use crate::secrets::redact;

const FILE_NAME: &str = "remote.json";

/// Anything that `git push` takes, but for the name of a checkout's remote. It displays without
/// credentials.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RemoteUrl(String);

/// Text that git could mistake for an option, or that names no place.
#[derive(Debug, thiserror::Error)]
#[error("that is not a git URL or an absolute path")]
pub struct InvalidUrl;

impl RemoteUrl {
    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    /// Takes this URL's credentials out of something that git said.
    pub(super) fn mask(&self, text: &str) -> String {
        let authority = self.0.split_once("://").filter(|(scheme, _)| scheme.starts_with("http"));
        let login = authority.and_then(|(_, rest)| rest.split('/').next()?.rsplit_once('@'));
        redact(
            &login.map_or_else(
                || text.to_owned(),
                |(login, _)| text.replace(&format!("{login}@"), ""),
            ),
        )
    }
}

impl FromStr for RemoteUrl {
    type Err = InvalidUrl;

    fn from_str(given: &str) -> Result<Self, InvalidUrl> {
        let url = given.trim();
        let has_host = url.split('/').next().is_some_and(|start| start.contains(':'));
        let is_valid = (has_host || url.starts_with('/'))
            && !url.starts_with('-')
            && !url.contains(char::is_control);
        is_valid.then(|| Self(url.to_owned())).ok_or(InvalidUrl)
    }
}

impl fmt::Display for RemoteUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.mask(&self.0))
    }
}

impl fmt::Debug for RemoteUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Where a project is shared.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remote {
    /// The repository.
    pub url: RemoteUrl,
    /// What the project is called there. Once saved, it outlives a change of key.
    pub name: Option<ProjectKey>,
}

impl Remote {
    /// A repository in place of the `saved` one, where the project goes by the same name.
    pub fn new(url: RemoteUrl, saved: Option<Self>) -> Self {
        match saved {
            Some(saved) => Self { url, ..saved },
            None => Self { url, name: None },
        }
    }

    /// The one that was saved for a project, if any.
    pub fn saved(places: &Places, project: &Project) -> Result<Option<Self>, RemoteError> {
        for path in files(places, project)? {
            match fs::read(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                read => {
                    let bytes = read.map_err(ArchiveError::reading(&path))?;
                    return serde_json::from_slice(&bytes).map_err(|_| RemoteError::Settings(path));
                }
            }
        }
        Ok(None)
    }

    /// Makes this the project's remote, for every later command.
    pub fn save(&self, places: &Places, project: &Project) -> Result<(), ArchiveError> {
        let path = &files(places, project)?[0];
        let save = || {
            let access = Access::below(places.tasks());
            project.remember(places)?;
            access.create_dirs(&path.with_file_name(""))?;
            let named = Self { name: Some(self.name_for(project)), ..self.clone() };
            replace_durably(path, &serde_json::to_vec(&named)?, access)
        };
        save().map_err(ArchiveError::writing(path))
    }

    /// Leaves the project without a saved remote. Nothing else is changed, here or there.
    pub fn forget(places: &Places, project: &Project) -> Result<(), ArchiveError> {
        let present = files(places, project)?.into_iter().filter(|path| path.exists());
        present
            .into_iter()
            .try_for_each(|path| fs::remove_file(&path).map_err(ArchiveError::writing(&path)))
    }

    /// By default the key. One that comes from a path differs between machines, so there the
    /// repository's first commit stands in.
    pub fn name_for(&self, project: &Project) -> ProjectKey {
        let by_history = || {
            let git = Git(project.work_tree().filter(|_| project.has_local_key())?);
            let root =
                git.text(&["rev-list", "--max-parents=0", "--first-parent", "HEAD"]).ok()??;
            format!("root-{root:.16}").parse().ok()
        };
        self.name.clone().or_else(by_history).unwrap_or_else(|| project.key().clone())
    }

    /// Derived state: our copy of the repository, and what is known of it.
    pub(crate) fn directory(&self, places: &Places, project: &Project) -> PathBuf {
        let (root, name) = (places.physical_root(), self.name_for(project));
        let identity = format!("{}\n{name}\n{root:?}\n{}", self.url.0, project.key());
        places.index().join("sync").join(format!("{:016x}", xxh3_64(identity.as_bytes())))
    }
}

/// Under the present key first.
fn files(places: &Places, project: &Project) -> Result<Vec<PathBuf>, ArchiveError> {
    Ok(project
        .keys(places)?
        .iter()
        .map(|key| places.tasks().join(key.as_str()).join(FILE_NAME))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_no_option_and_shows_no_credentials() {
        for refused in ["origin", "../board.git", "--upload-pack=x:y", "/a\nb", ""] {
            assert!(refused.parse::<RemoteUrl>().is_err(), "{refused}");
        }
        for (given, shown) in [
            ("https://t0ken@example.org/a@b.git", "https://example.org/a@b.git"),
            ("https://me:p@ss@example.org/b", "https://example.org/b"),
            ("git@example.org:team/b.git", "git@example.org:team/b.git"),
        ] {
            assert_eq!(given.parse::<RemoteUrl>().unwrap().to_string(), shown);
        }
    }
}
