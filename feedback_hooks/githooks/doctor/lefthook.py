"""Verdicts on lefthook."""

import os
import re
import shlex
import shutil

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, warning
from feedback_hooks.githooks.doctor.scripts import examine_call
from feedback_hooks.githooks.doctor.verdict import Verdict, cannot_tell, does_not_fire
from feedback_hooks.githooks.hooks_folder import HooksFolder
from feedback_hooks.githooks.jobs import GIT_HOOKS
from feedback_hooks.githooks.runners.configs import as_texts
from feedback_hooks.githooks.runners.lefthook import LefthookConfig, Step, find_step, read_lefthook_config
from feedback_hooks.githooks.runners.scripts import Author, author_of, script_text

_HOOKS_WITH_FILES = ("pre-commit", "pre-push")
_PINNED_PROGRAM = re.compile(r"(?m)^ *elif (/.*lefthook\S*) -h")


def examine_lefthook(folder: HooksFolder, git_hook: str) -> Verdict | None:
    """None if lefthook has no part in this repository's hooks."""
    is_installed = author_of(folder.script(git_hook)) is Author.LEFTHOOK
    try:
        config = read_lefthook_config(folder.top)
    except InvalidInputError as exception:
        if not is_installed:
            return None
        return does_not_fire(f"lefthook cannot read {exception.diagnostics[0].path}", "lefthook validate")
    if config:
        step = find_step(folder.project, config, git_hook)
        if step and is_installed:
            return _examine_step(folder, config, step, git_hook)
        if step:
            return does_not_fire(f"{config.path} has it, but lefthook has not installed this hook", "lefthook install")
        if is_installed and (config.settings.get("remotes") or config.settings.get("remote")):
            return cannot_tell(f"{config.path} does not call feedback-hooks, but one of its remotes may")
    if is_installed:
        return does_not_fire("lefthook runs, but does not call feedback-hooks", _recipe(folder, git_hook))
    if any(author_of(folder.script(other)) is Author.LEFTHOOK for other in GIT_HOOKS):
        return does_not_fire("lefthook manages the hooks, but has nothing at this one", _recipe(folder, git_hook))
    return None


def _recipe(folder: HooksFolder, git_hook: str) -> str:
    return f"put `{folder.command(git_hook)}` in .lefthook/{git_hook}/feedback.sh, and list that under `scripts:`"


def _examine_step(folder: HooksFolder, config: LefthookConfig, step: Step, git_hook: str) -> Verdict:
    obstacle = _why_turned_off(config, step) or _why_skipped(folder, config, step, git_hook)
    if obstacle:
        return obstacle
    if not _is_lefthook_found(folder, git_hook):
        return cannot_tell("lefthook is not on PATH, and its hook passes in silence if it finds no other copy")
    if step.script:
        return examine_call(folder, step.call, folder.shown(step.script), script_text(step.script))
    return examine_call(folder, step.call, config.path, step.call.line)


def _why_turned_off(config: LefthookConfig, step: Step) -> Verdict | None:
    if os.environ.get("LEFTHOOK") in ("0", "false"):
        return does_not_fire(f"LEFTHOOK={os.environ['LEFTHOOK']} turns lefthook off", "unset LEFTHOOK")
    names = {name for level in step.levels for name in _tags(level.get("tags")) + as_texts(level.get("name"))}
    if names & set(_tags(os.environ.get("LEFTHOOK_EXCLUDE", ""))):
        return does_not_fire("LEFTHOOK_EXCLUDE names our step", "unset LEFTHOOK_EXCLUDE")
    if any(names & set(_tags(level.get("exclude_tags"))) for level in step.levels):
        return does_not_fire("lefthook's exclude_tags names our step", f"take it out of {config.path} or its -local")
    return None


def _why_skipped(folder: HooksFolder, config: LefthookConfig, step: Step, git_hook: str) -> Verdict | None:
    if any(level.get("skip") is True for level in step.levels):
        return does_not_fire("lefthook's config has `skip: true` for it", f"take it out of {config.path} or its -local")
    if step.script is None and git_hook in _HOOKS_WITH_FILES:
        detail = "lefthook skips a `run:` command when it sees no changed files"
        return does_not_fire(detail, _recipe(folder, git_hook))
    if any(level.get("skip") or level.get("only") for level in step.levels):
        return cannot_tell("lefthook's config has `skip` or `only` conditions for it")
    return None


def _tags(value: object) -> list[str]:
    return [tag for text in as_texts(value) for tag in text.replace(",", " ").split()]


def _is_lefthook_found(folder: HooksFolder, git_hook: str) -> bool:
    pinned = _PINNED_PROGRAM.findall(script_text(folder.script(git_hook)))
    programs = [os.environ.get("LEFTHOOK_BIN") or "lefthook", *pinned, str(folder.top / "node_modules/.bin/lefthook")]
    return any(shutil.which(program) for program in programs)


def replacement_warnings(folder: HooksFolder) -> list[Diagnostic]:
    """Our plain hooks run lefthook's first, but lefthook does not know of them."""
    displaced = [hook for hook in GIT_HOOKS if author_of(folder.earlier_script(hook)) is Author.LEFTHOOK]
    if not any(author_of(folder.script(hook)) is Author.OURS for hook in displaced):
        return []
    message = "lefthook will write over the plain hooks when its config next changes"
    hint = "Run `feedback-hooks uninstall`, and follow the lefthook recipe in the manual's page on hooks."
    return [warning("runner", message, hint)]


def lefthook_warnings(folder: HooksFolder) -> list[Diagnostic]:
    try:
        config = read_lefthook_config(folder.top)
    except InvalidInputError:
        return []
    if config is None:
        return []
    warnings = replacement_warnings(folder)
    for git_hook in GIT_HOOKS:
        step = find_step(folder.project, config, git_hook)
        if step and step.script and not os.access(step.script, os.X_OK):
            name = folder.shown(step.script)
            message = f"{name} lacks its run bit, and lefthook will leave a change in the tree by setting it"
            warnings.append(warning("runner", message, f"Run `chmod +x {shlex.quote(name)}`, and commit that."))
        if step and git_hook == "pre-push" and not step.settings.get("use_stdin"):
            message = "lefthook does not tell our pre-push step what is pushed, so HEAD is judged instead"
            warnings.append(warning("runner", message, f"Give the step `use_stdin: true` in {config.path}."))
    return warnings
