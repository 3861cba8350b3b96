//! Warnings from an app team's log of messages.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use super::Issue;
use crate::tasks::markdown::sheet::{Table, tables};
use crate::tasks::{TaskError, TicketId, read_text};

/// Past these, talk has replaced a decision.
const MAX_PER_PAIR: usize = 2;
const MAX_ROLES: usize = 4;

/// Its ticket, sender, recipient and kind.
type Message = [String; 4];
const FIELDS: [&str; 4] = ["ticket", "from", "to", "kind"];

pub(super) fn warnings(directory: &Path) -> Result<Vec<Issue>, TaskError> {
    let mut by_ticket: BTreeMap<TicketId, Vec<[String; 3]>> = BTreeMap::new();
    for [ticket, rest @ ..] in read(directory)? {
        if let Ok(ticket) = ticket.parse() {
            by_ticket.entry(ticket).or_default().push(rest.map(|field| field.to_lowercase()));
        }
    }
    let mut found = Vec::new();
    for (ticket, messages) in by_ticket {
        let mut warn = |code, detail, action| {
            found.push(Issue { code, ticket: Some(ticket.clone()), line: None, detail, action })
        };
        let (mut open, mut pairs) = (0_usize, BTreeMap::new());
        for [from, to, kind] in &messages {
            match kind.as_str() {
                "question" => open += 1,
                "answer" | "decision" => open = open.saturating_sub(1),
                _ => {}
            }
            *pairs.entry((from, to)).or_insert(0) += usize::from(kind != "escalation");
        }
        if open > 0 {
            warn(
                "question_unanswered",
                format!("{open} of its questions got no answer"),
                "answer or escalate",
            );
        }
        for ((from, to), count) in pairs.iter().filter(|(_, count)| **count > MAX_PER_PAIR) {
            warn(
                "message_pair_exceeded",
                format!("{from} sent {to} {count} messages"),
                "decide, or escalate",
            );
        }
        let roles: BTreeSet<_> = pairs.keys().flat_map(|(from, to)| [from, to]).collect();
        if roles.len() > MAX_ROLES {
            warn(
                "message_chain_too_deep",
                format!("{} roles have been drawn in", roles.len()),
                "decide, or escalate",
            );
        }
    }
    Ok(found)
}

fn read(directory: &Path) -> Result<Vec<Message>, TaskError> {
    let [log, table] = ["messages.jsonl", "messages.md"].map(|name| directory.join(name));
    if log.exists() {
        let text = read_text(&log)?;
        let message = |(line, text): (usize, &str)| {
            let unreadable = |_| TaskError::BadRow {
                path: log.clone(),
                line,
                cause: "it is not valid JSON".to_owned(),
            };
            let value: Value = serde_json::from_str(text).map_err(unreadable)?;
            Ok(FIELDS.map(|name| {
                value[name].as_str().or(value[name][0].as_str()).unwrap_or("").to_owned()
            }))
        };
        return (1..)
            .zip(text.lines())
            .filter(|(_, text)| !text.trim().is_empty())
            .map(message)
            .collect();
    }
    let text = if table.exists() { read_text(&table)? } else { String::new() };
    let message = |table: &Table, cells: &[String]| {
        FIELDS.map(|name| {
            table.column(&[name]).and_then(|at| cells.get(at)).cloned().unwrap_or_default()
        })
    };
    Ok(tables(&text)
        .iter()
        .flat_map(|table| table.rows.iter().map(|(_, cells)| message(table, cells)))
        .collect())
}
