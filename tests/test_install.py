"""`install` and `uninstall`, alone and beside other people's hooks."""

import os
import re
import shutil
import sys

import pytest
from hook_support import ALL_TYPES, HOOKS, WITHOUT_US, failing, injects, refused
from support import CHECKOUT, FEEDBACK, STATE, Repo, entry

pytestmark = pytest.mark.usefixtures("unmeasured")


def hook_files(repo):
    """The content or target, and the mode, of every file in git's hook folders."""
    files = {}
    for path in (repo.root / ".git").glob("hooks*/*"):
        if path.is_symlink():
            content = os.readlink(path)
        else:
            content = path.read_bytes()
        files[path] = (content, path.lstat().st_mode)
    return files


def test_earlier_hooks_keep_running_and_come_back_byte_for_byte(repo):
    repo.add_remote()
    repo.script(".git/hooks/helper.sh", 'echo "$(basename "$0") $1 $(cat)" >> .git/ran')
    repo.script(".git/hooks/pre-push", '. "$(dirname "$0")/helper.sh"')
    repo.script("tools/lint", "echo lint >> .git/ran; ! test -f broken")
    (repo.root / ".git/hooks/pre-commit").symlink_to("../../tools/lint")
    repo.write(".git/hooks/post-commit", "#!/bin/sh\necho disabled >> .git/ran\n")
    before = hook_files(repo)

    repo.ok("install")
    repo.ok("install")
    assert injects(repo)
    refused(repo, "push", "origin", "main")
    assert re.fullmatch(r"lint\npre-push origin refs/heads/main \w+ refs/heads/main 0+\n", repo.read(".git/ran"))
    repo.write("broken", "")
    refused(repo, "commit", "-m", "The earlier hook refuses")

    repo.ok("uninstall")
    assert hook_files(repo) == before
    assert "No hook" in repo.ok("uninstall").out


@pytest.mark.slow
@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
@pytest.mark.parametrize("ours_first", [True, False])
def test_beside_a_framework_that_has_other_hooks(repo, framework, ours_first):
    their_hook = "{id: own, name: Their own, entry: 'true', language: system, always_run: true}"
    repo.write(".pre-commit-config.yaml", f"{ALL_TYPES}repos:\n- repo: local\n  hooks:\n  - {their_hook}\n")
    repo.script(".git/hooks/pre-commit", "echo oldest")
    installers = [framework, "feedback-hooks"]
    if ours_first:
        installers.reverse()
    for installer in installers:
        repo.shell(installer, "install")

    assert failing(repo) == {}
    assert injects(repo)
    assert re.search(r"(?s)oldest.*Their own", repo.commit().said)

    repo.ok("uninstall")
    assert not injects(repo)
    assert re.search(r"(?s)oldest.*Their own", repo.commit().said)
    assert "has none of our hooks" in failing(repo)["pre-push"]["detail"]


def test_a_hook_that_another_tool_wrote_over_ours_is_never_lost(repo):
    repo.script(".git/hooks/pre-commit", "echo first")
    repo.ok("install")
    repo.script(".git/hooks/pre-commit", "echo second")
    assert "does not call feedback-hooks" in failing(repo)["pre-commit"]["detail"]
    assert repo.problems("install") == [("hook-taken", 1)]
    assert "stays at .git/hooks.before-feedback-hooks/pre-commit" in repo.ok("uninstall").out
    assert "second" in repo.read(".git/hooks/pre-commit")


@pytest.mark.parametrize("target", ["post-merge", "{hooks}/post-merge"])
def test_a_hook_that_links_to_one_we_replace_runs_only_the_earlier_script(repo, target):
    hooks = repo.root / ".git/hooks"
    repo.script(".git/hooks/post-merge", 'basename "$0" >> .git/ran')
    (hooks / "post-checkout").symlink_to(target.format(hooks=hooks))
    repo.write(FEEDBACK, entry())
    repo.commit()
    before = hook_files(repo)

    repo.ok("install")
    repo.git("checkout", "-qb", "topic")
    assert repo.read(".git/ran") == "post-checkout\n"
    assert repo.status() == []

    repo.ok("uninstall")
    assert hook_files(repo) == before


@pytest.mark.parametrize("hooks_path", [".git/own/", ".git/own/.", ".git/link"])
@pytest.mark.usefixtures("unmeasured")
def test_an_earlier_hook_runs_however_its_folder_is_named(repo, hooks_path):
    repo.script(".git/own/pre-commit", "echo earlier")
    (repo.root / ".git/link").symlink_to("own")
    repo.git("config", "core.hooksPath", hooks_path)
    repo.ok("install")
    assert "earlier" in repo.commit().said


def test_a_local_hooks_path_is_honoured(repo):
    repo.git("config", "core.hooksPath", ".git/own")
    repo.ok("install")
    assert injects(repo)


def use_a_tracked_folder(repo):
    repo.script("githooks/commit-msg", "true")
    repo.commit()
    repo.git("config", "core.hooksPath", "githooks")


def use_a_global_folder(repo):
    repo.script("../hooks/commit-msg", "true")
    repo.git("config", "--global", "core.hooksPath", "../hooks")


def use_huskys_layout(repo):
    repo.script(".husky/commit-msg", "true")
    for hook in HOOKS:
        repo.script(f".husky/_/{hook}", f'[ ! -f .husky/{hook} ] || sh -e .husky/{hook} "$@"')
    repo.commit()
    repo.git("config", "core.hooksPath", ".husky/_")


