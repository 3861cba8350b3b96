//! Checks a claim that work is done: at the branch's exact commit, in a clean worktree.

mod runners;
mod scratch;
mod suite;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::moves::decide;
use super::rules::Backing;
use super::{
    Actor, Detail, Event, EventKind, Recorded, Request, TaskBoard, TaskError, Ticket, TicketId,
    TicketStatus, Tickets,
};
use crate::git::Git;
use crate::secrets::redact;
use scratch::Scratch;
use suite::Suite;

/// What to verify, and how.
#[derive(Clone, Debug)]
pub struct Check {
    /// The branch that holds the work.
    pub branch: String,
    /// The branch that it is compared with; by default the integration branch.
    pub base: Option<String>,
    /// A command to run instead of the configured one.
    pub test: Option<String>,
    /// Run no tests.
    pub docs_only: bool,
    /// For setup and tests together; by default as configured.
    pub timeout: Option<Duration>,
    /// Where the clean worktree goes.
    pub temp_dir: PathBuf,
    /// Set this to end the run early.
    pub interrupted: Arc<AtomicBool>,
}

impl Check {
    /// Removes the checkouts that killed runs have left in a temporary directory.
    pub(crate) fn sweep(temp_dir: &Path) {
        Scratch::sweep(temp_dir);
    }

    /// By the configured command.
    pub fn of(branch: impl Into<String>, temp_dir: PathBuf, interrupted: Arc<AtomicBool>) -> Self {
        Self {
            branch: branch.into(),
            base: None,
            test: None,
            docs_only: false,
            timeout: None,
            temp_dir,
            interrupted,
        }
    }
}

/// Whether a claim holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Tests ran and passed.
    Verified,
    /// The branch holds no work, does not compile, or fails its tests.
    Rejected,
    /// The branch is sound, but the suite could not run. There is no failure to fix.
    Unrunnable,
    /// Nothing can be said.
    Unknown,
}

/// A verdict with its evidence. Secrets in it are masked.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The verdict.
    pub verdict: Verdict,
    /// Why, in one sentence.
    pub reason: String,
    /// The branch, commit, command and counts.
    pub evidence: Detail,
    /// The end of what the command printed, unless it passed.
    pub output: String,
    /// Whether the run was ended before it finished.
    pub is_stopped: bool,
    backing: Backing,
}

impl Outcome {
    /// For a fault that is found without running the tests.
    pub(crate) fn rejecting(reason: impl AsRef<str>, output: String) -> Self {
        Self { output, ..Self::new(Verdict::Rejected, reason) }
    }

    fn new(verdict: Verdict, reason: impl AsRef<str>) -> Self {
        Self {
            verdict,
            reason: redact(reason.as_ref()),
            evidence: Detail::default(),
            output: String::new(),
            is_stopped: false,
            backing: Backing::Asserted,
        }
    }
}

impl TaskBoard {
    /// Judges a branch, without touching the user's work tree or the journal. Given a ticket, it
    /// first makes sure that the ticket could take a verdict, so as not to run a suite in vain.
    pub fn verify(
        &self,
        check: &Check,
        ticket: Option<(&TicketId, &Actor)>,
    ) -> Result<Outcome, TaskError> {
        let mut known = None;
        if let Some((id, by)) = ticket {
            let mut tickets = self.tickets()?;
            known = tickets.get(id).cloned();
            // Whether this actor's pass will count is known only once the command is.
            let anyones = Event {
                by: None,
                ..Request::new(by, Detail::default()).into_event(id, EventKind::Verified)?
            };
            verdict_events(&mut tickets, &anyones, Backing::ConfiguredRun)?;
        }
        let git = Git(self.checkout()?);
        let integration = self.integration_branch()?;
        let (branch, base) = (&check.branch, check.base.as_ref().unwrap_or(&integration));
        let Some(commit) = git.commit(branch)? else {
            return Ok(Outcome::new(
                Verdict::Rejected,
                format!("there is no branch {branch}, here or on origin"),
            ));
        };
        let Some(base_commit) = git.commit(base)? else {
            return Ok(Outcome::new(
                Verdict::Unknown,
                format!("there is no base branch {base}; name it with --base"),
            ));
        };
        let config = git.config_at(&base_commit, base)?;
        let command = check.test.as_ref().or(config.test.as_ref()).filter(|_| !check.docs_only);

        let standing = known
            .map_or(Ok(Standing::New), |ticket| standing(&git, &ticket, &commit, &integration))?;
        let changed = git.text(&["diff", "--name-only", &format!("{base_commit}...{commit}")])?;
        let mut outcome = match (changed.as_deref(), command) {
            (None, _) => {
                Outcome::new(Verdict::Rejected, format!("{branch} shares no history with {base}"))
            }
            _ if standing == Standing::Beside => Outcome::new(
                Verdict::Unknown,
                format!(
                    "the ticket is merged, and {branch} is not what was merged: verify \
                     {integration}"
                ),
            ),
            (Some(""), _) if standing == Standing::InReview => Outcome::new(
                Verdict::Unknown,
                format!("{branch} does not hold the work under review"),
            ),
            (Some(""), _) if standing == Standing::New => Outcome::new(
                Verdict::Rejected,
                format!(
                    "{branch} changes no file beyond {base}: commit the work, or if it is merged \
                     already, have a non-worker verify it with --base COMMIT_BEFORE_IT"
                ),
            ),
            _ if check.docs_only => Outcome::new(
                Verdict::Verified,
                "the branch changes files, and --docs-only exempts it from tests",
            ),
            (_, None) => Outcome::new(
                Verdict::Unrunnable,
                format!(
                    "no test command is given: commit one as `test` in .dev-board.toml on {base}, \
                     or pass --test"
                ),
            ),
            (_, Some(test)) => Suite {
                git: &git,
                commit: &commit,
                base: &base_commit,
                test,
                config: &config,
                check,
            }
            .run()?,
        };
        outcome.evidence.branch = Some(branch.clone());
        outcome.evidence.commit = Some(commit);
        outcome.evidence.command = command.map(|command| redact(command));
        if command.is_some()
            && command == config.test.as_ref()
            && git.is_on(&base_commit, &integration)?
            && git.commit(&integration)? == Some(base_commit)
        {
            outcome.backing = Backing::ConfiguredRun;
        }
        Ok(outcome)
    }

