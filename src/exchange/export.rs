//! Writes articles and tickets for other tools.

use std::io::{self, Write};

use serde_json::json;

use super::mbox;
use crate::archive::{Unreadable, read_mail};
use crate::article::Article;
use crate::board::{Listed, Scope, Status};
use crate::index::IndexError;
use crate::names::MessageId;
use crate::tasks::Ticket;
use crate::text::as_markdown;

/// How articles can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum ExportFormat {
    /// Their exact bytes, which can be imported again.
    Mbox,
    /// One JSON object a line.
    Jsonl,
    /// One document, to read.
    #[cfg_attr(feature = "cli", value(alias = "md"))]
    Markdown,
}

/// Why an export is not whole.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// The articles could not be read.
    #[error(transparent)]
    Read(#[from] IndexError),
    /// The output could not be written.
    #[error(transparent)]
    Write(#[from] io::Error),
}

/// Writes every article, stale ones too, oldest first. Returns how many.
pub fn export(
    scope: &Scope,
    format: ExportFormat,
    out: &mut dyn Write,
) -> Result<usize, ExportError> {
    let all = scope.catalogue(true)?;
    for listed in &all {
        let unreadable = |cause: Unreadable| IndexError::from(cause.at(&listed.path));
        let mail = read_mail(&listed.path).map_err(unreadable)?;
        let article = || Article::parse(&mail).map_err(|cause| unreadable(cause.into()));
        match format {
            ExportFormat::Mbox => mbox::write(out, &listed.board, listed.date, &mail)?,
            ExportFormat::Jsonl => writeln!(out, "{}", record(listed, &article()?))?,
            ExportFormat::Markdown => section(out, listed, &article()?)?,
        }
    }
    Ok(all.len())
}

fn record(listed: &Listed, article: &Article) -> serde_json::Value {
    json!({
        "id": article.id,
        "short_id": article.id.short(),
        "project_key": listed.project,
        "board": listed.board,
        "subject": article.subject,
        "author": article.author,
        "timestamp": article.date.timestamp(),
        "status": listed.status,
        "references": article.ancestry,
        "supersedes": article.supersedes,
        "expires": article.expires.map(|expiry| expiry.timestamp()),
        "task": article.task,
        "loop": article.loop_id,
        "tags": article.tags,
        "body": article.text(),
    })
}

fn section(out: &mut dyn Write, listed: &Listed, article: &Article) -> io::Result<()> {
    let related = |word: &str, id: &MessageId| format!("{word} {}", id.short());
    let facts = [
        article.id.short().to_string(),
        article.author.clone(),
        article.date.format("%F %R UTC").to_string(),
        listed.board.to_string(),
    ]
    .into_iter()
    .chain(article.task.iter().map(|task| format!("task {task}")))
    .chain(article.ancestry.last().map(|id| related("answers", id)))
    .chain(article.supersedes.iter().map(|id| related("supersedes", id)));
    let warning = match listed.status {
        Status::Live => String::new(),
        stale => format!("**This article is {stale}. Do not rely on it.**\n\n"),
    };
    // In a fence, a body can neither pass for another article nor bring HTML into a page.
    let body = article.text();
    let fence = "`".repeat(body.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    let (subject, facts) =
        (as_markdown(&article.subject), as_markdown(&facts.collect::<Vec<_>>().join(" · ")));
    writeln!(out, "## {subject}\n\n{facts}\n\n{warning}{fence}text\n{}\n{fence}\n", body.trim_end())
}

/// Writes a table that a spreadsheet opens, and that can be imported again.
pub fn write_csv(tickets: &[&Ticket], out: &mut dyn Write) -> io::Result<()> {
    let mut table =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
    let headings = [
        "ID",
        "Title",
        "Status",
        "Priority",
        "Owner",
        "Depends on",
        "Acceptance",
        "Spec",
        "Feature",
        "Estimate",
        "Notes",
        "Created",
        "URL",
    ];
    table.write_record(headings)?;
    for ticket in tickets {
        let (text, depends_on) =
            (&ticket.description, ticket.depends_on.iter().map(|id| id.as_str()));
        let cells = [
            ticket.id.as_str(),
            &text.title,
            ticket.status.as_str(),
            &ticket.priority.to_string(),
            ticket.owner.as_ref().map_or("", |owner| owner.as_str()),
            &depends_on.collect::<Vec<_>>().join(", "),
            &text.acceptance,
            &text.spec,
            &text.feature,
            &text.estimate,
            &text.notes,
            &ticket.created.map(|date| date.format("%FT%TZ").to_string()).unwrap_or_default(),
            ticket.origin.as_ref().and_then(|origin| origin.url.as_deref()).unwrap_or_default(),
        ];
        table.write_record(cells.map(inert))?;
    }
    out.write_all(&table.into_inner().map_err(|error| error.into_error())?)
}

/// A cell that a spreadsheet would take for a formula gets an apostrophe.
fn inert(cell: &str) -> String {
    let cell = cell.replace(|c: char| c.is_control() && c != '\n' && c != '\t', " ");
    let start = cell.trim_start();
    if start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
        format!("'{start}")
    } else {
        start.to_owned()
    }
}
