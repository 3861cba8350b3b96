//! `add`, `edit` and `comment` without the remote.

use insta::assert_snapshot;

use crate::sandbox::{Run, Sandbox};

/// Two machines share TASK-1. `away COMMAND…` runs while the remote is gone, and `titles MACHINE`
/// lists what it shows.
const TWO_MACHINES: &str = r#"
task() { machine=$1; shift; on $machine db-task "$@"; }
away() { mv $remote $remote.away; try "$@"; mv $remote.away $remote; }
titles() { task $1 list --format csv 2>/dev/null | tail -n +2 | cut -d, -f1,2 | sort | tr -d '\r' | xargs; }
quietly() { "$@" >/dev/null 2>&1; }
quietly on a dev-board sync --remote $remote; quietly task a add --title Shared; quietly on b dev-board sync --remote $remote
"#;

fn two_machines(script: &str) -> Run {
    Sandbox::new().machines(&format!("{TWO_MACHINES}{script}"))
}

#[test]
fn an_addition_and_an_edit_wait_and_arrive_once_while_gates_need_the_remote() {
    let run = two_machines(
        "away task a add --title Offline; quietly away task a edit TASK-1 --title Retitled
        try task a list; try task a outbox; on a dev-board | grep -o '[0-9] task events unsent'
        away task a move TASK-2 claim | grep -v '^error'; away task a ship | tail -1
        sync a; sync a; sync b; titles b; task a outbox",
    );
    assert_snapshot!(run, @"");
}

#[test]
fn a_taken_id_is_renumbered_with_its_edits_links_and_comments() {
    let run = two_machines(
        r#"mv $remote $remote.away
        quietly task a add --title Mine; quietly task a add --title Child --parent TASK-2
        quietly task a add --title Later --depends TASK-2; quietly task a edit TASK-2 --title 'Mine too'
        quietly task b add --title Theirs
        post() { DEV_BOARD_REMOTE=$top/nowhere on $1 db-post --author same --task TASK-2 --subject "$2" --body-text "$2" >/dev/null; }
        post a 'About mine'; post b 'About theirs'
        mv $remote.away $remote
        for machine in b a b; do on $machine dev-board sync; done; titles b
        task b show TASK-3 --json | grep -o '"parent": *"[^"]*"'
        task b show TASK-4 --json | tr -d ' \n' | grep -o '"dependsOn":[^]]*]'
        for id in TASK-2 TASK-5; do echo $id: $(task b show $id | grep -o 'About [a-z]*' | sort -u); done"#,
    );
    assert_snapshot!(run, @"");
}

#[test]
fn a_move_never_lands_on_the_ticket_that_took_its_id() {
    let run = two_machines(
        "quietly away task a add --title Mine; quietly task b add --title Theirs
        try task a move TASK-2 claim; try task a move TASK-3 claim
        quietly away task a add --title Again; quietly task b add --title First
        on a dev-board sync --background; try task a edit TASK-4 --title Wrong; titles a",
    );
    assert_snapshot!(run, @"");
}

#[test]
fn what_collides_or_is_refused_is_kept_and_the_rest_arrives() {
    let run = two_machines(
        r#"quietly task a add --title Second; quietly sync b
        quietly away task a edit TASK-1 --title Ours --priority high --add-label ours
        quietly away task a edit TASK-1 --add-depends TASK-2; quietly away task a add --title Last
        quietly task b edit TASK-1 --title Theirs --add-label theirs; quietly task b edit TASK-2 --depends TASK-1
        try sync a; titles a; task a show TASK-1 --json | tr -d ' \n' | grep -oE '"labels":[^]]*]|"priority":"[a-z]*"'
        try task a outbox; try task a add --title More; task a outbox --discard; try sync a"#,
    );
    assert_snapshot!(run, @"");
}

#[test]
fn a_push_whose_answer_is_lost_and_a_crash_after_one_double_nothing() {
    let run = two_machines(
        r#"outbox=a/.local/state/dev-board-tasks/demo/outbox.json
        lose_answer() { hook post-receive "rm \$0; mv $remote $remote.away; kill -9 \$PPID"; "$@" >/dev/null 2>&1 && echo done || echo failed; mv $remote.away $remote; }
        lose_answer task a add --title Direct; task a outbox | grep -c Waiting; quietly sync a
        quietly away task a add --title Queued; cp $outbox saved; lose_answer sync a
        quietly task b add --title Between; quietly sync a
        cp saved $outbox; titles a; sync a; quietly sync b; titles b"#,
    );
    assert_snapshot!(run, @"");
}

#[test]
fn processes_at_once_get_ids_of_their_own_and_a_retry_is_one_request() {
    let run = two_machines(
        "mv $remote $remote.away
        for n in 1 2 3 4; do quietly task a add --title Same & quietly task a add --title Once --idempotency-key once & done; wait
        mv $remote.away $remote
        quietly sync a & quietly sync a & quietly task a add --title Online; wait
        quietly sync b; titles b | tr ' ' '\\n' | cut -d, -f2 | sort | xargs",
    );
    assert_snapshot!(run, @"");
}

#[test]
fn a_purge_and_the_check_for_secrets_cover_the_outbox() {
    let token = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    let run = two_machines(&format!(
        "quietly away task a add --title 'Use {token}'; quietly away task a add --title 'Use hunter2-swordfish'
        grep -rl {token} a || echo no token
        echo hunter2-swordfish > leak; quietly away on a dev-board purge --yes < leak
        grep -rl swordfish a || echo no leak; quietly sync a; quietly sync b; titles b"
    ));
    assert_snapshot!(run, @"");
}

#[test]
fn forgetting_says_its_cost_and_rejoining_loses_and_doubles_nothing() {
    let run = two_machines(
        "quietly away task a add --title Offline; try on a dev-board sync --forget
        try on a dev-board sync --forget --force
        quietly task a move TASK-1 claim; quietly task a edit TASK-1 --title Retitled; quietly task b add --title Theirs
        try on a dev-board sync --remote $remote | tail -2
        quietly on a dev-board sync --remote $remote --take-remote-tasks
        quietly task a join a/.local/state/dev-board-tasks/demo/events.set-aside-*
        quietly sync b; titles b; task b list --owner a | grep -c TASK-1",
    );
    assert_snapshot!(run, @"");
}
