//! Tells the lines in which an article quotes the failure that its reader has just seen.

use crate::ErrorOutput;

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
    pub fn appear_in(&self, line: &str) -> bool {
        let line = words(line);
        self.0.iter().any(|complaint| holds(complaint, &line) || holds(&line, complaint))
    }
}

fn holds(whole: &str, part: &str) -> bool {
    whole == part || whole.contains(part) && part.split_whitespace().count() >= MIN_SHARED_WORDS
}

/// With a space at each end. Paths and numbers differ from one run to the next, so all are alike.
fn words(line: &str) -> String {
    let mut words = String::from(" ");
    for word in line.split_whitespace() {
        let varies = word.contains(|c: char| c == '/' || c.is_ascii_digit());
        words.extend([if varies { "#" } else { word }, " "]);
    }
    words
}
