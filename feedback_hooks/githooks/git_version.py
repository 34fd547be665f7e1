"""The oldest git that the hooks work with."""

import re

from feedback_hooks.formats.diagnostics import EnvironmentFaultError, error
from feedback_hooks.repo.repository import Repository

# The first that says which config sets core.hooksPath. An older one would let us install into every repository.
MINIMUM_GIT = (2, 26)
FIRST_WITH_CONFIGURED_HOOKS = (2, 54)


def git_version(repository: Repository) -> tuple[int, ...]:
    major_and_minor = re.findall(r"\d+", repository.git.text("version"))[:2]
    return tuple(int(number) for number in major_and_minor)


def require_supported_git(repository: Repository) -> None:
    version = git_version(repository)
    if version < MINIMUM_GIT:
        message = f"this is git {dotted(version)}, and the hooks need git {dotted(MINIMUM_GIT)} or newer"
        raise EnvironmentFaultError(error("git", message, "Install a newer git, and put it first on PATH."))


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(str(number) for number in version)
