//! `RUN_STATE.json` and `worklogs/` in the user's checkout. They are written from the journal and
//! the agents' documents, and never read.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashSet;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::job::slug_in;
use super::progress::Progress;
use super::queue::prefix_of;
use super::{Phase, RunError, Shift, Update, Workshop};
use crate::archive::ArchiveError;
use crate::durable::replace;
use crate::git::Git;
use crate::tasks::Milestone;
use crate::tasks::{Event, EventKind, Ticket};
use crate::text::{Inert, InertJson, without_colour};

const STATE: &str = "RUN_STATE.json";
const DOCUMENTS: [&str; 10] = [
    "SPEC.md",
    "INVESTIGATION.md",
    "PLAN.md",
    "MEMORY.md",
    "WORKLOG.md",
    "SUMMARY.md",
    "NEXT.md",
    "HOLDOUT_QA.md",
    "HOLDOUT_QA_RESULTS.md",
    "JUDGMENT.md",
];

/// Whether a ticket's branch would collide with a view at this path.
pub(super) fn is_view(path: &str, slug: &str) -> bool {
    let (folder, rest) = path.split_once('/').unwrap_or_default();
    path == STATE
        || folder.eq_ignore_ascii_case("worklogs")
            && (DOCUMENTS.contains(&rest) || rest.split('/').next() == Some(slug))
}

pub(super) struct Views {
    top: PathBuf,
    /// `WORKLOGS` in a project that has that already.
    folder: &'static str,
    kept: Mutex<Kept>,
}

struct Kept {
    /// The hash of everything that we have written, so that nobody else's text is overwritten.
    written: HashSet<u64>,
    record: File,
    warned: HashSet<PathBuf>,
    /// Each ticket's entry in the state.
    items: BTreeMap<String, Value>,
}

impl Views {
    pub fn open(top: &Path, workshop: &Workshop) -> Result<Self, RunError> {
        let path = workshop.directory.join("written");
        let record = File::options()
            .append(true)
            .create(true)
            .open(&path)
            .map_err(ArchiveError::writing(&path))?;
        let written = fs::read(&path)
            .map_err(ArchiveError::reading(&path))?
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(u64::from_le_bytes)
            .collect();
        let is_upper = fs::read_dir(top)
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| entry.file_name() == "WORKLOGS");
        let kept = Kept { written, record, warned: HashSet::default(), items: BTreeMap::new() };
        Ok(Self {
            top: top.to_owned(),
            folder: if is_upper { "WORKLOGS" } else { "worklogs" },
            kept: kept.into(),
        })
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes one ticket's worklog, and the state.
    pub fn write_ticket(&self, shift: &Shift<'_>, progress: &Progress) {
        let item = self.write_worklog(shift, progress);
        self.kept().items.insert(progress.ticket.id.to_string(), item);
        self.write_state(shift);
    }

    /// Writes everything, for every ticket that this runner has ever taken.
    pub fn write_all(&self, shift: &Shift<'_>) -> Result<(), RunError> {
        let (tickets, mut events) =
            (shift.runner.tasks.tickets()?, foldhash::HashMap::<_, Vec<_>>::default());
        shift
            .runner
            .tasks
            .log(None)?
            .into_iter()
            .for_each(|event| events.entry(event.ticket.clone()).or_default().push(event));
        let mut roll_ups: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for ticket in tickets.iter().filter(|ticket| shift.is_ours(ticket)) {
            let progress = Progress {
                ticket: ticket.clone(),
                events: events.remove(&ticket.id).unwrap_or_default(),
            };
            let (item, slug) = (self.write_worklog(shift, &progress), slug_of(ticket));
            self.kept().items.insert(ticket.id.to_string(), item);
            for (name, text) in documents(shift, ticket).filter(|_| progress.phase() == Phase::Done)
            {
                roll_ups
                    .entry(name)
                    .or_default()
                    .insert(slug, format!("# WORK-{slug}\n\n{}\n", text.trim_end()));
            }
        }
        for (name, parts) in roll_ups {
            self.write(
                shift,
                &format!("{}/{name}", self.folder),
                &Vec::from_iter(parts.into_values()).join("\n"),
            );
        }
        if !self.kept().items.is_empty() {
            self.write_state(shift);
        }
        Ok(())
    }

