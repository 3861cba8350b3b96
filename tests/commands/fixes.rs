//! The fix for a failure, which the hook, `--error` and MCP show alike.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::tasks::steady;

const FAILURE: &str = "sqlite3.OperationalError: no such table: invoice";
const SECOND: &str = "ModuleNotFoundError: No module named 'okapi'";

impl Sandbox {
    pub fn post_fix(&self, failure: &str, text: &str, args: &[&str]) -> String {
        self.post(failure, &format!("    {failure}\n\n{text}"), args)
    }

    fn reply(&self, parent: &str, text: &str) -> String {
        self.db_post(&["--parent", parent, "--body-text", text]).ok().trim().to_owned()
    }

    /// What the hook, `--error` and MCP each say of an output.
    pub fn fixes(&self, output: &str) -> [String; 3] {
        let answer = |command: &str, input: String| {
            let mut process = self.command("dev-board");
            let run = self.run(process.args([command, "--project-key", "demo"]).write_stdin(input));
            serde_json::from_str::<Value>(run.ok().lines().last().unwrap()).unwrap()
        };
        let event = json!({
            "hook_event_name": "PostToolUseFailure",
            "tool_name": "Bash",
            "tool_input": { "command": "make" },
            "error": format!("Exit code 1\n{output}"),
        });
        let client = json!({ "name": "test", "version": "1" });
        let greeting =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        let call = json!({ "name": "search", "arguments": { "error": output } });
        let session = [
            json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting }),
            json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
            json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call }),
        ];
        let hook = answer("hook", event.to_string());
        let mcp = answer("mcp", session.map(|message| format!("{message}\n")).concat());
        [
            hook["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned(),
            self.db_search(&["--error", output]).ok().to_owned(),
            mcp["result"]["content"][0]["text"].as_str().unwrap().to_owned(),
        ]
    }

    #[track_caller]
    pub fn assert_fixes(&self, output: &str, wanted: &[&str], unwanted: &[&str]) {
        for told in self.fixes(output) {
            assert!(wanted.iter().all(|text| told.contains(text)), "{told}");
            assert!(!unwanted.iter().any(|text| told.contains(text)), "{told}");
        }
    }
}

