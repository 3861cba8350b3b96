//! Machines with different versions on one board.

use insta::assert_snapshot;
use sha2::{Digest, Sha256};

use crate::sandbox::Sandbox;

const JOURNAL: &str = "a/.local/state/dev-board-tasks/demo/events.jsonl";

/// The events of the journal after `script`, which has `task` and TASK-1 in review under `worker`.
fn events_after(script: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox
        .machines(&format!(
            r#"task() {{ on a db-task "$@"; }}
            to_review() {{ task move $1 claim --by worker; task move $1 done --by worker; task move $1 verify; task move $1 review --by $2; }}
            task add --title Work; to_review TASK-1 worker
            {script}"#
        ))
        .ok();
    let journal = sandbox.journal_of("a");
    let events = journal.lines().skip(5).map(|line| {
        let line: serde_json::Value = serde_json::from_str(line).unwrap();
        line["event"].as_str().unwrap().split(':').next().unwrap().to_owned()
    });
    events.collect::<Vec<_>>().join(", ")
}

#[test]
fn the_marker_comes_once_and_only_before_an_event_that_format_1_would_misjudge() {
    let finish = "for move in approve merge pass close; do task move TASK-1 $move; done";
    let cases = [
        "task edit TASK-1 --label ui --due 2040-01-01 --acceptance New; task add --title Part --type chore".to_owned(),
        "task move TASK-1 approve; task edit TASK-1 --acceptance New; task move TASK-1 approve; task edit TASK-1 --acceptance Newer".to_owned(),
        format!("task add --title Epic; task edit TASK-1 --parent TASK-2; {finish}; task move TASK-2 close"),
        "task add --title Other; to_review TASK-2 lead".to_owned(),
        "for move in approve merge fail; do task move TASK-1 $move --detail why; done
        task move TASK-1 done --by worker; task move TASK-1 verify; task move TASK-1 review --by worker
        task move TASK-1 approve; task move TASK-1 merge".to_owned(),
    ];
    assert_snapshot!(cases.map(|script| events_after(&script)).join("\n"), @"
    corrected, created
    approved, format 2, corrected, approved, corrected
    created, corrected, approved, merged, qa_passed, closed, format 2, closed
    created, claimed, done_reported, verified, format 2, review_requested
    approved, merged, qa_failed, done_reported, verified, review_requested, approved, format 2, merged
    ");
}

/// Adds a line to machine a's journal, as a later version would.
fn append_event(sandbox: &Sandbox, event: &str) {
    let journal = sandbox.journal_of("a");
    let last: serde_json::Value = serde_json::from_str(journal.lines().last().unwrap()).unwrap();
    let mut line = serde_json::json!({ "event": event, "ticket": "TASK-1" });
    let digest = Sha256::digest(format!("{}\n{line}", last["hash"].as_str().unwrap()));
    line["hash"] = hex::encode(&digest[..16]).into();
    std::fs::write(sandbox.home.join(JOURNAL), format!("{journal}{line}\n")).unwrap();
}

#[test]
fn a_later_format_asks_for_an_upgrade_and_is_never_repaired_away() {
    for event in ["format 3: upgrade", "an_event_of_the_future"] {
        let sandbox = Sandbox::new();
        sandbox.machines("on a db-task add --title One; on a db-task add --title Two").ok();
        append_event(&sandbox, event);
        let run = sandbox.machines(&format!(
            "try on a db-task list; try on a db-task repair | tail -1
            sed 's/One/Edited/' {JOURNAL} > edited; cp edited {JOURNAL}; try on a db-task repair; cmp edited {JOURNAL}"
        ));
        insta::allow_duplicates! {
            assert_snapshot!(run, @"
            error: from line 3 on, the task journal was written by a later version of dev-board
            hint: upgrade dev-board on this machine; nothing needs repair
            exit 2
            exit 2
            error: from line 3 on, the task journal was written by a later version of dev-board
            hint: upgrade dev-board on this machine; nothing needs repair
            exit 2
            ");
        }
    }
}

#[test]
fn a_later_format_on_the_remote_stops_tasks_and_not_articles() {
    let sandbox = Sandbox::new();
    sandbox.machines("export DEV_BOARD_REMOTE=$remote; on a db-task add --title One; sync b").ok();
    let start = sandbox.journal_of("a").len();
    append_event(&sandbox, "format 3: upgrade");
    let run = sandbox.machines(&format!(
        r#"log=refs/dev-board/demo/log; in_remote() {{ git -C $remote -c user.name=later -c user.email=later@example.org "$@"; }}
        piece=$(tail -1 {JOURNAL} | in_remote hash-object -w --stdin)
        tasks=$(printf '100644 blob %s\t{start:012}.jsonl\n' $piece | in_remote mktree)
        tree=$(printf '040000 tree %s\ttasks\n' $tasks | in_remote mktree)
        in_remote update-ref $log $(in_remote commit-tree -p $log -m "$(in_remote log -1 --format=%s $log)" $tree)
        on b db-post --subject Still --body-text Travels. >/dev/null; try sync b --take-remote-tasks
        DEV_BOARD_REMOTE=$remote try on b db-task ship; on b db-task list"#
    ));
    assert_snapshot!(run, @"
    sent 1 article; received nothing
    error: from line 2 on, the task journal was written by a later version of dev-board
    hint: upgrade dev-board on this machine; nothing needs repair
    exit 20
    CANNOT EVALUATE
    error: from line 2 on, the task journal was written by a later version of dev-board
    hint: upgrade dev-board on this machine; nothing needs repair
    exit 2
    TASK-1  P2  todo  -  One
    ");
}
