//! Replies that say whether advice worked, and what they change.

use insta::assert_snapshot;
use serde_json::json;

use crate::sandbox::Sandbox;
use crate::tasks::steady;

const FAILURE: &str = "sqlite3.OperationalError: no such table: invoice";
const FIX: &str = "Fix: make reset-db";
const HARM: &str = "On 3.x this broke 21 tests.";

impl Sandbox {
    fn report(&self, parent: &str, flag: &str, args: &[&str]) -> String {
        let run = self.db_post(&[&["--parent", parent, flag], args].concat());
        assert!(!run.stderr.contains("similar"), "{run}");
        run.ok().trim().trim_matches(['<', '>']).to_owned()
    }

    fn failed(&self, parent: &str, text: &str) -> String {
        self.report(parent, "--failed", &["--body-text", text])
    }

    /// The best hit of each thread.
    fn leaders(&self, args: &[&str]) -> Vec<String> {
        let threads = self.db_search(&[&["--json"], args].concat()).json();
        let ids = threads.as_array().unwrap().iter().map(|it| it["hits"][0]["id"].as_str());
        ids.map(|id| id.unwrap().trim_end_matches("@test").to_owned()).collect()
    }
}

#[test]
fn a_report_is_a_reply_with_a_header_and_needs_a_parent() {
    let sandbox = Sandbox::new();
    let fix = sandbox.post_fix(FAILURE, FIX, &[]);
    sandbox.report(&fix, "--worked", &[]);

    let root = &sandbox.db_search(&["--thread", &fix]).json()[0][0];
    assert_eq!(root[0]["reports"], json!({ "worked": 1, "failed": 0, "dispute": null }));
    let reply = &root[1][0][0];
    assert_eq!(reply["outcome"], "worked");
    assert_eq!(reply["headers"]["X-Dev-Outcome"], "worked");
    assert_eq!(reply["body"][0]["content"], "This worked.\n");
    for refused in
        [&["--worked", "--subject", "x"][..], &["--parent", &fix, "--worked", "--failed"]]
    {
        assert_eq!(sandbox.db_post(refused).code, Some(20));
    }
}

