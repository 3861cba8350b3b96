//! What "done" and CLEAR promise, tried with real git as a hurried team would use it.

use insta::assert_snapshot;

use super::steady;
use crate::sandbox::Sandbox;

/// Each file in `t` is a test, and each run of them is noted in `~/runs`. `approved ID FILE TEXT`
/// leaves main checked out, with the work on a branch named after the ticket.
const TEAM: &str = r#"
commit run 'echo >> ~/runs; good=0 bad=0; for t in t/*; do if sh $t; then good=$((good+1)); else bad=$((bad+1)); fi; done
echo "$bad failed, $good passed in 0.1s"; [ $bad = 0 ]'
commit t/first true; commit .dev-board.toml 'test = "sh run"'; git push -q -u origin main
quietly() { "$@" > ~/said 2>&1 || { cat ~/said; false; }; }
start() { quietly db-task add $1 --title t; quietly db-task move $1 claim; git switch -qc $1 main; commit "$2" "$3"; }
approve() { quietly db-task verify $1 --branch $1; quietly db-task move $1 review; quietly db-task move $1 approve --by judge; }
approved() { start "$@"; approve $1; git switch -q main; }
close() { for step in merge pass close; do quietly db-task move $1 $step --by judge; done; }
finished() { approved "$@"; git merge -q --no-ff -m "Merge $1" $1; close $1; }
why() { try "$@" | head -1; }
"#;

fn team(script: &str) -> String {
    steady(&Sandbox::new().in_repository(&format!("{TEAM}{script}")))
}

