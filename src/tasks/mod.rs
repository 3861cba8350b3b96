//! A task board on which "done" is a checked fact.
//!
//! ```
//! use dev_board::tasks::{Detail, EventKind, Request, TaskBoard, TaskError};
//! use dev_board::{Places, ProjectKey};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let state = tempfile::tempdir()?;
//! let places = Places::under(state.path())?;
//! let board = TaskBoard::open(places, "demo".parse::<ProjectKey>()?.into())?;
//! let by = "worker".parse()?;
//! let title = Detail { title: Some("Retry webhooks".into()), ..Detail::default() };
//! let id = board.add(None, &Request::new(&by, title), None)?.ticket.id;
//!
//! board.make_move(&id, EventKind::Claimed, &Request::new(&by, Detail::default()))?;
//! let closing = board.make_move(&id, EventKind::Closed, &Request::new(&by, Detail::default()));
//! assert!(matches!(closing, Err(TaskError::Refused { .. })));
//! # Ok(()) }
//! ```

mod apply;
mod batches;
mod checkpoint;
mod commits;
mod config;
mod detail;
mod doctor;
mod error;
mod event;
mod filter;
mod git;
mod goal;
mod graph;
mod import;
mod iteration;
mod join;
mod journal;
mod links;
mod migrate;
mod moves;
mod names;
mod numbering;
mod preset;
mod record;
mod roadmap;
mod rules;
mod sharing;
mod sheet;
mod ship;
mod state;
mod ticket;
mod verify;
mod views;

use std::fs;
use std::path::Path;

pub use batches::{Batch, Stage};
pub use checkpoint::{Checkpoint, Direction};
pub use config::parse_duration;
pub use detail::Detail;
pub use doctor::{Cause, Diagnosis, Issue};
pub use error::TaskError;
pub use event::{Event, EventKind, Provenance, TestStatus};
pub use filter::Filter;
pub use goal::{Goal, InvalidGoal};
pub use graph::Standstill;
pub(crate) use import::{Newcomer, Newcomers, Relation};
pub use iteration::{Iteration, IterationRefusal};
pub use join::{Joined, OtherJournal};
pub use journal::{Damage, Repair};
pub use migrate::Migration;
pub use moves::{Recorded, Request};
pub(crate) use names::vocabulary;
pub use names::{Actor, InvalidValue, Priority, TicketId};
pub use preset::Preset;
pub use record::Settings;
pub use rules::Refusal;
pub use ship::Blocker;
pub use state::Tickets;
pub use ticket::{
    Description, Origin, Run, Setback, Ticket, TicketStatus, Verification, Violation,
};
pub use verify::{Check, Outcome, Verdict};
pub use views::ViewState;

use crate::archive::{ArchiveError, Places, Project};
use crate::git::Git;
use crate::remote::{Remote, Warning, Warnings};
use crate::text::without_colour;
use config::Config;
use journal::Journal;

/// One project's tickets. It holds nothing open, and all worktrees see the same board.
#[derive(Clone, Debug)]
pub struct TaskBoard {
    places: Places,
    project: Project,
    journal: Journal,
    /// In place of the saved one.
    remote: Option<Remote>,
    warnings: Warnings,
}

impl TaskBoard {
    /// Nothing needs to exist yet. After a change of origin, the earlier key's board goes on.
    pub fn open(places: Places, project: Project) -> Result<Self, TaskError> {
        let project = project.resolve(&places)?;
        Ok(Self {
            journal: join::choose_journal(&places, &project)?,
            places,
            project,
            remote: None,
            warnings: Warnings::default(),
        })
    }

    /// Reports what is amiss with a write that succeeds.
    pub fn with_warnings(self, report: impl Fn(Warning) + Send + Sync + 'static) -> Self {
        Self { warnings: Warnings::to(report), ..self }
    }

    /// The project that it was opened for.
    pub fn project(&self) -> &Project {
        &self.project
    }

    /// The live journal, which need not exist yet.
    pub fn journal_path(&self) -> &Path {
        &self.journal.path
    }

    /// The board as it stands. With no live journal, as in CI, this reads the committed copy.
    pub fn tickets(&self) -> Result<Tickets, TaskError> {
        match self.committed_copy() {
            Some(path) => views::replay_file(&path),
            None => Ok(self.journal.read()?.tickets),
        }
    }

    /// Every event, or those of one ticket, oldest first.
    pub fn log(&self, ticket: Option<&TicketId>) -> Result<Vec<Event>, TaskError> {
        let events = |bytes: &[u8], tickets: &Tickets| {
            journal::events(bytes, ticket.map(|id| tickets.own_id(id)))
        };
        Ok(match self.committed_copy() {
            Some(path) => events(&read_file(&path)?, &views::replay_file(&path)?),
            None => self.journal.read().map(|open| events(open.bytes(), &open.tickets))?,
        })
    }

    /// Makes a damaged journal usable again, and keeps the original. `None` if it was sound.
    pub fn repair(&self) -> Result<Option<Repair>, TaskError> {
        match self.restore_from_remote()? {
            Some(restored) => Ok(Some(restored)),
            None => self.journal.repair(),
        }
    }

    fn journal_bytes(&self) -> Result<Vec<u8>, TaskError> {
        Ok(match self.committed_copy() {
            Some(path) => read_file(&path)?,
            None => self.journal.read()?.bytes().to_vec(),
        })
    }

    /// Where git is run.
    pub(crate) fn checkout(&self) -> Result<&Path, TaskError> {
        self.project.git_directory().ok_or(TaskError::NoCheckout)
    }

    /// The same, for what reads `HEAD` or the files. A jj workspace may have no git work tree.
    pub(crate) fn git_work_tree(&self) -> Result<&Path, TaskError> {
        let checkout = self.checkout()?;
        if Some(checkout) == self.project.work_tree() {
            Ok(checkout)
        } else {
            Err(TaskError::NoCheckout)
        }
    }

    /// The branch that work is merged into.
    pub fn integration_branch(&self) -> Result<String, TaskError> {
        let configured = self.config().ok().and_then(|config| config.integration);
        Git(self.checkout()?).integration_branch(configured.as_deref())
    }

    fn config(&self) -> Result<Config, TaskError> {
        match self
            .project
            .work_tree()
            .map(|top| top.join(config::FILE_NAME))
            .filter(|path| path.exists())
        {
            Some(path) => Config::parse(&read_file(&path)?, config::FILE_NAME),
            None => Ok(Config::default()),
        }
    }
}

/// Well above a board of 100,000 tickets.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// A file that a checkout supplied, which could be anything.
fn read_file(path: &Path) -> Result<Vec<u8>, TaskError> {
    let found = fs::metadata(path).map_err(ArchiveError::reading(path))?;
    if !found.is_file() || found.len() > MAX_FILE_BYTES {
        return Err(ArchiveError::reading(path)(std::io::Error::other(
            "it is not a regular file of at most 256 MiB",
        ))
        .into());
    }
    Ok(fs::read(path).map_err(ArchiveError::reading(path))?)
}

fn read_text(path: &Path) -> Result<String, TaskError> {
    let text =
        encoding_rs::UTF_8.decode(&read_file(path)?).0.replace("\r\n", "\n").replace('\r', "\n");
    Ok(without_colour(&text).into_owned())
}

#[cfg(test)]
mod tests;
