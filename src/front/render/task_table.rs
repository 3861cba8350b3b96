//! Tickets as a table, one to a line.
//!
//! It may have tens of thousands of lines, so it decodes no ticket that has nothing unusual to
//! show, and puts each line together without `format!`.

use std::borrow::Cow;
use std::fmt::Write;
use std::io;

use anstyle::Style;
use chrono::{DateTime, Local, Timelike, Utc};

use super::{line, local_time};
use crate::front::terminal::{CAUTION, FAINT, ID, Output};
use crate::tasks::{Progress, Stage, Summary, TicketKind, Tickets};

const STATIC_ONLY: &str = " (static only)";
/// As large as the output's own buffer, which then passes it on without a copy.
const CHUNK_BYTES: usize = 64 << 10;
const MAX_OWNER_BYTES: usize = 40;

/// A due or defer date, without the time of day that a bare date was given.
pub fn planned_date(time: DateTime<Utc>) -> String {
    let local = time.with_timezone(&Local).naive_local();
    match local.num_seconds_from_midnight() {
        0 | 86_399 => local.date().to_string(),
        _ => local_time(time),
    }
}

pub fn progress(Progress { done, total }: Progress) -> String {
    format!("{done}/{total} done")
}

/// What begins and ends a style. Both are empty in a table without styles.
struct Paint(String, String);

impl Paint {
    fn begin(&self, text: &mut String) {
        if !self.0.is_empty() {
            text.push_str(&self.0);
        }
    }

    fn end(&self, text: &mut String) {
        if !self.1.is_empty() {
            text.push_str(&self.1);
        }
    }
}

struct Table<'a> {
    tickets: &'a Tickets,
    progress: foldhash::HashMap<usize, Progress>,
    now: DateTime<Utc>,
    /// Of the id, the status and the owner.
    widths: [usize; 3],
    id: Paint,
    faint: Paint,
    caution: Paint,
}

/// Writes the tickets at these places.
pub fn write(
    out: &mut Output,
    tickets: &Tickets,
    places: &[usize],
    has_styles: bool,
) -> io::Result<()> {
    let paint = |style: Style| {
        let style = if has_styles { style } else { Style::new() };
        Paint(format!("{style}"), format!("{style:#}"))
    };
    let mut table = Table {
        tickets,
        progress: tickets.progress_of_epics(),
        now: Utc::now(),
        widths: [0; 3],
        id: paint(ID),
        faint: paint(FAINT),
        caution: paint(CAUTION),
    };
    for &place in places {
        table.widen(place);
    }
    let mut text = String::new();
    for &place in places {
        table.push_line(place, &mut text);
        if text.len() >= CHUNK_BYTES {
            out.write_all(text.as_bytes())?;
            text.clear();
        }
    }
    out.write_all(text.as_bytes())
}

impl Table<'_> {
    fn status(&self, place: usize) -> [&'static str; 2] {
        let row = self.tickets.row(place);
        let stage = if row.is_batch { self.tickets.at(place).stage() } else { None };
        let mark = if row.is_static_only { STATIC_ONLY } else { "" };
        [stage.map_or(row.status.as_str(), Stage::as_str), mark]
    }

    fn widen(&mut self, place: usize) {
        let row = self.tickets.row(place);
        let [status, mark] = self.status(place);
        let [id_width, status_width, owner_width] = &mut self.widths;
        *id_width = row.id.as_str().len().max(*id_width);
        *status_width = (status.len() + mark.len()).max(*status_width);
        if usize::from(row.owner_bytes).max(1) > *owner_width {
            let owner = self.tickets.summary(place).owner.unwrap_or("-");
            *owner_width = line(owner, MAX_OWNER_BYTES).chars().count().max(*owner_width);
        }
    }

    fn push_line(&self, place: usize, text: &mut String) {
        let (row, summary) = (self.tickets.row(place), self.tickets.summary(place));
        let [id_width, status_width, owner_width] = self.widths;
        self.id.begin(text);
        text.push_str(row.id.as_str());
        pad(text, row.id.as_str().len(), id_width);
        self.id.end(text);
        text.push_str("  P");
        text.push(char::from(b'0' + row.priority.level()));
        text.push_str("  ");
        let [status, mark] = self.status(place);
        text.push_str(status);
        text.push_str(mark);
        pad(text, status.len() + mark.len(), status_width + 2);
        let owner = borrowed_line(summary.owner.unwrap_or("-"), MAX_OWNER_BYTES);
        text.push_str(&owner);
        pad(text, owner.chars().count(), owner_width + 2);
        text.push_str(&borrowed_line(summary.title, 200));
        for label in summary.labels() {
            text.push(' ');
            self.faint.begin(text);
            text.push('[');
            text.push_str(&borrowed_line(label, 40));
            text.push(']');
            self.faint.end(text);
        }
        self.push_remarks(place, &summary, text);
        text.push('\n');
    }

    fn push_remarks(&self, place: usize, summary: &Summary<'_>, text: &mut String) {
        let mut remark = |paint: &Paint, pieces: &[&str]| {
            text.extend([" ", &paint.0, "("]);
            text.extend(pieces.iter().copied());
            text.extend([")", &paint.1]);
        };
        let row = self.tickets.row(place);
        if row.is_epic {
            let so_far = self.progress.get(&place).copied().unwrap_or_default();
            remark(&self.faint, &["epic: ", &progress(so_far)]);
        } else if summary.kind != TicketKind::Code {
            remark(&self.faint, &[summary.kind.as_str()]);
        }
        if !row.status.is_finished() {
            let date = |seconds| DateTime::from_timestamp(seconds, 0).map(planned_date);
            if let Some(due) = row.due.and_then(date) {
                if row.is_overdue(self.now) {
                    remark(&self.caution, &["overdue: due ", &due]);
                } else {
                    remark(&self.faint, &["due ", &due]);
                }
            }
            if row.is_deferred(self.now)
                && let Some(until) = row.defer.and_then(date)
            {
                remark(&self.faint, &["deferred until ", &until]);
            }
            let mut pieces = Vec::new();
            for id in self.tickets.unmet(&row.depends_on) {
                pieces.extend([if pieces.is_empty() { "waits for " } else { ", " }, id.as_str()]);
            }
            if !pieces.is_empty() {
                remark(&self.faint, &pieces);
            }
        }
        if summary.has_caveats {
            for caveat in self.tickets.at(place).caveats() {
                let _ = write!(text, " {}({caveat}){}", self.caution.0, self.caution.1);
            }
        }
    }
}

/// A [`line`], without a copy of the short, plain ASCII that nearly every title is.
fn borrowed_line(text: &str, most: usize) -> Cow<'_, str> {
    // Without an early exit, the compiler checks many bytes at a time.
    let is_plain = text.bytes().fold(true, |so_far, byte| so_far & matches!(byte, b' '..=b'~'));
    if is_plain && text.len() <= most { text.trim_ascii().into() } else { line(text, most).into() }
}

fn pad(text: &mut String, used: usize, width: usize) {
    for _ in used..width {
        text.push(' ');
    }
}
