//! What the records of Taskwarrior, beads and GitHub mean.

use std::path::Path;

use super::detect::read_text;
use super::document::{Document, digest};
use super::item::{Haul, Item};
use super::json::{Fields, each_record};
use super::{Format, ImportError, Spot};
use crate::tasks::TicketStatus;

/// Bookkeeping, which nobody would miss.
const IGNORED: &[&str] = &[
    "closed",
    "closedat",
    "commentcount",
    "contenthash",
    "dependencycount",
    "dependentcount",
    "end",
    "id",
    "imask",
    "modified",
    "startedat",
    "type",
    "updatedat",
    "urgency",
];

pub(super) fn read(
    path: &Path,
    format: Option<Format>,
    haul: &mut Haul,
) -> Result<(), ImportError> {
    each_record(path, &read_text(path)?, |spot, mut fields| {
        let read = match format {
            Some(Format::Taskwarrior) => taskwarrior,
            Some(Format::Github) => github,
            Some(_) => beads,
            None if fields.has("uuid") && !fields.has("title") => taskwarrior,
            None if fields.has("number") => github,
            None if fields.has("id") || fields.has("type") => beads,
            None => {
                return Err(spot.bad(
                    "this record has no uuid, id or number, so it is not from Taskwarrior, beads \
                     or GitHub",
                ));
            }
        };
        let item = read(spot, &mut fields, haul)?;
        haul.unmapped.extend(fields.rest(IGNORED).filter(|_| item.is_some()));
        haul.items.extend(item);
        Ok(())
    })
}

fn required(spot: &Spot, fields: &mut Fields, name: &str) -> Result<String, ImportError> {
    fields.text(name).ok_or_else(|| spot.bad(format!("this record has no {name}")))
}

fn lower(fields: &mut Fields, name: &str) -> String {
    fields.text(name).unwrap_or_default().to_lowercase()
}

fn taskwarrior(
    spot: &Spot,
    fields: &mut Fields,
    haul: &mut Haul,
) -> Result<Option<Item>, ImportError> {
    let uuid = required(spot, fields, "uuid")?.to_lowercase();
    let mut item = Item::new(spot, "taskwarrior", &[&uuid], fields.text("description"))?;
    let is_started = fields.text("start").is_some();
    item.ticket.status = match lower(fields, "status").as_str() {
        "pending" | "waiting" | "" if is_started => TicketStatus::InProgress,
        "pending" | "waiting" | "" => TicketStatus::Todo,
        "completed" => TicketStatus::Done,
        "deleted" => TicketStatus::Cancelled,
        "recurring" => {
            haul.remarks.push((
                spot.clone(),
                "the template of a recurring task is no ticket; its instances are".to_owned(),
            ));
            return Ok(None);
        }
        other => return Err(spot.bad(format!("{other:?} is not a status of Taskwarrior's"))),
    };
    item.ticket.created = fields.date("entry");
    item.ticket.waits_for = fields.texts("depends");
    item.ticket.detail.source_id = Some(uuid);
    item.ticket.detail.feature = fields.text("project");
    for mut annotation in fields.objects("annotations") {
        let day = annotation.date("entry").map(|date| date.format("%F").to_string());
        item.note(&day.unwrap_or_default(), annotation.prose("description"));
    }
    item.set_priority(fields.text("priority"));
    item.note("Tags", fields.texts("tags"));
    for (label, name) in
        [("Due", "due"), ("Wait until", "wait"), ("Scheduled", "scheduled"), ("Until", "until")]
    {
        item.note(label, fields.date(name).map(|date| date.format("%F %R UTC").to_string()));
    }
    Ok(Some(item))
}

