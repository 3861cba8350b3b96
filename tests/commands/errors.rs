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
        Scripts stop.
        Install PyYAML.
    stderr:
    note: no articles match
    ");
}

fn quoting(error: &str) -> String {
    format!("    {error}\n\nCause: the image.\nFix: rebuild it.")
}

#[test]
fn an_article_is_found_among_thousands_that_share_its_words() {
    let sandbox = Sandbox::new();
    let errors = [
        "Killed",
        "error: externally-managed-environment",
        "npm error code EUSAGE",
        "E   assert 503 == 200",
        "E: Paket quince kann nicht gefunden werden.",
        "ファイル「設定」が見つかりません",
    ];
    for (number, error) in errors.iter().enumerate() {
        sandbox.deliver(&format!("wanted{number}"), "", &quoting(error));
    }
    // Each of these is newer, and ranks higher by the words of one of the errors.
    for number in 0..20_000 {
        let error = errors[number % errors.len()];
        let twin = error.replace("503", "404").replace("quince", "medlar").replace("設定", "証明");
        let quoted = if twin == error { "OSError: the vault is sealed" } else { &twin };
        let article = format!(
            "From: bot@example.org\nSubject: {error}\nDate: 3 Mar 2021 10:00 +0000\nMessage-ID: <{number}@test>\n\n{}",
            quoting(quoted)
        );
        std::fs::write(sandbox.board().join(format!("new/{number}")), article).unwrap();
    }
    for (number, error) in errors.iter().enumerate() {
        let output = format!("Compiling shop v0.1.0\n{error}\n");
        assert_eq!(sandbox.hits(&["--error", &output]), [format!("wanted{number}")], "{error}");
    }
}

#[test]
fn each_failure_gets_its_best_article_and_of_equals_the_newer() {
    let sandbox = Sandbox::new();
    let (lock, key) = ("error: the vault is sealed", "KeyError: 'VAULT_URL'");
    sandbox.deliver("old", "", &quoting(key));
    sandbox.deliver("new", "Date: 3 Mar 2021 10:00 +0000", &quoting(key));
    sandbox.deliver("retold", "Date: 4 Mar 2022 10:00 +0000", "It says that our vault is sealed.");
    sandbox.deliver("quoted", "", &quoting(lock));
    let output = format!("{lock}\nretrying\n{key}");
    assert_eq!(sandbox.hits(&["--error", &output]), ["quoted", "new", "old"]);
}

#[test]
fn a_second_article_on_one_error_is_named_as_a_duplicate() {
    let sandbox = Sandbox::new();
    let post = |subject: &str, checkout: &str, reason: &str, advice: &str| {
        let body = format!(
            "    fatal: Unable to create '{checkout}/.git/index.lock': {reason}.\n\n{advice}"
        );
        sandbox.db_post(&["--subject", subject, "--body-text", &body]).stderr
    };
    post("Stale lock", "/home/ana/shop", "File exists", "An interrupted agent left it behind.");
    let again = post("Cannot commit", "/srv/wt/fix", "File exists", "Wait for the indexer.");
    assert!(again.contains("Stale lock"), "{again}");
    let other = post("Root owns it", "/srv/b", "Permission denied", "Change the mount's owner.");
    assert!(!other.contains("Stale lock"), "{other}");
}
