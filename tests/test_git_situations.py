"""One table of git situations, each under plain hooks, pre-commit and prek, on two gits and two ref formats.

The frameworks install this checkout from a git URL. Every git command is checked never to print "Failed" when it
succeeds, and after each situation the user's edits must be intact and unstaged, and the channel's files must agree.
"""

import os
import re
import shutil

import pytest
from filelock import FileLock
from hook_support import HOOKS
from support import FEEDBACK, GATES, SETTINGS, STATE, STATE_TEXT, Repo, entry, issues_by_lines

FRAMEWORKS = ["pre-commit", "prek"]
# Who runs the hooks, and the fixture that chooses the git. With none, it is the system's.
SETUPS = [
    ("plain", None),
    ("plain", "newest_git"),
    ("plain", "reftable"),
    ("pre-commit", None),
    ("prek", None),
    ("prek", "reftable"),
]
SITUATIONS = []
BAD = entry(9, impact="HUGE")


def situation(function):
    """Add a function to the table. It gets a `Hooked` folder that is not a repository yet."""
    SITUATIONS.append(function)
    return function


class Hooked(Repo):
    """A repository whose hooks are run by `runner`."""

    def __init__(self, root, runner, config):
        super().__init__(root)
        self.runner = runner
        self.config = config
        self.edits = {}

    def begin(self, *init_flags, commit=True):
        self.git("init", "-q", *init_flags)
        self.write(FEEDBACK, "# FEEDBACK\n")
        self.write(STATE, STATE_TEXT + "".join(f"- Decision {n}.\n" for n in range(20)))
        self.write("app.txt", "app\n")
        self.write("notes.txt", "notes\n")
        if self.runner != "plain":
            self.write(".pre-commit-config.yaml", self.config)
        if commit:
            self.commit("Start")
        self.install(self.runner)

    def install(self, runner):
        if runner == "plain":
            self.ok("install")
        else:
            self.shell(runner, "install")

    def git(self, *arguments, **options):
        ran = super().git(*arguments, **options)
        if ran.code == 0:
            assert "Failed" not in ran.said
        return ran

    def unhooked(self, *arguments):
        """Run git with no hook from its hooks folder, and none from its config, where prek puts its own."""
        settings = [f"core.hooksPath={os.devnull}", *(f"hook.{hook}.enabled=false" for hook in HOOKS)]
        return self.git(*(word for setting in settings for word in ("-c", setting)), *arguments)

    def write_entry(self, number=1):
        self.append(FEEDBACK, "\n" + entry(number))

    def commit_unhooked(self, message="Work"):
        self.git("add", "-A")
        self.unhooked("commit", "-qm", message, "--allow-empty")

    def commit_entry_unhooked(self, number=1):
        self.write_entry(number)
        self.commit_unhooked(f"Feedback {number}")

    def leave_unstaged(self, path="notes.txt", old="notes", new="half-done notes"):
        self.replace(path, old, new)
        self.edits[path] = new

    def refused(self, *arguments, line=None):
        """Run a git command that must fail. With `line`, it must print an error there, and its fix."""
        ran = self.git(*arguments, check=False)
        assert ran.code != 0, ran.said
        if line:
            assert re.search(rf"{re.escape(line)}:\d+: error: .*\n(.*\n)*?\s*fix: ", ran.said), ran.said
        return ran

    @property
    def injected(self):
        return len(issues_by_lines(self.read(STATE)))

    def diverge(self):
        """`topic`, checked out, has two commits of feedback; `main` has moved on."""
        self.git("checkout", "-qb", "topic")
        self.commit_entry_unhooked(1)
        self.commit_entry_unhooked(2)
        self.git("checkout", "-q", "main")
        self.write("app.txt", "app on main\n")
        self.commit_unhooked("Main")
        self.git("checkout", "-q", "topic")

    def check(self):
        """Unstaged edits are intact and unstaged, the channel's files agree, and git has finished."""
        for path, text in self.edits.items():
            assert text in self.read(path)
            assert text not in self.git("show", f":{path}").out
        marked = set(re.findall(r"\[x\] (FEEDBACK-\d+).*processed: (ISSUE-\d+)", self.read(FEEDBACK)))
        issues = re.findall(r"\] (ISSUE-\d+): (FEEDBACK-\d+)", self.read(STATE))
        assert sorted(marked) == sorted((source, issue) for issue, source in issues)
        status = self.git("status", "--long", env={"LC_ALL": "C"}).out
        assert not re.search("in progress|You are (currently|still)|You have unmerged", status)


