//! What has changed since a hit was written.

use super::Hit;
use crate::changes::{Change, Changes};

impl Changes {
    /// [`Self::since_article`] for a hit, without reading its file.
    pub fn since(&self, hit: &Hit) -> Vec<Change> {
        self.since_code(&hit.code, hit.date, &hit.project)
    }
}
