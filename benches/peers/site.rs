//! A scratch home with a git checkout, and a stopwatch for commands run inside it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use tempfile::TempDir;

use crate::Result;

pub const FOLDER: &str = "projects/example.org-team-app/boards/general";

pub struct Site {
    home: TempDir,
}

impl Site {
    pub fn new() -> Result<Self> {
        let site = Self { home: TempDir::new_in(env!("CARGO_TARGET_TMPDIR"))? };
        site.sh("git init -q . && git remote add origin git@example.org:team/app.git")?;
        Ok(site)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn deliver(
        &self,
        folder: &str,
        mails: impl IntoIterator<Item = Result<Vec<u8>>>,
    ) -> Result<()> {
        let board = self.path("root").join(folder);
        ["new", "cur", "tmp"].iter().try_for_each(|name| fs::create_dir_all(board.join(name)))?;
        for (number, mail) in mails.into_iter().enumerate() {
            fs::write(
                board.join(format!("new/{}.M{number}P4242.build-host", 1_700_000_000 + number)),
                mail?,
            )?;
        }
        Ok(())
    }

    pub fn command(&self, program: &str) -> Command {
        let ours = Path::new(env!("CARGO_BIN_EXE_db-search")).with_file_name("");
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.home).envs([("LANG", "C.UTF-8"), ("USER", "bench")]);
        command.env(
            "PATH",
            format!("{}:{}", ours.display(), std::env::var("PATH").unwrap_or_default()),
        );
        let places = [
            ("HOME", ""),
            ("DEV_BOARD_ROOT", "root"),
            ("DEV_BOARD_INDEX_DIR", "index"),
            ("NOTMUCH_CONFIG", "notmuch/notmuch-config"),
        ];
        command.envs(places.map(|(variable, name)| (variable, self.path(name))));
        command
    }

    pub fn sh(&self, script: &str) -> Result<String> {
        output(self.command("sh").args(["-ec", script]))
    }

    pub fn megabytes(&self, directory: &str) -> Result<f64> {
        Ok(self.sh(&format!("du -sk {directory} | cut -f1"))?.trim().parse::<f64>()? * 1024.0 / 1e6)
    }

    /// Milliseconds: the mean over `commands` of each one's mean. `options` are hyperfine's.
    pub fn time(&self, commands: &[String], options: &[&str]) -> Result<f64> {
        let report = self.path("times.json");
        output(
            self.command("hyperfine")
                .args(["--shell=none", "--export-json"])
                .arg(&report)
                .args(options)
                .args(commands),
        )?;
        let report: serde_json::Value = serde_json::from_slice(&fs::read(report)?)?;
        let means = (0..commands.len()).map(|index| report["results"][index]["mean"].as_f64());
        Ok(1000.0 * means.sum::<Option<f64>>().ok_or("hyperfine gave no mean")?
            / commands.len() as f64)
    }
}

/// Milliseconds, for what hyperfine cannot run. The first of the runs only warms the caches.
pub fn mean_of(runs: usize, mut job: impl FnMut(usize) -> Result<()>) -> Result<f64> {
    job(0)?;
    let start = Instant::now();
    (1..=runs).try_for_each(job)?;
    Ok(start.elapsed().as_secs_f64() * 1000.0 / runs as f64)
}

fn output(command: &mut Command) -> Result<String> {
    let done = command
        .output()
        .map_err(|error| format!("cannot run {:?}: {error}", command.get_program()))?;
    if !done.status.success() {
        return Err(format!(
            "{:?} failed: {}",
            command.get_args(),
            String::from_utf8_lossy(&done.stderr)
        )
        .into());
    }
    Ok(String::from_utf8(done.stdout)?)
}
