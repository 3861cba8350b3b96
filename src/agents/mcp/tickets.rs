//! The tools `tasks`, `task_add` and `task_move`.
//!
//! None runs tests. A server lives outside the host's sandbox, and must not run an agent's code.

use chrono::Utc;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::{Call, Context, MAX_RESULT_BYTES, parse, parse_all};
use crate::front::environment;
use crate::front::failure::Failure;
use crate::front::queue::Next;
use crate::front::render::{notes, task_text as text};
use crate::front::terminal::captured;
use crate::front::tickets::{hits_or_warning, view_warnings};
use crate::tasks::{Event, EventKind, Fields, Filter, Request, TaskError, TicketId, TicketStatus};

const MAX_LISTED: usize = 40;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Show {
    /// Show this ticket, with its articles and legal moves
    id: Option<String>,
    /// ready, todo, in_progress, review, qa, done, blocked or cancelled
    status: Option<String>,
    /// Only tickets with all of these words
    words: Option<String>,
}

impl Call for Show {
    const NAME: &str = "tasks";
    const DESCRIPTION: &str = "Show one ticket, or list tickets (by default the unfinished ones).";
    const WRITES: bool = false;

    fn run(self, context: &Context) -> Result<String, Failure> {
        let board = context.open_tasks()?;
        context.notices.add(view_warnings(&board));
        let id = parse_all::<TicketId>("id", &self.id)?.pop();
        let tickets = id.as_ref().map_or_else(|| board.observe(), |id| board.observe_one(id))?;
        let now = Utc::now();
        if let Some(id) = id {
            let ticket = tickets.get(&id).ok_or_else(|| explain(TaskError::Unknown(id.clone())))?;
            let (articles, warning) = hits_or_warning(&board, |scope| ticket.articles(scope));
            context.notices.add(warning);
            let by = environment::actor(board.project())?;
            return Ok([
                text::details(ticket, &tickets, MAX_RESULT_BYTES * 2 / 3),
                text::articles(&articles, MAX_RESULT_BYTES / 4),
                captured(|out| {
                    text::moves(out, ticket, &board.legal_moves(&tickets, ticket, &by))
                })?,
            ]
            .concat());
        }
        let is_ready =
            self.status.as_ref().is_some_and(|status| status.eq_ignore_ascii_case("ready"));
        let statuses = match self.status.filter(|_| !is_ready) {
            Some(status) => vec![parse("status", &status)?],
            None => {
                TicketStatus::ALL.iter().copied().filter(|status| !status.is_finished()).collect()
            }
        };
        let filter = Filter {
            words: self.words.unwrap_or_default(),
            statuses,
            ready_at: is_ready.then_some(now),
            ..Filter::default()
        };
        let all: Vec<_> = tickets.matching(&filter).collect();
        let table = captured(|out| text::table(out, &all[..all.len().min(MAX_LISTED)], &tickets))?;
        let remark = match all.len() {
            0 if is_ready && filter.words.is_empty() => {
                let next = Next::peek(&board, &environment::actor(board.project())?)?;
                format!("{}\n", reported(&next, context))
            }
            0 => "no tickets match\n".to_owned(),
            1..=MAX_LISTED => String::new(),
            all => format!("cut: {MAX_LISTED} of {all}; narrow with `status` or `words`\n"),
        };
        Ok(format!("{table}{remark}board: {}", text::tally(&tickets)))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Add {
    /// What is to be done
    title: String,
    /// How to tell that it is done
    acceptance: Option<String>,
    /// Ids of tickets that must be merged first
    #[serde(default)]
    depends: Vec<String>,
    /// 0 (first) to 4; default 2
    priority: Option<u8>,
}

impl Call for Add {
    const NAME: &str = "task_add";
    const DESCRIPTION: &str = "Add a ticket.";
    const WRITES: bool = true;

    fn run(self, context: &Context) -> Result<String, Failure> {
        let board = context.open_tasks()?;
        let fields = Fields {
            title: Some(self.title),
            acceptance: self.acceptance,
            depends_on: Some(parse_all("depends", &self.depends)?),
            priority: self
                .priority
                .map(|level| parse("priority", &level.to_string()))
                .transpose()?,
            ..Fields::default()
        };
        let recorded = board.add(fields, &environment::actor(board.project())?)?;
        context.notices.add(notes::on_write(&recorded));
        Ok(format!("added {}", recorded.ticket.id))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Move {
    /// The ticket; leave out with claim to take the best ready one
    id: Option<String>,
    /// claim, done, review, approve, changes, merge, qa_pass, qa_fail, close, block, unblock,
    /// release or cancel
    event: String,
    /// A reason or remark
    detail: Option<String>,
    /// Your name, if you are not the checkout's own actor
    by: Option<String>,
}

impl Call for Move {
    const NAME: &str = "task_move";
    const DESCRIPTION: &str = "Claim a ticket or move it on; a refusal names the legal moves. \
                               Before review, run `db-task verify ID --branch BRANCH` in a shell. \
                               Only a non-worker may approve.";
    const WRITES: bool = true;

    fn run(self, context: &Context) -> Result<String, Failure> {
        let board = context.open_tasks()?.without_test_runs();
        let kind: EventKind = parse("event", &self.event)?;
        let by = parse_all("by", &self.by)?
            .pop()
            .map_or_else(|| environment::actor(board.project()), Ok)?;
        let request = Request { note: self.detail, ..Request::from(&by) };
        let Some(id) = parse_all("id", &self.id)?.pop() else {
            if kind != EventKind::Claimed {
                return Err(Failure::usage("no ticket is named", "give its `id`"));
            }
            return Ok(reported(&Next::claim(&board, None, request)?, context));
        };
        board.check_unambiguous(&id)?;
        let recorded = board.make_move(&id, kind, request).map_err(explain)?;
        context.notices.add(notes::on_write(&recorded));
        if kind == EventKind::Claimed {
            return Ok(reported(&Next::claimed(&board, &by, recorded.ticket)?, context));
        }
        // The rules may have recorded less than was asked.
        let kind = recorded.events.first().map_or(kind, Event::kind);
        Ok(text::moved(&recorded.ticket, kind))
    }
}

fn reported(next: &Next, context: &Context) -> String {
    context.notices.add(next.notices.iter().cloned());
    next.text()
}

fn explain(error: TaskError) -> Failure {
    match error {
        TaskError::Unknown(_) => Failure::from(error).with_hint("find its id with `tasks`"),
        other => other.into(),
    }
}