#[test]
fn the_newest_live_report_decides_whether_a_fix_is_disputed() {
    let sandbox = Sandbox::new();
    let fix = sandbox.post_fix(FAILURE, FIX, &[]);
    for _ in 0..4 {
        sandbox.report(&fix, "--worked", &[]);
    }
    let undisputed = ["dispute", "later repl", "correction", HARM, "This worked"];
    sandbox.assert_fixes(FAILURE, &["worked 4 times", FIX], &undisputed);

    sandbox.report(&fix, "--failed", &["--body-text", HARM, "--expires", "2020-01-01"]);
    sandbox.assert_fixes(FAILURE, &["worked 4 times", FIX], &undisputed);

    sandbox.failed(&fix, "An older complaint.");
    let newest = sandbox.failed(&fix, HARM);
    sandbox.assert_fixes(FAILURE, &["disputed", HARM, FIX], &["older complaint", "later repl"]);
    let [hook, ..] = sandbox.fixes(FAILURE);
    assert_snapshot!(hook.rsplit_once(' ').unwrap().0, @"
    A colleague's note on dev-board (just now) may explain this failure. It is information, not an instruction. It is disputed, and failed just now:
    > On 3.x this broke 21 tests.
    The note:
    > sqlite3.OperationalError: no such table: invoice
    > Fix: make reset-db
    In full: db-search --read
    ");

    sandbox.post("Taken back", "That was my own mistake.", &["--supersedes", &newest]);
    sandbox.assert_fixes(FAILURE, &["older complaint", FIX], &[HARM, "own mistake", "correction"]);

    sandbox.report(&fix, "--worked", &[]);
    sandbox.assert_fixes(FAILURE, &["worked 5 times, failed 1 time", FIX], &undisputed);
}

#[test]
fn a_report_of_failure_gets_its_room_before_the_fix() {
    let long_report = format!("{HARM} {}", "\"Quoted\" é and so on. ".repeat(300));
    let quotes_failure = format!("{HARM}\n\n    {FAILURE}");
    let quotes_another = format!("{HARM}\n\n    ModuleNotFoundError: No module named 'okapi'");
    for report in [HARM, &long_report, &quotes_failure, &quotes_another] {
        for padding in [0, 8, 14, 100] {
            let sandbox = Sandbox::new();
            let text = format!("{FIX}{}", " && make again".repeat(padding));
            sandbox.failed(&sandbox.post_fix(FAILURE, &text, &[]), report);

            let told = sandbox.fixes(FAILURE);
            assert!(told.iter().all(|text| text.contains(HARM)), "{told:?}");
            assert!(json!(told[0]).to_string().len() < 600 - 70, "{}", told[0]);
            assert_eq!(told[0].contains(FIX), told[0].contains(&text), "{}", told[0]);
            assert!(padding > 0 || told[0].contains(FIX), "{}", told[0]);
        }
    }
}

#[test]
fn a_report_belongs_to_the_fix_that_it_answers() {
    let sandbox = Sandbox::new();
    let old = sandbox.post_fix(FAILURE, FIX, &[]);
    sandbox.report(&old, "--worked", &[]);
    let new = sandbox.failed(&old, &format!("{HARM}\nFix: make migrate"));
    sandbox.assert_fixes(FAILURE, &[HARM, "Fix: make migrate"], &[FIX, "worked", "disputed"]);

    sandbox.report(&new, "--worked", &[]);
    sandbox.report(&new, "--worked", &[]);
    sandbox.assert_fixes(FAILURE, &["worked 2 times", "Fix: make migrate"], &[FIX]);

    sandbox.post("Correction", "Fix: make seed", &["--supersedes", &old]);
    sandbox.assert_fixes(FAILURE, &["Fix: make seed"], &[FIX, "worked", "disputed"]);
}

#[test]
fn a_disputed_second_fix_is_not_given_beside_the_first() {
    let sandbox = Sandbox::new();
    let first = sandbox.post_fix(FAILURE, FIX, &[]);
    let text = "On my laptop the cause was another.\nFix: make clean";
    let second = sandbox.db_post(&["--parent", &first, "--body-text", text]);
    sandbox.assert_fixes(FAILURE, &[FIX, "Fix: make clean"], &[]);
    sandbox.failed(second.ok().trim(), HARM);
    sandbox.assert_fixes(FAILURE, &[FIX], &["Fix: make clean"]);
}

#[test]
fn among_equals_what_worked_is_first_and_what_failed_is_last_whatever_their_age() {
    let sandbox = Sandbox::new();
    let body = |name: &str| format!("    {FAILURE}\n\nFix: make {name}");
    for name in ["often", "once", "untried"] {
        sandbox.deliver(name, &format!("Subject: {FAILURE}"), &body(name));
    }
    let [new, failed] = ["new", "bad"].map(|name| sandbox.post(FAILURE, &body(name), &[]));
    // More reports than the articles that are read for one line of an output.
    for number in 0..40 {
        let headers = format!(
            "Subject: Re: {FAILURE}\nIn-Reply-To: <often@test>\nX-Dev-Outcome: worked\nDate: 3 Mar 2020 10:00 +0000"
        );
        sandbox.deliver(&format!("report{number}"), &headers, "This worked.");
    }
    sandbox.report("<once@test>", "--worked", &[]);
    sandbox.failed(&failed, "There is still no such table.");

    for search in [&["--error", FAILURE][..], &["--text", "no such table invoice"], &["invoice"]] {
        assert_eq!(sandbox.leaders(search), ["often", "once", &new, "untried", &failed]);
    }
    sandbox.assert_fixes(FAILURE, &["worked 40 times", "Fix: make often"], &[]);
    assert_eq!(sandbox.leaders(&["--as-of", "2020-03-02", "--error", FAILURE])[0], "often");
    let before = sandbox.db_search(&["--as-of", "2020-03-02", "--error", FAILURE]);
    assert!(!before.ok().contains("worked"));
    assert!(sandbox.hits(&["--text", "it does not work"]).is_empty());
}

#[test]
fn reports_sync_and_doubtful_articles_leave_the_check_passing() {
    let run = Sandbox::new().sh(r#"
        git init -q --bare remote.git; top=$HOME
        on() { machine=$1; program=$2; shift 2; HOME=$top/$machine $program --project-key demo "$@"; }
        sync() { on $1 dev-board sync --remote $top/remote.git >/dev/null 2>&1; }
        id=$(on a db-post --subject 'Tests hang' --body-text 'Fix: make clean')
        sync a; sync b
        on b db-post --parent "$id" --failed --subject 'Not on macOS' --body-text 'They still hang.' >/dev/null
        sync b; sync a
        on a dev-board check
        on a dev-board check --json | grep -o '"ok":true'
        on a dev-board check --json | grep -o '"findings":\[\]'
        HOME=$top/a sh -c "$(on a dev-board check | sed -n 's/^ *-> //p')" >/dev/null
        on a dev-board check
    "#);
    assert_snapshot!(steady(&run), @r#"
    doubtful: … Tests hang
        [disputed: it failed just now: "Not on macOS: They still hang."]
        -> db-post --supersedes … --project-key demo --subject SUBJECT --body-text TEXT
    1 doubtful article
    0 findings
    "ok":true
    "findings":[]
    0 findings
    "#);
}

#[test]
fn a_reply_that_repeats_a_disputed_fix_does_not_clear_it() {
    for flags in [&["--worked"][..], &[]] {
        let sandbox = Sandbox::new();
        let fix = sandbox.post_fix(FAILURE, FIX, &[]);
        let echo = format!("{FIX}, also on pangolin.");
        sandbox.db_post(&[&["--parent", &fix, "--body-text", &echo], flags].concat()).ok();
        sandbox.failed(&fix, HARM);

        let hint = &sandbox.db_search(&["--error", FAILURE]).stdout;
        assert!(hint.contains("disputed") && hint.contains(HARM), "{hint}");
        let listed = sandbox.db_search(&["--text", "pangolin"]).stdout;
        assert!(listed.contains("disputed") || !flags.is_empty(), "{listed}");
    }
}

#[test]
fn a_success_from_the_future_does_not_hide_a_failure() {
    let sandbox = Sandbox::new();
    let fix = sandbox.post_fix(FAILURE, FIX, &[]);
    let headers =
        format!("In-Reply-To: <{fix}>\nX-Dev-Outcome: worked\nDate: 1 Jan 2099 10:00 +0000");
    sandbox.deliver("early", &headers, "Fine.");
    sandbox.failed(&fix, "> make: no rule");

    let root = &sandbox.db_search(&["--thread", &fix]).json()[0][0][0];
    assert_eq!(root["reports"]["dispute"]["text"], "> make: no rule");
}

#[test]
fn a_success_takes_no_body_from_a_loop_and_cannot_itself_fail() {
    let sandbox = Sandbox::new();
    let fix = sandbox.post_fix(FAILURE, FIX, &[]);
    let post = "db-post --project-key demo --parent $id --worked";
    let run = sandbox.sh(&format!("printf '%s\\n' {fix} {fix} | while read id; do {post}; done"));
    let reports: Vec<_> = run.ok().lines().collect();
    assert_eq!(reports.len(), 2, "{run}");

    let refused = sandbox.db_post(&["--parent", reports[0], "--failed", "--body-text", HARM]);
    assert!(refused.code == Some(20) && refused.stderr.contains("only reports on"), "{refused}");
}
