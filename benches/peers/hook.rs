//! The hook, with 10,000 failures remembered.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::Result;
use crate::site::{Site, mean_of};

const RUNS: usize = 40;
const REMEMBERED: usize = 10_000;

/// Each job with its mean time. `log` is a failure that an article explains.
pub fn time(site: &Site, log: &str) -> Result<Vec<(&'static str, f64)>> {
    for number in 0..REMEMBERED {
        send(site, number / 10, failure(&missing_module(number)))?;
    }
    let listing: Value = serde_json::from_str(&site.sh("sync; dev-board failures --json")?)?;
    if listing["total"] != REMEMBERED {
        return Err(format!("{} failures are remembered", listing["total"]).into());
    }

    let success = json!({
        "hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": { "command": "make | tail" },
        "tool_response": { "stdout": "Compiling app\nFinished in 2 s", "stderr": "" },
    });
    let jobs: [(_, &dyn Fn(usize) -> Value); 5] = [
        ("a failure of 200 lines", &|_| failure(log)),
        ("a new failure", &|run| failure(&missing_module(REMEMBERED + run))),
        ("a failure that earns an offer", &|run| failure(&missing_module(run))),
        ("clean output", &|_| success.clone()),
        ("start", &|_| json!({ "hook_event_name": "SessionStart" })),
    ];
    // Each run is another agent's, since an agent is told everything only once.
    let time = |(place, (job, event)): (usize, (_, &dyn Fn(usize) -> Value))| {
        Ok((job, mean_of(RUNS, |run| send(site, (place + 1) * REMEMBERED + run, event(run)))?))
    };
    jobs.into_iter().enumerate().map(time).collect()
}

/// The name is in letters, since failures that differ only by a number may count as one.
fn missing_module(number: usize) -> String {
    let name: String = number.to_string().bytes().map(|digit| char::from(digit + 49)).collect();
    format!("ModuleNotFoundError: No module named 'pkg_{name}'")
}

fn failure(output: &str) -> Value {
    json!({
        "hook_event_name": "PostToolUseFailure", "tool_name": "Bash",
        "tool_input": { "command": "make test" }, "error": format!("Exit code 1\n{output}"),
    })
}

fn send(site: &Site, session: usize, mut event: Value) -> Result<()> {
    event["session_id"] = json!(session.to_string());
    let mut command = site.command("dev-board");
    let mut hook = command.arg("hook").stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    hook.stdin.take().ok_or("no pipe")?.write_all(event.to_string().as_bytes())?;
    hook.wait()?;
    Ok(())
}
