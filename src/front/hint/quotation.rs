//! Tells the lines in which an article quotes the failure that its reader has just seen.

use foldhash::HashSet;

use super::passage::Passage;
use super::tone::is_cautious_in_log;
use crate::ErrorOutput;
use crate::text::{Label, frequencies, is_stop_word};

/// Fewer words than this are part of too many lines to count as a quotation of one.
const MIN_SHARED_WORDS: usize = 3;

/// The lines that report a failure, each as its [`words`].
pub struct Complaints(Vec<String>);

impl Complaints {
    pub fn of(output: &ErrorOutput) -> Self {
        Self(output.complaints().map(words).collect())
    }

    /// Whether a line says nothing that one of the complaints does not.
    pub fn cover(&self, line: &str) -> bool {
        let line = words(line);
        self.0.iter().any(|complaint| holds(complaint, &line))
    }

    /// Whether a line has one of the complaints, or the main part of one.
    fn appear_in(&self, line: &str) -> bool {
        let line = words(line);
        self.0.iter().any(|complaint| holds(complaint, &line) || holds(&line, complaint))
    }
}

/// Which failure an article quotes above its fix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoted {
    This,
    Another,
    None,
}

/// Takes the logs out of the passages above the `fix`: those that quote the failure, and one that
/// opens the article, even if this failure reads otherwise.
pub fn remove_quotations(
    passages: &mut [Passage<'_>],
    fix: Option<usize>,
    complaints: &Complaints,
) -> Quoted {
    let (mut quoted, count) = (Quoted::None, passages.len());
    for (place, passage) in passages[..fix.unwrap_or(count)].iter_mut().enumerate() {
        match passage.code.iter().rposition(|line| complaints.appear_in(line)) {
            // Where nothing else follows, the commands that helped may share the block.
            Some(last) if place + 1 == count => {
                quoted = Quoted::This;
                let rest = passage.code.split_off(last + 1);
                passage.code.retain(|line| is_warning(line, complaints));
                passage.code.extend(rest);
            }
            Some(last) => {
                quoted = Quoted::This;
                passage.code = without_logs(&passage.code, last + 1, complaints);
                if passage.label == Some(Label::Symptom) && passage.is_heading() {
                    passage.prose.clear();
                }
            }
            None => {
                if passage.prose.iter().any(|line| complaints.appear_in(line)) {
                    quoted = Quoted::This;
                } else if quoted == Quoted::None && is_log(&passage.code) {
                    quoted = Quoted::Another;
                }
                if place == 0 && fix.is_some() {
                    passage.code = without_logs(&passage.code, 0, complaints);
                }
            }
        }
    }
    quoted
}

/// Of a block that is a log, or that starts within the first `quoted` lines, only warnings stay.
fn without_logs<'a>(code: &[&'a str], quoted: usize, complaints: &Complaints) -> Vec<&'a str> {
    let (mut kept, mut start) = (Vec::new(), 0);
    for block in code.split(|line| line.is_empty()) {
        if start < quoted || is_log(block) {
            kept.extend(block.iter().filter(|line| is_warning(line, complaints)));
        } else {
            kept.extend(block);
        }
        start += block.len() + 1;
    }
    kept
}

fn is_warning(line: &str, complaints: &Complaints) -> bool {
    is_cautious_in_log(line) && !complaints.appear_in(line)
}

/// The first line of a body that quotes one line of an output.
pub fn quoted_line<'a>(body: &'a str, failure: &str) -> Option<&'a str> {
    let complaint = Complaints(vec![words(failure)]);
    body.lines().map(str::trim).find(|line| complaint.cover(line))
}

fn is_log(code: &[&str]) -> bool {
    let lines: Vec<_> = code.iter().copied().filter(|line| !is_cautious_in_log(line)).collect();
    !lines.is_empty() && ErrorOutput::from(lines.join("\n").as_str()).complaints().next().is_some()
}

/// Whether a passage only leads up to a quotation, or retells the failure or the subject.
pub fn tells_symptom(passage: &Passage<'_>, subject: &str, complaints: &Complaints) -> bool {
    let stems = |text: &str| -> HashSet<String> {
        frequencies("", text).into_keys().filter(|stem| !is_stop_word(stem)).collect()
    };
    let prose = passage.prose.join(" ");
    let known = stems(&format!("{subject} {}", complaints.0.concat()));
    prose.ends_with(':') && (passage.code.is_empty() || is_log(&passage.code))
        || stems(&prose).intersection(&known).count() >= MIN_SHARED_WORDS
}

fn holds(whole: &str, part: &str) -> bool {
    whole == part || whole.contains(part) && part.split_whitespace().count() >= MIN_SHARED_WORDS
}

/// With a space at each end. Paths and numbers differ from one run to the next, so all are alike.
fn words(line: &str) -> String {
    let mut words = String::from(" ");
    for word in line.trim_matches(['>', '`', '.', ' ']).split_whitespace() {
        let word = word.trim_end_matches(['.', ',']).trim_matches('`');
        let varies = word.contains(|c: char| c == '/' || c.is_ascii_digit());
        words.extend([if varies { "#" } else { word }, " "]);
    }
    words
}
