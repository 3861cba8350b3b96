//! Tells whether two runs that both failed did so for one cause. Words never excuse a run whose
//! control passes.

use std::collections::BTreeSet;

use super::pattern;
use crate::secrets::redact;

/// How interpreters and build tools name a dependency that is not installed.
const MISSING: &str = concat!(
    r"^(?:E +|# |\S+: )? *(?:ModuleNotFoundError: |Error(?: \[\w+\])?: |LoadError:\s+)?",
    r"(?:No module named|Cannot find (?:module|package)|cannot load such file --",
    r"|no required module provides package|no matching package named) ['`\x22]?(?<name>[^\s'`\x22;]+)",
);

const COMPILE_ERROR: &str =
    r"^.*(?:error\[E\d+\]|could not compile|SyntaxError|error TS\d+|:\d+(?::\d+)?: error: ).*$";

#[derive(Debug, Default)]
pub(super) struct Causes {
    /// A name for each time that a dependency was not found.
    pub missing: Vec<String>,
    pub compile_error: Option<String>,
    /// Without its digits, which may be times.
    pub last_line: String,
}

impl Causes {
    pub fn in_output(output: &str) -> Self {
        let missing = pattern(MISSING);
        let last_line = output.trim_end().lines().next_back().unwrap_or_default();
        Self {
            missing: missing.captures_iter(output).map(|found| found["name"].to_owned()).collect(),
            compile_error: pattern(COMPILE_ERROR)
                .find(output)
                .map(|line| format!("{:.300}", redact(line.as_str().trim()))),
            last_line: last_line.replace(|c: char| c.is_ascii_digit(), ""),
        }
    }

    /// Whether a dependency is missing, and none that the control does not miss too.
    pub fn misses_the_same_as(&self, control: &Self) -> bool {
        let there: BTreeSet<_> = control.missing.iter().collect();
        !self.missing.is_empty() && self.missing.iter().all(|name| there.contains(name))
    }
}
