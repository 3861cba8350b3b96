//! Fits the parts of an article into the room that a hint has, without cutting any.

use super::label::{Label, is_cautious};
use super::passage::{Passage, sentences};
use crate::front::terminal::Inert;
use crate::names::flatten;

/// What a line costs beyond its text: a margin and a line feed.
const LINE_OVERHEAD: usize = 3;
/// The end of a longer text, such as an imported manual, says little about one failure.
const MAX_ACCOUNT_BYTES: usize = 4000;
const OMISSION: &str = "[its start is left out]";

pub struct Part {
    pub role: Role,
    /// Made inert.
    pub lines: Vec<String>,
    /// Where the rest may be left out, the sentences that read as warnings.
    cautions: Vec<String>,
    has_code: bool,
}

/// In the order in which they are given room.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// The fix, or what may be more of it.
    Fix,
    /// What stands apart from the fix, and may limit it.
    Warning,
    Subject,
    Background,
    Steps,
}

impl Part {
    pub fn subject(subject: &str) -> Self {
        let subject = flatten(subject);
        Self::new(Role::Subject, &Passage { prose: vec![&subject], ..Passage::default() })
    }

    pub fn new(role: Role, passage: &Passage<'_>) -> Self {
        let lines = passage.lines().into_iter().filter(|line| !line.is_empty());
        let lines: Vec<_> = lines.map(|line| Inert(line).to_string()).collect();
        let mut cautions = Vec::new();
        if matches!(role, Role::Subject | Role::Background) {
            let text = lines.join(" ");
            let cautious = sentences(&text).into_iter().filter(|sentence| is_cautious(sentence));
            cautions.extend(cautious.map(str::to_owned));
        }
        Self { role, lines, cautions, has_code: !passage.code.is_empty() }
    }

    /// What may not be left out while the fix is shown.
    fn essentials(&self) -> &[String] {
        if matches!(self.role, Role::Fix | Role::Warning) { &self.lines } else { &self.cautions }
    }
}

/// The lines of `parts` that go into `room` bytes. `None` if those that must be shown need more.
pub fn fit(parts: &[Part], room: usize) -> Option<Vec<String>> {
    let mut shown: Vec<_> = parts.iter().map(Part::essentials).collect();
    let mut left = room.checked_sub(shown.iter().map(|lines| size(lines)).sum())?;
    let mut by_role: Vec<_> = parts.iter().zip(&mut shown).collect();
    by_role.sort_by_key(|(part, _)| part.role);
    for (part, lines) in by_role {
        if let Some(rest) = (left + size(lines)).checked_sub(size(&part.lines)) {
            *lines = &part.lines;
            left = rest;
        }
    }
    Some(shown.concat())
}

/// The last sentences that go into `room` bytes, after a line that says so. `None` if what comes
/// before them has a command or a warning, or is too long to be read for one.
pub fn ending(parts: &[Part], room: usize) -> Option<Vec<String>> {
    let told = || parts.iter().filter(|part| part.role != Role::Steps);
    if told().map(|part| size(&part.lines)).sum::<usize>() > MAX_ACCOUNT_BYTES {
        return None;
    }
    // Each piece is shown whole or not at all, and has a flag that says whether it may be dropped.
    let mut pieces = Vec::new();
    for part in told() {
        if part.has_code {
            pieces.push((part.lines.clone(), false));
            continue;
        }
        for sentence in sentences(&part.lines.join(" ")) {
            let is_plain = !is_cautious(sentence)
                && !sentence.contains('`')
                && Label::opening(sentence) != Some(Label::Other);
            pieces.push((vec![sentence.to_owned()], is_plain));
        }
    }
    let mut shown = vec![OMISSION.to_owned()];
    while let Some((lines, _)) = pieces.pop_if(|(lines, _)| size(lines) + size(&shown) <= room) {
        shown.splice(1..1, lines);
    }
    (shown.len() > 1 && pieces.iter().all(|(_, is_plain)| *is_plain)).then_some(shown)
}

pub fn size(lines: &[String]) -> usize {
    lines.iter().map(|line| line.len() + LINE_OVERHEAD).sum()
}
