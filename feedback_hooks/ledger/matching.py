"""Which copies, in different places, are one typed entry. Keys decide, and there is one fallback for what has none."""

from collections.abc import Iterator
from itertools import count
from weakref import WeakKeyDictionary

from feedback_hooks.channel.fields import FIELDS, read_impact
from feedback_hooks.channel.files import FEEDBACK, HISTORY, STATE, Channel
from feedback_hooks.channel.identifiers import derived_key, plain_words
from feedback_hooks.channel.links import MOST_CANDIDATES, Link, Links
from feedback_hooks.channel.new_entry import is_default_text
from feedback_hooks.formats.wording import nearest
from feedback_hooks.ledger.events import FIRST_KINDS, Event, title_in_event
from feedback_hooks.ledger.feedback import LEDGER, Copy, Form, IssueState, Kept, Progress, Words, comparable
from feedback_hooks.ledger.kept import KeptEntries
from feedback_hooks.ledger.places import Place, Places
from feedback_hooks.ledger.threads import Threads
from feedback_hooks.repo.sources import Source

_TEXT_FIELDS = ("description", "expected", "proposed_action")
_SIMILAR_TITLE = 0.8
_copies: WeakKeyDictionary[Links, dict[str, Copy]] = WeakKeyDictionary()  # Most places share their files.


def copy_in(place: Place, link: Link) -> Copy:
    assert place.links is not None
    known = _copies.setdefault(place.links, {})
    if link.key not in known:
        known[link.key] = _copy_of(place.links, link)
    return known[link.key]


def _copy_of(links: Links, link: Link) -> Copy:
    form = Form.ISSUE
    if link.entry:
        form = Form.ENTRY
    elif link.record:
        form = Form.RECORD
    issue = None
    impact = read_impact(link.value("impact"))
    if link.issue:
        issue = IssueState(link.issue.status, link.issue.impact, str(link.issue.owner), link.issue.is_put_off)
        impact = impact or link.issue.impact
    return Copy(
        key=link.key,
        id=link.id,
        words=words_of(link),
        impact=impact,
        progress=_progress(links, link),
        form=form,
        issue_id=link.issue_id,
        issue=issue,
        owner=link.owner,
        by_agent=link.by_agent,
        deliver_to=link.deliver_to,
        is_bare=link.entry is not None and link.entry.is_bare,
    )


def words_of(link: Link) -> Words:
    """All that the entry says beyond its choices, but for the texts that a bare remark is given."""
    fields = [(FIELDS[key].label, link.value(key)) for key in _TEXT_FIELDS]
    entry = link.as_entry()
    if entry:
        extra = [field for field in entry.all_fields if not field.key or field.has_remark]
        fields += [(field.label or "Note", field.text) for field in extra]
    return Words(link.title, tuple((label, text) for label, text in fields if text and not is_default_text(text)))


def _progress(links: Links, link: Link) -> Progress:
    if link.unprocessed:
        return Progress.UNPROCESSED
    if link.withdrawn:
        return Progress.TICKED
    if link.issue and link.issue.is_unsettled:
        return Progress.ACTIVE
    if link.issue or links.has_moved_to_history(link.issue_id):
        return Progress.SETTLED
    if link.record is None or link.record.unsettled:
        return Progress.MISSING
    if link.record.stored_key:
        return Progress.SETTLED
    return Progress.FORGOTTEN


class Match:
    """The copies of one entry, by place, and every key that it goes by."""

    def __init__(self, *keys: str) -> None:
        self.keys = list(keys)
        self.links: dict[Place, Link] = {}
        self.kept: Kept | None = None

    @property
    def stored_keys(self) -> list[str]:
        return [link.stored_key for link in self.links.values() if link.stored_key]


