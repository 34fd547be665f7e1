"""What `fix` reports."""

from dataclasses import dataclass, field
from typing import Literal

from feedback_hooks.channel.links import Link
from feedback_hooks.formats.diagnostics import Diagnostic, errors_in
from feedback_hooks.formats.wording import one_line

RepairKind = Literal["completed", "copy-removed", "entry-closed", "entry-restored", "issue-restored", "status-set"]


@dataclass(frozen=True)
class Renumbered:
    """`old` is None for an entry that had no ID. `places` are the path:line of each mention of `new`."""

    old: str | None
    new: str
    title: str
    places: list[str]


@dataclass(frozen=True)
class Repair:
    """A change to one entry or its issue, other than to their IDs. `status` is the issue's Status afterwards."""

    kind: RepairKind
    id: str
    issue: str | None
    title: str
    status: str | None


@dataclass(frozen=True)
class FixResult:
    """`files` were written, and `staged` were merged and staged; in a dry run, they would be."""

    renumbered: list[Renumbered] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    staged: list[str] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    repairs: list[Repair] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return not errors_in(self.diagnostics)


def repair_of(kind: RepairKind, link: Link) -> Repair:
    status = None
    if link.issue:
        status = link.issue.status.value
    return Repair(kind, link.id, link.issue_id or None, one_line(link.title), status)
