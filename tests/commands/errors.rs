//! `--error`, on what real tools print.

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, hit_ids};

#[test]
fn a_real_failure_finds_its_article_and_another_finds_none() {
    let sandbox = Sandbox::new();
    let stale_lock = |name: &str| {
        format!("git init -q {name}; cd {name}; touch file .git/index.lock; git add file 2>&1")
    };
    let first_time = sandbox.sh(&stale_lock("one")).stdout;
    let article = sandbox.post(
        "Workaround: a killed git leaves its lock",
        &format!("```\n{first_time}```\nDelete it."),
        &[],
    );
    let look_up = |failing: &str| {
        hit_ids(
            &sandbox
                .sh(&format!("({failing}) | db-search --project-key demo --json --error -"))
                .json(),
        )
    };

    assert_eq!(look_up(&stale_lock("two")), [article.as_str()]);
    assert_eq!(look_up("cd two; git show absent 2>&1"), [""; 0]);
    assert_eq!(look_up("cd two; git status"), [""; 0]);

    let correction = sandbox.post(
        "Correction: wait for it",
        "The lock is the indexer's.",
        &["--supersedes", &article],
    );
    assert_eq!(look_up(&stale_lock("three")), [correction]);
}

#[test]
fn the_excerpt_shows_the_failure() {
    let sandbox = Sandbox::new();
    sandbox.deliver(
        "yaml",
        "",
        "Scripts stop.\n\n    ModuleNotFoundError: No module named 'yaml'\n\nInstall PyYAML.",
    );
    let runs = ["yaml", "lxml"].map(|name| {
        sandbox
            .db_search(&[
                "--error",
                &format!("Traceback:\nModuleNotFoundError: No module named '{name}'"),
            ])
            .to_string()
    });
    assert_snapshot!(runs.concat(), @"
    thread:9b0d81642aeea3d4   2020-03-02 [1/1] bot; yaml (archive)
        ModuleNotFoundError: No module named 'yaml'
        Install PyYAML.
    stderr:
    note: no articles match
    ");
}
