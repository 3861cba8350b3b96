//! A goal: a document of five sections that says when a ticket is done.

use crate::article::{Body, InvalidBody};
use crate::board::{Board, Draft, Scope, Search, Selector};
use crate::names::{Author, Label, flatten};
use crate::tasks::{NewTicket, Recorded, Request, TaskBoard, TaskError, Ticket};

const SECTIONS: [&str; 5] =
    ["Objective", "Success criteria", "Verification", "Boundaries", "Stop conditions"];
const MAX_TITLE_CHARACTERS: usize = 200;

/// A document that has been checked to be a goal.
#[derive(Clone, Debug)]
pub struct Goal {
    body: Body,
    title: String,
    criteria: String,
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

/// The section that a line begins, at any level of heading, in any case, and numbered or not.
fn section_of(line: &str) -> Option<usize> {
    let is_heading = line.starts_with('#') || line.starts_with("**");
    let name = line
        .trim_matches(|c: char| !c.is_alphabetic())
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    SECTIONS.iter().position(|section| is_heading && section.eq_ignore_ascii_case(&name))
}

impl Goal {
    /// Reads a file's content.
    pub fn parse(bytes: &[u8]) -> Result<Self, InvalidGoal> {
        let text = Body::decode(bytes)?;
        let (mut sections, mut open, mut heading) =
            ([const { String::new() }; 5], None::<usize>, None);
        let (mut is_code, mut disorder) = (false, None);
        for (number, line) in (1..).zip(text.as_str().lines()) {
            is_code ^= line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~");
            match (section_of(line.trim()).filter(|_| !is_code), open) {
                (Some(found), previous) => {
                    let wrong = previous.filter(|&previous| previous >= found);
                    disorder = disorder.or(wrong.map(|previous| InvalidGoal::Disordered {
                        line: number,
                        found: SECTIONS[found],
                        previous: SECTIONS[previous],
                    }));
                    open = Some(found);
                }
                (None, Some(section)) => sections[section].extend([line, "\n"]),
                (None, None) => heading = heading.or(line.strip_prefix("# ")),
            }
        }
        let missing: Vec<_> = SECTIONS
            .into_iter()
            .zip(&sections)
            .filter(|(_, text)| text.trim().is_empty())
            .map(|(name, _)| name)
            .collect();
        if !missing.is_empty() {
            return Err(InvalidGoal::Missing(missing));
        }
        disorder.map_or(Ok(()), Err)?;
        let objective = flatten(sections[0].trim().split("\n\n").next().unwrap_or_default());
        let title = heading.unwrap_or_else(|| {
            objective.split(". ").next().unwrap_or_default().trim_end_matches('.')
        });
        Ok(Self {
            body: Body::verbatim(bytes)?,
            title: title.chars().take(MAX_TITLE_CHARACTERS).collect(),
            criteria: sections[1].trim().to_owned(),
        })
    }
}

fn tag() -> Vec<Label> {
    Vec::from_iter("goal".parse())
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
