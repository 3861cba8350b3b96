//! `claim`, `submit`, `approve`, `changes` and `land`.

use insta::assert_snapshot;

use super::steady;
use crate::sandbox::Sandbox;

/// The tests fail if `broken` exists, or both `left` and `right` do. `submitted N FILE` and
/// `approved N FILE` bring a new ticket that far, on the branch `fN`.
const PROJECT: &str = r#"
exec 2>&1
commit test.sh 'if [ -e broken ] || [ -e left -a -e right ]; then echo "test result: FAILED. 0 passed; 1 failed"; exit 1; fi
echo "test result: ok. 2 passed; 0 failed"'
commit .dev-board.toml 'test = "sh test.sh"'; git push -q origin main
worker() { try db-task "$@" --by worker; }
reviewer() { try db-task "$@" --by reviewer; }
submitted() {
    db-task add --title "Work $1" >/dev/null; db-task claim TASK-$1 --by worker >/dev/null 2>&1
    git switch -qc f$1 main; commit $2 $1; git push -q origin f$1
    db-task submit --by worker >/dev/null 2>&1; git switch -q main
}
approved() { submitted $1 $2; db-task approve TASK-$1 --by reviewer >/dev/null 2>&1; }
forge() { ( [ -d ../forge ] || git clone -q ../origin.git ../forge; cd ../forge; git fetch -q; eval "$1"; git push -q origin main ) >/dev/null; }
"#;

fn run(script: &str) -> String {
    steady(&Sandbox::new().in_repository(&format!("{PROJECT}{script}")))
}

