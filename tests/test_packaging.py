"""The package works outside the checkout, however it was installed."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from environment import TAG
from filelock import FileLock
from support import CHECKOUT, FEEDBACK, STATE, Repo, entry

import feedback_hooks

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("unmeasured")]

IMPORT_EVERY_MODULE = """
import importlib, pkgutil, feedback_hooks
for module in pkgutil.walk_packages(feedback_hooks.__path__, "feedback_hooks."):
    if module.name != "feedback_hooks.__main__":
        importlib.import_module(module.name)
"""


@pytest.fixture(scope="session")
def sources(published, shared_folder):
    """What an installer is given for each form of the package. The wheel is built from the sdist."""
    dist = shared_folder / "dist"
    with FileLock(shared_folder / "dist.lock"):
        if not dist.exists():
            copy = shutil.copytree(published, shared_folder / "build", dirs_exist_ok=True)
            build = [sys.executable, "-m", "build", "--installer=uv", "--outdir", dist, copy]
            subprocess.run(build, check=True, capture_output=True)
    (wheel,) = dist.glob("*.whl")
    (sdist,) = dist.glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git URL": f"git+{published.as_uri()}@{TAG}"}


def with_pip(home, python, source):
    """Each installer puts the commands in `bin`, and returns the folder of the environment that it made."""
    home.shell(python, "-m", "venv", "--without-pip", home.root)
    home.shell(sys.executable, "-m", "pip", "--python", home.root / "bin/python", "install", "--no-compile", source)
    return home.root


def with_uv_tool(home, python, source):
    env = {"UV_TOOL_DIR": str(home.root / "tools"), "UV_TOOL_BIN_DIR": str(home.root / "bin")}
    home.shell("uv", "tool", "install", "--python", python, source, env=env)
    return home.root / "tools/feedback-hooks"


def with_pipx(home, python, source):
    env = {"PIPX_HOME": str(home.root / "pipx"), "PIPX_BIN_DIR": str(home.root / "bin")}
    home.shell("pipx", "install", "--python", python, source, env=env | {"PIPX_MAN_DIR": str(home.root / "man")})
    return home.root / "pipx/venvs/feedback-hooks"


@pytest.mark.parametrize(
    ("install", "form", "python_name"),
    [
        (with_pip, "sdist", "python3.10"),
        (with_pipx, "wheel", "python3.14"),
        (with_pipx, "git URL", "python3.10"),
        (with_uv_tool, "wheel", "python3.10"),
        (with_uv_tool, "sdist", "python3.14"),
        (with_uv_tool, "git URL", "python3.14"),
    ],
)
def test_setup_and_say_work(folder, sources, use_tool, tmp_path, install, form, python_name):
    home = Repo(tmp_path.resolve() / "home")
    environment = install(home, use_tool(python_name) / "python", sources[form])
    home.shell(environment / "bin/python", "-c", IMPORT_EVERY_MODULE)

    user = folder.with_env(PATH=f"{home.root / 'bin'}:{Path(shutil.which('git')).parent}:/usr/bin:/bin")
    assert feedback_hooks.__version__ in user.shell("feedback-hooks", "--version").out
    assert (environment / "share/man/man1/git-feedback.1").is_file()
    user.git("init", "-q")
    user.shell("feedback-hooks", "setup", "--client", "claude")
    assert str(environment) in user.read(".git/hooks/pre-commit")
    user.commit("Set up")

    user.git("feedback", "say", "Leave the billing tables", "--impact", "blocker")
    assert user.status() == []
    user.write(FEEDBACK, entry())
    user.commit("Feedback")
    assert "ISSUE-001" in user.read(STATE)
    assert "Leave the billing tables" in user.shell("feedback-hooks", "status").out
    assert user.shell("feedback-hooks", "gate", "open", "plan").out.endswith("plan_gate.yaml\n")


@pytest.mark.skipif(not shutil.which("man"), reason="needs man")
def test_git_finds_the_manual_page(folder, sources, tmp_path):
    home = Repo(tmp_path.resolve() / "home")
    with_pip(home, sys.executable, sources["wheel"])
    user = folder.with_env(PATH=f"{home.root / 'bin'}:{Path(shutil.which('git')).parent}:/usr/bin:/bin")
    assert "List the commands" in user.git("feedback", "--help").out


def test_the_wheel_holds_every_file_of_the_package(sources):
    expected = {f"feedback_hooks-{feedback_hooks.__version__}.data/data/share/man/man1/git-feedback.1"}
    for folder, prefix in {"feedback_hooks": "", "hooks": "feedback_hooks/", "schemas": "feedback_hooks/"}.items():
        for file in (CHECKOUT / folder).rglob("*"):
            if file.is_file() and "__pycache__" not in file.parts:
                expected.add(prefix + file.relative_to(CHECKOUT).as_posix())
    with zipfile.ZipFile(sources["wheel"]) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_the_changelog_starts_with_this_version():
    changelog = (CHECKOUT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert changelog.startswith(f"# Changelog\n\n## {feedback_hooks.__version__}\n")
