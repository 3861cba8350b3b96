//! Which column holds what.

use std::fmt;
use std::str::FromStr;

use super::grid::Row;
use crate::tasks::TicketStatus;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Title,
    Id,
    Url,
    Status,
    /// Jira's grouping of a team's own statuses.
    Category,
    Resolution,
    /// A tick, or the date on which it was finished.
    Done,
    Cancelled,
    Priority,
    Owner,
    Depends,
    Blocks,
    Acceptance,
    Spec,
    Feature,
    Estimate,
    Notes,
    Kind,
    Labels,
    Due,
    Created,
    Comment,
}

/// Each field's usual headings, [reduced](reduce), and the better first. The very first is its
/// name.
const HEADINGS: [(Field, &str); 22] = [
    (
        Field::Title,
        "title summary taskname issuetitle tasktitle tickettitle name subject task issue ticket \
         item todo action story",
    ),
    (Field::Id, "id issuekey key identifier ticketid taskid issueid number no ref reference"),
    (Field::Url, "url link issueurl permalink"),
    (Field::Status, "status state stage"),
    (Field::Category, "statuscategory"),
    (Field::Resolution, "resolution"),
    (Field::Done, "done completed complete completedat resolved closed finished"),
    (Field::Cancelled, "cancelled canceled"),
    (Field::Priority, "priority prio severity"),
    (Field::Owner, "owner assignee assignees assignedto assigned assign responsible who"),
    (
        Field::Depends,
        "depends dependson dependency dependencies deps blockedby inwardissuelinkblocks \
         predecessors requires waitsfor",
    ),
    (Field::Blocks, "blocks blocking isblocking outwardissuelinkblocks"),
    (Field::Acceptance, "acceptance acceptancecriteria definitionofdone donewhen"),
    (Field::Spec, "spec specification"),
    (
        Field::Feature,
        "feature epic epiclink epiclinksummary parentsummary parentissue parent project milestone",
    ),
    (Field::Estimate, "estimate storypoints storypointestimate points effort size"),
    (Field::Notes, "notes description details body note"),
    (Field::Kind, "type issuetype"),
    (Field::Labels, "labels tags label"),
    (Field::Due, "due duedate deadline"),
    (Field::Created, "created createdat createdtime createddate createdon datecreated opened"),
    (Field::Comment, "comment comments"),
];

/// Lower case, without spaces or punctuation, and without Jira's `Custom field (…)`.
pub(super) fn reduce(text: &str) -> String {
    let plain: String =
        text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect();
    plain.strip_prefix("customfield").map_or_else(|| plain.clone(), str::to_owned)
}

impl Field {
    /// With the rank of that heading among the field's.
    fn headed(heading: &str) -> Option<(Self, usize)> {
        let name = if heading == "#" { "number".to_owned() } else { reduce(heading) };
        HEADINGS.iter().find_map(|(field, names)| {
            Some((*field, names.split(' ').position(|known| known == name)?))
        })
    }

    fn takes_many_columns(self) -> bool {
        matches!(self, Self::Depends | Self::Blocks | Self::Notes | Self::Labels | Self::Comment)
    }
}

/// `FIELD=COLUMN`, which says what a column holds, or `VALUE=STATUS`, which says what a status
/// means. Either may be written the other way round.
#[derive(Clone, Debug)]
pub struct Mapping(String, String);

impl FromStr for Mapping {
    type Err = &'static str;

    fn from_str(given: &str) -> Result<Self, Self::Err> {
        let (left, right) = given
            .split_once('=')
            .ok_or("write it as FIELD=COLUMN, such as title=Aufgabe, or as VALUE=STATUS")?;
        Ok(Self(left.trim().to_owned(), right.trim().to_owned()))
    }
}

impl fmt::Display for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.0, self.1)
    }
}

impl Mapping {
    fn readings(&self) -> [(&str, &str); 2] {
        [(&self.0, &self.1), (&self.1, &self.0)]
    }

