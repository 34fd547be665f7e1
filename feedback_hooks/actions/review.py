"""`review`: comments on a tree's changes, each a said entry for that tree."""

import json
import os
import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from feedback_hooks.actions.excerpts import is_ignored_file
from feedback_hooks.actions.review_draft import Comment, DiffLine, ReviewDraft, comments_in, take_draft
from feedback_hooks.actions.say import begin_threads, wants_sharing
from feedback_hooks.actions.speaking import load_for_speaking, new_event
from feedback_hooks.channel.fields import checked_impact
from feedback_hooks.channel.identifiers import new_key, with_plain_newlines
from feedback_hooks.channel.new_entry import remark_values
from feedback_hooks.formats.diagnostics import Diagnostic, FeedbackHooksError, InvalidInputError, error, warning
from feedback_hooks.formats.textfile import decode
from feedback_hooks.formats.wording import quoted
from feedback_hooks.ledger.events import Kind, Quote
from feedback_hooks.ledger.load import Ledger
from feedback_hooks.ledger.places import Places
from feedback_hooks.ledger.quotes import keep_source, lines_in, locations_of
from feedback_hooks.ledger.standing import standing
from feedback_hooks.ledger.store import read_document
from feedback_hooks.repo.roles import require_person
from feedback_hooks.repo.root import Project, StrPath, open_project
from feedback_hooks.repo.trees import Tree, project_in, tree_named
from feedback_hooks.repo.writing import replace_whole
from feedback_hooks.reports.presence import AgentStatus, presence_in

MOST_COMMENTS = 1000
_PLACED_LINE = re.compile(r"(.{1,1000}?):([0-9]{1,9})(?::[0-9]{1,9})?:\s*(\S.*)")


class ReviewResult(NamedTuple):
    """`passed_over` counts the given lines that name no place in the tree, and `already_open` the repeats."""

    ids: list[str]
    tree: str
    passed_over: int = 0
    already_open: int = 0
    commit: str | None = None
    agents: Sequence[AgentStatus] = ()
    diagnostics: Sequence[Diagnostic] = ()


class _Remark(NamedTuple):
    text: str
    at: tuple[Quote, ...]


def review(
    tree: str | None = None,
    *,
    comments: str | None = None,
    edit: Callable[[Path], None] | None = None,
    impact: str | None = None,
    share: bool = False,
    root: StrPath | None = None,
) -> ReviewResult:
    """Send comments to a work tree's agent, by default this one's. For a person.

    `comments` has `PATH:LINE: text` lines. Or else `edit` is called with a file that holds the tree's diff, in which
    to type them. If that fails, the file is kept, and the next review of the tree resumes it.
    """
    require_person("review")
    if impact is not None:
        checked_impact(impact)
    project = open_project(root)
    project.require_repository()
    is_shared, problems = wants_sharing(project, share)
    ledger = load_for_speaking(project)
    places, target = ledger.places, ledger.places.here
    if tree is not None:
        target = tree_named(places.work_trees, tree)
    if comments is not None:
        remarks, passed_over = _remarks_in_lines(places, project_in(project, target), comments)
        return _send(ledger, target, remarks, impact, is_shared)._replace(passed_over=passed_over, diagnostics=problems)
    if edit is None:
        raise InvalidInputError(error("usage", "a review needs `comments` or `edit`", "Give one of them."))

    file, draft = _open_draft(places, target, problems)
    try:
        edit(file)
        typed = _typed_comments(file, draft)
        remarks = [_Remark(comment.text, _quotes_for(places, draft, comment.on)) for comment in typed]
        result = _send(load_for_speaking(project), target, remarks, impact, is_shared)  # Editing takes a while.
    except FeedbackHooksError as fault:
        fault.diagnostics.append(warning("draft", f"your draft is kept in {file}", "Run `review` again to resume it."))
        raise
    file.unlink()
    file.with_suffix(".json").unlink()
    problems += [_unsure_warning(comment) for comment in typed if comment.is_unsure]
    return result._replace(diagnostics=problems)


def _open_draft(places: Places, tree: Tree, problems: list[Diagnostic]) -> tuple[Path, ReviewDraft]:
    """The file to edit, and the diff that it quotes. An earlier one is resumed if something was typed into it."""
    assert places.store.folder is not None
    file = places.store.folder / "reviews" / f"{tree.id}.diff"
    stored = read_document(file.with_suffix(".json"))
    if file.exists():
        draft = ReviewDraft([DiffLine(*line) for line in stored.get("diff", [])], stored.get("files", {}))
        if _typed_comments(file, draft):
            problems.append(warning("draft", "this was an earlier draft, with the diff as it was then"))
            return file, draft
    draft = take_draft(project_in(places.project, tree), _base_of(places, tree))
    if not draft.diff:
        hint = "Name the tree to review. For a remark with no place, use `say`."
        raise InvalidInputError(error("no-changes", f"{tree.name} has no changes to review", hint))
    replace_whole(file.with_suffix(".json"), json.dumps(draft._asdict()).encode(), is_durable=True, mode=0o600)
    replace_whole(file, draft.text.encode(errors="replace"), is_durable=True, mode=0o600)
    return file, draft


