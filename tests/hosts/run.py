#!/usr/bin/env python3
"""Runs real hosts against a mock model, and checks that each kind of note reaches it once.

Usage: tests/hosts/run.py HOST...

The hosts, dev-board, db-post and db-task must be on the PATH. Each host gets a new home directory, in a
network namespace that has only loopback, so this needs Linux.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True

from model import Model  # noqa: E402

ERROR = "npm ERR! code EINTEGRITY\nnpm ERR! sha512 integrity checksum failed for left-pad"
FIX = "clear the mirror's cache"
PROMPT = "Rotate the staging database password."
# The arguments of db-post for each kind of note, and the words by which it is known.
NOTES = {
    "hint": (["--subject", "npm ci fails", "--body-text", f"{ERROR}\n\nFix: {FIX}."], FIX),
    "pin": (["--pin", "--subject", "Indent with tabs", "--body-text", "Always."], "Indent with tabs"),
    "prompt": (["--subject", PROMPT, "--body-text", "Restart the pooler."], "Restart the pooler"),
    "file": (["--subject", "Generated", "--body-text", "A robot writes schema.txt."], "A robot writes"),
    "command": (["--before", "sh wipe.sh", "--subject", "Wiping", "--body-text", "Keys are lost."], "Keys are lost"),
}
DIRECTION = "Use semicolons"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


# Each of these configures a host, and returns its arguments and its environment.


def claude(_home, url):
    return ["--allowedTools", "Bash", "-p"], {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "mock",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }


def codex(home, url):
    config = f"""
        model = "gpt-5.5"
        model_provider = "mock"
        check_for_update_on_startup = false
        sandbox_mode = "danger-full-access"
        analytics.enabled = false
        model_providers.mock = {{ name = "mock", base_url = "{url}/v1", wire_api = "responses" }}
        projects."{home / "app"}".trust_level = "trusted"
    """
    write(home / ".codex/config.toml", config)
    return ["exec", "--dangerously-bypass-hook-trust"], {}


def copilot(_home, url):
    return ["-p"], {
        "COPILOT_OFFLINE": "true",
        "COPILOT_ALLOW_ALL": "true",
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "claude-sonnet-4",
    }


def gemini(home, url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    write(home / ".gemini/settings.json", json.dumps(settings))
    return ["-m", "gemini-2.5-pro", "--yolo", "-p"], {
        "GOOGLE_GEMINI_BASE_URL": url,
        "GEMINI_API_KEY": "mock",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }


def opencode(_home, url):
    mock = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}}
    config = {"model": "mock/m", "permission": "allow", "share": "disabled"}
    config["provider"] = {"mock": mock | {"models": {"m": {}}}}
    services = ["AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "MODELS_FETCH"]
    env = {f"OPENCODE_DISABLE_{service}": "1" for service in services}
    return ["run"], env | {"OPENCODE_CONFIG_CONTENT": json.dumps(config), "npm_config_offline": "true"}


# For each host: how to configure it, to call its shell, and to read a file if it has a tool for that.
HOSTS = {
    "claude": (claude, ("Bash", "command", {}), ("Read", "file_path")),
    "codex": (codex, ("exec_command", "cmd", {}), None),
    "copilot": (copilot, ("bash", "command", {"description": "Run"}), ("view", "path")),
    "gemini": (gemini, ("run_shell_command", "command", {}), ("read_file", "file_path")),
    "opencode": (opencode, ("bash", "command", {"description": "Run"}), ("read", "filePath")),
}


def passes(host, home):
    configure, (shell, line, others), reader = HOSTS[host]
    app = home / "app"

    def call(command):
        return shell, {line: command, **others}

    read = (reader[0], {reader[1]: str(app / "schema.txt")}) if reader else call("cat schema.txt")
    model = Model([call("sh install.sh"), call("sh wipe.sh"), read] * 2)
    arguments, env = configure(home, model.url)
    env |= {"HOME": str(home), "PATH": os.environ["PATH"], "PWD": str(app), "SHELL": "/bin/bash"}
    env["DEV_BOARD_AUTHOR"] = "worker"
    write(app / "install.sh", f"echo '{ERROR}' >&2; exit 3")
    write(app / "wipe.sh", "echo ran >> wiped")
    write(app / "schema.txt", "one\n")
    # Every settings file that the host reads names the hook.
    for command in [
        ["git", "init"],
        ["dev-board", "setup", "--no-model", host, "claude"],
        ["dev-board", "setup", "--no-model", "--user", host],
        *(["db-post", *post] for post, _ in NOTES.values()),
        ["db-task", "add", "--title", "Export"],
        ["db-task", "move", "TASK-1", "claim"],
        ["db-task", "steer", "TASK-1", DIRECTION, "--by", "lead"],
        [host, *arguments, PROMPT],
    ]:
        run = subprocess.run(command, cwd=app, env=env, input="", capture_output=True, text=True)
        if run.returncode != 0:
            sys.exit(f"{command} failed:\n{run.stdout}{run.stderr}")
    whole_conversation = max(model.requests, key=len)
    signs = {"briefing": "This project has dev-board", "direction": DIRECTION}
    signs |= {kind: words for kind, (_, words) in NOTES.items()}
    counts = {kind: whole_conversation.count(words) for kind, words in signs.items()}
    wiped = app / "wiped"
    counts["run of the held command"] = len(wiped.read_text().split()) if wiped.exists() else 0
    print(f"{host}:", ", ".join(f"{count} {kind}" for kind, count in counts.items()))
    return set(counts.values()) == {1}


if __name__ == "__main__":
    if not sys.argv[1:] or not HOSTS.keys() >= set(sys.argv[1:]):
        sys.exit(f"{__doc__}\nHosts: {', '.join(HOSTS)}")
    if "IN_NAMESPACE" not in os.environ:
        os.environ["IN_NAMESPACE"] = "1"
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    results = []
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
            results.append(passes(name, Path(directory)))
    sys.exit(not all(results))
