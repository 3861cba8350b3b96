//! The guarantees of the preset `batches`, checked after the fact, and those that only git can
//! show.

use chrono::Utc;

use super::Issue;
use crate::git::Git;
use crate::tasks::views::{BOARD, copy_beside, lines};
use crate::tasks::{Preset, Stage, TaskBoard, TaskError, TicketId, Tickets, config};

const OWNERS_FILES: [&str; 3] = [config::FILE_NAME, "LICENSE", "NOTICE"];

fn issue(
    code: &'static str,
    ticket: Option<&TicketId>,
    detail: String,
    action: &'static str,
) -> Issue {
    Issue { code, ticket: ticket.cloned(), line: None, detail, action }
}

/// No command leads here, but another tool's journal or a lowered limit can.
pub(super) fn breaches(tickets: &Tickets) -> Vec<Issue> {
    let mut found = Vec::new();
    if tickets.settings.preset != Preset::Batches {
        return found;
    }
    for (code, batches, what) in
        [("PROC-001", true, "batches are active"), ("PROC-002", false, "tasks are being worked on")]
    {
        if let ids @ [_, _, ..] =
            &tickets.in_progress(batches).map(TicketId::as_str).collect::<Vec<_>>()[..]
        {
            found.push(issue(
                code,
                None,
                format!("several {what}: {}", ids.join(", ")),
                "finish or block all but one",
            ));
        }
    }
    let (on, limit) = tickets.roadmap();
    if on > limit as usize {
        found.push(issue(
            "PROC-003",
            None,
            format!("the roadmap has {on} batches, and its limit is {limit}"),
            "start or cancel some, or raise it with db-task init --roadmap-limit",
        ));
    }
    for (batch, _) in tickets.batches().filter(|(_, stage)| *stage == Stage::Completed) {
        let own = batch.as_batch.clone().unwrap_or_default();
        let lacks = [
            ("PROC-004", own.report.is_none(), "a report"),
            ("PROC-005", own.changelog.is_none(), "a changelog entry"),
            (
                "PROC-006",
                batch.approvals.iter().all(|by| tickets.worked_on(batch, by)),
                "an independent review",
            ),
        ];
        for (code, _, what) in lacks.into_iter().filter(|(_, is_absent, _)| *is_absent) {
            found.push(issue(
                code,
                Some(&batch.id),
                format!("it was completed without {what}"),
                "find what wrote that event",
            ));
        }
    }
    found
}

impl TaskBoard {
    /// Holds the checkout against the open iteration, and the committed journal against its past.
    /// Returns the anomalies and the warnings.
    pub fn check_checkout(&self) -> Result<(Vec<Issue>, Vec<Issue>), TaskError> {
        let (top, tickets) = (self.git_work_tree()?, self.tickets()?);
        let (git, mut anomalies, mut warnings) = (Git(top), Vec::new(), Vec::new());
        let copy = copy_beside(BOARD.as_ref()).display().to_string();
        let committed = |revision: &str| {
            git.run(&["cat-file", "blob", &format!("{revision}:{copy}")]).map(Result::ok)
        };
        let versions =
            [committed("HEAD~1")?, committed("HEAD")?, std::fs::read(top.join(&copy)).ok()]
                .map(Option::unwrap_or_default);
        if versions
            .windows(2)
            .any(|pair| !lines(&pair[0]).eq(lines(&pair[1]).take(lines(&pair[0]).count())))
        {
            anomalies.push(issue(
                "JOURNAL-001",
                None,
                format!("{copy} has lost lines that were committed"),
                "restore it from git, then db-task render",
            ));
        }

        let Some(iteration) = tickets.iteration() else { return Ok((anomalies, warnings)) };
        if iteration.lease_ends <= Utc::now() {
            anomalies.push(issue(
                "UPSTREAM-001",
                None,
                "the writer's lease has lapsed".to_owned(),
                "db-task iteration renew",
            ));
        }
        // CI checks out a commit, and no branch.
        let current = git.text(&["symbolic-ref", "--quiet", "--short", "HEAD"])?;
        if let Some((current, wanted)) =
            current.zip(iteration.branch.as_ref()).filter(|(current, wanted)| current != *wanted)
        {
            anomalies.push(issue(
                "UPSTREAM-002",
                None,
                format!("the checkout is on {current}, and the iteration on {wanted}"),
                "switch to the iteration's branch",
            ));
        }
        let is_changed = |paths: &[&str]| {
            git.text(&[&["status", "--porcelain", "--"], paths].concat())
                .map(|changes| changes.is_some_and(|changes| !changes.is_empty()))
        };
        // The runner's own views are no dirt.
        if is_changed(&[":(exclude)RUN_STATE.json", ":(exclude,icase)worklogs"])? {
            warnings.push(issue(
                "UPSTREAM-003",
                None,
                "the checkout has uncommitted changes".to_owned(),
                "commit them before a handover",
            ));
        }
        for name in OWNERS_FILES {
            anomalies.extend(is_changed(&[name])?.then(|| {
                issue(
                    "OWNER-001",
                    None,
                    format!("{name} has uncommitted changes"),
                    "have the project's owner commit or undo them",
                )
            }));
        }
        Ok((anomalies, warnings))
    }
}
