"""Finding what already runs `feedback-hooks hook` at a git hook, other than our own scripts and the frameworks."""

from typing import NamedTuple

from feedback_hooks.runners.calls import configured_hooks, find_call
from feedback_hooks.runners.lefthook import find_step, valid_lefthook_config
from feedback_hooks.runners.scripts import SHARE_STDIN, Author, HooksFolder, author_of, script_text


class Caller(NamedTuple):
    """With `passes_stdin`, our hook is certain to hear all that git says on stdin."""

    passes_stdin: bool


def find_caller(folder: HooksFolder, git_hook: str) -> Caller | None:
    project = folder.project
    for configured in configured_hooks(project.require_repository(), git_hook):
        if configured.will_run and find_call(project, configured.command, git_hook):
            return Caller(passes_stdin=True)
    script = folder.editable_script(git_hook)
    author = author_of(script)
    if author is Author.LEFTHOOK:
        return _lefthook_caller(folder, git_hook)
    if author is not Author.OTHER:
        return None
    text = script_text(script)
    call = find_call(project, text, git_hook)
    if call is None:
        return None
    return Caller(passes_stdin=call.line.startswith(SHARE_STDIN) or call.line == _first_command(text))


def _lefthook_caller(folder: HooksFolder, git_hook: str) -> Caller | None:
    config = valid_lefthook_config(folder.top)
    step = config and find_step(folder.project, config, git_hook)
    if not step:
        return None
    return Caller(passes_stdin=bool(step.settings.get("use_stdin")))


def _first_command(script: str) -> str:
    return next((line for line in script.splitlines() if line.strip() and not line.startswith("#")), "")
