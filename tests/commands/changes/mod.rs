//! An article says what has changed in the checkout since it was written.

mod headers;
mod history;
mod layouts;
mod older;

use std::fs;

use crate::sandbox::Sandbox;

/// `write` makes a file that git can tell from the others, and `post` an article about its argument.
const PRELUDE: &str = r#"
export GIT_AUTHOR_NAME=a GIT_AUTHOR_EMAIL=a@example.org GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@example.org
write() { for f; do mkdir -p "$(dirname "$f")"; for n in 1 2 3 4 5 6 7 8 9 10; do echo "$f $n" | cksum; done > "$f"; done; }
commit() { git add -A; git commit -qm change --allow-empty; }
post() { text=$1; shift; db-post --subject Note --body-text "$text" "$@" > /dev/null 2>&1; }
"#;

/// A sandbox with a repository in `~/app`.
struct Checkout(Sandbox);

impl Checkout {
    fn new() -> Self {
        Self::with("")
    }

    fn with(init_options: &str) -> Self {
        let checkout = Self(Sandbox::new());
        checkout.0.sh(&format!("git init -q -b main {init_options} app")).ok();
        checkout.sh("git remote add origin https://example.org/app
             write setup.py Makefile src/app/core.py src/app/scaffold.py docs/a.md docs/b.md
             printf 'build/\\n*.pyc\\n' > .gitignore; commit");
        checkout
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        self.0.sh(&format!("{PRELUDE} cd app\n{script}")).ok().to_owned()
    }

    /// The marks on every article, after `script`, which may change the directory or PATH.
    #[track_caller]
    fn marks_after(&self, script: &str) -> String {
        let found = self.sh(&format!("{script}\ndb-search --json --limit 50 subject:Note"));
        let threads: Vec<serde_json::Value> = serde_json::from_str(&found).unwrap();
        assert!(!threads.is_empty());
        let mut marks = Vec::new();
        for hit in threads.iter().flat_map(|thread| thread["hits"].as_array().unwrap()) {
            for change in hit["changed"].as_array().into_iter().flatten() {
                let words = ["path", "state", "to"].map(|field| change[field].as_str());
                marks.push(words.into_iter().flatten().collect::<Vec<_>>().join(" "));
            }
        }
        marks.sort();
        marks.join("; ")
    }

    /// A script that puts first on PATH a git which notes each call in `~/calls`, and then runs `rest`.
    fn fake_git(&self, rest: &str) -> String {
        format!(
            r#"mkdir -p ~/fake; printf '#!/bin/sh\nPATH="%s"; echo "$*" >> ~/calls\n%s\n' "$PATH" '{rest}' > ~/fake/git
               chmod +x ~/fake/git; PATH=~/fake:$PATH"#
        )
    }

    fn git_calls(&self) -> String {
        fs::read_to_string(self.0.home.join("calls")).unwrap_or_default()
    }

    /// The paths that a post of `text` would record, after `script`.
    #[track_caller]
    fn recorded_after(&self, script: &str, text: &str) -> String {
        let mail = self
            .sh(&format!("{script}\ndb-post --dry-run --subject Note --body-text \"{text}\" 2>&1"));
        let files = mail.lines().find_map(|line| line.strip_prefix("X-Dev-Files: ")).unwrap_or("");
        files.split(", ").filter_map(|file| file.rsplit(' ').next()).collect::<Vec<_>>().join(" ")
    }
}

#[test]
fn files_are_gone_moved_or_edited_whether_or_not_that_is_committed() {
    let checkout = Checkout::new();
    checkout.sh("post 'See setup.py, scaffold.py, src/app/core.py:12 and the Makefile.'");
    assert_eq!(checkout.marks_after(""), "");
    let expected = "setup.py gone; src/app/core.py edited; src/app/scaffold.py moved src/base.py";
    let change = "rm setup.py; mv src/app/scaffold.py src/base.py; echo more >> src/app/core.py";
    for script in [change, "git add -A", "commit"] {
        assert_eq!(checkout.marks_after(script), expected, "{script}");
    }
    assert_eq!(checkout.marks_after("git checkout -q HEAD~"), "");
}

#[test]
fn nothing_starts_git_while_the_files_are_in_place() {
    let checkout = Checkout::new();
    let fake = checkout.fake_git("exit 1");
    let posts =
        "for n in $(seq 20); do post \"$n: setup.py core.py docs/ os.path build/x.js\"; done";
    assert_eq!(checkout.marks_after(&format!("{fake}; {posts}")), "");
    checkout.sh("write other.py; commit; touch setup.py");
    assert_eq!(checkout.marks_after(&fake), "");
    assert!(
        checkout.marks_after(&format!("{fake}; echo >> setup.py")).starts_with("setup.py edited")
    );
    assert_eq!(checkout.git_calls(), "");
}

#[test]
fn a_file_is_compared_with_what_its_author_had() {
    let checkout = Checkout::new();
    assert_eq!(
        checkout.marks_after(
            "echo dirty >> setup.py; write new.py; git add new.py; post 'setup.py new.py'"
        ),
        ""
    );
    assert_eq!(checkout.marks_after("commit"), "");
    assert_eq!(
        checkout.marks_after("awk '{ print $0 \"\\r\" }' new.py > crlf; mv crlf new.py"),
        ""
    );
    assert_eq!(checkout.marks_after("git checkout -q HEAD~ -- setup.py"), "setup.py edited");
}

#[test]
fn what_was_remembered_gives_way_to_the_files() {
    let checkout = Checkout::new();
    assert_eq!(checkout.marks_after("post setup.py; mv setup.py a.py"), "setup.py moved a.py");
    assert_eq!(checkout.marks_after("mv a.py b.py"), "setup.py moved b.py");
    assert_eq!(checkout.marks_after("mv b.py setup.py; sleep 0.1"), "");
    assert_eq!(checkout.marks_after("tr 1 2 < setup.py > x; cat x > setup.py"), "setup.py edited");
    let damage = "for f in ~/.local/state/dev-board-index/changes/*/*; do echo junk > $f; done";
    assert_eq!(checkout.marks_after(&format!("git rm -qf setup.py; {damage}")), "setup.py gone");
}

#[test]
fn only_this_checkouts_own_articles_are_marked() {
    let checkout = Checkout::new();
    checkout.sh("post setup.py --everywhere; post setup.py --project-key other");
    assert_eq!(checkout.sh("grep -rl X-Dev-Commit ~/.local/state/dev-board | wc -l").trim(), "0");
    assert_eq!(
        checkout.marks_after("post Makefile; git rm -q setup.py Makefile; commit"),
        "Makefile gone"
    );
    for search in ["db-search --project-key other", "cd; db-search --project-key example.org-app"] {
        let found = checkout.sh(&format!("{search} subject:Note"));
        assert!(found.contains("Note") && !found.contains("gone"), "{found}");
    }
    assert_eq!(checkout.sh("db-search --all --json subject:Note").matches("\"gone\"").count(), 1);
}
