//! One ticket, with its dependencies, articles and history.

use maud::html;

use super::page::{Page, Section, notices, paged, when};
use super::{Address, Site, articles, board, graph};
use crate::front::failure::Failure;
use crate::front::render::task_text::{fields, particulars};
use crate::tasks::TicketId;
use crate::{Search, Selector};

const SHOWN_ARTICLES: usize = 20;
const PAGE_EVENTS: usize = 100;

pub fn page(site: &Site, address: &Address) -> Result<Page, Failure> {
    let board = site.tasks(address)?;
    let id = address.id.parse::<TicketId>().ok();
    let tickets = id.as_ref().map_or_else(|| board.tickets(), |id| board.observe_one(id))?;
    let Some(ticket) = id.and_then(|id| tickets.get(&id)) else {
        // An article may name a ticket that is kept elsewhere.
        let linked = Search {
            selectors: address.id.parse().map(Selector::Task).into_iter().collect(),
            limit: 0,
            ..Search::default()
        };
        if !linked.selectors.is_empty() && site.articles(address)?.search(&linked)?.truncated {
            return articles::page(site, address);
        }
        return Err(Failure::refused(
            format!("this board has no ticket {}", address.id),
            "filter for it on the Tasks page",
        ));
    };
    let hits = ticket.articles(&site.articles(address)?)?;
    let events = board.log(Some(&ticket.id))?;
    let (history, pager) = paged(&events, PAGE_EVENTS, address.page().unwrap_or(0), address);
    let neighbours = graph::around(ticket, &tickets, 1);
    let content = html! {
        #live.narrow {
            (notices(&site.notices.take()))
            p.facts { span.id { (ticket.id) } span class={ "badge status " (ticket.status) } { (board::name(ticket.status)) } }
            h1 { (ticket.description.title) }
            dl { @for (name, value) in fields(ticket, &tickets) { dt { (name) } dd { (value) } } }
            @if neighbours.len() > 1 {
                h2 { "Dependencies " a.more href=(address.of("/graph", &ticket.id)) { "Whole chain" } }
                (graph::picture(&neighbours, Some(&ticket.id), address))
            }
            @if !hits.is_empty() {
                h2 { "Articles " @if hits.len() > SHOWN_ARTICLES { a.more href=(address.of("/", &ticket.id)) { "All " (hits.len()) } } }
                ol.hits { @for hit in hits.iter().take(SHOWN_ARTICLES) { (articles::hit(hit, 1, site, address)) } }
            }
            h2 { "History" }
            ol.history {
                @for event in history {
                    li class=(event.kind()) {
                        p.facts {
                            strong { (event.kind().as_str().replace('_', " ")) }
                            @if let Some(by) = &event.by { span { (by) } }
                            @if let Some(time) = event.ts { (when(time)) }
                        }
                        p { (particulars(event)) }
                    }
                }
            }
            (pager)
        }
    };
    Ok(Page {
        title: format!("{} {}", ticket.id, ticket.description.title),
        section: Some(Section::Tasks),
        content,
    })
}
