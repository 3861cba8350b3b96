//! Which project a working directory belongs to, and under which keys its boards lie.

use std::io;
use std::path::Path;

use super::checkout::Checkout;
use super::identity::KeyNotice;
use super::registry::{Mark, Registry, UNKNOWN_OWNER};
use super::{ArchiveError, Places, WorkTree};
use crate::names::ProjectKey;

/// A project's key, with the other keys under which its articles may lie.
#[derive(Clone, Debug)]
pub struct Project {
    /// The present key, then the repository's others.
    origin_keys: Vec<ProjectKey>,
    /// What the checkout was called under earlier origins, or under none.
    former_keys: Vec<ProjectKey>,
    checkout: Option<Checkout>,
    source: KeySource,
    notice: Option<KeyNotice>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum KeySource {
    /// From the checkout alone.
    Discovered,
    /// From the checkout, and held against those of other repositories.
    Resolved,
    /// From the user, who may have named the checkout's own project.
    Chosen { is_own: bool },
}

impl From<ProjectKey> for Project {
    fn from(key: ProjectKey) -> Self {
        Self {
            origin_keys: vec![key],
            former_keys: Vec::new(),
            checkout: None,
            source: KeySource::Chosen { is_own: false },
            notice: None,
        }
    }
}

impl Project {
    /// The project of the git or jj repository around `directory`. All its worktrees agree.
    pub fn discover(directory: &Path) -> Result<Self, ArchiveError> {
        let checkout = Checkout::discover(directory)?;
        let key = checkout.identity().key.clone();
        Ok(Self { checkout: Some(checkout), source: KeySource::Discovered, ..key.into() })
    }

    /// Settles its keys by what `places` records of other repositories and of this checkout's
    /// past. A board does this for the project that it is given.
    pub fn resolve(self, places: &Places) -> Result<Self, ArchiveError> {
        let (KeySource::Discovered, Some(checkout)) = (self.source, &self.checkout) else {
            return Ok(self);
        };
        let (registry, identity) = (Registry(places), checkout.identity());
        let marks = registry.marks(&checkout.id)?;
        let (origin_keys, notice) = identity.keys(&registry, &marks)?;

        let mut former_keys = Vec::new();
        for (key, mark) in &marks {
            // A key that turned out to be another repository's is not its past.
            let is_former = match mark {
                Mark::Unattributed => *key != identity.key && !identity.earlier_keys.contains(key),
                Mark::Used(address) => {
                    *address != identity.address
                        && registry.owner(key)?.is_none_or(|owner| owner == *address)
                }
                Mark::Adopted => true,
                Mark::Separate => false,
            };
            if is_former {
                former_keys.push(key.clone());
            }
        }
        if checkout.origin.is_some() {
            let (local_keys, _) = checkout.local.keys(&registry, &marks)?;
            former_keys.extend(local_keys.into_iter().filter(|key| !marks.contains_key(key)));
        }
        former_keys.retain(|key| !origin_keys.contains(key) && !key.is_everywhere());

        let wrote_before =
            origin_keys.iter().any(|key| marks.get(key) == Some(&Mark::Unattributed));
        let used = Mark::Used(identity.address.clone());
        let is_unmarked = |key| marks.get(key) != Some(&used) && registry.has_data(key);
        let has_news = origin_keys.iter().any(is_unmarked);
        let notice = notice.filter(|notice| !former_keys.contains(notice.key()));
        let project =
            Self { origin_keys, former_keys, notice, source: KeySource::Resolved, ..self };
        // A reader keeps its board through a change of origin too, but takes no key from a writer.
        // Where nothing can be recorded, reading still works.
        if wrote_before {
            let _ = project.remember(places);
        } else if has_news {
            let _ = project.mark_keys(&registry);
        }
        Ok(project)
    }

    /// The key under which new threads are posted.
    pub fn key(&self) -> &ProjectKey {
        &self.origin_keys[0]
    }

    /// Why it lacks a board that its user may expect, until it has one of its own.
    pub fn notice(&self) -> Option<&KeyNotice> {
        self.notice.as_ref()
    }

    /// Its origin on a host, the same for every spelling: `github.com/owner/repo`.
    pub fn origin(&self) -> Option<&str> {
        Some(&self.own_checkout()?.origin.as_ref()?.address)
    }

    /// The key that its origin has wherever another repository was first.
    pub fn suffixed_key(&self) -> Option<ProjectKey> {
        Some(self.own_checkout()?.origin.as_ref()?.suffixed_key())
    }

    /// Whether its key comes from its path, for want of an origin on a host.
    pub(crate) fn has_local_key(&self) -> bool {
        self.own_checkout().is_some_and(|checkout| checkout.origin.is_none())
    }

    /// The same checkout under a key that its user chose, and no other.
    pub fn with_key(self, key: ProjectKey) -> Self {
        let is_own = self.origin_keys.contains(&key) || self.former_keys.contains(&key);
        Self { checkout: self.checkout, source: KeySource::Chosen { is_own }, ..key.into() }
    }

    /// The top of the work tree in which it was discovered.
    pub fn work_tree(&self) -> Option<&Path> {
        Some(&self.checkout.as_ref()?.work_tree.as_ref()?.top)
    }

    /// The top of the repository's first work tree, which differs from a linked one.
    pub fn main_work_tree(&self) -> Option<&Path> {
        self.checkout.as_ref()?.main_work_tree.as_deref()
    }

