//! Tickets from a table, as a tracker exports it or a person types it.

mod columns;
mod grid;
mod values;

use std::collections::BTreeSet;
use std::path::Path;

use chrono::NaiveTime;
use foldhash::HashMap;
use uuid::Uuid;

pub use columns::Mapping;

use super::detect::read_text;
use super::item::{Haul, Item};
use super::{ImportError, Spot};
use crate::secrets::redact;
use crate::tasks::{TicketId, TicketStatus};
use columns::{Columns, Field};
use grid::{Grid, Row};
use values::DayOrder;

/// Whether a file that begins so is a table of tickets.
pub(super) fn has_headings(start: &str) -> bool {
    Grid::find(start, &[]).is_some_and(|grid| grid.headings.len() > 1)
}

pub(super) fn read(path: &Path, mappings: &[Mapping], haul: &mut Haul) -> Result<(), ImportError> {
    let text = read_text(path)?;
    let no_title =
        || ImportError::NoTitleColumn { path: path.to_owned(), first_row: Grid::first_row(&text) };
    let grid = Grid::find(&text, mappings).ok_or_else(no_title)?;
    let columns = Columns::of(&grid.headings, mappings);
    if let Some(unused) = mappings.iter().find(|mapping| !mapping.applies_to(&grid.headings)) {
        return Err(ImportError::Mapping { path: path.to_owned(), mapping: unused.to_string() });
    }
    let rows = grid.rows().map_err(|(line, cause)| Spot::at(path, line).bad(cause))?;
    let order = DayOrder::of(rows.iter().filter_map(|row| columns.first(row, Field::Created)));
    let mut table = Table { path, columns, mappings, order, seen: HashMap::default(), haul };
    let unknown: Vec<_> =
        rows.iter().filter_map(|row| Some((row.line, table.status(row).err()?))).collect();
    if let Some((line, first)) = unknown.first() {
        let words: BTreeSet<_> = unknown.iter().map(|(_, word)| format!("{word:?}")).collect();
        return Err(Spot::at(path, *line).bad(format!(
            "these statuses are not known: {}; say what each means, as in --map '{first}=todo', \
             or in_progress, blocked, done or cancelled",
            Vec::from_iter(words.into_iter().take(20)).join(", ")
        )));
    }
    rows.iter().try_for_each(|row| table.add(row))
}

struct Table<'a> {
    path: &'a Path,
    columns: Columns,
    mappings: &'a [Mapping],
    order: Option<DayOrder>,
    /// How often each identity has occurred, since two rows may have the same title.
    seen: HashMap<String, usize>,
    haul: &'a mut Haul,
}

