//! Reads a log of any size, and keeps its complaints.

use std::collections::VecDeque;
use std::io::{self, Read};

use super::Signature;
use super::line::{Complaint, is_remark, might_complain};
use crate::text::without_colour;

/// A cause is reported first, unless the log was full of trouble long before the end.
const FIRST_KEPT: usize = 24;
const LAST_KEPT: usize = 40;
/// The last complaints are picked from this many lines that look like one.
const TAIL_LINES: usize = 400;
/// Of a longer line, the two ends are read.
const MAX_LINE_BYTES: usize = 1000;
/// The lines around a complaint often name what it is about.
const LINES_BEFORE: usize = 2;
const LINES_AFTER: usize = 5;

/// What a failed command complained of.
#[derive(Clone, Debug, Default)]
pub struct ErrorOutput {
    pub(super) reports: Vec<Report>,
}

#[derive(Clone, Debug)]
pub(super) struct Report {
    pub complaint: Complaint,
    pub line: String,
    pub surroundings: String,
}

impl Report {
    fn signature(&self) -> Signature {
        let stems: Vec<_> = self.complaint.terms.iter().map(|term| term.stem.as_str()).collect();
        Signature(xxhash_rust::xxh3::xxh3_64(stems.join(" ").as_bytes()))
    }
}

impl ErrorOutput {
    /// Reads raw output to its end, in memory that does not grow with its size.
    pub fn read(mut output: impl Read) -> io::Result<Self> {
        let mut reader = Reader::default();
        let mut pending = Vec::new();
        loop {
            let ended = output.by_ref().take(64 << 10).read_to_end(&mut pending)? == 0;
            pending.extend(ended.then_some(b'\n'));
            let mut start = 0;
            // A progress bar redraws its line with carriage returns.
            for end in memchr::memchr2_iter(b'\n', b'\r', &pending) {
                reader.add(&pending[start..end]);
                start = end + 1;
            }
            pending.drain(..start);
            if pending.len() > 2 * MAX_LINE_BYTES {
                pending.drain(MAX_LINE_BYTES..pending.len() - MAX_LINE_BYTES);
            }
            if ended {
                return Ok(reader.finish());
            }
        }
    }

    /// Reads the output of a command that is known to have exited with an error.
    pub fn of_failed_command(output: &str) -> Self {
        Self::from(output)
    }

    /// Whether the output alone shows that its command failed.
    pub fn reports_failure(&self) -> bool {
        !self.is_silent()
    }

    /// The one line that names the failure best.
    pub fn headline(&self) -> Option<&str> {
        self.complaints().next()
    }

    /// The few lines that say what went wrong, in order.
    pub fn key_lines(&self) -> Vec<&str> {
        self.complaints().take(5).collect()
    }

    /// The name of the headline's failure.
    pub(crate) fn signature(&self) -> Option<Signature> {
        self.reports.first().map(Report::signature)
    }

    /// Whether the output has the line that gave this signature, as its headline or not.
    pub(crate) fn shows(&self, signature: Signature) -> bool {
        self.reports.iter().any(|report| report.signature() == signature)
    }

    /// Whether nothing in the output reports a failure that an article could explain.
    pub fn is_silent(&self) -> bool {
        self.reports.is_empty()
    }

    /// The lines that report the failure, in order.
    pub fn complaints(&self) -> impl Iterator<Item = &str> {
        self.reports.iter().map(|report| report.line.as_str())
    }
}

impl From<&str> for ErrorOutput {
    fn from(output: &str) -> Self {
        // Reading from memory cannot fail.
        Self::read(output.as_bytes()).unwrap_or_default()
    }
}

#[derive(Default)]
struct Reader {
    reports: Vec<Report>,
    recent: VecDeque<String>,
    /// How many more lines belong to the last report.
    following: usize,
    /// The last lines that may be complaints, each with its surroundings, once `reports` is full.
    tail: VecDeque<(String, String)>,
    /// Stands in if no line has the words of a complaint.
    last_remark: String,
    /// Hashes of recent lines without their digits, and room to make one.
    shapes: foldhash::HashSet<u64>,
    shape: Vec<u8>,
}

impl Reader {
    fn add(&mut self, bytes: &[u8]) {
        if bytes.len() > 2 * MAX_LINE_BYTES {
            self.add(&bytes[..MAX_LINE_BYTES]);
            return self.add(&bytes[bytes.len() - MAX_LINE_BYTES..]);
        }
        if bytes.trim_ascii().is_empty() {
            return;
        }
        let mut line = if self.recent.len() > LINES_BEFORE {
            self.recent.pop_front().unwrap_or_default()
        } else {
            String::new()
        };
        line.clear();
        line.push_str(&without_colour(&String::from_utf8_lossy(bytes)));

        let last = self
            .tail
            .back_mut()
            .map(|(_, around)| around)
            .or(self.reports.last_mut().map(|report| &mut report.surroundings));
        if let Some(surroundings) = last.filter(|_| self.following > 0) {
            self.following -= 1;
            surroundings.extend([line.as_str(), "\n"]);
        }
        if self.is_new(&line) {
            self.examine(&line);
        }
        self.recent.push_back(line);
    }

    /// Huge logs are mostly a few lines, repeated with other numbers.
    fn is_new(&mut self, line: &str) -> bool {
        if self.shapes.len() >= TAIL_LINES / 2 {
            self.shapes.clear();
        }
        self.shape.clear();
        self.shape.extend(line.bytes().filter(|byte| !byte.is_ascii_digit()));
        self.shapes.insert(xxhash_rust::xxh3::xxh3_64(&self.shape))
    }

    fn examine(&mut self, line: &str) {
        if !might_complain(line) {
            if self.reports.is_empty() && is_remark(line) {
                line.clone_into(&mut self.last_remark);
            }
            return;
        }
        let before: String = self.recent.iter().flat_map(|line| [line.as_str(), "\n"]).collect();
        // Understanding a line is costly, and most of a long tail is dropped unread.
        if self.reports.len() >= FIRST_KEPT {
            if self.tail.len() >= TAIL_LINES {
                self.tail.pop_front();
            }
            self.tail.push_back((line.to_owned(), before));
            self.following = LINES_AFTER;
        } else if self.report(line, &before) {
            self.following = LINES_AFTER;
        }
    }

    /// Returns whether the line said anything new.
    fn report(&mut self, line: &str, surroundings: &str) -> bool {
        let known = self.reports.len();
        for complaint in Complaint::in_line(line) {
            if self.reports.iter().all(|report| report.complaint != complaint) {
                self.reports.push(Report {
                    complaint,
                    line: line.trim().to_owned(),
                    surroundings: surroundings.to_owned(),
                });
            }
        }
        self.reports.len() > known
    }

    fn finish(mut self) -> ErrorOutput {
        let first = self.reports.len();
        for (line, surroundings) in std::mem::take(&mut self.tail).into_iter().rev() {
            if self.reports.len() < first + LAST_KEPT {
                self.report(&line, &surroundings);
            }
        }
        self.reports[first..].reverse();
        if let Some(complaint) =
            Complaint::in_remark(&self.last_remark).filter(|_| self.reports.is_empty())
        {
            self.reports.push(Report {
                complaint,
                line: self.last_remark,
                surroundings: String::new(),
            });
        }
        ErrorOutput { reports: self.reports }
    }
}
