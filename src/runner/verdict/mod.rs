//! What a reviewer decided, from its words and its exit code.
//!
//! No list of phrases could find every refusal, so the burden is on approval: a command that says
//! anything must approve in a line, and refuse in none.

mod phrases;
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
    /// It exited 0 and ended by approving, but it also refused.
    Contradictory,
    /// It exited with this code, which means neither.
    Crashed(i32),
}

impl ReviewVerdict {
    /// `words` are the reviewer's own, and `None` if it printed nothing at all.
    pub fn of(code: i32, words: Option<&str>) -> Self {
        let stances = words.map(stances).unwrap_or_default();
        match (code, stances.last()) {
            (1, _) | (0, Some(Stance::Refuses)) => Self::Changes,
            (0, None) if words.is_none() => Self::Approve,
            (0, None | Some(Stance::Undecided)) => Self::Unstated,
            (0, Some(Stance::Approves)) if stances.contains(&Stance::Refuses) => {
                Self::Contradictory
            }
            (0, Some(Stance::Approves)) => Self::Approve,
            (code, _) => Self::Crashed(code),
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