class Matcher:
    """It takes in each place in turn, then the ledger's copies, and then the threads that no copy has claimed."""

    def __init__(self, places: Places, threads: Threads, kept: KeptEntries) -> None:
        self._places = places
        self._threads = threads
        self._kept = kept
        self.matches: list[Match] = []
        self.by_key: dict[str, Match] = {}
        self._by_id: dict[str, list[Match]] = {}
        self._by_title: dict[str, list[Match]] = {}
        for place in places.all:
            self._take_in(place)

    def _take_in(self, place: Place) -> None:
        unmatched = []
        is_another_tree = place is not self._places.own and not self._places.compared
        for link in place.current_links:
            if is_another_tree and _is_repeat(place, link):
                continue
            keys = self._keys_of(link)
            if not self._join(self._with_any_key(keys, place), place, link, keys):
                unmatched.append((link, keys))

        # An entry that stores no key may have been renumbered, or edited since the two places parted.
        for find in (self._renumbered, self._edited):
            if any(place not in match.links for match in self.matches):
                unmatched = [
                    (link, keys) for link, keys in unmatched if not self._join(find(place, link), place, link, keys)
                ]
        for link, keys in unmatched:
            self._add(self._new(), place, link, keys)

    def _join(self, match: Match | None, place: Place, link: Link, keys: tuple[str, ...]) -> bool:
        if match:
            self._add(match, place, link, keys)
        return match is not None

    def _with_any_key(self, keys: tuple[str, ...], place: Place) -> Match | None:
        for key in keys:
            if key in self.by_key and place not in self.by_key[key].links:
                return self.by_key[key]
        return None

    def _new(self, *keys: str) -> Match:
        match = Match(*keys)
        self.matches.append(match)
        self.by_key |= dict.fromkeys(keys, match)
        return match

    def _add(self, match: Match, place: Place, link: Link, keys: tuple[str, ...]) -> None:
        match.links[place] = link
        self._add_keys(match, *keys)
        repeats = count(link.original.start + 2)
        while not match.keys:  # Another entry goes by its key too, from words that it once had.
            self._add_keys(match, derived_key(link.id, link.title, link.value("description"), next(repeats)))
        for index, name in ((self._by_id, link.id), (self._by_title, link.title)):
            with_name = index.setdefault(name, [])
            if match not in with_name[-1:]:
                with_name.append(match)

    def _add_keys(self, match: Match, *keys: str) -> None:
        for key in keys:
            if self.by_key.setdefault(key, match) is match and key not in match.keys:
                match.keys.append(key)

    def _keys_of(self, link: Link) -> tuple[str, ...]:
        """A copy of an entry is left with its key if the original is deleted. What settled that must not settle it."""
        if not link.original.stored_key:
            return link.keys
        kept = self._kept.get(link.key)
        known = []
        if kept:
            known.append((kept.id, kept.title))
        if not (kept and kept.id == link.id) and self._threads.has(link.key):
            known += [(event.entry_id, event.title) for event in self._threads.thread((link.key,)).events]
        if not known or any(entry_id == link.id or title == link.title for entry_id, title in known):
            return link.keys
        titles = {comparable(title_in_event(holder.title)) for holder in (link.original, link.issue) if holder}
        if any(not title or comparable(title_in_event(title)) in titles for _, title in known):
            return link.keys
        return (derived_key(link.id, link.title, link.value("description")),)

    def _renumbered(self, place: Place, link: Link) -> Match | None:
        for match in self._candidates(place, link, self._by_title.get(link.title, [])):
            for other_place, other in match.links.items():
                is_displaced = place.link_with_id(other.id) or other_place.link_with_id(link.id) or not other.id
                if is_displaced and _say_the_same(link, other) and not other_place.link(link.key, link.id):
                    return match
        return None

    def _edited(self, place: Place, link: Link) -> Match | None:
        for match in self._candidates(place, link, self._by_id.get(link.id, [])):
            for other_place, other in match.links.items():
                if _could_be_one(link, other) and self._both_inherit(link.id, place, other_place):
                    return match
        return None

    def _candidates(self, place: Place, link: Link, matches: list[Match]) -> Iterator[Match]:
        for match in matches[-MOST_CANDIDATES:]:
            if place in match.links or (link.stored_key and match.stored_keys):
                continue
            first = next(iter(match.links.values()))
            if not place.link(first.key, first.id):  # If it has archived that entry, this is another.
                yield match

    def _both_inherit(self, entry_id: str, *places: Place) -> bool:
        ancestors = (self._places.ancestor_of(place) for place in places if place not in self._places.home.commits[:1])
        return any(ancestor and ancestor.link_with_id(entry_id) for ancestor in ancestors)

    # The ledger's copies

    def take_in_kept(self, key: str) -> None:
        kept = self._kept.get(key)
        if kept:
            match = self.by_key.get(key) or self._as_edited_in_its_tree(kept) or self._new(key)
            self._add_keys(match, key)
            match.kept = kept

    def copies_of(self, match: Match) -> dict[str, Copy]:
        copies = {place.id: copy_in(place, link) for place, link in match.links.items()}
        kept_copy = match.kept and self._copy_of_kept(match, match.kept)
        if kept_copy:
            copies[LEDGER] = kept_copy
        return copies

    def _copy_of_kept(self, match: Match, kept: Kept) -> Copy | None:
        for place, link in match.links.items():
            if link.entry and link.entry_text(place.channel.feedback.file) == kept.text:
                return copy_in(place, link)
        folder = self._places.own.channel.folder
        contents = {FEEDBACK: kept.text.encode(errors="replace"), STATE: None, HISTORY: None}
        files = {f"{folder}/{name}".removeprefix("./"): data for name, data in contents.items()}
        place = Place(LEDGER, LEDGER, Channel(Source(self._places.project, files), folder))
        return next((copy_in(place, link)._replace(key=kept.key) for link in place.current_links), None)

    def _as_edited_in_its_tree(self, kept: Kept) -> Match | None:
        """The entry that now has the copy's ID in the tree that it was kept from, or its title under a new ID."""
        if kept.key in kept.text:
            return None
        for match in (*self._by_title.get(kept.title, []), *self._by_id.get(kept.id, []))[-MOST_CANDIDATES:]:
            if match.kept or any(map(self._kept.get, match.keys)):
                continue
            for place, link in match.links.items():
                is_its_tree = self._places.is_files_of(place, kept.tree)
                has_its_issue = kept.issue_id == link.issue_id and not link.stored_key
                if is_its_tree and not link.original.stored_key and (has_its_issue or not kept.issue_id):
                    return match
        return None

    # Threads with no current copy

    def take_in_thread(self, key: str) -> None:
        events = self._threads.thread((key,)).events
        match = events and self._edited_since(events)
        if match:
            self._add_keys(match, key)
        else:
            self._new(key)

    def _edited_since(self, events: tuple[Event, ...]) -> Match | None:
        """A tree that lacks an entry cannot store a key in it. So its answer may be under the key of earlier words."""
        if any(event.is_persons or event.kind in FIRST_KINDS for event in events):
            return None
        for match in self._by_id.get(events[0].entry_id, []):
            titles = [title_in_event(link.title)[:80] for link in match.links.values()]
            stores_key = any(link.original.stored_key for link in match.links.values())
            if not stores_key and nearest(events[0].title[:80], titles, _SIMILAR_TITLE):
                return match
        return None

    def match_for(self, key: str) -> Match:
        """For what no place lists, the match has no links until `add_archived_copies` finds some."""
        if key not in self.by_key:
            self._new(key).kept = self._kept.get(key)
        return self.by_key[key]

    def add_archived_copies(self, match: Match, entry_id: str) -> None:
        for place in self._places.all:
            if place not in match.links and place.links:
                for key in match.keys:
                    link = place.link(key, entry_id or None)
                    if link and link.entry is None and link.issue is None:
                        match.links.setdefault(place, link)


def _is_repeat(place: Place, link: Link) -> bool:
    """A merge can leave an entry or an issue there twice. That is for its own tree to mend, and is no second entry."""
    first = place.link(link.claimed_key, link.id) if link.claimed_key != link.key else None
    return first is not None and (first.id, first.title) == (link.id, link.title)


def _say_the_same(one: Link, other: Link) -> bool:
    return plain_words(one.value("description")) == plain_words(other.value("description"))


def _could_be_one(one: Link, other: Link) -> bool:
    return (
        bool(one.id) and one.id == other.id and (one.issue_id == other.issue_id or "" in (one.issue_id, other.issue_id))
    )
