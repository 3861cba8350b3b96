//! Labels, epics, dates, comments, `list`, and releases.

use insta::assert_snapshot;

use super::steady;
use crate::sandbox::Sandbox;

fn transcript(script: &str) -> String {
    steady(&Sandbox::new().in_repository(script))
}

#[test]
fn a_title_needs_no_flag_and_an_id_still_can_be_chosen() {
    assert_snapshot!(transcript(
        "db-task add 'A title'; db-task add Refactor; db-task add APP-7 --title Old
        db-task add New --id APP-9
        try db-task add APP-8; try db-task add 'Two titles' --title Other
        db-task list"
    ), @"");
}

#[test]
fn show_gives_the_plan_and_keeps_the_lines_of_long_text() {
    assert_snapshot!(transcript(
        r"db-task add Checkout >/dev/null
        printf 'Why\r\n\r\nStatus: done\r\n' > ../why.md
        db-task add Pay --parent task-1 --label v2,UI --label ui --type decision --due 2020-01-31 \
            --defer '1 March 2999' --description-file ../why.md --acceptance One --acceptance Two
        db-task show TASK-2; db-task show TASK-1; db-task list
        try db-task add X --due 01/02/2030; try db-task add X --description-file ../absent"
    ), @"");
}

#[test]
fn edit_adds_removes_and_clears_on_several_tickets_or_on_none() {
    assert_snapshot!(transcript(
        "for n in 1 2 3; do db-task add T$n --label a,b --due 2999-01-01 >/dev/null; done
        db-task add T4 --depends TASK-1 --defer 2999-01-01 >/dev/null
        db-task edit TASK-3 TASK-4 --add-depends TASK-2 --label C --remove-label A
        db-task list
        try db-task edit TASK-1 TASK-9 --priority 0
        try db-task edit TASK-3 TASK-2 --add-depends TASK-4
        db-task edit TASK-4 --remove-depends TASK-1 --defer none
        db-task edit TASK-1,TASK-2 --due none --label ''
        db-task list"
    ), @"");
}

#[test]
fn a_parent_must_exist_and_close_no_cycle() {
    assert_snapshot!(transcript(
        "db-task add Epic; db-task add Child --parent TASK-1; db-task add Other --depends TASK-1
        try db-task add X --parent TASK-9
        try db-task edit TASK-1 --parent TASK-1
        try db-task edit TASK-1 --parent TASK-2
        try db-task edit TASK-2 --add-depends TASK-3
        try db-task edit TASK-3 --parent TASK-1"
    ), @"");
}

#[test]
fn an_epic_is_never_work_and_closes_after_its_children() {
    assert_snapshot!(transcript(
        "db-task add Epic --priority 0; db-task add Part --parent TASK-1 --type epic
        try db-task move TASK-2 close
        db-task add Leaf --parent TASK-2; db-task add Dropped --parent TASK-1
        db-task move TASK-4 cancel; db-task list --ready
        try db-task move TASK-1 claim; try db-task move TASK-2 close
        reach done TASK-3; db-task list; db-task next; db-task ship
        db-task move TASK-2 close; db-task move TASK-1 close; db-task ship
        try db-task add Late --parent TASK-1"
    ), @"");
}

#[test]
fn a_child_does_not_excuse_a_ticket_from_its_gates() {
    assert_snapshot!(transcript(
        "db-task add Hard; db-task add Easy; db-task add Idea --priority backlog; reach done TASK-2
        db-task edit TASK-3 --parent TASK-1; try db-task ship
        db-task edit TASK-3 --parent none; db-task move TASK-1 claim
        db-task edit TASK-2 --parent TASK-1; try db-task move TASK-1 close
        db-task move TASK-1 release; try db-task move TASK-1 close; try db-task ship"
    ), @"");
}

#[test]
fn next_goes_by_due_date_within_a_priority_and_waits_for_a_deferral() {
    assert_snapshot!(transcript(
        "(db-task add Plain; db-task add Later --due 2999-02-01; db-task add Sooner --due 2999-01-01
        db-task add Low --priority low --due yesterday; db-task add Away --priority 0 --defer tomorrow
        db-task add Back --defer yesterday) >/dev/null
        for n in 1 2 3 4 5; do db-task next --claim --by w$n | head -1; done; db-task next"
    ), @"");
}