def advised_commit(said):
    return re.search(r"git commit -m .*", said).group()


def commit_an_entry(repo, *flags):
    """An entry is committed, injected and staged, with the user's other work left alone."""
    repo.write_entry()
    repo.git("add", FEEDBACK)
    repo.leave_unstaged()
    said = repo.git("commit", "-m", "Feedback", *flags).said
    assert "Injected FEEDBACK-001 as ISSUE-001" in said
    assert repo.status() == [f"M  {FEEDBACK}", f"M  {STATE}", " M notes.txt"]
    return said


@situation
def an_entry_from_refusal_to_push(repo):
    repo.begin()
    repo.add_remote()
    repo.write(FEEDBACK, BAD)
    repo.refused("commit", "-am", "Bad", line=f"{FEEDBACK}:2")
    repo.write(FEEDBACK, "")
    advice = advised_commit(commit_an_entry(repo))
    assert "not committed yet" in repo.refused("push", "origin", "main").said
    repo.shell("sh", "-c", advice)
    repo.git("push", "origin", "main")


@situation
def a_bad_gate_stops_the_commit_but_a_draft_only_warns(repo):
    repo.begin()
    gate = f"{GATES}/3_testing.yaml"
    repo.write(gate, "done: true\ntest_pased: false\n")
    assert f"{gate}:2:1: warning: unknown key" in repo.git("commit", "--allow-empty", "-m", "Other").said
    repo.write("run/coach_turn_1.json", '{\n"turn": "one"}')
    repo.git("add", "-A")
    assert "coach_turn_1.json:2:9: error" in repo.refused("commit", "-m", "Gate", line=f"{gate}:2").said


@situation
def a_warning_reaches_the_user(repo):
    repo.begin()
    repo.append(FEEDBACK, "\nShip on Friday.\n")
    assert f"{FEEDBACK}:3:1: warning" in repo.git("commit", "-am", "Prose").said


@situation
def root_commit(repo):
    repo.begin(commit=False)
    repo.write_entry()
    repo.commit()
    assert repo.injected == 1


@situation
def commit_all(repo):
    repo.begin()
    repo.write(FEEDBACK, BAD)
    repo.git("add", FEEDBACK)
    repo.write(FEEDBACK, entry())
    repo.refused("commit", "-m", "The staged one", line=f"{FEEDBACK}:2")
    repo.git("commit", "-am", "The one on disk")
    assert repo.injected == 1


@situation
def commit_one_path(repo):
    repo.begin()
    repo.write(FEEDBACK, BAD)
    repo.refused("commit", "-m", "Bad", "--", FEEDBACK, line=f"{FEEDBACK}:2")
    repo.write(FEEDBACK, entry())
    repo.git("add", FEEDBACK)
    repo.write("app.txt", "changed\n")
    assert "not injected" in repo.git("commit", "-m", "App", "--", "app.txt").said
    repo.leave_unstaged()
    repo.git("commit", "-m", "Feedback", "--", FEEDBACK)
    assert repo.injected == 1


@situation
def amend(repo):
    repo.begin()
    commit_an_entry(repo, "--amend")
    repo.git("commit", "--amend", "--no-edit")
    assert repo.injected == 1
    assert repo.status() == [" M notes.txt"]


@situation
def no_verify(repo):
    repo.begin()
    repo.write(FEEDBACK, entry() + BAD)
    said = repo.git("commit", "--no-verify", "-am", "One good, one bad").said
    assert repo.injected == 1
    assert f"{FEEDBACK}:8:13: error" in said


