"""Putting the plain git hooks in place, and taking them away. A hook that was there keeps running."""

import os
import shlex
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.schema import read_resource
from feedback_hooks.installation.versions import require_supported_git
from feedback_hooks.runners.callers import find_caller
from feedback_hooks.runners.calls import serves
from feedback_hooks.runners.jobs import GIT_HOOKS
from feedback_hooks.runners.scripts import (
    ROOT_SEPARATOR,
    SHARED_SCRIPT,
    Author,
    HooksFolder,
    author_of,
    exists_anywhere,
    roots_of,
    script_text,
)


def install(folder: HooksFolder, git_hooks: Iterable[str] = GIT_HOOKS) -> dict[str, str]:
    """Returns what was done, by hook."""
    hooks = _hooks_to_install(folder, git_hooks)
    for path, text in _outdated_scripts(folder, hooks).items():
        _write_script(folder, path, text)
    done = dict.fromkeys(git_hooks, "already runs feedback-hooks; left as it is")
    for hook in hooks:
        done[hook] = f"installed at {folder.shown(folder.our_place(hook))}"
        if os.path.lexists(folder.earlier_script(hook)):
            done[hook] += f"; {folder.shown(folder.earlier_script(hook))} runs first"
    return done


def is_installed(folder: HooksFolder, git_hooks: Iterable[str]) -> bool:
    """Whether `install` would change nothing. Raises what `install` would raise."""
    return not _outdated_scripts(folder, _hooks_to_install(folder, git_hooks))


def _hooks_to_install(folder: HooksFolder, git_hooks: Iterable[str]) -> list[str]:
    require_supported_git(folder.project.require_repository())
    hooks = [hook for hook in git_hooks if not find_caller(folder, hook)]
    if hooks:
        _check_folder(folder, hooks)
    for hook in hooks:
        _check_room_to_set_aside(folder, hook)
    return hooks


def require_hooks_on(folder: HooksFolder) -> None:
    if folder.why_off:
        message = f"{folder.why_off}, so the git hooks were left as they are"
        raise InvalidInputError(error("hooks-path", message, f"First, {folder.unset_command}"))


def _check_folder(folder: HooksFolder, hooks: list[str]) -> None:
    require_hooks_on(folder)
    reason = folder.why_not_ours
    if reason:
        hint = f"In each script, add a line {folder.where_to_add} (a new script needs #!/bin/sh first, and chmod +x):"
        for hook in hooks:
            hint += f"\n    {folder.shown(folder.editable_script(hook))}:  {folder.line_to_add(hook)}"
        raise InvalidInputError(error("hooks-path", f"{reason}, so no git hook was installed", hint))
    can_be_created = not folder.path.exists() and folder.path.parent.is_dir()
    if not folder.path.is_dir() and not can_be_created:
        message = f"core.hooksPath is {folder.setting}, which is not a folder"
        hint = f"Create it, or run: {folder.unset_command}"
        if folder.is_used_elsewhere:
            hint = "Create it, as other work trees have it."
        raise InvalidInputError(error("hooks-path", message, hint))


def _check_room_to_set_aside(folder: HooksFolder, hook: str) -> None:
    place, earlier = folder.our_place(hook), folder.earlier_script(hook)
    if _is_someone_elses(place) and os.path.lexists(earlier) and script_text(place) != script_text(earlier):
        message = f"another tool has replaced {folder.shown(place)}, and an older hook is still set aside"
        hint = f"Merge {folder.shown(earlier)} into it or delete that, and install again."
        raise InvalidInputError(error("hook-taken", message, hint))


def _is_someone_elses(script: Path) -> bool:
    return author_of(script) not in (None, Author.OURS)


def _outdated_scripts(folder: HooksFolder, hooks: list[str]) -> dict[Path, str]:
    """The text that each script should have, by path. The shared script comes first, as the others read it."""
    if not hooks:
        return {}
    scripts = {folder.script(SHARED_SCRIPT): read_resource("hooks", SHARED_SCRIPT)}
    for hook in hooks:
        place = folder.our_place(hook)
        text = read_resource("hooks", hook).replace("python=''", f"python={shlex.quote(_interpreter(folder))}")
        scripts[place] = text.replace("roots=.", f"roots={shlex.quote(_roots_with_ours(folder, place))}")
    return {path: text for path, text in scripts.items() if script_text(path) != text or not os.access(path, os.X_OK)}


def _interpreter(folder: HooksFolder) -> str:
    """This Python's path. It is relative if Python is inside the repository, so that the two can move together."""
    # Only its folder is resolved: a virtual environment's python is a symlink to one without the package.
    python = Path(sys.executable).parent.resolve() / Path(sys.executable).name
    if folder.project.holds(python) and folder.path.is_relative_to(folder.top):
        python = Path(os.path.relpath(python, folder.path))
    return python.as_posix()


