//! The lines of an output, each with the role that its neighbours give it.

use std::ops::Range;
use std::sync::OnceLock;

use super::margin::without_margin;
use super::message::Message;
use super::role::{Role, has_speaker, label, role};
use super::test_run::{TestNews, test_news};
use super::vocabulary::is_system_complaint;

/// Mocha gives each enclosing suite a line, before the name of the test.
const MAX_TITLE_LINES: usize = 6;

#[derive(Clone, Debug)]
pub(super) struct Line {
    /// Trimmed, with its margin.
    pub text: String,
    body: Range<usize>,
    pub role: Role,
    /// The failed test under which it stands.
    pub test: Option<Test>,
    /// It is the exception at the end of a Python traceback.
    pub ends_traceback: bool,
    /// It says that something failed, and leaves the reason to the next line, as a panic does.
    pub is_introduction: bool,
    /// Nothing but a failure would print it like this.
    pub proves_failure: bool,
    /// Most lines are never compared, so this is worked out on demand.
    message: OnceLock<Message>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Test {
    pub name: smol_str::SmolStr,
    /// The lines that name it.
    pub lines: Range<usize>,
}

impl Line {
    pub fn body(&self) -> &str {
        &self.text[self.body.clone()]
    }

    pub fn message(&self) -> &Message {
        self.message.get_or_init(|| Message::new(self.body()))
    }

    pub fn is_telling(&self) -> bool {
        self.role >= Role::Warning
    }
}

pub(super) fn read_lines(raw: &[impl AsRef<str>]) -> Vec<Line> {
    let mut reader = Reader::default();
    for line in raw {
        reader.add(line.as_ref());
    }
    reader.finish()
}

#[derive(Default)]
struct Reader {
    lines: Vec<Line>,
    test: Option<Test>,
    /// The indentation of the traceback that is being read.
    traceback: Option<usize>,
    is_fenced: bool,
    follows_flag: bool,
    /// Where the present test run began, and the runs that ended well.
    run_start: Option<usize>,
    green_runs: Vec<Range<usize>>,
    is_red: bool,
}

impl Reader {
    fn add(&mut self, raw: &str) {
        let text = raw.trim();
        let mut body = without_margin(raw);
        // pytest indents all of an error alike, so only the lines after its first are its rest.
        body.is_indented &= !body.is_flagged || self.follows_flag;
        self.follows_flag = body.is_flagged;
        let news = test_news(body.text).filter(|_| !body.is_flagged);
        if let Some(TestNews::Failed { message: Some(message), .. }) = news {
            body.text = message;
            body.is_flagged = true;
        }
        let start = offset(text, body.text);
        let mut line = Line {
            text: text.to_owned(),
            body: start..start + body.text.len(),
            role: Role::Noise,
            test: None,
            ends_traceback: false,
            is_introduction: body.text.starts_with("thread '") && text.ends_with(':'),
            proves_failure: false,
            message: OnceLock::new(),
        };
        self.is_fenced ^= text.starts_with("```");
        let is_quoted =
            self.is_fenced || raw.starts_with("# ") || body.is_indented && !body.is_flagged;
        match news {
            Some(news) if !body.is_flagged => {
                line.role = self.follow(news);
                line.proves_failure = news == TestNews::Red && !self.is_fenced;
            }
            _ => {
                if let Some(news) = news {
                    self.follow(news);
                }
                let label = label(body.text);
                line.role = role(&body, label);
                let is_spoken = body.has_speaker || has_speaker(body.text);
                let is_marked = body.is_flagged
                    || label == Some(Role::Error)
                    || is_spoken && is_system_complaint(body.text)
                    || is_spoken && body.text.contains("*** ") && !body.text.ends_with("(ignored)");
                if body.has_speaker && is_warning_class(body.text) {
                    line.role = Role::Warning;
                }
                line.proves_failure = is_marked && !is_quoted && line.role != Role::Warning;
                line.is_introduction |=
                    is_marked && line.role == Role::Outcome && text.ends_with(':');
                self.place(&mut line, offset(raw, body.text), is_quoted);
            }
        }
        line.test = self.test.clone();
        self.lines.push(line);
    }

