//! What standard error says about a search.

use super::count;
use crate::cli::terminal::tell;
use crate::{Found, Hidden, Search, Selector};

pub fn on_search(search: &Search, found: &Found) {
    for selector in &search.selectors {
        if let Selector::Query(query) = selector
            && let Some(cause) = query.fallback()
        {
            tell("note", format_args!("the query was searched literally, because {cause}"));
        }
    }
    if found.threads.is_empty() {
        tell(
            "note",
            if search.selectors.is_empty() {
                "there are no articles to list"
            } else {
                "no articles match"
            },
        );
    }
    if found.truncated {
        tell(
            "note",
            format_args!(
                "showing the first {}; raise --limit for more",
                count(found.threads.len(), "thread")
            ),
        );
    }
    let Hidden { superseded, expired } = found.hidden;
    let stale = match (superseded, expired) {
        (0, 0) => return,
        (_, 0) => count(superseded, "superseded article"),
        (0, _) => count(expired, "expired article"),
        _ => format!("{superseded} superseded and {}", count(expired, "expired article")),
    };
    tell("note", format_args!("{stale} hidden; see --include-stale"));
}
