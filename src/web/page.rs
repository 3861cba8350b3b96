//! The frame around every page, and the pieces that several use.

use chrono::{DateTime, Utc};
use maud::{DOCTYPE, Markup, html};

use super::{Address, Site};
use crate::front::failure::Failure;
use crate::front::notice::{Level, Notice};
use crate::front::render::{age, local_time};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    Articles,
    Tasks,
    Graph,
    Doctor,
}

const SECTIONS: [(Section, &str, &str); 4] = [
    (Section::Articles, "/", "Articles"),
    (Section::Tasks, "/tasks", "Tasks"),
    (Section::Graph, "/graph", "Graph"),
    (Section::Doctor, "/doctor", "Doctor"),
];

pub struct Page {
    pub title: String,
    pub section: Option<Section>,
    /// The script keeps an element with the id `live` up to date.
    pub content: Markup,
}

impl Page {
    pub fn of_failure(failure: &Failure) -> Self {
        Self {
            title: "Not shown".to_owned(),
            section: None,
            content: html! { .narrow { (problem(failure)) } },
        }
    }

    pub fn framed(&self, site: &Site, address: &Address) -> Markup {
        let project = site.project_at(address);
        let project = project.as_ref().map_or("all projects", |project| project.key().as_str());
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.title) " · dev-board" }
                    link rel="icon" href="/icon.svg";
                    link rel="stylesheet" href="/style.css";
                    script defer src="/script.js" {}
                }
                body {
                    a.skip href="#main" { "Skip to content" }
                    header {
                        a.brand href="/" { img src="/icon.svg" alt="" width="20" height="20"; "dev-board" }
                        nav aria-label="Sections" {
                            @for (section, path, name) in SECTIONS {
                                a href=(address.base().at(path)) aria-current=[(self.section == Some(section)).then_some("page")] { (name) }
                            }
                        }
                        span.project { (project) }
                    }
                    main #main { (self.content) }
                    footer {
                        span { kbd { "/" } " search" }
                        span { kbd { "j" } kbd { "k" } " next, previous" }
                        span { kbd { "1" } "–" kbd { "4" } " sections" }
                        span #offline role="status" {}
                    }
                }
            }
        }
    }
}

pub fn problem(failure: &Failure) -> Markup {
    html! { .notice.bad role="alert" { p { strong { (failure.cause()) } } p { "Next: " (failure.hint()) } } }
}

pub fn notices(all: &[Notice]) -> Markup {
    html! {
        @for Notice { level, text } in all {
            @if *level == Level::Warning { p.notice.warn { (text) } } @else { p.remark { (text) } }
        }
    }
}

pub fn when(date: DateTime<Utc>) -> Markup {
    html! { time datetime=(date.to_rfc3339()) title=(local_time(date)) { (age(date, Utc::now())) } }
}

/// Pages are counted from zero.
pub fn pager(address: &Address, page: usize, has_more: bool) -> Markup {
    html! {
        @if page > 0 || has_more {
            nav.pager aria-label="Pages" {
                @if page > 0 { a rel="prev" href=(address.of_page(page - 1)) { "← Previous" } }
                span { "Page " (page + 1) }
                @if has_more { a rel="next" href=(address.of_page(page + 1)) { "Next →" } }
            }
        }
    }
}

/// One page of a list that is at hand, and the links to the others.
pub fn paged<'a, T>(
    all: &'a [T],
    size: usize,
    page: usize,
    address: &Address,
) -> (&'a [T], Markup) {
    let page = page.min(all.len().saturating_sub(1) / size);
    let shown = all.chunks(size).nth(page).unwrap_or_default();
    (shown, pager(address, page, all.len() > (page + 1) * size))
}
