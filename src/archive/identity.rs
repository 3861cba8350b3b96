//! Which keys are a repository's. Different repositories can reduce to one key, so the first to
//! use a key is recorded as its owner.

use super::ArchiveError;
use super::registry::{Mark, Marks, Registry, UNKNOWN_OWNER};
use crate::names::ProjectKey;

/// A repository, as distinct from every other.
#[derive(Clone, Debug)]
pub(super) struct Identity {
    /// The same however the repository is reached, such as `github.com/owner/repo`.
    pub address: String,
    /// Its key, unless another repository has that.
    pub key: ProjectKey,
    /// What version 0.1 called it, by this address first and then by its others.
    pub earlier_keys: Vec<ProjectKey>,
    /// Whether the earlier keys dropped letters, and so may well have been another's.
    pub is_lossy: bool,
}

/// Why a project lacks a board that its user may expect.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeyNotice {
    /// Another repository was first.
    #[error("the key {wanted} belongs to {owner}, so this repository's is {given}")]
    Taken {
        /// The key that both reduce to.
        wanted: ProjectKey,
        /// The other repository.
        owner: String,
        /// This one's key.
        given: ProjectKey,
    },
    /// Nothing says which of several repositories an earlier version's board is of.
    #[error("another checkout has a board under {0}, a key that several repositories can have")]
    Unclaimed(ProjectKey),
}

impl KeyNotice {
    /// The key whose board is not shown.
    pub fn key(&self) -> &ProjectKey {
        let (Self::Taken { wanted: key, .. } | Self::Unclaimed(key)) = self;
        key
    }
}

impl Identity {
    pub fn suffixed_key(&self) -> ProjectKey {
        if self.is_lossy { self.key.clone() } else { self.key.with_suffix(&self.address) }
    }

    /// Its present key and then its others, and why any is missing.
    pub fn keys(
        &self,
        registry: &Registry<'_>,
        marks: &Marks,
    ) -> Result<(Vec<ProjectKey>, Option<KeyNotice>), ArchiveError> {
        let recorded = registry.keys_of(&self.address)?;
        let taken = |wanted: &ProjectKey, owner| KeyNotice::Taken {
            wanted: wanted.clone(),
            owner,
            given: self.suffixed_key(),
        };
        let (mut keys, mut notice) = match registry.owner(&self.key)? {
            Some(owner)
                if owner == UNKNOWN_OWNER && marks.get(&self.key) == Some(&Mark::Unattributed) =>
            {
                (vec![self.key.clone()], None)
            }
            Some(owner) if owner != self.address => {
                (vec![self.suffixed_key()], Some(taken(&self.key, owner)))
            }
            _ => (vec![self.key.clone()], None),
        };
        for key in recorded.iter().chain(&self.earlier_keys) {
            if keys.contains(key) {
                continue;
            }
            let wrote_here = marks.get(key) == Some(&Mark::Unattributed);
            match registry.owner(key)? {
                Some(owner) if owner == self.address => keys.push(key.clone()),
                Some(owner) if wrote_here && self.is_lossy => notice = Some(taken(key, owner)),
                Some(_) => {}
                None if wrote_here || !self.is_lossy => keys.push(key.clone()),
                None if !registry.has_data(key) => {}
                None if registry.is_marked(key)? => {
                    notice = Some(KeyNotice::Unclaimed(key.clone()))
                }
                None => keys.push(key.clone()),
            }
        }
        // A repository that has written under its own key has been told.
        if recorded.contains(&keys[0]) {
            notice = None;
        }
        Ok((keys, notice))
    }
}
