"""What a command is given, and what it hands back."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic
from feedback_hooks.repo.root import Project, open_project

if TYPE_CHECKING:  # Hooks do not load rich.
    from rich.text import Text

# Exit codes.
CLEAR = 0
AWAITS = 1
INVALID = 2
FAULT = 3
INTERRUPTED = 130

FORMATS = ("text", "json", "github", "gitlab")


def exit_code_for(is_valid: bool) -> int:
    if is_valid:
        return CLEAR
    return INVALID


class Call:
    """The options that every command takes. `format` is None unless it was given."""

    def __init__(self, repo_root: str | None = None, format: str | None = None, debug: bool = False) -> None:
        self.repo_root = repo_root
        self.format = format
        self.debug = debug

    @cached_property
    def project(self) -> Project:
        return open_project(self.repo_root)


class Outcome(NamedTuple):
    """A command's exit code, and what it has to say in each format."""

    code: int = CLEAR
    lines: Sequence[str] = ()  # For people.
    data: Mapping[str, object] = MappingProxyType({})  # For `--format json`.
    diagnostics: Sequence[Diagnostic] = ()
    annotations: Sequence[Diagnostic] = ()  # Shown in a forge's format alone, since `lines` say the same.
    verbatim: str = ""  # For another program. It is printed as it is, whatever the format.
    page: Callable[[], Sequence["Text"]] | None = None  # Makes styled lines, which take the place of `lines`.