#[test]
fn a_squashed_pull_request_takes_four_commands() {
    assert_snapshot!(run("
        db-task add --title Retry; worker claim task-1
        git switch -qc retry; commit a 1; worker submit; worker submit
        reviewer land; reviewer changes TASK-1 'Add b'
        commit b 2; git push -q origin retry; worker submit; worker approve TASK-1
        reviewer approve TASK-1; reviewer land TASK-1
        forge 'commit other 1; git merge -q --squash origin/retry 2>&1; git commit -qm Retry'
        reviewer land; reviewer land; reviewer land TASK-1; db-task ship
    "), @"");
}

#[test]
fn submit_says_what_stops_it() {
    assert_snapshot!(run("
        db-task add --title One; db-task add --title Two; worker submit; worker submit TASK-1
        worker move TASK-1 TASK-2 claim; worker submit TASK-1
        git switch -qc work; worker submit; worker submit TASK-1; reviewer submit TASK-1
        commit broken 1; echo more >> README; worker submit TASK-1
        git checkout -q README; worker submit TASK-1
        git switch -qc fix/task-2 main; commit a 1; touch forgotten; worker submit
    "), @"");
}

#[test]
fn a_new_commit_needs_a_new_submission_and_approval() {
    assert_snapshot!(run("
        approved 1 a; git switch -q f1; commit b 2; reviewer land --merge
        worker submit; reviewer land TASK-1 --merge
        reviewer approve TASK-1; reviewer land --merge; git ls-tree --name-only main
    "), @"");
}

#[test]
fn a_workers_land_stops_in_qa() {
    assert_snapshot!(run("
        approved 1 a; git merge -q f1; worker land; worker land TASK-1
        git revert --no-edit HEAD >/dev/null; reviewer land; db-task log TASK-1 --json | grep -c qa_passed || true
        git revert --no-edit HEAD >/dev/null; reviewer land
    "), @"");
}

#[test]
fn a_worker_cannot_lift_qa_by_a_person() {
    assert_snapshot!(run(r#"
        echo 'qa = "person"' >> .dev-board.toml; git commit -qam qa
        db-task add --title One; worker move TASK-1 claim; git switch -qc f1
        commit .dev-board.toml 'test = "sh test.sh"'; worker submit; reviewer approve TASK-1
        reviewer land --merge; git push -q origin main; reviewer land TASK-1
        worker pass TASK-1; reviewer pass TASK-1; worker land
    "#), @"");
}

#[test]
fn a_local_merge_leaves_nothing_half_done() {
    assert_snapshot!(run("
        approved 1 left; approved 2 right; approved 3 left; approved 4 mine
        echo draft > mine; echo edit >> README; reviewer land --merge
        git status --short; cat mine; git log --first-parent --format=%s -2; sh test.sh
        rm mine; reviewer land TASK-4 --merge; git status --short
    "), @"");
}

#[test]
fn a_red_merge_is_not_closed() {
    assert_snapshot!(run("
        approved 1 left; forge 'commit right 1; git merge -q origin/f1'; reviewer land
        forge 'git rm -q right; git commit -qm fix'; reviewer land
    "), @"");
}

#[test]
fn a_dependency_lands_first() {
    assert_snapshot!(run("
        approved 1 a; approved 2 b; db-task edit TASK-1 --depends TASK-2; reviewer land --merge
    "), @"");
}

#[test]
fn work_that_was_merged_first_takes_four_commands_too() {
    assert_snapshot!(run("
        commit a 1; db-task add --title Merged; worker move TASK-1 claim
        worker submit --branch HEAD --base HEAD^; reviewer submit TASK-1 --branch HEAD --base HEAD^
        reviewer approve TASK-1; reviewer land; db-task ship
    "), @"");
}

#[test]
fn a_decision_needs_an_approval_and_no_branch() {
    assert_snapshot!(run("
        db-task add --title 'Pick a queue' --type decision; worker move TASK-1 claim
        worker submit; worker approve TASK-1; worker land TASK-1; worker edit TASK-1 --type code
        reviewer approve TASK-1; db-task ship; db-task doctor --quiet
    "), @"");
}

#[test]
fn a_chore_is_no_way_round_the_tests() {
    assert_snapshot!(run("
        db-task add --title Code; db-task add --title Chore --type chore
        worker move TASK-1 TASK-2 claim; worker edit TASK-1 --type chore
        git switch -qc task-2; commit broken 1; git switch -q main; worker submit TASK-2
        git switch -q task-2; worker submit; git switch -q main; git branch -qD task-2
        worker submit TASK-2; reviewer approve TASK-2
    "), @"");
}

#[test]
fn someone_alone_is_led_to_solo() {
    assert_snapshot!(run("
        db-task add --title One; db-task move TASK-1 claim; commit a 1
        try db-task close TASK-1; try db-task submit; try db-task init --preset solo --by other
        db-task init --preset solo; try db-task submit; db-task close TASK-1; db-task ship
        db-task add --title Two; db-task move TASK-2 claim; try db-task land TASK-2
        git switch -qc two; commit b 1; db-task submit; db-task land --merge
    "), @"");
}

#[test]
fn an_app_team_lands_by_its_roles() {
    assert_snapshot!(run("
        db-task init --preset app-team; db-task add --title One --by web-developer
        db-task move TASK-1 claim --by web-developer; git switch -qc one; echo 1 > a; git add a; git commit -qm a
        db-task submit --by web-developer; db-task submit TASK-1 --by verification-engineer
        db-task approve TASK-1 --by code-reviewer; db-task land --merge --by code-reviewer
        db-task land --merge --by tech-lead; db-task land --by qa-engineer; db-task land --by tech-lead
    "), @"");
}

#[test]
fn moves_take_several_tickets_and_work_as_commands() {
    assert_snapshot!(run("
        for title in One Two Three; do db-task add --title $title; done
        db-task move TASK-1 --by worker claim; try db-task move TASK-1 TASK-9 TASK-2 claim --by other
        db-task --by lead block TASK-1 TASK-2 flaky; db-task unblock TASK-1,TASK-2 'It is mended'
        try db-task cancel TASK-3 TASK-33; try db-task move TASK-1 clam; try db-task reopen
        db-task done TASK-1 --by worker
    "), @"");
}
