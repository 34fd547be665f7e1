"""Other runners, each for real: `doctor`'s verdict must be what git then does."""

import json
import os
import re
import shutil

import pytest
import yaml
from hook_support import ALL_TYPES, FRAMEWORK, HOOKS, WITHOUT_US, failing, injects, refused
from support import FEEDBACK, GATES, Repo, documented, entry

CONFIG = ".pre-commit-config.yaml"
BAD = entry(9, impact="HUGE")
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("unmeasured")]


def verdicts(repo, **options):
    return {health["hook"]: health for health in repo.run("--format", "json", "doctor", **options).data["hooks"]}


def commit_unhooked(repo):
    repo.git("add", "-A")
    repo.git("-c", f"core.hooksPath={os.devnull}", "commit", "-qm", "Unhooked")


@pytest.fixture
def under_prek(repo):
    repo.write(CONFIG, ALL_TYPES + FRAMEWORK)
    repo.commit()
    repo.shell("prek", "install")
    return repo


# Hooks in git's config.


def test_prek_in_gits_config_is_seen_and_nothing_runs_twice(newest_git, under_prek):
    assert not under_prek.exists(".git/hooks/pre-commit")
    assert failing(under_prek) == {}
    under_prek.ok("install")
    assert under_prek.problems("doctor") == []
    under_prek.write(FEEDBACK, BAD)
    assert refused(under_prek, "commit", "-am", "Bad").count("error:") == 1
    under_prek.git("config", "hook.prek-managed-pre-commit.enabled", "false")
    assert verdicts(under_prek)["pre-commit"]["detail"] == "plain hook"
    assert refused(under_prek, "commit", "-am", "Bad").count("error:") == 1


def test_preks_global_hook_gives_way_to_a_script_in_the_repository(newest_git, repo, tmp_path):
    repo = repo.with_env(GIT_CONFIG_GLOBAL=str(shutil.copy(os.environ["GIT_CONFIG_GLOBAL"], tmp_path)))
    repo.write(CONFIG, ALL_TYPES + FRAMEWORK)
    repo.commit()
    repo.shell("prek", "install", "--scope", "global")
    repo.ok("install")
    repo.write(FEEDBACK, BAD)
    assert verdicts(repo)["pre-commit"]["detail"] == "prek runs check-feedback"
    assert refused(repo, "commit", "-am", "Bad").count("error:") == 1
    repo.shell("pre-commit", "install")
    assert verdicts(repo)["pre-commit"]["detail"] == "pre-commit runs check-feedback"
    assert refused(repo, "commit", "-am", "Bad").count("error:") == 1


def test_the_documented_hooks_in_gits_config(newest_git, repo):
    repo.shell("sh", "-ec", documented("docs/hooks.md", "sh", after="## Hooks in git's config"))
    assert failing(repo) == {}
    assert repo.ok("install").out.count("left as it is") == len(HOOKS)
    assert injects(repo)
    for switch in ("hook.feedback-post-commit.enabled", "hook.post-commit.enabled"):
        repo.git("config", switch, "false")
        assert not injects(repo)
        repo.shell("sh", "-c", failing(repo)["post-commit"]["fix"])
        assert failing(repo) == {}


def test_a_hook_that_is_in_both_places_is_warned_of(newest_git, repo):
    repo.ok("install")
    repo.git("config", "hook.ours.event", "pre-commit")
    repo.git("config", "hook.ours.command", "feedback-hooks hook check-all")
    assert repo.problems("doctor") == [("runner", 1)]


def test_an_older_git_runs_no_hook_from_its_config(use_tool, repo):
    use_tool("oldest-git")
    repo.git("config", "hook.ours.event", "pre-commit")
    repo.git("config", "hook.ours.command", "feedback-hooks hook pre-commit")
    assert "needs git 2.54" in failing(repo)["pre-commit"]["detail"]
    repo.ok("install")
    assert failing(repo) == {}


@pytest.mark.parametrize("command", ["install", "uninstall", "doctor", "setup"])
def test_a_git_below_the_minimum_is_refused(repo, tmp_path, command):
    programs = Repo(tmp_path / "programs")
    programs.script(
        "git", f'[ "$3" = version ] && exec echo git version 2.25.1; PATH={WITHOUT_US["PATH"]} exec git "$@"'
    )
    ran = repo.run(command, env={"PATH": f"{programs.root}:{os.environ['PATH']}"})
    assert ran.code == 3
    assert "need git 2.26 or newer" in ran.err
    assert not repo.exists(".git/hooks/pre-commit")


# pre-commit and prek.


