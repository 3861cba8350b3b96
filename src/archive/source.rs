//! Whose articles a board holds, as one project sees it.

/// Why a project's search covers a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// It belongs to the project that was searched.
    Own,
    /// It belongs to the repository of which the project is a fork or a local clone.
    Upstream,
    /// It holds the articles for every project, under [`ProjectKey::everywhere`].
    ///
    /// [`ProjectKey::everywhere`]: crate::ProjectKey::everywhere
    Everywhere,
}
