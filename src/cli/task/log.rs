//! `log`.

use super::{Session, text};
use crate::cli::examples;
use crate::front::failure::Failure;
use crate::front::render::json::write;
use crate::front::terminal::Output;
use crate::tasks::{TaskError, TicketId};

#[derive(clap::Args)]
#[command(after_help = examples!("db-task log APP-1"))]
pub(super) struct Log {
    /// The ticket
    id: Option<TicketId>,
}

impl Session {
    pub(super) fn log(&self, log: &Log, out: &mut Output) -> Result<(), Failure> {
        let id = log.id.as_ref();
        if let Some(id) = id
            && self.board.log(Some(id))?.is_empty()
        {
            return Err(TaskError::Unknown(id.clone()).into());
        }
        if self.json {
            return Ok(write(out, &self.board.log_as_json(id)?)?);
        }
        Ok(self.board.log(id)?.iter().try_for_each(|event| text::event(out, event))?)
    }
}
