//! Where an article lies in the remote's log.

use crate::names::BoardName;
use crate::remote::{Entry, Oid};

/// A content on a board. Articles are a set of these, which only a purge takes from.
pub(super) type Located = (BoardName, Oid);

pub(super) fn path_of((board, blob): &Located) -> String {
    format!("articles/{}/{blob}", directory_of(board))
}

/// Only a plain file at `articles/BOARD/ITS-OWN-ID` is an article. No name from the remote but the
/// board's, once checked, becomes part of a path here.
pub(super) fn article_at(entry: &Entry) -> Option<Located> {
    let (directory, _) = entry.path.strip_prefix("articles/")?.split_once('/')?;
    let article = (directory.replacen('+', ".", 1).parse().ok()?, entry.blob?);
    (path_of(&article) == entry.path).then_some(article)
}

/// Hosts refuse a tree with a directory that could be taken for `.git`.
fn directory_of(board: &BoardName) -> String {
    board.as_str().strip_prefix('.').map_or_else(|| board.to_string(), |rest| format!("+{rest}"))
}