#[test]
fn honest_work_is_found_however_it_is_merged() {
    let said = team(
        "approved A-1 a 1; git merge -q A-1; close A-1; wc -l < ~/runs
        approved A-2 b 1; commit other 1; git merge -q --no-ff -m Merge A-2; close A-2
        approved A-3 c 1; commit other 2; git merge -q --squash A-3 >/dev/null 2>&1; git commit -qm Squash; close A-3
        start A-4 d 1; commit e 1; approve A-4; git switch -q main; commit other 3; quietly git cherry-pick A-4~1 A-4; close A-4
        commit a 'edited later'; db-task list --all; db-task ship",
    );
    assert_snapshot!(said, @"
    exit: 1
    error: claim is a move, not a command
    hint: run db-task move ID claim
    ");
}

#[test]
fn a_squash_on_the_origin_is_found_by_a_clone_that_never_had_the_branch() {
    let said = team(
        "approved A-1 a 1; git clone -q ~/origin.git ~/host; git clone -q --depth 1 file://$HOME/origin.git ~/other
        git -C ~/other config include.path $PWD/.git/ssh; git -C ~/other remote set-url origin git@example.org:app
        git config -f .git/ssh ssh.variant simple; git config -f .git/ssh core.sshCommand \"$(git config core.sshCommand)\"
        (cd ~/host; commit other 1; commit a 1; git push -q)
        cd ~/other; db-task move A-1 merge",
    );
    assert_snapshot!(said, @"
    exit: 1
    error: claim is a move, not a command
    hint: run db-task move ID claim
    ");
}

#[test]
fn two_branches_that_pass_alone_and_fail_together_are_not_both_merged() {
    let said = team(
        "approved A-1 t/alone 'test ! -e b'; approved A-2 b 1
        git merge -q A-1; close A-1; git merge -q -m Merge A-2; try db-task move A-2 merge; db-task ship | head -3",
    );
    assert_snapshot!(said, @"
    exit: 1
    error: claim is a move, not a command
    hint: run db-task move ID claim
    ");
}

#[test]
fn a_later_commit_voids_the_verdict_wherever_it_is_and_however_the_work_was_named() {
    let said = team(
        "start A-1 a 1; quietly db-task verify A-1 --branch $(git rev-parse HEAD); quietly db-task move A-1 review
        quietly db-task move A-1 approve --by judge; commit a 2; git push -q origin A-1; git reset -q --hard HEAD~1
        git update-ref -d refs/remotes/origin/A-1; git switch -q main; git merge -q A-1
        why db-task move A-1 merge; db-task list",
    );
    assert_snapshot!(said, @"
    exit: 1
    error: claim is a move, not a command
    hint: run db-task move ID claim
    ");
}

#[test]
fn changed_criteria_void_an_approval() {
    let said = team(
        "approved A-1 a 1; quietly db-task edit A-1 --acceptance 'It must also retry'; git merge -q A-1
        db-task list; why db-task move A-1 merge
        quietly db-task move A-1 approve --by judge; close A-1; why db-task edit A-1 --acceptance 'And log'",
    );
    assert_snapshot!(said, @"
    exit: 1
    error: claim is a move, not a command
    hint: run db-task move ID claim
    ");
}

#[test]
fn a_word_gives_static_only_and_outweighs_no_failure() {
    let said = team(
        "start A-1 a 1; db-task verify A-1 --branch A-1 --docs-only --by judge | tail -1
        db-task verify A-1 --branch A-1 --test 'echo 1 passed in 1s' --by judge | tail -1
        db-task move A-1 verify --by judge
        commit t/red false; why db-task verify A-1 --branch A-1
        why db-task move A-1 done; why db-task move A-1 verify --by judge
        db-task verify A-1 --branch A-1 --docs-only --by judge | tail -1; why db-task move A-1 review",
    );
    assert_snapshot!(said, @"
    exit: 1
    error: claim is a move, not a command
    hint: run db-task move ID claim
    ");
}

#[test]
fn lost_tests_are_put_before_the_reviewer() {
    let said = team(
        "commit t/second true; git push -q; start A-1 a 1; git rm -q t/second; git commit -qm Drop
        db-task verify A-1 --branch A-1; quietly db-task move A-1 review; db-task show A-1 | grep -i -e caution -e fewer -e lost",
    );
    assert_snapshot!(said, @"
    exit: 1
    error: claim is a move, not a command
    hint: run db-task move ID claim
    ");
}

#[test]
fn reverted_or_dropped_work_blocks_a_release_until_it_is_restored_or_waived() {
    let said = team(
        "finished A-1 a 1; quietly git revert -m 1 HEAD; try db-task ship; db-task list --all
        quietly git revert HEAD; db-task ship | head -1
        finished A-2 b 1; git reset -q --hard HEAD~1; why db-task ship
        why db-task move A-2 waive --detail 'Not needed'; db-task move A-2 waive --by judge --detail 'Not needed'; db-task ship",
    );
    assert_snapshot!(said, @"
    exit: 1
    error: claim is a move, not a command
    hint: run db-task move ID claim
    ");
}

#[test]
fn merged_work_that_failed_qa_blocks_a_release_even_if_its_ticket_is_cancelled() {
    let said = team(
        "approved A-1 a 1; git merge -q A-1; quietly db-task move A-1 merge
        quietly db-task move A-1 fail --by judge --detail 'It crashes'; quietly db-task move A-1 cancel; try db-task ship
        quietly git revert HEAD; db-task ship",
    );
    assert_snapshot!(said, @"
    exit: 1
    error: claim is a move, not a command
    hint: run db-task move ID claim
    ");
}

#[test]
fn nobody_reviews_their_own_work_by_changing_directory_or_by_letting_another_claim() {
    let said = team(
        "unset DEV_BOARD_AUTHOR; start A-1 a 1; quietly db-task verify A-1 --branch A-1; quietly db-task move A-1 review
        git worktree add -q ../elsewhere -b elsewhere; (cd ../elsewhere; try db-task move A-1 approve | grep -c 'worked on it')
        start A-2 b 1; quietly db-task verify A-2 --branch A-2; quietly db-task move A-2 review --by helper
        why db-task move A-2 approve --by helper",
    );
    assert_snapshot!(said, @"
    exit: 1
    error: claim is a move, not a command
    hint: run db-task move ID claim
    ");
}

#[test]
fn an_origin_that_is_out_of_reach_is_a_warning_and_a_git_that_fails_is_an_error() {
    let said = team(
        "finished A-1 a 1; mv ~/origin.git ~/away; db-task ship 2>&1 | cut -d: -f1,2; mv ~/away ~/origin.git
        tree=$(git rev-parse main^{tree} | sed 's|..|&/|'); commit b 1; rm -f .git/objects/$tree; try db-task ship | sed -n '1p;$p'",
    );
    assert_snapshot!(said, @"
    exit: 1
    error: claim is a move, not a command
    hint: run db-task move ID claim
    ");
}
