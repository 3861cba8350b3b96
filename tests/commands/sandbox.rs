//! A private home and archive, with a cleared environment.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::LazyLock;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// The one copy of the real model, which the first test that needs it downloads into `target`.
static SHARED_MODEL: LazyLock<PathBuf> = LazyLock::new(|| {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("model-cache");
    let is_for_the_network = |name: &str| {
        name.starts_with("HF_") || name.starts_with("SSL_") || name.ends_with("_PROXY")
    };
    let sandbox = Sandbox::new();
    let mut install = sandbox.command("dev-board");
    install.args(["model", "install"]).env("XDG_CACHE_HOME", &cache).env_remove("HF_HUB_OFFLINE");
    install.envs(
        std::env::vars_os()
            .filter(|(name, _)| is_for_the_network(&name.to_string_lossy().to_uppercase())),
    );
    sandbox.run(&mut install).ok();
    cache.join("dev-board-model")
});

/// The real model's files, in a folder that is laid out as on the hub.
pub fn published_model() -> PathBuf {
    SHARED_MODEL.join("published")
}

pub struct Sandbox {
    _directory: TempDir,
    pub home: PathBuf,
}

/// What a command did. It displays as a transcript, with the home directory as `~`.
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    home: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let directory = TempDir::new().unwrap();
        Self { home: directory.path().canonicalize().unwrap(), _directory: directory }
    }

    /// Gives it the real model. No command runs for this, so nothing is embedded yet.
    pub fn with_model(self) -> Self {
        fs::create_dir_all(self.model_directory()).unwrap();
        for entry in fs::read_dir(&*SHARED_MODEL).unwrap().map(Result::unwrap) {
            if entry.path().is_file() {
                let copy = self.model_directory().join(entry.file_name());
                fs::copy(entry.path(), &copy).unwrap();
                // With another time, every search would hash the whole file.
                let modified = entry.metadata().unwrap().modified().unwrap();
                fs::File::open(copy).unwrap().set_modified(modified).unwrap();
            }
        }
        self
    }

    pub fn model_directory(&self) -> PathBuf {
        self.home.join(".cache/dev-board-model")
    }

    pub fn root(&self) -> PathBuf {
        self.home.join(".local/state/dev-board")
    }

    pub fn index(&self) -> PathBuf {
        self.home.join(".local/state/dev-board-index")
    }

    pub fn board(&self) -> PathBuf {
        self.root().join("projects/demo/boards/general")
    }

    /// One of our commands, or any other program.
    pub fn process(&self, program: impl AsRef<OsStr>) -> std::process::Command {
        let ours = Path::new(env!("CARGO_BIN_EXE_db-post")).parent().unwrap();
        let mut command = std::process::Command::new(program);
        command
            .env_clear()
            .current_dir(&self.home)
            .env("HOME", &self.home)
            .env("TMPDIR", &self.home);
        command.env("PATH", format!("{}:{}", ours.display(), std::env::var("PATH").unwrap()));
        command.envs([("TZ", "UTC"), ("LANG", "C.UTF-8"), ("DEV_BOARD_AUTHOR", "tester")]);
        // Gates fetch from origin, and no test may reach another machine.
        command.envs([("GIT_ALLOW_PROTOCOL", "file:ssh"), ("GIT_SSH", "false")]);
        command.env("HF_HUB_OFFLINE", "1");
        command
    }

    pub fn command(&self, program: &str) -> Command {
        Command::from_std(self.process(program))
    }

    pub fn run(&self, command: &mut Command) -> Run {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            code: status.code(),
            stdout: text(stdout),
            stderr: text(stderr),
            home: self.home.display().to_string(),
        }
    }

    pub fn sh(&self, script: &str) -> Run {
        self.run(self.command("sh").args(["-ec", script]))
    }

    pub fn db_post(&self, args: &[&str]) -> Run {
        self.run(self.command("db-post").args(["--project-key", "demo"]).args(args))
    }

    pub fn db_search(&self, args: &[&str]) -> Run {
        self.run(self.command("db-search").args(["--project-key", "demo"]).args(args))
    }

    pub fn dev_board(&self, args: &[&str]) -> Run {
        self.run(self.command("dev-board").args(args))
    }

    /// Posts an article, and returns its Message-ID without brackets.
    pub fn post(&self, subject: &str, body: &str, args: &[&str]) -> String {
        let run = self.db_post(&[&["--subject", subject, "--body-text", body], args].concat());
        run.ok().trim().trim_matches(['<', '>']).to_owned()
    }

    /// Delivers as another program would. The Message-ID is `<name@test>`, and `headers`
    /// override the defaults.
    pub fn deliver(&self, name: &str, headers: &str, body: &str) -> PathBuf {
        let defaults = format!(
            "From: bot <bot@example.org>\nSubject: {name}\nDate: 2 Mar 2020 10:00 +0000\nMessage-ID: <{name}@test>"
        );
        let is_given = |default: &str| {
            headers.lines().any(|line| line.split(':').next() == default.split(':').next())
        };
        let head: Vec<_> =
            headers.lines().chain(defaults.lines().filter(|default| !is_given(default))).collect();
        self.deliver_bytes(name, format!("{}\n\n{body}\n", head.join("\n")).as_bytes())
    }

    pub fn deliver_bytes(&self, name: &str, bytes: &[u8]) -> PathBuf {
        let [path, _, draft] = ["new", "cur", "tmp"].map(|folder| {
            fs::create_dir_all(self.board().join(folder)).unwrap();
            self.board().join(folder).join(name)
        });
        fs::write(&draft, bytes).unwrap();
        fs::rename(draft, &path).unwrap();
        path
    }

    /// The ids of a search's hits in order, less `@test`.
    pub fn hits(&self, args: &[&str]) -> Vec<String> {
        hit_ids(&self.db_search(&[&["--json"], args].concat()).json())
    }

    pub fn sorted_hits(&self, args: &[&str]) -> Vec<String> {
        let mut hits = self.hits(args);
        hits.sort();
        hits
    }
}

pub fn hit_ids(threads: &Value) -> Vec<String> {
    let hits =
        threads.as_array().unwrap().iter().flat_map(|thread| thread["hits"].as_array().unwrap());
    hits.map(|hit| hit["id"].as_str().unwrap().trim_end_matches("@test").to_owned()).collect()
}

/// The nesting of `show` JSON, as `root(reply(reply) reply)`.
pub fn nesting(shown: &Value) -> String {
    fn nodes(list: &Value) -> String {
        let node = |node: &Value| {
            let id = node[0]["id"].as_str().unwrap().trim_end_matches("@test");
            match nodes(&node[1]) {
                replies if replies.is_empty() => id.to_owned(),
                replies => format!("{id}({replies})"),
            }
        };
        list.as_array().unwrap().iter().map(node).collect::<Vec<_>>().join(" ")
    }
    nodes(&shown[0])
}

/// Every file below a directory, with its bytes.
pub fn files(directory: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(directory).into_iter().flatten() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(files(&path));
        } else {
            found.insert(path.clone(), fs::read(path).unwrap());
        }
    }
    found
}

impl Run {
    #[track_caller]
    pub fn ok(&self) -> &str {
        assert_eq!(self.code, Some(0), "{self}");
        &self.stdout
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.ok()).unwrap()
    }
}

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.code != Some(0) {
            writeln!(f, "exit: {}", self.code.unwrap_or(-1))?;
        }
        write!(f, "{}", self.stdout.replace(&self.home, "~"))?;
        if !self.stderr.is_empty() {
            write!(f, "stderr:\n{}", self.stderr.replace(&self.home, "~"))?;
        }
        Ok(())
    }
}
