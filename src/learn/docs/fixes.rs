//! Which sections may become a hint: those that quote a failure and say what to do about it.

use crate::diagnosis::{Signature, quoted_signatures};
use crate::learn::{Entry, Origin};
use crate::text::{Label, is_fence};

/// A clause that starts with one of these tells its reader to do something.
const IMPERATIVES: [&str; 34] = [
    "add",
    "build",
    "change",
    "check",
    "clear",
    "configure",
    "create",
    "delete",
    "disable",
    "downgrade",
    "enable",
    "ensure",
    "export",
    "increase",
    "install",
    "kill",
    "make",
    "move",
    "pass",
    "pin",
    "rebuild",
    "reinstall",
    "remove",
    "replace",
    "rerun",
    "restart",
    "run",
    "set",
    "start",
    "stop",
    "try",
    "update",
    "upgrade",
    "use",
];
/// These may stand before the verb.
const CONNECTIVES: [&str; 9] =
    ["or", "and", "so", "then", "just", "either", "first", "please", "simply"];
const ADVICE: [&str; 12] = [
    "to fix",
    "to solve",
    "to resolve",
    "fix is",
    "fix it",
    "fix this",
    "solution is",
    "workaround is",
    "work around",
    "you need to",
    "you must",
    "you have to",
];
const DENIALS: [&str; 6] = ["no fix", "no known", "not known", "unknown", "none", "how to"];

pub(in crate::learn) fn quotation_key(signature: Signature) -> String {
    format!("quotes {signature}")
}

/// A key for each line of output that a section quotes, or none if it may not become a hint.
pub(in crate::learn) fn quotation_keys(entry: &Entry) -> Vec<String> {
    let may_hint =
        matches!(entry.origin, Origin::Section { is_change: false, is_retired: false, .. });
    if !may_hint || !gives_fix(&entry.text) {
        return Vec::new();
    }
    quoted_signatures(&entry.title, &as_article(entry)).into_iter().map(quotation_key).collect()
}

/// A section's text as the body of an article. A heading that may be the error itself is quoted.
pub(in crate::learn) fn as_article(entry: &Entry) -> String {
    let heading = entry.title.replace('`', "");
    if heading.contains(": ") {
        format!("    {}\n\n{}", heading.trim_matches('"'), entry.text)
    } else {
        entry.text.clone()
    }
}

/// Whether a text marks a fix, or its prose tells the reader what to do.
pub(super) fn gives_fix(text: &str) -> bool {
    let (mut prose, mut is_fenced) = (String::new(), false);
    for line in text.lines() {
        if is_fence(line) {
            is_fenced = !is_fenced;
        } else if line.trim().is_empty() {
            prose.push_str(". ");
        } else if !is_fenced && !line.starts_with("    ") && !line.starts_with('\t') {
            let is_new_sentence =
                line.starts_with(['-', '*', '#']) || Label::opening(line).is_some();
            prose.push_str(if is_new_sentence { ". " } else { " " });
            prose.push_str(&line.to_lowercase());
        }
    }
    prose.split(". ").any(is_advice)
}

fn is_advice(sentence: &str) -> bool {
    let sentence = sentence.trim();
    let is_advice = Label::opening(sentence) == Some(Label::Fix)
        || ADVICE.iter().any(|phrase| sentence.contains(phrase))
        || sentence.split([',', ';', ':']).any(is_imperative);
    // What is in backticks may be the error's own words.
    let mut own_words = sentence.split('`').step_by(2);
    is_advice && !own_words.any(|part| DENIALS.iter().any(|denial| part.contains(denial)))
}

fn is_imperative(clause: &str) -> bool {
    let words = clause.split_whitespace().map(|word| word.trim_matches(['-', '*', '_']));
    let mut words = words.filter(|word| !word.is_empty() && !CONNECTIVES.contains(word));
    words.next().is_some_and(|verb| IMPERATIVES.contains(&verb))
}
