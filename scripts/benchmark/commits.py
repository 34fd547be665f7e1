"""Whole commits, timed from outside git."""

import json
import os
from functools import partial

from benchmark.bench import measure, milliseconds
from benchmark.repositories import AS_AGENT, entries, new_repository, repository_in_use

ROUNDS = 30
WITHOUT_HOOKS = ("-c", f"core.hooksPath={os.devnull}")
HOOK_IDS = ("check-all", "inject-feedback", "feedback-next")
ONE_IDLE_HOOK = {
    "repo": "local",
    "hooks": [{"id": "idle", "name": "idle", "entry": "true", "language": "system", "always_run": True}],
}


def commit_code(repository, *git_options, env=None):
    repository.change_code()
    repository.git("add", "code.py")
    return repository.git(*git_options, "commit", "-qm", "Work", env=env)


def commit_state(repository, env=None):
    repository.change_state()
    repository.git("add", ".vibe")
    return repository.git("commit", "-qm", "Work", env=env)


def commit_code_after_state(repository):
    """As an agent works: the run before it was a full one, and a person has said something since."""
    commit_state(repository)
    repository.run("say", "One more thing")
    return commit_code(repository)


def with_plain_hooks(bench, name, installation):
    repository = new_repository(bench, name, installation, entries(5))
    repository.run("install")
    return repository


def plain_commits(bench):
    def code_alone(installation, label):
        return partial(commit_code, with_plain_hooks(bench, f"code-{label}", installation))

    def state(installation, label):
        return partial(commit_state, with_plain_hooks(bench, f"state-{label}", installation))

    bench.table_of_interpreters("A whole commit, with plain hooks")
    bench.row_beside_release("Code alone", code_alone, 4.5, ROUNDS)
    bench.row_beside_release("A change to STATE.md", state, 9, ROUNDS)

    repository = repository_in_use(bench, "guarded")
    tree = repository.add_tree("agent-1")
    tree.run("reply", "1", "Understood here too.", env=AS_AGENT)
    tree.commit_all()
    bench.table_of_interpreters("The same, with every feature on", with_release=False)
    bench.row_of_interpreters("Code alone", partial(commit_code, repository), 4.5, ROUNDS)
    after_state = partial(commit_code_after_state, repository_in_use(bench, "after-state"))
    bench.row_of_interpreters("Code alone, after a change to STATE.md and a `say`", after_state, 4.5, ROUNDS)
    bench.row_of_interpreters("A change to STATE.md", partial(commit_state, repository), 9, ROUNDS)
    who = "by an agent in a linked work tree"
    bench.row_of_interpreters(f"Code alone, {who}", partial(commit_code, tree, env=AS_AGENT), 4.5, ROUNDS)
    bench.row_of_interpreters(f"A change to STATE.md, {who}", partial(commit_state, tree, AS_AGENT), 10, ROUNDS)


def add_files(repository, count):
    for number in range(count):
        repository.write(f"src/{number // 100}/{number}.py", "")
    repository.git("add", "-A")
    repository.git(*WITHOUT_HOOKS, "commit", "-qm", "Add files")


def large_repository(bench):
    small = repository_in_use(bench, "small")
    large = repository_in_use(bench, "large")
    add_files(large, 100_000)
    runs = {}
    for size, repository in (("small", small), ("large", large)):
        runs[size, "with"] = partial(commit_code, repository)
        runs[size, "without"] = partial(commit_code, repository, *WITHOUT_HOOKS)
    seconds = bench.seconds_of(runs, ROUNDS)
    at_small, at_large = (seconds[size, "with"] - seconds[size, "without"] for size in ("small", "large"))
    name = "Code alone, with every feature on"
    bench.table("What the hooks add to a commit", "At 100,000 files", "In a small repository", "Ratio", "At most")
    bench.row(name, milliseconds(at_large), milliseconds(at_small), *bench.judged(name, at_large / at_small, 2))


def under_framework(repository, runner, block):
    config = {"default_install_hook_types": ["pre-commit", "post-commit"], "repos": [block]}
    repository.write(".pre-commit-config.yaml", json.dumps(config))
    repository.commit_all()
    measure(repository.folder, [runner, "install"])
    return partial(commit_code, repository)


def hooks_block(installation, hook_ids):
    revision = measure(installation.source, ["git", "rev-parse", "HEAD"]).output.strip()
    return {"repo": installation.source.as_uri(), "rev": revision, "hooks": [{"id": name} for name in hook_ids]}


def frameworks(bench):
    """The framework's own cost, which its user pays already, is that of one hook that does nothing."""
    if bench.release is None:
        return
    bench.table("What the hooks add to an idle commit", "With `check-all`", "The release's", "Ratio", "At most")
    for runner in ("pre-commit", "prek"):
        idle = new_repository(bench, f"{runner}-idle", bench.ours, entries(5))
        released = new_repository(bench, f"{runner}-release", bench.release, entries(5))
        ours = new_repository(bench, f"{runner}-ours", bench.ours, entries(5))
        runs = {
            "idle": under_framework(idle, runner, ONE_IDLE_HOOK),
            "release": under_framework(released, runner, hooks_block(bench.release, HOOK_IDS)),
            "ours": under_framework(ours, runner, hooks_block(bench.ours, HOOK_IDS)),
        }
        seconds = bench.seconds_of(runs, ROUNDS)
        added, released_adds = (seconds[name] - seconds["idle"] for name in ("ours", "release"))
        name = f"Under {runner}"
        bench.row(name, milliseconds(added), milliseconds(released_adds), *bench.judged(name, added / released_adds, 1))
