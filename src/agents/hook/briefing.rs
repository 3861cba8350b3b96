//! What an agent is told when its context begins.

use super::Event;
use crate::front::environment::{self, Location};
use crate::front::render::line;
use crate::front::render::task_text::fitting;
use crate::tasks::{Filter, Ticket, TicketStatus};

const MAX_BYTES: usize = 1000;

/// Statements, since orders from a hook can trip a model's defences against injection.
const USAGE: &str = "This project has dev-board, the team's shared memory. \
`db-search --text 'SYMPTOM'` finds what colleagues learned, and `db-search --read ID` shows a thread. \
`db-post --subject 'SYMPTOM' --body-text 'ERROR. Cause: … Fix: …'` saves the next agent a diagnosis; \
`--supersedes ID` corrects an article. `db-task next --claim` takes a ticket.";

/// A line for each ticket that the actor holds. The rest of the briefing does not depend on them.
pub fn held_tickets(location: &Location) -> Vec<String> {
    let held = || {
        let board = location.open_tasks().ok()?;
        let owner = Some(environment::actor(board.project()).ok()?);
        let filter =
            Filter { owner, statuses: vec![TicketStatus::InProgress], ..Filter::default() };
        let describe =
            |ticket: &Ticket| format!("\n> {} {}", ticket.id, line(&ticket.description.title, 80));
        Some(board.tickets().ok()?.matching(&filter).map(describe).collect())
    };
    held().unwrap_or_default()
}

pub fn reply(event: &Event, held: &[String]) -> String {
    event.reply(MAX_BYTES, |room| {
        if held.is_empty() {
            return USAGE.to_owned();
        }
        let (lines, shown) = fitting(held.iter().cloned(), room);
        let more = match held.len() - shown {
            0 => String::new(),
            more => format!("\nand {more} more"),
        };
        format!("{USAGE}\nTickets claimed under your name (`db-task show ID`):{lines}{more}")
    })
}
