"""The revision that `--base` names: the branch that a pull request would be merged into."""

from typing import NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.wording import quoted
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.settings import SETTINGS_FILES, Settings, settings_from
from feedback_hooks.repo.sources import committed

_FETCH_HISTORY = (
    "Fetch the history: set `fetch-depth: 0` for actions/checkout, or `GIT_DEPTH: 0` on GitLab, or run "
    "`git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`."
)


class Base(NamedTuple):
    """`name` is as it was given. `commit` is its tip, and `merge_base` is where HEAD left it."""

    name: str
    commit: str
    merge_base: str


def settings_at(project: Project, base: Base) -> Settings:
    source = committed(project, base.commit, list(SETTINGS_FILES))
    assert source is not None
    return settings_from(source.read)


def find_base(project: Project, name: str) -> Base:
    git = project.require_repository().git
    commit = git.commit_id(name)
    if commit is not None:
        merge_base = git.merge_base(commit, "HEAD")
        if merge_base:
            return Base(name, commit, merge_base)

    if git.attempt("rev-parse", "--is-shallow-repository") == "true":
        message = f"this clone is shallow, and lacks the history that joins HEAD to {quoted(name)}"
        raise InvalidInputError(error("no-base", message, _FETCH_HISTORY))
    if commit is None:
        hint = "Name a commit or a branch that this clone has, such as origin/main, or `git fetch` it first."
        raise InvalidInputError(error("no-base", f"{quoted(name)} is not a commit", hint))
    hint = "Name the branch that this one will be merged into."
    raise InvalidInputError(error("no-base", f"HEAD and {quoted(name)} have no commit in common", hint))