@situation
def from_a_subfolder(repo):
    repo.begin()
    repo.write("src/deep/a.txt", "")
    repo.write_entry()
    repo.git("add", "-A")
    advice = advised_commit(repo.git("commit", "-m", "Feedback", cwd="src/deep").said)
    repo.shell("sh", "-c", advice, cwd="src/deep")
    assert repo.injected == 1
    assert repo.status() == []


@situation
def detached_head(repo):
    repo.begin()
    repo.git("checkout", "-q", "--detach")
    commit_an_entry(repo)


@situation
def linked_work_tree(repo):
    repo.begin()
    main = Repo(repo.root)
    repo.git("worktree", "add", "-q", "../linked")
    repo.root = repo.root.parent / "linked"
    commit_an_entry(repo)
    assert main.status() == []


@situation
def vibe_ignored(repo):
    repo.write(".gitignore", ".vibe/\n")
    repo.begin()
    repo.add_remote()
    repo.write(FEEDBACK, BAD)
    repo.refused("commit", "--allow-empty", "-m", "Other", line=f"{FEEDBACK}:2")
    repo.write(FEEDBACK, entry())
    repo.refused("push", "origin", "main")
    repo.commit()
    assert repo.injected == 1
    assert repo.status() == []
    repo.git("push", "origin", "main")


@situation
def no_vibe_at_all(repo):
    repo.begin()
    repo.add_remote()
    shutil.rmtree(repo.root / ".vibe")
    said = repo.commit().said + repo.git("push", "-q", "origin", "main").said
    assert not repo.exists(".vibe")
    if repo.runner == "plain":  # The frameworks print a line for each hook.
        assert said == ""


@situation
def state_untracked(repo):
    repo.begin()
    repo.git("rm", "-q", "--cached", STATE)
    repo.write_entry()
    repo.git("add", FEEDBACK)
    assert "STATE.md is not tracked" in repo.git("commit", "-m", "Feedback").said
    assert repo.injected == 1
    assert repo.status() == [f"M  {FEEDBACK}", f"?? {STATE}"]


def unstaged_edit_in_state(repo, old):
    repo.begin()
    repo.write_entry()
    repo.git("add", FEEDBACK)
    repo.leave_unstaged()
    repo.leave_unstaged(STATE, old, f"{old} (thinking)")
    assert f"there are unstaged edits in {STATE}" in repo.git("commit", "-m", "Feedback").said
    assert repo.status() == [f" M {STATE}", " M notes.txt"]


@situation
def unstaged_edit_beside_the_insertion_point(repo):
    unstaged_edit_in_state(repo, "- None.")


@situation
def unstaged_edit_far_from_it(repo):
    unstaged_edit_in_state(repo, "Decision 19.")


@situation
def a_half_written_next_entry(repo):
    repo.begin()
    repo.write_entry()
    repo.git("add", FEEDBACK)
    repo.leave_unstaged(FEEDBACK, "Mend it.\n", "Mend it.\n- [ ] FEEDBACK-002: Half")
    assert "unstaged edits" in repo.git("commit", "-m", "Feedback").said
    assert repo.injected == 0


@situation
def rebase(repo):
    repo.begin()
    repo.diverge()
    repo.git("rebase", "main")
    assert repo.injected == 0
    assert repo.status() == []
    repo.commit("The next commit injects")
    assert repo.injected == 2


@situation
def rebase_reword(repo):
    repo.begin()
    repo.diverge()
    repo.git("rebase", "-i", "main", env={"GIT_SEQUENCE_EDITOR": "sed -i.old s/^pick/reword/"})
    assert repo.injected == 0
    assert repo.status() == []


@situation
def rebase_edit(repo):
    repo.begin()
    repo.diverge()
    repo.git("rebase", "-i", "main", env={"GIT_SEQUENCE_EDITOR": "sed -i.old 1s/^pick/edit/"})
    repo.write("notes.txt", "edited\n")
    repo.git("commit", "-a", "--amend", "--no-edit")
    repo.git("rebase", "--continue")
    assert repo.injected == 0
    assert repo.status() == []


