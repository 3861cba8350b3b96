//! Runs a command line under a time limit, and leaves none of its processes behind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use crate::git::REPOSITORY_VARIABLES;
use crate::text::without_colour;

/// Counts and causes come at the end, so of more output only this much is read.
const READ_BYTES: u64 = 16 << 20;
/// A command that writes more is in a loop, and would fill the disk.
const MAX_OUTPUT_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End {
    /// A signal counts as the shell would report it.
    Exited(i32),
    /// It ran out of time or output, or the user interrupted it.
    Stopped,
}

pub(super) struct Run {
    pub end: End,
    /// Standard output and error together, without colour.
    pub output: String,
}

pub(super) fn run(
    command_line: &str,
    directory: &Path,
    deadline: Instant,
    interrupted: &AtomicBool,
) -> io::Result<Run> {
    // A pipe would stay open for as long as any stray child lived.
    let mut log = tempfile::tempfile_in(directory.parent().unwrap_or(directory))?;
    let mut command = Command::new("sh");
    REPOSITORY_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
    command.args(["-c", command_line]).current_dir(directory).process_group(0);
    let mut child =
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?).spawn()?;
    let leader = Pid::from_child(&child);

    // The leader is not reaped before the kill, so that its group's id cannot be reused.
    let has_ended = || {
        waitid(
            WaitId::Pid(leader),
            WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT,
        )
        .map_or(true, |status| status.is_some())
    };
    let must_stop = |log: &File| {
        Instant::now() >= deadline
            || interrupted.load(Ordering::Relaxed)
            || log.metadata().is_ok_and(|found| found.len() > MAX_OUTPUT_BYTES)
    };
    while !has_ended() && !must_stop(&log) {
        std::thread::sleep(Duration::from_millis(5));
    }
    let ended_by_itself = has_ended();
    let _ = kill_process_group(leader, Signal::KILL);
    let status = child.wait()?;

    log.seek(SeekFrom::Start(log.metadata()?.len().saturating_sub(READ_BYTES)))?;
    let mut bytes = Vec::new();
    log.take(READ_BYTES).read_to_end(&mut bytes)?;
    let code = status.code().unwrap_or_else(|| {
        128 + std::os::unix::process::ExitStatusExt::signal(&status).unwrap_or(0)
    });
    Ok(Run {
        end: if ended_by_itself { End::Exited(code) } else { End::Stopped },
        output: without_colour(&String::from_utf8_lossy(&bytes)).into_owned(),
    })
}
