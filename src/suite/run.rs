//! Runs the setup and the tests of one commit.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use super::causes::Causes;
use super::checkout::Checkout;
use super::isolation::Isolation;
use super::python::Python;
use super::trial::Trial;
use super::{Counts, Judgement, Scratch, SuiteError, Verdict, junit, pipes, runners};
use crate::archive::ArchiveError;
use crate::git::{CommitId, GitError};
use crate::process::{self, End};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const SHOWN_LINES: usize = 60;
const SHOWN_BYTES: usize = 8 << 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Stage {
    Setup,
    #[default]
    Tests,
}

/// A run that came to its end.
#[derive(Debug, Default)]
pub(super) struct Run {
    /// The last command that was run, of which the rest tells.
    pub stage: Stage,
    pub code: i32,
    pub trusts_exit_code: bool,
    pub counts: Option<Counts>,
    /// How many of the failures are test files that could not be loaded.
    pub unloaded: u32,
    /// Whether a runner said that it found no tests, which some take for an error.
    pub found_none: bool,
    pub causes: Causes,
    /// The end of the output, with secrets masked.
    pub ending: String,
}

impl Run {
    pub fn passed(&self) -> u32 {
        self.counts.unwrap_or_default().passed
    }

    pub fn failed(&self) -> u32 {
        self.counts.unwrap_or_default().failed
    }

    pub fn has_passed(&self) -> bool {
        self.code == 0 && self.failed() == 0 && (self.passed() > 0 || self.trusts_exit_code)
    }

    /// Whether a test was loaded, ran and failed.
    pub fn has_failed_tests(&self) -> bool {
        self.failed() > self.unloaded
    }

    /// Whether nothing went wrong, but no test was seen to run.
    pub fn is_empty(&self) -> bool {
        // pytest and unittest exit 5 when there is no test to run.
        let is_calm = self.code == 0 || self.found_none || self.counts.is_some() && self.code == 5;
        is_calm && self.passed() == 0 && self.failed() == 0
    }
}

/// Why a run says nothing about its commit.
pub(super) enum NoRun {
    Stopped {
        reason: String,
        ending: String,
    },
    /// The checkout is not whole, or is not what would run. It gives the cause and the next step.
    Unfit(String),
    Error(SuiteError),
}

impl NoRun {
    /// `place` begins the reason.
    pub fn into_judgement(self, place: &str) -> Result<Judgement, SuiteError> {
        let unknown = |reason| Judgement::new(Verdict::Unknown, format!("{place}{reason}"));
        match self {
            Self::Stopped { reason, ending } => {
                Ok(Judgement { is_stopped: true, output: ending, ..unknown(reason) })
            }
            Self::Unfit(reason) => Ok(unknown(reason)),
            Self::Error(error) => Err(error),
        }
    }
}

impl From<GitError> for NoRun {
    fn from(error: GitError) -> Self {
        Self::Error(error.into())
    }
}

impl From<ArchiveError> for NoRun {
    fn from(error: ArchiveError) -> Self {
        Self::Error(error.into())
    }
}

/// The directory and the time limit that all the commands of one run share.
pub(super) struct Workspace<'a> {
    trial: &'a Trial<'a>,
    /// With no links in it, so that it can be compared with the paths that programs report.
    pub root: PathBuf,
    timeout: Duration,
    deadline: Instant,
    _scratch: Scratch,
}

impl<'a> Workspace<'a> {
    fn new(trial: &'a Trial<'a>) -> io::Result<Self> {
        let suite = trial.suite;
        let scratch = Scratch::new_in(&suite.options.temp_dir)?;
        let timeout = suite.options.timeout.or(suite.commands.timeout).unwrap_or(DEFAULT_TIMEOUT);
        Ok(Self {
            trial,
            root: scratch.path().canonicalize()?,
            timeout,
            deadline: process::deadline_in(timeout),
            _scratch: scratch,
        })
    }

    /// The exit code and the output.
    pub fn execute(&self, command: Command) -> Result<(i32, process::Run), NoRun> {
        let interrupted = &self.trial.suite.options.interrupted;
        let done = tempfile::tempfile_in(&self.root)
            .and_then(|log| process::run(command, log, self.deadline, interrupted))
            .map_err(ArchiveError::writing(&self.root))?;
        let reason = match done.end {
            _ if self.trial.is_interrupted() => "the run was interrupted".to_owned(),
            End::Exited(code) => return Ok((code, done)),
            End::Stopped => format!(
                "the run timed out: it was ended at the limit of {}, or of 1 GiB of output",
                humantime::format_duration(self.timeout)
            ),
        };
        Err(NoRun::Stopped { reason, ending: done.ending(SHOWN_LINES, SHOWN_BYTES) })
    }
}

impl Trial<'_> {
    pub fn run(&self, commit: &CommitId) -> Result<Run, NoRun> {
        let (git, commands) = (self.suite.git, self.suite.commands);
        let workspace =
            Workspace::new(self).map_err(ArchiveError::writing(&self.suite.options.temp_dir))?;
        let checkout = Checkout::new(&workspace, git, commit)?;
        let isolation = Isolation::new(git, &workspace, &checkout)?;
        let mut variables = isolation.variables(&self.variables)?;
        let mut python = Python::install(&isolation, &mut variables)?;

        if let Some(setup) = &commands.setup {
            let command = pipes::command(setup, &checkout.tree, &variables)?;
            let (code, done) = workspace.execute(command)?;
            if code != 0 {
                checkout.require_whole()?;
                return Ok(self.ended(Stage::Setup, code, &done, &workspace.root));
            }
        }
        checkout.require_whole()?;
        isolation.redirect_node_modules()?;
        let mut test = isolation.command_line(&commands.test)?;
        if let Some(python) = &mut python {
            test = python.watch(&test, &mut variables)?;
        }
        let (code, done) = workspace.execute(pipes::command(&test, &checkout.tree, &variables)?)?;
        if let Some(python) = &python {
            python.require_no_escape()?;
        }

        let report = runners::read(&done.output);
        let mut counts = report.counts;
        if counts.unwrap_or_default() == Counts::default() {
            counts = junit::written_in(&checkout.tree)?.or(counts);
        }
        Ok(Run {
            counts,
            unloaded: report.unloaded,
            found_none: report.found_none,
            ..self.ended(Stage::Tests, code, &done, &workspace.root)
        })
    }

    fn ended(&self, stage: Stage, code: i32, done: &process::Run, root: &Path) -> Run {
        // Two runs lie in different directories, and must still be comparable.
        let output = done.output.replace(&format!("{}/tree/", root.display()), "");
        Run {
            stage,
            code,
            trusts_exit_code: self.suite.commands.trust_exit_code,
            causes: Causes::in_output(&output.replace(&*root.to_string_lossy(), "")),
            ending: done.ending(SHOWN_LINES, SHOWN_BYTES),
            ..Run::default()
        }
    }
}
