"""The verdict on one git hook, from everything that git would start for it."""

from pathlib import Path
from typing import NamedTuple

from feedback_hooks.formats.wording import listed
from feedback_hooks.githooks.doctor.frameworks import examine_launch, why_framework_is_idle
from feedback_hooks.githooks.doctor.husky import why_husky_cannot_start
from feedback_hooks.githooks.doctor.lefthook import examine_lefthook
from feedback_hooks.githooks.doctor.scripts import examine_call, examine_our_script, why_it_cannot_start
from feedback_hooks.githooks.doctor.verdict import INSTALL, Firing, Verdict, cannot_tell, does_not_fire
from feedback_hooks.githooks.git_version import FIRST_WITH_CONFIGURED_HOOKS, dotted, git_version
from feedback_hooks.githooks.hooks_folder import HooksFolder
from feedback_hooks.githooks.runners.calls import find_call
from feedback_hooks.githooks.runners.git_config import ConfiguredHook, configured_hooks
from feedback_hooks.githooks.runners.launches import Launch, configured_launches, find_launch
from feedback_hooks.githooks.runners.scripts import FRAMEWORK_AUTHORS, Author, author_of, script_text

# Files of these kinds only mention the command.
_WITHOUT_DOCS_AND_PYTHON = (":!*.md", ":!*.rst", ":!*.txt", ":!*.py")


class Finding(NamedTuple):
    """`others` are further runners that fire too, so that the job runs more than once."""

    verdict: Verdict
    others: list[Verdict]


def examine_git_hook(folder: HooksFolder, git_hook: str) -> Finding:
    configured = configured_hooks(folder.project.require_repository(), git_hook)
    launches = configured_launches(folder.project, git_hook)
    by_framework = [examine_launch(folder, launch, git_hook) for launch in launches]
    by_call = [_examine_hooks_folder(folder, git_hook)]
    by_call += [_examine_configured(folder, hook, git_hook) for hook in configured]
    # A plain hook leaves to a framework the jobs that the framework has.
    verdicts = [verdict for verdict in by_framework if verdict]
    if not verdicts:
        verdicts = [verdict for verdict in by_call if verdict]
    firing = [verdict for verdict in verdicts if verdict.firing is Firing.YES]
    if firing:
        return Finding(firing[0], firing[1:])
    if verdicts:
        return Finding(verdicts[0], [])
    return Finding(_why_nothing_runs_us(folder, configured, git_hook), [])


def _examine_configured(folder: HooksFolder, hook: ConfiguredHook, git_hook: str) -> Verdict | None:
    """None if the hook has nothing to do with us."""
    call = find_call(folder.project, hook.command, git_hook)
    caller = f"hook.{hook.name} in git's config"
    if hook.will_run:
        if call is None:
            return None
        return examine_call(folder, call, caller, hook.command)
    if call is None and _examine_launch_in(folder, hook.command, git_hook) is None:
        return None
    repository = folder.project.require_repository()
    if git_version(repository) < FIRST_WITH_CONFIGURED_HOOKS:
        return does_not_fire(f"{caller} needs git {dotted(FIRST_WITH_CONFIGURED_HOOKS)} or newer", INSTALL)
    switch = f"hook.{hook.name}.enabled"
    if repository.git.config(f"hook.{git_hook}.enabled", "--type=bool") == "false":
        switch = f"hook.{git_hook}.enabled"
    return does_not_fire(f"{caller} is disabled", f"git config {switch} true")


def _examine_hooks_folder(folder: HooksFolder, git_hook: str) -> Verdict | None:
    """None if the folder has nothing that leads to us."""
    script = folder.editable_script(git_hook)
    author = author_of(script)
    if author in (None, Author.LEFTHOOK):
        verdict = examine_lefthook(folder, git_hook)
    elif author is Author.OURS:
        verdict = examine_our_script(folder, script)
    else:
        verdict = _examine_other_script(folder, script, git_hook)
    if author is None:  # There is no script that could fail to start.
        return verdict
    if verdict is None and script.exists():  # It has nothing to do with us, and is no broken symlink.
        return None
    return why_husky_cannot_start(folder, git_hook) or why_it_cannot_start(folder, folder.script(git_hook)) or verdict


