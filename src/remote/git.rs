//! Runs git against another machine, which may never answer.

use std::io::{Read, Seek};
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::git::NoGit;

const TICK: Duration = Duration::from_millis(100);

/// Told what a long transfer is doing, in a few words.
type Report = Arc<dyn Fn(&str) + Send + Sync>;

/// Who is waiting.
#[derive(Clone, Default)]
pub(crate) struct Manner {
    /// Whether git may ask for a password.
    pub may_prompt: bool,
    pub report: Option<Report>,
}

impl Manner {
    /// A transfer that reports progress may take as long as it needs.
    fn longest_silence(&self) -> Duration {
        Duration::from_secs(if self.may_prompt { 60 } else { 10 })
    }

    pub fn tell(&self, text: &str) {
        self.report.iter().for_each(|report| report(text));
    }
}

pub(super) struct Failed {
    pub cause: String,
    pub is_stalled: bool,
}

/// `command` must have `--progress`.
pub(super) fn transfer(mut command: Command, manner: &Manner) -> Result<Result<(), Failed>, NoGit> {
    // A pipe would stay open for as long as ssh kept its connection for later use.
    let mut messages = tempfile::tempfile()?;
    if !manner.may_prompt {
        command.env("GIT_TERMINAL_PROMPT", "0").process_group(0);
    }
    let mut child = command.stdout(Stdio::null()).stderr(messages.try_clone()?).spawn()?;
    let (id, (ended, awaited)) = (Pid::from_child(&child), mpsc::channel());
    std::thread::Builder::new().spawn(move || ended.send(child.wait()))?;

    let (mut heard, mut last_heard) = (0, Instant::now());
    let status = loop {
        if let Ok(status) = awaited.recv_timeout(TICK) {
            break status?;
        }
        let mut news = [0; 4096];
        let len = messages.read_at(&mut news, heard)?;
        if len > 0 {
            (heard, last_heard) = (heard + len as u64, Instant::now());
            let news = String::from_utf8_lossy(&news[..len]);
            news.rsplit(['\r', '\n'])
                .find(|line| line.contains('%'))
                .into_iter()
                .for_each(|line| manner.tell(line));
        } else if last_heard.elapsed() > manner.longest_silence() {
            // git removes its lock files on this signal.
            let _ =
                kill_process_group(id, Signal::TERM).or_else(|_| kill_process(id, Signal::TERM));
            let cause = format!("there was no answer for {} s", manner.longest_silence().as_secs());
            return Ok(Err(Failed { cause, is_stalled: true }));
        }
    };
    if status.success() {
        return Ok(Ok(()));
    }
    let mut bytes = Vec::new();
    messages.rewind()?;
    messages.take(1 << 20).read_to_end(&mut bytes)?;
    Ok(Err(Failed { cause: complaint(&String::from_utf8_lossy(&bytes)), is_stalled: false }))
}

/// What git said, less its progress and its advice, which is about a checkout.
fn complaint(messages: &str) -> String {
    let is_noise = |line: &&str| {
        let starts = [
            "hint:",
            "To ",
            "Total ",
            "remote: Total ",
            "Delta ",
            "Please make sure",
            "and the repository",
            "error: failed to push",
        ];
        line.is_empty()
            || line.contains('\r')
            || line.ends_with("done.")
            || starts.iter().any(|start| line.starts_with(start))
    };
    let lines = messages.lines().map(str::trim).filter(|line| !is_noise(line));
    lines.map(|line| line.trim_start_matches("fatal: ")).take(4).collect::<Vec<_>>().join("; ")
}
