//! Holds the source to the layers in ARCHITECTURE.md. Tests beside the code are exempt.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

static SOURCES: LazyLock<Vec<Source>> = LazyLock::new(|| {
    let top = Path::new(ROOT).join("src");
    let mut sources = Vec::new();
    for entry in ignore::WalkBuilder::new(&top).standard_filters(false).build() {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(&top).unwrap().to_str().unwrap();
        if let Some(name) = name.strip_suffix(".rs")
            && !name.split('/').any(|part| ["tests", "bin"].contains(&part))
            && name != "lib"
        {
            sources.push(Source::new(name, &fs::read_to_string(&path).unwrap()));
        }
    }
    sources
});

/// The module of each name that the crate's root has: its own, or the one that it is exported from.
static OWNERS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let root = Source::new("lib", &read("src/lib.rs")).code;
    let mut owners = BTreeMap::new();
    for found in regex(r"mod (\w+);").captures_iter(&root) {
        owners.insert(found[1].to_owned(), found[1].to_owned());
    }
    for found in regex(r"pub use (\w+)::([^;]+);").captures_iter(&root) {
        for name in regex(r"\w+").find_iter(&found[2]) {
            owners.insert(name.as_str().to_owned(), found[1].to_owned());
        }
    }
    owners
});

struct Source {
    /// Below `src`, without `.rs`.
    name: String,
    /// Without comments, literals and tests.
    code: String,
    literals: Vec<String>,
}

impl Source {
    fn new(name: &str, text: &str) -> Self {
        static TESTS: LazyLock<Regex> =
            LazyLock::new(|| regex(r"(?s)#\[cfg\(test\)\]\nmod \w+ \{.*?\n\}\n"));
        static NOT_CODE: LazyLock<Regex> = LazyLock::new(|| {
            regex(r##"(?s)//[^\n]*|\bb?r#".*?"#|\bb?r"[^"]*"|"(\\.|[^"\\])*"|'(\\.|[^'\\])'"##)
        });
        let mut literals = Vec::new();
        let text = TESTS.replace_all(text, "");
        let code = NOT_CODE.replace_all(&text, |found: &Captures| {
            if !found[0].starts_with("//") {
                literals.push(found[0].to_owned());
            }
            ""
        });
        Self { name: name.to_owned(), code: code.into_owned(), literals }
    }

    fn module(&self) -> &str {
        self.name.split('/').next().unwrap()
    }

    /// The names that it takes from the crate's root, through `crate` or enough of `super`.
    fn imports(&self) -> Vec<&str> {
        let depth = self.name.trim_end_matches("/mod").split('/').count();
        let mut names = Vec::new();
        for prefix in ["crate::".to_owned(), "super::".repeat(depth)] {
            for (at, _) in self.code.match_indices(&prefix) {
                names.extend(first_segments(&self.code[at + prefix.len()..]));
            }
        }
        names
    }
}

/// `a` of `a::b`, and `a` and `c` of `{a::{b, d}, c}`.
fn first_segments(path: &str) -> Vec<&str> {
    fn word(text: &str) -> &str {
        text.trim_start().split(|c: char| !c.is_alphanumeric() && !"_*".contains(c)).next().unwrap()
    }
    let mut words = vec![word(path)];
    let mut depth = 0;
    for (at, c) in path.char_indices() {
        match c {
            '{' => depth += 1,
            '}' => depth -= 1,
            _ => {}
        }
        match (depth, c) {
            (0, _) => break,
            (1, '{' | ',') => words.push(word(&path[at + 1..])),
            _ => {}
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

/// Each module's row in the table, counted from the top.
fn rows() -> BTreeMap<String, usize> {
    let page = read("ARCHITECTURE.md");
    let section = page.split("\n## ").find(|section| section.starts_with("Modules")).unwrap();
    let name = regex(r"\[`(\w+)`\]");
    let mut rows = BTreeMap::new();
    for (row, line) in section.lines().filter_map(|line| line.strip_prefix('|')).enumerate() {
        for found in name.captures_iter(line.split('|').next().unwrap()) {
            rows.insert(found[1].to_owned(), row);
        }
    }
    rows
}

#[track_caller]
fn assert_no_code_matches(pattern: &str, applies_to: impl Fn(&Source) -> bool) {
    let pattern = regex(pattern);
    let sources: Vec<_> = SOURCES.iter().filter(|source| applies_to(source)).collect();
    assert!(!sources.is_empty(), "the rule applies to no file");
    let mut faults = Vec::new();
    for source in sources {
        for found in pattern.find_iter(&source.code) {
            faults.push(format!("src/{}.rs has {}", source.name, found.as_str()));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_table_names_every_module() {
    let modules = OWNERS.iter().filter(|(name, owner)| name == owner).map(|(name, _)| name);
    assert_eq!(Vec::from_iter(rows().keys()), Vec::from_iter(modules));
}

#[test]
fn a_module_imports_only_from_the_rows_above_it() {
    let rows = rows();
    let mut faults = Vec::new();
    for source in SOURCES.iter() {
        for name in source.imports() {
            let is_allowed =
                |owner: &String| owner == source.module() || rows[owner] < rows[source.module()];
            if !OWNERS.get(name).is_some_and(is_allowed) {
                faults.push(format!("src/{}.rs imports {name}", source.name));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn only_the_git_module_starts_git() {
    let starts_programs = regex(r"Command::new|\bshell\(");
    // The program's name alone, or a command line. Messages about git have no options.
    let names_git = regex(r#"^[br#]*"git("|( [a-z-]+)? -)"#);
    for source in SOURCES.iter().filter(|source| source.module() != "git") {
        if starts_programs.is_match(&source.code) {
            let found = source.literals.iter().find(|literal| names_git.is_match(literal));
            assert_eq!(found, None, "src/{}.rs", source.name);
        }
    }
}

#[test]
fn the_task_model_and_its_rules_are_pure() {
    let disk = r"fs|File|OpenOptions|Path|PathBuf|Mmap::map|tempfile|durable|archive|Journal";
    let clock = r"(Utc|Local)::now|SystemTime|Instant";
    let processes = r"process|Command|env|thread|net|Suite|Git|Repository|TaskBoard";
    assert_no_code_matches(&format!(r"\b({disk}|{clock}|{processes})\b"), |source| {
        source.name.starts_with("tasks/model/") || source.name.starts_with("tasks/rules/")
    });
}

#[test]
fn nothing_above_front_prints() {
    let rows = rows();
    let printing =
        r"\b(e?print(ln)?|dbg)!|(io|anstream)::(\{[^}]*)?\bstd(out|err)\b|Stdio::inherit";
    assert_no_code_matches(printing, |source| rows[source.module()] < rows["front"]);
}

#[test]
fn imports_are_found_however_they_are_written() {
    let text = r##"
use crate::{a::{b, c}, D,
    e};
use super::super::f;
use super::sibling;
// crate::comment
fn g() { h('"', "crate::text \" //", r#"crate::raw " "#); crate::i::j() }
#[cfg(test)]
mod tests {
    use crate::k;
}
"##;
    assert_eq!(Source::new("module/file", text).imports(), ["a", "D", "e", "i", "f"]);
}
