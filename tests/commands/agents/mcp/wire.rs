//! Lines as hosts write them, including those that no SDK's client would.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn hello(capabilities: &Value) -> String {
    let client = json!({ "name": "test", "version": "1" });
    let params = json!({ "protocolVersion": "2025-03-26", "capabilities": capabilities, "clientInfo": client });
    json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params }).to_string()
}

/// The id comes last, as the TypeScript SDK has it.
fn call(id: u32, tool: &str, arguments: &str) -> String {
    format!(
        r#"{{"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}},"jsonrpc":"2.0","id":{id}}}"#
    )
}

/// What a shell command answers to these lines, after the handshake.
fn answers(sandbox: &Sandbox, server: &str, lines: &[String]) -> Vec<Value> {
    let input = format!("{}\n{}", hello(&json!({})), lines.join("\n"));
    let run = sandbox.run(sandbox.command("sh").args(["-c", server]).write_stdin(input));
    let answers = run.ok().lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    answers.filter(|answer| answer["id"] != 0).collect()
}

/// The text of each block of one call's result.
pub fn blocks(sandbox: &Sandbox, server: &str, tool: &str, arguments: &Value) -> Vec<String> {
    let answers = answers(sandbox, server, &[call(1, tool, &arguments.to_string())]);
    let blocks = answers[0]["result"]["content"].as_array().unwrap();
    blocks.iter().map(|block| block["text"].as_str().unwrap().to_owned()).collect()
}

fn text(answer: &Value) -> &str {
    answer["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{answer}"))
}

#[test]
fn every_request_is_answered() {
    let lines = [
        "not JSON".to_owned(),
        "[]".to_owned(),
        r#"{"id":1,"method":"ping","params":{"cut":"#.to_owned(),
        r#"{"id":2}"#.to_owned(),
        r#"{"id":2.5,"method":"ping"}"#.to_owned(),
        r#"{"id":99,"result":{}}"#.to_owned(),
        call(3, "read", &json!({ "id": 7, "body": "x".repeat(33 << 20) }).to_string()),
        call(4, "search", &format!("[{}0]", "0,".repeat(200_000))),
        call(5, "search", r#"{"error":"stopped \ud83d"}"#),
        format!(
            r#"[{},{{"method":"notifications/x"}},7,{}]"#,
            call(6, "tasks", "null"),
            call(6, "tasks", "{}")
        ),
        "\u{feff}{\"id\":\"last\",\"method\":\"ping\",\"params\":null}\r".to_owned(),
    ];
    fn brief(answer: &Value) -> String {
        match answer.as_array() {
            Some(batch) => {
                let mut members: Vec<_> = batch.iter().map(brief).collect();
                members.sort();
                format!("[{}]", members.join(", "))
            }
            None => format!("{} {}", answer["id"], answer["error"]["code"].as_i64().unwrap_or(0)),
        }
    }
    let all = answers(&Sandbox::new(), "dev-board mcp --project-key demo", &lines);
    let mut all: Vec<_> = all.iter().map(brief).collect();
    all.sort();
    insta::assert_snapshot!(all.join("\n"), @r#"
    "last" 0
    1 -32700
    2 -32600
    2.5 -32600
    3 -32600
    4 -32600
    5 0
    [6 0, 6 0, null -32600]
    null -32600
    null -32700
    "#);
}

#[test]
fn arguments_are_read_as_their_types_and_text_is_inert() {
    let sandbox = Sandbox::new();
    let ask = |tool, arguments: Value| {
        let line = call(1, tool, &arguments.to_string());
        text(&answers(&sandbox, "dev-board mcp --project-key demo", &[line])[0]).to_owned()
    };
    assert_eq!(ask("task_add", json!({ "title": 404, "priority": 1.0 })), "added TASK-1");
    assert_eq!(ask("task_add", json!(r#"{"title":"b","depends":"TASK-1"}"#)), "added TASK-2");
    let third = json!({ "title": "a\u{202e}b\u{9b}c", "priority": "0", "depends": r#"["TASK-1","TASK-2"]"#,
        "acceptance": null, "wait_for_previous": true });
    assert_eq!(ask("task_add", third), "added TASK-3");
    let shown = ask("tasks", json!({ "id": ["TASK-3"] }));
    assert!(shown.contains("P0") && shown.contains("TASK-2 (todo)"), "{shown}");
    assert!(!shown.contains(['\u{202e}', '\u{9b}']), "{shown}");
    assert!(!ask("search", json!({ "\u{202e}": 1 })).contains('\u{202e}'));
    assert!(ask("search", json!({ "limit": "many" })).starts_with("error: limit: invalid type"));
}

const CHECKOUTS: &str = "git init -q .; for name in 'my shop' till; do git init -q \"$name\"
    (cd \"$name\"; db-task add --title \"in $name\"); done";

#[test]
fn the_hosts_variables_name_the_project() {
    let sandbox = Sandbox::new();
    sandbox.sh(CHECKOUTS).ok();
    for (server, expected) in [
        ("CLAUDE_PROJECT_DIR=$PWD/till dev-board mcp", "in till"),
        ("WORKSPACE_FOLDER_PATHS=/absent,$PWD/till dev-board mcp", "in till"),
        ("cd till; CLAUDE_PROJECT_DIR=$HOME dev-board mcp", "in till"),
        ("CLAUDE_PROJECT_DIR=/usr dev-board mcp", "next: ask the user to open"),
    ] {
        let answer = &answers(&sandbox, server, &[call(1, "tasks", "{}")])[0];
        assert!(text(answer).contains(expected), "{server}: {answer}");
    }
}

#[test]
fn the_hosts_roots_name_the_project_and_may_change() {
    let sandbox = Sandbox::new();
    sandbox.sh(CHECKOUTS).ok();
    let mut command = sandbox.process("dev-board");
    let mut server =
        command.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut exchange = |line: String| -> Value {
        writeln!(input, "{line}").unwrap();
        serde_json::from_str(&output.next().unwrap().unwrap()).unwrap()
    };
    exchange(hello(&json!({ "roots": { "listChanged": true } })));
    for (notification, folder, expected) in
        [("initialized", "my%20shop", "in my shop"), ("roots/list_changed", "till", "in till")]
    {
        let notification =
            json!({ "jsonrpc": "2.0", "method": format!("notifications/{notification}") });
        let asked = exchange(format!("{notification}\n{}", call(1, "tasks", "{}")));
        assert_eq!(asked["method"], "roots/list");
        let roots = json!([{ "uri": format!("file://{}/{folder}", sandbox.home.display()) }]);
        let listed = json!({ "jsonrpc": "2.0", "id": asked["id"], "result": { "roots": roots } });
        assert!(text(&exchange(listed.to_string())).contains(expected));
    }
    drop(input);
    assert!(server.wait().unwrap().success());
}

#[test]
fn a_mistyped_directory_is_an_error_and_an_unexpanded_one_is_not() {
    let run = Sandbox::new().sh("for directory in mistyped '${workspaceFolder}'; do
            dev-board mcp --directory $directory </dev/null 2>/dev/null && echo served || echo $?
        done");
    assert_eq!(run.ok(), "20\nserved\n");
}
