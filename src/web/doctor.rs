//! The doctor's findings on the task board.

use maud::html;

use super::page::{Page, Section, notices, paged};
use super::{Address, Site};
use crate::front::failure::Failure;
use crate::front::render::count;

const PAGE_FINDINGS: usize = 50;

pub fn page(site: &Site, address: &Address) -> Result<Page, Failure> {
    let diagnosis = site.tasks(address)?.doctor(&site.articles(address)?)?;
    let (anomalies, warnings) = (&diagnosis.anomalies, &diagnosis.warnings);
    let findings: Vec<_> = anomalies
        .iter()
        .map(|issue| ("bad", issue))
        .chain(warnings.iter().map(|issue| ("warn", issue)))
        .collect();
    let (shown, pager) = paged(&findings, PAGE_FINDINGS, address.page().unwrap_or(0), address);
    let content = html! {
        #live.narrow {
            (notices(&site.notices.take()))
            h1 { @if anomalies.is_empty() { "The board is clean" } @else { "The board needs attention" } }
            p.facts {
                span { (count(diagnosis.tickets, "ticket")) }
                span { (anomalies.len()) " blocking" }
                span { (count(warnings.len(), "warning")) }
            }
            ol.hits {
                @for (severity, issue) in shown {
                    li {
                        p.facts {
                            span class={ "badge " (severity) } { (issue.code) }
                            @if let Some(id) = &issue.ticket { a.item.id href=(address.of("/ticket", id)) { (id) } }
                        }
                        p { (issue.detail) }
                        p.excerpt { "→ " (issue.action) }
                    }
                }
            }
            (pager)
        }
    };
    Ok(Page { title: "Doctor".to_owned(), section: Some(Section::Doctor), content })
}
