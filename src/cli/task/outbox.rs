//! `db-task outbox`.

use std::io;

use serde_json::{Value, json};

use super::Session;
use crate::front::failure::Failure;
use crate::front::outbox::request_lines;
use crate::front::render::{count, json::write};
use crate::front::terminal::{Inert, Output, tell};

const AFTER_HELP: &str = "Examples:
  db-task outbox
  db-task outbox --discard";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct Outbox {
    /// Forget the changes that could not be applied; those that wait are still sent
    #[arg(long)]
    pub discard: bool,
}

impl Session {
    pub(super) fn outbox(&self, args: &Outbox, out: &mut Output) -> Result<(), Failure> {
        if args.discard {
            let discarded = self.board.discard_not_applied()?;
            return Ok(if self.json {
                write(out, &json!({ "discarded": discarded }))
            } else {
                writeln!(out, "discarded {}", count(discarded.len(), "change"))
            }?);
        }
        let unsent = self.board.unsent()?;
        if self.json {
            let shown = json!({ "waiting": unsent.waiting, "notApplied": unsent.not_applied });
            return Ok(write(out, &shown)?);
        }
        if unsent.waiting.is_empty() && unsent.not_applied.is_empty() {
            writeln!(out, "nothing waits for the remote")?;
        }
        for request in &unsent.waiting {
            writeln!(out, "Waiting for the remote:")?;
            print(request, out)?;
        }
        for kept in &unsent.not_applied {
            writeln!(out, "Not applied ({}):", Inert(&kept.reason))?;
            print(&kept.request, out)?;
        }
        out.flush()?;
        if !unsent.not_applied.is_empty() {
            tell(
                "hint",
                "repeat the changes that you still want, then run db-task outbox --discard",
            );
        }
        Ok(())
    }
}

fn print(request: &Value, out: &mut Output) -> io::Result<()> {
    for line in request_lines(request) {
        writeln!(out, "  {}", Inert(line))?;
    }
    Ok(())
}