@pytest.mark.parametrize("version", ["prek0.4", "prek0.5"])
@pytest.mark.parametrize("flag", ["--no-ff", "--ff-only"])
def test_an_older_prek_injects_after_a_merge(use_tool, repo, version, flag):
    use_tool(version)
    repo.write(CONFIG, ALL_TYPES + FRAMEWORK)
    repo.commit()
    repo.git("checkout", "-qb", "topic")
    repo.write(FEEDBACK, entry())
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.shell("prek", "install")
    repo.git("merge", flag, "--no-edit", "topic")
    assert "processed: ISSUE-001" in repo.read(FEEDBACK)


@pytest.mark.parametrize("framework", ["pre-commit", "prek"])
@pytest.mark.parametrize(("path", "text"), [(FEEDBACK, BAD), (f"{GATES}/plan_gate.yaml", "done: ture\n")])
def test_all_files_checks_the_work_tree(repo, framework, path, text):
    repo.write(CONFIG, FRAMEWORK.replace("check-feedback", "check-all"))
    repo.write(f"{GATES}/plan_gate.yaml", "done: false\n")
    repo.commit()
    repo.shell(framework, "run", "--all-files")
    repo.write(path, text)
    ran = repo.shell(framework, "run", "--all-files", check=False)
    assert ran.code == 1
    assert re.search(rf"{path}:\d+:\d+: error", ran.said)


@pytest.mark.parametrize(
    ("variables", "skipped"),
    [
        ({"PREK_SKIP": "feedback-next"}, ["pre-push"]),
        ({"PREK_SKIP": "other, .:inject-feedback"}, ["post-commit", "post-merge"]),
        ({"PREK_SKIP": "other", "SKIP": "inject-feedback"}, []),
        ({"SKIP": ":feedback-next"}, ["pre-push"]),
    ],
)
def test_preks_skip_variables(under_prek, variables, skipped):
    repo = under_prek.with_env(**variables)
    assert list(failing(repo)) == skipped
    assert injects(repo) == ("post-commit" not in skipped)


@pytest.mark.parametrize(
    ("old", "new", "detail"),
    [
        ("post-merge], always_run: true", "post-merge]", "skips inject-feedback when it has no files"),
        ("stages: [post-commit, post-merge], ", "", "has none of our hooks"),
        ("hook inject-feedback", "brief", "has none of our hooks"),
    ],
)
def test_a_listed_hook_that_the_framework_does_not_run(under_prek, old, new, detail):
    under_prek.replace(CONFIG, old, new)
    under_prek.append(CONFIG, "default_stages: [pre-commit]\n")
    assert detail in failing(under_prek)["post-commit"]["detail"]
    assert not injects(under_prek)


@pytest.mark.parametrize(
    ("options", "detail"),
    [(["--skip", "inject-feedback"], "leave out inject-feedback"), (["--config", "other.yaml"], "does not read")],
)
def test_options_that_the_framework_was_installed_with(under_prek, options, detail):
    under_prek.write("other.yaml", ALL_TYPES + "repos: [{repo: meta, hooks: [{id: identity}]}]\n")
    under_prek.shell("prek", "install", *options)
    assert detail in failing(under_prek)["post-commit"]["detail"]
    assert not injects(under_prek)
    under_prek.ok("install")
    assert injects(under_prek)


def test_a_config_that_the_framework_cannot_read(under_prek):
    under_prek.append(CONFIG, "[")
    assert failing(under_prek)["pre-commit"]["detail"] == f"prek cannot read {CONFIG}"


def test_another_projects_check_all_is_not_ours(under_prek):
    under_prek.write(CONFIG, "repos:\n- {repo: https://example.com/lint, rev: v1, hooks: [{id: check-all}]}\n")
    assert list(failing(under_prek)) == HOOKS


def test_a_framework_that_is_started_by_someones_script(repo):
    repo.write(CONFIG, FRAMEWORK)
    repo.script(".git/hooks/pre-commit", "prek run --show-diff-on-failure || exit")
    repo.script(".git/hooks/post-commit", "prek run --hook-stage post-commit --no-group slow")
    assert verdicts(repo)["pre-commit"]["fires"]
    assert not verdicts(repo)["post-commit"]["certain"]


@pytest.fixture
def workspace(folder):
    """A prek workspace whose project `api` has the channel and our hooks. Returns that project."""
    folder.git("init", "-q")
    api = Repo(folder.root / "api")
    api.ok("init")
    api.write(CONFIG, FRAMEWORK)
    folder.write(CONFIG, ALL_TYPES + "repos: []\n")
    folder.commit()
    folder.add_remote()
    assert failing(api)["pre-commit"]["fix"] == "prek install"
    folder.shell("prek", "install")
    return api


def test_a_prek_workspace(every_git, workspace):
    assert failing(workspace) == {}
    assert list(failing(workspace.with_env(PREK_SKIP="api/"))) == HOOKS
    assert injects(workspace)
    assert "Unprocessed" in refused(workspace, "push", "origin", "main")


