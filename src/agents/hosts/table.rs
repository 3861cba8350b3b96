//! The hosts' differences. All but Cursor's were recorded from the hosts themselves.

use super::Condition::{Contains, Has, IsText, IsTrue, Lacks};
use super::{
    CommandFields, ExitSource, Fields, Host, Layout, Meaning, Protocol, Refusal, Reply, Row,
    Timeout, wrappers,
};
use crate::failures::Exit;

impl Host {
    /// The order in which payloads are recognised: the hosts with signs come first.
    pub(super) const BY_SIGNS: [Self; 6] =
        [Self::Cursor, Self::Copilot, Self::Codex, Self::Claude, Self::Gemini, Self::Opencode];

    pub fn protocol(self) -> &'static Protocol {
        match self {
            Self::Claude => &CLAUDE,
            Self::Codex => &CODEX,
            Self::Copilot => &COPILOT,
            Self::Cursor => &CURSOR,
            Self::Gemini => &GEMINI,
            Self::Opencode => &OPENCODE,
        }
    }
}

const fn row(event: &'static str, tools: &'static [&'static str], meaning: Meaning) -> Row {
    Row { event, tools, is_installed: true, unless: &[], meaning }
}

const CLAUDE: Protocol = Protocol {
    project_file: ".claude/settings.json",
    user_file: "settings.json",
    layout: Layout::Grouped(Timeout::Seconds("timeout")),
    signs: &[],
    implied_events: &[],
    session: &["session_id"],
    subagent: &["agent_id"],
    directory: &["cwd"],
    call_id: &["tool_use_id"],
    tool: &["tool_name"],
    may_repeat: false,
    reply: Reply::Specific,
    refusal: Refusal::Specific,
    rows: &[
        row("SessionStart", &[], Meaning::Start),
        // A compaction is followed by another start, which is enough.
        Row { is_installed: false, ..row("PreCompact", &[], Meaning::Compaction) },
        Row { is_installed: false, ..row("PostCompact", &[], Meaning::Compaction) },
        Row {
            unless: &[
                IsTrue("is_interrupt"),
                IsTrue("tool_input.run_in_background"),
                IsTrue("tool_response.interrupted"),
                Has("tool_response.backgroundTaskId"),
            ],
            ..row("PostToolUse", &["Bash"], CLAUDE_SUCCESS)
        },
        Row {
            unless: &[IsTrue("is_interrupt")],
            ..row("PostToolUseFailure", &["Bash"], CLAUDE_FAILURE)
        },
        row("PostToolUse", &["Edit", "MultiEdit", "NotebookEdit", "Write"], CLAUDE_EDIT),
        row("PostToolUse", &["Read"], CLAUDE_READ),
        row("PreToolUse", &["Bash"], CLAUDE_BEFORE),
        row("UserPromptSubmit", &[], Meaning::Prompt),
    ],
};
const CLAUDE_BEFORE: Meaning = Meaning::BeforeCommand(&["tool_input.command"]);
const CLAUDE_READ: Meaning = Meaning::Read(&["tool_input.file_path", "tool_input.path"]);
const CLAUDE_SUCCESS: Meaning = Meaning::Command(CommandFields {
    line: &["tool_input.command"],
    // A subagent's log may have only the text that the model was given.
    streams: &["tool_response.stdout", "tool_response.stderr", "content"],
    unwrap: wrappers::claude_success,
    exit: ExitSource::Event(Exit::Success),
});
const CLAUDE_FAILURE: Meaning = Meaning::Command(CommandFields {
    line: &["tool_input.command"],
    streams: &["error"],
    unwrap: wrappers::claude_failure,
    exit: ExitSource::Event(Exit::Failure),
});
const CLAUDE_EDIT: Meaning =
    Meaning::Edit { path: &["tool_input.file_path", "tool_input.notebook_path"], patch: &[] };

/// It has no tool for reading, which it does through the shell.
const CODEX: Protocol = Protocol {
    project_file: ".codex/hooks.json",
    user_file: "hooks.json",
    signs: &[&[Contains("transcript_path", "/rollout-")], &[IsText("tool_response")]],
    may_repeat: true,
    rows: &[
        row("SessionStart", &[], Meaning::Start),
        row("PostToolUse", &["Bash"], CODEX_COMMAND),
        Row {
            unless: &[Contains("tool_response", "Exit code: 1")],
            ..row("PostToolUse", &["apply_patch"], CODEX_EDIT)
        },
        row("PreToolUse", &["Bash"], CLAUDE_BEFORE),
        row("UserPromptSubmit", &[], Meaning::Prompt),
    ],
    ..CLAUDE
};
const CODEX_COMMAND: Meaning = Meaning::Command(CommandFields {
    line: &["tool_input.command"],
    streams: &["tool_response"],
    unwrap: wrappers::codex,
    exit: ExitSource::CodexLog(&["transcript_path"]),
});
const CODEX_EDIT: Meaning = Meaning::Edit { path: &[], patch: &["tool_input.command"] };

/// It sends snake case to the hooks that we install, and camel case to those named in camel case.
const COPILOT: Protocol = Protocol {
    project_file: ".github/hooks/dev-board.json",
    user_file: "hooks/dev-board.json",
    layout: Layout::Flat(Timeout::Seconds("timeoutSec")),
    signs: &[
        &[Has("timestamp"), Lacks("transcript_path")],
        &[Has("timestamp"), Has("trigger")],
        &[Has("tool_result")],
        &[Has("sessionId"), Lacks("hook_event_name")],
    ],
    implied_events: &[
        ("toolResult", "PostToolUse"),
        ("error", "PostToolUseFailure"),
        ("source", "SessionStart"),
        ("trigger", "PreCompact"),
        ("toolArgs", "PreToolUse"),
        ("prompt", "UserPromptSubmit"),
    ],
    session: &["session_id", "sessionId"],
    tool: &["tool_name", "toolName"],
    may_repeat: true,
    reply: Reply::TopLevel("additionalContext"),
    rows: &[
        row("SessionStart", &[], Meaning::Start),
        row("PreCompact", &[], Meaning::Compaction),
        row("PostToolUse", &["Bash", "bash"], copilot_command(Exit::Unknown)),
        row("PostToolUseFailure", &["Bash", "bash"], copilot_command(Exit::Failure)),
        Row {
            unless: &[Contains("tool_input.command", "view")],
            ..row("PostToolUse", &["Edit", "Write", "apply_patch", "create", "edit"], COPILOT_EDIT)
        },
        row("PostToolUse", &["Read", "view"], Meaning::Read(COPILOT_PATH)),
        row("PreToolUse", &["Bash", "bash"], Meaning::BeforeCommand(COPILOT_LINE)),
        row("UserPromptSubmit", &[], Meaning::Prompt),
    ],
    ..CLAUDE
};
const COPILOT_LINE: Fields = &["tool_input.command", "toolArgs.command"];
const COPILOT_PATH: Fields = &["tool_input.path", "toolArgs.path"];
const fn copilot_command(exit: Exit) -> Meaning {
    Meaning::Command(CommandFields {
        line: COPILOT_LINE,
        streams: &["tool_result.text_result_for_llm", "toolResult.textResultForLlm", "error"],
        unwrap: wrappers::copilot,
        exit: ExitSource::Event(exit),
    })
}
const COPILOT_EDIT: Meaning =
    Meaning::Edit { path: COPILOT_PATH, patch: &["tool_input", "toolArgs"] };

/// Its event for a prompt takes no text for the agent.
const CURSOR: Protocol = Protocol {
    project_file: ".cursor/hooks.json",
    user_file: "hooks.json",
    layout: Layout::Flat(Timeout::Seconds("timeout")),
    signs: &[&[Has("conversation_id")], &[Has("cursor_version")], &[Has("workspace_roots")]],
    session: &["conversation_id", "session_id"],
    directory: &["cwd", "workspace_roots"],
    may_repeat: true,
    reply: Reply::TopLevel("additional_context"),
    refusal: Refusal::TopLevel { decision: "permission", reason: "agent_message" },
    rows: &[
        row("sessionStart", &[], Meaning::Start),
        row("preCompact", &[], Meaning::Compaction),
        row("postToolUse", &["Shell"], CURSOR_COMMAND),
        Row {
            unless: &[
                IsTrue("is_interrupt"),
                Contains("failure_type", "timeout"),
                Contains("failure_type", "permission_denied"),
            ],
            ..row("postToolUseFailure", &["Shell"], CURSOR_FAILURE)
        },
        row("postToolUse", &["Write"], CURSOR_EDIT),
        row("postToolUse", &["Read"], CLAUDE_READ),
        row("preToolUse", &["Shell"], CLAUDE_BEFORE),
    ],
    ..CLAUDE
};
const CURSOR_COMMAND: Meaning = Meaning::Command(CommandFields {
    line: &["tool_input.command"],
    streams: &["tool_output.output", "tool_output.stdout", "tool_output.stderr"],
    unwrap: wrappers::bare,
    exit: ExitSource::Code(&["tool_output.exitCode"]),
});
const CURSOR_FAILURE: Meaning = Meaning::Command(CommandFields {
    line: &["tool_input.command"],
    streams: &["error_message"],
    unwrap: wrappers::cursor_failure,
    exit: ExitSource::Event(Exit::Failure),
});
const CURSOR_EDIT: Meaning =
    Meaning::Edit { path: &["tool_input.file_path", "tool_input.path"], patch: &[] };

/// Its `PreCompress` is sent before every request to the model, so it shows no compaction.
const GEMINI: Protocol = Protocol {
    project_file: ".gemini/settings.json",
    layout: Layout::Grouped(Timeout::Milliseconds("timeout")),
    refusal: Refusal::TopLevel { decision: "decision", reason: "reason" },
    rows: &[
        row("SessionStart", &[], Meaning::Start),
        Row {
            unless: &[IsTrue("tool_input.is_background")],
            ..row("AfterTool", &["run_shell_command"], GEMINI_COMMAND)
        },
        Row {
            unless: &[Has("tool_response.error")],
            ..row("AfterTool", &["replace", "write_file"], CLAUDE_EDIT)
        },
        Row {
            unless: &[Has("tool_response.error")],
            ..row("AfterTool", &["read_file"], CLAUDE_READ)
        },
        row("BeforeTool", &["run_shell_command"], CLAUDE_BEFORE),
        row("BeforeAgent", &[], Meaning::Prompt),
    ],
    ..CLAUDE
};
const GEMINI_COMMAND: Meaning = Meaning::Command(CommandFields {
    line: &["tool_input.command"],
    streams: &["tool_response.llmContent"],
    unwrap: wrappers::gemini,
    exit: ExitSource::Event(Exit::Unknown),
});

/// Our plugin sends the arguments of OpenCode's own hooks.
const OPENCODE: Protocol = Protocol {
    project_file: ".opencode/plugins/dev-board.js",
    user_file: "plugins/dev-board.js",
    layout: Layout::Plugin,
    session: &["sessionID"],
    call_id: &["callID"],
    tool: &["tool"],
    may_repeat: true,
    reply: Reply::TopLevel("context"),
    refusal: Refusal::TopLevel { decision: "decision", reason: "reason" },
    rows: &[
        row("session.start", &[], Meaning::Start),
        row("session.compacted", &[], Meaning::Compaction),
        row("tool.execute.after", &["bash"], OPENCODE_COMMAND),
        row("tool.execute.after", &["apply_patch", "edit", "multiedit", "write"], OPENCODE_EDIT),
        row("tool.execute.after", &["read"], Meaning::Read(&["args.filePath"])),
        row("tool.execute.before", &["bash"], Meaning::BeforeCommand(&["args.command"])),
        row("chat.message", &[], Meaning::Prompt),
    ],
    ..CLAUDE
};
const OPENCODE_COMMAND: Meaning = Meaning::Command(CommandFields {
    line: &["args.command"],
    streams: &["output"],
    unwrap: wrappers::opencode,
    exit: ExitSource::Code(&["exit"]),
});
const OPENCODE_EDIT: Meaning =
    Meaning::Edit { path: &["args.filePath"], patch: &["args.patchText"] };