#[test]
fn list_filters_and_sorts_by_each_field() {
    assert_snapshot!(transcript(
        r#"(db-task add Epic --label v2; db-task add b --parent TASK-1 --label V2,api --due 2999-01-01
        db-task add a --parent TASK-2 --due 2020-01-01 --priority 1 --feature Pay --description needle
        db-task add c --id TASK-10 --type chore --defer 2999-06-01 --owner ann
        db-task add d; reach review TASK-11; db-task move TASK-11 start --by bo) >/dev/null
        for flags in '--label v2' '--label v2,API' '--parent TASK-1' '--parent none' --due \
            '--due 2021-01-01' --overdue --deferred '--deferred 2999-01-01' '--priority high' \
            '--type epic,chore' '--feature pay' '--owner ann' '--reviewer bo' NEEDLE \
            '--sort due' '--sort priority,title' '--sort id --reverse' '--sort label'; do
            echo "$flags:" $(db-task list $flags 2>/dev/null | cut -d' ' -f1)
        done
        try db-task list --parent TASK-99"#
    ), @"");
}

#[test]
fn a_comment_is_a_linked_article() {
    assert_snapshot!(transcript(&format!(
        "db-task add T; db-task comment task-1 'Ten a second' --by ann >/dev/null
        echo 'From a pipe' | db-task comment TASK-1 - >/dev/null
        try db-task comment TASK-2 Lost; try db-task comment TASK-1 ' '
        try db-task comment TASK-1 'token ghp_{}'
        db-search --task TASK-1 --json | grep -o '\"subject\":\"[^\"]*' | sort -u",
        "a1B2c3D4e".repeat(4)
    )), @"");
}

#[test]
fn a_search_by_prose_finds_related_tickets_for_people_only() {
    assert_snapshot!(transcript(
        "(db-task add 'Retry webhooks' --acceptance 'A 429 is retried with backoff'
        db-task add 'Operate the cache' --description 'Mention a webhook in passing'
        db-task add '権限不足を直す') >/dev/null
        for text in 'webhook retries' backoff 'rate' 'cache eviction policy' 'see task-2' 権限 \
            'we should retry failed webhooks when the gateway drops them during a long deploy window'; do
            echo \"= $text\"; db-search --text \"$text\" 2>/dev/null
        done
        db-search --text 'retry webhooks' --json 2>/dev/null"
    ), @"");
}

#[test]
fn only_backlog_that_nobody_began_is_left_out_of_a_release() {
    assert_snapshot!(transcript(
        "db-task add Dropped; db-task add Idea --priority backlog --depends TASK-1
        db-task move TASK-1 cancel; db-task add Tried --priority backlog; db-task ship
        db-task move TASK-3 claim; db-task move TASK-3 release; try db-task ship"
    ), @"");
}

#[test]
fn a_release_is_a_label_or_an_epic_with_all_under_it() {
    assert_snapshot!(transcript(
        "(db-task add Epic --label v1; db-task add Part --parent TASK-1
        db-task add Leaf --parent TASK-2; db-task add Later --label v2
        db-task add Stranded --depends TASK-4; db-task move TASK-4 block) >/dev/null
        try db-task ship --label V1
        reach done TASK-3; db-task ship --label v1; db-task ship --parent TASK-1
        try db-task ship --label v1 --label v2
        try db-task ship --label v3; try db-task ship --parent TASK-9; try db-task ship --label ''"
    ), @"");
}

#[test]
fn unfinished_work_on_the_integration_branch_blocks_every_release() {
    assert_snapshot!(transcript(
        r#"commit .dev-board.toml 'test = "echo 1 passed in 0.1s"'
        (db-task add Ours --label v1; db-task move TASK-1 cancel; db-task add Theirs
        db-task move TASK-2 claim; git checkout -qb theirs; commit theirs.txt 'a new feature'
        db-task verify TASK-2 --branch theirs; git checkout -q main) >/dev/null 2>&1
        db-task ship --label v1
        git merge -q theirs; try db-task ship --label v1"#
    ), @"");
}

#[test]
fn only_a_terminal_leaves_out_old_finished_tickets() {
    assert_snapshot!(transcript(
        r"printf 'ID,Title,Status\nA-1,Old,Done\nA-2,New,Todo\nA-3,Open,Todo\n' | dev-board import - >/dev/null
        db-task move A-2 cancel >/dev/null
        watch() { NO_COLOR=1 script -qec $1 /dev/null | tr -d '\r'; }
        IFS=:; watch 'db-task list'; watch 'db-task list --all' | wc -l; db-task list | wc -l"
    ), @"");
}
