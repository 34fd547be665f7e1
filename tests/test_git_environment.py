"""Git's variables, config and repository layouts never change what we find."""

import os
import shutil

import pytest
from support import FEEDBACK, SETTINGS, STATE, Repo, entry

from feedback_hooks.repo.git import literal
from feedback_hooks.repo.repository import find_repository
from feedback_hooks.repo.root import find_root, open_project
from feedback_hooks.repo.sources import committed, staged

PATHSPEC_VARIABLES = ["GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"]
ODD_CONFIG = {
    "color.ui": "always",
    "color.diff": "always",
    "core.abbrev": "5",
    "core.quotePath": "true",
    "diff.context": "0",
    "diff.external": "false",
    "diff.noprefix": "true",
    "diff.orderFile": "no-such-file",
    "diff.relative": "true",
    "diff.renames": "copies",
    "format.pretty": "oneline",
    "i18n.logOutputEncoding": "UTF-16",
    "log.decorate": "full",
    "log.follow": "true",
    "log.showRoot": "false",
    "status.branch": "true",
    "status.showUntrackedFiles": "all",
}


def stage_an_invalid_entry(repo):
    """Only git's index knows of it, so a check that takes the file for untracked passes."""
    repo.write(FEEDBACK, entry(1, impact="HUGE"))
    repo.git("add", FEEDBACK)
    repo.write(FEEDBACK, entry(1))


def diverge(repo):
    """`main` and `side` each add an entry of their own, so their FEEDBACK.md conflict."""
    repo.git("checkout", "-qb", "side")
    repo.write(FEEDBACK, entry(1, "Side"))
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.write(FEEDBACK, entry(1, "Main"))
    repo.commit()


@pytest.mark.parametrize("variable", PATHSPEC_VARIABLES)
def test_the_staged_copy_is_checked_under_any_pathspec_variable(repo, variable):
    stage_an_invalid_entry(repo)
    assert repo.problems("hook", "pre-commit", env={variable: "1"}) == [("bad-field", 2)]


