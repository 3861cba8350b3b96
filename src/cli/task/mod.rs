//! `db-task`.

mod args;
mod failure;
mod gates;
pub(super) mod json;
mod read;
pub(super) mod text;
mod write;

use std::process::ExitCode;

pub(super) use args::Args;
use args::Command;

use super::environment::{self, Location, equip};
use super::failure::Failure;
use super::terminal::Output;
use crate::tasks::{Actor, TaskBoard};
use crate::{Project, Scope};

const CANNOT_EVALUATE: u8 = 2;

pub fn main() -> ExitCode {
    super::run(std::env::args_os(), CANNOT_EVALUATE, dispatch)
}

fn dispatch(args: &Args, out: &mut Output) -> Result<ExitCode, Failure> {
    let session = || Session::new(args);
    match &args.command {
        Command::Init(init) => session()?.init(init, out),
        Command::Add(add) => session()?.add(add, out),
        Command::Move(step) => session()?.make_move(step, out),
        Command::Assign(assign) => session()?.assign(assign, out),
        Command::Edit(edit) => session()?.edit(edit, out),
        Command::Next(next) => session()?.next(next, out),
        Command::List(list) => session()?.list(list, out),
        Command::Log { id } => session()?.log(id.as_ref(), out),
        Command::Migrate { file } => session()?.migrate(file, out),
        Command::Repair => session()?.repair(out),
        Command::Show { id } => return session()?.show(id.as_ref(), out),
        Command::Render { check, force } => return session()?.render(*check, *force, out),
        Command::Verify(verify) => return gates::verify(session(), verify, args.json, out),
        Command::Doctor { file, quiet } => {
            return gates::doctor(session, file.as_deref(), *quiet, args.json, out);
        }
        Command::Ship => return gates::ship(session(), args.json, out),
    }
    .map(|()| ExitCode::SUCCESS)
}

/// One command's board, actor and form of output.
struct Session {
    board: TaskBoard,
    by: Actor,
    json: bool,
}

impl Session {
    fn new(args: &Args) -> Result<Self, Failure> {
        // A chosen key still uses the checkout, if there is one, to verify and to render.
        let project = match (Location::default().project(), args.project_key.clone()) {
            (found, None) => found?,
            (Ok(found), Some(key)) => found.with_key(key),
            (Err(_), Some(key)) => key.into(),
        };
        let by = args.by.clone().map_or_else(|| default_actor(&project), Ok)?;
        Ok(Self { board: TaskBoard::open(environment::places()?, project)?, by, json: args.json })
    }

    fn articles(&self) -> Result<Scope, Failure> {
        Ok(equip(self.board.scope()?))
    }
}

fn default_actor(project: &Project) -> Result<Actor, Failure> {
    let linked = project.work_tree().filter(|&top| Some(top) != project.main_work_tree());
    let name = linked.and_then(|top| top.file_name()).map(|name| name.to_string_lossy());
    Ok(Actor::from(&environment::author_in(name.as_deref())?))
}