    /// Returns the ticket's entry in the state.
    fn write_worklog(&self, shift: &Shift<'_>, progress: &Progress) -> Value {
        let (ticket, slug) = (&progress.ticket, slug_of(&progress.ticket));
        let began = progress.last(EventKind::Claimed);
        let merged =
            progress.reached(Milestone::MergeVerified).filter(|_| ticket.status.is_merged());
        let said = |event: Option<&Event>| event.and_then(|event| event.note.clone());
        let notes = progress.events.iter().filter(|event| Milestone::Notified.is(event));
        let item = json!({
            "id": ticket.id,
            "title": ticket.description.title,
            "prefix": prefix_of(&ticket.description.title).map(|(prefix, _)| prefix),
            "slug": slug,
            "source_url": ticket.origin.as_ref().and_then(|origin| origin.url.as_ref()),
            "status": progress.phase(),
            "branch": ticket.run.as_ref().map(|run| &run.branch),
            "base_sha": began.and_then(|event| event.change.commit()),
            "merge_sha": merged.and_then(|event| event.change.commit()),
            "started_at": began.and_then(|event| event.ts),
            "completed_at": progress.last(EventKind::Closed).and_then(|event| event.ts),
            "baseline_verification": said(began),
            "final_verification": said(merged.or(progress.last(EventKind::Verified))),
            "blocked_reason": ticket.blocked_reason,
            "notes_sent": Vec::from_iter(notes.filter_map(|event| event.note.as_ref())),
        });
        // JSON's values are YAML's too.
        let yaml: String = item
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| format!("{key}: {}\n", InertJson(&value.to_string())))
            .collect();
        for (name, text) in documents(shift, ticket).chain([("work.yml", yaml)]) {
            self.write(shift, &format!("{}/{slug}/{name}", self.folder), &text);
        }
        item
    }

    fn write_state(&self, shift: &Shift<'_>) {
        let items = Vec::from_iter(self.kept().items.values().cloned());
        let is_active = |item: &&Value| {
            ![Phase::Done, Phase::Blocked, Phase::Dropped]
                .iter()
                .any(|phase| item["status"] == phase.as_str())
        };
        let state = json!({
            "run_id": shift.workshop.id,
            "board": shift.runner.tasks.project().key(),
            "ordering": "title prefix, then priority, then board order",
            "target_branch": shift.workshop.target,
            "base_sha": shift.workshop.baseline.get().map(|baseline| &baseline.commit),
            "active": Vec::from_iter(items.iter().filter(is_active).map(|item| &item["id"])),
            "work": items,
        });
        self.write(shift, STATE, &InertJson(&format!("{state:#}\n")).to_string());
    }

    /// The work does not depend on a view, so a failure is only told, and once.
    fn write(&self, shift: &Shift<'_>, name: &str, text: &str) {
        let text = Inert(without_colour(text)).to_string();
        let (path, mut kept) = (self.top.join(name), self.kept());
        if let Err(error) = self.replace(&mut kept, name, &text)
            && kept.warned.insert(path.clone())
        {
            (shift.tell)(Update::Warning(format!("{} was not written: {error}", path.display())));
        }
    }

    fn replace(&self, kept: &mut Kept, name: &str, text: &str) -> io::Result<()> {
        let path = self.top.join(name);
        if path.ancestors().take_while(|above| *above != self.top).any(Path::is_symlink) {
            return Err(io::Error::other("a link may lead out of the checkout"));
        }
        let is_committed = || {
            Git(&self.top)
                .read(&["ls-files", "--modified", "--others", "--", name])
                .is_ok_and(|changed| changed.is_empty())
        };
        match fs::read(&path) {
            Ok(present) if present == text.as_bytes() => return Ok(()),
            Ok(present) if !kept.written.contains(&xxh3_64(&present)) && !is_committed() => {
                return Err(io::Error::other(
                    "it holds uncommitted text that the runner did not write",
                ));
            }
            _ => {}
        }
        let hash = xxh3_64(text.as_bytes());
        kept.written.insert(hash);
        kept.record.write_all(&hash.to_le_bytes())?;
        fs::create_dir_all(path.parent().unwrap_or(&self.top))?;
        replace(&path, text.as_bytes())?;
        fs::set_permissions(&path, Permissions::from_mode(0o644))
    }
}

fn slug_of(ticket: &Ticket) -> &str {
    slug_in(ticket.run.as_ref().map_or("", |run| run.branch.as_str()))
}

/// The ticket as `SPEC.md`, and those of the others that its agents wrote.
fn documents(shift: &Shift<'_>, ticket: &Ticket) -> impl Iterator<Item = (&'static str, String)> {
    let text = &ticket.description;
    let spec = format!("## {} {}\n\n{}\n\n{}", ticket.id, text.title, text.acceptance, text.notes)
        .trim_end()
        .to_owned()
        + "\n";
    let written = DOCUMENTS[1..]
        .iter()
        .filter_map(|name| Some((*name, shift.workshop.document(slug_of(ticket), name)?)));
    [(DOCUMENTS[0], spec)].into_iter().chain(written)
}
