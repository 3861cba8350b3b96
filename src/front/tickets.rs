//! What the archive's commands show of the task board.

use std::collections::BTreeMap;

use super::environment::Location;
use super::failure::Failure;
use super::terminal::tell;
use crate::tasks::{TaskBoard, TicketStatus, Tickets};
use crate::{Hit, Label, Places, Project, ProjectKey, Selector, ThreadSummary};

/// The boards of the projects whose hits name a ticket. One that cannot be read is left out:
/// a search does not depend on it.
#[derive(Default)]
pub struct LinkedTickets(BTreeMap<ProjectKey, Option<Tickets>>);

impl LinkedTickets {
    /// `own` is the project that was searched, whose hits may lie under its earlier keys.
    pub fn of(
        threads: &[ThreadSummary],
        places: &Places,
        own: impl Fn() -> Option<Project>,
    ) -> Self {
        let mut boards = BTreeMap::new();
        for hit in threads.iter().flat_map(|thread| &thread.hits).filter(|hit| hit.task.is_some()) {
            boards.entry(hit.project.clone()).or_insert_with(|| {
                let project = own().unwrap_or_else(|| hit.project.clone().into());
                TaskBoard::open(places.clone(), project).and_then(|board| board.tickets()).ok()
            });
        }
        Self(boards)
    }

    pub fn status(&self, hit: &Hit) -> Option<TicketStatus> {
        self.0.get(&hit.project)?.as_ref()?.status(&hit.task.as_ref()?.as_str().parse().ok()?)
    }
}

/// Finds a ticket's articles under each of its names. A search does not depend on the task board.
pub fn selectors(location: &Location, task: Label) -> Vec<Selector> {
    let known = || {
        Some(
            location.open_tasks().ok()?.tickets().ok()?.get(&task.as_str().parse().ok()?)?.labels(),
        )
    };
    known().unwrap_or_else(|| vec![task]).into_iter().map(Selector::Task).collect()
}

/// What every view of a board says while its project has another journal.
pub fn journal_warnings(board: &TaskBoard) -> Vec<String> {
    match board.other_journals() {
        Ok(others) => others.iter().map(|other| format!("{other}; run db-task join")).collect(),
        Err(error) => {
            let failure = Failure::from(error);
            vec![format!("{}; {}", failure.cause(), failure.hint())]
        }
    }
}

/// Parts a checkout from one of its earlier keys, and says what became of its tickets.
pub fn separate(board: &TaskBoard, key: &ProjectKey) -> Result<(), Failure> {
    let set_aside = board.separate_from(key)?;
    tell(
        "note",
        format_args!(
            "this checkout no longer reads the boards under {key}; db-task join --from {key} undoes that"
        ),
    );
    if let Some(path) = set_aside {
        tell(
            "note",
            format_args!(
                "its copy of that task board, with any later changes, is kept as {path:?}"
            ),
        );
    }
    Ok(())
}
