//! Works through the ready tickets unattended, with any command-line agent.
//!
//! The journal is the only state of a run. Each step reads a ticket, does the one thing that its
//! state calls for, and records that, so a run that was killed goes on where it was.

mod agent;
mod cast;
mod job;
mod merge;
mod notify;
mod progress;
mod queue;
mod settle;
mod steps;
mod views;
mod workshop;

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use foldhash::HashSet;

pub use progress::Phase;
pub use queue::{Leftover, Reason};

use crate::archive::ArchiveError;
use crate::board::{Board, PostError};
use crate::git::{Git, GitError};
use crate::index::IndexError;
use crate::tasks::{
    Actor, Issue, Preset, RunOptions, TaskBoard, TaskError, Ticket, TicketId, TicketStatus, Verdict,
};
use cast::Cast;
use job::Job;
use queue::Queue;
use views::Views;
use workshop::{Baseline, Workshop};

/// How to run.
#[derive(Clone, Debug)]
pub struct Runner {
    /// The tickets.
    pub tasks: TaskBoard,
    /// Where the reasons for a block are posted.
    pub articles: Board,
    /// Who started the run.
    pub by: Actor,
    /// The shell command that does a ticket's work.
    pub agent: String,
    /// The one that judges it. Without one, tickets stop in review.
    pub reviewer: Option<String>,
    /// The one that is given a note for each change of state.
    pub notify: Option<String>,
    /// How many tickets are worked on at once.
    pub jobs: usize,
    /// How often work on one ticket may fail before it is blocked.
    pub attempts: usize,
    /// For each run of one of those commands.
    pub timeout: Duration,
    /// Where tests are run.
    pub temp_dir: PathBuf,
    /// Set this to end the run, and its children.
    pub interrupted: Arc<AtomicBool>,
}

/// What a run tells its user as it goes.
#[derive(Clone, Debug)]
pub enum Update {
    /// The tests are being run on this branch, before any work.
    Baseline(String),
    /// A ticket has entered a phase.
    Entered(TicketId, Phase),
    /// A ticket's work was sent back, for this reason.
    Setback(TicketId, String),
    /// Something beside the work went wrong, and the run goes on.
    Warning(String),
}

/// How a run ended, or in a dry run, would begin.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The tickets that it closed; in a dry run, those that it would take, in order.
    pub done: Vec<TicketId>,
    /// Every other ticket that is neither done nor cancelled.
    pub left: Vec<Leftover>,
}

/// Why a run did not start, or could not go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// Another runner holds the project's lock.
    #[error("another runner is working on this project")]
    Locked,
    /// The board was edited by hand, or under `app-team` has any anomaly.
    #[error("the board has an anomaly: {}", .0.detail)]
    Drift(Issue),
    /// There is nothing to merge into.
    #[error("there is no local branch {0} to merge into")]
    NoTarget(String),
    /// No work could be verified.
    #[error("no test command is configured on {0}")]
    NoTests(String),
    /// The tests do not pass before any work is done, so they could not judge it.
    #[error("the tests do not pass on {target}: {reason}")]
    Baseline {
        /// The branch.
        target: String,
        /// How they went.
        reason: String,
        /// The end of what they printed.
        output: String,
    },
    /// The iteration's work belongs on another branch than the one that is merged into.
    #[error("the iteration is on {iteration}, and work is merged into {target}")]
    OtherBranch {
        /// The iteration's branch.
        iteration: String,
        /// The integration branch.
        target: String,
    },
    /// The shell could not find or start a command.
    #[error("the command could not be started: {0}")]
    NoCommand(String),
    /// git refused something.
    #[error("git failed: {0}")]
    Git(String),
    /// The board or the archive could not be used.
    #[error(transparent)]
    Tasks(#[from] TaskError),
}

macro_rules! through_task_error {
    ($($source:ty),*) => {$(
        impl From<$source> for RunError {
            fn from(error: $source) -> Self {
                Self::Tasks(error.into())
            }
        }
    )*};
}
through_task_error!(ArchiveError, IndexError, GitError, PostError);

/// What all the jobs of one run share.
struct Shift<'a> {
    runner: &'a Runner,
    workshop: Workshop,
    views: Views,
    tell: &'a (dyn Fn(Update) + Sync),
}

impl Runner {
    /// Says what a run would do. It runs nothing, and writes to neither the board nor the checkout.
    pub fn plan(&self) -> Result<Summary, RunError> {
        self.check_board()?;
        let runner_id = Workshop::known_id(&self.tasks)?;
        Ok(Queue::new(self, &self.tasks.tickets()?, runner_id.as_deref()).plan())
    }

    /// Returns once no ticket can be taken further, or the run is interrupted.
    pub fn run(&self, tell: &(dyn Fn(Update) + Sync)) -> Result<Summary, RunError> {
        let options = RunOptions {
            temp_dir: self.temp_dir.clone(),
            interrupted: self.interrupted.clone(),
            timeout: None,
        };
        Self { tasks: self.tasks.clone().with_run_options(options), ..self.clone() }
            .work_through_queue(tell)
    }