    /// Returns the role of the line that brought the news.
    fn follow(&mut self, news: TestNews<'_>) -> Role {
        let at = self.lines.len();
        self.test = None;
        match news {
            TestNews::Running => {
                self.run_start.get_or_insert(at);
                Role::Noise
            }
            TestNews::Failed { test, .. } => {
                self.test = Some(Test { name: test.into(), lines: at..at + 1 });
                Role::Outcome
            }
            TestNews::Green => {
                self.green_runs.extend(self.run_start.take().map(|start| start..at));
                Role::Success
            }
            TestNews::Red => {
                self.is_red = true;
                Role::Noise
            }
        }
    }

    /// Corrects the role of a line that belongs to a traceback, an introduction or a test's title.
    fn place(&mut self, line: &mut Line, indent: usize, is_quoted: bool) {
        if line.body().starts_with("Traceback (most recent") {
            self.traceback = Some(indent);
            line.proves_failure = !is_quoted;
        } else if let Some(outer) = self.traceback {
            let is_exception = line.role == Role::Error && label(line.body()).is_some();
            if indent > outer && !is_exception || line.body().starts_with("File \"") {
                line.role = Role::Noise;
                line.proves_failure = false;
            } else if is_exception || names_exception(line.body()) {
                line.ends_traceback = line.role > Role::Success;
                line.role = if line.ends_traceback { Role::Error } else { Role::Noise };
                self.traceback = None;
            }
        } else if self.lines.last().is_some_and(|last| last.is_introduction)
            && line.role > Role::Noise
        {
            line.role = Role::Error;
            line.proves_failure = !is_quoted;
        } else if line.role < Role::Error && line.text.ends_with(':') {
            self.finish_title(line);
        }
    }

    fn finish_title(&mut self, last: &mut Line) {
        let at = self.lines.len();
        let Some(test) = &mut self.test else { return };
        let title = &mut self.lines[test.lines.start..];
        let is_open = title[0].body().starts_with(|c: char| c.is_ascii_digit())
            && title.iter().all(|line| line.role < Role::Error && !line.text.ends_with(':'));
        if !is_open || title.len() >= MAX_TITLE_LINES {
            return;
        }
        let mut name = test.name.to_string();
        for line in title[1..].iter_mut().chain([last]) {
            name.extend([" ", line.body()]);
            line.role = Role::Noise;
        }
        *test = Test { name: name.into(), lines: test.lines.start..at + 1 };
    }

    /// What a test prints on its way to passing is no failure.
    fn finish(mut self) -> Vec<Line> {
        if !self.is_red {
            for at in self.green_runs.into_iter().flatten() {
                self.lines[at].role = Role::Noise;
                self.lines[at].proves_failure = false;
            }
        }
        // What looks like context is the message after all, if it is the last word and nothing
        // else went wrong or well.
        let is_quiet = self.lines.iter().all(|line| matches!(line.role, Role::Noise | Role::Plain));
        if let Some(last) = self.lines.last_mut()
            && is_quiet
            && last.role == Role::Noise
            && last.message().weight() > 2
        {
            last.role = Role::Warning;
        }
        self.lines
    }
}

/// `KeyboardInterrupt` or `Gone: the shop`, and not the rest of a frame that was wrapped.
fn names_exception(text: &str) -> bool {
    let class = text.split(':').next().unwrap_or(text);
    !class.contains([' ', '('])
        && class.rsplit('.').next().is_some_and(|name| name.starts_with(char::is_uppercase))
}

fn is_warning_class(text: &str) -> bool {
    text.split_once(": ").is_some_and(|(class, _)| class.ends_with("Warning"))
}

/// Where a part of `whole` begins. An empty part may lie outside it.
fn offset(whole: &str, part: &str) -> usize {
    if part.is_empty() { 0 } else { part.as_ptr() as usize - whole.as_ptr() as usize }
}
