"""Everything that `validate` says about the channel's three files."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from feedback_hooks.channel.entry_rules import entry_errors
from feedback_hooks.channel.fields import IssueStatus, Owner, impact_rank, read_status
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.identifiers import ANY_ISSUE_ID
from feedback_hooks.channel.issue import Issue, first_part_missing
from feedback_hooks.channel.lines import skip_spaces
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.scanner import Entry
from feedback_hooks.channel.state import StateFile, unseen_by_agentctl
from feedback_hooks.formats.diagnostics import Diagnostic, in_file_order
from feedback_hooks.formats.wording import listed, quoted

UNPROCESSED = "unprocessed"


def top_impact(entries: Iterable[Entry]) -> str | None:
    return min((entry.impact.value for entry in entries), key=impact_rank, default=None)


def unprocessed_reason(entries: list[Entry], advice: str = "Run feedback-hooks inject.") -> str:
    # "1 entries" too: programs match agentctl's sentence.
    count = f"{len(entries)} entries (top impact: {top_impact(entries)})"
    return f"Unprocessed human feedback: {count}. {advice}"


def check_syntax(channel: Channel) -> list[Diagnostic]:
    """What is wrong with the files themselves, and with the entries that await injection."""
    if not channel.exists:
        return []
    found = channel.feedback.diagnostics + channel.state.problems() + channel.archive.conflicts()
    return in_file_order(found + unseen_by_agentctl(channel.state) + _check_unprocessed(channel))


def _check_unprocessed(channel: Channel) -> list[Diagnostic]:
    file = channel.feedback.file
    waiting = channel.feedback.unprocessed
    found = [problem for entry in waiting for problem in entry_errors(file, entry)]
    found += reused_ids(channel, waiting)
    first = next((entry for entry in waiting if not entry.is_bare), None)  # A bare checkbox needs `fix` first.
    if first:
        found.append(file.warning(UNPROCESSED, first.start, 0, unprocessed_reason(waiting), ""))
    return found


def reused_ids(channel: Channel, entries: Iterable[Entry]) -> list[Diagnostic]:
    found = []
    for entry in entries:
        if entry.id and entry.id_span and channel.archive.with_number(entry.number):
            message = f"the archive already has a {entry.id}"
            hint = "It is delivered all the same. To tell the two apart, run `feedback-hooks fix`."
            found.append(channel.feedback.file.warning("reused-id", entry.start, entry.id_span[0], message, hint))
    return found


def check_processed(channel: Channel, entries: Iterable[Entry]) -> list[Diagnostic]:
    """Warnings for ticked entries that were never injected, or whose issue says something else."""
    found = []
    for entry in entries:
        link = channel.links.of_entry(entry)
        if link.withdrawn:
            message = f"{entry.id} is ticked but has no issue, so it is withdrawn and will never be injected"
            hint = "Run `feedback-hooks ack` to archive it (agentctl still counts it), or untick it to send it."
            found.append(channel.feedback.file.warning("withdrawn", entry.start, entry.box_column, message, hint))
        elif link.issue and link.issue.in_section and link.issue.has_checkbox:
            found += not_delivered(channel, entry, link.issue)
    return found


def not_delivered(channel: Channel, entry: Entry, issue: Issue) -> list[Diagnostic]:
    """A warning for each way in which the issue differs from its entry."""
    file = channel.feedback.file
    hint = f"To write the entry, as it stands, into its issue, a person runs `feedback-hooks amend {entry.number}`."
    return [
        file.warning("not-delivered", row, skip_spaces(file.line(row)), message, hint)
        for row, message in _differences(channel, entry, issue)
    ]


def _differences(channel: Channel, entry: Entry, issue: Issue) -> Iterator[tuple[int, str]]:
    missing = first_part_missing(entry, issue, channel.state.lines_of(issue))
    if missing:
        yield missing.row, f"the {missing.name} of {entry.id} is not in {issue.id}"
    impact = entry.value("impact")
    if impact.isalpha() and impact != issue.impact_text:
        row = entry.fields["impact"].row
        if missing is None or missing.row != row:  # One warning for a line is enough.
            says = issue.impact_text or "nothing"
            yield row, f"{entry.id} says {impact[:40]}, but {issue.id} says {says}"
    # Once it is triaged, an issue may well have changed hands.
    is_untriaged = issue.status is IssueStatus.OPEN and not issue.unreadable
    if is_untriaged and entry.owner is Owner.HUMAN and issue.owner != Owner.HUMAN:
        yield entry.fields["owner"].row, f"{entry.id} says human, but {issue.id} says {issue.owner}"


def lost_issues(channel: Channel, lost: Iterable[Link]) -> list[Diagnostic]:
    """A warning for each, at what is left of its issue: its record, a line that names it, or else its marker."""
    links = list(lost)
    if not links:
        return []
    files = (channel.state.file, channel.history)
    mentions = {match[0]: (file, match.start()) for file in files for match in ANY_ISSUE_ID.finditer(file.text)}
    found = []
    for link in links:
        if link.record:
            file, row, column = channel.history, link.record.start, 0
        elif link.entry is None or link.entry.broken:
            continue
        elif link.issue_id in mentions and link.issue_id not in channel.state.by_id:
            file, offset = mentions[link.issue_id]
            row, column = file.locate(offset)
        else:
            file, row, column = channel.feedback.file, link.entry.issue_row, link.entry.issue_span[0]
        message = f"{link.id} was never settled, but its issue {link.issue_id} is gone from STATE.md"
        found.append(file.warning("lost-issue", row, column, message, "Run `feedback-hooks fix` to put it back."))
    return found


def unreadable_issues(state: StateFile) -> list[Diagnostic]:
    """Warnings for the issues from feedback that do not say clearly whether they are settled."""
    found = []
    for issue in state.issues:
        if issue.feedback_id and (issue.unreadable or (issue.ticked and issue.status_text == IssueStatus.OPEN)):
            row, message, hint = _why_unclear(issue)
            found.append(state.file.warning("unreadable-issue", row, skip_spaces(state.file.line(row)), message, hint))
    return found


def _why_unclear(issue: Issue) -> tuple[int, str, str]:
    if not issue.has_checkbox:
        message = f"{issue.id} has no `[ ]` or `[x]` checkbox, so it counts as OPEN"
        return issue.start, message, f"Start the line with `- [ ] {issue.id}:`, and say how it stands in its Status."
    status = issue.field("Status")
    if status and issue.ticked:
        message = f"{issue.id} is ticked, so it counts as resolved, but its Status is OPEN"
        return status.row, message, f'Untick it, or run `feedback-hooks resolve {issue.id} "..."`.'
    if status and read_status(issue.status_text) and issue.in_section:
        return status.row, f"{issue.id} has Status lines that disagree, so it counts as OPEN", "Keep one of them."
    if status and issue.in_section:
        message = f"the Status of {issue.id} is {quoted(status.text)}, which is unknown, so it counts as OPEN"
        return status.row, message, f"Write {listed(IssueStatus)}."
    message = f"{issue.id} is not under `## Active issues`, so it counts as OPEN"
    return issue.start, message, "Move it there, or give the heading above it that name again."