    fn work_through_queue(&self, tell: &(dyn Fn(Update) + Sync)) -> Result<Summary, RunError> {
        let target = self.check_board()?;
        let workshop = Workshop::open(self, target)?;
        let shift = Shift {
            runner: self,
            views: Views::open(self.tasks.git_work_tree()?, &workshop)?,
            workshop,
            tell,
        };
        let mut tried = HashSet::default();
        if shift.queue(|queue| queue.next(&tried).is_some())? {
            shift.check_baseline()?;
        }
        shift.settle_earlier_runs()?;
        shift.views.write_all(&shift)?;

        // Under `batches`, one task is worked on at a time.
        let jobs =
            if self.tasks.tickets()?.settings.preset == Preset::Batches { 1 } else { self.jobs };
        let (mut done, mut failures) = (Vec::new(), Vec::new());
        thread::scope(|threads| {
            let ((report, reports), mut running) = (mpsc::channel(), 0);
            loop {
                let has_room = running < jobs && !self.is_interrupted();
                if has_room
                    && let Some(ticket) = shift.queue(|queue| queue.next(&tried).cloned())?
                {
                    tried.insert(ticket.id.clone());
                    // Claims are made here, one at a time, so that they keep the queue's order.
                    let (job, report) = (Job::take_up(&shift, &ticket), report.clone());
                    // A job that panics must still report, or this loop would wait for ever.
                    let work = AssertUnwindSafe(|| job.and_then(Job::finish));
                    threads.spawn(move || report.send((ticket.id, panic::catch_unwind(work))));
                    running += 1;
                } else if running == 0 {
                    return Ok::<_, RunError>(());
                } else if let Ok((id, outcome)) = reports.recv() {
                    running -= 1;
                    match outcome.unwrap_or_else(|panic| panic::resume_unwind(panic)) {
                        Ok(phase) => done.extend((phase == Phase::Done).then_some(id)),
                        Err(error) => failures
                            .push(Leftover { id, reason: Reason::Failed(error.to_string()) }),
                    }
                }
            }
        })?;
        shift.views.write_all(&shift)?;
        Ok(Summary { done, left: shift.queue(|queue| queue.leftovers(&failures, &[]))? })
    }

    fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// Returns the target branch.
    fn check_board(&self) -> Result<String, RunError> {
        let diagnosis = self.tasks.doctor(&self.tasks.scope()?)?;
        if let Some(anomaly) = diagnosis.stopper() {
            return Err(RunError::Drift(anomaly.clone()));
        }
        let target = self.tasks.integration_branch()?.to_string();
        let iteration = self.tasks.tickets()?.iteration().and_then(|open| open.branch.clone());
        if let Some(iteration) = iteration.filter(|branch| *branch != target) {
            return Err(RunError::OtherBranch { iteration, target });
        }
        match Git(self.tasks.checkout()?).resolve(&format!("refs/heads/{target}"))? {
            Some(_) => Ok(target),
            None => Err(RunError::NoTarget(target)),
        }
    }

    /// Work that weakens the tests is never approved by the runner's own reviewer.
    fn leaves_to_person(&self, ticket: &Ticket) -> bool {
        let weakens_tests = ticket.status == TicketStatus::Review && !ticket.losses().is_empty();
        Phase::awaits_judgement(ticket) && (self.reviewer.is_none() || weakens_tests)
    }
}

impl Shift<'_> {
    fn queue<T>(&self, ask: impl FnOnce(&Queue<'_>) -> T) -> Result<T, RunError> {
        Ok(ask(&Queue::new(self.runner, &self.runner.tasks.tickets()?, Some(&self.workshop.id))))
    }

    fn is_ours(&self, ticket: &Ticket) -> bool {
        ticket.run.as_ref().is_some_and(|run| run.runner == self.workshop.id)
    }

    fn check_baseline(&self) -> Result<(), RunError> {
        let target = self.workshop.target.clone();
        (self.tell)(Update::Baseline(target.clone()));
        let tip = self.workshop.target_tip()?.ok_or_else(|| RunError::NoTarget(target.clone()))?;
        let Some((judged, _)) = self.runner.tasks.run_tests(&tip, None, None)? else {
            return Err(RunError::NoTests(target));
        };
        // A project may start with no tests at all.
        let is_empty = judged.verdict != Verdict::Rejected
            && judged.counts.is_some_and(|counts| counts.passed == 0);
        if judged.verdict != Verdict::Verified && !is_empty {
            return Err(RunError::Baseline {
                target,
                reason: judged.reason,
                output: judged.output,
            });
        }
        let _ = self.workshop.baseline.set(Baseline { commit: tip, reason: judged.reason });
        Ok(())
    }

    /// A run can be killed between its last move of a ticket and what follows from that.
    fn settle_earlier_runs(&self) -> Result<(), RunError> {
        let tickets = self.runner.tasks.tickets()?;
        for ticket in
            tickets.iter().filter(|ticket| self.is_ours(ticket) && Phase::is_final_for(ticket))
        {
            Job::resume(self, ticket, Cast::of(self.runner, tickets.settings.preset, ticket))
                .settle()?;
        }
        Ok(())
    }
}
