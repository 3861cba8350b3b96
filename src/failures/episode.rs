//! One agent's time with one failure, from meeting it until the command passes.

use serde::{Deserialize, Serialize};

use super::Attempt;
use super::command_line::{CommandLine, Job, Spelling};
use super::write_up::WriteUp;
use crate::diagnosis::Signature;

const MAX_STEPS: usize = 5;
/// After so many commands, the agent has moved on.
const MAX_COMMANDS: u32 = 40;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Episode {
    pub signature: Signature,
    pub write_up: WriteUp,
    /// The failure has gone away when this passes.
    job: Job,
    spelling: Spelling,
    /// The commands since it was met that did not show it.
    pub other_commands: u32,
    /// The job now fails in another way, so later steps are not for this failure.
    pub is_overtaken: bool,
    steps: Vec<Step>,
    has_edited_source: bool,
    has_done_other_work: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Step {
    text: String,
    is_setup: bool,
}

/// A file that an agent changed.
pub(super) enum Edit {
    /// The work itself, or a slip in it. Its commit will tell the next agent.
    Source,
    /// A setting that the agent had not touched before, such as `.env` or a file under `/etc`.
    Setting,
}

impl Episode {
    pub fn new(signature: Signature, write_up: WriteUp, (job, spelling): (Job, Spelling)) -> Self {
        Self {
            signature,
            write_up,
            job,
            spelling,
            other_commands: 0,
            is_overtaken: false,
            steps: Vec::new(),
            has_edited_source: false,
            has_done_other_work: false,
        }
    }

    pub fn is_abandoned(&self) -> bool {
        self.other_commands > MAX_COMMANDS
    }

    pub fn add_edit(&mut self, edit: &Edit, text: &str) {
        if self.is_overtaken {
            return;
        }
        self.has_edited_source |= matches!(edit, Edit::Source);
        self.add_step(text, matches!(edit, Edit::Setting));
    }

    pub fn is_retried_by(&self, line: &CommandLine) -> bool {
        line.spelling_of(&self.job).is_some()
    }

    pub fn add_command(&mut self, Attempt { line, has_failed, .. }: &Attempt, text: &str) {
        if self.is_overtaken || text == self.write_up.command {
            return;
        }
        let is_setup = line.sets_up_more_than(&self.job);
        if *has_failed {
            // The setup of `pip install six && pytest` may have helped, though the job failed.
            if is_setup && self.is_retried_by(line) {
                self.add_step(text, true);
            }
            return;
        }
        let variation = line.spelling_of(&self.job).filter(|spelling| *spelling != self.spelling);
        let sets_variables = variation.is_some_and(|spelling| {
            spelling.variables.is_some() && spelling.variables != self.spelling.variables
        });
        if is_setup || variation.is_some() || line.does_more_than(&self.job) {
            self.has_done_other_work = true;
            self.add_step(text, is_setup || sets_variables);
        }
    }

    /// Keeps the last steps, and among them setup before the rest.
    fn add_step(&mut self, text: &str, is_setup: bool) {
        let was_setup = self.steps.iter().any(|step| step.text == text && step.is_setup);
        self.steps.retain(|step| step.text != text);
        if self.steps.len() == MAX_STEPS {
            self.steps.remove(self.steps.iter().position(|step| !step.is_setup).unwrap_or(0));
        }
        self.steps.push(Step { text: text.to_owned(), is_setup: is_setup || was_setup });
    }

    /// Whether it took more than mending source. Beside an edit only setup counts, since the other
    /// commands are then most likely checks of that edit.
    pub fn took_more_than_an_edit(&self) -> bool {
        self.steps.iter().any(|step| step.is_setup)
            || self.has_done_other_work && !self.has_edited_source
    }

    pub fn into_write_up(self) -> WriteUp {
        WriteUp { steps: self.steps.into_iter().map(|step| step.text).collect(), ..self.write_up }
    }
}
