//! Labels, parents, dates, descriptions and criteria, from each tracker.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

/// The planning fields of each ticket that is on the board after a script.
fn planned(sandbox: &Sandbox, script: &str) -> String {
    sandbox.in_repository(script).ok();
    let tickets = sandbox.in_repository("db-task list --json").json();
    let fields = "id status type labels parent due defer dependsOn description criteria";
    let mut lines = String::new();
    for ticket in tickets.as_array().unwrap() {
        for name in fields.split(' ') {
            let value = ticket[name].to_string();
            if !["null", "[]", "\"\"", "\"code\"", "\"todo\""].contains(&value.as_str()) {
                lines += &format!(" {name}={value}");
            }
        }
        lines += "\n";
    }
    lines
}

fn imported(file: &str) -> String {
    planned(&Sandbox::new(), &format!("dev-board import - <<'END'\n{file}\nEND"))
}

#[test]
fn github_gives_a_checklist_stated_dependencies_and_sub_issues() {
    assert_snapshot!(imported(r#"[
{"number":12,"title":"A","url":"https://github.com/o/r/issues/12","labels":[{"name":"v2"}],"body":"Depends on #13 and x/y#13\n- [ ] One\n- [x] Two","parent":{"number":14},"milestone":{"title":"M","dueOn":"2030-01-31T00:00:00Z"}},
{"number":13,"title":"B","html_url":"https://github.com/o/r/issues/13","parent_issue_url":"https://api.github.com/repos/o/r/issues/14"},
{"number":14,"title":"C","url":"https://github.com/o/r/issues/14","subIssues":{"nodes":[{"number":15}]}},
{"number":15,"title":"D","url":"https://github.com/o/r/issues/15"}]"#), @r#"
    id="GH-12" labels=["v2"] parent="GH-14" due="2030-01-31T23:59:59Z" dependsOn=["GH-13"] description="Depends on #13 and x/y#13\n- [ ] One\n- [x] Two" criteria=["One","Two"]
    id="GH-13" parent="GH-14"
    id="GH-14"
    id="GH-15" parent="GH-14"
    "#);
}

#[test]
fn beads_and_taskwarrior_give_dates_and_labels() {
    assert_snapshot!(imported(r#"{"id":"bd-1","title":"A","issue_type":"epic","status":"in_progress","defer_until":"2999-01-01T00:00:00Z"}
{"id":"bd-2","title":"B","issue_type":"chore","description":"Why","labels":["x"],"due_at":"2030-01-31T12:00:00Z","dependencies":[{"depends_on_id":"bd-1","type":"parent-child"}]}
{"uuid":"5f0c1a52-0000-4000-8000-000000000001","description":"C","tags":["y"],"due":"20300131T120000Z","wait":"29990101T000000Z"}"#), @r#"
    id="BD-1" type="epic" defer="2999-01-01T00:00:00Z"
    id="BD-2" labels=["x"] parent="BD-1" due="2030-01-31T12:00:00Z" defer="2999-01-01T00:00:00Z" description="Why"
    id="TASK-1" labels=["y"] due="2030-01-31T12:00:00Z" defer="2999-01-01T00:00:00Z"
    "#);
}

#[test]
fn tables_give_parents_by_key_number_or_title() {
    let jira = "Summary,Issue key,Issue id,Issue Type,Labels,Labels,Due date,Parent,Description\n\
        Child,SHOP-2,102,Story,a,b,31/Jan/30 12:00 AM,101,\"Depends on SHOP-3 and UTF-8\nh3. Acceptance criteria\n* One\"\n\
        Epic,SHOP-1,101,Epic,,,,,\nOther,SHOP-3,103,Bug,,,,,";
    let linear = "ID,Title,Labels,Project,Parent issue,Due Date\nENG-1,A,\"a, b\",P,,2030-01-31\nENG-2,B,,P,ENG-1,";
    let notion = "Name,Tags,Parent item,Due\n\"Plan, then build\",a,,\"January 2, 2030 → January 5, 2030\"\n\
        Part,,\"Plan, then build (https://n.so/a)\",";
    assert_snapshot!([jira, linear, notion].map(imported).join("\n"), @r#"
    id="SHOP-2" labels=["a","b"] parent="SHOP-1" due="2030-01-31T23:59:59Z" dependsOn=["SHOP-3"] description="Depends on SHOP-3 and UTF-8\nh3. Acceptance criteria\n* One" criteria=["One"]
    id="SHOP-1" type="epic"
    id="SHOP-3"

    id="ENG-1" labels=["a","b"] due="2030-01-31T23:59:59Z"
    id="ENG-2" parent="ENG-1"

    id="TASK-1" labels=["a"] due="2030-01-05T23:59:59Z"
    id="TASK-2" parent="TASK-1"
    "#);
}

#[test]
fn a_parent_that_comes_later_counts_and_one_that_closes_a_cycle_does_not() {
    let script = "printf 'ID,Title,Parent,Depends on\nA-1,a,A-9,\nA-2,b,A-3,A-3\nA-3,c,,\nA-4,d,A-4,\n' > 1.csv
        printf 'ID,Title\nA-9,e\n' > 2.csv; dev-board import 1.csv; dev-board import 2.csv; db-task doctor";
    assert_snapshot!(planned(&Sandbox::new(), script), @r#"
    id="A-1" parent="A-9"
    id="A-2" dependsOn=["A-3"]
    id="A-3"
    id="A-4"
    id="A-9"
    "#);
}

#[test]
fn our_own_exports_keep_the_plan() {
    let source = Sandbox::new();
    let before = planned(
        &source,
        "db-task add Child --label '[a],b c' --due friday --defer 36h --type chore --description '- [ ] x
        y' --acceptance One --acceptance Two
        db-task add Epic --type epic --label =v2; db-task edit TASK-1 --parent TASK-2",
    );
    for format in ["csv", "json"] {
        let export = source.in_repository(&format!("db-task list --format {format}"));
        assert_eq!(imported(export.ok()), before, "{format}");
    }
}

#[test]
fn a_day_typed_into_our_own_export_is_local_and_an_instant_stays() {
    let export =
        "db-task add One --due 2030-03-05T00:00:00Z; db-task add Two --due 2030-03-07T12:00:00Z
        db-task list --format csv | sed 's/2030-03-07T12:00:00[.0]*Z/2030-03-10/' > ../edited.csv";
    let first = Sandbox::new();
    first.in_repository(export).ok();
    let file = first.home.join("edited.csv");

    let planned = planned(&Sandbox::new(), &format!("TZ=PST8 dev-board import {file:?}"));

    assert!(planned.contains("2030-03-05T00:00:00Z"), "{planned}");
    assert!(planned.contains("2030-03-11T07:59:59Z"), "{planned}");
}

#[test]
fn a_span_is_deferred_until_its_start_and_due_at_its_end() {
    let planned = imported("Name,Due,Defer\nOne,2030-01-01 → 2030-01-31,2030-01-02 → 2030-02-01");
    assert!(
        planned.contains(r#"due="2030-01-31T"#) && planned.contains(r#"defer="2030-01-02T"#),
        "{planned}"
    );
}
