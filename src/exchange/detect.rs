//! Finds the files under a path, and tells what each holds.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{ImportError, Spot, json, mbox};
use crate::archive::{ArchiveError, entries};
use crate::article::Article;

/// Well above an export of 100,000 tickets.
const MAX_TEXT_BYTES: u64 = 256 << 20;
const SAMPLE_BYTES: u64 = 16 << 10;

/// What can be imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// Many mails in one file.
    Mbox,
    /// One mail in each file, as in a Maildir.
    #[cfg_attr(feature = "cli", value(alias = "maildir", alias = "mail"))]
    Eml,
    /// Notes or decision records.
    #[cfg_attr(feature = "cli", value(alias = "md"))]
    Markdown,
    /// The output of `task export`.
    Taskwarrior,
    /// The output of `bd export`.
    Beads,
    /// The output of `gh issue list --json`.
    #[cfg_attr(feature = "cli", value(alias = "gh"))]
    Github,
    /// A table from Jira, Linear, Notion or a spreadsheet.
    #[cfg_attr(
        feature = "cli",
        value(alias = "jira", alias = "linear", alias = "notion", alias = "tsv")
    )]
    Csv,
}

pub(super) enum Content {
    Mbox,
    Mail,
    Note,
    /// Each record shows which tracker it is from, unless that is given.
    Json(Option<Format>),
    Table,
}

impl From<Format> for Content {
    fn from(format: Format) -> Self {
        match format {
            Format::Mbox => Self::Mbox,
            Format::Eml => Self::Mail,
            Format::Markdown => Self::Note,
            Format::Taskwarrior | Format::Beads | Format::Github => Self::Json(Some(format)),
            Format::Csv => Self::Table,
        }
    }
}

/// The files of a folder in order, each with its content if it is mail or a note. Tickets are not
/// looked for, since any folder may hold a table. Links are not followed out of it.
pub(super) fn walk(folder: &Path) -> Result<Vec<(PathBuf, Option<Content>)>, ArchiveError> {
    let is_maildir = |path: &Path| {
        ["cur", "new"].iter().any(|name| path.join(name).is_dir())
            && ["cur", "new", "tmp"].iter().filter(|name| path.join(name).is_dir()).count() > 1
    };
    let (mut found, mut pending) = (Vec::new(), vec![(folder.to_owned(), false)]);
    while let Some((directory, holds_mail)) = pending.pop() {
        let is_top = is_maildir(&directory);
        for entry in entries(&directory)? {
            let entry = entry?;
            let (path, name) = (entry.path(), entry.file_name());
            let kind = entry.file_type().map_err(ArchiveError::reading(&path))?;
            let is_hidden = name.as_encoded_bytes().starts_with(b".");
            if kind.is_dir() {
                // A Maildir's own folders are hidden, and its `tmp` holds drafts.
                if (is_top || !is_hidden) && !(is_top && name == "tmp") && name != "node_modules" {
                    pending.push((path, is_top && (name == "cur" || name == "new")));
                }
            } else if holds_mail || !is_hidden {
                let content = match extension(&path).as_str() {
                    _ if !kind.is_file() => None,
                    "md" | "markdown" | "mdx" => Some(Content::Note),
                    _ if holds_mail => Some(Content::Mail),
                    "eml" => Some(Content::Mail),
                    "mbox" => Some(Content::Mbox),
                    _ => None,
                };
                found.push((path, content));
            }
        }
    }
    found.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(found)
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// By its beginning. Only between a note and a table, which can begin alike, does the name count.
pub(super) fn content_of(path: &Path) -> Result<Content, ImportError> {
    let mut sample = Vec::new();
    File::open(path)
        .and_then(|file| file.take(SAMPLE_BYTES).read_to_end(&mut sample))
        .map_err(ArchiveError::reading(path))?;
    let text = encoding_rs::UTF_8.decode(&sample).0;
    let (start, extension) = (text.trim_start(), extension(path));
    let opens_with_header = start.split_once(':').is_some_and(|(name, _)| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    });
    let is_mail = |article: Article| article.headers.len() > 1 || extension == "eml";
    Ok(match extension.as_str() {
        _ if mbox::begins(start.as_bytes()) => Content::Mbox,
        _ if json::begins(start) => Content::Json(None),
        "md" | "markdown" | "mdx" => Content::Note,
        _ if opens_with_header && Article::parse(&sample).is_ok_and(is_mail) => Content::Mail,
        "csv" | "tsv" => Content::Table,
        // What an export of nothing gives.
        "mbox" | "jsonl" if start.is_empty() => Content::Mbox,
        _ if super::table::has_headings(&text) => Content::Table,
        _ if start.starts_with("# ") || start.starts_with("---") => Content::Note,
        _ => return Err(ImportError::UnknownFormat(path.to_owned())),
    })
}

/// UTF-8, or what its byte order mark says, with LF endings.
pub(super) fn read_text(path: &Path) -> Result<String, ImportError> {
    if fs::metadata(path).map_err(ArchiveError::reading(path))?.len() > MAX_TEXT_BYTES {
        return Err(Spot::whole(path)
            .bad(format!("it is larger than the limit of {} MiB", MAX_TEXT_BYTES >> 20)));
    }
    let bytes = fs::read(path).map_err(ArchiveError::reading(path))?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match text.find(|c| c == '\0' || is_malformed && c == char::REPLACEMENT_CHARACTER) {
        Some(at) => Err(Spot::at(path, text[..at].matches('\n').count() + 1)
            .bad("this is not UTF-8 text; save the file as UTF-8")),
        None => Ok(text),
    }
}
