"""A place follows its code: where quoted lines now are, always worked out from the file as it was."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from feedback_hooks.ledger.events import SUFFIX, Quote
from feedback_hooks.ledger.feedback import Words, words_of_event
from feedback_hooks.ledger.places import UNREADABLE, Places
from feedback_hooks.ledger.standing import Standing
from feedback_hooks.ledger.store import list_in, read_document
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.trees import project_in

LONGEST_LINE = 1000
_MOST_CANDIDATES = 20


class Location(NamedTuple):
    """Where some quoted lines now are. If they have changed, `line` is None, and `change` is any diff."""

    path: str
    line: int | None
    change: str = ""


def keep_source(places: Places, lines: Sequence[str]) -> str:
    """Copy a file into the ledger, and return the copy's name; empty if that cannot be done."""
    from hashlib import sha256  # It loads OpenSSL, and most commands quote nothing.

    name = sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:24]
    if places.store.folder and (places.store.folder / _document(name)).exists():
        return name
    if places.store.save(_document(name), {"lines": lines}):
        return name
    return ""


def _document(name: str) -> str:
    return f"sources/{name}{SUFFIX}"


def lines_in(project: Project, path: str) -> list[str] | None:
    """None unless it is a text file of the work tree."""
    try:
        if not project.holds(project.absolute(path).resolve()):
            return None
        file = Source(project).text_file(path)
    except (*UNREADABLE, ValueError):
        return None
    if not file.exists or "\0" in file.text:
        return None
    return [line[:LONGEST_LINE].rstrip() for line in file.text.removesuffix("\n").split("\n")]


def locations_of(places: Places, found: Standing) -> list[Location]:
    """One for each of its quotes, in the tree of the standing."""
    first = found.feedback.first_event
    if first is None or found.tree.top is None:
        return []
    return [_locate(places, project_in(places.project, found.tree), quote) for quote in first.at]


def words_as_placed(places: Places, found: Standing) -> Words:
    """An entry's words, with each place as it now is."""
    first, locations = found.feedback.first_event, locations_of(places, found)
    if first is None or not locations:
        return found.terms.words
    pairs = list(zip(first.at, locations, strict=True))
    quotes = [quote._replace(path=now.path, line=now.line or quote.line) for quote, now in pairs]
    changed = [quote for quote, now in zip(quotes, locations, strict=True) if now.line is None]
    return words_of_event(first._replace(at=tuple(quotes)), changed)


def _locate(places: Places, project: Project, quote: Quote) -> Location:
    old: list[str] = []
    if quote.source.isalnum() and places.store.folder:
        old = list(map(str, list_in(read_document(places.store.folder / _document(quote.source)), "lines")))
    if not quote.line or not (old or (quote.text.strip() and not quote.removed)):  # There is nothing to go by.
        return Location(quote.path, quote.line)
    path, new = quote.path, lines_in(project, quote.path)
    if new is None:
        path, new = next(_renamed_copies(project, quote, old), (path, []))
    if not old:
        return Location(path, _only_place_of(quote.text.split("\n"), new))
    if quote.removed:
        return Location(path, follow(old, new, min(quote.line, len(old)), 1)[0])
    return Location(path, *follow(old, new, quote.line, quote.text.count("\n") + 1))


def _renamed_copies(project: Project, quote: Quote, old: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Files that have the quote's longest line, and most of the old file's."""
    longest = max(quote.text.split("\n"), key=len)
    if project.repository is None or not longest.strip() or "\0" in longest:
        return
    names = project.repository.git.attempt("grep", "--untracked", "-I", "-l", "-z", "-F", "-e", longest) or ""
    for git_path in names.split("\0")[:-1][:_MOST_CANDIDATES]:
        path = git_path.removeprefix(project.git_prefix)
        lines = lines_in(project, path)
        if lines and 2 * len(set(old).intersection(lines)) > len(set(old)) > 0:
            yield path, lines


def follow(old: Sequence[str], new: Sequence[str], line: int, count: int) -> tuple[int | None, str]:
    """The line of `new` at which those `count` lines of `old` now start. Or None, and what has become of them."""
    if old == new:
        return line, ""
    from difflib import SequenceMatcher

    start, end = line - 1, line - 1 + count
    edits = SequenceMatcher(None, old, new, autojunk=len(new) > 2000).get_opcodes()
    quoted = old[start:end]
    for tag, old_start, old_end, new_start, _ in edits:
        if tag == "equal" and old_start <= start and end <= old_end:
            # A short run of common lines may have been paired by chance.
            run = old[old_start:old_end]
            if _only_place_of(run, old) and _only_place_of(run, new):
                return new_start + start - old_start + 1, ""
    moved_to = _only_place_of(quoted, old) and _only_place_of(quoted, new)
    if moved_to:
        return moved_to, ""
    change = []
    for tag, old_start, old_end, new_start, new_end in edits:
        if tag != "equal" and old_start < end and start < max(old_end, old_start + 1):
            change += [f"@@ -{old_start + 1} +{new_start + 1} @@"]
            change += [f"-{text}" for text in old[old_start:old_end]] + [f"+{text}" for text in new[new_start:new_end]]
    return None, "\n".join(change)


def _only_place_of(quoted: Sequence[str], lines: Sequence[str]) -> int | None:
    """None unless those lines are there exactly once."""
    text, wanted = ("\n".join(["", *part, ""]) for part in (lines, quoted))
    start = text.find(wanted)
    if start < 0 or not wanted.strip() or text.find(wanted, start + 1) >= 0:
        return None
    return text.count("\n", 0, start) + 1