fn beads(spot: &Spot, fields: &mut Fields, haul: &mut Haul) -> Result<Option<Item>, ImportError> {
    if lower(fields, "type") == "memory" {
        let (key, body) = (required(spot, fields, "key")?, required(spot, fields, "value")?);
        let (spot, source) = (spot.clone(), digest(&["beads memory", &key]));
        haul.documents.push(Document {
            spot,
            source,
            author: None,
            date: None,
            subject: key,
            body,
            tags: Vec::new(),
            is_retired: false,
        });
        return Ok(None);
    }
    let (id, created) = (required(spot, fields, "id")?, fields.date("createdat"));
    // Two projects can both have a `bd-1`.
    let born = created.map(|date| date.timestamp().to_string()).unwrap_or_default();
    let mut item = Item::new(spot, "beads", &[&id.to_lowercase(), &born], fields.text("title"))?;
    item.note("", fields.prose("description"));
    item.ticket.status = match lower(fields, "status").as_str() {
        "open" | "" => TicketStatus::Todo,
        "in_progress" | "hooked" => TicketStatus::InProgress,
        "blocked" => TicketStatus::Blocked,
        "closed" => TicketStatus::Done,
        "tombstone" => TicketStatus::Cancelled,
        other => {
            haul.remarks.push((spot.clone(), format!("the status {other:?} became todo")));
            item.note("Status", [other.to_owned()]);
            TicketStatus::Todo
        }
    };
    (item.ticket.id, item.ticket.created) = (id.parse().ok(), created);
    let (detail, reference) = (&mut item.ticket.detail, fields.text("externalref"));
    detail.source_id = Some(id);
    detail.owner = fields.text("assignee").and_then(|name| name.parse().ok());
    detail.acceptance = fields.prose("acceptancecriteria");
    detail.estimate = fields.text("estimatedminutes").map(|minutes| format!("{minutes} min"));
    detail.url = reference.clone().filter(|reference| reference.contains("://"));
    item.note("Reference", reference.filter(|reference| !reference.contains("://")));
    item.set_priority(fields.text("priority"));
    for (label, name) in [
        ("Design", "design"),
        ("Notes", "notes"),
        ("Type", "issuetype"),
        ("Due", "dueat"),
        ("Deferred until", "deferuntil"),
        ("Closed", "closereason"),
    ] {
        item.note(label, fields.prose(name));
    }
    item.note("Labels", fields.texts("labels"));
    for mut link in fields.objects("dependencies") {
        match (lower(&mut link, "type").as_str(), link.text("dependsonid")) {
            ("blocks" | "waits-for" | "", other) => item.ticket.waits_for.extend(other),
            ("parent-child", parent) => item.ticket.detail.feature = parent,
            (kind, other) => item.note(kind, other),
        }
    }
    comments(&mut item, fields, "text");
    Ok(Some(item))
}

fn github(spot: &Spot, fields: &mut Fields, _: &mut Haul) -> Result<Option<Item>, ImportError> {
    let (number, url) = (required(spot, fields, "number")?, fields.text("url"));
    let (title, created) = (fields.text("title"), fields.date("createdat"));
    // Every repository has an issue 1.
    let which =
        url.clone().or(created.map(|date| date.to_string())).or(title.clone()).unwrap_or_default();
    let mut item = Item::new(spot, "github", &[&number, &which], title)?;
    item.ticket.status =
        match (lower(fields, "state").as_str(), lower(fields, "statereason").as_str()) {
            ("closed", "not_planned" | "duplicate") => TicketStatus::Cancelled,
            ("closed" | "merged", _) => TicketStatus::Done,
            ("open", _) => TicketStatus::Todo,
            ("", _) => match (fields.flag("closed"), fields.text("closedat")) {
                (Some(true), _) | (None, Some(_)) => TicketStatus::Done,
                _ => TicketStatus::Todo,
            },
            (other, _) => {
                return Err(spot.bad(format!("{other:?} is not a state of a GitHub issue")));
            }
        };
    (item.ticket.id, item.ticket.created) = (format!("GH-{number}").parse().ok(), created);
    let (assignees, labels) = (fields.texts("assignees"), fields.texts("labels"));
    let detail = &mut item.ticket.detail;
    detail.owner = assignees.first().and_then(|name| name.parse().ok());
    detail.feature = fields.text("milestone");
    (detail.source_id, detail.url) = (Some(number), url.clone());
    item.note("Labels", labels);
    item.note("Also assigned", assignees.into_iter().skip(1));
    item.ticket.waits_for =
        fields.objects("blockedby").iter_mut().filter_map(|other| other.text("number")).collect();

    let (author, body) = (fields.text("author"), fields.prose("body"));
    body.into_iter().for_each(|body| item.post("body", author.as_deref(), None, body));
    comments(&mut item, fields, "body");
    Ok(Some(item))
}

fn comments(item: &mut Item, fields: &mut Fields, text_field: &str) {
    for mut comment in fields.objects("comments") {
        let Some(body) = comment.prose(text_field) else { continue };
        let (author, date) = (comment.text("author"), comment.date("createdat"));
        let key = comment.text("id").unwrap_or_else(|| format!("{author:?} {date:?} {body}"));
        item.post(&key, author.as_deref(), date, body);
    }
}
