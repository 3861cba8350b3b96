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
        Selector::Text(prose) if prose.len() > Selector::MAX_TEXT_BYTES => Some(format!(
            "only the first {} KiB of the text were searched for",
            Selector::MAX_TEXT_BYTES >> 10
        )),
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

pub fn unread(found: &Found) -> impl Iterator<Item = String> {
    let unread =
        found.unread.iter().map(|(path, reason)| format!("{path:?} was not searched: {reason}"));
    unread.chain(found.abridged.iter().map(|path| {
        format!("{path:?} was searched only in part: it is too large to index whole, so grep it")
    }))
}

pub fn on_search(search: &Search, found: &Found) {
    let note = |text: &str| tell("note", text);
    fallbacks(search).for_each(|text| note(&text));
    if search.selectors.len() > 1 && search.selectors.iter().any(only_excludes) {
        note(
            "separate arguments are alternatives; to exclude a word, put it in the same quotes: \
             'a -b'",
        );
    }
    match (found.threads.as_slice(), search.selectors.as_slice()) {
        ([], []) => note("there are no articles to list"),
        ([], _) => note("no articles match"),
        _ => {}
    }
    if found.threads.is_empty() && search.selectors.iter().any(names_a_ticket) {
        tell("hint", "task: is no prefix; find a ticket's articles with --task ID");
    }
    if found.truncated {
        let shown = count(found.threads.len(), "thread");
        note(&format!("showing the first {shown}; raise --limit for more"));
    }
    if let Some(stale) = hidden(found.hidden) {
        note(&format!("{stale}; see --include-stale"));
    }
}

fn names_a_ticket(selector: &Selector) -> bool {
    let Selector::Query(query) = selector else { return false };
    query.source().split_whitespace().any(|word| word.starts_with("task:"))
}

fn only_excludes(selector: &Selector) -> bool {
    let Selector::Query(query) = selector else { return false };
    query.source().starts_with('-') && !query.source().contains(' ')
}

pub fn on_miss(suggestions: &[Suggestion]) {
    let hint = |suggestion: &Suggestion| match suggestion {
        Suggestion::Board { board, articles } => {
            let matches = count(*articles, "matching article");
            format!("board {board} has {matches}: add --board {board}")
        }
        Suggestion::Spelling { given, known } => {
            format!("no article has {given:?}; did you mean {known:?}?")
        }
        Suggestion::Phrase => {
            "some of this was read as operators; in double quotes, it does match".into()
        }
        Suggestion::Id => "that is the id of an article: pass it to --read".into(),
        Suggestion::Empty => {
            "this board has no articles at all; dev-board --all lists the boards".into()
        }
        Suggestion::Prose => "no article has all of this, but one is close: try --text".into(),
    };
    suggestions.iter().for_each(|suggestion| tell("hint", hint(suggestion)));
}

pub fn on_post(posted: &Posted) {
    for other in &posted.similar {
        tell("similar", format_args!("{} {}", other.id.short(), other.subject));
    }
    if let Some(id) = posted.similar.first().map(|first| first.id.short()) {
        let hint = format!(
            "to answer it, db-post --parent {id}; to correct it, db-post --supersedes {id}"
        );
        tell("hint", hint);
    }
}
