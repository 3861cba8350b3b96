//! What standard error says beside a result.

use super::count;
use crate::front::terminal::tell;
use crate::{Found, Hidden, Posted, Search, Selector, Suggestion};

/// Why a query was not read as its writer may have meant it.
pub fn fallbacks(search: &Search) -> impl Iterator<Item = String> {
    search.selectors.iter().filter_map(|selector| match selector {
        Selector::Query(query) => {
            Some(format!("the query was searched literally, because {}", query.fallback()?))
        }
        _ => None,
    })
}

pub fn hidden(Hidden { superseded, expired }: Hidden) -> Option<String> {
    let stale = match (superseded, expired) {
        (0, 0) => return None,
        (_, 0) => count(superseded, "superseded article"),
        (0, _) => count(expired, "expired article"),
        _ => format!("{superseded} superseded and {}", count(expired, "expired article")),
    };
    Some(format!("{stale} hidden"))
}

pub fn on_search(search: &Search, found: &Found) {
    fallbacks(search).for_each(|note| tell("note", note));
    let only_excludes = |selector: &Selector| matches!(selector, Selector::Query(query) if query.source().starts_with('-') && !query.source().contains(' '));
    if search.selectors.len() > 1 && search.selectors.iter().any(only_excludes) {
        tell(
            "note",
            "separate arguments are alternatives; to exclude a word, put it in the same quotes: 'a -b'",
        );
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
    if let Some(stale) = hidden(found.hidden) {
        tell("note", format_args!("{stale}; see --include-stale"));
    }
}

pub fn on_miss(suggestions: &[Suggestion]) {
    for suggestion in suggestions {
        match suggestion {
            Suggestion::Board { board, articles } => {
                tell(
                    "hint",
                    format_args!(
                        "board {board} has {}: add --board {board}",
                        count(*articles, "matching article")
                    ),
                );
            }
            Suggestion::Spelling { given, known } => {
                tell("hint", format_args!("no article has {given:?}; did you mean {known:?}?"))
            }
            Suggestion::Phrase => {
                tell("hint", "some of this was read as operators; in double quotes, it does match")
            }
            Suggestion::Id => tell("hint", "that is the id of an article: pass it to --read"),
            Suggestion::Empty => {
                tell("hint", "this board has no articles at all; dev-board --all lists the boards")
            }
            Suggestion::Prose => {
                tell("hint", "no article has all of this, but one is close: try --text")
            }
        }
    }
}

pub fn on_post(posted: &Posted) {
    for other in &posted.similar {
        tell("similar", format_args!("{} {}", other.id.short(), other.subject));
    }
    if let Some(first) = posted.similar.first() {
        let id = first.id.short();
        tell(
            "hint",
            format_args!(
                "to answer it, db-post --parent {id}; to correct it, db-post --supersedes {id}"
            ),
        );
    }
}