@pytest.mark.parametrize("variable", PATHSPEC_VARIABLES)
def test_history_is_found_under_any_pathspec_variable(repo, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    assert find_repository(repo.root).git.history("log", "--format=%s", "--", literal(STATE)) == "Start"


@pytest.mark.slow
@pytest.mark.usefixtures("unmeasured")
def test_magits_flags_do_not_get_a_blocker_pushed(every_git, repo):
    repo.add_remote()
    repo.write(FEEDBACK, entry(1, impact="BLOCKER"))
    repo.commit()
    repo.ok("install")
    repo.ok("inject")
    flags = ["--no-pager", "--literal-pathspecs", "-c", "core.preloadindex=true", "-c", "color.ui=false"]
    assert "FEEDBACK-001" in repo.git(*flags, "push", "origin", "main", check=False).said
    assert repo.git("ls-remote", "origin").out == ""


def test_a_users_preferences_change_no_answer(every_git, repo, monkeypatch):
    diverge(repo)
    git = find_repository(repo.root).git

    def answers():
        return (
            git.history("log", "--format=%s", "--patch", "--no-ext-diff", "--full-index", "--", literal(FEEDBACK)),
            git.staged_changes([literal(".vibe")]),
            git.records("status", "--porcelain"),
        )

    expected = answers()
    for key, value in ODD_CONFIG.items():
        repo.git("config", key, value)
    monkeypatch.setenv("GIT_DIFF_OPTS", "--unified=0")
    assert answers() == expected


def test_git_config_does_not_hide_the_repositorys_config(repo, monkeypatch):
    repo.git("config", "core.hooksPath", "hooks")
    monkeypatch.setenv("GIT_CONFIG", os.devnull)
    assert find_repository(repo.root).git.config("core.hooksPath") == "hooks"


def test_asking_for_the_status_leaves_the_index_alone(repo):
    os.utime(repo.root / STATE, (0, 0))
    index = (repo.root / ".git/index").read_bytes()
    find_repository(repo.root).git.records("status", "--porcelain")
    assert (repo.root / ".git/index").read_bytes() == index


@pytest.mark.parametrize(
    "operation", ["cherry-pick side", "revert --no-edit side", "rebase side", "rebase --apply side", "bisect start"]
)
def test_an_operation_under_way_is_seen(every_git, repo, operation):
    diverge(repo)
    repository = find_repository(repo.root)
    assert not repository.is_mid_operation()
    repo.git(*operation.split(), check=False)
    assert repository.is_mid_operation()
    assert repository.branch() == "main"


def test_a_merges_autostash_is_seen(every_git, repo):
    diverge(repo)
    repo.append(STATE, "An edit.\n")
    if repo.git("merge", "--autostash", "side", check=False).code != 1:
        pytest.skip("this git has no merge --autostash")
    repository = find_repository(repo.root)
    assert repository.has("MERGE_AUTOSTASH")
    assert repository.has("MERGE_HEAD")
    assert repository.is_mid_operation()


def test_a_branch_is_not_taken_for_an_operation(every_git, repo):
    repo.git("branch", "CHERRY_PICK_HEAD")
    assert not find_repository(repo.root).is_mid_operation()


def test_each_work_tree_has_its_own_branch_and_state(every_git, repo):
    diverge(repo)
    tree = repo.add_tree("agent-1")
    tree.git("cherry-pick", "side", check=False)
    main, linked = find_repository(repo.root), find_repository(tree.root)
    assert (main.branch(), main.is_mid_operation()) == ("main", False)
    assert (linked.branch(), linked.is_mid_operation()) == ("agent-1", True)
    assert linked.common_dir == main.git_dir


def test_a_detached_head_has_no_branch(every_git, repo):
    repo.git("checkout", "-q", "--detach")
    assert find_repository(repo.root).branch() == "HEAD"


@pytest.mark.skipif(os.name == "nt", reason="needs symlinks")
def test_head_may_be_a_symlink(repo):
    repo.git("pack-refs", "--all")
    (repo.root / ".git/HEAD").unlink()
    (repo.root / ".git/HEAD").symlink_to("refs/heads/main")
    assert find_repository(repo.root).branch() == "main"


@pytest.mark.parametrize("contents", [[], ["hooks/pre-commit"], ["HEAD"], ["objects/x", "refs/x"]], ids=str)
def test_an_incomplete_git_folder_is_no_repository(folder, contents):
    (folder.root / ".git").mkdir()
    for name in contents:
        folder.write(f".git/{name}", "ref: refs/heads/main\n")
    inner = Repo(folder.root / "inner")
    assert find_root(inner.root) == inner.root
    assert open_project(inner.root).repository is None


def test_an_empty_git_folder_does_not_hide_the_repository_around_it(repo):
    (repo.root / "inner/.git").mkdir(parents=True)
    assert find_root(repo.root / "inner") == repo.root


def test_a_tree_whose_repository_has_gone_is_a_plain_folder(repo):
    tree = repo.add_tree("agent-1")
    shutil.rmtree(repo.root)
    tree.add("Still works")
    assert open_project(tree.root).repository is None
    assert not repo.root.exists()


def test_a_ceiling_is_respected(repo, monkeypatch):
    inner = Repo(repo.root / "inner")
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(repo.root))
    assert find_repository(inner.root) is None
    assert find_repository(repo.root).top == repo.root


@pytest.fixture(params=["GIT_WORK_TREE", "relative", "core.worktree", "the current folder"])
def apart(request, repo):
    """A work tree with no `.git`, whose repository only the environment names."""
    git_dir = shutil.move(repo.root / ".git", repo.root.parent / "apart.git")
    if request.param == "GIT_WORK_TREE":
        return repo.with_env(GIT_DIR=str(git_dir), GIT_WORK_TREE=str(repo.root))
    if request.param == "relative":
        return repo.with_env(GIT_DIR="../apart.git", GIT_WORK_TREE=".")
    view = repo.with_env(GIT_DIR=str(git_dir))
    if request.param == "core.worktree":
        view.git("config", "core.worktree", repo.root)
    return view


def test_the_staged_copy_is_checked_with_git_dir(apart):
    stage_an_invalid_entry(apart)
    assert apart.problems("hook", "pre-commit") == [("bad-field", 2)]


@pytest.mark.slow
@pytest.mark.usefixtures("unmeasured")
def test_the_hooks_work_with_git_dir(apart):
    apart.ok("install")
    apart.write(FEEDBACK, entry(1))
    apart.commit()
    assert apart.status() == [f"M  {FEEDBACK}", f"M  {STATE}"]


