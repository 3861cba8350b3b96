//! A goal: a document that says when a ticket is done.
//!
//! It has one of three forms: five sections; an objective and success criteria, perhaps with what is
//! out of scope; or the same without headings, as a paragraph and a list.

use serde::Serialize;

use crate::article::{Body, InvalidBody};
use crate::board::{Board, Draft, Scope, Search, Selector};
use crate::names::{Author, Label, flatten};
use crate::tasks::{NewTicket, Recorded, Request, TaskBoard, TaskError, Ticket};

pub(super) const GOAL_TAG: &str = "goal";

const FULL_FORM: [&str; 5] =
    ["Objective", "Success criteria", "Verification", "Boundaries", "Stop conditions"];
const SHORT_FORM: [&str; 3] = ["Objective", "Success criteria", "Out of scope"];
const MAX_TITLE_CHARACTERS: usize = 200;

/// A document that has been checked to be a goal.
#[derive(Clone, Debug)]
pub struct Goal {
    body: Body,
    title: String,
    criteria: String,
}

/// What a goal asks beyond its criteria. Each is empty if the goal does not say.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GoalTerms {
    /// How to show that the criteria hold.
    pub verification: String,
    /// What may be touched, or what is out of scope.
    pub boundaries: String,
    /// When to stop and ask.
    pub stop_conditions: String,
}

