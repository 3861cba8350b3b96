//! Runs a command under a time limit, and leaves none of its processes behind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::git::REPOSITORY_VARIABLES;
use crate::secrets::redact;
use crate::text::without_colour;

/// Counts and causes come at the end, so of more output only this much is read.
const READ_BYTES: u64 = 16 << 20;
/// A command that writes more is in a loop, and would fill the disk.
const MAX_OUTPUT_BYTES: u64 = 1 << 30;
/// For a command that is told to stop, to end the processes that it has put in other groups.
pub(crate) const GRACE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// A signal counts as the shell would report it.
    Exited(i32),
    /// It ran out of time or output, or the user interrupted it.
    Stopped,
}

pub(crate) struct Run {
    pub end: End,
    /// Standard output and error together, without colour.
    pub output: String,
}

impl Run {
    /// Masked before it is cut, since half a key is no longer recognised as one.
    pub fn ending(&self, lines: usize, bytes: usize) -> String {
        let last = |text: &str, bytes: usize| {
            text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..].trim_end().to_owned()
        };
        let tail = last(&redact(&last(&self.output, 8 * bytes)), bytes);
        tail[tail.rmatch_indices('\n').nth(lines).map_or(0, |(at, _)| at + 1)..].to_owned()
    }
}

pub(crate) fn deadline_in(limit: Duration) -> Instant {
    Instant::now() + limit.min(Duration::from_secs(365 * 86_400))
}

/// Asks until there is an answer, or it must stop: often at first, and then less so.
pub(crate) fn poll<T>(
    mut ask: impl FnMut() -> io::Result<Option<T>>,
    must_stop: impl Fn() -> bool,
) -> io::Result<Option<T>> {
    let start = Instant::now();
    loop {
        match ask()? {
            None if !must_stop() => std::thread::sleep(
                (start.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(20)),
            ),
            answer => return Ok(answer),
        }
    }
}

/// With no input, unless it is given some.
pub(crate) fn shell(command_line: &str, directory: &Path) -> Command {
    named_shell("sh", command_line, directory)
}

/// The same with another shell than `sh`.
pub(crate) fn named_shell(program: &str, command_line: &str, directory: &Path) -> Command {
    let mut command = Command::new(program);
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    command.args(["-c", command_line]).current_dir(directory).stdin(Stdio::null());
    command
}

/// A process group that ends when this is dropped, and also if we are killed: its leader waits
/// for a pipe from us to close.
struct Group(Child);

impl Group {
    fn new() -> io::Result<Self> {
        let mut leader = shell("trap '' TERM; read -r _; kill -KILL 0", Path::new("/"));
        leader
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .map(Self)
    }

    fn signal(&self, signal: Signal) {
        let _ = kill_process_group(Pid::from_child(&self.0), signal);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        let _ = self.0.wait();
    }
}

/// Its output goes to `log`. A pipe would stay open for as long as any stray child lived.
pub(crate) fn run(
    mut command: Command,
    mut log: File,
    deadline: Instant,
    interrupted: &AtomicBool,
) -> io::Result<Run> {
    let group = Group::new()?;
    command.process_group(Pid::from_child(&group.0).as_raw_nonzero().get());
    let mut child = command.stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?;
    let status = poll(
        || child.try_wait(),
        || {
            Instant::now() >= deadline
                || interrupted.load(Ordering::Relaxed)
                || log.metadata().is_ok_and(|found| found.len() > MAX_OUTPUT_BYTES)
        },
    )?;
    if status.is_none() {
        group.signal(Signal::TERM);
        let told = Instant::now();
        poll(|| child.try_wait(), || told.elapsed() > GRACE)?;
    }
    drop(group);
    child.kill().and_then(|()| child.wait())?;

    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(READ_BYTES)))?;
    let mut bytes = Vec::new();
    log.take(READ_BYTES).read_to_end(&mut bytes)?;
    let code =
        status.map(|status| status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)));
    Ok(Run {
        end: code.map_or(End::Stopped, End::Exited),
        output: without_colour(&String::from_utf8_lossy(&bytes)).into_owned(),
    })
}
