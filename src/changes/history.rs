//! Every deletion and rename in a repository's history. Each commit is read once.

use std::io;

use serde::{Deserialize, Serialize};

use super::cache::{key_of, load, save};
use super::names::{base_name, below};
use super::questions::Questions;
use crate::archive::Stamp;
use crate::article::is_within_checkout;
use crate::git::CommitId;

/// The options that list deletions and renames, whatever the user's settings.
pub(super) const DEPARTURES: [&str; 7] =
    ["-z", "-M", "-l2000", "--name-status", "--diff-filter=DR", "--no-ext-diff", "--no-textconv"];
const LOG: [&str; 6] = [
    "log",
    "--format=@%ct %H",
    "--no-show-signature",
    "--no-color",
    "--max-count=100000",
    // A commit that was read before may have been pruned since.
    "--ignore-missing",
];
const MAX_TIPS: usize = 64;

/// A file leaving its path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Departure {
    pub from: String,
    /// `None` if it was deleted.
    pub to: Option<String>,
    /// When it was committed, in seconds since the epoch. What is only staged comes last.
    pub time: i64,
    pub commit: Option<CommitId>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    /// The commits whose ancestors have been read, newest last.
    tips: Vec<CommitId>,
    /// In order of base name, and then of time.
    departures: Vec<Departure>,
}

impl History {
    /// What is committed up to `head`, in any work tree that was asked before, or is staged here.
    pub fn read(git: &Questions, head: &CommitId) -> io::Result<Self> {
        let mut history = Self::committed(git, head)?;
        if !git.tree.is_jj {
            let args =
                [&["diff-index", "--cached"][..], &DEPARTURES, &[head.as_str(), "--"]].concat();
            history.add(parse(&git.ask(&args, git.tree.stamp()?)?));
        }
        Ok(history)
    }

    pub fn committed(git: &Questions, head: &CommitId) -> io::Result<Self> {
        // Deepening a shallow clone gives known commits new ancestors.
        let depth = Stamp::at(&git.tree.common_dir.join("shallow"))?;
        let path = git.directory.join(format!("history-{:016x}", key_of(depth)));
        let mut history: Self = load(&path).unwrap_or_default();
        if history.tips.contains(head) {
            return Ok(history);
        }
        let mut args = [&LOG[..], &DEPARTURES, &[head.as_str(), "--not"]].concat();
        let tips = history.tips.clone();
        args.extend(tips.iter().map(CommitId::as_str).chain(["--"]));
        let mut newest_first = parse(&git.ask(&args, depth)?);
        newest_first.reverse();
        history.add(newest_first);
        history.tips.push(head.clone());
        if history.tips.len() > MAX_TIPS {
            history.tips.remove(0);
        }
        save(&path, &history);
        git.forget(&args, depth);
        Ok(history)
    }

    fn add(&mut self, mut departures: Vec<Departure>) {
        departures.retain(|new| !self.named_like(&new.from).contains(new));
        if !departures.is_empty() {
            self.departures.append(&mut departures);
            self.departures
                .sort_by(|a, b| (base_name(&a.from), a.time).cmp(&(base_name(&b.from), b.time)));
        }
    }

    /// The departures of all files with the base name of `path`, oldest first.
    pub fn named_like(&self, path: &str) -> &[Departure] {
        let base = base_name(path);
        let start = self.departures.partition_point(|it| base_name(&it.from) < base);
        let rest = &self.departures[start..];
        &rest[..rest.partition_point(|it| base_name(&it.from) == base)]
    }

    /// The departures of the files in a directory.
    pub fn within<'a>(&'a self, directory: &'a str) -> impl Iterator<Item = &'a Departure> {
        self.departures.iter().filter(move |it| below(&it.from, directory).is_some())
    }

    /// The way of the file that was at `path` at the time `since`, through each rename.
    pub fn trail(&self, path: &str, since: i64) -> Vec<&Departure> {
        self.trail_from(next_of(self.leaving(path), since))
    }

    /// The way of the file that left with `first`.
    pub fn trail_from<'a>(&'a self, first: Option<&'a Departure>) -> Vec<&'a Departure> {
        let mut trail = Vec::new();
        let mut next = first;
        while let Some(departure) = next {
            trail.push(departure);
            let onward = departure.to.iter().flat_map(|to| self.leaving(to));
            next = next_of(onward.filter(|it| !trail.contains(it)), departure.time);
        }
        trail
    }

    /// The departures from one path, oldest first.
    pub fn leaving(&self, path: &str) -> impl Iterator<Item = &Departure> {
        self.named_like(path).iter().filter(move |it| it.from == path)
    }

    /// The paths from which a file came to `path`, nearest first.
    pub fn former_paths(&self, path: &str) -> Vec<String> {
        let mut paths = vec![path];
        let mut done = 0;
        while let Some(&path) = paths.get(done) {
            for rename in self.departures.iter().filter(|it| it.to.as_deref() == Some(path)) {
                if !paths.contains(&rename.from.as_str()) {
                    paths.push(&rename.from);
                }
            }
            done += 1;
        }
        paths[1..].iter().map(|&path| path.to_owned()).collect()
    }
}

/// The first since a time, or else the last, as a branch may be merged long after its commits.
pub(super) fn next_of<'a>(
    oldest_first: impl IntoIterator<Item = &'a Departure>,
    since: i64,
) -> Option<&'a Departure> {
    oldest_first.into_iter().reduce(|chosen, next| if chosen.time >= since { chosen } else { next })
}

/// Reads the output of [`DEPARTURES`], in which a log starts each commit with `@TIME HASH`.
pub(super) fn parse(output: &str) -> Vec<Departure> {
    let mut departures = Vec::new();
    let (mut time, mut commit) = (i64::MAX, None);
    let mut fields = output.split('\0');
    while let Some(status) = fields.next().map(str::trim_start) {
        if let Some((seconds, hash)) = status.strip_prefix('@').and_then(|it| it.split_once(' ')) {
            time = seconds.parse().unwrap_or(0);
            commit = hash.parse().ok();
        } else if status.starts_with(['D', 'R']) {
            let from = fields.next().filter(|path| is_within_checkout(path));
            let to = if status.starts_with('R') { fields.next() } else { None };
            let to = to.filter(|path| is_within_checkout(path)).map(str::to_owned);
            departures.extend(from.map(|from| Departure {
                from: from.to_owned(),
                to,
                time,
                commit: commit.clone(),
            }));
        }
    }
    departures
}