    /// The work tree, unless a chosen key names another project than the one whose files it holds.
    pub(crate) fn own_work_tree(&self) -> Option<&Path> {
        Some(&self.own_files()?.top)
    }

    /// The same, with git's records of it.
    pub(crate) fn own_files(&self) -> Option<&WorkTree> {
        if self.source == (KeySource::Chosen { is_own: false }) {
            return None;
        }
        self.checkout.as_ref()?.work_tree.as_ref()
    }

    /// Names the repository on this machine, for all of its worktrees.
    pub(crate) fn repository_id(&self) -> Option<&str> {
        Some(&self.checkout.as_ref()?.id)
    }

    /// Where git finds the repository. In a jj workspace that need not be the work tree.
    pub(crate) fn git_directory(&self) -> Option<&Path> {
        self.checkout.as_ref()?.git_directory.as_deref()
    }

    /// The keys of its present origin: the present key, then those that other addresses of the
    /// same repository had.
    pub(crate) fn origin_keys(&self, places: &Places) -> Result<Vec<ProjectKey>, ArchiveError> {
        Ok(self.clone().resolve(places)?.origin_keys)
    }

    /// Those, and then the keys that this checkout had under earlier origins.
    pub(crate) fn keys(&self, places: &Places) -> Result<Vec<ProjectKey>, ArchiveError> {
        let resolved = self.clone().resolve(places)?;
        Ok([resolved.origin_keys, resolved.former_keys].concat())
    }

    /// Notes that this checkout writes under its present key, which no other repository may have.
    pub(crate) fn remember(&self, places: &Places) -> io::Result<()> {
        let Some(checkout) = self.own_checkout() else { return Ok(()) };
        let registry = Registry(places);
        // A repository that could not be recognised again must not lock itself out.
        if checkout.origin.is_some() || checkout.keep_local_address().is_ok() {
            let is_in_doubt = self.is_key_in_doubt(places).map_err(io::Error::other)?;
            for key in self.keys_in_use(&registry).filter(|key| !is_in_doubt || *key != self.key())
            {
                registry.free_if_unknown(key)?;
                registry.claim(key, &checkout.identity().address)?;
            }
        }
        self.mark_keys(&registry)
    }

    /// Whether its key may be another repository's: version 0.1 used it in another checkout, and
    /// did not note for which origin. It stays unclaimed, so that that checkout can still have it.
    pub(crate) fn is_key_in_doubt(&self, places: &Places) -> Result<bool, ArchiveError> {
        let (Some(checkout), Some(origin)) = (self.own_checkout(), self.origin()) else {
            return Ok(false);
        };
        let (registry, key) = (Registry(places), self.key());
        // In a key, only a hyphen can stand for two things.
        Ok(origin.split_once('/').is_some_and(|(_, path)| path.contains('-'))
            && registry.owner(key)?.is_none()
            && registry.marks(&checkout.id)?.get(key) != Some(&Mark::Unattributed)
            && registry.is_unattributed(key)?)
    }

    /// Records the user's word on whether a key that is [in doubt](Self::is_key_in_doubt) is its own.
    pub(crate) fn settle_key(&self, places: &Places, is_own: bool) -> Result<(), ArchiveError> {
        if self.is_key_in_doubt(places)? {
            let owner = self.origin().filter(|_| is_own).unwrap_or(UNKNOWN_OWNER);
            Registry(places)
                .claim(self.key(), owner)
                .map_err(ArchiveError::writing(places.tasks()))?;
        }
        Ok(())
    }

    /// The keys with something under them that it had under earlier origins, and of which its user
    /// has not said whether they are this project's.
    pub(crate) fn unconfirmed_keys(
        &self,
        places: &Places,
    ) -> Result<Vec<ProjectKey>, ArchiveError> {
        let mut keys = self.clone().resolve(places)?.former_keys;
        let Some(checkout) = self.own_checkout().filter(|_| !keys.is_empty()) else {
            return Ok(Vec::new());
        };
        let registry = Registry(places);
        let marks = registry.marks(&checkout.id)?;
        keys.retain(|key| matches!(marks.get(key), Some(Mark::Used(_))) && registry.has_data(key));
        Ok(keys)
    }

    /// Records the user's word on whether the boards under another key are this project's.
    pub(crate) fn set_former_key(
        &self,
        places: &Places,
        key: &ProjectKey,
        is_former: bool,
    ) -> Result<(), ArchiveError> {
        let Some(checkout) = self.own_checkout() else { return Ok(()) };
        let mark = if is_former { Mark::Adopted } else { Mark::Separate };
        Registry(places)
            .mark(&checkout.id, key, &mark)
            .map_err(ArchiveError::writing(places.tasks()))
    }

    fn mark_keys(&self, registry: &Registry<'_>) -> io::Result<()> {
        let Some(checkout) = self.own_checkout() else { return Ok(()) };
        let mark = Mark::Used(checkout.identity().address.clone());
        self.keys_in_use(registry).try_for_each(|key| registry.mark(&checkout.id, key, &mark))
    }

    fn keys_in_use<'a>(&'a self, registry: &Registry<'_>) -> impl Iterator<Item = &'a ProjectKey> {
        self.origin_keys.iter().filter(|key| *key == self.key() || registry.has_data(key))
    }

    /// The checkout, if the key comes from it.
    pub(super) fn own_checkout(&self) -> Option<&Checkout> {
        match self.source {
            KeySource::Chosen { .. } => None,
            _ => self.checkout.as_ref(),
        }
    }
}