    fn column_among(&self, headings: &[String]) -> Option<(Field, usize)> {
        self.readings().into_iter().find_map(|(field, column)| {
            Some((
                Field::headed(field)?.0,
                headings
                    .iter()
                    .position(|heading| heading.to_lowercase() == column.to_lowercase())?,
            ))
        })
    }

    pub(super) fn status_of(&self, word: &str) -> Option<TicketStatus> {
        self.readings().into_iter().find_map(|(value, status)| {
            status.parse().ok().filter(|_| value.to_lowercase() == word.to_lowercase())
        })
    }

    pub(super) fn applies_to(&self, headings: &[String]) -> bool {
        self.column_among(headings).is_some()
            || [&self.0, &self.1].iter().any(|side| side.parse::<TicketStatus>().is_ok())
    }
}

/// Each column's heading and field.
pub(super) struct Columns(Vec<(String, Option<Field>)>);

impl Columns {
    pub fn of(headings: &[String], mappings: &[Mapping]) -> Self {
        let mut ranked: Vec<_> = headings
            .iter()
            .map(|heading| Field::headed(heading).map(|(field, rank)| (field, rank + 1)))
            .collect();
        for (field, column) in mappings.iter().filter_map(|mapping| mapping.column_among(headings))
        {
            ranked[column] = Some((field, 0));
        }
        let best = |ranked: &[Option<(Field, usize)>], field| {
            (0..ranked.len())
                .filter_map(|column| {
                    Some((ranked[column].filter(|(other, _)| *other == field)?.1, column))
                })
                .min()
        };
        // `Ticket` or `Issue` beside a better title is the id, and a lone `Description` is the
        // title.
        let title = best(&ranked, Field::Title);
        let rival = headings
            .iter()
            .position(|heading| matches!(reduce(heading).as_str(), "ticket" | "issue"));
        if let Some(rival) = rival.filter(|&rival| {
            title.is_some_and(|(_, column)| column != rival) && best(&ranked, Field::Id).is_none()
        }) {
            ranked[rival] = Some((Field::Id, 1));
        }
        if let Some(column) =
            headings.iter().position(|heading| title.is_none() && reduce(heading) == "description")
        {
            ranked[column] = Some((Field::Title, 1));
        }
        let chosen = |column: usize| {
            let (field, _) = ranked[column]?;
            (field.takes_many_columns() || best(&ranked, field)?.1 == column).then_some(field)
        };
        Self(
            headings
                .iter()
                .enumerate()
                .map(|(column, heading)| (heading.clone(), chosen(column)))
                .collect(),
        )
    }

    /// How many columns have a field.
    pub fn known(&self) -> usize {
        self.0.iter().filter(|(_, field)| field.is_some()).count()
    }

    pub fn has_title(&self) -> bool {
        self.0.iter().any(|(_, field)| *field == Some(Field::Title))
    }

    fn filled<'a>(
        &'a self,
        row: &'a Row,
    ) -> impl Iterator<Item = (&'a (String, Option<Field>), &'a String)> {
        self.0.iter().zip(&row.cells).filter(|((_, field), cell)| {
            let is_blank = ["", "-", "–", "—", "n/a", "na", "null", "none", "#n/a"]
                .iter()
                .any(|blank| cell.eq_ignore_ascii_case(blank));
            !is_blank || *field == Some(Field::Title) && !cell.is_empty()
        })
    }

    pub fn all<'a>(&'a self, row: &'a Row, field: Field) -> impl Iterator<Item = &'a str> {
        self.filled(row)
            .filter(move |((_, own), _)| *own == Some(field))
            .map(|(_, cell)| cell.as_str())
    }

    pub fn first<'a>(&'a self, row: &'a Row, field: Field) -> Option<&'a str> {
        self.all(row, field).next()
    }

    /// The headings of the cells that hold something, and have no field.
    pub fn unmapped<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = &'a str> {
        let unmapped = self.filled(row).filter(|((_, field), _)| field.is_none());
        unmapped.map(|((heading, _), _)| if heading.is_empty() { "(no heading)" } else { heading })
    }
}
