"""Findings as GitHub's annotations and GitLab's Code Quality report, and the summary of a CI job."""

import hashlib
import html
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from feedback_hooks.channel.fields import Impact
from feedback_hooks.formats.diagnostics import ERROR
from feedback_hooks.formats.wording import counted, one_line, printable, shorten
from feedback_hooks.ledger.events import Event
from feedback_hooks.output.phrases import waited_for
from feedback_hooks.reports.ci import CiResult
from feedback_hooks.reports.forge_findings import Annotation
from feedback_hooks.reports.rows import EntryStatus

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(finding: Annotation) -> str:
    diagnostic = finding.diagnostic
    properties = {}
    if diagnostic.path:
        properties = {"file": finding.git_path, "line": str(diagnostic.line), "col": str(diagnostic.column)}
    properties["title"] = diagnostic.code
    listed = ",".join(f"{name}={value.translate(_PROPERTY_ESCAPES)}" for name, value in properties.items())

    message = diagnostic.message
    if diagnostic.hint:
        message += f"\n{diagnostic.hint}"
    return printable(f"::{diagnostic.severity} {listed}::{message.translate(_MESSAGE_ESCAPES)}")


def code_quality_report(findings: Iterable[Annotation]) -> list[dict[str, object]]:
    report: list[dict[str, object]] = []
    times_seen: Counter[tuple[str, str, str]] = Counter()
    for finding in findings:
        diagnostic = finding.diagnostic
        # GitLab matches findings between branches by fingerprint, and shows one of each. So the line, which moves,
        # is left out of it, and findings that are alike are counted.
        identity = (finding.git_path, diagnostic.code, diagnostic.message)
        times_seen[identity] += 1
        fingerprint = hashlib.sha256(ascii((identity, times_seen[identity])).encode()).hexdigest()
        report.append(
            {
                "description": _description(finding),
                "check_name": diagnostic.code,
                "fingerprint": fingerprint,
                "severity": _severity(finding),
                "location": {"path": finding.git_path, "lines": {"begin": diagnostic.line}},
            }
        )
    return report


def _description(finding: Annotation) -> str:
    diagnostic = finding.diagnostic
    if not diagnostic.hint:
        return printable(diagnostic.message)
    return printable(f"{diagnostic.message.removesuffix('.')}. {diagnostic.hint}")


def _severity(finding: Annotation) -> str:
    if finding.diagnostic.severity != ERROR:
        return "minor"
    if finding.impact is Impact.BLOCKER:
        return "blocker"
    return "major"


# GitHub drops a summary of more than 1 MiB. With these bounds, the widest characters stay within it.
_MOST_ROWS = 150
_LONGEST_TEXT = 200

_MARKUP = re.compile(
    r"""
    [\\`*\[\]|~$]
    | (?<![^\W_])_ | _(?![^\W_])  # Inside a word, an underscore is no emphasis.
    | :(?=//) | (?<=www)\.        # What would make a link of a bare address.
    """,
    re.VERBOSE | re.IGNORECASE,
)


def job_summary(result: CiResult, entries: Sequence[EntryStatus]) -> str:
    lines = ["", "## Feedback", "", _verdict(result), ""]
    if entries:
        lines += _status_table(entries)
    if result.persons_events:
        lines += ["### Added in a person's name", "", "A role is only a claim. Check that a person said these.", ""]
        lines += _events_table(result.persons_events)
    return "\n".join(lines) + "\n"


def _verdict(result: CiResult) -> str:
    validation = result.validation
    if not validation.ok:
        found = f"{counted(len(validation.errors), 'error')} and {counted(len(validation.warnings), 'warning')}"
        return f"**Failed**, with {found}. The annotations say where, and how to mend each."
    if result.next.exit_code:
        return f"**Failed.** {_as_text(result.next.reason)}"
    return f"**Passed.** {_as_text(result.next.reason)}"


def _status_table(entries: Sequence[EntryStatus]) -> list[str]:
    rows = []
    for entry in sorted(entries, key=lambda entry: entry.is_finished):
        waiting = ", ".join(waited_for(entry.waiting_for))
        rows.append([entry.id, entry.impact, entry.stage, entry.issue, entry.issue_status, waiting, entry.title])
    return _table(["Entry", "Impact", "Stage", "Issue", "Status", "Waiting for", "Title"], rows)


def _events_table(events: Sequence[Event]) -> list[str]:
    rows = [[event.entry_id, event.kind.value, event.author, event.time, event.text] for event in events]
    return _table(["Entry", "Command", "Author", "Time", "Text"], rows)


def _table(headings: list[str], rows: Sequence[Sequence[str | None]]) -> list[str]:
    lines = [_row(headings), _row(["---"] * len(headings))]
    lines += [_row([_as_text(cell or "") for cell in row]) for row in rows[:_MOST_ROWS]]
    if len(rows) > _MOST_ROWS:
        lines += ["", f"And {counted(len(rows) - _MOST_ROWS, 'more row')}."]
    return [*lines, ""]


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _as_text(text: str) -> str:
    text = shorten(printable(one_line(text)), _LONGEST_TEXT)
    return _MARKUP.sub(r"\\\g<0>", html.escape(text, quote=False))
