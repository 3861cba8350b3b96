//! `run`.

use std::num::NonZero;
use std::process::ExitCode;
use std::time::Duration;

use serde_json::json;

use super::{Session, interruption};
use crate::front::failure::Failure;
use crate::front::render::json::write;
use crate::front::render::{count, line};
use crate::front::terminal::{Output, tell};
use crate::runner::{Leftover, Runner, Summary, Update};
use crate::tasks::{TicketId, parse_duration};

const AFTER_HELP: &str = "Each command runs through sh -c, with its briefing on standard input, and with DEV_BOARD_TASK, \
DEV_BOARD_PHASE (implement, review or qa), DEV_BOARD_TARGET and DEV_BOARD_WORKLOG set.

Examples:
  db-task run --agent true --dry-run
  db-task run --agent 'claude -p --permission-mode acceptEdits --allowedTools Bash' --jobs 2
  db-task run --agent ./agent.sh --reviewer ./review.sh --notify ./write-back.sh";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct Run {
    /// The command that does a ticket's work and commits it, in that ticket's worktree
    #[arg(long, value_name = "CMD")]
    agent: String,
    /// The command that reviews and then tries the work: exit 0 approves, 1 asks for changes [default: stop in review]
    #[arg(long, value_name = "CMD")]
    reviewer: Option<String>,
    /// A command that is given a tracking note for each change of state
    #[arg(long, value_name = "CMD")]
    notify: Option<String>,
    /// How many tickets to work on at once
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZero<usize>,
    /// How often a ticket's work may fail before it is blocked
    #[arg(long, value_name = "N", default_value = "3")]
    attempts: NonZero<usize>,
    /// The limit for each run of one of those commands
    #[arg(long, value_name = "SPAN", default_value = "1h", value_parser = parse_duration)]
    timeout: Duration,
    /// Say which tickets would be taken, and run nothing
    #[arg(long)]
    dry_run: bool,
}

impl Session {
    pub(super) fn run(&self, run: &Run, out: &mut Output) -> Result<ExitCode, Failure> {
        let runner = Runner {
            tasks: self.board.clone(),
            articles: self.location.open_board()?,
            by: self.by.clone(),
            agent: run.agent.clone(),
            reviewer: run.reviewer.clone(),
            notify: run.notify.clone(),
            jobs: run.jobs.get(),
            attempts: run.attempts.get(),
            timeout: run.timeout,
            temp_dir: std::env::temp_dir(),
            interrupted: interruption(),
        };
        let Summary { done, left } = match run.dry_run {
            true => runner.plan(),
            false => runner.run(&show).inspect(|_| self.location.sync_soon(&runner.articles)),
        }?;

        if self.json {
            let left = left
                .iter()
                .map(|Leftover { id, reason }| json!({ "id": id, "reason": reason.to_string() }));
            write(
                out,
                &json!({ "dryRun": run.dry_run, "done": done, "notDone": Vec::from_iter(left) }),
            )?;
        } else {
            let ids: String = done.iter().map(TicketId::as_str).flat_map(|id| [" ", id]).collect();
            let colon = |items: usize| if items > 0 { ":" } else { "" };
            let (took, left_over) =
                if run.dry_run { ("would take", "would be left") } else { ("closed", "not done") };
            writeln!(out, "{took} {}{}{ids}", count(done.len(), "ticket"), colon(done.len()))?;
            writeln!(out, "{} {left_over}{}", count(left.len(), "ticket"), colon(left.len()))?;
            left.iter().try_for_each(|Leftover { id, reason }| {
                writeln!(out, "  {id} {}", line(&reason.to_string(), 500))
            })?;
        }
        Ok(u8::from(!run.dry_run && !left.is_empty()).into())
    }
}

fn show(update: Update) {
    match update {
        Update::Baseline(branch) => tell("baseline", format_args!("running the tests on {branch}")),
        Update::Entered(id, phase) => tell(id.as_str(), phase),
        Update::Setback(id, reason) => tell(id.as_str(), line(&reason, 500)),
        Update::Warning(text) => tell("warning", line(&text, 500)),
    }
}
