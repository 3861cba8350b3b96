//! Answers a host's events: a briefing at the start, the article that explains a failure, and an
//! offer to write up one that no article explains.

mod briefing;
mod conversation;
mod deadline;
mod docs;
mod event;
mod offer;
mod repeats;
mod told;

use std::time::{Duration, Instant};
use std::{env, io};

use chrono::Utc;

use crate::failures::{self, AgentId};
use crate::front::environment::{self, Location};
use crate::front::failure::Failure;
use crate::front::terminal::Output;
use crate::{Board, Search};
use briefing::TaskNews;
use conversation::Conversation;
use deadline::Pending;
use event::{Event, Happening};
use told::Told;

/// The agent waits for us. This leaves room, within a second, to start and to stop.
const TIME_LIMIT: Duration = Duration::from_millis(700);
/// At the start nothing is asked of the index, so only a current one is waited for.
const WARMING_LIMIT: Duration = Duration::from_millis(50);

pub fn answer(location: &Location, out: &mut Output) -> Result<(), Failure> {
    let deadline = Instant::now() + TIME_LIMIT;
    let read = || Event::read(io::stdin().lock()).map(|event| (event.happening(), event));
    let Some(read) = Pending::start(read).wait(deadline) else { return Ok(()) };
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
    if event.is_repeat(&places) {
        return Ok(());
    }
    let agent = event.session_id.as_ref().map(|id| AgentId::new(id, event.agent_id.as_deref()));
    let conversation = Conversation {
        location: location.clone(),
        told: Told::new(&places, agent),
        board: Board::new(places, project, location.board()?),
        agent,
        deadline,
    };

    match happening {
        Happening::Compaction => conversation.told.clear(),
        Happening::Start { keeps_context } => {
            if !keeps_context {
                conversation.told.clear();
            }
            let here = location.clone();
            let news = Pending::start(move || TaskNews::of(&here)).wait(deadline);
            let briefing = briefing::text(&event, &news.unwrap_or_default());
            out.write_all(event.reply(&briefing).as_bytes())?;
            prepare(&conversation)?;
        }
        Happening::Edit { paths } => conversation.after_edit(paths),
        Happening::Command(run) => {
            if let Some(text) = conversation.after_command(&event, run)? {
                out.write_all(event.reply(&text).as_bytes())?;
            }
        }
    }
    Ok(())
}

/// Fetches, warms the index for the first failure, and forgets what is old.
fn prepare(conversation: &Conversation) -> Result<(), Failure> {
    let Conversation { location, board, told, deadline, .. } = conversation;
    location.sync_soon(board);
    let places = board.places().clone();
    let sweep = Pending::start(move || failures::sweep(&places, Utc::now()));
    let scope = conversation.scope()?;
    Pending::start(move || scope.search(&Search { limit: 0, ..Search::default() }))
        .wait_for_index(location, Instant::now() + WARMING_LIMIT);
    told.sweep();
    Ok(sweep.wait(*deadline).unwrap_or(Ok(()))?)
}
