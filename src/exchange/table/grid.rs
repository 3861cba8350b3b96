//! Finds the table in a file: its separator, its row of headings, and its rows.

use std::cmp::Reverse;

use csv::{ReaderBuilder, StringRecord};

use super::columns::{Columns, Mapping};
use crate::text::without_colour;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Above the headings there may be a title, a date and the like.
const MAX_ROWS_ABOVE: usize = 30;

pub(super) struct Grid<'a> {
    text: &'a str,
    separator: u8,
    pub headings: Vec<String>,
    rows_above: usize,
}

pub(super) struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes());
    // Text in memory, with rows of any length, gives no error.
    reader.into_records().map_while(Result::ok)
}

/// An apostrophe keeps a spreadsheet from running a cell, and is no part of it.
fn cells(record: &StringRecord) -> Vec<String> {
    let plain = |cell: &str| {
        let cell = without_colour(cell);
        let cell = cell.trim();
        cell.strip_prefix('\'')
            .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
            .unwrap_or(cell)
            .to_owned()
    };
    record.iter().map(plain).collect()
}

impl<'a> Grid<'a> {
    /// The headings are the first row that is about as full as any; a later one is never taken,
    /// since data can say `Task` and `Done` too. The separator is the one that makes most of them
    /// known.
    pub fn find(text: &'a str, mappings: &[Mapping]) -> Option<Self> {
        let filled = |row: &[String]| row.iter().filter(|cell| !cell.is_empty()).count();
        let with = |separator| {
            let rows: Vec<_> = records(text, separator)
                .take(MAX_ROWS_ABOVE)
                .map(|record| cells(&record))
                .collect();
            let most = rows.iter().map(|row| filled(row)).max()?;
            let is_heading = |row: &Vec<String>| match Columns::of(row, mappings).known() {
                0 => most > 1 && filled(row) * 3 > most * 2,
                // A row of data with a stray separator is fuller than its headings.
                known => filled(row) * 3 > most * 2 || known > 1 && known == filled(row),
            };
            let rows_above = rows.iter().position(is_heading)?;
            Some(Self { text, separator, headings: rows[rows_above].clone(), rows_above })
        };
        let merit =
            |grid: &Self| (Columns::of(&grid.headings, mappings).known(), filled(&grid.headings));
        let best = SEPARATORS.into_iter().filter_map(with).min_by_key(|grid| Reverse(merit(grid)));
        best.filter(|grid| Columns::of(&grid.headings, mappings).has_title())
    }

    /// To show what was found in place of headings.
    pub fn first_row(text: &str) -> Vec<String> {
        let first = |separator| {
            records(text, separator).take(MAX_ROWS_ABOVE).find(|record| record.len() > 1)
        };
        let widest = SEPARATORS.into_iter().filter_map(first).max_by_key(StringRecord::len);
        let row = widest.or_else(|| records(text, b',').next()).unwrap_or_default();
        row.iter().take(12).map(|cell| cell.chars().take(40).collect()).collect()
    }

    /// Those that hold something; or the line of one that cannot be read, and why.
    pub fn rows(&self) -> Result<Vec<Row>, (usize, &'static str)> {
        // An unclosed quote swallows the rest of the file without any error, and so this too.
        let text = format!("{}\n\0", self.text);
        let (mut rows, mut line, mut counted) = (Vec::new(), 1, 0);
        for record in records(&text, self.separator).skip(self.rows_above + 1) {
            // A record's position is before any blank lines above it.
            let position = record.position().map_or(0, |position| position.byte() as usize);
            let start = text.len() - text[position..].trim_start_matches('\n').len();
            line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count();
            let cells = cells(&record);
            let is_rule = cells.iter().all(|cell| cell.chars().all(|c| "-:` ".contains(c)));
            match &cells[..] {
                [only] if only == "\0" => break,
                [.., last] if last.ends_with('\0') => {
                    return Err((line, "a quotation mark in this row is never closed"));
                }
                _ if is_rule || cells == self.headings => {}
                _ if cells.iter().skip(self.headings.len()).any(|cell| !cell.is_empty()) => {
                    return Err((
                        line,
                        "this row has more cells than there are headings; put a cell that holds \
                         the separator in quotation marks",
                    ));
                }
                _ => rows.push(Row { line, cells }),
            }
        }
        Ok(rows)
    }
}
