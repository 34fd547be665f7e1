"""The commit that a command advises, or that the post-commit hook makes."""

import re
import shlex
from collections.abc import Sequence

from feedback_hooks.formats.wording import listed
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.settings import Settings

_IDS_NAMED = 3
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'["$`\\!]')


def commit_subject(project: Project, ids: Sequence[str]) -> str:
    """The `commit_message` setting, for the injection of these entries."""
    names = listed(ids, "and")
    if len(ids) > _IDS_NAMED:
        names = f"{len(ids)} feedback entries"
    return project.settings.commit_message.replace("{ids}", names)


def subject_for(project: Project, action: str, entry_id: str) -> str:
    """Such as "Resolve FEEDBACK-003". A project that sets `commit_message` has rules for subjects, so it gets that."""
    if project.settings.commit_message == Settings._field_defaults["commit_message"]:
        return f"{action} {entry_id}"
    return commit_subject(project, [entry_id])


def commit_command(subject: str, paths: Sequence[str]) -> str:
    """Double quotes are preferred, since Windows' cmd knows no others."""
    message = f'"{subject}"'
    if _SPECIAL_IN_DOUBLE_QUOTES.search(subject):
        message = shlex.quote(subject)
    return f"git commit -m {message} -- {shlex.join(paths)}"