    /// Runs the tests at `check.branch`, whatever that changes or does not. `None` if there is no
    /// command to run.
    pub(crate) fn run_tests(&self, check: &Check) -> Result<Option<Outcome>, TaskError> {
        let (git, integration) = (Git(self.checkout()?), self.integration_branch()?);
        let commit = git.commit(&check.branch)?.ok_or(TaskError::NoCommit)?;
        let base = git.commit(&integration)?.unwrap_or_else(|| commit.clone());
        let config = git.config_at(&base, &integration)?;
        let Some(test) = check.test.as_ref().or(config.test.as_ref()) else { return Ok(None) };
        let mut outcome =
            Suite { git: &git, commit: &commit, base: &base, test, config: &config, check }
                .run()?;
        (outcome.evidence.commit, outcome.evidence.command) = (Some(commit), Some(redact(test)));
        Ok(Some(outcome))
    }

    /// Records a verdict on a ticket; `None` if nothing can be said. A pass counts from a worker
    /// only if it comes from the test command that the integration branch configures.
    pub fn record_verdict(
        &self,
        id: &TicketId,
        by: &Actor,
        outcome: &Outcome,
    ) -> Result<Option<Recorded>, TaskError> {
        let kind = match outcome.verdict {
            Verdict::Verified => EventKind::Verified,
            Verdict::Rejected => EventKind::Rejected,
            Verdict::Unrunnable => EventKind::VerifiedStatic,
            Verdict::Unknown => return Ok(None),
        };
        let output = Some(outcome.output.clone())
            .filter(|output| kind == EventKind::Rejected && !output.is_empty());
        let detail =
            Detail { note: Some(outcome.reason.clone()), output, ..outcome.evidence.clone() };
        let is_harmful_slip = |ticket: &Ticket| {
            let has_passed = ticket.verification.as_ref().is_some_and(|verdict| {
                verdict.unrun.is_none() && verdict.commit == outcome.evidence.commit
            });
            // A mistyped branch should not undo a review, nor a missing tool a pass.
            outcome.evidence.commit.is_none() && ticket.status != TicketStatus::InProgress
                || kind == EventKind::VerifiedStatic && has_passed
        };
        self.record_any(|tickets| {
            if tickets.get(id).is_some_and(is_harmful_slip) {
                return Ok(None);
            }
            let verdict = Request::new(by, detail.clone()).into_event(id, kind)?;
            Ok(Some((id.clone(), verdict_events(&mut tickets.clone(), &verdict, outcome.backing)?)))
        })
    }
}

/// How a commit stands to a ticket's earlier work.
#[derive(PartialEq)]
enum Standing {
    /// It must show changes of its own.
    New,
    /// The same, and a slip must not cost the ticket its review.
    InReview,
    /// It holds work that may be merged already, and is no less there for that.
    Holds,
    /// The ticket is merged, and this is something else.
    Beside,
}

fn standing(
    git: &Git<'_>,
    ticket: &Ticket,
    commit: &str,
    integration: &str,
) -> Result<Standing, TaskError> {
    let earlier = ticket.verification.as_ref().and_then(|verdict| verdict.commit.as_deref());
    let was_merged = ticket.ledger.iter().any(|step| step.kind == EventKind::Merged);
    Ok(match (ticket.status, earlier) {
        (TicketStatus::Qa, Some(earlier))
            if earlier != commit
                && (!git.is_on(commit, integration)? || git.is_ancestor(commit, earlier)?) =>
        {
            Standing::Beside
        }
        (TicketStatus::Qa, _) => Standing::Holds,
        (_, Some(earlier)) if git.is_ancestor(earlier, commit)? => Standing::Holds,
        (TicketStatus::Review, _) => Standing::InReview,
        _ if was_merged => Standing::Holds,
        _ => Standing::New,
    })
}

/// Asking for a verdict implies a report that the work is done, which is applied to `tickets`.
fn verdict_events(
    tickets: &mut Tickets,
    verdict: &Event,
    backing: Backing,
) -> Result<Vec<Event>, TaskError> {
    let is_unreported = |ticket: &&Ticket| {
        ticket.status == TicketStatus::InProgress
            && !ticket.pending
            && ticket.verification.is_none()
    };
    let mut events = Vec::new();
    if let Some(ticket) = tickets.get(&verdict.ticket).filter(is_unreported) {
        // Another actor does not become a worker by asking.
        let by = verdict.by.clone().filter(|by| ticket.is_worker(by));
        events = decide(
            tickets,
            &Event {
                kind: EventKind::DoneReported,
                by,
                detail: Detail::default(),
                ..verdict.clone()
            },
            Backing::Implied,
        )?;
        events.iter().for_each(|event| tickets.replay(&event.clone().into()));
    }
    events.extend(decide(tickets, verdict, backing)?);
    Ok(events)
}
