//! Runs a test suite at one commit, and says what its result proves.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::runners::{Counts, compile_error, counts, junit, lacks};
use super::{Check, Outcome, Scratch, Verdict};
use crate::archive::ArchiveError;
use crate::git::Git;
use crate::process::{self, End, Run};
use crate::tasks::config::Config;
use crate::tasks::{TaskError, read_text};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30 * 60);
const SHOWN_LINES: usize = 60;
const SHOWN_BYTES: usize = 8 << 10;

pub(super) struct Suite<'a> {
    pub git: &'a Git<'a>,
    pub commit: &'a str,
    pub base: &'a str,
    pub test: &'a str,
    pub config: &'a Config,
    pub check: &'a Check,
}

impl Suite<'_> {
    pub fn run(&self) -> Result<Outcome, TaskError> {
        let temp = &self.check.temp_dir;
        let scratch = Scratch::new_in(temp).map_err(ArchiveError::writing(temp))?;
        let tree = scratch.path().join("tree");
        // A clone that borrows the objects leaves nothing in the user's repository, even if we are
        // killed.
        let mut checkout = Git(scratch.path()).run(&[
            "clone",
            "--quiet",
            "--shared",
            "--no-checkout",
            "--",
            &self.git.0.to_string_lossy(),
            "tree",
        ])?;
        if checkout.is_ok() {
            // Submodules may be named relative to it.
            if let Some(origin) = self.git.text(&["config", "--get", "remote.origin.url"])? {
                Git(&tree).run(&["config", "remote.origin.url", &origin])?.ok();
            }
            checkout = Git(&tree).run(&["checkout", "--quiet", "--detach", self.commit])?;
        }
        if let Err(complaint) = checkout {
            return Ok(Outcome::new(
                Verdict::Unknown,
                format!("no clean worktree could be made: {complaint}"),
            ));
        }

        let deadline = process::deadline_in(self.timeout());
        let run = |line| {
            let ran = tempfile::tempfile_in(scratch.path()).and_then(|log| {
                process::run(process::shell(line, &tree), log, deadline, &self.check.interrupted)
            });
            ran.map_err(ArchiveError::writing(temp))
        };
        let setup = self
            .config
            .setup
            .as_deref()
            .map(run)
            .transpose()?
            .filter(|setup| setup.end != End::Exited(0));
        let (mut outcome, last) = match setup {
            Some(setup @ Run { end: End::Exited(code), .. }) => (
                Outcome::new(
                    Verdict::Unrunnable,
                    format!("the setup command failed with exit code {code}"),
                ),
                setup,
            ),
            Some(setup) => (self.stopped(), setup),
            None => {
                let tests = run(self.test)?;
                (self.judge(&tests, &tree)?, tests)
            }
        };
        if outcome.verdict != Verdict::Verified {
            outcome.output = last.ending(SHOWN_LINES, SHOWN_BYTES);
        }
        Ok(outcome)
    }

    fn timeout(&self) -> Duration {
        self.check.timeout.or(self.config.timeout).unwrap_or(DEFAULT_TIMEOUT)
    }

    /// A hang may be the work's fault, so it does not let the ticket go on as static only.
    fn stopped(&self) -> Outcome {
        let outcome = match self.check.interrupted.load(Ordering::Relaxed) {
            true => Outcome::new(Verdict::Unknown, "the run was interrupted"),
            false => Outcome::new(
                Verdict::Unknown,
                format!(
                    "the run timed out: it was ended at the limit of {}, or of 1 GiB of output",
                    humantime::format_duration(self.timeout())
                ),
            ),
        };
        Outcome { is_stopped: true, ..outcome }
    }

    /// A false rejection sends a developer after a bug that is not there, so what does not prove
    /// a fault in the work is put down to the machine.
    fn judge(&self, run: &Run, tree: &Path) -> Result<Outcome, TaskError> {
        let End::Exited(code) = run.end else { return Ok(self.stopped()) };
        let reported = match counts(&run.output) {
            None => junit(self.new_reports(tree)?),
            printed => printed,
        };
        let Counts { passed, failed } = reported.unwrap_or_default();
        let mut lacking = Vec::new();
        let mut own_is_missing = None;
        for (line, package) in lacks(&run.output).into_iter().take(100) {
            match package.map(|name| self.is_own(name)).transpose()? {
                Some(true) => own_is_missing = Some(line),
                // A test that ran and failed may quote anything.
                None if failed > 0 => {}
                _ => lacking.push(line),
            }
        }
        let (verdict, reason) =
            match (code, lacking.first(), compile_error(&run.output).or(own_is_missing)) {
                (0, ..) if failed == 0 && passed > 0 => {
                    (Verdict::Verified, format!("{passed} passed, 0 failed"))
                }
                (0, ..) if reported.is_none() && self.config.trust_exit_code => {
                    (Verdict::Verified, "the command exited 0, which is trusted".to_owned())
                }
                // Runners count a test file that cannot be loaded as one failure.
                (_, Some(line), _)
                    if lacking.len() >= failed as usize
                        && (code != 0 || passed == 0)
                        && own_is_missing.is_none() =>
                {
                    (Verdict::Unrunnable, format!("this machine lacks something: {line:.300}"))
                }
                (1.., _, Some(line)) if passed == 0 => {
                    (Verdict::Rejected, format!("it does not compile: {line:.300}"))
                }
                _ if failed > 0 => (Verdict::Rejected, format!("{passed} passed, {failed} failed")),
                (126 | 127, ..) => (
                    Verdict::Unrunnable,
                    format!("the test command could not be started (exit code {code})"),
                ),
                (1.., ..) if passed > 0 || reported.is_none() && self.config.trust_exit_code => {
                    (Verdict::Rejected, format!("the test command failed with exit code {code}"))
                }
                _ if reported.is_some() => {
                    (Verdict::Unrunnable, "the suite ran no test".to_owned())
                }
                (0, ..) => (
                    Verdict::Unrunnable,
                    "no test runner reported a count (see trust_exit_code)".to_owned(),
                ),
                // It ran and failed, so the ticket may not go on as if it could not have run.
                _ => (
                    Verdict::Unknown,
                    format!("the command exited {code}, and no test runner reported a count"),
                ),
            };
        let mut outcome = Outcome::new(verdict, reason);
        (outcome.evidence.passed, outcome.evidence.failed) =
            reported.map(|counts| (counts.passed, counts.failed)).unzip();
        Ok(outcome)
    }

    /// Whether a module that cannot be found is the project's own: deleted by the branch, never
    /// committed, or a part of one of its packages.
    fn is_own(&self, name: &str) -> Result<bool, TaskError> {
        let has = |commit: &str, path: &str| {
            self.git
                .run(&["cat-file", "-e", &format!("{commit}:{path}")])
                .map(|found| found.is_ok())
        };
        for path in ["", "src/", "lib/", "tests/"].map(|directory| format!("{directory}{name}.py"))
        {
            if (self.git.0.join(&path).exists() || has(self.base, &path)?)
                && !has(self.commit, &path)?
            {
                return Ok(true);
            }
        }
        let package = format!("{name}/__init__.py");
        Ok(self.git.0.join(&package).exists() || has(self.commit, &package)?)
    }

    /// The XML files that the run wrote. A committed report proves nothing.
    fn new_reports(&self, tree: &Path) -> Result<impl Iterator<Item = String> + use<>, TaskError> {
        let listing = Git(tree).text(&[
            "ls-files",
            "-z",
            "--others",
            "--",
            "*.xml",
            ":!:**/node_modules/**",
            ":!:node_modules/**",
            ":!:**/site-packages/**",
        ])?;
        let paths: Vec<_> = listing
            .unwrap_or_default()
            .split_terminator('\0')
            .map(|name| tree.join(name))
            .collect();
        Ok(paths.into_iter().filter_map(|path| read_text(&path).ok()))
    }
}
