//! Answers a host's events: a briefing at the start, and the article that explains a failure.

mod briefing;
mod command_line;
mod event;
mod field;
mod memory;

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use chrono::Utc;

use crate::failures::{Exit, Run};
use crate::front::environment::{self, Location};
use crate::front::failure::Failure;
use crate::front::hint;
use crate::front::terminal::Output;
use crate::{Board, ErrorOutput, Search};
use briefing::TaskNews;
use command_line::only_displays;
use event::{Event, Happening};
use memory::Memory;

/// The agent waits for us. This leaves room, within a second, to start and to stop.
const TIME_LIMIT: Duration = Duration::from_millis(700);
/// At the start nothing is asked of the index, so only a current one is waited for.
const WARMING_LIMIT: Duration = Duration::from_millis(50);

pub fn answer(location: &Location, out: &mut Output) -> Result<(), Failure> {
    let deadline = Instant::now() + TIME_LIMIT;
    let read = || Event::read(io::stdin().lock()).map(|event| (event.happening(), event));
    let Ok(read) = within(deadline, read) else { return Ok(()) };
    let (happening, event) = read.map_err(|error| {
        Failure::usage(
            format!("standard input is not a hook event: {error}"),
            "this command is for a coding agent's host to run: see dev-board setup",
        )
    })?;
    let Some(happening) = happening else { return Ok(()) };
    // It follows the agent into a worktree, where our own directory may not.
    if let Some(directory) = &event.cwd
        && env::set_current_dir(directory).is_err()
    {
        return Ok(());
    }
    // Installed for a user, the hook also runs where there is no project.
    let Ok(project) = location.project() else { return Ok(()) };
    let places = environment::places()?;
    let memory = Memory::of(&places, &event);
    let board = Board::new(places, project, location.board()?);
    let scope = hint::scope(&board)?.with_temp_dir(env::temp_dir());

    match happening {
        Happening::Compaction => memory.clear(),
        Happening::Start { keeps_context } => {
            if !keeps_context {
                memory.clear();
            }
            let here = location.clone();
            let news = within(deadline, move || TaskNews::of(&here));
            out.write_all(briefing::reply(&event, &news.unwrap_or_default()).as_bytes())?;
            location.sync_soon(&board);
            let listing = Search { limit: 0, ..Search::default() };
            consult(location, Instant::now() + WARMING_LIMIT, move || scope.search(&listing));
            memory.sweep();
        }
        Happening::Edit { paths } => drop(paths),
        Happening::Command(run)
            if run.exit != Exit::Failure && only_displays(&run.command, &run.output) => {}
        Happening::Command(Run { output, .. }) => {
            let found = consult(location, deadline, move || {
                hint::for_failure(&scope, &ErrorOutput::from(output.as_str()), &output)
            });
            let mut hints = found.transpose()?.unwrap_or_default();
            hints.retain(|hint| memory.is_news(hint.id));
            if !hints.is_empty() {
                let text = |room| hint::text(&hints, Utc::now(), room);
                out.write_all(event.reply(hints.len() * hint::MAX_BYTES, text).as_bytes())?;
            }
        }
    }
    Ok(())
}

/// Asks the index. If that takes too long it is being built, which another process goes on with.
fn consult<T: Send + 'static>(
    location: &Location,
    deadline: Instant,
    ask: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let answer = within(deadline, ask);
    if matches!(answer, Err(RecvTimeoutError::Timeout)) {
        // The overview reads every board of the project.
        location.in_background(&[]);
    }
    answer.ok()
}

/// Work that is late ends with the process.
fn within<T: Send + 'static>(
    deadline: Instant,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, RecvTimeoutError> {
    let (result, awaited) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || result.send(work()));
    awaited.recv_timeout(deadline.saturating_duration_since(Instant::now()))
}
