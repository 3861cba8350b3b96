use std::collections::BTreeSet;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::TOKEN;
use crate::sandbox::{Sandbox, files};
use crate::tasks::steady;

#[test]
fn an_export_and_a_maildir_import_back_to_the_same_bytes_on_the_same_boards() {
    let sandbox = Sandbox::new();
    let first = sandbox.post(
        "Cold cache",
        "From now on\n>From here\n\nFrom a Sat Jan  2 10:00:00 2027\n\x1b[31mred",
        &[],
    );
    sandbox.post("Correction", "Set CACHE_DIR.", &["--supersedes", &first]);
    sandbox.post("Elsewhere", "On another board.", &["--board", "ops"]);
    sandbox.deliver_bytes(
        "latin",
        b"From: a@b\r\nSubject: caf\xe9\r\n\r\nNo id, and no last line end",
    );
    let contents = |key: &str, board: &str| -> BTreeSet<_> {
        files(&sandbox.root().join("projects").join(key).join("boards").join(board))
            .into_values()
            .collect()
    };

    let run = sandbox.sh("dev-board export --project-key demo > backup
        dev-board import --project-key copy --dry-run backup; ls .local/state/dev-board/projects
        dev-board import --project-key copy - < backup
        dev-board import --project-key copy backup
        dev-board import --project-key third .local/state/dev-board/projects/demo/boards/general");
    assert_snapshot!(run, @"
    would add 4 articles and 0 tickets
    demo
    added 4 articles and 0 tickets
    added 0 articles and 0 tickets
    skipped 4 articles and 0 tickets, which are here already
    added 3 articles and 0 tickets
    from: .local/state/dev-board/projects/demo/boards/general
    ");
    for (key, board) in [("copy", "general"), ("copy", "ops"), ("third", "general")] {
        assert!(contents(key, board) == contents("demo", board), "{key}/{board}");
    }
}

#[test]
fn other_exports_mark_what_is_stale() {
    let sandbox = Sandbox::new();
    let first = sandbox.post("Old <b>", "```\n## Not a heading\n```", &[]);
    sandbox.post("New", "Better.", &["--supersedes", &first, "--task", "A-1"]);

    let lines = sandbox.dev_board(&["export", "--project-key", "demo", "--format", "jsonl"]);
    let records: Vec<Value> =
        lines.ok().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        [&records[0]["status"], &records[1]["supersedes"], &records[1]["body"]],
        [&json!("superseded"), &json!([first]), &json!("Better.\n")]
    );
    let markdown =
        sandbox.sh("dev-board export --project-key demo --format markdown | grep -v '^<!--'");
    assert_snapshot!(steady(&markdown), @r"
    ## Old \<b>

    … · tester · … UTC · general

    **This article is superseded. Do not rely on it.**

    ````text
    ```
    ## Not a heading
    ```
    ````

    ## New

    … · tester · … UTC · general · task A-1 · answers … · supersedes …

    ```text
    Better.
    ```
    ");
}

#[test]
fn a_changed_note_supersedes_its_earlier_version_and_a_retired_decision_is_not_served() {
    let run = Sandbox::new().in_repository(
        r#"mkdir -p docs/adr docs/.drafts; cd docs; touch logo.png empty.md .drafts/no.md
        printf -- '---\ntitle: "Queue: use Redis"\ntags: [infra, queue]\ndate: 2026-03-02\n---\nWe queue in Redis.\n' > queue.md
        printf '# 1. Use MySQL\r\n\r\n## Status\r\n\r\nSuperseded by 2\r\n\r\nWe queue nothing.\r\n' > adr/0001.md
        found() { dev-board export --format jsonl | grep '"live"' | grep -o 'We queue in [A-Za-z]*'; }
        dev-board import .; dev-board import queue.md | head -1; db-search --threads --tag infra | wc -l
        sed -i 's/in Redis/in Postgres/' queue.md; dev-board import . | head -1; found
        sed -i 's/in Postgres/in Redis/' queue.md; dev-board import . | head -1; found
        mv queue.md moved.md; dev-board import . | head -1
        sed -i 's/in Redis/in SQS/' moved.md; dev-board import . | head -1; found; dev-board check"#,
    );
    assert_snapshot!(run, @"
    added 2 articles and 0 tickets
    from: ./adr/0001.md
    from: ./queue.md
    skipped 2 other paths, such as ./.drafts
    changed: ./adr/0001.md: this is marked as retired, so searches leave it out
    added 0 articles and 0 tickets
    1
    added 1 article and 0 tickets
    We queue in Postgres
    added 1 article and 0 tickets
    We queue in Redis
    added 1 article and 0 tickets
    added 1 article and 0 tickets
    We queue in SQS
    0 findings
    ");
}

#[test]
fn what_holds_a_secret_or_is_no_mail_is_left_out_and_named() {
    let sandbox = Sandbox::new();
    let mail = |id: &str, rest: &str| {
        format!(
            "From - Sat Jan  2 10:00:00 2027\nSubject: {id}\nMessage-ID: <{id}@test>\n{rest}\n\n"
        )
    };
    let encoded = TOKEN.replacen('_', "=5F", 1);
    let mbox = [
        mail("plain", "\nFine."),
        mail("open", &format!("\nUse {TOKEN}")),
        mail("encoded", &format!("Content-Transfer-Encoding: quoted-printable\n\n{encoded}")),
        "From - Sat Jan  2 10:00:00 2027\nno headers\n".to_owned(),
    ];
    std::fs::write(sandbox.home.join("list"), mbox.concat()).unwrap();
    std::fs::write(sandbox.home.join("note.md"), format!("# Key\n\n{TOKEN}\n")).unwrap();

    assert_snapshot!(sandbox.dev_board(&["import", "--project-key", "demo", "list", "note.md"]), @"
    exit: 20
    added 1 article and 0 tickets
    left out: list, line 8: it holds a secret: GitHub token on line 1
    left out: list, line 14: it holds a secret: GitHub token on line 1
    left out: list, line 21: it is not mail: it has no From, To or Subject header
    left out: note.md: it holds a secret: GitHub token on line 3
    stderr:
    error: 4 articles could not be imported; the first is list, line 8: it holds a secret: GitHub token on line 1
    hint: correct them, or for secrets pass --redact or --allow-secrets; another run adds only what is missing
    ");
    assert_snapshot!(sandbox.dev_board(&["import", "--project-key", "demo", "--redact", "list", "note.md"]).stdout, @"
    added 3 articles and 0 tickets
    skipped 1 article and 0 tickets, which are here already
    left out: list, line 21: it is not mail: it has no From, To or Subject header
    ");
    assert!(
        files(&sandbox.root())
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains(&TOKEN[4..]))
    );
}
