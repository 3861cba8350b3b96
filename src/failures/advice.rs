//! What followed a hint: whether the agent tried it, and whether its command then passed.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::ids::AgentId;
use crate::article::Outcome;
use crate::names::ShortId;
use crate::shell::Word;

const MAX_WORDS: usize = 100;
const MAX_TRIALS: usize = 200;

/// A hint that one agent was given for one failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Advice {
    article: u64,
    /// The words of its fix that the failed command does not have.
    words: Vec<Word>,
    progress: Progress,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Progress {
    Given,
    /// The agent has done something since, which may have been what the fix says.
    PerhapsFollowed,
    /// A step has a word of the fix.
    Followed,
    Judged,
}

fn words(text: &str) -> impl Iterator<Item = Word> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1).map(Word::from)
}

impl Advice {
    pub fn new(article: ShortId, fix: &str, command: &str) -> Self {
        let known: Vec<_> = words(command).collect();
        let words = words(fix).filter(|word| !known.contains(word)).take(MAX_WORDS).collect();
        Self { article: article.0, words, progress: Progress::Given }
    }

    pub fn note_step(&mut self, step: &str) {
        let is_followed = words(step).any(|word| self.words.contains(&word));
        let progress = if is_followed { Progress::Followed } else { Progress::PerhapsFollowed };
        self.progress = self.progress.max(progress);
    }

    /// Gives a verdict once. A success is counted unasked, and so needs a sign that the fix was
    /// followed. A failure is only offered to the agent, who knows.
    pub fn judge(&mut self, outcome: Outcome) -> Option<(ShortId, Outcome)> {
        let needed = match outcome {
            Outcome::Worked => Progress::Followed,
            Outcome::Failed => Progress::PerhapsFollowed,
        };
        if !(needed..Progress::Judged).contains(&self.progress) {
            return None;
        }
        self.progress = Progress::Judged;
        Some((ShortId(self.article), outcome))
    }
}

/// What followed the hints of one article, the latest last.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Trials(Vec<Trial>);

#[derive(Serialize, Deserialize)]
struct Trial {
    agent: AgentId,
    time: DateTime<Utc>,
    outcome: Outcome,
}

impl Trials {
    pub fn add(&mut self, agent: AgentId, outcome: Outcome, time: DateTime<Utc>) {
        self.0.retain(|trial| trial.agent != agent);
        self.0.push(Trial { agent, time, outcome });
        if self.0.len() > MAX_TRIALS {
            self.0.remove(0);
        }
    }

    /// How many agents it has worked for since it last did not.
    pub fn passes_since(&self, cutoff: DateTime<Utc>) -> usize {
        let counts = |trial: &&Trial| trial.outcome == Outcome::Worked && trial.time >= cutoff;
        self.0.iter().rev().take_while(counts).count()
    }
}
