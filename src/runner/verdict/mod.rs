//! What a reviewer decided, from its words and its exit code.
//!
//! No list of phrases could find every refusal, so the burden is on approval: a command that says
//! anything must approve in a verdict line, and refuse in no line.

mod statements;
#[cfg(test)]
mod tests;

use serde_json::Value;

use statements::{Stance, stances};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ReviewVerdict {
    Approve,
    Changes,
    /// It exited 0, and its words neither approve nor refuse.
    Unstated,
    /// It exited 0 and approved, but another line opens with a refusal.
    Contradictory,
    /// It exited with this code, which means neither.
    Crashed(i32),
}

impl ReviewVerdict {
    /// `words` are the reviewer's own, and `None` if it printed nothing at all.
    pub fn of(code: i32, words: Option<&str>) -> Self {
        match (code, words) {
            (0, None) => Self::Approve,
            (0, Some(words)) => Self::stated_in(words).unwrap_or(Self::Unstated),
            (1, _) => Self::Changes,
            (code, _) => Self::Crashed(code),
        }
    }

    /// What QA wrote in its results can overrule an approval, but cannot give one.
    pub fn with_results(self, results: &str) -> Self {
        match (self, Self::stated_in(results)) {
            (Self::Approve, Some(written)) | (Self::Unstated, Some(written @ Self::Changes)) => {
                written
            }
            _ => self,
        }
    }

    /// `None` if no line takes a stance.
    fn stated_in(text: &str) -> Option<Self> {
        let stances = stances(text);
        let has = |stance| stances.contains(&stance);
        if has(Stance::Refuses) || has(Stance::Objects) && !has(Stance::Approves) {
            Some(Self::Changes)
        } else if has(Stance::Objects) {
            Some(Self::Contradictory)
        } else if has(Stance::Undecided) {
            Some(Self::Unstated)
        } else {
            has(Stance::Approves).then_some(Self::Approve)
        }
    }
}

/// An agent that is asked for JSON ends with one object, and has its answer in `result`.
pub(super) fn unwrapped(words: String) -> String {
    let last = words.lines().next_back().unwrap_or_default();
    let object = serde_json::from_str::<Value>(last).unwrap_or_default();
    match object["result"].as_str() {
        Some(answer) if object["type"] == "result" => answer.trim().to_owned(),
        _ => words,
    }
}
