//! What a command line is for: to look at something, to edit a file, or to do work.

use serde::{Deserialize, Serialize};

use super::programs;
use super::shell::{Operator, Script, SimpleCommand};

/// A job is known by its first words, which bounds what is stored.
const MAX_JOB_WORDS: usize = 16;

pub struct CommandLine {
    calls: Vec<Call>,
    /// Its text, without comments and here-documents.
    pub outline: String,
}

/// One program with its arguments.
struct Call {
    /// The file name alone. It is empty if the command only sets variables.
    program: String,
    arguments: Vec<String>,
    spelling: Spelling,
    written: Vec<String>,
    followed_by: Operator,
}

/// What a call does, whatever its options and however its program was launched. `pytest -x a.py`
/// and `python3 -m pytest a.py` are one job. It holds hashes of the words, so no secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job(Vec<u32>);

/// How exactly a job was called, as hashes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spelling {
    words: u32,
    /// `None` if it sets no variable.
    pub variables: Option<u32>,
}

impl Job {
    /// Whether one is the other with more operands, as one test is to its suite.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0) || other.0.starts_with(&self.0)
    }
}

impl CommandLine {
    pub fn parse(text: &str) -> Self {
        let Script { commands, outline } = Script::parse(text);
        Self { calls: commands.into_iter().map(Call::of).collect(), outline }
    }

    fn work(&self) -> impl DoubleEndedIterator<Item = &Call> {
        self.calls.iter().filter(|call| call.is_work())
    }

    /// Whether it does more than look at files and edit them.
    pub fn does_work(&self) -> bool {
        self.work().next().is_some()
    }

    /// The last of its work, which the rest usually prepares.
    pub fn job(&self) -> Option<(Job, Spelling)> {
        self.work().next_back().map(|call| (call.job(), call.spelling))
    }

    /// `None` if it does not run that job.
    pub fn spelling_of(&self, job: &Job) -> Option<Spelling> {
        Some(self.work().find(|call| call.job() == *job)?.spelling)
    }

    /// Whether it does work other than trying `job` or a part of it again, or a script of the
    /// agent's own.
    pub fn does_more_than(&self, job: &Job) -> bool {
        self.work().any(|call| !call.job().overlaps(job) && !call.is_inline_script())
    }

    /// Whether, apart from `job`, it changes what is installed, set or running.
    pub fn sets_up_more_than(&self, job: &Job) -> bool {
        self.work().any(|call| call.job() != *job && call.is_setup())
    }

    pub fn edited_files(&self) -> impl Iterator<Item = &str> {
        self.calls.iter().flat_map(Call::edited_files)
    }

    /// Whether some of its work could fail while the line exits with 0, as in `make | tail`.
    pub fn hides_exit_code(&self) -> bool {
        let mut is_replaced = false;
        for call in self.calls.iter().rev().skip(1) {
            is_replaced |= call.followed_by == Operator::Sequence;
            if call.is_work() && (is_replaced || call.followed_by == Operator::Pipe) {
                return true;
            }
        }
        false
    }

    /// A log holds the failure of an earlier command.
    pub fn shows_log(&self) -> bool {
        let mut files = self.calls.iter().filter_map(|call| call.arguments.last());
        files.any(|file| file.ends_with(".log") && file != "console.log")
    }

    /// Whether a line of output is the complaint of one of its programs, or the shell's about one.
    pub fn is_own_complaint(&self, line: &str) -> bool {
        let speakers: Vec<_> = line.split(": ").take(3).collect();
        let is_shell = |speaker: &str| speaker.ends_with("sh") && !speaker.contains(' ');
        let [first, later @ ..] = &speakers[..] else { return false };
        !later.is_empty()
            && self.calls.iter().any(|call| {
                *first == call.program
                    || is_shell(first) && later.contains(&call.program.as_str())
                    || call.program == "git" && *first == "fatal"
            })
    }

    /// The sentences among its arguments, such as a commit message, which its output may repeat.
    pub fn sentences(&self) -> impl Iterator<Item = &str> {
        let lines = self.calls.iter().flat_map(|call| &call.arguments).flat_map(|it| it.lines());
        lines.map(str::trim).filter(|line| line.split(' ').count() > 2)
    }
}

