"""`setup --runner pre-commit|prek`, and the `rev` that a config pins."""

import json
import sys

import pytest
import yaml
from hook_support import ALL_TYPES, FRAMEWORK, HOOKS, WITHOUT_US, failing, injects, refused
from support import FEEDBACK, Repo, entry

import feedback_hooks

CONFIG = ".pre-commit-config.yaml"
COMMIT = "1234567890" * 4
URL = "https://example.com/team/feedback-hooks.git"
THEIRS = "- repo: local\n  hooks:\n  - {id: own, name: own, entry: 'true', language: system, stages: [pre-commit]}\n"


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    """A function that says where the package came from, as pip notes it. With None, it came from a wheel."""

    def note(direct_url):
        site = Repo(tmp_path / "site")
        site.write("feedback_hooks-1.dist-info/METADATA", "Name: feedback-hooks\n")
        site.write("feedback_hooks-1.dist-info/direct_url.json", direct_url or {"url": "file:///x.whl"})
        monkeypatch.setattr(sys, "path", [str(site.root), *sys.path])

    return note


@pytest.fixture
def from_git(installed_from):
    installed_from({"url": URL, "vcs_info": {"vcs": "git", "commit_id": COMMIT}})


def our_repo(repo):
    return yaml.safe_load(repo.read(CONFIG))["repos"][-1]


def codes(repo, *arguments):
    return [code for code, _ in repo.problems(*arguments)]


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("https://user:secret@example.com/a.git", "https://example.com/a.git"),
        ("https://secret@example.com:8443/a.git?token=secret", "https://example.com:8443/a.git"),
        ("ssh://git:secret@example.com/a.git", "ssh://git@example.com/a.git"),
    ],
)
def test_the_block_has_the_url_and_commit_but_no_credential(repo, installed_from, given, written):
    installed_from({"url": given, "vcs_info": {"vcs": "git", "commit_id": COMMIT}})
    ran = repo.ok("setup", "--runner", "prek")
    hooks = [{"id": "check-all"}, {"id": "inject-feedback"}, {"id": "feedback-next"}]
    assert our_repo(repo) == {"repo": written, "rev": COMMIT, "hooks": hooks}
    assert ran.err == ""
    assert "secret" not in ran.out


@pytest.mark.slow
@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
@pytest.mark.usefixtures("unmeasured")
def test_the_real_framework_runs_the_block_and_is_gone_after_remove(every_git, repo, installed_from, runner):
    installed_from(None)
    older = repo.add_tree("older")
    assert codes(repo, "setup", "--runner", runner) == ["local-source"]
    assert failing(repo) == {}
    assert repo.data("setup", "--runner", runner)["changes"] == []
    assert repo.data("setup")["changes"] == []
    assert injects(repo)
    repo.commit()
    older.commit("This branch has no config")
    repo.ok("setup", "--remove")
    assert not repo.exists(CONFIG)
    assert not injects(repo)


def test_a_local_path_is_never_written_and_an_earlier_one_is_replaced(repo, installed_from, published):
    installed_from({"url": published.as_uri(), "dir_info": {}})
    earlier = pinned(published.as_uri(), "HEAD").replace("- repo", "# feedback-hooks: begin\n- repo")
    assert codes(repo, "setup", "--runner", "prek") == ["local-source"]
    assert our_repo(repo)["repo"] == "local"
    fresh = repo.read(CONFIG)
    repo.write(CONFIG, f"{earlier}# feedback-hooks: end\n")
    repo.ok("setup", "--runner", "prek")
    assert repo.read(CONFIG) == fresh


@pytest.mark.slow
@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
@pytest.mark.usefixtures("unmeasured")
def test_the_users_own_hooks_run_at_no_more_stages_than_before(repo, installed_from, runner):
    installed_from(None)
    own = "{id: own, name: own, entry: sh -c 'echo ran >> ../log', language: system, always_run: true}"
    repo.write(CONFIG, f"repos:\n- repo: local\n  hooks:\n  - {own}\n")
    repo.ok("setup", "--runner", runner)
    repo.add_remote()
    repo.commit()
    repo.git("push", "origin", "main")
    assert repo.read("../log") == "ran\n"


@pytest.mark.slow
@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
@pytest.mark.parametrize("by_setup", [True, False], ids=["setup", "by hand"])
@pytest.mark.usefixtures("unmeasured")
def test_every_pushed_branch_is_judged(repo, installed_from, runner, by_setup):
    installed_from(None)
    repo.add_remote()
    repo.write(CONFIG, f"{ALL_TYPES}default_stages: [pre-commit]\n{FRAMEWORK}")
    repo.commit()
    repo.git("push", "origin", "main")
    for branch, feedback in {"b": entry(), "c": "", "a": ""}.items():
        repo.git("checkout", "-qb", branch, "main")
        repo.write(FEEDBACK, feedback)
        repo.commit(branch)
    if by_setup:
        repo.ok("setup", "--runner", runner)
    else:
        repo.shell(runner, "install")
    for refs in (["a", "b"], ["-u", "a", "+b:other"], ["--all"]):
        assert refused(repo, "push", "origin", *refs).count("b: Unprocessed") == 1
    repo.git("push", "origin", "a", "c")


