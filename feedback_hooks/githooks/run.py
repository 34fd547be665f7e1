"""Running a git hook or a hook id. Each job's module is imported only when it runs."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error
from feedback_hooks.formats.wording import listed, quoted
from feedback_hooks.repo.root import StrPath, as_list
from feedback_hooks.runners.jobs import CHECK_PUSH, INJECT, JOBS_BY_NAME
from feedback_hooks.runners.scripts import open_hook_project


class HookResult(NamedTuple):
    """`details` is what `validate`, `inject` or `next_step` would return, or None if the hook had nothing to do."""

    exit_code: int = 0
    details: Any = None
    diagnostics: Sequence[Diagnostic] = ()
    advice: Sequence[str] = ()  # For whoever ran git.
    refused_ref: str = ""  # The ref that stops a push.


def run_hook(
    name: str,
    git_arguments: Iterable[str] = (),
    *,
    strict: bool = False,
    min_impact: str = "QUESTION",
    fail_on: Iterable[str] = (),
    root: StrPath | None = None,
) -> HookResult:
    """Run a git hook, such as pre-commit, or a hook id, such as check-all. pre-push reads git's refs from stdin."""
    if name not in JOBS_BY_NAME:
        hint = f"Choose {listed(JOBS_BY_NAME)}."
        raise InvalidInputError(error("usage", f"there is no hook called {quoted(name)}", hint))
    if INJECT in JOBS_BY_NAME[name]:
        from feedback_hooks.githooks.after_commit import after_commit

        return after_commit(root, name)
    if CHECK_PUSH in JOBS_BY_NAME[name]:
        from feedback_hooks.githooks.before_push import check_push

        remote = next(iter(as_list(git_arguments)), "")
        return check_push(open_hook_project(root), name, remote, min_impact, as_list(fail_on))
    from feedback_hooks.githooks.before_commit import check_commit

    return check_commit(open_hook_project(root), name, strict)
