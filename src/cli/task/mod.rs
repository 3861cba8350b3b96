//! `db-task`.

mod args;
mod gates;
mod read;
mod write;

use std::process::ExitCode;

pub(super) use args::Args;
use args::Command;

use crate::Scope;
use crate::front::environment::{self, Location, equip};
use crate::front::failure::Failure;
use crate::front::render::{task_json as json, task_text as text};
use crate::front::terminal::Output;
use crate::tasks::{Actor, TaskBoard};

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
        let board = Location { board: None, project_key: args.project_key.clone() }.open_tasks()?;
        let by = args.by.clone().map_or_else(|| environment::actor(board.project()), Ok)?;
        Ok(Self { board, by, json: args.json })
    }

    fn articles(&self) -> Result<Scope, Failure> {
        Ok(equip(self.board.scope()?))
    }
}