#[test]
fn the_fix_comes_with_its_warning_from_any_board() {
    let sandbox = Sandbox::new();
    let text = "WARNING: only on your own copy.\nCause: an old schema.\nFix: make reset-db";
    sandbox.post_fix(FAILURE, text, &["--board", "infra"]);

    sandbox.assert_fixes(FAILURE, &["WARNING: only on your own copy.", "Fix: make reset-db"], &[]);
    assert_snapshot!(steady(&sandbox.db_search(&["--error", FAILURE])), @"
    thread:…  0 mins. ago [1/1] tester; sqlite3.OperationalError: no such table: invoice (archive)
        sqlite3.OperationalError: no such table: invoice
        WARNING: only on your own copy.
        Cause: an old schema.
        Fix: make reset-db
    ");
    assert_eq!(sandbox.db_search(&["--json", "--error", FAILURE]).json()[0]["hint"]["text"], text);
    assert!(sandbox.hits(&["--board", "general", "--error", FAILURE]).is_empty());
}

#[test]
fn a_fix_whose_warning_has_no_room_is_only_pointed_to() {
    let sandbox = Sandbox::new();
    let warning = "The billing team reads that database. ".repeat(50);
    sandbox.post_fix(FAILURE, &format!("Fix: make reset-db\n\n{warning}"), &[]);
    sandbox.assert_fixes(FAILURE, &["too long to show here"], &["reset-db"]);
}

#[test]
fn the_newest_fix_is_given_and_later_replies_are_counted() {
    let sandbox = Sandbox::new();
    let id = sandbox.post_fix(FAILURE, "Note: stop the server.\nFix: make reset-db", &[]);
    let doubt = sandbox.reply(&id, "That lost my data.");
    sandbox.assert_fixes(FAILURE, &["reset-db", "1 later reply"], &[]);

    sandbox.reply(&doubt, "Fix: make upgrade");
    sandbox.reply(&id, "Better fix: make migrate");
    let wanted = ["newest fix", "stop the server", "make migrate"];
    sandbox.assert_fixes(FAILURE, &wanted, &["reset-db", "upgrade", "later repl"]);

    sandbox.reply(&id, &format!("Next I got:\n\n    {SECOND}\n\nFix: pip install okapi"));
    sandbox.assert_fixes(FAILURE, &["make migrate", "1 later reply"], &["pip install"]);
}

#[test]
fn a_reply_is_newer_than_its_parent_whatever_its_clock_said() {
    let sandbox = Sandbox::new();
    let headers = format!("Subject: {FAILURE}\nDate: 1 Jan 2021 10:00 +0000");
    sandbox.deliver("root", &headers, &format!("    {FAILURE}\n\nFix: make reset-db"));
    sandbox.deliver("reply", "In-Reply-To: <root@test>", "Fix: make migrate");

    sandbox.assert_fixes(FAILURE, &["make migrate"], &["reset-db"]);
    let found = sandbox.db_search(&["--json", "--error", FAILURE]).json();
    assert_eq!(found[0]["hint"]["timestamp"], 1_583_143_200);
}

#[test]
fn a_retracted_fix_does_not_return_through_a_reply() {
    let sandbox = Sandbox::new();
    let id = sandbox.post_fix(FAILURE, "Fix: make reset-db", &[]);
    sandbox.reply(&id, "Fix: make reset-db FORCE=1");
    sandbox.post("Leave the data", "Ask the billing team.", &["--supersedes", &id]);
    sandbox.assert_fixes(FAILURE, &["Ask the billing team."], &["reset-db"]);
}

#[test]
fn the_newest_fix_keeps_the_warnings_of_every_reply_before_it() {
    let sandbox = Sandbox::new();
    let id = sandbox.post_fix(FAILURE, "Fix: make migrate OLD=1\nDo not interrupt it.", &[]);
    let local = sandbox.reply(&id, "WARNING: never against staging\nFix: make migrate LOCAL=1");
    sandbox.reply(&id, "Back up your rows.");
    sandbox.reply(&local, "Better fix: make migrate FAST=1");
    let wanted = ["Do not interrupt it.", "never against staging", "Back up your", "FAST=1"];
    sandbox.assert_fixes(FAILURE, &wanted, &["OLD=1", "LOCAL=1"]);
}

#[test]
fn a_warning_in_a_later_reply_is_shown_with_the_fix() {
    let sandbox = Sandbox::new();
    let id = sandbox.post_fix(FAILURE, "Fix: make migrate", &[]);
    let warning = "Warning: it locks the table. That takes an hour.";
    sandbox.reply(&id, warning);
    sandbox.reply(&id, "Thanks!");
    sandbox.assert_fixes(FAILURE, &[warning, "make migrate", "2 later replies"], &["Thanks"]);
}

#[test]
fn a_retracted_reply_does_not_bring_back_the_older_fix() {
    let sandbox = Sandbox::new();
    let id = sandbox.post_fix(FAILURE, "Fix: make reset", &[]);
    let reply = sandbox.reply(&id, "Better fix: make reset FORCE=1");
    let correction = "Any reset wipes the shared database. Ask the DBA.";
    sandbox.post("Leave the data", correction, &["--supersedes", &reply]);
    sandbox.assert_fixes(FAILURE, &[correction], &["make reset"]);
}

#[test]
fn a_reply_that_revises_the_fix_takes_its_place() {
    for opening in [
        String::new(),
        "That is wrong now, and loses data.\n".to_owned(),
        format!("I got it too:\n\n    {FAILURE}\n\n"),
        format!("I got `{FAILURE}` too.\n"),
    ] {
        let sandbox = Sandbox::new();
        let id = sandbox.post_fix(FAILURE, "Fix: make reset", &[]);
        sandbox.reply(&id, &format!("{opening}Fix: make migrate"));
        sandbox.assert_fixes(FAILURE, &["Fix: make migrate"], &["make reset"]);
    }
}

#[test]
fn a_reply_that_may_be_about_something_else_does_not_hide_the_fix() {
    let sandbox = Sandbox::new();
    let id = sandbox.post_fix(FAILURE, "Fix: make migrate", &[]);
    let words = "Thanks. After that the linter complained about imports.";
    let aside = sandbox.reply(&id, &format!("{words} Fix: ruff check --fix"));
    for told in sandbox.fixes(FAILURE) {
        let places =
            [words, "ruff check", "make migrate"].map(|text| told.find(text).expect(&told));
        assert!(places.is_sorted(), "{told}");
    }

    sandbox.reply(&aside, &format!("Better fix: isort {}", "src/a.py ".repeat(200)));
    sandbox.assert_fixes(FAILURE, &["make migrate", "2 later replies"], &["isort"]);
}

#[test]
fn two_failures_in_one_output_get_a_fix_each() {
    let sandbox = Sandbox::new();
    sandbox.post_fix(FAILURE, "Fix: make migrate", &[]);
    sandbox.post_fix(SECOND, "Fix: pip install okapi", &[]);
    let output = format!("E   {FAILURE}\n\nE   {SECOND}");
    sandbox.assert_fixes(&output, &["make migrate", "pip install okapi"], &[]);
}

#[test]
fn an_answer_goes_to_the_board_of_the_article_unless_a_board_is_named() {
    let sandbox = Sandbox::new();
    let id = sandbox.post_fix(FAILURE, "Fix: make reset-db", &["--board", "infra"]);
    let correction =
        ["--json", "--supersedes", &id, "--subject", "s", "--body-text", "Fix: migrate"];

    assert_eq!(sandbox.db_post(&[&correction[..], &["--board", "ops"]].concat()).code, Some(30));
    assert_eq!(sandbox.db_post(&correction).json()["board"], "infra");
    sandbox.assert_fixes(FAILURE, &["Fix: migrate"], &["reset-db"]);
}
