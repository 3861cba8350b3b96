//! What Claude Code and Codex send to a hook, and what they read back.

use std::io::{self, Read};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::command_line::only_displays;

/// Hosts cut a command's output far below this.
const MAX_EVENT_BYTES: u64 = 64 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Event {
    hook_event_name: String,
    pub session_id: Option<String>,
    /// Set in a subagent, which has a context of its own.
    pub agent_id: Option<String>,
    pub cwd: Option<PathBuf>,
    source: Value,
    tool_name: Value,
    tool_input: Value,
    tool_response: Value,
    error: Value,
    is_interrupt: Value,
}

pub enum Happening {
    Start {
        keeps_context: bool,
    },
    Compaction,
    /// A command ran that may have failed.
    Command {
        output: String,
    },
}

impl Event {
    pub fn read(input: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        input.take(MAX_EVENT_BYTES).read_to_end(&mut bytes)?;
        Ok(serde_json::from_str(&String::from_utf8_lossy(&bytes))?)
    }

    /// `None` for whatever we have nothing to say about.
    pub fn happening(&self) -> Option<Happening> {
        let command = self.tool_input["command"].as_str();
        let ran_to_its_end = self.tool_name == "Bash"
            && self.is_interrupt != true
            && self.tool_response["interrupted"] != true;
        Some(match self.hook_event_name.as_str() {
            "SessionStart" => Happening::Start { keeps_context: self.source == "resume" },
            "PreCompact" | "PostCompact" => Happening::Compaction,
            "PostToolUseFailure" if ran_to_its_end => {
                Happening::Command { output: self.error.as_str()?.to_owned() }
            }
            // Codex reports no exit code, and a pipeline hides one.
            "PostToolUse" if ran_to_its_end => {
                let response = &self.tool_response;
                let streams = [response, &response["stdout"], &response["stderr"]];
                let texts: Vec<_> = streams.into_iter().filter_map(Value::as_str).collect();
                let output = Some(texts.join("\n")).filter(|output| {
                    !command.is_some_and(|command| only_displays(command, output))
                })?;
                Happening::Command { output }
            }
            _ => return None,
        })
    }

    /// The line that adds `context` to the agent's. It is given the room that it may use for
    /// other people's text, and asked again with less until the whole line fits in `most` bytes.
    pub fn reply(&self, most: usize, context: impl Fn(usize) -> String) -> String {
        let mut room = most;
        loop {
            // In a host's own markup, a closing tag would end the frame around that text.
            let context = context(room).replace("</", "< /");
            let specific =
                json!({ "hookEventName": self.hook_event_name, "additionalContext": context });
            let line = format!("{}\n", json!({ "hookSpecificOutput": specific }));
            if line.len() <= most || room == 0 {
                return line;
            }
            room = room.saturating_sub(8);
        }
    }
}