def test_git_dir_says_nothing_about_another_folder(apart, tmp_path, monkeypatch):
    monkeypatch.chdir(apart.root)
    for name, value in apart.env.items():
        monkeypatch.setenv(name, value)
    assert find_repository(Repo(tmp_path.resolve() / "elsewhere").root) is None


def test_a_hooks_variables_do_not_follow_it_into_another_tree(every_git, repo, monkeypatch):
    tree = repo.add_tree("agent-1")
    tree.write(FEEDBACK, "Staged in the linked tree\n")
    tree.git("add", FEEDBACK)
    git_dir = find_repository(tree.root).git_dir
    monkeypatch.chdir(tree.root)
    monkeypatch.setenv("GIT_DIR", str(git_dir))
    monkeypatch.setenv("GIT_INDEX_FILE", str(git_dir / "index"))
    assert staged(open_project(tree.root), [FEEDBACK]).read(FEEDBACK) == b"Staged in the linked tree\n"
    assert staged(open_project(repo.root), [FEEDBACK]).read(FEEDBACK) == b""
    assert open_project(repo.root).repository.branch() == "main"


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps a current folder from being removed")
def test_the_current_folder_may_have_been_removed(repo, tmp_path):
    stage_an_invalid_entry(repo)
    script = 'mkdir "$1" && cd "$1" && rmdir "$1" && feedback-hooks --repo-root "$2" hook pre-commit'
    assert repo.shell("sh", "-c", script, "sh", tmp_path / "gone", repo.root, check=False).code == 2


@pytest.mark.parametrize(
    "setup",
    ["update-index --index-version 4", "update-index --split-index", "sparse-checkout set --sparse-index .vibe"],
)
def test_the_staged_copy_is_checked_in_any_kind_of_index(every_git, repo, setup):
    repo.git(*setup.split())
    stage_an_invalid_entry(repo)
    assert repo.problems("hook", "pre-commit") == [("bad-field", 2)]


def test_the_staged_copy_is_checked_with_sha_256(channel):
    channel.git("init", "-q", "--object-format=sha256")
    stage_an_invalid_entry(channel)
    assert channel.problems("hook", "pre-commit") == [("bad-field", 2)]


def test_a_commits_files_are_read_without_the_disk(repo):
    diverge(repo)
    repo.write(".vibe/untracked.md", "")
    project = open_project(repo.root)
    side = committed(project, "side", [".vibe"])
    assert side.read(FEEDBACK).decode() == entry(1, "Side")
    assert side.names_in(".vibe") == ["FEEDBACK.md", "STATE.md"]
    assert committed(project, "no-such-branch", [".vibe"]) is None


@pytest.fixture(params=["--cone", "--sparse-index", "--no-cone"])
def sparse(request, repo):
    """A committed BLOCKER that the checkout leaves out."""
    repo.write(FEEDBACK, entry(1, impact="BLOCKER"))
    repo.write("src/code.py", "")
    repo.commit()
    repo.git("sparse-checkout", "set", request.param, "src")
    return repo


@pytest.mark.parametrize("command", ["next", "validate", "status", "brief", "inject", "ack", "fix", "gate list"])
def test_every_command_tells_of_a_sparse_checkout(sparse, command):
    assert ("sparse-checkout", 1) in sparse.problems(*command.split())


def test_ci_fails_in_a_sparse_checkout(sparse):
    assert sparse.run("ci").code == 2


def test_a_sparse_checkout_may_leave_out_the_settings_too(repo):
    repo.write(SETTINGS, 'channel_dir = "notes"\n')
    repo.write("notes/FEEDBACK.md", entry(1, impact="BLOCKER"))
    repo.write("src/code.py", "")
    repo.git("rm", "-qr", ".vibe")
    repo.commit()
    repo.git("sparse-checkout", "set", "--no-cone", "/src")
    assert repo.run("ci").code == 2


@pytest.mark.slow
@pytest.mark.usefixtures("unmeasured")
def test_the_oldest_git_that_we_support_does_the_main_job(use_tool, channel):
    use_tool("oldest-git")
    channel.git("init", "-q")
    channel.git("checkout", "-qb", "main")
    channel.commit()
    channel.ok("install")
    tree = channel.add_tree("agent-1")
    channel.write(FEEDBACK, entry(1, impact="BLOCKER"))
    channel.commit()
    assert channel.status() == [f"M  {FEEDBACK}", f"M  {STATE}"]
    channel.commit()
    assert tree.ok("doctor").code == 0