def test_a_root_that_no_branch_has_is_an_error(workspace):
    workspace.write(CONFIG, FRAMEWORK.replace("name: n", "name: n, args: [--repo-root, api]"))
    workspace.append(FEEDBACK, BAD)
    commit_unhooked(workspace)
    assert "take --repo-root out" in failing(workspace)["pre-push"]["fix"]
    assert "[no-such-root]" in refused(workspace, "push", "origin", "main")
    assert "[no-such-root]" in refused(workspace, "commit", "--allow-empty", "-m", "Any")


def test_a_root_that_only_another_branch_or_work_tree_has_is_no_error(repo):
    Repo(repo.root / "api").ok("init")
    tree = repo.add_tree("other")
    command = ("--repo-root", tree.root / "api", "hook", "pre-commit")
    tree.ok(*command)
    repo.commit()
    repo.git("checkout", "-q", "--detach", "other")
    tree.ok(*command)


def test_install_drops_a_root_that_has_gone_for_good(repo):
    Repo(repo.root / "api").ok("install")
    repo.ok("install")
    (repo.root / "api").rmdir()
    assert "no branch has that folder" in failing(repo)["pre-commit"]["detail"]
    assert "[no-such-root]" in refused(repo, "commit", "--allow-empty", "-m", "Any")
    repo.ok("install")
    assert injects(repo)


def test_the_scripts_start_in_a_way_that_pre_commit_can_on_windows(repo):
    repo.ok("install")
    assert {repo.read(f".git/hooks/{hook}").splitlines()[0] for hook in HOOKS} == {"#!/usr/bin/env sh"}


# husky.


def add_advised_lines(repo, header):
    for hook, health in failing(repo).items():
        repo.script(f".husky/{hook}", header + health["fix"].partition(": ")[2])
    repo.commit()


@pytest.mark.parametrize(
    ("version", "command", "header"),
    [("husky", "husky", ""), ("husky8", "husky install", '. "$(dirname -- "$0")/_/husky.sh"\n')],
)
def test_husky(use_tool, repo, version, command, header, tmp_path):
    use_tool(version)
    repo.shell(*command.split())
    assert ("under the husky.sh line" in repo.run("install").err) == bool(header)
    add_advised_lines(repo, header)
    assert failing(repo) == {}
    assert injects(repo)
    repo.commit()

    tree = repo.add_tree("other")
    assert {health["fix"] for health in failing(tree).values()} == {f"npx {command}"}
    tree.shell(*command.split())
    assert failing(tree) == {}
    assert injects(tree)

    turned_off = repo.with_env(HUSKY="0")
    assert list(failing(turned_off)) == HOOKS
    assert not injects(turned_off)

    home = Repo(tmp_path / "home")
    home.write(".config/husky/init.sh", "export HUSKY=0\n")
    at_home = repo.with_env(HOME=str(home.root))
    assert (failing(at_home) == {}) == injects(at_home) == (version == "husky8")


def test_a_line_above_husky_8s_own_runs_twice_and_is_never_turned_off(use_tool, repo):
    use_tool("husky8")
    repo.shell("husky", "install")
    repo.script(".husky/post-commit", 'feedback-hooks hook post-commit\n. "$(dirname -- "$0")/_/husky.sh"')
    assert repo.problems("doctor") == [("runner", 1)]
    turned_off = repo.with_env(HUSKY="0")
    assert "post-commit" not in failing(turned_off)
    assert injects(turned_off)


# lefthook.


@pytest.fixture
def under_lefthook(repo):
    repo.write("lefthook.yml", documented("docs/hooks.md", "yaml", after="## lefthook"))
    repo.shell("sh", "-ec", documented("docs/hooks.md", "sh", after="## lefthook"))
    commit_unhooked(repo)
    return repo


def test_the_lefthook_recipe_with_a_bare_path_and_with_nothing_to_push(under_lefthook):
    repo = under_lefthook.with_env(**WITHOUT_US)
    repo.add_remote()
    repo.git("push", "origin", "main")
    assert repo.status() == []
    assert failing(repo) == {}
    repo.git("checkout", "-qb", "topic")
    assert injects(repo)
    repo.git("push", "origin", "main")
    assert "topic: Unprocessed" in refused(repo, "push", "origin", "topic")


@pytest.mark.parametrize("name", ["lefthook.jsonc", ".config/lefthook.json", "elsewhere/hooks.json"])
def test_lefthooks_other_config_files(under_lefthook, name):
    text = json.dumps(yaml.safe_load(under_lefthook.read("lefthook.yml")))
    under_lefthook.write(name, text + " // Ours." * name.endswith("c"))
    under_lefthook.git("rm", "-q", "lefthook.yml")
    if name.startswith("elsewhere"):
        under_lefthook.write("lefthook.toml", 'extends = ["elsewhere/*.json"]\n')
    assert failing(under_lefthook) == {}
    assert injects(under_lefthook)