impl Table<'_> {
    fn add(&mut self, row: &Row) -> Result<(), ImportError> {
        let spot = Spot::at(self.path, row.line);
        // An id or an owner is a name, which the journal does not mask.
        let cell = |field| self.columns.first(row, field).map(redact);
        let (id, url, title) =
            (cell(Field::Id).as_deref().map(values::name), cell(Field::Url), cell(Field::Title));
        let created = cell(Field::Created).and_then(|text| values::date(&text, self.order));

        let is_distinct = |id: &&String| {
            id.starts_with(char::is_alphabetic)
                && id.contains(|c: char| c.is_ascii_digit() || c == '-')
        };
        let distinct = id.as_ref().filter(is_distinct);
        // Anyone's table may have a ticket 1 or T-1. Only a tracker's, with the minute that it was
        // made, is the same ticket under another title.
        let born = created
            .filter(|date| distinct.is_some() && date.time() != NaiveTime::MIN)
            .map(|date| date.to_string());
        let identity = [
            id.as_deref().map(str::to_lowercase).or_else(|| cell(Field::Feature)),
            born.or(title.clone()),
        ]
        .map(Option::unwrap_or_default)
        .join("\n");
        let occurrence =
            *self.seen.entry(identity.clone()).and_modify(|count| *count += 1).or_default();
        let mut item = Item::new(&spot, "csv", &[&identity, &occurrence.to_string()], title)?;
        item.ticket.id = distinct
            .filter(|id| Uuid::try_parse(id).is_err())
            .and_then(|id| id.parse::<TicketId>().ok());
        item.ticket.created = created;
        let detail = &mut item.ticket.detail;
        (detail.source_id, detail.url) = (id, url);
        detail.owner = cell(Field::Owner)
            .filter(|name| !name.eq_ignore_ascii_case("unassigned"))
            .and_then(|names| names.parse().ok());
        (detail.acceptance, detail.spec) = (cell(Field::Acceptance), cell(Field::Spec));
        (detail.feature, detail.estimate) = (cell(Field::Feature), cell(Field::Estimate));

        let all = |field| self.columns.all(row, field).map(str::to_owned);
        all(Field::Notes).for_each(|text| item.note("", [text]));
        item.set_priority(cell(Field::Priority));
        for (label, field) in
            [("Type", Field::Kind), ("Labels", Field::Labels), ("Due", Field::Due)]
        {
            item.note(label, all(field));
        }
        item.ticket.waits_for = all(Field::Depends).flat_map(|cell| values::names(&cell)).collect();
        item.ticket.blocks = all(Field::Blocks).flat_map(|cell| values::names(&cell)).collect();
        for comment in all(Field::Comment) {
            // Jira writes `date;author;text`.
            let signed = comment.splitn(3, ';').collect::<Vec<_>>();
            match (&signed[..], values::date(signed[0], self.order)) {
                (&[_, author, text], date @ Some(_)) => {
                    item.post(&comment, Some(author), date, text.to_owned())
                }
                _ => item.post(&comment, None, None, comment.clone()),
            }
        }
        if let Some(text) = cell(Field::Created).filter(|_| created.is_none()) {
            self.haul.remarks.push((
                spot.clone(),
                format!(
                    "the date {text:?} is ambiguous or unreadable, and is kept as a note; write \
                     it as 2027-01-31"
                ),
            ));
            item.note("Created", [text]);
        }
        item.ticket.status = self.status(row).unwrap_or(TicketStatus::Todo);
        self.haul.unmapped.extend(self.columns.unmapped(row).map(str::to_owned));
        self.haul.items.push(item);
        Ok(())
    }

    /// A wrong guess would hand out finished work or hide open work, so there is none.
    fn status(&self, row: &Row) -> Result<TicketStatus, String> {
        let cell = |field| self.columns.first(row, field);
        let known = |word: &str| {
            self.mappings
                .iter()
                .find_map(|mapping| mapping.status_of(word))
                .or_else(|| values::status(word))
        };
        let is_set = |field| match cell(field) {
            None => Ok(false),
            Some(text)
                if [DayOrder::DayFirst, DayOrder::MonthFirst]
                    .into_iter()
                    .any(|order| values::date(text, Some(order)).is_some()) =>
            {
                Ok(true)
            }
            Some(word) => known(word).map(|status| status.is_finished()).ok_or(word),
        };
        let stated = cell(Field::Status).and_then(known);
        let ticks = is_set(Field::Cancelled)
            .and_then(|is_cancelled| Ok((is_cancelled, is_set(Field::Done)?)));
        let implied = match ticks.or_else(|word| stated.map(|_| (false, false)).ok_or(word))? {
            (true, _) => Some(TicketStatus::Cancelled),
            (_, true) => Some(TicketStatus::Done),
            _ => cell(Field::Category).and_then(known),
        };
        let status = match cell(Field::Status) {
            Some(word) => stated.or(implied).ok_or(word)?,
            None => implied.unwrap_or(TicketStatus::Todo),
        };
        let is_dropped = cell(Field::Resolution).and_then(known) == Some(TicketStatus::Cancelled);
        Ok(if status == TicketStatus::Done && is_dropped {
            TicketStatus::Cancelled
        } else {
            status
        })
    }
}
