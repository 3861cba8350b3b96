//! Search, and the latest threads.

use std::ops::Range;

use chrono::{Local, Utc};
use maud::{Markup, html};

use super::page::{Page, Section, notices, pager, problem, when};
use super::{Address, Site, learned};
use crate::board::{Marks, Tone};
use crate::front::failure::Failure;
use crate::front::learned::Learned;
use crate::front::notice::{Front, Notice};
use crate::front::render::{count, notes, source_mark};
use crate::front::search::Searcher;
use crate::{Found, Hit, Query, Search, Selector, Status};

const PAGE_THREADS: usize = 20;

pub fn page(site: &Site, address: &Address) -> Result<Page, Failure> {
    let searcher = site.searcher(address)?;
    let words = address.q.trim();
    let page = address.page().unwrap_or(0);
    let results = match search(&searcher, address, page) {
        Ok((found, entries, remarks)) => html! {
            (notices(&remarks))
            @if let Some(stale) = notes::hidden(found.hidden).filter(|_| !words.is_empty()) {
                p.remark { (stale) ". " a href=(Address { stale: "on".to_owned(), ..address.clone() }.at("/")) { "Show" } }
            }
            @if found.threads.is_empty() {
                p.empty {
                    @if words.is_empty() { "No articles yet. Post one with " code { "db-post" } "." } @else { "No articles match." }
                }
            }
            @if entries.come_first && !entries.is_empty() { (learned::list(&entries, address)) h2 { "Articles" } }
            ol.hits {
                @for thread in &found.threads {
                    (hit(&thread.hits[0], thread.hits.len() + thread.others.len(), site, address))
                }
            }
            (pager(address, page, found.truncated))
            @if !entries.come_first { (learned::list(&entries, address)) }
        },
        Err(failure) => problem(&failure),
    };
    let projects = if site.project.is_some() { Vec::new() } else { site.places.projects()? };
    let boards = site.project_at(address).filter(|_| site.board.is_none());
    let boards =
        boards.map(|project| site.places.boards(project.key())).transpose()?.unwrap_or_default();
    let content = html! {
        .narrow {
            h1.unseen[address.id.is_empty()] { "Articles" @if !address.id.is_empty() { " of " (address.id) } }
            form role="search" action="/" {
                input type="search" name="q" value=(address.q) aria-label="Search articles" placeholder="Words, \"a phrase\", subject:, from:, or a pasted error";
                button { "Search" }
                .options {
                    (choice("project", &address.project, projects.iter().map(|key| key.as_str()), 1))
                    (choice("board", &address.board, boards.iter().map(|name| name.as_str()), 2))
                    label { input type="checkbox" name="stale" checked[!address.stale.is_empty()]; " Include superseded and expired" }
                }
            }
            div id=[words.is_empty().then_some("live")] { (results) }
        }
    };
    let title = if words.is_empty() { "Articles" } else { words }.to_owned();
    Ok(Page { title, section: Some(Section::Articles), content })
}

/// One box serves for queries, questions and pasted errors: what no query matches is ranked as
/// prose.
fn search(
    searcher: &Searcher,
    address: &Address,
    page: usize,
) -> Result<(Found, Learned, Vec<Notice>), Failure> {
    let words = address.q.trim();
    let query = (!words.is_empty()).then(|| Query::parse(words, &Local::now())).transpose()?;
    let exact = Search {
        selectors: query
            .map(Selector::Query)
            .into_iter()
            .chain(address.id.parse().map(Selector::Task))
            .collect(),
        skip: page * PAGE_THREADS,
        limit: PAGE_THREADS,
        include_stale: !address.stale.is_empty(),
        excerpts: 1,
        ..Search::default()
    };
    let scope = &searcher.scope;
    let found = scope.search(&exact)?;
    let has_none = found.threads.is_empty()
        && !scope.search(&Search { skip: 0, limit: 0, ..exact.clone() })?.truncated;
    let selectors = vec![Selector::Error(words.into()), Selector::Text(words.to_owned())];
    let loose = Search { selectors, ..exact.clone() };
    // A prefix such as `subject:` asks about articles, and so does a ticket's page.
    let is_prose = !words.is_empty() && address.id.is_empty() && (has_none || !words.contains(':'));
    let with_learned = |found: Found, mut notices: Vec<Notice>| {
        let learned = match is_prose && searcher.project.is_some() {
            true => searcher.learned(&loose, &found, &mut notices),
            false => Learned::default(),
        };
        Ok((found, learned, notices))
    };
    if has_none && words.contains(' ') {
        let closest = scope.search(&loose)?;
        if !closest.threads.is_empty() {
            let mut notices = searcher.notices(&loose, &closest, Front::Web);
            notices.insert(0, Notice::note("No article has all of this. These are the closest."));
            return with_learned(closest, notices);
        }
    }
    let notices = searcher.notices(&exact, &found, Front::Web);
    with_learned(found, notices)
}

/// Shown only where there are at least `least` names to choose from.
fn choice<'a>(
    field: &str,
    chosen: &str,
    names: impl ExactSizeIterator<Item = &'a str>,
    least: usize,
) -> Markup {
    html! {
        @if names.len() >= least {
            select name=(field) aria-label=(field) {
                option value="" { "All " (field) "s" }
                @for name in names { option selected[name == chosen] { (name) } }
            }
        }
    }
}

/// `thread_len` is that of its whole thread.
pub fn hit(hit: &Hit, thread_len: usize, site: &Site, address: &Address) -> Markup {
    let address = match site.project {
        Some(_) => address.base(),
        None => Address { project: hit.project.to_string(), ..Address::default() },
    };
    html! {
        li.stale[hit.status != Status::Live] {
            a.item href=(address.of_article(hit.id.short())) {
                @if hit.subject.is_empty() { "(no subject)" } @else { (highlighted(&hit.subject, &hit.subject_matches)) }
            }
            (marks(&hit.marks(), Marks::LISTED_BYTES))
            @if let Some(lines) = &hit.excerpt { p.excerpt { (highlighted(&lines.text, &lines.highlights)) } }
            p.facts {
                span { (hit.author) }
                (when(hit.date))
                @if thread_len > 1 { span { (count(thread_len, "article")) } }
                @if site.project.is_none() { span { (hit.project) } }
                @if hit.board != Default::default() { span { (hit.board) } }
                @if let Some(mark) = source_mark(hit.source) { span.badge { (mark) } }
                @if let Some(task) = &hit.task { a.badge href=(address.of("/ticket", task)) { (task) } }
                @if hit.status != Status::Live { span.badge.bad { (hit.status) } }
                @if hit.replaces.is_some() { span.badge.good { "corrects an article that matched" } }
                @if !hit.rivals.is_empty() { span.badge.warn { "has a rival correction" } }
            }
        }
    }
}

/// What bears on whether to believe an article.
pub fn marks(marks: &Marks<'_>, most: usize) -> Markup {
    html! {
        @for mark in marks.worded(Utc::now(), most) {
            p.notice.good[mark.tone == Tone::Good].warn[mark.tone == Tone::Doubtful].bad[mark.tone == Tone::Bad] { (mark.text) }
        }
    }
}

pub fn highlighted(text: &str, highlights: &[Range<usize>]) -> Markup {
    let gaps = [0].into_iter().chain(highlights.iter().map(|span| span.end));
    html! {
        @for (gap, span) in gaps.zip(highlights) { (text[gap..span.start]) mark { (text[span.clone()]) } }
        (text[highlights.last().map_or(0, |span| span.end)..])
    }
}
