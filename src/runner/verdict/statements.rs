//! Finds the lines in which a reviewer takes a stance, whatever Markdown surrounds them.

use super::phrases::{
    APPROVALS, CLOSING_APPROVALS, CONDITIONS, CONJUNCTIONS, DENIALS, LABELS, NEGATIONS, REFUSALS,
    REFUSING_PHRASES, RESERVATIONS, TERSE_APPROVALS, TERSE_REFUSALS,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stance {
    Approves,
    Refuses,
    /// A verdict line that says something else, or that approves on a condition.
    Undecided,
}

/// In the order in which they were taken.
pub(super) fn stances(text: &str) -> Vec<Stance> {
    let mut found = Vec::new();
    let (mut is_code, mut follows_heading) = (false, false);
    let mut lines = text.lines().map(str::trim).filter(|line| has_words_or_fence(line)).peekable();
    while let Some(line) = lines.next() {
        if line.starts_with("```") {
            is_code = !is_code;
            continue;
        }
        // An agent's transcript shows the diff that it read.
        if line.starts_with('+') {
            continue;
        }
        let clauses = clauses(line);
        let value = after_verdict_label(&clauses);
        let stance = match &value {
            Some(value) if value.is_empty() => None,
            Some(_) if is_condition(&clauses[0]) => Some(Stance::Undecided),
            Some(value) => Some(labelled(value).unwrap_or(Stance::Undecided)),
            None if follows_heading => labelled(&clauses),
            None if is_code => None,
            None => unlabelled(&clauses, lines.peek().is_none()),
        };
        match stance {
            Some(Stance::Approves) if line.ends_with('?') => found.push(Stance::Undecided),
            _ => found.extend(stance),
        }
        if !is_code && refuses_in_passing(&clauses) {
            found.push(Stance::Refuses);
        }
        follows_heading = value.is_some_and(|value| value.is_empty());
    }
    found
}

fn has_words_or_fence(line: &str) -> bool {
    line.starts_with("```") || line.contains(char::is_alphanumeric)
}

/// Each as its words in lower case, with one space between them.
fn clauses(line: &str) -> Vec<String> {
    let line = line.to_lowercase().replace(['\'', '’'], "").replace(" - ", ":");
    line.split([':', '=', '.', ',', ';', '!', '?', '(', ')', '|', '/', '—', '–'])
        .map(|clause| {
            let words = clause.split(|c: char| !c.is_alphanumeric());
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
        })
        .filter(|clause| !clause.is_empty())
        .collect()
}

/// What follows "Verdict:", "Final verdict:" or "My verdict is".
fn after_verdict_label(clauses: &[String]) -> Option<Vec<String>> {
    clauses.iter().enumerate().find_map(|(place, clause)| {
        let words: Vec<_> = clause.split(' ').collect();
        let label = words.iter().take(3).position(|word| *word == "verdict")?;
        let rest = &words[label + 1..];
        let rest = rest.strip_prefix(&["is"]).unwrap_or(rest).join(" ");
        // "The verdict module" is prose.
        if !rest.is_empty() && labelled(std::slice::from_ref(&rest)).is_none() && label > 0 {
            return None;
        }
        let value = [rest].into_iter().chain(clauses[place + 1..].iter().cloned());
        Some(value.filter(|clause| !clause.is_empty()).collect())
    })
}

fn labelled(value: &[String]) -> Option<Stance> {
    let (first, rest) = value.split_first()?;
    let is_refusal = |clause: &String| is_any(clause, REFUSALS) || is_any(clause, TERSE_REFUSALS);
    let word = without_remark(first);
    if [APPROVALS, CLOSING_APPROVALS, TERSE_APPROVALS].iter().any(|list| is_any(word, list)) {
        let is_hedged = rest.first().is_some_and(|next| is_condition(next) || is_refusal(next));
        return Some(if is_hedged { Stance::Undecided } else { Stance::Approves });
    }
    (is_refusal(first) || is_any(first, REFUSING_PHRASES)).then_some(Stance::Refuses)
}

fn unlabelled(clauses: &[String], is_last_line: bool) -> Option<Stance> {
    let (first, rest) = clauses.split_first()?;
    if LABELS.contains(&first.rsplit(' ').next()?) {
        let (first, rest) = rest.split_first()?;
        return opening(first, rest, is_last_line);
    }
    opening(first, rest, is_last_line)
}

fn opening(first: &str, rest: &[String], is_last_line: bool) -> Option<Stance> {
    let is_denied = rest.first().is_some_and(|next| is_any(next, DENIALS));
    if is_any(first, REFUSALS) {
        return (!is_denied).then_some(Stance::Refuses);
    }
    let closing = rest.last().map_or(first, String::as_str);
    let approves = is_any(without_remark(first), APPROVALS)
        || is_last_line && (is_any(closing, CLOSING_APPROVALS) || is_any(closing, APPROVALS));
    let is_hedged = is_denied
        || is_condition(first)
        || rest.iter().any(|clause| is_condition(clause) || starts_with_any(clause, RESERVATIONS));
    approves.then_some(if is_hedged { Stance::Undecided } else { Stance::Approves })
}

fn refuses_in_passing(clauses: &[String]) -> bool {
    clauses.iter().enumerate().any(|(place, clause)| {
        let padded = format!(" {clause} ");
        let is_denied = clauses.get(place + 1).is_some_and(|next| is_any(next, DENIALS));
        !is_denied
            && REFUSING_PHRASES.iter().any(|phrase| {
                padded.match_indices(phrase).any(|(start, _)| {
                    let (before, after) = (&padded[..start], &padded[start + phrase.len()..]);
                    before.ends_with(' ') && after.starts_with(' ') && !is_negated(before)
                })
            })
    })
}

/// "No reason to" negates what follows, and "no tests so" does not.
fn is_negated(before: &str) -> bool {
    let nearest = before.split_whitespace().rev().take(4);
    nearest.take_while(|word| !is_any(word, CONJUNCTIONS)).any(|word| is_any(word, NEGATIONS))
}

/// "Approve with nits" approves, and "approve with changes" does not.
fn without_remark(clause: &str) -> &str {
    const REMARKS: &[&str] = &["comments", "nit", "nits", "notes", "suggestions"];
    match clause.split_once(" with ") {
        Some((word, remark)) if remark.rsplit(' ').take(1).any(|w| is_any(w, REMARKS)) => word,
        _ => clause,
    }
}

fn is_condition(clause: &str) -> bool {
    starts_with_any(clause.strip_prefix("but ").unwrap_or(clause), CONDITIONS)
}

fn starts_with_any(clause: &str, words: &[&str]) -> bool {
    clause.split(' ').next().is_some_and(|word| is_any(word, words))
}

fn is_any(clause: &str, list: &[&str]) -> bool {
    list.contains(&clause)
}
