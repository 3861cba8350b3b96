//! Through the client of the official Rust SDK.

pub mod wire;

use insta::assert_snapshot;
use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, RunningService, serve_client_with_lifecycle};
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceError};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};

use super::{ARTICLE, FAILURE};
use crate::sandbox::Sandbox;

struct Client {
    service: Option<RunningService<RoleClient, ()>>,
    runtime: Runtime,
}

impl Client {
    fn start(sandbox: &Sandbox, lifecycle: ClientLifecycleMode) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let mut server = sandbox.process("dev-board");
        server.args(["mcp", "--project-key", "demo"]);
        let service = runtime.block_on(async {
            let transport = TokioChildProcess::new(tokio::process::Command::from(server)).unwrap();
            serve_client_with_lifecycle((), transport, lifecycle).await.unwrap()
        });
        Self { service: Some(service), runtime }
    }

    fn try_call(&self, tool: &'static str, arguments: &Value) -> Result<String, ServiceError> {
        let request =
            CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
        let result = self.runtime.block_on(self.service.as_ref().unwrap().call_tool(request))?;
        let text = &result.content[0].as_text().unwrap().text;
        assert_eq!(result.is_error, Some(text.starts_with("error: ")), "{text}");
        assert!(text.len() <= 16_000);
        Ok(text.clone())
    }

    fn call(&self, tool: &'static str, arguments: &Value) -> String {
        self.try_call(tool, arguments).unwrap()
    }

    fn transcript(&self, calls: &[(&'static str, Value)]) -> String {
        let all: String = calls
            .iter()
            .map(|(tool, arguments)| {
                format!("{tool}>\n{}\n", self.call(tool, arguments).trim_end())
            })
            .collect();
        regex::Regex::new(r"[0-9a-f]{16}|\d{4}-\d\d-\d\d \d\d:\d\d")
            .unwrap()
            .replace_all(&all, "…")
            .into_owned()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.runtime.block_on(self.service.take().unwrap().cancel()).unwrap();
    }
}

#[test]
fn it_speaks_with_and_without_a_handshake_and_sees_other_processes_posts() {
    let without =
        ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    for lifecycle in [ClientLifecycleMode::Initialize, without] {
        let sandbox = Sandbox::new();
        let client = Client::start(&sandbox, lifecycle);
        let listing =
            client.runtime.block_on(client.service.as_ref().unwrap().list_tools(None)).unwrap();
        let names: Vec<_> = listing.tools.iter().map(|tool| &*tool.name).collect();
        assert_eq!(names, ["search", "read", "post", "tasks", "task_add", "task_move"]);
        assert!(serde_json::to_string(&listing).unwrap().len() < 6000);

        let by_error = json!({ "error": FAILURE, "query": "", "task": null });
        assert_eq!(client.call("search", &by_error), "no articles match");
        sandbox.post("npm ci fails its integrity check", ARTICLE, &[]);
        assert!(
            client
                .call("search", &by_error)
                .contains(" npm ci fails its integrity check (tester; just now)")
        );
        let unknown = client.try_call("delete", &json!({}));
        assert!(matches!(unknown, Err(ServiceError::McpError(error)) if error.code.0 == -32602));
    }
}

#[test]
fn articles_are_posted_corrected_and_read_and_refusals_name_the_next_step() {
    let sandbox = Sandbox::new();
    let client = Client::start(&sandbox, ClientLifecycleMode::Initialize);
    let posted = client
        .call("post", &json!({ "subject": "Cold cache", "body": "Warm it first.", "task": "A-1" }));
    let id = posted.strip_prefix("posted ").unwrap();
    let token = format!("ghp_{}", "a1B2c3".repeat(6));

    assert_snapshot!(client.transcript(&[
        ("post", json!({ "subject": "Set CACHE_DIR", "body": "No need.", "supersedes": id })),
        ("search", json!({ "query": "warm" })),
        ("read", json!({ "id": id })),
        ("read", json!({ "id": "abcdef" })),
        ("post", json!({ "body": "No subject." })),
        ("post", json!({ "subject": "Key", "body": token })),
        ("post", json!({ "subject": "Soon", "body": "x", "expires": "soon" })),
        ("search", json!({ "q": "warm" })),
    ]), @r#"
    post>
    posted …
    search>
    … Set CACHE_DIR (tester; just now; task A-1; 2 in thread; replaces …, which matched)
      No need.
    1 superseded article hidden
    read>
    … Cold cache
    tester · … · task A-1
    [superseded by …]
    │ Warm it first.

      … Set CACHE_DIR
      tester · … · supersedes … · task A-1
      │ No need.
    read>
    error: no article abcdef was found
    next: find the article's id with `search`
    post>
    error: the article has no subject
    next: give a `subject`
    post>
    error: the article holds a secret: GitHub token on line 1
    next: take it out, and post again
    post>
    error: "soon" is not an unambiguous date: use a day such as 2030-06-15, a time such as 2030-06-15T18:00Z, or a span such as 36h, 14d, 2w, 6mo or 1y
    next: correct `expires`
    search>
    error: q: unknown field `q`, expected one of `query`, `text`, `error`, `task`, `limit`, `skip`
    next: correct the arguments, and call again
    "#);
}

#[test]
fn long_results_are_cut_and_the_rest_can_be_reached() {
    let sandbox = Sandbox::new();
    let lines: Vec<_> = (0..3000).map(|number| format!("línea {number}")).collect();
    sandbox.deliver("long", "", &lines.join("\n"));
    sandbox.deliver("reply", "In-Reply-To: <long@test>", "The last word.");
    (0..30).for_each(|number| {
        _ = sandbox.deliver(
            &format!("n{number}"),
            &format!("Subject: {}", "é".repeat(400)),
            &"wide ".repeat(900),
        )
    });
    let client = Client::start(&sandbox, ClientLifecycleMode::Initialize);

    assert!(
        client
            .call("search", &json!({ "query": "wide", "limit": 999 }))
            .ends_with("cut: for more threads, set skip=20")
    );
    assert_eq!(
        client.call("search", &json!({ "query": "wide", "limit": 20, "skip": 20 })).lines().count(),
        2 * 10
    );
    let page = |number: usize| client.call("read", &json!({ "id": "long@test", "page": number }));
    let whole: String =
        (1..=4).map(|number| page(number).rsplit_once("\ncut: ").unwrap().0.to_owned()).collect();
    assert!(lines.iter().all(|line| whole.contains(&format!("│ {line}\n"))));
    assert_eq!(client.call("read", &json!({ "id": "reply@test" })), page(4));
}

#[test]
fn tickets_pass_the_same_gates_as_on_the_command_line() {
    let sandbox = Sandbox::new();
    let client = Client::start(&sandbox, ClientLifecycleMode::Initialize);
    assert_snapshot!(client.transcript(&[
        ("task_add", json!({ "title": "Retry webhooks", "acceptance": "Four times", "priority": 1 })),
        ("task_add", json!({ "title": "Alert on failure", "depends": ["task-1"] })),
        ("task_move", json!({ "event": "claim" })),
        ("task_move", json!({ "event": "claim" })),
        ("task_move", json!({ "id": "TASK-1", "event": "close" })),
        ("task_move", json!({ "id": "TASK-1", "event": "done" })),
        ("task_move", json!({ "id": "TASK-1", "event": "verify" })),
        ("tasks", json!({})),
        ("tasks", json!({ "id": "TASK-2" })),
        ("tasks", json!({ "id": "TASK-9" })),
    ]), @"
    task_add>
    added TASK-1
    task_add>
    added TASK-2
    task_move>
    TASK-1 Retry webhooks
    Status: in_progress, P1
    Owner: tester, until …
    Acceptance: Four times
    task_move>
    No ticket is ready.
    in progress, review or qa: TASK-1
    waiting on dependencies: 1 ticket
    task_move>
    error: refused `closed` on TASK-1: it is in_progress
    next: legal moves: released, done_reported, blocked, cancelled
    task_move>
    TASK-1 done_reported: now in_progress
    task_move>
    error: refused `verified` on TASK-1: tester worked on it, so another actor must do this
    next: run db-task verify TASK-1 --branch BRANCH, or ask another actor; legal moves: released, rejected, blocked, cancelled; for another actor: verified, verified_static
    tasks>
    TASK-1  P1  in_progress  tester  Retry webhooks
    TASK-2  P2  todo         -       Alert on failure (waits for TASK-1)
    board: 1 todo, 1 in_progress
    tasks>
    TASK-2 Alert on failure
    Status: todo, P2
    Depends on: TASK-1 (in_progress)
    Legal moves: blocked, cancelled
    tasks>
    error: there is no ticket TASK-9
    next: find its id with `tasks`
    ");
}
