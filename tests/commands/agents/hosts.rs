//! The hook as each host calls it.

use serde_json::{Value, json};

use super::{ARTICLE, FAILURE};
use crate::sandbox::Sandbox;

/// A project with an article, and the directory that its agents work in.
fn project() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.home.join("article"), ARTICLE).unwrap();
    sandbox.in_repository("db-post --subject 'npm ci fails' --body ../article").ok();
    let app = sandbox.home.join("app").display().to_string();
    (sandbox, app)
}

/// The hook starts outside the project, as one that Cursor has from the user's settings does.
fn send(sandbox: &Sandbox, payload: &Value) -> Value {
    let mut command = sandbox.command("dev-board");
    let run = sandbox.run(command.arg("hook").write_stdin(format!("\u{feff}{payload}")));
    assert_eq!(run.stderr, "");
    if run.ok().is_empty() { Value::Null } else { run.json() }
}

fn copilot_failure(app: &str, time: &str) -> Value {
    let text = format!("{FAILURE}\n<shellId: 0 completed with exit code 1>");
    json!({
        "hook_event_name": "PostToolUse", "session_id": "copilot", "timestamp": time, "cwd": app,
        "tool_name": "Bash", "tool_input": { "command": "npm ci" },
        "tool_result": { "result_type": "success", "text_result_for_llm": text },
    })
}

#[test]
fn each_host_is_answered_in_its_own_shape() {
    let (sandbox, app) = project();
    let input = json!({ "command": "npm ci" });
    let cursor = json!({
        "hook_event_name": "postToolUseFailure", "conversation_id": "cursor", "cwd": "",
        "workspace_roots": [app], "tool_name": "Shell", "tool_input": input,
        "error_message": FAILURE, "failure_type": "error", "is_interrupt": false,
    });
    let gemini = json!({
        "hook_event_name": "AfterTool", "session_id": "gemini", "timestamp": "T", "cwd": app,
        "transcript_path": "/t", "tool_name": "run_shell_command", "tool_input": input,
        "tool_response": { "llmContent": format!("Output: {FAILURE}\nExit Code: 1") },
    });
    let opencode = json!({
        "hook_event_name": "tool.execute.after", "sessionID": "opencode", "cwd": app,
        "tool": "bash", "args": input, "output": FAILURE, "exit": 1,
    });
    for (failure, start, place) in [
        (copilot_failure(&app, "T"), "SessionStart", "/additionalContext"),
        (cursor, "sessionStart", "/additional_context"),
        (gemini, "SessionStart", "/hookSpecificOutput/additionalContext"),
        (opencode, "session.start", "/context"),
    ] {
        let told = |payload: &Value| {
            let reply = send(&sandbox, payload);
            reply.pointer(place).unwrap_or_else(|| panic!("{payload}: {reply}")).to_string()
        };
        let mut beginning = failure.clone();
        beginning["hook_event_name"] = start.into();
        assert!(told(&beginning).contains("This project has dev-board"));
        assert!(told(&failure).contains("npm cache clean"));
        assert_eq!(send(&sandbox, &failure), Value::Null);
    }
}

#[test]
fn an_event_from_two_settings_files_is_answered_once() {
    let (sandbox, app) = project();
    let start = json!({
        "hook_event_name": "sessionStart", "conversation_id": "c", "workspace_roots": [app],
    });
    let side_by_side = format!("for n in 1 2 3 4; do echo '{start}' | dev-board hook & done; wait");
    assert_eq!(sandbox.sh(&side_by_side).ok().lines().count(), 1);
}

#[test]
fn an_event_from_two_settings_files_is_counted_once() {
    let commands_lost = |times: &[&str]| {
        let (sandbox, app) = project();
        for time in times {
            send(&sandbox, &copilot_failure(&app, time));
        }
        let failures = sandbox.in_repository("dev-board failures --json").json();
        failures["failures"][0]["commands_lost"].as_u64().unwrap()
    };
    assert_eq!(commands_lost(&["1", "1", "2", "2"]), commands_lost(&["1", "2"]));
    assert!(commands_lost(&["1", "2"]) > commands_lost(&["1"]));
}
