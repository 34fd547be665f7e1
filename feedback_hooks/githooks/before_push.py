"""The check before a push: no tip that it sends may hold unprocessed feedback, or fail the guard."""

from collections.abc import Sequence
from typing import NamedTuple

from feedback_hooks.channel.files import left_out_by_sparse_checkout
from feedback_hooks.formats.diagnostics import INVALID, Diagnostic, errors_in
from feedback_hooks.githooks.run import HookResult
from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import Git
from feedback_hooks.repo.repository import BRANCHES
from feedback_hooks.repo.root import Project
from feedback_hooks.reports.guard import guard_push
from feedback_hooks.reports.next_step import checked_thresholds, judge
from feedback_hooks.runners.frameworks import jobs_left_to_framework, pushed_ref
from feedback_hooks.runners.jobs import GIT_HOOKS
from feedback_hooks.runners.scripts import find_hooks_folder, roots_of


class _Tip(NamedTuple):
    """A revision of None stands for the work tree."""

    revision: str | None
    name: str
    remote_tip: str = ""
    is_pushed: bool = True


class _PushedRef(NamedTuple):
    """A line of what git says on stdin."""

    name: str
    tip: str
    remote_ref: str
    remote_tip: str


def check_push(project: Project, name: str, remote: str, min_impact: str, fail_on: Sequence[str]) -> HookResult:
    """Run the git hook or hook id `name`. `remote` is git's first argument, and empty if git gave none."""
    check = checked_thresholds(min_impact, fail_on)
    result = None
    findings: list[Diagnostic] = []
    for tip in _tips_to_judge(project, name, remote):
        result = judge(project, check._replace(revision=tip.revision or ""))
        if tip.revision and tip.is_pushed:
            findings += guard_push(project, tip.revision, tip.remote_tip).diagnostics
        if errors_in(findings):
            result.reason = "It removes or changes feedback that nobody has answered for."
            return HookResult(INVALID, result, findings, refused_ref=tip.name)
        if result.exit_code == 0:
            continue
        left_out = left_out_by_sparse_checkout(project)
        advice = []
        if tip.revision and not left_out and judge(project, check).exit_code == 0:
            advice.append(_advice_when_work_tree_is_clear(project.require_repository().git, tip.revision, tip.name))
        return HookResult(result.exit_code, result, [*result.diagnostics, *left_out, *findings], advice, tip.name)
    return HookResult(details=result, diagnostics=findings)


def _tips_to_judge(project: Project, name: str, remote: str) -> list[_Tip]:
    stdin = ""
    if name in GIT_HOOKS and not inputs.stdin_is_terminal():
        stdin = inputs.read_stdin().decode(errors="replace")
    from_framework = pushed_ref()
    if stdin.strip():
        tips = _pushed_tips(project, name, remote, stdin)
    elif from_framework:
        tips = [_Tip(*from_framework), *_further_tips(project, from_framework[1])]
    elif not remote:  # Run by hand, or in CI.
        tips = [_Tip(None, "The work tree"), _Tip("HEAD", "HEAD", is_pushed=False)]
    else:
        tips = _tips_without_stdin(project, remote)
    return [tip._replace(name=tip.name.removeprefix(BRANCHES)) for tip in tips if _can_be_judged(project, tip)]


def _can_be_judged(project: Project, tip: _Tip) -> bool:
    """A tag may point at a blob, and HEAD may be unborn."""
    if tip.revision is None:
        return True
    return project.repository is not None and project.repository.git.is_commit(tip.revision)


def _pushed_tips(project: Project, name: str, remote: str, stdin: str) -> list[_Tip]:
    lines = [line.rsplit(maxsplit=3) for line in stdin.splitlines()]
    refs = [_PushedRef(*fields) for fields in lines if len(fields) == len(_PushedRef._fields)]
    refs = [ref for ref in refs if ref.tip.strip("0")]  # A deletion pushes only zeros.
    tips = {(ref.tip, ref.remote_tip): _Tip(ref.tip, ref.name, ref.remote_tip) for ref in refs}
    if jobs_left_to_framework(project, name):
        tips.pop(_tip_for_framework(project.require_repository().git, refs, remote), None)
    return list(tips.values())


def _tip_for_framework(git: Git, refs: list[_PushedRef], remote: str) -> tuple[str, str]:
    """It judges one ref at most: the first that moves a known commit, or that brings this remote new ones."""
    for ref in refs:
        if git.is_commit(ref.remote_tip) or _is_new_to(git, ref.tip, remote):
            return ref.tip, ref.remote_tip
    return "", ""


def _is_new_to(git: Git, revision: str, remote: str) -> bool:
    return bool(git.attempt("rev-list", "-1", revision, "--not", f"--remotes={remote}"))


def _further_tips(project: Project, first_ref: str) -> list[_Tip]:
    """A framework tells its hooks of only the first ref. Where the plain hook is installed too, it judges the rest."""
    if project.repository is None or roots_of(find_hooks_folder(project).our_place("pre-push")):
        return []
    first = project.repository.git.commit_id(first_ref)
    return [tip for tip in _tips_on_command_line(project) if project.repository.git.commit_id(tip.name) != first]


def _tips_without_stdin(project: Project, remote: str) -> list[_Tip]:
    """Stdin is empty if git has nothing to send, but also if a runner or an earlier command has kept it from us."""
    from feedback_hooks.runners.callers import find_caller  # Few pushes get this far, and the others load no config.

    if project.repository is None:
        return []
    caller = find_caller(find_hooks_folder(project), "pre-push")
    if caller and caller.passes_stdin:
        return []
    tips = _tips_on_command_line(project)
    if not tips and _is_new_to(project.repository.git, "HEAD", remote):
        return [_Tip("HEAD", "HEAD", "@{push}")]
    return tips


def _tips_on_command_line(project: Project) -> list[_Tip]:
    from feedback_hooks.runners.running_push import refs_being_pushed

    return [_Tip(ref, ref, fetched) for ref, fetched in refs_being_pushed(project.require_repository().git).items()]


def _advice_when_work_tree_is_clear(git: Git, revision: str, name: str) -> str:
    """The usual advice is to run `inject`, which would have nothing to do here."""
    if name.startswith("refs/tags/"):
        return "The tag is on a commit from before the injection. Move it to a later one, and push again."
    if git.commit_id(revision) == git.commit_id("HEAD"):
        return "Your files have that settled, but it is not committed yet. Commit it, and push again."
    return f"That is in {name}, not in this work tree. Check it out first."
