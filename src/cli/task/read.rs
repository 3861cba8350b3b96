//! The commands that look at a board, and `next`.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::process::ExitCode;

use chrono::Utc;
use serde_json::{Value, json};

use super::args::{List, ListFormat, Next};
use super::write::remark_on;
use super::{Session, json, text};
use crate::Hit;
use crate::exchange::{has_history, write_csv};
use crate::front::failure::Failure;
use crate::front::render::json::write;
use crate::front::terminal::{Inert, Output, exact_output, tell};
use crate::tasks::{Filter, TaskError, Ticket, TicketId, Tickets};

impl Session {
    pub(super) fn list(&self, list: &List, out: &mut Output) -> Result<(), Failure> {
        let tickets = self.board.observe()?;
        let filter = Filter {
            words: list.words.join(" "),
            statuses: list.status.clone(),
            owner: list.owner.clone(),
            ready_at: list.ready.then(Utc::now),
        };
        let wanted: Vec<_> = tickets.matching(&filter).collect();
        if wanted.is_empty() {
            tell(
                "note",
                if tickets.iter().len() == 0 {
                    "there are no tickets; add one with db-task add --title TEXT"
                } else {
                    "no tickets match"
                },
            );
        }
        Ok(match if self.json { ListFormat::Json } else { list.format } {
            ListFormat::Json => {
                write(out, &wanted.into_iter().map(json::ticket).collect::<Vec<_>>())
            }
            ListFormat::Csv => export(&wanted),
            ListFormat::Text => text::table(out, &wanted, &tickets),
        }?)
    }

    /// Exits 1 if events were recorded against the rules, whatever happens to the output.
    pub(super) fn show(
        &self,
        id: Option<&TicketId>,
        out: &mut Output,
    ) -> Result<ExitCode, Failure> {
        let tickets = self.board.observe()?;
        let (printed, violations) = match id {
            None if self.json => (write(out, &json::board(&tickets)), tickets.violations()),
            None => (text::board(out, &tickets), tickets.violations()),
            Some(id) => {
                let ticket = tickets.get(id).ok_or_else(|| TaskError::Unknown(id.clone()))?;
                (self.show_ticket(ticket, &tickets, out), ticket.violations.iter().collect())
            }
        };
        let printed = printed.and_then(|()| out.flush());
        if violations.is_empty() {
            printed?;
        }
        for violation in &violations {
            tell(
                "violation",
                format_args!(
                    "line {}: {} has `{}` although {}",
                    violation.line, violation.ticket, violation.event, violation.reason
                ),
            );
        }
        Ok(u8::from(!violations.is_empty()).into())
    }

    fn show_ticket(&self, ticket: &Ticket, tickets: &Tickets, out: &mut Output) -> io::Result<()> {
        let articles = self.hits_or_warn(|scope| ticket.articles(scope));
        let legal = self.board.legal_moves(tickets, ticket, &self.by);
        if self.json {
            let mut shown = json::ticket(ticket);
            shown["articles"] = json::articles(&articles, tickets);
            shown["legalMoves"] =
                json!(BTreeSet::from_iter(legal.own.iter().chain(&legal.for_others)));
            return write(out, &json!({ ticket.id.as_str(): shown }));
        }
        write!(out, "{}", text::details(ticket, tickets, usize::MAX))?;
        write!(out, "{}", text::articles(&articles, usize::MAX))?;
        text::moves(out, ticket, &legal)
    }

    pub(super) fn log(&self, id: Option<&TicketId>, out: &mut Output) -> Result<(), Failure> {
        if let Some(id) = id
            && self.board.log(Some(id))?.is_empty()
        {
            return Err(TaskError::Unknown(id.clone()).into());
        }
        if self.json {
            return Ok(write(out, &self.board.log_as_json(id)?)?);
        }
        Ok(self.board.log(id)?.iter().try_for_each(|event| text::event(out, event))?)
    }

    pub(super) fn next(&self, next: &Next, out: &mut Output) -> Result<(), Failure> {
        let claimed =
            if next.claim { self.board.claim_next(next.lease_seconds, &self.by)? } else { None };
        claimed.iter().for_each(remark_on);
        let (tickets, now) = (self.board.tickets()?, Utc::now());
        let best = match next.claim {
            true => claimed.as_ref().map(|claimed| &claimed.ticket),
            false => tickets.next(Some(&self.by), now).or_else(|| tickets.next(None, now)),
        };
        let Some(ticket) = best else {
            let why = text::standstill(&tickets, &tickets.standstill(&self.by, now));
            let none = json!({ "ticket": Value::Null, "articles": [], "reason": why });
            return Ok(if self.json {
                write(out, &none)
            } else {
                writeln!(out, "{}", Inert(why))
            }?);
        };
        text::unfinished(&tickets, &self.by, ticket).for_each(|note| tell("note", note));
        let articles = self.hits_or_warn(|scope| ticket.reading(scope));
        Ok(match self.json {
            true => write(
                out,
                &json!({
                    "ticket": json::ticket(ticket),
                    "articles": json::articles(&articles[..articles.len().min(10)], &tickets),
                }),
            ),
            false => write!(out, "{}", text::briefing(ticket, &tickets, &articles)),
        }?)
    }

    /// A ticket is still worth showing, and a claim must be, if the archive cannot be read.
    fn hits_or_warn(
        &self,
        find: impl Fn(&crate::Scope) -> Result<Vec<Hit>, TaskError>,
    ) -> Vec<Hit> {
        self.board
            .scope()
            .map(crate::front::environment::equip)
            .and_then(|scope| find(&scope))
            .unwrap_or_else(|error| {
                tell("warning", format_args!("its articles are left out: {error}"));
                Vec::new()
            })
    }
}

fn export(tickets: &[&Ticket]) -> io::Result<()> {
    if tickets.iter().any(|ticket| has_history(ticket)) {
        tell("note", "verdicts, reviews and batches are not in this table; db-task log has them");
    }
    let mut out = exact_output();
    write_csv(tickets, &mut out)?;
    out.flush()
}
