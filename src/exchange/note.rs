//! A Markdown note or decision record.

use std::path::Path;

use super::detect::read_text;
use super::document::{Document, digest};
use super::{ImportError, Spot};
use crate::article::parse_date_header;

/// How a decision record says that it no longer holds.
const RETIRED: [&str; 6] =
    ["superseded", "superceded", "deprecated", "rejected", "obsolete", "withdrawn"];

/// `None` if it is blank. A note is known by its path: within `checkout`, from the top of that,
/// so that all clones agree.
pub(super) fn read(path: &Path, checkout: Option<&Path>) -> Result<Option<Document>, ImportError> {
    let text = read_text(path)?;
    let physical = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let name = checkout.and_then(|top| physical.strip_prefix(top).ok()).unwrap_or(&physical);
    let note = Note::split(&text);
    let title = note.field("title").or_else(|| note.heading());
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace(['-', '_'], " ");
    let modified = path.metadata().and_then(|found| found.modified()).ok();
    let listed = note
        .front_matter
        .lines()
        .skip_while(|line| line.trim_end() != "tags:")
        .skip(1)
        .map_while(|line| line.trim_start().strip_prefix("- "));
    let tags =
        note.field("tags").unwrap_or_default().trim_matches(['[', ']']).split(',').chain(listed);
    // adr-tools adds a line under the old status.
    let section = note
        .lines
        .iter()
        .skip_while(|line| !line.trim_start_matches(['#', ' ']).eq_ignore_ascii_case("status"))
        .skip(1)
        .take_while(|line| !line.starts_with('#'));
    let mut statuses = note
        .field("status")
        .into_iter()
        .chain(section.map(|line| unquoted(line)))
        .map(str::to_lowercase);
    Ok((!text.trim().is_empty()).then(|| Document {
        spot: Spot::whole(path),
        source: digest(&["note", &name.to_string_lossy()]),
        author: note.field("author").and_then(|name| name.parse().ok()),
        date: note.field("date").and_then(parse_date_header).or(modified.map(Into::into)),
        subject: title.map_or(stem, str::to_owned),
        body: text.clone(),
        tags: tags.filter_map(|tag| unquoted(tag).parse().ok()).collect(),
        is_retired: statuses.any(|status| RETIRED.iter().any(|word| status.starts_with(word))),
    }))
}

struct Note<'a> {
    front_matter: &'a str,
    /// Those that are not blank, outside code.
    lines: Vec<&'a str>,
}

impl<'a> Note<'a> {
    fn split(text: &'a str) -> Self {
        let (front_matter, body) = text
            .strip_prefix("---\n")
            .and_then(|rest| rest.split_once("\n---"))
            .unwrap_or(("", text));
        let mut is_code = false;
        let is_prose = |line: &&str| {
            let is_fence = line.starts_with("```") || line.starts_with("~~~");
            is_code ^= is_fence;
            !is_code && !is_fence && !line.trim().is_empty()
        };
        Self { front_matter, lines: body.lines().filter(is_prose).collect() }
    }

    fn heading(&self) -> Option<&'a str> {
        let underlined = match self.lines[..] {
            [first, rule, ..] if rule.starts_with("==") => Some(first),
            _ => None,
        };
        let marked = || {
            self.lines.iter().enumerate().find_map(|(place, line)| {
                line.strip_prefix("# ").or(line.strip_prefix("## ").filter(|_| place == 0))
            })
        };
        underlined
            .or_else(marked)
            .map(|title| title.trim_matches([' ', '#']))
            .filter(|title| !title.is_empty())
    }

    /// From the front matter; or near the top, from `Name: value` or the line under `## Name`.
    fn field(&self, name: &str) -> Option<&'a str> {
        let is_name =
            |text: &str| text.trim_matches(['*', '-', '#', '_', ' ']).eq_ignore_ascii_case(name);
        let top = || self.lines.iter().copied().take(8);
        let labelled = self
            .front_matter
            .lines()
            .chain(top())
            .find_map(|line| Some(line.split_once(':').filter(|(label, _)| is_name(label))?.1));
        let headed = || top().skip_while(|line| !(line.starts_with('#') && is_name(line))).nth(1);
        labelled.or_else(headed).map(unquoted).filter(|value| !value.is_empty())
    }
}

fn unquoted(value: &str) -> &str {
    value.trim_matches(['"', '\'', '*', ' '])
}