@pytest.mark.parametrize(
    ("variables", "local_config"),
    [
        ({"LEFTHOOK": "0"}, ""),
        ({"LEFTHOOK": "false"}, ""),
        ({"LEFTHOOK_EXCLUDE": "a,b"}, "post-commit: {scripts: {feedback.sh: {tags: [b]}}}"),
        ({}, "post-commit: {exclude_tags: [b], scripts: {feedback.sh: {tags: b}}}"),
        ({}, "post-commit: {skip: true}"),
    ],
)
def test_lefthooks_switches(under_lefthook, variables, local_config):
    repo = under_lefthook.with_env(**variables)
    repo.write("lefthook-local.yml", local_config)
    assert failing(repo)["post-commit"]["certain"]
    assert not injects(repo)


def test_lefthooks_jobs_conditions_and_remotes(under_lefthook):
    group = "{name: all, group: {jobs: [{run: feedback-hooks hook post-commit}]}}"
    under_lefthook.write(
        "lefthook.yml",
        f"remotes: [{{git_url: x}}]\npost-commit: {{jobs: [{group}]}}\n"
        "post-merge: {only: [ref: main], jobs: [{script: feedback.sh}]}\npre-push: {jobs: [{script: feedback.sh}]}\n",
    )
    (under_lefthook.root / ".lefthook/pre-push/feedback.sh").chmod(0o644)
    found = verdicts(under_lefthook)
    assert [hook for hook in HOOKS if found[hook]["fires"]] == ["post-commit", "pre-push"]
    assert [hook for hook in HOOKS if not found[hook]["certain"]] == ["pre-commit", "pre-merge-commit", "post-merge"]
    assert under_lefthook.problems("doctor") == [("runner", 1), ("runner", 1)]  # The run bit, and use_stdin.


def test_lefthook_before_it_is_installed_and_with_a_broken_config(under_lefthook):
    (under_lefthook.root / ".git/hooks/pre-push").unlink()
    assert failing(under_lefthook)["pre-push"]["fix"] == "lefthook install"
    under_lefthook.write("lefthook.yml", "[")
    assert failing(under_lefthook)["pre-commit"]["fix"] == "lefthook validate"


def test_plain_hooks_that_lefthook_will_replace_are_warned_of(repo):
    repo.write("lefthook.yml", "pre-commit: {jobs: [{run: 'true'}]}\n")
    repo.shell("lefthook", "install")
    assert "lefthook will write over" in repo.ok("setup").err
    assert "lefthook will write over" in repo.ok("doctor").err


# Scripts, and runners that doctor does not know.


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("feedback-hooks hook --strict check-all", "will fire"),
        ('feedback-hooks hook "$(basename "$0")"', "CANNOT TELL"),
        ('feedback-hooks --repo-root "$ROOT" hook pre-commit', "CANNOT TELL"),
        ("exec ./runner pre-commit", "CANNOT TELL"),
        ("echo run feedback-hooks hook pre-commit", "WILL NOT FIRE"),
        ("feedback-hooks hook check-gates", "WILL NOT FIRE"),
        ("exit 0\nfeedback-hooks hook pre-commit", "WILL NOT FIRE"),
    ],
)
def test_what_someones_script_shows(repo, script, expected):
    if "runner" in script:
        repo.write("runner.json", {"pre-commit": "feedback-hooks hook pre-commit"})
        repo.commit()
    repo.script(".git/hooks/pre-commit", script)
    assert re.match(rf"pre-commit +{expected}:", repo.run("doctor").out)


def test_a_script_with_windows_line_ends_cannot_start(repo):
    repo.script(".git/hooks/pre-commit", "feedback-hooks hook pre-commit")
    repo.replace(".git/hooks/pre-commit", "\n", "\r\n")
    assert "Windows line ends" in failing(repo)["pre-commit"]["detail"]


def test_no_advice_turns_off_another_tools_hooks(repo):
    repo.ok("install")
    tree = repo.add_tree("other")
    repo.script("githooks/commit-msg", "true")
    repo.commit()
    repo.git("config", "core.hooksPath", "githooks")
    assert "unset" not in repo.run("doctor").said + tree.run("doctor").said


def test_a_push_with_nothing_to_send_passes_through_the_added_line(repo):
    repo.add_remote()
    repo.git("push", "origin", "main")
    repo.git("checkout", "-qb", "topic")
    repo.script("githooks/pre-push", "true")
    repo.write(FEEDBACK, entry())
    repo.commit()
    repo.git("config", "core.hooksPath", "githooks")
    repo.script("githooks/pre-push", "set -e\n" + failing(repo)["pre-push"]["fix"].partition(": ")[2])
    repo.git("push", "origin", "main")
    assert "topic: Unprocessed" in refused(repo, "push", "origin", "topic")
