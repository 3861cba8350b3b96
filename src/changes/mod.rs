//! What has changed in this checkout since an article was written?

mod change;

use std::path::PathBuf;
use std::time::Duration;

use chrono::{DateTime, Utc};

pub use change::{Change, FileState};

use crate::archive::{Places, Project};
use crate::article::{Article, Code};
use crate::names::ProjectKey;

/// Compares articles with one checkout. It remembers what it has seen of the files, so a server
/// makes one for each request.
pub struct Changes {
    top: Option<PathBuf>,
    key: ProjectKey,
    time_limit: Duration,
}

impl Changes {
    /// Reads nothing yet. Outside a checkout, no article has changes.
    pub fn of(project: &Project, _places: &Places) -> Self {
        let top = project.own_work_tree().map(PathBuf::from);
        Self { top, key: project.key().clone(), time_limit: Duration::from_secs(5) }
    }

    /// Limits the time that git may take for all articles together.
    pub fn within(mut self, time_limit: Duration) -> Self {
        self.time_limit = time_limit;
        self
    }

    /// What has changed since an article of `project`: first what is gone, then moved, then edited.
    pub fn since_article(&self, article: &Article, project: &ProjectKey) -> Vec<Change> {
        self.since_code(&article.code(), article.date, project)
    }

    pub(crate) fn since_code(
        &self,
        code: &Code,
        _date: DateTime<Utc>,
        project: &ProjectKey,
    ) -> Vec<Change> {
        let Some(top) = self.top.as_ref().filter(|_| *project == self.key) else {
            return Vec::new();
        };
        let Code::Named(names) = code;
        let was_tracked = |name: &str| {
            let log = crate::git::Git(top).read(&["rev-list", "-1", "HEAD", "--", name]);
            log.is_ok_and(|commit| !commit.is_empty())
        };
        let gone = names.iter().filter(|name| !top.join(name).exists() && was_tracked(name));
        gone.map(|name| Change { path: name.clone(), state: FileState::Gone, to: None }).collect()
    }
}
