"""The makers' own clients: the version that is tested, and how each is pointed at the stand-in model."""

import json
import platform
from collections.abc import Callable
from typing import NamedTuple

from environment import TOOLS
from stand_in import PORT

PACKAGES = TOOLS / "clients/node_modules"
NODE_PROGRAMS = TOOLS / "node/bin"
ARCHITECTURE = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), "unknown")
MODEL_URL = f"http://127.0.0.1:{PORT}"
MADE_UP_KEY = "made-up-key"
PROMPT = "Tidy the project."

CODEX_CONFIG = f"""\
model = "stand-in"
model_provider = "stand-in"
model_auto_compact_token_limit = 50000
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
sandbox_workspace_write.exclude_slash_tmp = true

[model_providers.stand-in]
name = "stand-in"
base_url = "{MODEL_URL}/v1"
wire_api = "responses"
env_key = "STAND_IN_KEY"
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
}


class Maker(NamedTuple):
    package: str
    version: str
    command: list
    env: dict
    home_files: Callable
    """The files of the new HOME, given the work trees that the client is to trust."""
    shell_call: Callable
    """The tool and arguments that run a shell command."""
    system_settings: str
    """Settings that would apply whatever HOME is."""


def _codex_home(trees):
    trust = "".join(f'\n[projects."{tree}"]\ntrust_level = "trusted"\n' for tree in trees)
    return {".codex/config.toml": CODEX_CONFIG + trust}


MAKERS = {
    "claude": Maker(
        package="@anthropic-ai/claude-code",
        version="2.1.358",
        command=[
            PACKAGES / f"@anthropic-ai/claude-code-linux-{ARCHITECTURE}/claude",
            *("-p", PROMPT, "--permission-mode", "manual", "--allowedTools", "Bash"),
        ],
        env={
            "ANTHROPIC_BASE_URL": MODEL_URL,
            "ANTHROPIC_API_KEY": MADE_UP_KEY,
            "CLAUDE_CODE_AUTO_COMPACT_WINDOW": "100000",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        },
        home_files=lambda trees: {},
        shell_call=lambda command: ("Bash", {"command": command}),
        system_settings="/etc/claude-code",
    ),
    "codex": Maker(
        package="@openai/codex",
        version="0.177.3",
        command=[PACKAGES / ".bin/codex", "exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", PROMPT],
        env={"STAND_IN_KEY": MADE_UP_KEY},
        home_files=_codex_home,
        shell_call=lambda command: ("exec_command", {"cmd": command, "yield_time_ms": 30_000}),
        system_settings="/etc/codex",
    ),
    "gemini": Maker(
        package="@google/gemini-cli",
        version="0.72.0",
        command=[
            PACKAGES / ".bin/gemini",
            *("-m", "gemini-2.5-flash", "--allowed-tools", "run_shell_command", "-p", PROMPT),
        ],
        env={
            "GOOGLE_GEMINI_BASE_URL": MODEL_URL,
            "GEMINI_API_KEY": MADE_UP_KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        },
        home_files=lambda trees: {".gemini/settings.json": json.dumps(GEMINI_SETTINGS)},
        shell_call=lambda command: ("run_shell_command", {"command": command}),
        system_settings="/etc/gemini-cli",
    ),
    "copilot": Maker(
        package="@github/copilot",
        version="1.0.102",
        command=[
            PACKAGES / f"@github/copilot-linux-{ARCHITECTURE}/copilot",
            *("--allow-tool", "shell", "--allow-tool", "write", "-p", PROMPT),
        ],
        env={
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{MODEL_URL}/v1",
            "COPILOT_PROVIDER_API_KEY": MADE_UP_KEY,
            "COPILOT_MODEL": "stand-in",
            "COPILOT_AUTO_UPDATE": "false",
            "GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS": "true",
        },
        home_files=lambda trees: {},
        shell_call=lambda command: ("bash", {"command": command, "description": "Run a command"}),
        system_settings="/etc/github-copilot",
    ),
}
