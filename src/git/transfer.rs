//! Runs git against another machine, which may never answer.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::GitError;

/// Pushes the commit `$WORK` to origin's `$BRANCH`, and never forces. It is a script, so that its
/// caller can hold the repository's hooks to a time limit.
pub(crate) const PUSH_SCRIPT: &str =
    r#"git push --no-follow-tags --no-recurse-submodules origin "$WORK:refs/heads/$BRANCH""#;

/// The environment for when nobody is there to give a password. git skips an askpass program whose
/// name is empty. ssh is made to ask one that fails, which keeps it off the terminal. The last is
/// for Git Credential Manager.
pub(crate) const NO_PROMPTS: [(&str, &str); 5] = [
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("GCM_INTERACTIVE", "never"),
];

const TICK: Duration = Duration::from_millis(100);

/// Told what a long transfer is doing, in a few words.
type Report = Arc<dyn Fn(&str) + Send + Sync>;

/// How git may come by a password that no credential helper has.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Prompts {
    #[default]
    Never,
    /// From the program that `GIT_ASKPASS` or the like names, which may open a window.
    ByProgram,
    /// From that, or on the terminal.
    OnTerminal,
}

#[derive(Clone, Default)]
pub(crate) struct TransferOptions {
    pub prompts: Prompts,
    pub report: Option<Report>,
}

impl TransferOptions {
    /// A transfer that reports progress may take as long as it needs.
    fn longest_silence(&self) -> Duration {
        Duration::from_secs(if self.prompts == Prompts::OnTerminal { 60 } else { 10 })
    }

    pub fn tell(&self, text: &str) {
        if let Some(report) = &self.report {
            report(text);
        }
    }

    fn limit_prompts(&self, command: &mut Command) {
        if self.prompts != Prompts::OnTerminal {
            command.env("GIT_TERMINAL_PROMPT", "0").process_group(0);
        }
        if self.prompts == Prompts::Never {
            command.envs(NO_PROMPTS);
        }
    }
}

pub(crate) enum Transfer {
    Done {
        output: String,
    },
    Failed {
        cause: String,
    },
    /// It was stopped for its silence, so a push may still arrive.
    Stalled {
        cause: String,
    },
}

/// A fetch or push must have `--progress`.
pub(crate) fn transfer(
    mut command: Command,
    options: &TransferOptions,
) -> Result<Transfer, GitError> {
    // A pipe would stay open for as long as ssh kept its connection for later use.
    let (output, messages) = (capture_file()?, capture_file()?);
    options.limit_prompts(&mut command);
    // Some of git's messages are told apart by their English words.
    command.env("LC_ALL", "C");
    Ok(supervise(command, output, messages, options)?)
}

fn capture_file() -> io::Result<File> {
    tempfile::tempfile().map_err(|error| {
        let directory = tempfile::env::temp_dir();
        io::Error::new(
            error.kind(),
            format!("its messages cannot be kept in {directory:?}: {error}"),
        )
    })
}

fn supervise(
    mut command: Command,
    output: File,
    messages: File,
    options: &TransferOptions,
) -> io::Result<Transfer> {
    let mut child = command.stdout(output.try_clone()?).stderr(messages.try_clone()?).spawn()?;
    let id = Pid::from_child(&child);
    let (ended, awaited) = mpsc::channel();
    std::thread::Builder::new().spawn(move || ended.send(child.wait()))?;

    let mut heard = 0;
    let mut last_heard = Instant::now();
    let status = loop {
        if let Ok(status) = awaited.recv_timeout(TICK) {
            break status?;
        }
        let mut news = [0; 4096];
        let len = messages.read_at(&mut news, heard)?;
        if len > 0 {
            heard += len as u64;
            last_heard = Instant::now();
            let news = String::from_utf8_lossy(&news[..len]);
            if let Some(progress) = news.rsplit(['\r', '\n']).find(|line| line.contains('%')) {
                options.tell(progress);
            }
        } else if last_heard.elapsed() > options.longest_silence() {
            // git removes its lock files on this signal.
            let _ =
                kill_process_group(id, Signal::TERM).or_else(|_| kill_process(id, Signal::TERM));
            let cause =
                format!("there was no answer for {} s", options.longest_silence().as_secs());
            return Ok(Transfer::Stalled { cause });
        }
    };
    Ok(if status.success() {
        Transfer::Done { output: text_of(output)? }
    } else {
        Transfer::Failed { cause: complaint(&text_of(messages)?) }
    })
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(16 << 20).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The end of what git said, less its progress and its advice, which is about a checkout. A host's
/// banner comes first, and the reason last.
fn complaint(messages: &str) -> String {
    const MOST_LINES: usize = 12;
    const NOISE: [&str; 8] = [
        "hint:",
        "To ",
        "Total ",
        "remote: Total ",
        "Delta ",
        "Please make sure",
        "and the repository",
        "error: failed to push",
    ];
    let is_noise = |line: &str| {
        !line.trim_start_matches("remote:").contains(char::is_alphanumeric)
            || line.contains('\r')
            || line.ends_with("done.")
            || NOISE.iter().any(|start| line.starts_with(start))
    };
    let lines = messages.lines().map(str::trim).filter(|line| !is_noise(line));
    let lines: Vec<_> = lines.map(|line| line.trim_start_matches("fatal: ")).collect();
    lines[lines.len().saturating_sub(MOST_LINES)..].join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_banner_does_not_crowd_out_the_reason() {
        let banner = "*****\nAuthorised use only.\n".repeat(30);
        let said = complaint(&format!("{banner}git@host: Permission denied (publickey).\n"));
        assert!(said.ends_with("only.; git@host: Permission denied (publickey)."), "{said}");
    }
}
