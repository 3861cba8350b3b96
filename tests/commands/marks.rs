//! Every front end says what has changed since an article, and what its reports say.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::tasks::steady;
use crate::web::Server;

const FAILURE: &str = "ImportError: cannot import name 'url_quote' from 'werkzeug.urls'";
const HARM: &str = "It broke 21 tests.";

/// The home directory is a checkout, whose one article is disputed and names a file that is gone.
fn checkout() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    let run = sandbox.sh(&format!(
        r#"
        commit() {{ git -c user.name=t -c user.email=t@example.org commit -qm "$1"; }}
        git init -q; git remote add origin https://example.invalid/team/shop.git
        echo 'import setuptools' > setup.py; git add setup.py; commit first
        db-task add APP-1 --title 'Upgrade werkzeug' >/dev/null
        id=$(db-post --task APP-1 --subject 'Old werkzeug is needed' --body-text "    {FAILURE}

Fix: pin werkzeug in setup.py")
        db-post --parent "$id" --failed --body-text '{HARM}' >/dev/null
        git rm -q setup.py; commit second
        echo "$id"
        "#
    ));
    let id = run.ok().trim().to_owned();
    (sandbox, id)
}

fn mcp(sandbox: &Sandbox, tool: &str, arguments: &Value) -> String {
    let client = json!({ "name": "test", "version": "1" });
    let greeting =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let call = json!({ "name": tool, "arguments": arguments });
    let session = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call }),
    ];
    let input = session.map(|message| format!("{message}\n")).concat();
    sandbox.run(sandbox.command("dev-board").arg("mcp").write_stdin(input)).ok().to_owned()
}

#[test]
fn no_front_end_serves_an_article_without_its_marks() {
    let (sandbox, id) = checkout();
    let run = |line: &str| sandbox.sh(line).ok().to_owned();
    let event = json!({
        "hook_event_name": "PostToolUseFailure",
        "tool_name": "Bash",
        "tool_input": { "command": "make" },
        "error": format!("Exit code 1\n{FAILURE}"),
    });
    let hook = sandbox.run(sandbox.command("dev-board").arg("hook").write_stdin(event.to_string()));
    assert!(hook.ok().len() <= 600 && hook.ok().contains("Fix: pin werkzeug"), "{hook}");
    let (server, server_of_all) =
        (Server::start(&sandbox, &[]), Server::start(&sandbox, &["--all"]));
    let served = [
        hook.stdout,
        run("db-search"),
        run("dev-board"),
        run("db-search --all werkzeug"),
        run("db-search --digest --text 'old werkzeug is needed'"),
        run(&format!("db-search --error \"{FAILURE}\"")),
        run(&format!("db-search --read '{id}'")),
        run("db-task show APP-1"),
        run("db-task next --claim"),
        run("dev-board check"),
        mcp(&sandbox, "search", &json!({ "text": "werkzeug" })),
        mcp(&sandbox, "search", &json!({ "error": FAILURE })),
        mcp(&sandbox, "read", &json!({ "id": id })),
        server.get("/?q=werkzeug"),
        server.get("/ticket?id=APP-1"),
        server.get(&format!("/thread?id={}", id.trim_matches(['<', '>']))),
        server_of_all.get("/?q=werkzeug"),
    ];
    for text in served {
        assert!(text.contains("setup.py is gone") && text.contains(HARM), "{text}");
    }
}

#[test]
fn json_always_has_the_changes() {
    let (sandbox, id) = checkout();
    let gone = json!([{ "path": "setup.py", "state": "gone", "to": null }]);
    let found = &sandbox.sh(&format!("db-search --json --error \"{FAILURE}\"")).json()[0];
    assert_eq!(found["hits"][0]["changed"], gone);
    assert_eq!(found["hint"]["changed"], gone);
    assert_eq!(found["hint"]["reports"]["dispute"]["text"], HARM);
    assert!(found["hint"]["text"].as_str().unwrap().contains(HARM));
    let root = &sandbox.sh(&format!("db-search --thread '{id}'")).json()[0][0];
    assert_eq!(root[0]["changed"], gone);
    assert_eq!(root[1][0][0]["changed"], json!([]));
    assert_eq!(sandbox.sh("dev-board check --json").json()["doubtful"][0]["changed"], gone);
    assert_snapshot!(steady(&sandbox.sh("db-search werkzeug; dev-board check")), @r#"
    thread:…  0 mins. ago [2/2] tester; Old werkzeug is needed (archive)
        [task APP-1 is todo]
        [disputed: it failed just now: "It broke 21 tests."]
        [since it was written: setup.py is gone]
        ImportError: cannot import name 'url_quote' from 'werkzeug.urls'
        Fix: pin werkzeug in setup.py
    doubtful: … Old werkzeug is needed
        [disputed: it failed just now: "It broke 21 tests."]
        [since it was written: setup.py is gone]
        -> db-post --supersedes … --subject SUBJECT --body-text TEXT
    1 doubtful article
    0 findings
    "#);
}

#[test]
fn a_terminal_gets_a_plainer_line_than_a_program() {
    let sandbox = Sandbox::new();
    sandbox.deliver("lone", "", "Shared words.");
    sandbox.deliver("first", "Keywords: ci", "Shared words.");
    sandbox.deliver("reply", "In-Reply-To: <first@test>\nFrom: ann <ann@example.org>", "Agreed.");
    let run = sandbox.sh("
        db-search --project-key demo shared
        NO_COLOR=1 script -qec 'db-search --project-key demo shared' /dev/null | tr -d '\\r'
    ");
    assert_snapshot!(run, @"
    thread:c4f64b93fe31b861   2020-03-02 [1/2] bot| ann; first (archive ci)
        Shared words.
    thread:f1366d80183ffb1b   2020-03-02 [1/1] bot; lone (archive)
        Shared words.
    thread:c4f64b93fe31b861 first · 2020-03-02 · bot, ann · 2 articles · #ci
        Shared words.
    thread:f1366d80183ffb1b lone · 2020-03-02 · bot
        Shared words.
    ");
}

#[test]
fn a_weak_best_match_is_called_so_by_every_front_end() {
    let (sandbox, _) = checkout();
    let server = Server::start(&sandbox, &[]);
    let questions = [
        ("how do we deploy werkzeug to production", true),
        ("which old werkzeug do we need", false),
        ("pin", false),
    ];
    for (question, is_weak) in questions {
        let run = sandbox.sh(&format!("db-search --text '{question}'"));
        assert!(run.ok().contains("Old werkzeug is needed") && !run.stdout.contains("weak"));
        let page = server.get(&format!("/?q={}", question.replace(' ', "+")));
        for said in [run.stderr, mcp(&sandbox, "search", &json!({ "text": question })), page] {
            assert_eq!(said.contains("the best match is weak"), is_weak, "{said}");
        }
    }
}
