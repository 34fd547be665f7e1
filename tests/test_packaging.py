"""The package works outside the checkout, however it was installed."""

import shutil
import sys

import pytest
from support import CHECKOUT, SETTINGS, STATE, Repo

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("unmeasured")]


@pytest.mark.parametrize("python", ["python3.10", "python3.14"])
@pytest.mark.parametrize("form", ["wheel", "sdist", "git URL"])
def test_installed_from(folder, published, tmp_path, use_tool, python, form):
    source = f"git+{published.as_uri()}@v0.1.0"
    if form != "git URL":
        copy = shutil.copytree(published, tmp_path / "source")
        folder.shell(sys.executable, "-m", "build", f"--{form}", "--installer=uv", "--outdir", tmp_path / "dist", copy)
        (source,) = (tmp_path / "dist").iterdir()
    folder.shell(use_tool(python) / "python", "-m", "venv", "--without-pip", tmp_path / "env")
    folder.shell("uv", "pip", "install", "--python", tmp_path / "env/bin/python", source)

    command = tmp_path / "env/bin/feedback-hooks"
    repo = Repo(tmp_path / "repo")
    repo.git("init", "-q")
    repo.write(SETTINGS, "post_commit = 'commit'\n")
    fields = ["--impact=MAJOR", "--type=bug", "--description=Words", "--expected=a", "--action=b"]
    for arguments in (["init"], ["install"], ["add", "Title", *fields], ["gate", "open", "plan"]):
        repo.shell(command, *arguments)
    assert str(tmp_path / "env") in repo.read(".git/hooks/post-commit")
    repo.commit()
    assert "Bug: Words" in repo.git("show", f"HEAD:{STATE}").out
    schemas = list((CHECKOUT / "schemas").glob("*.schema.json"))
    assert len(repo.shell(command, "schema", "list").out.splitlines()) == len(schemas)