def _examine_other_script(folder: HooksFolder, script: Path, git_hook: str) -> Verdict | None:
    text = script_text(script)
    call = find_call(folder.project, text, git_hook)
    if call:
        return examine_call(folder, call, folder.shown(script), text)
    verdict = _examine_launch_in(folder, text, git_hook)
    if verdict:
        return verdict
    legacy = folder.our_place(git_hook)
    if author_of(script) in FRAMEWORK_AUTHORS and author_of(legacy) is Author.OURS:
        return why_it_cannot_start(folder, legacy) or examine_our_script(folder, legacy)
    return None


def _examine_launch_in(folder: HooksFolder, script: str, git_hook: str) -> Verdict | None:
    """None unless the script starts a framework that has our hooks."""
    launch = find_launch(script, git_hook)
    if launch is None:
        return None
    return examine_launch(folder, launch, git_hook)


def _why_nothing_runs_us(folder: HooksFolder, configured: list[ConfiguredHook], git_hook: str) -> Verdict:
    script = folder.editable_script(git_hook)
    commands = [script_text(script), *(hook.command for hook in configured if hook.will_run)]
    launches = [launch for launch in (find_launch(command, git_hook) for command in commands) if launch]
    if author_of(script) is Author.OTHER or (configured and not launches):
        files = _other_files_that_call_us(folder, git_hook)
        if files:
            return cannot_tell(f"feedback-hooks is called in {listed(files[:3], 'and')}, which this hook may run")
    return (
        _why_hooks_path_is_wrong(folder, git_hook)
        or _why_install_would_refuse(folder, git_hook)
        or why_framework_is_idle(folder, launches, git_hook)
        or _not_installed(folder, launches, git_hook)
    )


def _other_files_that_call_us(folder: HooksFolder, git_hook: str) -> list[str]:
    """A runner that we do not know keeps its commands in a tracked config, or in files beside its hook."""
    git = folder.project.require_repository().git
    pattern = f"feedback[-_]hooks.* hook {git_hook}"
    output = git.attempt("grep", "-I", "-l", "-z", "-e", pattern, "--", *_WITHOUT_DOCS_AND_PYTHON) or ""
    tracked = [name for name in output.split("\0") if name]
    paths = [folder.top / name for name in tracked] + sorted(folder.path.glob(f"{git_hook}.d/*"))
    scripts_folder = folder.editable_script(git_hook).parent
    others = [path for path in paths if path.parent != scripts_folder and author_of(path) is Author.OTHER]
    return [folder.shown(path) for path in others if find_call(folder.project, script_text(path), git_hook)]


def _why_hooks_path_is_wrong(folder: HooksFolder, git_hook: str) -> Verdict | None:
    """Unsetting core.hooksPath is advised only where that would turn off no other hook."""
    if not folder.setting or folder.is_husky:
        return None
    repository = folder.project.require_repository()
    if not folder.path.is_dir():
        detail = f"core.hooksPath is {folder.setting}, which is not a folder"
        if folder.is_used_elsewhere:
            return does_not_fire(f"{detail} here", f"create {folder.shown(folder.path)}, as other work trees have it")
        return does_not_fire(detail, folder.unset_command)
    is_in_default_folder = author_of(repository.common_dir / "hooks" / git_hook) in (Author.OURS, *FRAMEWORK_AUTHORS)
    has_hooks = any("-" in path.name and not path.suffix for path in folder.path.iterdir())
    if is_in_default_folder and not has_hooks:
        return does_not_fire(f"core.hooksPath is {folder.setting}, which has no such hook", folder.unset_command)
    return None


def _why_install_would_refuse(folder: HooksFolder, git_hook: str) -> Verdict | None:
    reason = folder.why_not_ours
    if not reason:
        return None
    script = folder.shown(folder.editable_script(git_hook))
    fix = f"in {script}, add {folder.where_to_add}: {folder.line_to_add(git_hook)}"
    return does_not_fire(f"not installed, and {reason}", fix)


def _not_installed(folder: HooksFolder, launches: list[Launch], git_hook: str) -> Verdict:
    script = folder.script(git_hook)
    if launches:
        return does_not_fire(f"{launches[0].framework} runs, but has none of our hooks at this stage", INSTALL)
    if script.exists():
        return does_not_fire(f"{folder.shown(script)} does not call feedback-hooks", INSTALL)
    return does_not_fire("not installed", INSTALL)
