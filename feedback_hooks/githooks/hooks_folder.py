"""The folder that git runs hooks from, and our scripts' place in it."""

import shlex
from pathlib import Path
from typing import NamedTuple

from feedback_hooks.githooks.roots import exists_anywhere
from feedback_hooks.githooks.runners.scripts import FRAMEWORK_AUTHORS, Author, assigned_value, author_of, script_text
from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import literal
from feedback_hooks.repo.root import Project

SHARED_SCRIPT = "feedback-hooks.sh"
ROOT_SEPARATOR = "//"
# Git says on stdin what it is pushing, and the rest of the script must hear it too.
SHARE_STDIN = 'refs=$(mktemp); cat >"$refs"; exec <"$refs" 3<"$refs"; rm "$refs";'
_SCOPES_OF_EVERY_REPOSITORY = ("global", "system")


class HooksFolder(NamedTuple):
    """`setting` is core.hooksPath, and `scope` says which of git's configs sets it. Both may be empty."""

    project: Project
    path: Path
    setting: str
    scope: str

    @property
    def top(self) -> Path:
        return self.project.require_repository().top

    @property
    def root(self) -> str:
        """The project's root, from the repository's top."""
        return self.project.git_path(".") or "."

    @property
    def earlier_folder(self) -> Path:
        """Where the hooks that were here before ours go. They keep their names and depth, which a hook may rely on."""
        return Path(f"{self.path}.before-feedback-hooks")

    @property
    def has_husky_wrappers(self) -> bool:
        """husky 9 points git at an ignored folder called `_`, whose wrappers run the scripts one level up."""
        return bool(self.setting) and self.path.name == "_"

    @property
    def is_husky(self) -> bool:
        """husky 8 points git at the scripts themselves, and each of them reads `_/husky.sh`."""
        is_husky_8 = self.path.name == ".husky" or inputs.is_file(self.script("_/husky.sh"))
        return self.has_husky_wrappers or is_husky_8

    @property
    def why_not_ours(self) -> str:
        """Why a script that names this machine's interpreter does not belong here. Empty if it does."""
        if self.scope in _SCOPES_OF_EVERY_REPOSITORY:
            return f"core.hooksPath is set in git's {self.scope} config, for every repository"
        if self.is_husky:
            return "husky manages the hooks"
        git = self.project.require_repository().git
        if self.project.holds(self.path) and git.records("ls-files", "--", literal(self.shown(self.path))):
            return f"the hooks folder {self.shown(self.path)} is tracked"
        return ""

    @property
    def is_used_elsewhere(self) -> bool:
        """Whether core.hooksPath, which this work tree lacks, names a folder that another tree or branch has."""
        is_relative = not self.setting.startswith(("/", "~")) and self.scope not in _SCOPES_OF_EVERY_REPOSITORY
        return is_relative and exists_anywhere(self.project.require_repository(), self.setting)

    @property
    def unset_command(self) -> str:
        """What makes git use its own hooks folder here. Other repositories keep theirs."""
        if self.scope in _SCOPES_OF_EVERY_REPOSITORY:
            own_folder = self.project.require_repository().common_dir / "hooks"
            return f"git config core.hooksPath {shlex.quote(own_folder.as_posix())}"
        if self.scope == "worktree":
            return "git config --worktree --unset core.hooksPath"
        if self.scope == "command":
            return "take core.hooksPath out of GIT_CONFIG_PARAMETERS, or of the GIT_CONFIG_KEY_ variables"
        return "git config --unset core.hooksPath"

    def script(self, hook: str) -> Path:
        return self.path / hook

    def earlier_script(self, hook: str) -> Path:
        return self.earlier_folder / hook

    def editable_script(self, hook: str) -> Path:
        """The file in which a person would add a line."""
        if self.has_husky_wrappers:
            return self.path.parent / hook
        return self.script(hook)

    def our_place(self, hook: str) -> Path:
        """A framework's script stays where it is, and runs NAME.legacy first."""
        if author_of(self.script(hook)) in FRAMEWORK_AUTHORS:
            return self.script(f"{hook}.legacy")
        return self.script(hook)

    def command(self, hook: str) -> str:
        if self.root == ".":
            return f'feedback-hooks hook {hook} "$@"'
        return f'feedback-hooks --repo-root {shlex.quote(self.root)} hook {hook} "$@"'

    def line_to_add(self, hook: str) -> str:
        """For the top of someone's script, where it takes nothing from what follows."""
        if hook == "pre-push":
            return f"{SHARE_STDIN} {self.command(hook)} <&3 || exit"
        return f"{self.command(hook)} || exit"

    @property
    def where_to_add(self) -> str:
        """husky 8 runs twice whatever comes before its own line."""
        if self.is_husky and not self.has_husky_wrappers:
            return "under the husky.sh line"
        return "at the top"

    def shown(self, path: Path) -> str:
        if path.is_relative_to(self.top):
            return path.relative_to(self.top).as_posix()
        return path.as_posix()


def find_hooks_folder(project: Project) -> HooksFolder:
    repository = project.require_repository()
    path = repository.top / repository.git.text("rev-parse", "--git-path", "hooks")
    scope, _, setting = (repository.git.config("core.hooksPath", "--show-scope") or "").partition("\t")
    return HooksFolder(project, inputs.real_path(path), setting, scope)


def roots_of(script: Path) -> list[str]:
    """The projects that one of our scripts checks, from the repository's top."""
    if author_of(script) is not Author.OURS:
        return []
    return assigned_value(script_text(script), "roots").split(ROOT_SEPARATOR)
