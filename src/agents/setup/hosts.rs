//! Where each host keeps its settings, and what ours look like there.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Content, Setting, Wish, is_on_path};
use crate::Places;
use crate::front::environment;

const SKILL: &[(&str, &str)] = &[("SKILL.md", include_str!("../skill/SKILL.md"))];

/// Codex hands a server only the variables that are listed.
const VARIABLES: [&str; 8] = [
    "DEV_BOARD_AUTHOR",
    "DEV_BOARD_INDEX_DIR",
    "DEV_BOARD_NAME",
    "DEV_BOARD_ROOT",
    "DEV_BOARD_TASKS_DIR",
    "DEV_LOOP_OWNER",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Host {
    Claude,
    Codex,
    Cursor,
    Gemini,
}

pub enum Reach {
    /// The top of a checkout.
    Project(PathBuf),
    User,
}

/// Where to install, and what the settings must refer to.
pub struct Site {
    pub reach: Reach,
    pub home: PathBuf,
    pub places: Places,
    /// This program's file.
    pub executable: PathBuf,
}

impl Site {
    pub fn top(&self) -> &Path {
        match &self.reach {
            Reach::Project(top) => top,
            Reach::User => &self.home,
        }
    }

    /// A bare name, where that works, lets the settings be committed and shared.
    fn program(&self) -> String {
        if is_on_path("dev-board") {
            "dev-board".to_owned()
        } else {
            self.executable.display().to_string()
        }
    }

    /// The three directories that commands write to, from `~` for the same reason.
    pub fn directories(&self) -> [String; 3] {
        self.places.all().map(|path| match path.strip_prefix(&self.home) {
            Ok(below) => format!("~/{}", below.display()),
            Err(_) => path.display().to_string(),
        })
    }

    /// A host's directory, where a variable has moved it.
    fn moved(&self, variable: &str) -> Option<PathBuf> {
        environment::path(variable).filter(|_| matches!(self.reach, Reach::User))
    }
}

impl Host {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
            Self::Gemini => "gemini",
        }
    }

    pub fn is_in_use(self, site: &Site) -> bool {
        let directory = format!(".{}", self.name());
        is_on_path(self.name())
            || [site.top(), &site.home].iter().any(|top| top.join(&directory).is_dir())
    }

    /// What the user must still do in the host itself.
    pub fn last_step(self) -> &'static str {
        match self {
            Self::Claude => "start a new session, and approve the dev-board server if asked",
            Self::Codex => {
                "trust this project, then review the hooks with /hooks: until then they do not run"
            }
            Self::Cursor => "enable the dev-board server in the MCP settings",
            Self::Gemini => "start a new session in a trusted folder",
        }
    }

    pub(super) fn wishes(self, site: &Site) -> Vec<Wish> {
        let (top, program) = (site.top(), site.program());
        let own = top.join(format!(".{}", self.name()));
        let stdio = || {
            Setting::Value(
                &["mcpServers", "dev-board"],
                json!({ "type": "stdio", "command": program, "args": ["mcp"] }),
            )
        };
        let hook = |event, matcher| Setting::Hook {
            event,
            matcher,
            command: format!("{} hook", quoted(&program)),
        };
        let hooks = || vec![hook("SessionStart", None), hook("PostToolUse", Some("Bash"))];
        let access = |keys| site.directories().map(|directory| Setting::Element(keys, directory));
        let json = |path, purpose, settings| Wish {
            path,
            purpose,
            content: Content::Json {
                settings,
                has_comments: matches!(self, Self::Cursor | Self::Gemini),
            },
        };

        let (skills, mut wishes) = match self {
            Self::Claude => {
                let moved = site.moved("CLAUDE_CONFIG_DIR");
                let servers = match site.reach {
                    Reach::Project(_) => top.join(".mcp.json"),
                    Reach::User => moved.as_deref().unwrap_or(top).join(".claude.json"),
                };
                let (own, mut settings) = (moved.unwrap_or(own), hooks());
                settings.push(hook("PostToolUseFailure", Some("Bash")));
                settings.extend(access(&["sandbox", "filesystem", "allowWrite"]));
                let wishes = vec![
                    json(own.join("settings.json"), "hooks, sandbox access", settings),
                    json(servers, "MCP server", vec![stdio()]),
                ];
                (own, wishes)
            }
            Self::Codex => {
                let own = site.moved("CODEX_HOME").unwrap_or(own);
                let mut settings = vec![Setting::Value(
                    &["mcp_servers", "dev-board"],
                    json!({ "command": program, "args": ["mcp"], "env_vars": VARIABLES }),
                )];
                settings.extend(access(&["sandbox_workspace_write", "writable_roots"]));
                let config = Wish {
                    path: own.join("config.toml"),
                    purpose: "MCP server, sandbox access",
                    content: Content::Toml(settings),
                };
                (top.join(".agents"), vec![json(own.join("hooks.json"), "hooks", hooks()), config])
            }
            Self::Cursor => {
                let wishes = vec![
                    json(own.join("mcp.json"), "MCP server", vec![stdio()]),
                    json(
                        own.join("sandbox.json"),
                        "sandbox access",
                        access(&["additionalReadwritePaths"]).into(),
                    ),
                ];
                (own, wishes)
            }
            Self::Gemini => {
                let mut settings = vec![Setting::Value(
                    &["mcpServers", "dev-board"],
                    json!({ "command": program, "args": ["mcp"] }),
                )];
                settings.extend(access(&["tools", "sandboxAllowedPaths"]));
                let wish = json(own.join("settings.json"), "MCP server, sandbox access", settings);
                (own, vec![wish])
            }
        };
        wishes.extend(SKILL.iter().map(|(name, text)| Wish {
            path: skills.join("skills/dev-board").join(name),
            purpose: "skill",
            content: Content::Document(text),
        }));
        wishes
    }
}

/// As one word for the shell.
fn quoted(program: &str) -> String {
    let is_plain = program.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    if is_plain { program.to_owned() } else { format!("'{}'", program.replace('\'', r"'\''")) }
}
