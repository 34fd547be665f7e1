"""`doctor`: whether each hook will fire, and the fix where it will not."""

import pytest
from hook_support import ALL_TYPES, FRAMEWORK, HOOKS, WITHOUT_US, failing, injects, refused
from support import FEEDBACK, SETTINGS, STATE, Repo, documented, entry

pytestmark = pytest.mark.usefixtures("unmeasured")

CONFIG = ".pre-commit-config.yaml"


def apply_the_fix(repo, hook, cause):
    """Check that doctor names the cause, then run the command that it gives."""
    verdict = failing(repo)[hook]
    assert cause in verdict["detail"]
    assert f"fix: {verdict['fix']}" in repo.run("doctor").out
    repo.shell("sh", "-c", verdict["fix"])


@pytest.mark.slow
def test_doctor_gives_the_command_that_mends_each_fault(repo):
    (repo.root / ".git/hooks/pre-commit").symlink_to("nowhere")
    apply_the_fix(repo, "pre-commit", "symlink to nothing")
    apply_the_fix(repo, "pre-push", "not installed")

    (repo.root / ".git/hooks/post-commit").chmod(0o644)
    apply_the_fix(repo, "post-commit", "run bit")

    repo.git("config", "core.hooksPath", "/gone/for/good")
    assert repo.problems("install") == [("hooks-path", 1)]
    apply_the_fix(repo, "pre-commit", "core.hooksPath")

    repo.git("config", "core.hooksPath", ".vibe")
    apply_the_fix(repo, "pre-commit", "core.hooksPath")
    assert failing(repo) == {}


@pytest.mark.parametrize("framework", [pytest.param("pre-commit", marks=pytest.mark.slow), "prek"])
def test_doctor_under_a_framework(repo, framework):
    repo.write(CONFIG, FRAMEWORK)
    assert failing(repo)["pre-commit"]["fix"] == "pre-commit install"

    repo.shell(framework, "install")
    assert list(failing(repo)) == HOOKS[1:]
    assert failing(repo)["post-commit"]["fix"] == f"write `{ALL_TYPES.strip()}` there, then: {framework} install"

    repo.write(CONFIG, ALL_TYPES + FRAMEWORK.replace("[pre-push]", "[manual]"))
    assert "none of our hooks" in failing(repo)["pre-push"]["detail"]

    repo.write(CONFIG, ALL_TYPES + FRAMEWORK)
    repo.shell(framework, "install")
    assert failing(repo) == {}
    assert list(failing(repo.with_env(SKIP="feedback-next"))) == ["pre-push"]

    repo.replace(".git/hooks/post-commit", "=/", "=/gone/")
    assert "interpreter is gone" in failing(repo.with_env(**WITHOUT_US))["post-commit"]["detail"]


def test_doctor_survives_a_broken_config(repo):
    repo.write(CONFIG, "repos: [check-feedback")
    assert failing(repo)["pre-commit"]["fix"] == "feedback-hooks install"


def test_doctor_reads_preks_own_config(repo):
    repo.write(CONFIG, "repos: [check-feedback")
    repo.write("prek.toml", '[[repos]]\nrepo = "x"\nhooks = [{ id = "check-feedback" }]\n')
    assert failing(repo)["pre-commit"]["fix"] == "prek install"


def test_doctor_says_what_ci_cannot_see(folder):
    assert folder.problems("doctor") == [("not-a-repository", 1)]
    folder.git("init", "-q")
    assert folder.problems("doctor") == [("no-channel", 1)]
    folder.ok("init")
    assert "not tracked yet" in folder.run("doctor").err
    folder.write(".gitignore", ".vibe\n")
    assert "git ignores .vibe/FEEDBACK.md, so CI cannot see it" in folder.run("doctor").err


def test_doctor_names_home_or_says_that_there_is_none(repo):
    repo.add_tree("agent-1")
    assert repo.problems("doctor") == []
    assert repo.data("doctor")["home"] == "main"
    assert repo.run("doctor").out.splitlines()[-1].split() == ["home", "main"]
    repo.git("checkout", "-q", "--detach")
    repo.git("branch", "-D", "main")
    assert [code for code, _ in repo.problems("doctor")] == ["no-home"]
    assert repo.data("doctor")["home"] is None


def test_doctor_sees_that_the_framework_checks_another_root(folder):
    folder.git("init", "-q")
    project = Repo(folder.root / "api")
    project.ok("init")
    folder.write(CONFIG, ALL_TYPES + FRAMEWORK)
    folder.shell("prek", "install")
    assert "`args: [--repo-root, api]`" in failing(project)["pre-push"]["fix"]

    settings = folder.write(SETTINGS, 'channel_dir = "api/.vibe"')
    assert failing(project) == {}

    settings.unlink()
    folder.write(CONFIG, ALL_TYPES + FRAMEWORK.replace("name: n", "name: n, args: [--repo-root, api]"))
    project.append(FEEDBACK, entry())
    folder.commit()
    assert failing(project) == {}
    assert "ISSUE-001" in project.read(STATE)


@pytest.mark.slow
def test_the_documented_recipe_under_the_real_lefthook(repo):
    config = documented("docs/hooks.md", "yaml", after="## lefthook")
    scripts = documented("docs/hooks.md", "sh", after="## lefthook")
    repo.add_remote()
    repo.write("lefthook.yml", config)
    repo.shell("lefthook", "install")
    assert "does not call" in failing(repo)["pre-push"]["detail"]

    repo.write("lefthook.yml", "pre-push:\n  commands:\n    a:\n      run: feedback-hooks hook pre-push\n")
    assert "lefthook skips" in failing(repo)["pre-push"]["detail"]

    repo.write("lefthook.yml", config)
    repo.shell("sh", "-ec", scripts)
    repo.replace("lefthook.yml", "post-commit: *feedback\n", "")
    assert list(failing(repo)) == ["post-commit"]

    repo.write("lefthook.yml", config)
    assert failing(repo) == {}
    repo.commit()
    repo.git("push", "origin", "main")

    repo.write(FEEDBACK, entry(impact="HUGE"))
    assert "FEEDBACK.md:2:13: error" in refused(repo, "commit", "-am", "Bad")

    repo.write(FEEDBACK, "")
    assert injects(repo)
    assert "Unprocessed human feedback" in refused(repo, "push", "origin", "main")
    repo.git("branch", "topic")
    repo.commit()
    repo.git("push", "-u", "origin", "main")
    refused(repo, "push", "origin", "topic")

    repo.append(FEEDBACK, entry(500))
    repo.git("add", FEEDBACK)
    repo.append(FEEDBACK, "- [ ] FEEDBACK-501: Half")
    assert "unstaged edits" in repo.git("commit", "-m", "Partly staged").said
    assert repo.read(FEEDBACK).endswith("Half")