@situation
def pull_rebase(repo):
    repo.begin()
    repo.diverge()
    repo.leave_unstaged()
    repo.git("pull", "--rebase", "--autostash", ".", "main")
    assert repo.status() == [" M notes.txt"]


@situation
def pull_rebase_that_brings_an_entry(repo):
    repo.begin()
    repo.diverge()
    repo.git("checkout", "-q", "main")
    repo.write("notes.txt", "a second commit\n")
    repo.commit_unhooked()
    said = repo.git("pull", "--rebase", ".", "topic").said
    assert said.count("2 entries wait") == 1
    assert repo.status() == []


@situation
def autostashed_merge(repo):
    repo.begin()
    repo.diverge()
    repo.git("checkout", "-q", "main")
    repo.leave_unstaged(STATE, "- None.", "- None, I think.")
    repo.git("merge", "--autostash", "--no-edit", "topic")
    assert repo.status() == [f" M {STATE}"]


@situation
def revert_with_reflogs_off(repo):
    repo.begin(commit=False)
    repo.git("config", "core.logAllRefUpdates", "false")
    repo.write_entry()
    repo.commit()
    repo.commit("Inject")
    assert "this commit is a revert" in repo.git("revert", "--edit", "HEAD").said
    assert repo.injected == 0


@situation
def commit_message_for_a_commit_msg_hook(repo):
    repo.write(SETTINGS, 'commit_message = "chore($scope): take \\"{ids}\\""\n')
    repo.begin()
    repo.script(".git/hooks/commit-msg", 'grep -q -e ^chore -e ^Feedback "$1"')
    repo.shell("sh", "-c", advised_commit(commit_an_entry(repo)))
    repo.append(SETTINGS, 'post_commit = "commit"\n')
    repo.write_entry(2)
    repo.git("commit", "-m", "Feedback", FEEDBACK, SETTINGS)
    subjects = repo.git("log", "-3", "--format=%s").out.splitlines()
    assert subjects == ['chore($scope): take "FEEDBACK-002"', "Feedback", 'chore($scope): take "FEEDBACK-001"']


@situation
def cherry_pick_one(repo):
    repo.begin()
    repo.diverge()
    repo.git("checkout", "-q", "main")
    repo.git("cherry-pick", "topic~")
    repo.git("cherry-pick", "topic")
    assert repo.status() == []


@situation
def cherry_pick_a_range(repo):
    repo.begin()
    repo.diverge()
    repo.git("checkout", "-q", "main")
    repo.git("cherry-pick", "main..topic")
    assert repo.status() == []


@situation
def revert_of_an_injection(repo):
    repo.begin()
    repo.write_entry()
    repo.commit()
    repo.commit("Inject")
    for flag in ("--no-edit", "--edit"):
        repo.git("revert", flag, "HEAD")
        assert repo.injected == 0
        assert repo.status() == []
        repo.git("reset", "-q", "--hard", "HEAD~")


@situation
def clean_merge(repo):
    repo.begin()
    repo.diverge()
    repo.git("checkout", "-q", "main")
    repo.leave_unstaged()
    assert "Injected FEEDBACK-002" in repo.git("merge", "--no-edit", "topic").said
    assert repo.status() == [f"M  {FEEDBACK}", f"M  {STATE}", " M notes.txt"]


@situation
def merge_beside_an_unstaged_edit(repo):
    repo.begin()
    repo.diverge()
    repo.git("checkout", "-q", "main")
    repo.leave_unstaged()
    repo.leave_unstaged(STATE, "- None.", "- None, I think.")
    assert "unstaged edits" in repo.git("merge", "--no-edit", "topic").said


