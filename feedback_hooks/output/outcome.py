"""What a command is given, and what it hands back."""

from __future__ import annotations

from functools import cached_property

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from feedback_hooks.formats.diagnostics import Diagnostic
    from feedback_hooks.repo.root import Project

CLEAR, AWAITS, INVALID, FAULT, INTERRUPTED = 0, 1, 2, 3, 130
FORMATS = ("text", "json", "github")


class Call:
    """The options that every command takes."""

    def __init__(self) -> None:
        self.repo_root: str | None = None
        self.format: str | None = None
        self.debug = False
        self.root_must_exist = True

    @cached_property
    def project(self) -> Project:
        from feedback_hooks.repo.root import Project

        return Project(self.repo_root, self.root_must_exist)


class Outcome:
    """`lines` are for people and `data` for `--format json`. `annotations` add to `--format github` alone."""

    def __init__(
        self,
        code: int = CLEAR,
        lines: Iterable[str] = (),
        data: Mapping[str, object] | None = None,
        diagnostics: Iterable[Diagnostic] = (),
        annotations: Iterable[Diagnostic] = (),
    ) -> None:
        self.code = code
        self.lines = list(lines)
        self.data = dict(data or {})
        self.diagnostics = list(diagnostics)
        self.annotations = list(annotations)
