//! The number in a ticket's title, and the names of its branch and worklog.

use super::{RunError, Workshop};
use crate::git::{BranchName, Git};
use crate::tasks::{Ticket, Tickets};

const SLUG_WORDS: usize = 6;
const BRANCH_PREFIX: &str = "task/";
/// git cannot keep `task/SLUG` beside a branch that is named `task`.
const FLAT_PREFIX: &str = "runner-";

/// `ex07`, `07` or `07-…` at the start of a title, and its number.
pub(super) fn prefix_of(title: &str) -> Option<(&str, u64)> {
    let word = title.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty())?;
    let digits =
        word.get(..2).filter(|start| start.eq_ignore_ascii_case("ex")).map_or(word, |_| &word[2..]);
    Some((word, digits.parse().ok()?))
}

/// The title's prefix or else the id, and then the title's first words.
fn new_slug(ticket: &Ticket) -> String {
    let title = &ticket.description.title;
    let words = |text: &str| -> Vec<_> {
        text.split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .map(|word| format!("{word:.20}"))
            .collect()
    };
    let (start, rest) = match prefix_of(title) {
        Some(_) => (Vec::new(), SLUG_WORDS + 1),
        None => (words(ticket.id.as_str()), SLUG_WORDS),
    };
    start
        .into_iter()
        .chain(words(title).into_iter().take(rest))
        .collect::<Vec<_>>()
        .join("-")
        .to_lowercase()
}

/// Whether titles give an order. "404 page is blank" among other titles is no place in a queue, but
/// `07`, `ex7` and `7.` are.
pub(super) fn is_numbered(titles: &[&str]) -> bool {
    let is_ordinal = |title: &&&str| {
        prefix_of(title).is_some_and(|(word, _)| {
            let rest = title.split_once(word).map_or("", |(_, rest)| rest);
            word.starts_with(['0', 'e', 'E'])
                || rest.starts_with(['.', ':', ')', ']', '-'])
                    && !rest[1..].starts_with(|c: char| c.is_ascii_digit())
        })
    };
    titles.iter().all(|title| prefix_of(title).is_some())
        || titles.iter().filter(is_ordinal).count() > 1
}

/// The name of a ticket's worktree and worklog. It comes from the journal, which others can write.
pub(super) fn slug_in(branch: &str) -> &str {
    let is_safe = |slug: &&str| {
        !slug.is_empty() && slug.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let slug = branch.strip_prefix(BRANCH_PREFIX).or(branch.strip_prefix(FLAT_PREFIX));
    slug.filter(is_safe).unwrap_or("unnamed")
}

/// For a ticket that a runner has claimed.
pub(super) fn slug_of(ticket: &Ticket) -> &str {
    slug_in(ticket.run.as_ref().map_or("", |run| run.branch.as_str()))
}

/// What the names of all the runner's branches begin with.
pub(super) fn branch_stems() -> Vec<BranchName> {
    let stems = [BRANCH_PREFIX, FLAT_PREFIX].map(|prefix| prefix.trim_end_matches('/').parse());
    stems.into_iter().flatten().collect()
}

impl Workshop {
    /// A name that no ticket has, and no branch here or on origin.
    pub fn new_branch(&self, ticket: &Ticket, tickets: &Tickets) -> Result<String, RunError> {
        let branches = Git(&self.repository).branches()?;
        let exists = |name: &str| branches.keys().any(|branch| branch.as_str() == name);
        let prefix =
            if exists(BRANCH_PREFIX.trim_end_matches('/')) { FLAT_PREFIX } else { BRANCH_PREFIX };
        let first = new_slug(ticket);
        let (mut slug, mut number) = (first.clone(), 1);
        while exists(&format!("{prefix}{slug}"))
            || tickets.iter().any(|other| other.run.is_some() && slug_of(other) == slug)
        {
            number += 1;
            slug = format!("{first}-{number}");
        }
        Ok(format!("{prefix}{slug}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_prefix_is_a_number_with_or_without_ex() {
        let number = |title| prefix_of(title).map(|(_, number)| number);
        assert_eq!(
            ["ex07 Add", "EX10: Add", "2-add", "[03] Add"].map(number),
            [7, 10, 2, 3].map(Some)
        );
        assert_eq!(["Export 2", "2FA login", "ex", "é1"].map(number), [None; 4]);
    }

    #[test]
    fn a_title_that_happens_to_begin_with_a_number_numbers_no_queue() {
        assert!(is_numbered(&["2 Add", "1 Remove"]));
        assert!(is_numbered(&["02 Add", "1. Remove", "Tidy up"]));
        assert!(!is_numbered(&["404 page is blank", "3 buttons overlap", "Tidy up"]));
        assert!(!is_numbered(&["2.0 release", "2027-01-04 outage", "Tidy up"]));
    }
}
