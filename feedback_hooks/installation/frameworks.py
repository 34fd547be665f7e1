"""Setting pre-commit or prek up to run our hooks, and undoing that."""

import posixpath
import re
import subprocess

from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, warning
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import one_line
from feedback_hooks.installation.edits import find_block
from feedback_hooks.installation.framework_block import repo_entry, with_block, without_block
from feedback_hooks.installation.versions import InstalledFrom, installed_origin
from feedback_hooks.repo.git_process import find_program
from feedback_hooks.repo.root import Project
from feedback_hooks.runners.configs import parse_config
from feedback_hooks.runners.framework_config import hooks_for, parse_framework_config
from feedback_hooks.runners.frameworks import CONFIG_NAMES, PRE_COMMIT_CONFIG, PREK
from feedback_hooks.runners.jobs import GIT_HOOKS
from feedback_hooks.runners.launches import OLD_STAGE_NAMES, configured_launches, installed_launch

_FROM_A_PATH = re.compile(r"""repo *[:=] *["']?file:""")


def config_paths(project: Project) -> list[str]:
    """Where a framework's config may be, from the project's root."""
    return [posixpath.relpath(name, project.git_path(".") or ".") for name in CONFIG_NAMES]


def config_path(project: Project, framework: str) -> str:
    paths = config_paths(project)
    existing = [path for path in paths if project.absolute(path).exists()]
    if framework == PREK and existing:
        return existing[0]
    return paths[CONFIG_NAMES.index(PRE_COMMIT_CONFIG)]


def with_framework_hooks(project: Project, file: TextFile) -> str:
    """A config that lists our hooks already keeps them, unless our block fetches them from a path on one machine."""
    block = find_block(file)
    if block and _lists_us(project, file) and _FROM_A_PATH.search(file.text, block.start, block.end):
        file = file.with_text(without_block(file))
    if _lists_us(project, file):
        return with_block(file, None)
    return with_block(file, repo_entry(_shared_origin(), project.git_path(".") or "."))


def _shared_origin() -> InstalledFrom | None:
    """Where teammates and CI can fetch this copy from."""
    origin = installed_origin()
    if origin and origin.url.startswith("file:"):
        return None
    return origin


def without_framework_hooks(project: Project, file: TextFile) -> str:
    """The config without our block, unless that block serves another folder."""
    if find_block(file) and _lists_us(project, file):
        return without_block(file)
    return file.text


def _lists_us(project: Project, file: TextFile) -> bool:
    config = parse_framework_config(file)
    return any(hooks_for(project, [config], git_hook) for git_hook in GIT_HOOKS)


def new_block_warnings(project: Project, old: TextFile) -> list[Diagnostic]:
    """What to know once our hooks have been added to the config `old`."""
    if _lists_us(project, old) or _shared_origin():
        return []
    message = "this copy was not installed from a git URL, so the hooks run the feedback-hooks on PATH"
    return [warning("local-source", message, "Have teammates install it too.")]


def frameworks_at(project: Project, git_hook: str) -> set[str]:
    """The frameworks that are installed for this git hook, by a script of their own or in the repository's config."""
    launches = [*configured_launches(project, git_hook), installed_launch(project, git_hook)]
    return {launch.framework for launch in launches if launch and not launch.is_global}


def hooks_to_install(project: Project, framework: str) -> list[str]:
    missing = [git_hook for git_hook in GIT_HOOKS if framework not in frameworks_at(project, git_hook)]
    if missing and find_program(framework) is None:
        hint = f"Install it, as with `pipx install {framework}`, and run `{framework} install`."
        raise InvalidInputError(error("runner", f"{framework} is not on PATH, so no git hook was installed", hint))
    return missing


def hooks_to_uninstall(old: TextFile, new: TextFile) -> list[str]:
    """The git hooks that only our block needed. With no repos left that is all, or every commit might fail."""
    if not parse_config(new).get("repos"):
        return list(GIT_HOOKS)
    dropped = set(parse_framework_config(old).install_types) - set(parse_framework_config(new).install_types)
    short_names = {git_hook: short_name for short_name, git_hook in OLD_STAGE_NAMES.items()}
    # One that the config still mentions may be another hook's stage. Its old, short name is part of its new one.
    return [name for name in GIT_HOOKS if name in dropped and short_names.get(name, name) not in new.text]


def run_framework(project: Project, framework: str, command: str, git_hooks: list[str]) -> None:
    """`command` is install or uninstall."""
    options = [word for git_hook in git_hooks for word in ("--hook-type", git_hook)]
    if command == "install":  # Work trees share the hooks, and one on an older branch must still be able to commit.
        options.append("--allow-missing-config")
    hint = f"Mend that, and run `{' '.join([framework, command, *options])}`."
    program = find_program(framework)
    if program is None:
        raise InvalidInputError(error("runner", f"{framework} is not on PATH", hint))
    done = subprocess.run(
        [program, command, *options],
        cwd=project.require_repository().top,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        message = f"`{framework} {command}` failed: {one_line(done.stderr + done.stdout)}"
        raise InvalidInputError(error("runner", message, hint))
