//! The commands in the README and in `docs` run, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::sandbox::{Sandbox, files};

/// What the examples take for granted. Their remote is a repository beside the checkout.
const PROJECT: &str = r#"
git init -q --bare ~/board.git
for url in git@github.com:team/board.git https://github.com/team/board.git; do git config --global --add url.$HOME/board.git.insteadOf $url; done
git init -q --bare ~/notes.git; git config --global url.$HOME/notes.git.insteadOf git@github.com:me/notes.git
mkdir -p ~/bin .claude docs/decisions; export PATH=~/bin:$PATH; touch ~/.taskrc; task add Migrate >/dev/null 2>&1
for program in make cargo; do echo 'echo "test result: ok. 1 passed; 0 failed"' > ~/bin/$program; chmod +x ~/bin/$program; done
echo Notes. | tee notes.md > docs/decisions/1.md; printf 'From -\nSubject: Old\n\nMail.\n' > team.mbox
cp $SAMPLES/jira.csv .; commit .dev-board.toml 'test = "cargo test"'
git switch -qc retry; commit retry.txt retry; git switch -q main
"#;

fn pages() -> Vec<(PathBuf, String)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = files(&top.join("docs"))
        .into_keys()
        .chain(["README.md", "ARCHITECTURE.md"].map(|name| top.join(name)));
    paths
        .filter(|path| path.extension().unwrap() == "md")
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

#[test]
#[ignore = "needs notmuch and Taskwarrior"]
fn every_example_runs() {
    let mut ran = 0;
    for (path, page) in pages() {
        // Those build this project, or install a benchmark's peers.
        for block in blocks(&page, "sh")
            .into_iter()
            .filter(|block| !block.starts_with("cargo ") && !block.starts_with("apt-get "))
        {
            let samples = concat!("SAMPLES=", env!("CARGO_MANIFEST_DIR"), "/fixtures/imports");
            // A list with `&&` would hide a failure from `sh -e`.
            let script =
                block
                    .lines()
                    .map(|line| {
                        if line.contains('\'') {
                            line.to_owned()
                        } else {
                            line.replace(" && ", "; ")
                        }
                    })
                    .collect::<Vec<_>>()
                    .join("\n");
            let run = Sandbox::new().in_repository(&format!("{samples}{PROJECT}{script}"));
            assert_eq!(run.code, Some(0), "{path:?}\n{block}\n{run}");
            ran += 1;
        }
    }
    assert!(ran > 10, "{ran}");
}

#[test]
fn the_readmes_transcripts_are_real() {
    let readme = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/README.md")).unwrap();
    let volatile = Regex::new(r"[0-9a-f-]{36}|[0-9a-f]{16}|\d{4}-\d\d-\d\d \d\d:\d\d").unwrap();
    let transcripts = blocks(&readme, "console");
    assert_eq!(transcripts.len(), 2);
    for transcript in transcripts {
        let (commands, output): (Vec<_>, Vec<_>) =
            transcript.lines().partition(|line| line.starts_with("$ ") || line.starts_with("> "));
        let script = commands.iter().map(|line| &line[2..]).collect::<Vec<_>>().join("\n");
        let script = script
            .replace("$PWD", env!("CARGO_MANIFEST_DIR"))
            .replace("cargo run -q --bin db-search --", "db-search");
        let run = Sandbox::new().in_repository(&format!(
            "exec 2>&1; set +e; export DEV_BOARD_AUTHOR=worker-1\n{script}"
        ));
        assert_eq!(
            volatile.replace_all(run.stdout.trim_end(), "…"),
            volatile.replace_all(&output.join("\n"), "…")
        );
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    for (path, page) in pages() {
        for found in link.captures_iter(&page) {
            let target =
                if found[1].is_empty() { path.clone() } else { path.with_file_name(&found[1]) };
            assert!(target.exists(), "{path:?}: {}", &found[0]);
            if let Some(anchor) = found.get(2) {
                let text = fs::read_to_string(target)
                    .unwrap()
                    .to_lowercase()
                    .replace(['`', ',', '.', '\''], "")
                    .replace(' ', "-");
                assert!(
                    text.contains(&format!("#-{}\n", anchor.as_str())),
                    "{path:?}: {}",
                    &found[0]
                );
            }
        }
    }
}
