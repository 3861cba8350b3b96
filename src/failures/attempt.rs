//! Did a command fail, and which part of its output says so?

use super::command_line::CommandLine;
use super::{Exit, Run};
use crate::diagnosis::ErrorOutput;

/// More sentences than this are a script, whose lines nobody echoes.
const MAX_SENTENCES: usize = 32;

/// A [`Run`], understood.
pub struct Attempt {
    pub(super) line: CommandLine,
    /// The part of the output that could report a failure.
    pub(super) report: String,
    pub(super) has_failed: bool,
    /// What an article could explain. After a success it is silent, whatever was printed.
    pub complaints: ErrorOutput,
}

impl Attempt {
    pub fn of(run: &Run) -> Self {
        let line = CommandLine::parse(&run.command);
        // A host that gives no command may still give its failure.
        let does_work = line.does_work() || run.command.is_empty();
        let is_exit_known = run.exit != Exit::Unknown && !line.hides_exit_code();
        let report = if run.exit == Exit::Failure && does_work {
            run.output.clone()
        } else if line.shows_log() || does_work && !is_exit_known {
            let sentences: Vec<_> = line.sentences().take(MAX_SENTENCES).collect();
            lines_where(&run.output, |text| !sentences.iter().any(|said| text.contains(said)))
        } else if !does_work {
            lines_where(&run.output, |text| line.is_own_complaint(text))
        } else {
            String::new()
        };

        if run.exit == Exit::Failure && (does_work || !line.shows_log()) {
            let complaints = ErrorOutput::of_failed_command(&report);
            return Self { has_failed: does_work || !report.is_empty(), line, report, complaints };
        }
        let complaints = ErrorOutput::from(report.as_str());
        // The failure in a log that is only being read may be long past.
        let could_fail =
            does_work && !is_exit_known || run.exit == Exit::Unknown && !line.shows_log();
        Self { has_failed: could_fail && complaints.reports_failure(), line, report, complaints }
    }
}

fn lines_where(text: &str, is_wanted: impl Fn(&str) -> bool) -> String {
    text.split_inclusive('\n').filter(|line| is_wanted(line)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const IMPORT: &str = "ImportError: cannot import name 'notset' from 'pytest'";

    fn attempt(command: &str, output: &str, exit: Exit) -> Attempt {
        Attempt::of(&Run { command: command.to_owned(), output: output.to_owned(), exit })
    }

    #[test]
    fn a_failure_is_seen_through_a_pipe_or_a_silent_host() {
        for (command, output, exit) in [
            ("pytest", IMPORT, Exit::Failure),
            ("pytest 2>&1 | tail", IMPORT, Exit::Success),
            ("pytest", IMPORT, Exit::Unknown),
            ("ls golden", "ls: cannot access 'golden': No such file or directory", Exit::Failure),
            ("cat a | jq .", "/bin/sh: 1: jq: not found", Exit::Failure),
        ] {
            assert!(attempt(command, output, exit).has_failed, "{command}");
        }
    }

    #[test]
    fn error_like_text_in_a_success_is_no_failure() {
        let commit = format!("git add .\ngit commit -m \"{IMPORT}\" | tail -3");
        for (command, exit) in [
            ("./print-docs", Exit::Success),
            ("cat notes.md", Exit::Unknown),
            ("diff a b", Exit::Failure),
            (&commit, Exit::Success),
            (&commit, Exit::Unknown),
        ] {
            let attempt = attempt(command, IMPORT, exit);
            assert!(!attempt.has_failed && attempt.complaints.is_silent(), "{command}");
        }
    }

    #[test]
    fn a_log_that_is_read_may_be_explained_but_is_no_new_failure() {
        let attempt = attempt("tail build.log", IMPORT, Exit::Success);
        assert!(!attempt.has_failed && !attempt.complaints.is_silent());
    }
}
