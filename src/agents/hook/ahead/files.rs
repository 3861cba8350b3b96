//! The articles that name a file which the agent has just read or edited.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::{Finding, MAX_NOTES};
use crate::agents::hook::conversation::Conversation;
use crate::front::environment;
use crate::front::failure::Failure;
use crate::front::render::line;
use crate::git::Git;
use crate::shell::{CommandLine, Invocation};

/// An agent that opens more at once is not looking at any one of them.
const MAX_FILES: usize = 32;
/// A name without a directory means the file at the top, unless more files than this share it.
const MAX_NAMESAKES: usize = 3;
const MAX_NAME_BYTES: usize = 80;

/// The files that a command line has shown or edited.
pub fn touched_by(command: &str) -> Vec<PathBuf> {
    let (invocations, line) = (Invocation::all_in(command), CommandLine::parse(command));
    let moves: PathBuf = invocations.iter().filter_map(Invocation::new_directory).collect();
    let words = invocations.iter().flat_map(Invocation::shown_files).chain(line.edited_files());
    let existing = |word: &str| {
        let path = match word.strip_prefix("~/") {
            Some(below) => environment::home()?.join(below),
            None => PathBuf::from(word),
        };
        // Some hosts give the directory that the line began in, and some the one that it ended in.
        [moves.join(&path), path].into_iter().find(|path| path.is_file())
    };
    words.take(4 * MAX_FILES).filter_map(existing).collect()
}

/// For each file that is new to the conversation, the newest articles that clearly name it.
pub fn find(conversation: &Conversation, paths: &[PathBuf]) -> Result<Vec<Finding>, Failure> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let top = match conversation.board.project().work_tree() {
        Some(top) => top.to_owned(),
        None => env::current_dir().unwrap_or_default(),
    };
    let top = fs::canonicalize(&top).unwrap_or(top);
    let files: Vec<_> = paths.iter().take(MAX_FILES).map(|path| File::at(path, &top)).collect();
    let names: Vec<_> = files.iter().map(File::names).collect();

    // Git is asked only about a name that an article has, and once in a conversation.
    let tracked = LazyCell::new(|| tracked_files(&top));
    let is_clear = |place: usize, name: &str| {
        let file: &File = &files[place];
        conversation.told.is_new_file(&file.absolute, name) && file.is_meant_by(name, || &tracked)
    };
    let scope = conversation.scope()?;
    let mut findings = Vec::new();
    for (file, mut cued) in files.iter().zip(scope.naming(&names, is_clear)?) {
        let name = file.below_top.as_ref().unwrap_or(&file.absolute);
        let relation = format!("names {}", line(name, MAX_NAME_BYTES));
        cued.hits.retain(|hit| !conversation.told.has_told_note(hit.id.short()));
        // An article with the file in its subject is about it, where others may only mention it.
        let base_name = name.rsplit('/').next().unwrap_or_default();
        cued.hits.sort_by_key(|hit| !hit.subject.contains(base_name));
        for hit in cued.hits.iter().take(MAX_NOTES) {
            findings.push(Finding::new(&scope, hit, &relation)?);
        }
    }
    Ok(findings)
}

struct File {
    absolute: String,
    /// `None` outside the checkout.
    below_top: Option<String>,
}

impl File {
    fn at(path: &Path, top: &Path) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        // A link keeps its own name, which is the one that an article would use.
        let resolved = || Some(fs::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
        let path = resolved().unwrap_or(path);
        let text = |path: &Path| path.to_string_lossy().into_owned();
        Self { absolute: text(&path), below_top: path.strip_prefix(top).ok().map(text) }
    }

    /// All that an article could call it.
    fn names(&self) -> Vec<String> {
        let mut names = vec![self.absolute.clone()];
        if let Some(home) = environment::home()
            && let Ok(below) = Path::new(&self.absolute).strip_prefix(home)
        {
            names.push(format!("~/{}", below.display()));
        }
        if let Some(path) = &self.below_top {
            names.push(path.clone());
            names.extend(path.match_indices('/').map(|(at, _)| path[at + 1..].to_owned()));
        }
        names
    }

    /// Whether one of its names is unlikely to mean another of the `tracked` files.
    fn is_meant_by<'a>(&self, name: &str, tracked: impl FnOnce() -> &'a Option<String>) -> bool {
        let Some(own) = &self.below_top else { return true };
        let is_whole = name == own;
        if name.starts_with(['/', '~']) || is_whole && name.contains('/') {
            return true;
        }
        // Where git cannot list the files, nothing shows that a part of the path is enough.
        let Some(tracked) = tracked() else { return is_whole };
        let others =
            tracked.split('\0').filter(|path| path != own && Path::new(path).ends_with(name));
        others.count() <= if is_whole { MAX_NAMESAKES } else { 0 }
    }
}

/// Their paths, each followed by a NUL.
fn tracked_files(top: &Path) -> Option<String> {
    let listing = Git(top).output(&["-c", "core.fsmonitor=false", "ls-files", "-z"]).ok()?;
    Some(String::from_utf8_lossy(&listing).into_owned())
}