/// Why a document is no goal.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidGoal {
    /// It is not text.
    #[error(transparent)]
    Body(#[from] InvalidBody),
    /// These sections are absent or empty.
    #[error("the goal lacks: {}", .0.join(", "))]
    Missing(Vec<&'static str>),
    /// A section is repeated, or out of its place.
    #[error("line {line} of the goal has {found} after {previous}")]
    Disordered {
        /// Counted from one.
        line: usize,
        /// The section that begins there.
        found: &'static str,
        /// The one before it.
        previous: &'static str,
    },
}

/// A document divided by the headings of one form.
struct Sections<const N: usize> {
    names: [&'static str; N],
    /// `None` for a section that has no heading.
    texts: [Option<String>; N],
    disorder: Option<InvalidGoal>,
}

impl<const N: usize> Sections<N> {
    /// `begins` says which section a line outside code begins, given the one that is open.
    fn split(
        text: &str,
        names: [&'static str; N],
        begins: impl Fn(&str, Option<usize>) -> Option<usize>,
    ) -> Self {
        let mut sections = Self { names, texts: [const { None }; N], disorder: None };
        let mut open = None;
        let mut is_code = false;
        for (number, line) in (1..).zip(text.lines()) {
            let trimmed = line.trim();
            is_code ^= trimmed.starts_with("```") || trimmed.starts_with("~~~");
            if !is_code && let Some(found) = begins(trimmed, open) {
                if let Some(previous) = open.filter(|&previous| previous >= found) {
                    sections.disorder.get_or_insert(InvalidGoal::Disordered {
                        line: number,
                        found: names[found],
                        previous: names[previous],
                    });
                }
                sections.texts[found].get_or_insert_default();
                open = Some(found);
                if section_named(trimmed, &names).is_some() {
                    continue;
                }
            }
            if let Some(section) = open {
                sections.texts[section].get_or_insert_default().extend([line, "\n"]);
            }
        }
        sections
    }

    fn text(&self, section: usize) -> String {
        self.texts[section].as_deref().unwrap_or_default().trim().to_owned()
    }

    /// The first `required` sections must have some text.
    fn check(&mut self, required: usize) -> Result<(), InvalidGoal> {
        let empty = (0..required).filter(|&section| self.text(section).is_empty());
        let missing: Vec<_> = empty.map(|section| self.names[section]).collect();
        if !missing.is_empty() {
            return Err(InvalidGoal::Missing(missing));
        }
        self.disorder.take().map_or(Ok(()), Err)
    }
}

/// The section that a line names, in any case, and numbered or not.
fn section_named(line: &str, names: &[&str]) -> Option<usize> {
    let name = flatten(line.trim_matches(|c: char| !c.is_alphabetic()));
    names.iter().position(|section| section.eq_ignore_ascii_case(&name))
}

fn is_heading(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("**")
}

fn is_list_item(line: &str) -> bool {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let markers: &[&str] =
        if after_number == line { &["- ", "* ", "+ ", "• "] } else { &[". ", ") "] };
    markers.iter().any(|marker| after_number.starts_with(marker))
}

fn full_form(text: &str) -> Sections<5> {
    Sections::split(text, FULL_FORM, |line, _| {
        if is_heading(line) { section_named(line, &FULL_FORM) } else { None }
    })
}

/// Without headings, the first prose is the objective and the first list is the criteria.
fn short_form(text: &str) -> Sections<3> {
    let has_headings = full_form(text).texts[0].is_some();
    Sections::split(text, SHORT_FORM, |line, open| match (section_named(line, &SHORT_FORM), open) {
        (Some(section), _) if is_heading(line) || !is_list_item(line) => Some(section),
        _ if has_headings => None,
        (_, None | Some(0)) if is_list_item(line) => Some(1),
        (_, None) if !line.is_empty() && !line.starts_with('#') => Some(0),
        _ => None,
    })
}

impl Goal {
    /// Reads a file's content.
    pub fn parse(bytes: &[u8]) -> Result<Self, InvalidGoal> {
        let body = Body::decode(bytes)?;
        let text = body.as_str();
        let mut full = full_form(text);
        let (objective, criteria) = if full.texts[2..].iter().any(Option::is_some) {
            full.check(FULL_FORM.len())?;
            (full.text(0), full.text(1))
        } else {
            let mut short = short_form(text);
            short.check(2)?;
            (short.text(0), short.text(1))
        };
        let paragraph = flatten(objective.split("\n\n").next().unwrap_or_default());
        let sentence = paragraph.split(". ").next().unwrap_or_default().trim_end_matches('.');
        let mut preamble =
            text.lines().take_while(|line| section_named(line, &FULL_FORM).is_none());
        let title = preamble.find_map(|line| line.strip_prefix("# ")).unwrap_or(sentence);
        Ok(Self {
            body: Body::verbatim(bytes)?,
            title: title.chars().take(MAX_TITLE_CHARACTERS).collect(),
            criteria,
        })
    }

    /// A correction of a goal's article need not be a whole goal, so this takes what it finds.
    pub(super) fn terms_in(text: &str) -> GoalTerms {
        let full = full_form(text);
        GoalTerms {
            verification: full.text(2),
            boundaries: if full.texts[3].is_some() {
                full.text(3)
            } else {
                short_form(text).text(2)
            },
            stop_conditions: full.text(4),
        }
    }
}

fn tag() -> Vec<Label> {
    Vec::from_iter(GOAL_TAG.parse())
}

impl TaskBoard {
    /// Adds a ticket whose title and acceptance criteria, unless it has its own, are the
    /// goal's. The document becomes its linked article.
    pub fn add_goal(
        &self,
        mut ticket: NewTicket,
        request: Request,
        goal: &Goal,
        author: Author,
        board: &Board,
    ) -> Result<Recorded, TaskError> {
        let title = ticket.fields.title.get_or_insert_with(|| goal.title.clone());
        let draft = Draft {
            tags: tag(),
            ..Draft::new(author, format!("Goal: {title}"), goal.body.clone())
        };
        // A goal that cannot be posted should leave no ticket.
        board.preview(draft.clone())?;
        board.create()?;
        ticket.fields.acceptance.get_or_insert_with(|| goal.criteria.clone());
        let recorded = self.add(ticket, request)?;
        if !recorded.events.is_empty() || recorded.ticket.goal(&self.scope()?)?.is_none() {
            board.post(Draft { task: Some(recorded.ticket.id.label()), ..draft })?;
        }
        Ok(recorded)
    }
}

impl Ticket {
    /// The text of its goal, as last corrected, if it has one.
    pub fn goal(&self, scope: &Scope) -> Result<Option<String>, TaskError> {
        let found = scope.search(&Search {
            tags: tag(),
            excerpts: 0,
            ..Selector::Task(self.id.label()).into()
        })?;
        let hits = found.threads.iter().flat_map(|thread| &thread.hits);
        let latest = hits.filter(|hit| !self.has_lost(hit)).max_by_key(|hit| hit.date);
        Ok(latest.map(|hit| hit.article()).transpose()?.map(|article| article.text()))
    }
}
