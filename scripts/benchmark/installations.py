"""This checkout and the last release, each installed as a user would have it."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from environment import CHECKOUT, OWN_GIT, development_tools, publish

RELEASE = "bd75bfc"  # The commit of version 0.2.0.
# These would change what a command does: they tell of git, a hook runner, CI or an agent's shell.
_FOREIGN_PREFIXES = (
    *("GIT_", "PRE_COMMIT", "PREK_", "GITHUB_", "CI_", "FEEDBACK_HOOKS_", "PYTHON", "COVERAGE_"),
    *("CLAUDE", "CODEX_", "GEMINI_", "COPILOT_", "CURSOR_"),
)


class Installation(NamedTuple):
    """`source` is a git repository that the frameworks can install from."""

    source: Path
    programs: Path

    @property
    def command(self):
        return self.programs / "feedback-hooks"

    @property
    def python(self):
        return self.programs / "python"


def install_both(scratch):
    """Ours, and the release's: None if this clone's history does not reach back to it."""
    for name in ("source", "release-source", "homes"):
        shutil.rmtree(scratch / name, ignore_errors=True)
    ours = _install(publish(scratch / "source"), scratch / "installed")
    source = scratch / "release-source"
    _quietly("git", "clone", "--no-checkout", CHECKOUT, source, check=False)
    if _quietly("git", "-C", source, "checkout", RELEASE, check=False).returncode:
        print("This clone lacks the release's commit, so nothing is compared with the release.", file=sys.stderr)
        return ours, None
    return ours, _install(source, scratch / "release-installed")


def _install(source, folder):
    """Into a bare virtual environment: an editable install or setuptools would slow `python -c pass` too."""
    _quietly(sys.executable, "-m", "venv", "--without-pip", folder)
    installation = Installation(source, folder / "bin")
    options = ["--python", installation.python, "--compile-bytecode", "--reinstall-package", "feedback-hooks"]
    _quietly(development_tools() / "uv", "pip", "install", *options, source)
    return installation


def _quietly(*command, check=True):
    done = subprocess.run(command, capture_output=True, text=True)
    if check and done.returncode:
        sys.exit(done.stdout + done.stderr)
    return done


def use_own_environment(scratch):
    for name in list(os.environ):
        if name.startswith(_FOREIGN_PREFIXES) and not name.startswith("GIT_SSL_"):
            del os.environ[name]
    os.environ.update(OWN_GIT)
    os.environ["PRE_COMMIT_HOME"] = str(scratch / "homes/pre-commit")
    os.environ["PREK_HOME"] = str(scratch / "homes/prek")
    os.environ["FEEDBACK_HOOKS_DESKTOP"] = "0"
    folders = [scratch / "installed/bin", development_tools(), os.environ["PATH"]]
    os.environ["PATH"] = os.pathsep.join(map(str, folders))


def describe_machine():
    versions = [_quietly(program, "--version").stdout.strip() for program in ("git", "pre-commit", "prek")]
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    return ", ".join([machine, f"Python {platform.python_version()}", *versions])
