//! Gives the user's command a tracking note for each change of a ticket's state.

use super::RunError;
use super::job::Job;
use super::progress::Progress;
use crate::git::Git;
use crate::names::flatten;
use crate::process::End;
use crate::secrets::redact;
use crate::tasks::Milestone;
use crate::tasks::{Change, Event, EventKind};
use crate::text::Inert;

fn state_after(event: &Event) -> Option<&'static str> {
    Some(match event.kind() {
        EventKind::Claimed => "claimed",
        EventKind::Rejected | EventKind::Changes | EventKind::QaFailed => "implementing",
        EventKind::ReviewRequested => "reviewing",
        EventKind::Approved => "qa_running",
        EventKind::Progressed if Milestone::HoldoutPassed.is(event) => "ready_to_merge",
        EventKind::Progressed if Milestone::Planned.is(event) => "planned",
        EventKind::Progressed if Milestone::Pushed.is(event) => "pushed",
        EventKind::Merged => "merged",
        EventKind::Closed => "done",
        EventKind::Blocked => "blocked",
        _ => return None,
    })
}

impl Job<'_> {
    /// Sends the notes that have not been sent, in order. Returns whether none is left.
    pub fn notify(&self, progress: &Progress) -> Result<bool, RunError> {
        let Some(command) = &self.context.runner.notify else { return Ok(true) };
        let events = &progress.events;
        let first = events
            .iter()
            .position(|event| matches!(event.change, Change::Claimed { run: Some(_), .. }))
            .unwrap_or(events.len());
        let changes =
            (first..events.len()).filter_map(|place| Some((place, state_after(&events[place])?)));
        for (number, (place, state)) in (1..).zip(changes) {
            let key = format!("{}:{number}:{state}", self.id);
            if events
                .iter()
                .any(|event| Milestone::Notified.is(event) && event.note.as_ref() == Some(&key))
            {
                continue;
            }
            let note = Inert(redact(&self.note(&key, state, &events[..=place])?)).to_string();
            let origin = progress.ticket.origin.as_ref();
            let source = origin
                .and_then(|origin| origin.url.as_deref().or(origin.id.as_deref()))
                .unwrap_or_default();
            let variables = [
                ("DEV_BOARD_KEY", key.as_str()),
                ("DEV_BOARD_PHASE", state),
                ("DEV_BOARD_SOURCE", &flatten(source)),
            ];
            let run = self.shell(
                command,
                &self.context.workshop.repository,
                &note,
                "notify",
                &variables,
            )?;
            if run.end != End::Exited(0) {
                self.context.warn(format!(
                    "the note {key} was not taken, and will be sent again: {}",
                    run.ending(1, 200)
                ));
                return Ok(false);
            }
            self.reach(Milestone::Notified, Some(key), None)?;
        }
        Ok(true)
    }

    /// As things stood after `events`.
    fn note(&self, key: &str, state: &str, events: &[Event]) -> Result<String, RunError> {
        let last =
            |is_wanted: &dyn Fn(&Event) -> bool| events.iter().rfind(|event| is_wanted(event));
        let verdict = last(&|event| {
            matches!(event.kind(), EventKind::Verified | EventKind::Rejected)
                || Milestone::MergeVerified.is(event)
        });
        let work = last(&|event| event.kind() == EventKind::Verified)
            .and_then(|event| event.change.commit());
        let merge = last(&|event| Milestone::MergeVerified.is(event))
            .and_then(|event| event.change.commit().map(ToString::to_string))
            .filter(|_| matches!(state, "merged" | "done"));
        let base = match &merge {
            Some(merge) => format!("{merge}~1"),
            None => self.context.workshop.base()?.to_string(),
        };
        let list = |work| {
            Git(&self.context.workshop.repository).read(&[
                "rev-list",
                "--abbrev-commit",
                "--abbrev=12",
                "--reverse",
                "--max-count=50",
                &format!("{base}..{work}"),
            ])
        };
        // The branch of a blocked ticket may have been deleted and collected.
        let work =
            work.filter(|work| Git(&self.context.workshop.repository).has(work).unwrap_or(true));
        let commits = work.map(list).transpose()?.filter(|commits| !commits.is_empty());
        let said = |event: Option<&Event>, otherwise: &str| {
            flatten(event.and_then(|event| event.note.as_deref()).unwrap_or(otherwise))
        };
        let slug = self.slug();
        let has_follow_ups = self.context.workshop.worklog(slug).join("NEXT.md").exists();
        Ok(format!(
            "## Build Runner Update\n\nKey: {key}\nTicket: {}\nStatus: {state}\nWork: {slug}\nBranch: {}\nCommits: {}\nMerge: {}\n\
             Verification:\n- Typecheck: not run separately\n- Tests: {}\n- Build: not run separately\n\
             Blockers: {}\nFollow-ups: {}\nArtifacts:\n- worklogs/{slug}/\n",
            self.id,
            self.branch,
            commits.map_or("none".to_owned(), |commits| commits.replace('\n', ", ")),
            merge.as_deref().unwrap_or("pending"),
            said(verdict, "not run yet"),
            said(events.last().filter(|event| event.kind() == EventKind::Blocked), "none"),
            if has_follow_ups { "see NEXT.md" } else { "none" },
        ))
    }
}
