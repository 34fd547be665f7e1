"""The hook after a commit or a merge. The commit is made by now, so errors are reported, and the exit code is 0."""

import re

from feedback_hooks.channel.files import Channel
from feedback_hooks.formats.diagnostics import FeedbackHooksError, errors_in, system_error
from feedback_hooks.formats.wording import counted
from feedback_hooks.githooks.run import HookResult
from feedback_hooks.repo import inputs
from feedback_hooks.repo.repository import Repository
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.root import Project, StrPath
from feedback_hooks.repo.sources import Source
from feedback_hooks.runners.frameworks import jobs_left_to_framework
from feedback_hooks.runners.scripts import open_hook_project

_STEP_THAT_COMMITS = re.compile(rb"(?m)^(p|pick|r|reword|e|edit|s|squash|f|fixup|m|merge) ")


def after_commit(root: StrPath | None, name: str) -> HookResult:
    """Run the git hook or hook id `name`."""
    try:
        return _after_commit(open_hook_project(root), name)
    except FeedbackHooksError as exception:
        causes = exception.diagnostics
    except OSError as exception:
        causes = [system_error(exception)]
    inputs.not_replayable()
    return HookResult(advice=["Feedback was not injected."], diagnostics=causes)


def _after_commit(project: Project, name: str) -> HookResult:
    if jobs_left_to_framework(project, name):
        return HookResult()
    repository = project.repository
    if repository and _is_busy(repository):  # An injection would jam the operation.
        inputs.not_replayable()
        return HookResult(advice=_reminder_at_end_of_rebase(project, repository))
    result = _inject(project)
    return result._replace(advice=[*result.advice, *_reminders_for_agent(project)])


def _inject(project: Project) -> HookResult:
    feedback = Channel(Source(project)).feedback
    if not feedback.unprocessed and not errors_in(feedback.diagnostics):
        return HookResult()
    # Most commits bring no feedback, and load none of what an injection needs.
    from feedback_hooks.githooks.injection import inject_and_stage

    inputs.not_replayable()
    injection, advice = inject_and_stage(project)
    return HookResult(details=injection, diagnostics=injection.diagnostics, advice=advice)


def _reminders_for_agent(project: Project) -> list[str]:
    if current_role() is not Role.AGENT:
        return []
    from feedback_hooks.githooks.reminders import reminders_after_commit  # A person's commit loads none of it.

    return reminders_after_commit(project)


def _is_busy(repository: Repository) -> bool:
    if repository.is_mid_operation():
        return True
    # MERGE_HEAD is still there when the post-merge hook runs, but by then HEAD has taken it in.
    return repository.has("MERGE_HEAD") and not repository.git.is_ancestor("MERGE_HEAD", "HEAD")


def _reminder_at_end_of_rebase(project: Project, repository: Repository) -> list[str]:
    """No hook runs once a rebase has ended, so this is the last chance to tell of feedback that it has brought."""
    remaining_steps = inputs.read_bytes(repository.file("rebase-merge/git-rebase-todo"))
    if remaining_steps is None or _STEP_THAT_COMMITS.search(remaining_steps):
        return []
    unprocessed = Channel(Source(project)).feedback.unprocessed
    if not unprocessed:
        return []
    return [
        f"Feedback was not injected during the rebase: {counted(len(unprocessed), 'entry waits', 'entries wait')}.",
        "Once it has ended, run `feedback-hooks inject`.",
    ]
