"""What `setup` hands back."""

from dataclasses import dataclass, field

from feedback_hooks.formats.diagnostics import Diagnostic, errors_in


@dataclass(frozen=True)
class SetupChange:
    """`action` is create, change or delete for a file, and install or uninstall for the git hooks."""

    action: str
    path: str
    purpose: str


@dataclass
class SetupResult:
    """`changes` were made, or in a dry run would be. What could not be done is among the errors in `diagnostics`."""

    runner: str
    clients: list[str]
    changes: list[SetupChange] = field(default_factory=list)
    to_commit: list[str] = field(default_factory=list)
    left_alone: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not errors_in(self.diagnostics)
