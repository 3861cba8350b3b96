//! Follows one agent's commands and edits, and tells when it meets a failure or gets past one.
//! No disk, no clock.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::attempt::{Attempt, Ending};
use super::episode::{Episode, StepKind};
use super::ids::FailureId;
use super::mask::Mask;
use super::write_up::WriteUp;
use crate::article::Outcome;
use crate::diagnosis::ErrorOutput;
use crate::names::ShortId;

const MAX_EPISODES: usize = 8;
const MAX_OWN_SETTINGS: usize = 200;
const MAX_COMMAND_BYTES: usize = 160;

/// What an agent did.
pub enum Activity {
    Ran(Arc<Attempt>),
    Edited(Vec<PathBuf>),
}

impl Activity {
    /// Whether it matters only to an agent that has a failure open.
    pub(super) fn is_uneventful(&self) -> bool {
        match self {
            Self::Ran(attempt) => {
                !attempt.has_failed() && attempt.line.edited_files().next().is_none()
            }
            Self::Edited(_) => false,
        }
    }
}

/// What that meant for a failure.
pub(super) struct Change {
    pub failure: FailureId,
    pub write_up: WriteUp,
    pub commands_lost: u32,
    pub kind: ChangeKind,
    /// What this shows of an article that the agent was given for it.
    pub trial: Option<(ShortId, Outcome)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ChangeKind {
    Met,
    /// It went away with an edit of source, or by itself.
    Mended,
    /// It went away after steps that the next agent would need too.
    Solved,
    /// Its program is not installed, and the work went on with another.
    WorkedAround,
}

/// What it takes to read an agent's activity.
pub(super) struct Surroundings<'a> {
    pub mask: Mask<'a>,
    pub work_tree: Option<&'a Path>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Conversation {
    /// The one whose failure was met last comes last.
    episodes: Vec<Episode>,
    /// Hashes of the names of the settings files that the agent has edited.
    own_settings: Vec<u64>,
    /// How many offers it has had.
    pub offers: usize,
}

impl Conversation {
    pub fn is_idle(&self) -> bool {
        self.episodes.is_empty()
    }

    pub fn follow(&mut self, activity: &Activity, around: &Surroundings<'_>) -> Vec<Change> {
        match activity {
            Activity::Ran(attempt) => self.follow_command(attempt, around),
            Activity::Edited(paths) => {
                for path in paths {
                    self.follow_edit(path, around);
                }
                Vec::new()
            }
        }
    }

    /// Notes a hint for the failure that was met last.
    pub fn add_hint(&mut self, article: ShortId, fix: &str) {
        if let Some(episode) = self.episodes.last_mut() {
            episode.add_hint(article, fix);
        }
    }

    fn follow_edit(&mut self, path: &Path, around: &Surroundings<'_>) {
        let name = xxh3_64(path.file_name().unwrap_or_default().as_encoded_bytes());
        let mut kind = StepKind::SourceEdit;
        if is_setting(path, around.work_tree) && !self.own_settings.contains(&name) {
            kind = StepKind::Setup;
            self.own_settings.insert(0, name);
            self.own_settings.truncate(MAX_OWN_SETTINGS);
        }
        let short = around.work_tree.and_then(|top| path.strip_prefix(top).ok()).unwrap_or(path);
        let text = around.mask.command(&format!("# edited {}", short.display()), MAX_COMMAND_BYTES);
        for episode in &mut self.episodes {
            episode.add_step(&text, kind);
        }
    }

    fn follow_command(&mut self, attempt: &Attempt, around: &Surroundings<'_>) -> Vec<Change> {
        let line = &attempt.line;
        for file in line.edited_files() {
            self.follow_edit(Path::new(file), around);
        }
        if self.episodes.is_empty() && !attempt.has_failed() {
            return Vec::new();
        }
        let command = around.mask.command(&line.outline, MAX_COMMAND_BYTES);
        let is_retry = self.episodes.iter().any(|episode| episode.is_retried_by(attempt));
        let output = if attempt.has_failed() || is_retry {
            ErrorOutput::of_failed_command(&around.mask.output(&attempt.report))
        } else {
            ErrorOutput::default()
        };

        let mut changes = Vec::new();
        for mut episode in std::mem::take(&mut self.episodes) {
            let is_retry = episode.is_retried_by(attempt);
            episode.add_command(attempt, &command);
            if !output.shows(episode.signature) {
                // A job that now fails in another way has been mended, or is still being set up.
                // In the second case the next agent needs all the steps, so they go on.
                let has_ended = match attempt.ending {
                    Ending::Passed => is_retry || episode.is_worked_around_by(attempt),
                    Ending::Failed => is_retry && !episode.took_more_than_an_edit(attempt),
                    Ending::Unclear => false,
                };
                if has_ended {
                    changes.push(Change::ending(episode, attempt));
                    continue;
                }
                episode.other_commands += 1;
            }
            if !episode.is_abandoned() {
                self.episodes.push(episode);
            }
        }
        if attempt.has_failed() {
            changes.extend(self.meet(&output, command, attempt));
        }
        changes
    }

    fn meet(&mut self, output: &ErrorOutput, command: String, attempt: &Attempt) -> Option<Change> {
        let signature = output.signature()?;
        let write_up = WriteUp::of(output, command)?;
        let open = self.episodes.iter().position(|episode| episode.signature == signature);
        let episode = open.map(|place| self.episodes.remove(place)).or_else(|| {
            let culprit = attempt.line.culprit(&write_up.headline)?;
            Some(Episode::new(signature, write_up.clone(), culprit))
        });
        let mut trial = None;
        if let Some(mut episode) = episode {
            trial = episode.judge_hint(Outcome::Failed);
            self.episodes.push(episode);
        }
        if self.episodes.len() > MAX_EPISODES {
            self.episodes.remove(0);
        }
        Some(Change {
            failure: signature.into(),
            write_up,
            commands_lost: 1,
            kind: ChangeKind::Met,
            trial,
        })
    }
}

impl Change {
    fn ending(mut episode: Episode, last: &Attempt) -> Self {
        let has_passed = !last.has_failed();
        let kind = if !episode.took_more_than_an_edit(last) {
            ChangeKind::Mended
        } else if episode.is_retried_by(last) {
            ChangeKind::Solved
        } else {
            ChangeKind::WorkedAround
        };
        Self {
            failure: episode.signature.into(),
            commands_lost: if kind == ChangeKind::WorkedAround {
                0
            } else {
                episode.other_commands
            },
            kind,
            trial: if has_passed { episode.judge_hint(Outcome::Worked) } else { None },
            write_up: episode.into_write_up(),
        }
    }
}

/// A dot file, or a file of the machine. Scratch files are neither.
fn is_setting(path: &Path, work_tree: Option<&Path>) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_elsewhere = path.starts_with("~")
        || path.is_absolute() && work_tree.is_some_and(|top| !path.starts_with(top));
    is_hidden || is_elsewhere && !path.starts_with("/tmp")
}
