//! A read-only view of the archive and the task board, for a browser on this machine.

mod address;
mod articles;
mod board;
mod doctor;
mod graph;
mod guard;
mod layout;
mod learned;
mod markdown;
mod page;
mod thread;
mod ticket;

use std::fmt::Display;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::Router;
use axum::extract::{Query, State};
use axum::http::{StatusCode, header};
use axum::middleware::from_fn_with_state;
use axum::response::{Html, IntoResponse};
use axum::routing::{MethodRouter, get};

use crate::front::environment::{self, Location};
use crate::front::failure::Failure;
use crate::front::notice::{Notice, Notices};
use crate::front::search::Searcher;
use crate::front::tickets::view_warnings;
use crate::tasks::TaskBoard;
use crate::text::Inert;
use crate::{BoardName, Places, Project, ProjectKey, Scope};
use address::Address;
use guard::Guard;
use page::Page;

/// The same from run to run, so that bookmarks hold.
const DEFAULT_PORT: u16 = 7411;

/// What is shown. It holds nothing open, so each page sees the latest writes.
#[derive(Clone)]
pub struct Site {
    places: Places,
    /// `None` for every project.
    project: Option<Project>,
    board: Option<BoardName>,
    /// Those of the page that is being made.
    notices: Notices,
}

impl Site {
    pub fn new(location: &Location, all: bool) -> Result<Self, Failure> {
        let project = (!all).then(|| location.project()).transpose()?;
        Ok(Self {
            places: environment::places()?,
            project,
            board: location.board.clone(),
            notices: Notices::default(),
        })
    }

    fn project_at(&self, address: &Address) -> Option<Project> {
        self.project.clone().or_else(|| Some(address.project.parse::<ProjectKey>().ok()?.into()))
    }

    fn searcher(&self, address: &Address) -> Result<Searcher, Failure> {
        let board = self.board.clone().or_else(|| address.board.parse().ok());
        Searcher::of_boards(&self.places, self.project_at(address), board.as_ref())
    }

    fn articles(&self, address: &Address) -> Result<Scope, Failure> {
        Ok(self.searcher(address)?.scope)
    }

    fn tasks(&self, address: &Address) -> Result<TaskBoard, Failure> {
        let unchosen = || {
            Failure::refused(
                "each project has its own task board",
                "choose a project on the Articles page",
            )
        };
        let project = self.project_at(address).ok_or_else(unchosen)?;
        let board = self.notices.listen_to(TaskBoard::open(self.places.clone(), project)?);
        self.notices.add(environment::key_notice(board.project()).map(Notice::warning));
        self.notices.add(view_warnings(&board));
        Ok(board)
    }
}

pub struct Server {
    listener: TcpListener,
    guard: Arc<Guard>,
    site: Site,
}

impl Server {
    pub fn bind(port: Option<u16>, site: Site) -> Result<Self, Failure> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = port
            .map_or_else(|| bind(DEFAULT_PORT).or_else(|_| bind(0)), bind)
            .map_err(cannot_listen)?;
        let guard = Guard::new(listener.local_addr().map_err(cannot_listen)?.port()).into();
        // The first page should not be the one that waits for the index.
        site.articles(&Address::default())?.census()?;
        Ok(Self { listener, guard, site })
    }

    /// Whoever has this can read everything, until the server stops.
    pub fn url(&self) -> String {
        self.guard.url()
    }

    pub fn run(self) -> Result<(), Failure> {
        let asset = |kind: &'static str, text: &'static str| {
            get(async move || ([(header::CONTENT_TYPE, kind)], text))
        };
        let router = Router::new()
            .route("/", show(articles::page))
            .route("/thread", show(thread::page))
            .route("/tasks", show(board::page))
            .route("/ticket", show(ticket::page))
            .route("/graph", show(graph::page))
            .route("/doctor", show(doctor::page))
            .route("/style.css", asset("text/css", include_str!("assets/style.css")))
            .route("/script.js", asset("text/javascript", include_str!("assets/script.js")))
            .route("/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
            .fallback(show(|_, _| {
                Err(Failure::refused("there is no such page", "use the links above"))
            }))
            .layer(from_fn_with_state(self.guard, guard::admit))
            .with_state(Arc::new(self.site));
        let serving = async {
            self.listener.set_nonblocking(true)?;
            axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await
        };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.and_then(|runtime| runtime.block_on(serving)).map_err(cannot_listen)
    }
}

fn cannot_listen(error: impl Display) -> Failure {
    Failure::usage(format!("cannot listen on 127.0.0.1: {error}"), "choose another --port")
}

fn show(build: fn(&Site, &Address) -> Result<Page, Failure>) -> MethodRouter<Arc<Site>> {
    get(async move |State(site): State<Arc<Site>>, Query(address): Query<Address>| {
        let answer = tokio::task::spawn_blocking(move || {
            let site = Site { notices: Notices::default(), ..Site::clone(&site) };
            let (status, page) = match build(&site, &address) {
                Ok(page) => (StatusCode::OK, page),
                Err(failure) if failure.is_answer() => {
                    (StatusCode::NOT_FOUND, Page::of_failure(&failure))
                }
                Err(failure) => (StatusCode::INTERNAL_SERVER_ERROR, Page::of_failure(&failure)),
            };
            (status, Html(Inert(page.framed(&site, &address).into_string()).to_string()))
        });
        answer
            .await
            .map_or(StatusCode::INTERNAL_SERVER_ERROR.into_response(), IntoResponse::into_response)
    })
}
