//! The steps of an import: read every ticket, add them all at once, then deliver the articles.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use super::detect::{Content, content_of, walk};
use super::inbox::Inbox;
use super::item::Haul;
use super::{Format, ImportError, Mapping, Spot, mbox, note, table, trackers};
use crate::archive::{ArchiveError, Unreadable, read_mail};
use crate::board::{Board, SecretPolicy};
use crate::names::Author;
use crate::tasks::TaskBoard;

/// How to import.
#[derive(Clone, Debug)]
pub struct Import {
    /// Who is importing, and the author of whatever names none.
    pub author: Author,
    /// What every file is; by default, what each looks like.
    pub format: Option<Format>,
    /// For a table's unusual columns and statuses.
    pub mappings: Vec<Mapping>,
    /// For articles. A ticket's text is always masked.
    pub secrets: SecretPolicy,
    /// Whether mail that we exported returns to the board that it came from.
    pub keeps_boards: bool,
    /// Write nothing.
    pub dry_run: bool,
}

/// How many of one kind the input held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Tally {
    /// Those that were new.
    pub added: usize,
    /// Those that were here already.
    pub present: usize,
}

/// What an import did.
#[derive(Debug, Default)]
pub struct Imported {
    /// Articles.
    pub articles: Tally,
    /// Tickets.
    pub tickets: Tally,
    /// Articles that were not delivered, and why. Once that is mended, the next import adds them.
    pub left_out: Vec<(Spot, String)>,
    /// What was taken, but not as it stood.
    pub remarks: Vec<(Spot, String)>,
    /// Fields and columns that held something, and have no place here.
    pub unmapped: BTreeSet<String>,
    /// Files in a folder that are neither mail nor notes.
    pub passed_over: Vec<PathBuf>,
}

impl Import {
    /// Imports files and folders. `progress` is told how many articles have been looked at.
    pub fn run(
        &self,
        paths: &[PathBuf],
        board: &Board,
        tasks: &TaskBoard,
        progress: impl Fn(usize),
    ) -> Result<Imported, ImportError> {
        let mut imported = Imported::default();
        let (files, mut haul) = (self.files(paths, &mut imported.passed_over)?, Haul::default());
        for (path, content) in &files {
            match content {
                Content::Json(format) => trackers::read(path, *format, &mut haul)?,
                Content::Table => table::read(path, &self.mappings, &mut haul)?,
                Content::Mbox | Content::Mail | Content::Note => {}
            }
        }
        haul.items.iter_mut().for_each(|item| item.fit());

        let mut inbox = Inbox::open(self, board)?;
        if !haul.items.is_empty() {
            let newcomers: Vec<_> = haul.items.iter().map(|item| item.ticket.clone()).collect();
            let admission = tasks.import(&newcomers, &(&self.author).into(), self.dry_run)?;
            imported.tickets =
                Tally { added: admission.added, present: newcomers.len() - admission.added };
            haul.remarks.extend(
                admission
                    .remarks
                    .into_iter()
                    .map(|(place, remark)| (haul.items[place].spot.clone(), remark)),
            );
            for (item, id) in haul.items.iter().zip(admission.ids) {
                inbox.add_thread(&item.thread, Some(&id.label()))?;
                progress(inbox.seen());
            }
        }
        haul.documents.chunks(1).try_for_each(|document| inbox.add_thread(document, None))?;
        for (path, content) in &files {
            deliver(path, content, board, &mut inbox, &progress)?;
            progress(inbox.seen());
        }
        inbox.finish()?;
        haul.remarks.sort();
        Ok(Imported {
            articles: inbox.tally,
            left_out: inbox.left_out,
            remarks: haul.remarks,
            unmapped: haul.unmapped,
            ..imported
        })
    }

    fn files(
        &self,
        paths: &[PathBuf],
        passed_over: &mut Vec<PathBuf>,
    ) -> Result<Vec<(PathBuf, Content)>, ImportError> {
        let mut files = Vec::new();
        for path in paths {
            if !path.metadata().map_err(ArchiveError::reading(path))?.is_dir() {
                files.push((
                    path.clone(),
                    self.format.map_or_else(|| content_of(path), |format| Ok(format.into()))?,
                ));
                continue;
            }
            let before = files.len();
            for (file, content) in walk(path)? {
                let is_mail =
                    self.format == Some(Format::Eml) && content.is_none() && !file.is_symlink();
                match content.or(is_mail.then_some(Content::Mail)) {
                    Some(content) => files.push((file, content)),
                    None => passed_over.push(file),
                }
            }
            if files.len() == before && !path.join("new").is_dir() {
                return Err(Spot::whole(path).bad(
                    "this folder holds no mail and no Markdown; name a file of tickets by itself",
                ));
            }
        }
        Ok(files)
    }
}

/// One bad mail or note does not keep the others out.
fn deliver(
    path: &Path,
    content: &Content,
    board: &Board,
    inbox: &mut Inbox<'_>,
    progress: impl Fn(usize),
) -> Result<(), ImportError> {
    match content {
        Content::Json(_) | Content::Table => Ok(()),
        Content::Mail => match read_mail(path) {
            Ok(mail) => inbox.add_mail(&Spot::whole(path), mail, None),
            Err(cause) => inbox.leave_out(&Spot::whole(path), cause.to_string()),
        },
        Content::Note => match note::read(path, board.project().work_tree()) {
            Err(ImportError::Bad { spot, cause }) => inbox.leave_out(&spot, cause),
            note => inbox.add_thread(note?.as_slice(), None),
        },
        Content::Mbox => {
            let visit = |mbox::Message { line, board, mail }| {
                progress(inbox.seen());
                match mail {
                    Some(mail) => inbox.add_mail(&Spot::at(path, line), mail, board),
                    None => {
                        inbox.leave_out(&Spot::at(path, line), Unreadable::TooLarge.to_string())
                    }
                }
            };
            let read = File::open(path)
                .and_then(|file| mbox::read(BufReader::with_capacity(64 << 10, file), visit));
            match read.map_err(ArchiveError::reading(path))?? {
                true => Ok(()),
                false => inbox.leave_out(
                    &Spot::at(path, 1),
                    "this is not under a `From ` line, so it is no mail of an mbox".to_owned(),
                ),
            }
        }
    }
}
