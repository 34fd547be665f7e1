"""Set-up that the scripts share. It needs only Python and git."""

import os
import re
import shutil
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
VERSION = re.search(r'__version__ = "(.*)"', (CHECKOUT / "feedback_hooks/__init__.py").read_text("utf-8")).group(1)
TAG = f"v{VERSION}"
# Where the programs that the slow tier and the client tests use are installed.
TOOLS = Path(os.environ.get("TEST_TOOLS", CHECKOUT / ".tools")).absolute()
TEST_LIBRARIES = (
    "commonmark",
    "filelock",
    "hypothesis",
    "mdformat",
    "pexpect",
    "pre-commit-hooks",
    "prek",
    "pytest-xdist",
)
# In a scratch repository, the user's own identity, signing and hooks must play no part.
OWN_GIT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{role}_NAME": "Demo" for role in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{role}_EMAIL": "demo@example.com" for role in ("AUTHOR", "COMMITTER")},
}
# Container images often set this. Every hook would then compile the package anew, which takes longer than its work.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def programs(environment):
    """The folder of a virtual environment's programs."""
    if os.name == "nt":
        return Path(environment) / "Scripts"
    return Path(environment) / "bin"


def make_environment(folder, *requirements):
    """A virtual environment with these installed. Returns its folder of programs."""
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit("feedback-hooks needs Python 3.10 or newer.")
    print(f"Installing into {folder} ...", flush=True)
    if not programs(folder).exists():
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    command = [programs(folder) / "python", "-m", "pip", "install", "--quiet", *requirements]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return programs(folder)


def development_tools():
    """The checkout's .venv, brought up to date whenever pyproject.toml has changed."""
    folder = CHECKOUT / ".venv"
    wanted = (CHECKOUT / "pyproject.toml").read_bytes()
    stamp = folder / "installed-pyproject.toml"
    if not stamp.exists() or stamp.read_bytes() != wanted:
        make_environment(folder, "--editable", ".[dev]")
        stamp.write_bytes(wanted)
    return programs(folder)


def lowest_versions(folder):
    """An environment with the lowest version of each dependency that pyproject.toml allows. Returns its programs."""
    uv = development_tools() / "uv"
    install = [uv, "pip", "install", "--quiet", "--python", folder]
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, folder], check=True)
    subprocess.run([*install, "--resolution", "lowest-direct", "--editable", CHECKOUT], check=True)
    subprocess.run([*install, *TEST_LIBRARIES], check=True)  # This upgrades nothing that is there.
    return programs(folder)


def rerun_with_development_tools():
    """Unless this script was started by the checkout's .venv, hand over to a run of it that is."""
    if Path(sys.prefix) != CHECKOUT / ".venv":
        sys.exit(subprocess.call([development_tools() / "python", *sys.argv]))


def publish(folder):
    """This checkout as it stands, uncommitted changes included, as a git repository with its version as a tag."""
    for name in ("feedback_hooks", "hooks", "schemas"):
        shutil.copytree(CHECKOUT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, folder)
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Publish"], ["tag", TAG]):
        subprocess.run(["git", *arguments], cwd=folder, env=os.environ | OWN_GIT, check=True)
    return folder


def readme_config(published):
    """The README's own pre-commit config, pointed at that repository."""
    readme = (CHECKOUT / "README.md").read_text(encoding="utf-8")
    config = re.search(r"(?s)```yaml\n(.*?)```", readme).group(1)
    config = re.sub(r"- repo: .*", f"- repo: {published.as_uri()}", config)
    return re.sub(r"rev: .*", f"rev: {TAG}", config)