@pytest.mark.parametrize("set_hooks_path", [use_a_tracked_folder, use_a_global_folder, use_huskys_layout])
def test_a_hooks_folder_that_is_not_ours_is_refused_with_the_line_to_add(repo, set_hooks_path, monkeypatch, tmp_path):
    own_global_config = shutil.copy(os.environ["GIT_CONFIG_GLOBAL"], tmp_path)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(own_global_config))
    set_hooks_path(repo)

    refusal = repo.run("install")
    assert refusal.code == 2
    assert repo.status() == []
    assert list(failing(repo)) == HOOKS

    for path, line in re.findall(r"    (\S+):  (.*)", refusal.err):
        repo.script(path, line)
    assert failing(repo) == {}
    assert injects(repo)
    assert "left as it is" in repo.ok("install").out

    repo.ok("uninstall")
    assert "not on PATH" in failing(repo.with_env(**WITHOUT_US))["pre-push"]["detail"]


def test_the_line_to_add_leaves_the_script_its_stdin_and_its_exit_code(repo):
    repo.add_remote()
    repo.script("githooks/pre-push", 'cat > .git/heard; ! test -f broken\nexit\nfeedback-hooks hook pre-push "$@"')
    repo.commit()
    repo.git("config", "core.hooksPath", "githooks")
    line_to_add = failing(repo)["pre-push"]["fix"].partition(": ")[2]
    repo.replace("githooks/pre-push", "sh\n", f"sh\n{line_to_add}\n")

    repo.git("push", "origin", "main")
    assert repo.read(".git/heard").startswith("refs/heads/main ")
    repo.write("broken", "")
    refused(repo, "push", "origin", "main:other")


def test_a_push_is_checked_when_an_earlier_line_of_the_script_took_its_stdin(repo):
    repo.add_remote()
    repo.write(FEEDBACK, entry())
    repo.script("githooks/pre-push", 'cat > .git/heard\nfeedback-hooks hook pre-push "$@"')
    repo.commit()
    repo.git("config", "core.hooksPath", "githooks")
    assert "Unprocessed" in refused(repo, "push", "origin", "main")


def test_a_script_copied_by_hand_works(repo):
    for hook in HOOKS:
        shutil.copy(CHECKOUT / "hooks" / hook, repo.root / ".git/hooks")
    assert injects(repo)
    assert failing(repo) == {}


def test_the_repositorys_own_modules_are_never_imported(repo):
    repo.ok("install")
    for name in ("re", "yaml", "git", "feedback_hooks"):
        repo.write(f"{name}.py", "raise SystemExit('shadowed')")
    assert injects(repo)


@pytest.fixture
def own_interpreter(repo, monkeypatch):
    """A repository whose hooks were installed by an interpreter inside it."""
    repo.write(".gitignore", "env/\n")
    python = repo.script("env/bin/python", f'exec "{sys.executable}" "$@"')
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(python))
        repo.ok("install")
    return repo


def test_an_interpreter_in_the_repository_moves_with_it(own_interpreter):
    repo = Repo(own_interpreter.root.rename(own_interpreter.root.parent / "moved"))
    assert injects(repo, env=WITHOUT_US)


def test_a_missing_interpreter_lets_a_commit_through_but_not_a_push(own_interpreter):
    repo = own_interpreter
    repo.add_remote()
    shutil.rmtree(repo.root / "env")
    said = repo.git("commit", "--allow-empty", "-m", "It still goes through", env=WITHOUT_US).said
    assert "interpreter is gone" in said
    assert "feedback-hooks install" in said
    assert "--no-verify" in refused(repo, "push", "origin", "main", env=WITHOUT_US)


def test_the_command_on_path_stands_in_for_a_missing_interpreter(own_interpreter):
    repo = own_interpreter
    shutil.rmtree(repo.root / "env")
    assert injects(repo)
    assert {verdict["fix"] for verdict in failing(repo).values()} == {"feedback-hooks install"}
    repo.ok("install")
    assert failing(repo) == {}


def test_a_root_below_the_top_of_the_repository(folder):
    folder.git("init", "-q")
    project = Repo(folder.root / "packages/app")
    project.ok("init")
    project.ok("install")
    project.write("user_feedback/plan_gate.yaml", "done: ture")
    folder.git("add", "-A")
    assert "user_feedback/plan_gate.yaml:1:7: error" in refused(folder, "commit", "-m", "Bad")

    project.write("user_feedback/plan_gate.yaml", "done: true")
    assert injects(project)
    assert folder.status() == [f"M  packages/app/{FEEDBACK}", f"M  packages/app/{STATE}"]


@pytest.mark.slow
def test_two_roots_in_a_monorepo_of_which_one_may_be_absent(folder):
    folder.git("init", "-q")
    api = Repo(folder.root / "my api")
    web = Repo(folder.root / "web")
    api.ok("init")
    web.ok("init")
    api.ok("install")
    assert failing(web)["pre-commit"]["detail"] == "it checks my api, but not web"

    web.ok("install")
    for project in (api, web):
        assert failing(project) == {}
        assert injects(project)
    folder.commit()

    assert injects(web)
    folder.git("reset", "--hard")
    folder.git("sparse-checkout", "set", "my api")
    shutil.rmtree(web.root, ignore_errors=True)
    assert injects(api)
    folder.commit()
    folder.add_remote()
    assert "git sparse-checkout add web/.vibe" in refused(folder, "push", "origin", "main")
