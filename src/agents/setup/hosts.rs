//! Where each host keeps its settings, and what ours look like there.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Content, Setting, Wish, is_on_path};
use crate::Places;
use crate::front::environment;

const SKILL: &[(&str, &str)] = &[
    ("SKILL.md", include_str!("../skill/SKILL.md")),
    ("explain.md", include_str!("../skill/explain.md")),
    ("implement.md", include_str!("../skill/implement.md")),
    ("interview.md", include_str!("../skill/interview.md")),
];

const ROOTS: &[&str] = &["sandbox_workspace_write", "writable_roots"];

/// Codex hands a server only the variables that are listed.
const VARIABLES: [&str; 10] = [
    "DEV_BOARD_AUTHOR",
    "DEV_BOARD_INDEX_DIR",
    "DEV_BOARD_NAME",
    "DEV_BOARD_REMOTE",
    "DEV_BOARD_ROOT",
    "DEV_BOARD_TASKS_DIR",
    "DEV_LOOP_OWNER",
    "SSH_AUTH_SOCK",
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

    pub(super) fn is_set_up(self, site: &Site) -> bool {
        let mentions_us = |wish: &Wish| {
            std::fs::read_to_string(&wish.path).is_ok_and(|text| text.contains("dev-board"))
        };
        self.wishes(site).first().is_some_and(mentions_us)
    }

    /// What the user must still do in the host itself.
    pub fn last_step(self) -> &'static str {
        match self {
            Self::Claude => "start a new session, and approve the dev-board server if asked",
            Self::Codex => {
                "trust this project, then review the hooks with /hooks: until then they do not run"
            }
            Self::Cursor => "enable the dev-board server in the MCP settings",
            Self::Gemini => {
                "trust this folder; a container sandbox also needs the three directories in \
                 SANDBOX_MOUNTS, with :rw"
            }
        }
    }

    pub(super) fn wishes(self, site: &Site) -> Vec<Wish> {
        let (top, program) = (site.top(), site.program());
        let own = top.join(format!(".{}", self.name()));
        let stdio = |args: &[&str]| {
            Setting::Value(
                &["mcpServers", "dev-board"],
                json!({ "type": "stdio", "command": program, "args": args }),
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
                    json(servers, "MCP server", vec![stdio(&["mcp"])]),
                ];
                (own, wishes)
            }
            Self::Codex => {
                let own = site.moved("CODEX_HOME").unwrap_or(own);
                let mut settings = vec![Setting::Value(
                    &["mcp_servers", "dev-board"],
                    json!({ "command": program, "args": ["mcp"], "env_vars": VARIABLES }),
                )];
                let inherited = inherited_roots(site, &own.join("config.toml"));
                settings.extend(
                    inherited
                        .into_iter()
                        .chain(site.directories())
                        .map(|root| Setting::Element(ROOTS, root)),
                );
                let config = Wish {
                    path: own.join("config.toml"),
                    purpose: "MCP server, sandbox access",
                    content: Content::Toml(settings),
                };
                (top.join(".agents"), vec![json(own.join("hooks.json"), "hooks", hooks()), config])
            }
            Self::Cursor => {
                // It starts the user's servers in the home directory.
                let args: &[_] = match site.reach {
                    Reach::Project(_) => &["mcp"],
                    Reach::User => &["mcp", "--directory", "${workspaceFolder}"],
                };
                let wishes = vec![
                    json(own.join("mcp.json"), "MCP server", vec![stdio(args)]),
                    json(
                        own.join("sandbox.json"),
                        "sandbox access",
                        access(&["additionalReadwritePaths"]).into(),
                    ),
                ];
                (top.join(".agents"), wishes)
            }
            Self::Gemini => {
                // It withholds a variable whose name or value looks secret, unless it is listed.
                let env = json!({
                    "DEV_BOARD_AUTHOR": "$DEV_BOARD_AUTHOR",
                    "DEV_BOARD_REMOTE": "$DEV_BOARD_REMOTE",
                    "SSH_AUTH_SOCK": "$SSH_AUTH_SOCK",
                });
                let mut settings = vec![Setting::Value(
                    &["mcpServers", "dev-board"],
                    json!({ "command": program, "args": ["mcp"], "env": env }),
                )];
                // It expands variables, and not `~`.
                let expanded = |directory: String| {
                    directory
                        .strip_prefix('~')
                        .map_or(directory.clone(), |below| format!("$HOME{below}"))
                };
                settings.extend(site.directories().map(|directory| {
                    Setting::Element(&["tools", "sandboxAllowedPaths"], expanded(directory))
                }));
                let wish = json(own.join("settings.json"), "MCP server, sandbox access", settings);
                (top.join(".agents"), vec![wish])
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

/// A project's list replaces the user's, so a list that we start must repeat that.
fn inherited_roots(site: &Site, config: &Path) -> Vec<String> {
    let roots_in = |file: &Path| {
        let settings: toml::Table = std::fs::read_to_string(file).ok()?.parse().ok()?;
        settings.get(ROOTS[0])?.get(ROOTS[1])?.clone().try_into::<Vec<String>>().ok()
    };
    let users = environment::path("CODEX_HOME")
        .unwrap_or_else(|| site.home.join(".codex"))
        .join("config.toml");
    let (inherited, ours) =
        (roots_in(&users).filter(|_| users != config).unwrap_or_default(), site.directories());
    let is_ours = |own: Vec<String>| {
        own.contains(&ours[0])
            && own.iter().all(|root| ours.contains(root) || inherited.contains(root))
    };
    if roots_in(config).is_none_or(is_ours) { inherited } else { Vec::new() }
}

/// As one word for the shell.
fn quoted(program: &str) -> String {
    let is_plain = program.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    if is_plain { program.to_owned() } else { format!("'{}'", program.replace('\'', r"'\''")) }
}