def _typed_comments(file: Path, draft: ReviewDraft) -> list[Comment]:
    return comments_in(draft, with_plain_newlines(decode(file.read_bytes()).text))


def _base_of(places: Places, tree: Tree) -> str:
    """Where the tree left home. On home itself, that is where it left the fetched tip, or else HEAD."""
    git, home = project_in(places.project, tree).require_repository().git, places.default_branch
    tips = [ref for ref in (home.local, home.fetched) if ref and not (ref == home.local and tree.branch == home.name)]
    base = git.attempt("merge-base", "HEAD", *tips) or git.commit_id("HEAD")
    return base or git.empty_tree()


def _quotes_for(places: Places, draft: ReviewDraft, on: DiffLine | None) -> tuple[Quote, ...]:
    if on is None:
        return ()
    lines = draft.files.get(on.path, [])
    source = ""
    if lines and on.line:
        source = keep_source(places, lines)
    if on.line and on.text.startswith("-"):
        return (Quote(on.path, min(on.line, max(len(lines), 1)), on.text[1:], source, removed=True),)
    if 0 < on.line <= len(lines):
        return (Quote(on.path, on.line, lines[on.line - 1], source),)
    return (Quote(on.path, 0, ""),)


def _unsure_warning(comment: Comment) -> Diagnostic:
    assert comment.on is not None
    message = (
        f"{quoted(comment.text)} is placed at {comment.on.path}:{comment.on.line}, but a later line reads the same"
    )
    return warning("unsure-place", message, "If that is wrong, `amend` it. Leave more lines quoted next time.")


def _remarks_in_lines(places: Places, project: Project, text: str) -> tuple[list[_Remark], int]:
    """The remarks in `PATH:LINE: text` lines, in the order of the files, and the number of other lines."""
    lines = [line.strip() for line in with_plain_newlines(text).split("\n") if line.strip()]
    files: dict[str, tuple[list[str], str] | None] = {}
    path_of = cache(lambda given: project.relative(project.absolute(given.replace("\0", ""))))
    remarks = []
    for match in filter(None, map(_PLACED_LINE.fullmatch, lines)):
        path, number = path_of(match[1]), int(match[2])
        if path not in files:
            files[path] = _quotable(places, project, path)
        known = files[path]
        if known is None:
            continue
        quote = Quote(path, number, "")
        if 0 < number <= len(known[0]):
            quote = Quote(path, number, known[0][number - 1], known[1])
        remarks.append(_Remark(match[3], (quote,)))
    return sorted(remarks, key=lambda remark: remark.at[0][:2]), len(lines) - len(remarks)


def _quotable(places: Places, project: Project, path: str) -> tuple[list[str], str] | None:
    """A file's lines, and the name of the ledger's copy. An ignored file has none, since it may hold secrets."""
    file = project.absolute(path)
    if not (os.path.isfile(file) and project.holds(file.resolve())):
        return None
    lines = lines_in(project, path)
    if lines is None or is_ignored_file(file):
        return [], ""
    return lines, keep_source(places, lines)


def _send(ledger: Ledger, tree: Tree, remarks: Sequence[_Remark], impact: str | None, is_shared: bool) -> ReviewResult:
    places = ledger.places
    known = _open_remarks(ledger, tree, {remark.text for remark in remarks})
    events = []
    for text, at in remarks:
        identity = (text, *(quote[:2] for quote in at))
        if identity in known:
            continue
        known.add(identity)
        values = remark_values(text, impact)
        fields = {"impact": checked_impact(values["impact"]), "type": values["type"], "at": at, "to": (tree.address,)}
        events.append(new_event(places, new_key(), Kind.SAY, "", values["title"], text, **fields))
    if len(events) > MOST_COMMENTS:
        message = f"there are {len(events):,} comments, and a review may have {MOST_COMMENTS:,}, so none was sent"
        raise InvalidInputError(error("too-large", message, "Send those that matter most, or `say` what they share."))
    result = ReviewResult([], tree.name, already_open=len(remarks) - len(events))
    if not events:
        return result
    events, commit = begin_threads(ledger, events, is_shared)
    return result._replace(ids=[event.entry_id for event in events], commit=commit, agents=presence_in(places, [tree]))


def _open_remarks(ledger: Ledger, tree: Tree, texts: set[str]) -> set[tuple[object, ...]]:
    """The words and places of those that are open in the tree: where they were said, and where they now are."""
    known: set[tuple[object, ...]] = set()
    for feedback in ledger.feedback:
        first = feedback.first_event
        if first and first.text in texts and standing(feedback, tree).is_in_force:
            locations = locations_of(ledger.places, standing(feedback, tree))
            known |= {(first.text, *(place[:2] for place in places)) for places in (first.at, locations)}
    return known
