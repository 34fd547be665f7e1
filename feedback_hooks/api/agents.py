"""What agents are told."""

from feedback_hooks.agents.brief import (
    DEFAULT_CHARACTERS,
    FEWEST_CHARACTERS,
    Brief,
    Limit,
    Occasion,
    command_within,
    compose,
)
from feedback_hooks.agents.shell_command import shell_command
from feedback_hooks.agents.situation import read_situation
from feedback_hooks.api.arguments import StrPath
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.repo.root import open_project


def brief(root: StrPath | None = None, *, max_chars: int = DEFAULT_CHARACTERS) -> str:
    """What an agent must know now; empty if there is nothing."""
    return whole_brief(root, max_chars).text


def whole_brief(root: StrPath | None, max_chars: int) -> Brief:
    if max_chars < FEWEST_CHARACTERS:
        message = f"a brief takes at least {FEWEST_CHARACTERS} characters"
        raise InvalidInputError(error("usage", message, f"Give --max-chars {FEWEST_CHARACTERS} or more."))
    limit = Limit(max_chars)
    command = command_within(limit, shell_command())
    situation = read_situation(open_project(root), command)
    return compose(situation.printed_brief(), Occasion.BRIEF, command, limit)