@situation
def merge_of_a_bad_entry(repo):
    repo.begin()
    repo.diverge()
    repo.append(FEEDBACK, BAD)
    repo.commit_unhooked()
    repo.git("checkout", "-q", "main")
    repo.refused("merge", "--no-edit", "topic", line=f"{FEEDBACK}:17")
    repo.git("merge", "--abort")


@situation
def conflicted_merge(repo):
    repo.begin()
    repo.diverge()
    repo.git("checkout", "-q", "main")
    repo.append(FEEDBACK, "\n" + entry(1, "From main"))
    repo.commit_unhooked()
    repo.git("merge", "topic", check=False)
    repo.refused("commit", "-am", "With markers", line=f"{FEEDBACK}:3")
    repo.ok("fix")
    repo.git("commit", "--no-edit")
    assert repo.injected == 3


@situation
def bisect(repo):
    repo.begin()
    repo.diverge()
    repo.git("bisect", "start", "topic", "topic~2")
    repo.commit("An experiment")
    assert repo.status() == []
    repo.git("bisect", "reset")


@situation
def autocrlf(repo):
    repo.begin()
    repo.git("config", "core.autocrlf", "true")
    shutil.rmtree(repo.root / ".vibe")
    repo.git("checkout", "--", ".vibe")
    repo.append(FEEDBACK, entry().replace("\n", "\r\n"))
    repo.git("commit", "-am", "Feedback")
    assert repo.injected == 1
    for path in (FEEDBACK, STATE):
        assert "\n" not in repo.read(path).replace("\r\n", "")
    assert "\r" not in repo.git("diff", "--cached").out


