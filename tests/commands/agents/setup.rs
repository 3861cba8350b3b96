use std::fs;

use insta::assert_snapshot;

use crate::sandbox::{Sandbox, files};

const SETTINGS: &str = r#"
mkdir -p .claude .codex .gemini
printf '{\n\t"model": "opus",\n\t"hooks": {\n\t\t"PostToolUse": [\n\t\t\t{"matcher": "Edit", "hooks": []}\n\t\t]\n\t}\n}\n' > ../dotfile.json
chmod 640 ../dotfile.json
ln -s ../../dotfile.json .claude/settings.json
printf '# Mine.\nmodel = "o"\n\n[sandbox_workspace_write]\nwritable_roots = ["/data"] # Keep.\n' > .codex/config.toml
printf '\357\273\277{\r\n  // Mine.\r\n  "theme": "x"\r\n}\r\n' > .gemini/settings.json
"#;

#[test]
fn it_merges_once_and_removal_restores_every_byte() {
    let sandbox = Sandbox::new();
    sandbox.in_repository(SETTINGS).ok();
    let (app, before) = (sandbox.home.join("app"), files(&sandbox.home));
    let setup = |flags: &str| {
        sandbox.in_repository(&format!("dev-board setup claude codex cursor gemini {flags}"))
    };

    setup("--dry-run").ok();
    assert!(files(&sandbox.home) == before && !sandbox.root().exists());
    assert_snapshot!(setup(""), @"
    update     .claude/settings.json  (hooks, sandbox access)
    create     .mcp.json  (MCP server)
    create     .claude/skills/dev-board/SKILL.md  (skill)
    create     .claude/skills/dev-board/explain.md  (skill)
    create     .claude/skills/dev-board/implement.md  (skill)
    create     .claude/skills/dev-board/interview.md  (skill)
    create     .codex/hooks.json  (hooks)
    update     .codex/config.toml  (MCP server, sandbox access)
    create     .agents/skills/dev-board/SKILL.md  (skill)
    create     .agents/skills/dev-board/explain.md  (skill)
    create     .agents/skills/dev-board/implement.md  (skill)
    create     .agents/skills/dev-board/interview.md  (skill)
    create     .cursor/mcp.json  (MCP server)
    create     .cursor/sandbox.json  (sandbox access)
    update     .gemini/settings.json  (MCP server, sandbox access)
    These settings let sandboxed commands write to ~/.local/state/dev-board, ~/.local/state/dev-board-index, ~/.local/state/dev-board-tasks.
    stderr:
    hint: in claude, start a new session, and approve the dev-board server if asked
    hint: in codex, trust this project, then review the hooks with /hooks: until then they do not run
    hint: in cursor, enable the dev-board server in the MCP settings
    hint: in gemini, trust this folder; a container sandbox also needs the three directories in SANDBOX_MOUNTS, with :rw
    ");
    assert_snapshot!(sandbox.in_repository("stat -c %a ../dotfile.json; cat ../dotfile.json .mcp.json .codex/config.toml | tr '\t' ' '"), @r#"
    640
    {
     "model": "opus",
     "hooks": {
      "PostToolUse": [
       {"matcher": "Edit", "hooks": []},
       {
        "matcher": "Bash",
        "hooks": [
         {
          "type": "command",
          "command": "dev-board hook",
          "timeout": 5
         }
        ]
       }
      ],
      "SessionStart": [
       {
        "hooks": [
         {
          "type": "command",
          "command": "dev-board hook",
          "timeout": 5
         }
        ]
       }
      ],
      "PostToolUseFailure": [
       {
        "matcher": "Bash",
        "hooks": [
         {
          "type": "command",
          "command": "dev-board hook",
          "timeout": 5
         }
        ]
       }
      ]
     },
     "sandbox": {
      "filesystem": {
       "allowWrite": ["~/.local/state/dev-board", "~/.local/state/dev-board-index", "~/.local/state/dev-board-tasks"]
      }
     }
    }
    {
      "mcpServers": {
        "dev-board": {
          "type": "stdio",
          "command": "dev-board",
          "args": ["mcp"]
        }
      }
    }
    # Mine.
    model = "o"

    [sandbox_workspace_write]
    writable_roots = ["/data", "~/.local/state/dev-board", "~/.local/state/dev-board-index", "~/.local/state/dev-board-tasks"] # Keep.

    [mcp_servers.dev-board]
    command = "dev-board"
    args = ["mcp"]
    env_vars = ["DEV_BOARD_AUTHOR", "DEV_BOARD_INDEX_DIR", "DEV_BOARD_NAME", "DEV_BOARD_REMOTE", "DEV_BOARD_ROOT", "DEV_BOARD_TASKS_DIR", "DEV_LOOP_OWNER", "SSH_AUTH_SOCK", "XDG_CONFIG_HOME", "XDG_STATE_HOME"]
    "#);
    let installed = files(&sandbox.home);
    assert_eq!(setup("").stderr, "note: there was nothing to change\n");
    assert!(files(&sandbox.home) == installed);

    setup("--remove").ok();
    assert!(files(&sandbox.home) == before);
    assert!(app.join(".claude/settings.json").is_symlink() && !app.join(".cursor").exists());
}

#[test]
fn a_file_that_cannot_be_parsed_stops_everything() {
    for (file, text) in [
        (".mcp.json", "{\"a\": 1,}"),
        (".mcp.json", "[]"),
        (".codex/hooks.json", "{\"hooks\": 1}"),
        (".codex/config.toml", "a = "),
    ] {
        let sandbox = Sandbox::new();
        sandbox.in_repository(&format!("mkdir .codex; echo '{text}' > {file}")).ok();
        let before = files(&sandbox.home);
        let run = sandbox.in_repository("dev-board setup claude codex");
        assert!(run.code == Some(20) && run.stderr.contains(file), "{run}");
        assert!(files(&sandbox.home) == before);
    }
}

#[test]
fn the_users_own_additions_outlive_a_removal() {
    let sandbox = Sandbox::new();
    sandbox.sh("dev-board setup --user claude").ok();
    let [settings, skill] = ["settings.json", "skills/dev-board/SKILL.md"]
        .map(|name| sandbox.home.join(".claude").join(name));
    fs::write(&settings, r#"{"hooks": {"SessionStart": [{"hooks": [{"command": "mine"}, {"command": "'/a b/dev-board' hook"}]}]}}"#).unwrap();
    fs::write(&skill, fs::read_to_string(&skill).unwrap().replace("Search first", "Ask first"))
        .unwrap();

    assert_snapshot!(sandbox.sh("dev-board setup --user --remove; cat .claude/settings.json"), @r#"
    update     ~/.claude/settings.json  (hooks, sandbox access)
    delete     ~/.claude.json  (MCP server)
    keep       ~/.claude/skills/dev-board/SKILL.md  (it holds your own text)
    delete     ~/.claude/skills/dev-board/explain.md  (skill)
    delete     ~/.claude/skills/dev-board/implement.md  (skill)
    delete     ~/.claude/skills/dev-board/interview.md  (skill)
    {"hooks": {"SessionStart": [{"hooks": [{"command": "mine"}]}]}}
    "#);
    assert!(skill.exists());
}

#[test]
fn the_old_scripts_names_can_be_linked() {
    let run = Sandbox::new().sh(
        "mkdir bin; echo old > bin/db-search.sh; dev-board setup --scripts bin
        bin/db-post.sh --project-key demo --subject Linked --body-text Works. >/dev/null
        dev-board setup --scripts bin --remove; ls bin; db-search --project-key demo --threads linked | wc -l",
    );
    assert_snapshot!(run, @"
    create     bin/db-post.sh  (old script's name)
    keep       bin/db-search.sh  (it holds your own text)
    delete     bin/db-post.sh  (old script's name)
    keep       bin/db-search.sh  (it holds your own text)
    db-search.sh
    1
    ");
}

#[test]
fn a_project_keeps_the_users_writable_roots_and_a_shared_skill_stays_for_its_last_host() {
    let run = Sandbox::new().in_repository(
        r#"mkdir ~/.codex; echo 'sandbox_workspace_write.writable_roots = ["/cache"]' > ~/.codex/config.toml
        dev-board setup codex gemini >/dev/null 2>&1; grep writable .codex/config.toml
        dev-board setup --remove codex; dev-board setup --remove gemini; git status --short"#,
    );
    assert_snapshot!(run, @r#"
    writable_roots = ["/cache", "~/.local/state/dev-board", "~/.local/state/dev-board-index", "~/.local/state/dev-board-tasks"]
    delete     .codex/hooks.json  (hooks)
    delete     .codex/config.toml  (MCP server, sandbox access)
    delete     .gemini/settings.json  (MCP server, sandbox access)
    delete     .agents/skills/dev-board/SKILL.md  (skill)
    delete     .agents/skills/dev-board/explain.md  (skill)
    delete     .agents/skills/dev-board/implement.md  (skill)
    delete     .agents/skills/dev-board/interview.md  (skill)
    "#);
}
