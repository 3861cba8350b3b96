//! Everything that chooses what a page shows is in its address, so any page can be bookmarked.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

/// A URL's query. An empty field is left out, and one that makes no sense is ignored.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Address {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub project: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub board: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub q: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub status: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub stale: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub plain: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub page: String,
}

impl Address {
    /// Counted from zero, if one is named.
    pub fn page(&self) -> Option<usize> {
        Some(usize::from(self.page.parse::<u16>().ok()?.checked_sub(1)?))
    }

    /// This same page, but for its number.
    pub fn of_page(&self, page: usize) -> String {
        Self { page: (page + 1).to_string(), ..self.clone() }.at("")
    }

    /// Only what is carried from page to page.
    pub fn base(&self) -> Self {
        Self { project: self.project.clone(), ..Self::default() }
    }

    pub fn at(&self, path: &str) -> String {
        match serde_urlencoded::to_string(self).unwrap_or_default() {
            query if query.is_empty() => path.to_owned(),
            query => format!("{path}?{query}"),
        }
    }

    /// The page at `path` about one thing.
    pub fn of(&self, path: &str, id: impl Display) -> String {
        Self { id: id.to_string(), ..self.base() }.at(path)
    }

    pub fn of_article(&self, id: crate::ShortId) -> String {
        format!("{}#{id}", self.of("/thread", id))
    }
}