@situation
def commit_mode_with_ssh_signing(repo):
    if not shutil.which("ssh-keygen"):
        pytest.skip("needs ssh-keygen")
    key = repo.root.parent / "key"
    repo.shell("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    repo.write(SETTINGS, 'post_commit = "commit"\n')
    repo.begin()
    for name, value in {"gpg.format": "ssh", "user.signingKey": key, "commit.gpgSign": "true"}.items():
        repo.git("config", name, value)
    repo.write_entry()
    repo.write("app.txt", "staged for later\n")
    repo.git("add", "app.txt")
    repo.leave_unstaged()
    repo.git("commit", "-m", "Feedback", "--author", "Other <o@example.com>", "--date", "2001-01-01T00:00", FEEDBACK)
    assert repo.git("log", "-2", "--format=%s by %an").out == "Inject FEEDBACK-001 by Test\nFeedback by Other\n"
    assert "BEGIN SSH SIGNATURE" in repo.git("cat-file", "commit", "HEAD").out
    assert not repo.git("log", "-1", "--format=%as").out.startswith("2001")
    assert repo.status() == ["M  app.txt", " M notes.txt"]


@situation
def index_v4_split(repo):
    repo.begin()
    repo.git("update-index", "--index-version", "4", "--split-index")
    commit_an_entry(repo)


@situation
def sha256_repository(repo):
    repo.begin("--object-format=sha256")
    commit_an_entry(repo)


@situation
def path_with_spaces_and_accents(repo):
    repo.root = Repo(repo.root / "mon dépôt $x").root
    repo.begin()
    commit_an_entry(repo)


@situation
def moved_repository(repo):
    repo.begin()
    repo.root = repo.root.rename(repo.root.parent / "moved")
    commit_an_entry(repo)


@situation
def first_push(repo):
    repo.begin()
    repo.add_remote()
    repo.diverge()
    repo.git("checkout", "-q", "main")
    assert "topic: Unprocessed human feedback: 2 entries" in repo.refused("push", "origin", "topic").said
    repo.git("checkout", "-q", "topic")
    repo.git("push", "origin", "main")


@situation
def several_refs(repo):
    repo.begin()
    repo.add_remote()
    repo.diverge()
    repo.git("checkout", "-q", "main")
    repo.git("tag", "-am", "Release", "v1")
    repo.refused("push", "origin", "topic", "main")
    if repo.runner == "plain":  # The frameworks tell their hooks of the first ref alone.
        repo.refused("push", "origin", "main", "topic")
    repo.git("push", "origin", "main", "main:other", "v1")


@situation
def branch_deletion(repo):
    repo.begin()
    repo.add_remote()
    repo.diverge()
    repo.git("push", "--no-verify", "origin", "main", "topic")
    repo.git("push", "origin", ":topic")
    repo.git("push", "origin", "main")


@pytest.fixture(scope="session")
def prepared(shared_folder, framework_config):
    """Each framework builds its environment once, for all workers."""
    with FileLock(shared_folder / "prepared.lock"):
        if not (shared_folder / "prepared").exists():
            repo = Repo(shared_folder / "prepared")
            repo.git("init", "-q")
            repo.write(".pre-commit-config.yaml", framework_config)
            for runner in FRAMEWORKS:
                repo.shell(runner, "install-hooks")
    return framework_config


# Under plain hooks on the system's git, these are in the quick tier.
QUICK = {an_entry_from_refusal_to_push, commit_all, rebase, clean_merge, linked_work_tree, vibe_ignored, first_push}
# There, coverage follows these into the hooks. Following them all would double the time, and add nothing.
MEASURED = re.compile("push|revert|sign|ignored|untracked|unstaged|gate")


def cases():
    for play in SITUATIONS:
        for runner, git in SETUPS:
            marks = [pytest.mark.slow]
            if play in QUICK and runner == "plain" and git is None:
                marks = []
            yield pytest.param(play, runner, git, marks=marks, id=f"{play.__name__}-{runner}-{git or 'system_git'}")


@pytest.mark.parametrize(("play", "runner", "git"), list(cases()))
def test_situation(folder, request, play, runner, git):
    if git or runner != "plain" or not MEASURED.search(play.__name__):
        request.getfixturevalue("unmeasured")
    config = None
    if runner in FRAMEWORKS:
        config = request.getfixturevalue("prepared")
    if git:
        request.getfixturevalue(git)
    repo = Hooked(folder.root, runner, config)
    play(repo)
    repo.check()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second"), [("plain", "pre-commit"), ("plain", "prek"), ("pre-commit", "plain"), ("prek", "plain")]
)
def test_nothing_runs_twice_beside_a_framework(folder, prepared, request, first, second):
    if first != "prek":
        request.getfixturevalue("unmeasured")
    repo = Hooked(folder.root, first, prepared)
    repo.write(".pre-commit-config.yaml", prepared)
    repo.begin()
    repo.install(second)
    repo.add_remote()
    repo.ok("doctor")
    repo.diverge()
    assert repo.refused("push", "origin", "topic").said.count("Unprocessed human feedback") == 1
    repo.refused("push", "origin", "main", "topic")
    repo.unhooked("push", "origin", "topic:draft")
    repo.refused("push", "origin", "topic:release")  # The frameworks skip a new ref that brings no new commits.
    repo.git("init", "-q", "--bare", "../fork.git")
    repo.git("remote", "add", "fork", "../fork.git")
    repo.git("update-ref", "-d", "refs/remotes/origin/draft")
    repo.refused("push", "fork", "main", "topic")
    repo.append(FEEDBACK, "\nProse.\n")
    repo.git("add", FEEDBACK)
    repo.leave_unstaged(STATE, "- None.", "- None, I think.")
    said = repo.git("commit", "-m", "Prose").said
    assert said.count(f"{FEEDBACK}:17:1: warning") == 1
    assert said.count("was not injected") == 1
    repo.check()


@pytest.mark.slow
@pytest.mark.parametrize("runner", FRAMEWORKS)
@pytest.mark.usefixtures("unmeasured")
def test_the_manual_stage_runs_the_checks_and_next_but_injects_nothing(folder, prepared, runner):
    repo = Hooked(folder.root, runner, prepared)
    repo.begin()
    command = (runner, "run", "--all-files", "--hook-stage", "manual")
    assert repo.shell(*command).said.count("Passed") == 2
    repo.write_entry()
    assert "Unprocessed human feedback" in repo.shell(*command, check=False).said
    assert repo.injected == 0