impl Call {
    fn of(SimpleCommand { words, written, followed_by }: SimpleCommand) -> Self {
        // The last two kinds are a preamble's options and values, as in `timeout -k 5 60`.
        let is_preamble = |word: &String| {
            programs::is_preamble(word)
                || word.contains('=')
                || word.starts_with(|first: char| first == '-' || first.is_ascii_digit())
        };
        let preamble = words.iter().take_while(|word| is_preamble(word));
        let variables: String = preamble.filter(|word| word.contains('=')).cloned().collect();
        let spelling = Spelling {
            words: hash(&words.join(" ")),
            variables: (!variables.is_empty()).then(|| hash(&variables)),
        };
        let mut words: Vec<_> = words.into_iter().skip_while(is_preamble).collect();
        if let [_, launching, launched, ..] = &words[..]
            && programs::is_launching_word(launching)
            && !launched.starts_with('-')
        {
            words.drain(..2);
        }
        let path = if words.is_empty() { String::new() } else { words.remove(0) };
        let program = match path.rsplit('/').next().unwrap_or_default() {
            "." => "source",
            name => name,
        };
        Self { program: program.to_owned(), arguments: words, spelling, written, followed_by }
    }

    /// Its arguments that are not options.
    fn operands(&self) -> impl Iterator<Item = &str> {
        let mut is_value = false;
        self.arguments.iter().map(String::as_str).filter(move |argument| {
            let is_operand = !is_value && !argument.starts_with('-');
            is_value = self.program == "git" && matches!(*argument, "-C" | "-c");
            is_operand
        })
    }

    fn has_any(&self, options: &[&str]) -> bool {
        self.arguments.iter().any(|argument| options.contains(&argument.as_str()))
    }

    fn is_work(&self) -> bool {
        !self.program.is_empty()
            && !programs::is_viewer(&self.program, self.operands().next().unwrap_or_default())
            && !self.edits_operands()
    }

    fn is_inline_script(&self) -> bool {
        self.arguments.first().is_some_and(|first| matches!(first.as_str(), "-" | "-c" | "-e"))
    }

    fn is_setup(&self) -> bool {
        let mut words = std::iter::once(self.program.as_str()).chain(self.operands().take(2));
        let stages_files = self.program == "git" && self.operands().next() == Some("add");
        // An operand with a slash is a file to work on, and one with a space is a message.
        words.any(|word| !word.contains(['/', ' ']) && programs::names_setup(word)) && !stages_files
    }

    fn edits_operands(&self) -> bool {
        match self.program.as_str() {
            "sed" | "perl" => self.arguments.iter().any(|it| it.starts_with("-i") || it == "-pi"),
            other => matches!(other, "apply_patch" | "patch"),
        }
    }

    fn edited_files(&self) -> Vec<&str> {
        if self.edits_operands() {
            return vec![self.operands().last().unwrap_or_default()];
        }
        // What a working program prints is a log, and no edit.
        let files =
            self.written.iter().filter(|file| !self.is_work() && !file.starts_with("/dev/"));
        files.map(String::as_str).collect()
    }

    fn job(&self) -> Job {
        let program =
            self.program.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
        // Asking about a program is another job than running it.
        let question = self.has_any(&["--help", "--version", "--dry-run"]).then_some("?");
        let words = [program].into_iter().chain(question).chain(self.operands());
        Job(words.take(MAX_JOB_WORDS).map(hash).collect())
    }
}

fn hash(text: &str) -> u32 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(text: &str) -> Job {
        CommandLine::parse(text).job().unwrap().0
    }

    #[test]
    fn one_working_command_among_viewers_counts() {
        for viewing in [
            "cat notes.md",
            "cd src && /bin/grep -rn 'a|b; make' . 2>&1 | head",
            "LANG=C git --no-pager log -p",
            "db-task show A-1",
            "git -C . diff | head",
            "for f in *.md; do cat $f; done",
            "find . | xargs -0 grep -v console.log notes.md",
            "cat > build.sh <<EOF\nmake\nEOF",
        ] {
            assert!(!CommandLine::parse(viewing).does_work(), "{viewing}");
        }
        for working in ["make | tail", "cat a.py | python3", "git add .", "ls\nnpm test"] {
            assert!(CommandLine::parse(working).does_work(), "{working}");
        }
    }

    #[test]
    fn a_job_is_the_same_however_it_is_launched() {
        for same in [
            "cd app && pytest -x a.py 2>&1 | tail",
            "DEBUG=1 timeout 60 python3 -m pytest a.py",
            "uv run pytest a.py",
            "pip install six && .venv/bin/pytest a.py; git status",
        ] {
            assert_eq!(job(same), job("pytest a.py"), "{same}");
        }
        for other in ["pytest b.py", "pytest", "pip install pytest a.py", "pytest --help a.py"] {
            assert_ne!(job(other), job("pytest a.py"), "{other}");
        }
    }

    #[test]
    fn only_some_operators_hide_a_failure() {
        for hiding in
            ["make | tail", "make; echo $?", "make || true", "make && ls\nls", "v=$(make)"]
        {
            assert!(CommandLine::parse(hiding).hides_exit_code(), "{hiding}");
        }
        for honest in ["make", "make;\n", "cd a; make && ls | head", "echo y | make"] {
            assert!(!CommandLine::parse(honest).hides_exit_code(), "{honest}");
        }
    }
}
