"""Diagnostics for what `fix` cannot settle in a merge."""

from collections.abc import Iterator

from feedback_hooks.channel.lines import Form, classify
from feedback_hooks.formats.diagnostics import Diagnostic, error, errors_in, warning
from feedback_hooks.formats.markdown import read_outline
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import quoted
from feedback_hooks.merge.identity import ANY_ID, Move
from feedback_hooks.merge.operation import Operation


def conflicts_in(file: TextFile, operation: Operation | None) -> list[Diagnostic]:
    if "<<<<<<<" not in file.text and ">>>>>>>" not in file.text:
        return []
    markers = read_outline(file).conflicts()
    if operation and operation.has_new_markers(file):
        message = "both sides changed this, so it stays a conflict"
        hint = "Keep what should stay and delete the markers, then `git add` the file."
    else:
        markers = errors_in(markers)  # Those in a code fence are only quoted.
        message = "this conflict is not from a merge that is under way, so its base is unknown"
        hint = "Keep both sides and delete the markers, then run `feedback-hooks fix` again."
    return [file.error("conflict", marker.line - 1, marker.column - 1, message, hint) for marker in markers]


def would_overwrite(path: str, operation: Operation) -> Diagnostic:
    reset = f"git checkout -- {path}"
    if path in operation.unmerged:
        reset = f"git checkout -m -- {path}"
    hint = (
        f"Copy the file aside, run `{reset}` and `fix`, then redo your edits. Or resolve every conflict by hand first."
    )
    return error("edited-merge", "this file has edits of yours, which merging it would overwrite", hint, path)


def mentions_still_to_come(operation: Operation, moves: list[Move]) -> Iterator[Diagnostic]:
    """Git applies a rebase's later commits by itself unless they conflict, so they may bring back an old ID."""
    new_ids = {move.old: move.new for move in moves}
    if not new_ids:
        return
    for line in operation.lines_still_to_be_added():
        # The header of an entry, an issue or a record does conflict, and is renumbered then.
        is_header = classify(line).form is Form.CHECKBOX or " -> " in line
        old_ids = [mention[0] for mention in ANY_ID.finditer(line) if mention[0] in new_ids]
        if old_ids and not is_header:
            old = old_ids[0]
            message = f"a later commit of this rebase adds {quoted(line)}, but that {old} is now {new_ids[old]}"
            yield warning("ambiguous-id", message, "Check that line once the rebase is done.")
