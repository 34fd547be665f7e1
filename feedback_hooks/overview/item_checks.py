"""What `validate` says of the channel once threads, history and the local store have had their say."""

from feedback_hooks.channel.checks import check_channel, check_processed, lost_issues, unreadable_issues
from feedback_hooks.channel.files import FEEDBACK, Channel
from feedback_hooks.channel.kept import keep_waiting_copies
from feedback_hooks.channel.lines import skip_spaces
from feedback_hooks.channel.links import Link
from feedback_hooks.formats.diagnostics import Diagnostic, in_file_order
from feedback_hooks.formats.wording import one_line, shorten
from feedback_hooks.overview.assessment import assess, own_subject
from feedback_hooks.overview.item import Item
from feedback_hooks.overview.items import lost_entries
from feedback_hooks.overview.upkeep import note_settled_issues
from feedback_hooks.overview.viewpoint import Viewpoint

# Merging another tree's `resolve` leaves the issue OPEN. Nobody did wrong, so only `validate` and `ci` mention it.
STATUS_BEHIND = "status-behind"


def channel_diagnostics(viewpoint: Viewpoint) -> list[Diagnostic]:
    """All that is wrong with the channel."""
    keep_waiting_copies(viewpoint.project)
    channel = viewpoint.own.channel
    if not channel.is_in_use:
        return _lost_entry_warnings(viewpoint)
    note_settled_issues(viewpoint)
    items = doubtful_items(viewpoint)
    found = check_channel(channel, _lost_links(channel, items))
    if any(problem.code == "conflict" for problem in found):
        return found
    return _with_threads(viewpoint, found, items)


def item_warnings(viewpoint: Viewpoint) -> list[Diagnostic]:
    """Only the warnings about what became of entries."""
    channel = viewpoint.own.channel
    items = doubtful_items(viewpoint)
    found = check_processed(channel, channel.feedback.processed) + unreadable_issues(channel.state)
    found = _with_threads(viewpoint, found + lost_issues(channel, _lost_links(channel, items)), items)
    return [problem for problem in found if problem.code != STATUS_BEHIND]


def doubtful_items(viewpoint: Viewpoint) -> list[Item]:
    """The items that the three files cannot decide: those with a thread, and those whose issue is missing.

    Usually there are few or none, and a commit then need not look at home.
    """
    links = viewpoint.own.channel.links
    doubtful = {link.key for link in links.missing} | viewpoint.keys_with_local_threads(links.current)
    return assess(viewpoint, [own_subject(viewpoint, link) for link in links.current if link.key in doubtful])


def status_differs(item: Item) -> bool:
    """Whether the entry has a thread, and its issue or its checkbox says the opposite."""
    if not item.events or not item.own or item.is_only_in_store:
        return False
    if item.link.unprocessed:
        return not item.is_open and item.deciding_event is not None
    return item.link.issue is not None and item.link.issue.status.is_settled == item.is_open


def _lost_links(channel: Channel, items: list[Item]) -> list[Link]:
    missing = {link.key for link in channel.links.missing}
    return [item.link for item in items if item.lost and item.link.key in missing]


def _with_threads(viewpoint: Viewpoint, found: list[Diagnostic], items: list[Item]) -> list[Diagnostic]:
    channel = viewpoint.own.channel
    explained = {item.link.entry.start + 1 for item in items if item.link.entry and item.deciding_event}
    found = [problem for problem in found if problem.code != "withdrawn" or problem.line not in explained]
    missing = {link.key for link in channel.links.missing}
    reopened_without_issue = [item for item in items if item.lost and item.link.key not in missing]
    found += [_differs_warning(channel, item) for item in (*filter(status_differs, items), *reopened_without_issue)]
    return in_file_order(found + _lost_entry_warnings(viewpoint))


def _differs_warning(channel: Channel, item: Item) -> Diagnostic:
    cause = "was settled at home"
    if item.deciding_event:
        cause = f"is {item.state.value} by `{item.deciding_event.kind.value}` in {item.deciding_event.tree}"
    hint = "Run `feedback-hooks fix` to make the files match its thread."
    issue = item.link.issue
    if issue and not item.link.unprocessed:
        file, row, says = channel.state.file, issue.start, f"{issue.id} says {issue.status}"
        status = issue.field("Status")
        if status:
            row, says = status.row, f"{issue.id} says {shorten(one_line(status.text), 40)}"
        if item.is_open:
            hint = f'If it is done, run `feedback-hooks resolve {item.id} "..."`. If not, run `feedback-hooks fix`.'
    else:
        file, row, says = channel.history, item.link.original.start, "it has no issue"
        if item.link.entry:
            file = channel.feedback.file
    message = f"{item.id} {cause}, but {says}"
    column = skip_spaces(file.line(row))
    if item.is_open:
        return file.warning("thread-differs", row, column, message, hint)
    return file.warning("status-behind", row, column, message, hint)


def _lost_entry_warnings(viewpoint: Viewpoint) -> list[Diagnostic]:
    file = viewpoint.own.channel.file(FEEDBACK)
    warnings = []
    for item in lost_entries(viewpoint):
        message = f"{item.id} ({shorten(one_line(item.title), 50)}) is still open, but has gone from this file"
        name = item.id
        if viewpoint.own.link_with_id(item.id):  # Another entry has taken its ID.
            name = item.key
        hint = f"Run `feedback-hooks fix` to put it back. To drop it, a person runs `feedback-hooks withdraw {name}`."
        warnings.append(file.warning("lost-entry", 0, 0, message, hint))
    return warnings
