"""What `validate` says of the channel once threads, history and the ledger have had their say."""

from feedback_hooks.channel.checks import check_processed, check_syntax, lost_issues, unreadable_issues
from feedback_hooks.channel.files import FEEDBACK, Channel
from feedback_hooks.channel.lines import skip_spaces
from feedback_hooks.formats.diagnostics import Diagnostic, errors_in, in_file_order
from feedback_hooks.formats.wording import one_line, shorten
from feedback_hooks.ledger.feedback import HOME, Progress
from feedback_hooks.ledger.load import Ledger, is_in_doubt, load
from feedback_hooks.ledger.places import Places, Scope
from feedback_hooks.ledger.remember import note_progress
from feedback_hooks.ledger.repairs import repairs
from feedback_hooks.ledger.standing import Standing

# Merging another tree's `resolve` leaves the issue OPEN. Nobody did wrong, so only `validate` and `ci` mention it.
STATUS_BEHIND = "status-behind"
_FIX = "Run `feedback-hooks fix` to make the files match its thread."


def channel_diagnostics(channel: Channel, scope: Scope, uses_ledger: bool) -> list[Diagnostic]:
    """All that is wrong with the channel. Home can only excuse, so a narrow `scope` is widened if it finds a fault."""
    project = channel.source.project
    found = check_syntax(channel)
    if any(problem.code == "conflict" for problem in errors_in(found)):
        return found
    uses_ledger = uses_ledger and channel.folder == project.settings.channel_dir
    ledger = load(Places(project, scope, channel, uses_ledger=uses_ledger), only=is_in_doubt)
    warnings = entry_warnings(ledger)
    if scope is Scope.OWN_FILES and any(
        warning.code in ("lost-issue", "lost-entry", "thread-differs") for warning in warnings
    ):
        return channel_diagnostics(channel, Scope.THIS_TREE, uses_ledger)
    if scope > Scope.OWN_FILES:
        note_progress(ledger)
        warnings += ledger.problems
    return in_file_order(found + warnings)


def entry_warnings(ledger: Ledger) -> list[Diagnostic]:
    """The warnings about what became of this tree's typed entries."""
    channel = ledger.places.own.channel
    typed = (feedback for feedback in ledger.feedback if feedback.copies)
    standings = [
        ledger.here(feedback) for feedback in typed if is_in_doubt(ledger, ledger.matcher.match_for(feedback.key))
    ]
    found = [_lost_entry_warning(ledger, entry) for entry in standings if entry.has_lost_entry]
    if ledger.places.own.links is None:
        return found
    held = {entry.copy.key: entry for entry in standings if entry.copy}
    withdrawn = {key for key, entry in held.items() if entry.settled_by and entry.copy and not entry.copy.issue_id}
    found += check_processed(
        channel, [entry for entry in channel.feedback.processed if channel.links.of_entry(entry).key not in withdrawn]
    )
    found += unreadable_issues(channel.state)
    missing = {
        key
        for key, entry in held.items()
        if entry.has_lost_issue and entry.copy and entry.copy.progress is Progress.MISSING
    }
    found += lost_issues(channel, [link for link in channel.links.current if link.key in missing])
    for key, entry in held.items():
        if _is_only_behind_home(ledger, entry):
            continue
        edits = repairs(entry.feedback, entry)
        if edits.status or edits.tick or (edits.restore_issue and key not in missing):
            found.append(_differs_warning(channel, key, entry))
    return found


def _is_only_behind_home(ledger: Ledger, entry: Standing) -> bool:
    """Home has settled it, so a merge will bring the files into step."""
    event, feedback = entry.settled_by, entry.feedback
    return event is not None and feedback.is_held(event, HOME) and not feedback.is_held(event, ledger.places.own.id)


def _differs_warning(channel: Channel, key: str, entry: Standing) -> Diagnostic:
    cause = entry.settled_by or next((event for event in reversed(entry.events) if event.opens), None)
    message = f"{entry.id} is {entry.state.value}"
    if cause:
        message += f" by `{cause.kind.value}` in {cause.tree}"
    link, hint = channel.link(key), _FIX
    if link.issue and not link.unprocessed:
        file, row, says = channel.state.file, link.issue.start, f"{link.issue.id} says {link.issue.status}"
        status = link.issue.field("Status")
        if status:
            row, says = status.row, f"{link.issue.id} says {shorten(one_line(status.text), 40)}"
        if entry.is_open:
            hint = f'If it is done, run `feedback-hooks resolve {entry.id} "..."`. If not, run `feedback-hooks fix`.'
    else:
        file, row, says = channel.history, link.original.start, "it has no issue"
        if link.entry:
            file = channel.feedback.file
    code = STATUS_BEHIND
    if entry.is_open:
        code = "thread-differs"
    return file.warning(code, row, skip_spaces(file.line(row)), f"{message}, but {says}", hint)


def _lost_entry_warning(ledger: Ledger, entry: Standing) -> Diagnostic:
    message = f"{entry.id} ({shorten(one_line(entry.title), 50)}) is still open, but has gone from this file"
    name = entry.id
    if entry.copy is None and ledger.places.own.link_with_id(entry.id):  # Another entry has taken its ID.
        name = entry.feedback.key
    hint = f"Run `feedback-hooks fix` to put it back. To drop it, a person runs `feedback-hooks withdraw {name}`."
    return ledger.places.own.channel.file(FEEDBACK).warning("lost-entry", 0, 0, message, hint)