def _roots_with_ours(folder: HooksFolder, script: Path) -> str:
    """The roots that the script has now, less those that are gone for good, and this project's."""
    repository = folder.project.require_repository()
    roots = []
    for root in roots_of(script):
        if serves(folder.project, root):
            roots.append(folder.root)
        elif exists_anywhere(repository, root):
            roots.append(root)
    return ROOT_SEPARATOR.join(dict.fromkeys([*roots, folder.root]))


def _write_script(folder: HooksFolder, path: Path, text: str) -> None:
    folder.path.mkdir(exist_ok=True)
    draft = Path(f"{path}.new")
    draft.write_bytes(text.encode(errors="surrogateescape"))
    draft.chmod(0o755)
    hook = path.name.removesuffix(".legacy")
    if hook in GIT_HOOKS and _is_someone_elses(path):
        _prepare_earlier_folder(folder)
        path.replace(folder.earlier_script(hook))
    draft.replace(path)


def _prepare_earlier_folder(folder: HooksFolder) -> None:
    """What a hook looks for beside itself must still be there, so the folder links to the other files."""
    folder.earlier_folder.mkdir(exist_ok=True)
    (folder.earlier_folder / ".gitignore").write_bytes(b"*\n")
    for name in os.listdir(folder.path):
        if name.removesuffix(".legacy") in (*GIT_HOOKS, SHARED_SCRIPT) or name.endswith((".sample", ".new")):
            continue
        with suppress(OSError):  # The link is there already, or the system has no symlinks.
            folder.earlier_script(name).symlink_to(_link_target(folder, name))


def _link_target(folder: HooksFolder, name: str) -> Path:
    if folder.script(name).is_symlink():
        linked = Path(os.path.normpath(folder.path / folder.script(name).readlink()))
        if linked.parent == folder.path:
            # A link to one of our names must lead to the hook that had the name, or the two would loop.
            return Path(linked.name)
    return Path("..", folder.path.name, name)


def _installed_scripts(folder: HooksFolder, hook: str) -> list[Path]:
    """Our script for a hook, wherever a framework or lefthook may have moved it."""
    if folder.why_not_ours:
        return []
    places = [folder.script(hook), folder.script(f"{hook}.legacy"), folder.script(f"{hook}.old")]
    return [place for place in places if author_of(place) is Author.OURS]


def checks_root(folder: HooksFolder) -> bool:
    """Whether any of our scripts is set to check this project."""
    scripts = [script for hook in GIT_HOOKS for script in _installed_scripts(folder, hook)]
    return any(serves(folder.project, root) for script in scripts for root in roots_of(script))


def remove_root(folder: HooksFolder) -> None:
    """Stop checking this project. The hooks stay for as long as they check another."""
    others_by_script = {}
    for hook in GIT_HOOKS:
        for script in _installed_scripts(folder, hook):
            others_by_script[script] = [root for root in roots_of(script) if not serves(folder.project, root)]
    if not any(others_by_script.values()):
        uninstall(folder)
        return
    for script, others in others_by_script.items():
        text = script_text(script).replace(_roots_line(roots_of(script)), _roots_line(others))
        _write_script(folder, script, text)


def _roots_line(roots: list[str]) -> str:
    return f"roots={shlex.quote(ROOT_SEPARATOR.join(roots))}\n"


def uninstall(folder: HooksFolder) -> dict[str, str]:
    """Returns what was done, by hook."""
    require_supported_git(folder.project.require_repository())
    require_hooks_on(folder)
    done: dict[str, str] = {}
    if folder.why_not_ours:
        return done
    for hook in GIT_HOOKS:
        for script in _installed_scripts(folder, hook):
            script.unlink()
            done[hook] = "removed"
        earlier = folder.earlier_script(hook)
        if not os.path.lexists(earlier):
            continue
        if os.path.lexists(folder.our_place(hook)):
            done[hook] = f"another hook is in its place, so the earlier one stays at {folder.shown(earlier)}"
        else:
            earlier.replace(folder.our_place(hook))
            done[hook] = "removed, and the earlier hook is back"
    if author_of(folder.script(SHARED_SCRIPT)) is Author.OURS:
        folder.script(SHARED_SCRIPT).unlink()
    _remove_earlier_folder(folder.earlier_folder)
    return done


def _remove_earlier_folder(path: Path) -> None:
    """Remove the folder, unless it holds anything that `install` did not make."""
    if not path.is_dir():
        return
    entries = list(path.iterdir())
    if all(entry.name == ".gitignore" or (entry.is_symlink() and entry.name not in GIT_HOOKS) for entry in entries):
        for entry in entries:
            entry.unlink()
        path.rmdir()
