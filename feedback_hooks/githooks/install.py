"""Putting the plain git hooks in place, and taking them away. A hook that was there keeps running."""

from __future__ import annotations

import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.resources import read_resource
from feedback_hooks.githooks.hooks_folder import (
    OURS,
    ROOT_SEPARATOR,
    RUNNER,
    HooksFolder,
    author_of,
    roots_of,
    script_text,
)
from feedback_hooks.githooks.runners import JOBS, serves
from feedback_hooks.repo.root import Project


def install(project: Project) -> dict[str, str]:
    """What was done, by hook."""
    folder = HooksFolder(project)
    wanted = [hook for hook in JOBS if not folder.caller(hook)]
    done = dict.fromkeys(JOBS, "already runs feedback-hooks; left as it is")
    if wanted:
        _check_installable(folder, wanted)
        os.makedirs(folder.path, exist_ok=True)
        _write_script(folder.script(RUNNER), read_resource("hooks", RUNNER))
    for hook in wanted:
        place, earlier = folder.our_place(hook), os.path.join(folder.earlier, hook)
        if author_of(place) not in (None, OURS):
            _set_aside(folder, place, earlier)
        _write_script(place, _pinned(project, folder, read_resource("hooks", hook), roots_of(place)))
        done[hook] = f"installed at {folder.shown(place)}"
        done[hook] += f"; {folder.shown(earlier)} runs first" if os.path.lexists(earlier) else ""
    return done


def _check_installable(folder: HooksFolder, wanted: list[str]) -> None:
    if reason := folder.why_not_ours:
        lines = "".join(
            f"\n    {folder.shown(folder.own_script(hook))}:  {folder.line_to_add(hook)}" for hook in wanted
        )
        hint = f"Add a line at the top of each script, under any #! (a new one needs #!/bin/sh and chmod +x):{lines}"
        raise InvalidInputError(error("hooks-path", f"{reason}, so nothing was installed", hint))
    if not os.path.isdir(folder.path) and (
        os.path.exists(folder.path) or not os.path.isdir(os.path.dirname(folder.path))
    ):
        message = f"core.hooksPath is {folder.setting}, which is not a folder"
        raise InvalidInputError(error("hooks-path", message, "Run `git config --unset core.hooksPath`."))
    for hook in wanted:
        place, earlier = folder.our_place(hook), os.path.join(folder.earlier, hook)
        is_taken = author_of(place) not in (None, OURS) and os.path.lexists(earlier)
        if is_taken and script_text(place) != script_text(earlier):
            message = f"another tool has replaced {folder.shown(place)}, and an older hook is still set aside"
            hint = f"Merge {folder.shown(earlier)} into it or delete that, and install again."
            raise InvalidInputError(error("hook-taken", message, hint))


def _pinned(project: Project, folder: HooksFolder, script: str, roots: list[str]) -> str:
    # Only its folder is resolved: a virtual environment's python is a symlink to one without the package.
    python = os.path.join(os.path.realpath(os.path.dirname(sys.executable)), os.path.basename(sys.executable))
    if project.holds(Path(python)) and folder.path.startswith(os.path.join(folder.top, "")):
        python = os.path.relpath(python, folder.path)
    script = script.replace("python=''", f"python={shlex.quote(python.replace(os.sep, '/'))}")
    roots = [root for root in roots if not serves(project, root)] + [folder.root]
    return script.replace("roots=.", f"roots={shlex.quote(ROOT_SEPARATOR.join(roots))}")


def _write_script(path: str, text: str) -> None:
    with open(f"{path}.new", "wb") as file:
        file.write(text.encode(errors="surrogateescape"))
    os.chmod(f"{path}.new", 0o755)
    os.replace(f"{path}.new", path)


def _set_aside(folder: HooksFolder, place: str, earlier: str) -> None:
    os.makedirs(folder.earlier, exist_ok=True)
    with open(os.path.join(folder.earlier, ".gitignore"), "wb") as file:
        file.write(b"*\n")
    for name in os.listdir(folder.path):  # What the hook looks for beside itself must still be there.
        if name.removesuffix(".legacy") not in (*JOBS, RUNNER) and not name.endswith(".sample"):
            link, target = os.path.join(folder.earlier, name), os.path.join("..", os.path.basename(folder.path), name)
            with suppress(OSError):
                if os.path.islink(folder.script(name)):
                    linked = os.path.normpath(os.path.join(folder.path, os.readlink(folder.script(name))))
                    # A link to one of our names must lead to the hook that had it, or the two would loop.
                    target = os.path.basename(linked) if os.path.dirname(linked) == folder.path else target
                os.symlink(target, link)
    os.replace(place, earlier)


def uninstall(project: Project) -> dict[str, str]:
    """What was done, by hook."""
    folder = HooksFolder(project)
    done: dict[str, str] = {}
    if folder.why_not_ours:
        return done
    for hook in JOBS:
        earlier = os.path.join(folder.earlier, hook)
        for place in (folder.script(hook), folder.script(f"{hook}.legacy"), folder.script(f"{hook}.old")):
            if author_of(place) == OURS:
                os.unlink(place)
                done[hook] = "removed"
        if os.path.lexists(earlier) and os.path.lexists(folder.our_place(hook)):
            done[hook] = f"another hook is in its place, so the earlier one stays at {folder.shown(earlier)}"
        elif os.path.lexists(earlier):
            os.replace(earlier, folder.our_place(hook))
            done[hook] = "removed, and the earlier hook is back"
    if author_of(folder.script(RUNNER)) == OURS:
        os.unlink(folder.script(RUNNER))
    _remove_if_spent(folder.earlier)
    return done


def _remove_if_spent(earlier: str) -> None:
    with suppress(OSError):
        entries = list(os.scandir(earlier))
        if all(entry.name == ".gitignore" or (entry.is_symlink() and entry.name not in JOBS) for entry in entries):
            for entry in entries:
                os.unlink(entry.path)
            os.rmdir(earlier)
