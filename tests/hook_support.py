"""What the tests of `install`, `doctor` and the plain hooks share."""

import os
import shutil

from support import FEEDBACK, entry

HOOKS = ["pre-commit", "pre-merge-commit", "post-commit", "post-merge", "pre-push"]
ALL_TYPES = f"default_install_hook_types: [{', '.join(HOOKS)}]\n"
# Our hooks as local ones, which a framework runs without building an environment.
FRAMEWORK = """\
repos:
- repo: local
  hooks:
  - {id: check-feedback, name: n, entry: feedback-hooks hook check-feedback, language: system,
     stages: [pre-commit, pre-merge-commit], always_run: true, pass_filenames: false}
  - {id: inject-feedback, name: n, entry: feedback-hooks hook inject-feedback, language: system,
     stages: [post-commit, post-merge], always_run: true, pass_filenames: false}
  - {id: feedback-next, name: n, entry: feedback-hooks hook feedback-next, language: system,
     stages: [pre-push], always_run: true, pass_filenames: false}
"""
# A PATH that has git and the shell's tools, but not this package.
WITHOUT_US = {"PATH": f"{os.path.dirname(shutil.which('git'))}:/usr/bin:/bin"}


def failing(repo):
    """What `doctor` says of each hook that will not fire, by hook. Its exit code must agree."""
    ran = repo.run("--format", "json", "doctor")
    verdicts = {verdict["hook"]: verdict for verdict in ran.data["hooks"] if not verdict["fires"]}
    if verdicts:
        assert ran.code == 1
    else:
        assert ran.code == 0
    return verdicts


def injects(repo, **options):
    """Commit a new entry, and tell whether a hook injected it."""
    unused_number = len(repo.read(FEEDBACK)) + 1
    repo.append(FEEDBACK, entry(unused_number))
    repo.git("add", "-A")
    repo.git("commit", "-m", "Feedback", **options)
    return f"[x] FEEDBACK-{unused_number:03d}:" in repo.read(FEEDBACK)


def refused(repo, *git_arguments, **options):
    """Run a git command that must fail, and return what it printed."""
    ran = repo.git(*git_arguments, check=False, **options)
    assert ran.code != 0, ran.said
    return ran.said
