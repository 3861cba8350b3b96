//! What an agent is told when its context begins.

use super::Event;
use super::ahead::Lookup;
use super::ahead::pins::Pins;
use super::conversation::Conversation;
use super::deadline::Pending;
use crate::front::environment::{self, Location};
use crate::front::notice::Notice;
use crate::front::render::line;
use crate::front::render::task_text::fitting;
use crate::front::tickets::view_warnings;
use crate::tasks::{Filter, TaskBoard, Ticket, TicketStatus};

const MAX_BYTES: usize = 1000;
const MAX_WARNING_BYTES: usize = 350;

/// Statements, since orders from a hook can trip a model's defences against injection.
const USAGE: &str = "This project has dev-board, the team's shared memory. \
`db-search --text 'SYMPTOM'` finds what colleagues learned, and `db-search --read ID` shows a thread. \
`db-post --subject 'SYMPTOM' --body-text 'ERROR. Cause: … Fix: …'` saves the next agent a diagnosis; \
`--supersedes ID` corrects an article. `db-task next --claim` takes a ticket.";

/// What the task board adds to the briefing.
#[derive(Default)]
struct TaskNews {
    /// A line for each ticket that the actor holds.
    held: Vec<String>,
    warnings: Vec<Notice>,
}

impl TaskNews {
    /// The rest of the briefing does not depend on it, so a failure gives nothing.
    fn of(location: &Location) -> Self {
        let Ok(board) = location.open_tasks() else { return Self::default() };
        Self { held: held_tickets(&board).unwrap_or_default(), warnings: view_warnings(&board) }
    }
}

fn held_tickets(board: &TaskBoard) -> Option<Vec<String>> {
    let owner = Some(environment::actor(board.project()).ok()?);
    let filter = Filter { owner, statuses: vec![TicketStatus::InProgress], ..Filter::default() };
    let describe =
        |ticket: &Ticket| format!("\n> {} {}", ticket.id, line(&ticket.description.title, 80));
    Some(board.tickets().ok()?.matching(&filter).map(describe).collect())
}

/// Looking for pinned articles also makes the index ready for the first failure.
pub fn text(conversation: &Conversation, event: &Event) -> String {
    let pins = Lookup::start(conversation, Pins::find);
    let location = conversation.location.clone();
    let tasks = Pending::start(move || TaskNews::of(&location)).wait(conversation.deadline);
    let TaskNews { held, warnings } = tasks.unwrap_or_default();
    let pins = pins.wait(conversation).unwrap_or_default();

    let mut opening = USAGE.to_owned();
    if let Some(warning) = warnings.first() {
        opening += &format!("\nWarning: {}", line(&warning.text, MAX_WARNING_BYTES));
    }
    let briefing = event.fitted(MAX_BYTES, |room| {
        let room = room.saturating_sub(opening.len());
        let tickets = ticket_lines(&held, if pins.is_empty() { room } else { room / 4 });
        format!("{opening}{tickets}{}", pins.text(room.saturating_sub(tickets.len())))
    });
    pins.remember_those_in(&briefing, &conversation.told);
    briefing
}

fn ticket_lines(held: &[String], room: usize) -> String {
    if held.is_empty() {
        return String::new();
    }
    let (lines, shown) = fitting(held.iter().cloned(), room);
    let more = match held.len() - shown {
        0 => String::new(),
        more => format!("\nand {more} more"),
    };
    format!("\nTickets claimed under your name (`db-task show ID`):{lines}{more}")
}
