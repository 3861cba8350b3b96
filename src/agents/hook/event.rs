//! What Claude Code and Codex send to a hook, and what they read back.

use std::io::{self, Read};
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::field::Field;
use crate::agents::json::without_lone_surrogates;
use crate::failures::{Exit, Run};

/// Hosts cut a command's output far below this.
const MAX_EVENT_BYTES: u64 = 32 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Event {
    hook_event_name: String,
    pub session_id: Option<String>,
    /// Set in a subagent, which has a context of its own.
    pub agent_id: Option<String>,
    pub cwd: Option<PathBuf>,
    source: Field,
    tool_name: Field,
    tool_input: Field,
    tool_response: Field,
    error: Field,
    is_interrupt: Field,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolInput {
    command: Field,
    file_path: Field,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolResponse {
    stdout: Field,
    stderr: Field,
    interrupted: Field,
}

pub enum Happening {
    Start {
        keeps_context: bool,
    },
    Compaction,
    Command(Run),
    /// The agent's edit, write or patch tool changed these files.
    Edit {
        paths: Vec<PathBuf>,
    },
}

impl Event {
    pub fn read(input: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        if input.take(MAX_EVENT_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_EVENT_BYTES {
            return Err(io::Error::other(format!("it is over {} MiB", MAX_EVENT_BYTES >> 20)));
        }
        Ok(serde_json::from_str(&String::from_utf8_lossy(&without_lone_surrogates(&bytes)))?)
    }

    /// `None` for whatever we have nothing to say about.
    pub fn happening(&self) -> Option<Happening> {
        let input: ToolInput = self.tool_input.read().unwrap_or_default();
        let response: ToolResponse = self.tool_response.read().unwrap_or_default();
        let ran_to_its_end = self.tool_name.text().as_deref() == Some("Bash")
            && self.is_interrupt.read() != Some(true)
            && response.interrupted.read() != Some(true);
        let command = input.command.text().unwrap_or_default();
        Some(match self.hook_event_name.as_str() {
            "SessionStart" => {
                Happening::Start { keeps_context: self.source.text().as_deref() == Some("resume") }
            }
            "PreCompact" | "PostCompact" => Happening::Compaction,
            "PostToolUseFailure" if ran_to_its_end => {
                let error = self.error.text()?;
                let output = match error.split_once('\n') {
                    Some((first, rest)) if first.starts_with("Exit code ") => rest.to_owned(),
                    _ => error,
                };
                Happening::Command(Run { command, output, exit: Exit::Failure })
            }
            "PostToolUse" if ran_to_its_end => {
                // Codex gives the bare text, and no exit code.
                let (output, exit) = match self.tool_response.text() {
                    Some(text) => (text, Exit::Unknown),
                    None => {
                        let streams = [response.stdout.text(), response.stderr.text()];
                        let texts: Vec<_> = streams.into_iter().flatten().collect();
                        (texts.join("\n"), Exit::Success)
                    }
                };
                Happening::Command(Run { command, output, exit })
            }
            "PostToolUse" if matches!(self.tool_name.text().as_deref(), Some("Edit" | "Write")) => {
                Happening::Edit { paths: vec![input.file_path.read()?] }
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
