//! The words by which an author says what a part of an article is.

const FIXES: [&str; 6] = ["fix", "workaround", "solution", "resolution", "remedy", "to fix"];
const BACKGROUND: [&str; 9] = [
    "cause",
    "root cause",
    "reason",
    "why",
    "symptom",
    "problem",
    "error",
    "background",
    "context",
];
const MAX_LABEL_BYTES: usize = 32;
const MAX_LABEL_WORDS: usize = 3;

/// A clause that opens with one of these tells its reader what not to do.
const CAUTIOUS_OPENINGS: [&str; 12] = [
    "never ",
    "do not ",
    "don't ",
    "only ",
    "not on ",
    "avoid ",
    "unless ",
    "before ",
    "make sure ",
    "back up ",
    "ask ",
    "first ",
];
/// A sentence that holds one of these speaks of harm.
const HARMS: [&str; 18] = [
    "warning:",
    "careful",
    "caution",
    "beware",
    "danger",
    "unsafe",
    "destroy",
    "destructive",
    "erase",
    "deletes ",
    "overwrites ",
    "production",
    "wipe",
    "irreversibl",
    "data loss",
    "loses ",
    "must not",
    "only safe",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Fix,
    /// What happened, or why.
    Background,
    /// The command that failed.
    Command,
    /// What was run until it passed.
    Steps,
    /// Such as `WARNING:` or `Note:`, in any language.
    Other,
}

impl Label {
    /// The one that a text opens with, as in `Fix: …`, `**Fix:** …` or `## Fix`.
    pub fn opening(text: &str) -> Option<Self> {
        let start = &text[..text.floor_char_boundary(MAX_LABEL_BYTES)];
        let (name, has_colon) =
            start.split_once(':').map_or((start, false), |(name, _)| (name, true));
        let name = name.trim_matches(['#', '*', '_', '-', ' ']).to_lowercase();
        // A reply often says "Better fix:" or "The real fix:".
        let is_revised_fix = has_colon
            && name.rsplit_once(' ').is_some_and(|(kind, noun)| {
                FIXES.contains(&noun)
                    && ["new", "better", "real", "correct", "proper", "updated", "the"]
                        .contains(&kind.trim_start_matches("the "))
            });
        match name.as_str() {
            name if FIXES.contains(&name) || is_revised_fix => Some(Self::Fix),
            name if BACKGROUND.contains(&name) => Some(Self::Background),
            "command" => Some(Self::Command),
            "steps" => Some(Self::Steps),
            name if has_colon && is_label_like(name) => Some(Self::Other),
            _ => None,
        }
    }
}

fn is_label_like(name: &str) -> bool {
    name.split(' ').count() <= MAX_LABEL_WORDS
        && !name.contains(|c: char| c == '`' || c.is_numeric())
}

/// Whether a sentence amid an account of the symptom or the cause reads as a warning.
pub fn is_cautious(sentence: &str) -> bool {
    let sentence = sentence.to_lowercase();
    let opens_cautiously = |clause: &str| {
        let clause = clause.trim_start_matches([' ', '*', '_']);
        let clause =
            ["so ", "but ", "and "].iter().fold(clause, |rest, it| rest.trim_start_matches(it));
        CAUTIOUS_OPENINGS.iter().any(|opening| clause.starts_with(opening))
    };
    sentence.trim_end().ends_with('!')
        || sentence.split([',', ';', ':', '(']).any(opens_cautiously)
        || HARMS.iter().any(|harm| sentence.contains(harm))
}
