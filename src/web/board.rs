//! The task board, as columns.

use chrono::Utc;
use maud::{Markup, html};

use super::page::{Page, Section, notices, paged};
use super::{Address, Site};
use crate::front::environment;
use crate::front::failure::Failure;
use crate::front::queue::Offer;
use crate::front::render::line;
use crate::tasks::{Filter, Priority, Ticket, TicketStatus, Tickets};

const COLUMN_TICKETS: usize = 15;
const PAGE_TICKETS: usize = 60;

pub fn page(site: &Site, address: &Address) -> Result<Page, Failure> {
    let tasks = site.tasks(address)?;
    let tickets = tasks.observe()?;
    // The columns do not depend on who is looking.
    let by = environment::actor(tasks.project()).ok();
    let only = address.status.parse::<TicketStatus>().ok();
    let column = |status| {
        let all = in_order(&tickets, status, &address.q);
        let (shown, pager) = match only {
            Some(_) => paged(&all, PAGE_TICKETS, address.page().unwrap_or(0), address),
            None => (&all[..all.len().min(COLUMN_TICKETS)], html! {}),
        };
        let alone = Address { status: status.to_string(), q: address.q.clone(), ..address.base() }
            .at("/tasks");
        let is_exception = matches!(status, TicketStatus::Blocked | TicketStatus::Cancelled);
        html! {
            @if only.is_some() || !is_exception || !all.is_empty() {
                section class={ "column " (status) } {
                    h2 { a href=(alone) { (name(status)) } " " span.count { (all.len()) } }
                    ol { @for ticket in shown { (card(ticket, &tickets, address)) } }
                    @if only.is_none() && all.len() > shown.len() { a.more href=(alone) { (all.len() - shown.len()) " more" } }
                    (pager)
                }
            }
        }
    };
    let content = html! {
        h1.unseen { "Tasks" }
        form.filter role="search" action="/tasks" {
            @for (field, value) in [("project", &address.project), ("status", &address.status)] {
                @if !value.is_empty() { input type="hidden" name=(field) value=(value); }
            }
            input type="search" name="q" value=(address.q) aria-label="Filter tickets" placeholder="Filter tickets";
        }
        #live {
            (notices(&site.notices.take()))
            @if tickets.iter().len() == 0 {
                p.empty { "No tickets yet. Add one with " code { "db-task add --title TEXT" } "." }
            } @else if let Some(status) = only {
                .single { (column(status)) }
            } @else {
                @if let Some(by) = &by { (offer(&Offer::to(by, &tickets), address)) }
                .columns { @for &status in TicketStatus::ALL { (column(status)) } }
            }
        }
    };
    Ok(Page {
        title: only.map_or("Tasks", name).to_owned(),
        section: Some(Section::Tasks),
        content,
    })
}

/// What `db-task next` would answer.
fn offer(offer: &Offer, address: &Address) -> Markup {
    html! {
        p.remark {
            @match offer {
                Offer::Ticket(ticket) => {
                    "Next: " a href=(address.of("/ticket", &ticket.id)) { (ticket.id) }
                    " " (line(&ticket.description.title, 160))
                }
                Offer::Nothing(why) => { @for reason in why.lines() { (reason) br; } }
            }
        }
    }
}

/// The most urgent first, or of finished tickets the newest.
fn in_order<'a>(tickets: &'a Tickets, status: TicketStatus, words: &str) -> Vec<&'a Ticket> {
    let filter = Filter { words: words.to_owned(), statuses: vec![status], ..Filter::default() };
    let mut all: Vec<_> = tickets.matching(&filter).collect();
    if status.is_finished() {
        all.reverse();
    } else {
        all.sort_by_key(|ticket| ticket.priority);
    }
    all
}

pub fn name(status: TicketStatus) -> &'static str {
    match status {
        TicketStatus::Todo => "To do",
        TicketStatus::InProgress => "In progress",
        TicketStatus::Review => "Review",
        TicketStatus::Qa => "QA",
        TicketStatus::Done => "Done",
        TicketStatus::Blocked => "Blocked",
        TicketStatus::Cancelled => "Cancelled",
    }
}

fn card(ticket: &Ticket, tickets: &Tickets, address: &Address) -> Markup {
    let is_open = !ticket.status.is_finished();
    html! {
        li { a.item.card href=(address.of("/ticket", &ticket.id)) {
            span.facts {
                span.id { (ticket.id) }
                @if is_open && ticket.priority != Priority::default() {
                    span.badge.warn[ticket.priority < Priority::default()] { (ticket.priority) }
                }
            }
            span.title { (line(&ticket.description.title, 160)) }
            @if let Some(reason) = &ticket.blocked_reason { span.facts { (line(reason, 120)) } }
            span.facts {
                @if let Some(owner) = &ticket.owner { span { (owner) } }
                @if let Some(id) = tickets.awaited_by(ticket) { span.badge { "waits for " (id) } }
                @if ticket.lease_ends().is_some_and(|ends| ends < Utc::now()) { span.badge.warn { "claim lapsed" } }
                @if ticket.is_static_only() { span.badge.warn { "tests not run" } }
                @else if is_open && ticket.is_verified() { span.badge.good { "verified" } }
                @if is_open && !ticket.valid_approvals().is_empty() { span.badge.good { "approved" } }
                @for caveat in ticket.caveats() { span.badge.warn { (caveat) } }
            }
        } }
    }
}
