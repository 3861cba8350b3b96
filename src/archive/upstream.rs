//! The repositories from which a checkout derives, and whose articles it also reads.

use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use gix_url::Url;

use super::checkout::Checkout;
use super::registry::{Marks, Registry};
use super::{ArchiveError, Places, Project, origin};
use crate::names::ProjectKey;

/// How many local clones of local clones are followed. Two may also name each other.
const MAX_DEPTH: usize = 3;

impl Project {
    /// The keys of its remote `upstream`, and of the checkout on this machine that it was cloned
    /// from, as far as they have articles here.
    pub(crate) fn upstream_keys(&self, places: &Places) -> Result<Vec<ProjectKey>, ArchiveError> {
        let mut keys = Vec::new();
        collect_keys(self, places, MAX_DEPTH, &mut keys)?;
        if !keys.is_empty() {
            let own = self.origin_keys(places)?;
            keys.retain(|key| !own.contains(key) && places.boards_dir(key).exists());
            keys.sort();
            keys.dedup();
        }
        Ok(keys)
    }

    /// The keys whose articles are its own to sync and export. A checkout that became a fork once
    /// had its upstream's key, under which other checkouts go on posting.
    pub(crate) fn article_keys(&self, places: &Places) -> Result<Vec<ProjectKey>, ArchiveError> {
        let upstream = self.upstream_keys(places)?;
        let mut keys = self.keys(places)?;
        keys.retain(|key| !upstream.contains(key));
        Ok(keys)
    }
}

fn collect_keys(
    project: &Project,
    places: &Places,
    depth: usize,
    keys: &mut Vec<ProjectKey>,
) -> Result<(), ArchiveError> {
    let Some(checkout) = project.own_checkout() else { return Ok(()) };
    for url in &checkout.upstream_urls {
        // Nothing can have been posted for an address that gives no key.
        if let Ok(Some(identity)) = origin::identify(url, env::home_dir().as_deref()) {
            keys.extend(identity.keys(&Registry(places), &Marks::new())?.0);
        } else if depth > 0
            && let Some(source) = local_project(checkout, url)
        {
            keys.extend(source.keys(places)?);
            collect_keys(&source, places, depth - 1, keys)?;
        }
    }
    Ok(())
}

/// `None` if the path is no longer a repository, even if it lies within another.
fn local_project(clone: &Checkout, url: &Url) -> Option<Project> {
    if url.host().is_some() {
        return None;
    }
    let path = Path::new(OsStr::from_bytes(&url.path));
    let path = clone.main_work_tree.as_deref()?.join(path).canonicalize().ok()?;
    let project = Project::discover(&path).ok()?;
    let source = project.own_checkout()?;
    let is_its_top = source.common_dir == path || project.work_tree() == Some(&path);
    is_its_top.then_some(project)
}
