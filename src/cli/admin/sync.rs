//! `dev-board sync`.

use std::io::{self, IsTerminal};

use serde_json::json;

use crate::front::environment::{self, Location};
use crate::front::failure::Failure;
use crate::front::render::{count, json};
use crate::front::terminal::{Inert, Output, activity, tell};
use crate::sync::{Amount, Remote, RemoteError, RemoteUrl, Synced, Syncer};
use crate::{Places, Project, ProjectKey, Scope};

const AFTER_HELP: &str = "Environment:
  DEV_BOARD_REMOTE  The remote, in place of a saved one

Examples:
  dev-board sync --remote git@github.com:team/board.git
  dev-board sync
  DEV_BOARD_REMOTE=https://github.com/team/board.git dev-board sync";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct Sync {
    /// Use this git repository from now on; whoever can read it can read every article and ticket
    #[arg(long, value_name = "URL")]
    remote: Option<String>,
    /// What the project is called on the remote [default: its key]
    #[arg(long, value_name = "KEY", requires = "remote")]
    name: Option<ProjectKey>,
    /// Stop using the saved remote, and change nothing else
    #[arg(long, conflicts_with_all = ["remote", "take_remote_tasks"])]
    forget: bool,
    /// If the task boards have separate histories, set this machine's aside and take the remote's
    #[arg(long)]
    take_remote_tasks: bool,
    /// For a post or a hook, which does not wait
    #[arg(long, hide = true)]
    background: bool,
}

impl Sync {
    pub fn run(&self, location: &Location, as_json: bool, out: &mut Output) -> Result<(), Failure> {
        let (places, project) = (environment::places()?, location.project()?);
        if self.forget {
            Remote::forget(&places, &project)?;
            return Ok(if as_json {
                json::write(out, &json!({ "remote": null }))
            } else {
                writeln!(out, "no remote is saved")
            }?);
        }
        let remote = self.remote(&places, &project)?;
        let mut syncer = Syncer::new(places.clone(), project.clone(), remote.clone());
        if self.background {
            syncer.sync_unless_queued()?;
            // So that no search has to wait for what arrived.
            return Ok(Scope::project(&places, &project, None)?.census().map(drop)?);
        }
        if io::stdin().is_terminal() {
            syncer = syncer.with_prompts();
        }
        if self.take_remote_tasks {
            syncer = syncer.taking_remote_tasks();
        }
        let outcome = { syncer }.with_progress(activity()).sync();
        // A mistyped URL would stop every task write, and so would separate histories.
        let is_usable = match &outcome {
            Ok(synced) => synced.tasks_failed.is_none(),
            Err(error) => matches!(error, RemoteError::Rejected { .. }),
        };
        if self.remote.is_some() && is_usable {
            remote.save(&places, &project)?;
        }
        let Synced { sent, received, refused, set_aside, tasks_failed } = outcome?;

        let name = remote.name_for(&project);
        if as_json {
            let kept = set_aside.as_ref().map(|path| path.to_string_lossy());
            let url = remote.url.to_string();
            json::write(
                out,
                &json!({ "remote": url, "name": name, "sent": sent, "received": received, "refused": refused, "set_aside": kept }),
            )?;
        } else {
            writeln!(out, "sent {}; received {}", amount(sent), amount(received))?;
        }
        out.flush()?;
        for path in refused.iter().take(10) {
            tell(
                "warning",
                format_args!("the remote's {path:?} is no article or task event, and was refused"),
            );
        }
        set_aside.iter().for_each(|path| {
            tell("note", format_args!("this machine's earlier task journal is {path:?}"))
        });
        if self.remote.is_some() && is_usable {
            tell("note", format_args!("{} now carries this project, as {name}", remote.url));
        }
        tasks_failed.map_or(Ok(()), |error| Err(Failure::from(error).into_usage()))
    }

    fn remote(&self, places: &Places, project: &Project) -> Result<Remote, Failure> {
        let Some(given) = &self.remote else {
            let unset = || {
                Failure::usage(
                    "this project has no remote",
                    "name a private git repository: dev-board sync --remote URL",
                )
            };
            return environment::remote(places, project)?.ok_or_else(unset);
        };
        let nearby = std::fs::canonicalize(given).map(|path| path.to_string_lossy().into_owned());
        let url: RemoteUrl = nearby.as_ref().unwrap_or(given).parse().map_err(|error| {
            Failure::usage(
                error,
                "give --remote a URL, or the path of a repository made with git init --bare",
            )
        })?;
        let saved = Remote::saved(places, project).ok().flatten();
        Ok(Remote { url, name: self.name.clone().or(saved.and_then(|saved| saved.name)) })
    }
}

fn amount(Amount { articles, events }: Amount) -> String {
    match (articles, events) {
        (0, 0) => "nothing".to_owned(),
        (_, 0) => count(articles, "article"),
        (0, _) => count(events, "task event"),
        _ => format!("{} and {}", count(articles, "article"), count(events, "task event")),
    }
}

/// The overview's part: what is unsent, as JSON and as text.
pub fn status(
    places: &Places,
    project: &Project,
) -> Result<Option<(serde_json::Value, String)>, Failure> {
    let Some(remote) = environment::remote(places, project)? else { return Ok(None) };
    let url = remote.url.to_string();
    let backlog = Syncer::new(places.clone(), project.clone(), remote).backlog()?;
    let failure =
        backlog.last_failure.iter().map(|cause| format!("\n  the last sync failed: {cause}"));
    let text = format!("{url}, {} unsent{}", amount(backlog.unsent), failure.collect::<String>());
    Ok(Some((
        json!({ "url": url, "unsent": backlog.unsent, "last_failure": backlog.last_failure }),
        Inert(text).to_string(),
    )))
}