@pytest.mark.parametrize(
    "config",
    [
        f"# Ours.\nrepos:\n{THEIRS}\n# CI.\nci:\n  skip: [own]\n",
        "---\r\nrepos:  # All.\r\n    -   repo: meta\r\n        hooks:\r\n        -   id: identity\r\n",
        f"default_install_hook_types:\n  - commit-msg\n  - pre-commit\nrepos:\n{THEIRS}",
        "fail_fast: true\nrepos: []\n",
    ],
    ids=["comments", "windows", "types", "no repos"],
)
@pytest.mark.usefixtures("from_git")
def test_the_rest_of_a_config_stays_byte_for_byte(repo, config):
    repo.write(CONFIG, config)
    repo.ok("setup", "--runner", "prek")
    assert our_repo(repo)["repo"] == URL
    assert set(HOOKS) <= set(yaml.safe_load(repo.read(CONFIG))["default_install_hook_types"])
    assert failing(repo) == {}
    repo.ok("setup", "--remove")
    assert repo.read(CONFIG) == config
    assert repo.exists(".git/hooks/pre-commit") == ("hooks:" in config)
    assert not repo.exists(".git/hooks/post-commit")


@pytest.mark.usefixtures("from_git")
def test_preks_own_config_is_used_where_there_is_one(repo):
    config = 'default_install_hook_types = ["commit-msg"]\n\n[[repos]]\nrepo = "meta"\nhooks = [{ id = "identity" }]\n'
    repo.write("prek.toml", config)
    assert codes(repo, "setup", "--runner", "prek") == []
    assert 'default_stages = ["commit-msg", "manual"]' in repo.read("prek.toml")
    repo.shell("prek", "validate-config", "prek.toml")
    assert failing(repo) == {}
    repo.ok("setup", "--remove")
    assert repo.read("prek.toml").endswith(config.partition("\n")[2])


@pytest.mark.usefixtures("from_git")
def test_hooks_that_are_listed_already_are_not_listed_again(repo):
    repo.write(CONFIG, FRAMEWORK)
    repo.ok("setup", "--runner", "prek")
    assert repo.read(CONFIG).endswith(FRAMEWORK)
    assert failing(repo) == {}
    assert "still call us" in repo.ok("setup", "--remove").out


@pytest.mark.usefixtures("from_git")
def test_a_channel_in_a_subfolder_is_named_in_the_config_at_the_top(repo):
    api = Repo(repo.root / "api")
    api.ok("setup", "--runner", "prek")
    assert our_repo(repo)["hooks"][0]["args"] == ["--repo-root", "api"]
    assert failing(api) == {}
    assert codes(Repo(repo.root / "web"), "setup", "--runner", "prek") == ["bad-config"]


@pytest.mark.parametrize(
    "config", ["repos: [oops", "- a list\n", json.dumps({"repos": []}), "repos:\r- repo: meta\r  hooks: []\r"]
)
@pytest.mark.usefixtures("from_git")
def test_a_config_that_cannot_be_edited_is_left_alone(repo, config):
    repo.write(CONFIG, config)
    assert codes(repo, "setup", "--runner", "prek") == ["bad-config"]
    assert repo.read(CONFIG) == config
    assert not repo.exists(".git/hooks/pre-commit")


@pytest.mark.usefixtures("from_git")
def test_a_framework_that_is_missing_or_fails_is_reported(repo, tmp_path):
    assert "prek is not on PATH" in repo.run("setup", "--runner", "prek", env=WITHOUT_US).err
    programs = Repo(tmp_path / "programs")
    programs.script("prek", "echo Refusing >&2; exit 1")
    ran = repo.run("setup", "--runner", "prek", env={"PATH": f"{programs.root}:{WITHOUT_US['PATH']}"})
    assert ran.code == 2
    assert "`prek install` failed: Refusing" in ran.err


def pinned(url, rev):
    return f"repos:\n- repo: {url}\n  rev: '{rev}'\n  hooks:\n  - id: check-feedback\n"


@pytest.mark.parametrize(
    ("rev", "expected"),
    [
        ("v0.0.9", ["old-rev"]),
        ("71d14c1", ["old-rev"]),
        ("bd75bfc", ["old-rev"]),
        (f"v{feedback_hooks.__version__}", []),
        ("v99.0.0", []),
        (COMMIT, []),
        ("main", ["unknown-rev"]),
        ("abcdef0", ["unknown-rev"]),
    ],
)
@pytest.mark.usefixtures("from_git")
def test_doctor_reports_an_older_rev(repo, rev, expected):
    repo.write(CONFIG, pinned(URL, rev))
    assert codes(repo, "doctor") == expected


def test_a_rev_of_a_local_repository_is_judged_by_what_it_holds(repo, published, tmp_path):
    repo.git("clone", "-q", published, tmp_path / "source")
    source = Repo(tmp_path / "source")
    repo.write(CONFIG, pinned(source.root, "HEAD"))
    assert codes(repo, "doctor") == []
    source.replace(".pre-commit-hooks.yaml", "id: check-all", "id: other")
    source.replace(".pre-commit-hooks.yaml", "hook check-all", "hook other")
    source.commit()
    assert codes(repo, "doctor") == ["old-rev"]
