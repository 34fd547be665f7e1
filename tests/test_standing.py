"""The one verdict, as a table. No repository is needed."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedback_hooks.channel.fields import Impact, IssueStatus, Owner
from feedback_hooks.ledger.events import Event, Kind, in_order
from feedback_hooks.ledger.feedback import HOME, LEDGER, Copy, Feedback, Form, IssueState, Progress, Words
from feedback_hooks.ledger.repairs import Edits, repairs
from feedback_hooks.ledger.standing import overall, standing
from feedback_hooks.repo.roles import Role
from feedback_hooks.repo.trees import Address, Tree

KEY = "0000abcd"
EARLY, NOON, LATE = (f"2026-01-01T{hour}:00:00Z" for hour in ("08", "12", "18"))
IDS = frozenset(["main-id", "a1-id", "a2-id", "late-id", "gone-id"])


def tree(name, first_seen=EARLY, identity=None):
    return Tree(name, name, Path(name), "a repository", name, identity or f"{name}-id", first_seen, IDS, True)


MAIN, A1, A2, LATECOMER = tree("main"), tree("a1"), tree("a2"), tree("late", LATE)
TREES = [MAIN, A1, A2, LATECOMER]


def event(name, kind, after="s", by=None, **fields):
    """Names have one letter, so `after` is a string of them. `by` is an agent's tree."""
    role = Role.AGENT if by else Role.PERSON
    speaker = by or MAIN
    fields = {"role": role, "tree": speaker.name, "tree_id": speaker.id, "time": NOON} | fields
    return Event(name, KEY, Kind(kind), "FEEDBACK-001", "Title", after=tuple(after), **fields)


def said(*later, impact=Impact.MAJOR, to=(), held=None, **fields):
    to = tuple(getattr(addressee, "address", addressee) for addressee in to) or None
    events = in_order([event("s", "say", "", text="Title", impact=impact, to=to, **fields), *later])
    holders = {one.name: frozenset((held or {}).get(one.name, [LEDGER])) for one in events}
    return Feedback((KEY,), events, holders)


def copy(progress=Progress.ACTIVE, impact=Impact.BLOCKER, status=IssueStatus.OPEN, **fields):
    if progress is Progress.SETTLED:
        status = IssueStatus.RESOLVED
    issue = None
    if progress in (Progress.ACTIVE, Progress.SETTLED):
        issue = IssueState(status, fields.pop("issue_impact", impact))
    return Copy(KEY, "FEEDBACK-001", Words("Title"), impact, progress, issue_id="ISSUE-001", issue=issue, **fields)


def typed(copies, *events, held=None):
    holders = {one.name: frozenset((held or {}).get(one.name, [LEDGER])) for one in events}
    return Feedback((KEY,), in_order(events), holders, copies=copies, is_in_tracked_channel=True)


def everywhere(**changes):
    return dict.fromkeys([HOME, "main", "a1", "a2"], copy()) | changes


def in_each_tree(feedback):
    """For main, a1, a2 and the latecomer: Open, Answered, Resolved, Closed, or - if it is not for that tree."""
    letters = []
    for found in (standing(feedback, one) for one in TREES):
        letter = found.state.value[0].upper()
        if found.is_open and found.is_answered:
            letter = "A"
        letters.append(letter if found.is_for_tree else "-")
    return "".join(letters)


BLOCKER = {"impact": Impact.BLOCKER}
RESOLVE = event("a", "resolve", by=A1)
CASES = {
    "a remark stays where it was said": (said(), "O---"),
    "one on the default branch is for later trees too": (said(on_default_branch=True), "O--O"),
    "and for those that hold it": (said(on_default_branch=True, held={"s": [LEDGER, "a1"]}), "OO-O"),
    "a BLOCKER is for all": (said(**BLOCKER), "OOOO"),
    "unless it is addressed": (said(**BLOCKER, to=[A1]), "-O--"),
    "wherever its files travel": (said(**BLOCKER, to=[A1], held={"s": [HOME, "a2", "late"]}), "-O--"),
    "to all": (said(to=[Address("all")]), "OOOO"),
    "an agent's BLOCKER stays in its tree": (said(**BLOCKER, by=A1), "-O--"),
    "an agent's addressee counts for nothing": (said(by=A1, to=[A2]), "-O--"),
    "the identity decides": (said(to=[Address("old name", "a1-id")]), "-O--"),
    "a namesake inherits nothing": (said(to=[Address("a1", "gone-id")]), "----"),
    "another clone's identity goes by its branch": (said(to=[Address("a1", "foreign")]), "-O--"),
    "a stranger's branch speaks only where it is": (said(**BLOCKER, held={"s": ["a2"]}), "--O-"),
    "amend replaces the audience": (said(event("a", "amend", to=(A2.address,)), to=[A1]), "--O-"),
    "amend raises it for all": (said(event("a", "amend", **BLOCKER)), "OOOO"),
    "a reply answers for one tree": (said(event("a", "reply", by=A1), **BLOCKER), "OAOO"),
    "a person's reply answers for none": (said(event("a", "reply"), **BLOCKER), "OOOO"),
    "a BLOCKER is resolved for its tree, and for later ones": (said(RESOLVE, **BLOCKER), "OROR"),
    "and for all once home has that": (said(RESOLVE, **BLOCKER, held={"a": [HOME]}), "RRRR"),
    "each addressee resolves for itself": (said(RESOLVE, to=[A1, A2], held={"a": [HOME]}), "-RO-"),
    "any tree resolves a remark": (said(event("a", "resolve", by=LATECOMER), on_default_branch=True), "R--R"),
    "a person resolves for all": (said(event("a", "resolve"), **BLOCKER), "RRRR"),
    "withdraw": (said(event("a", "withdraw"), **BLOCKER), "CCCC"),
    "accept": (said(RESOLVE, event("b", "accept", "a"), to=[A1]), "-C--"),
    "an agent cannot accept": (said(event("a", "accept", by=A1), to=[A1]), "-O--"),
    "nor reopen": (said(RESOLVE, event("b", "reopen", "a", by=A1), to=[A1]), "-R--"),
    "reopen": (said(RESOLVE, event("b", "reopen", "a"), to=[A1]), "-O--"),
    "an amend that the resolve had not seen": (said(RESOLVE, event("b", "amend"), to=[A1]), "-O--"),
    "one that it had seen": (said(event("b", "amend"), event("c", "resolve", "b", A1), to=[A1]), "-R--"),
    "an amend that crossed a withdrawal": (said(event("a", "withdraw"), event("b", "amend")), "O---"),
    "words that were not given": (said(event("a", "reply", by=A1, not_given=True), to=[A1]), "-O--"),
    "an undone resolve": (said(RESOLVE, to=[A1])._replace(undone=frozenset("a")), "-O--"),
    "an unreadable event may be a reopen": (said(RESOLVE, to=[A1])._replace(unreadable=frozenset("z")), "-O--"),
    "a typed BLOCKER at home": (typed({HOME: copy()}), "OOOO"),
    "a typed remark is for its holders": (typed(dict.fromkeys([HOME, "a1"], copy(impact=Impact.MINOR))), "-O--"),
    "a branch's typed BLOCKER": (typed({"a1": copy()}), "-O--"),
    "an issue alone speaks to nobody else": (typed(dict.fromkeys([HOME, "main"], copy(form=Form.ISSUE))), "O---"),
    "a Status answers": (typed(everywhere(a1=copy(status=IssueStatus.BLOCKED))), "OAOO"),
    "settled by hand in a tree": (typed(everywhere(a1=copy(Progress.SETTLED))), "OROO"),
    "settled by hand at home": (typed({HOME: copy(Progress.SETTLED), "a1": copy()}), "RRRR"),
    "but not after an amend": (typed({HOME: copy(Progress.SETTLED)}, event("a", "amend", "")), "OOOO"),
    "ticked before injection": (typed({"a1": copy(Progress.TICKED)}), "-C--"),
    "a missing issue is open": (typed({"a1": copy(Progress.MISSING)}), "-O--"),
    "a person's entry is theirs to resolve": (typed({HOME: copy(owner=Owner.HUMAN)}, RESOLVE), "OAOO"),
}


@pytest.mark.parametrize(("feedback", "expected"), CASES.values(), ids=CASES)
def test_how_it_stands_in_each_tree(feedback, expected):
    assert in_each_tree(feedback) == expected


@pytest.mark.parametrize(
    ("feedback", "impact"),
    [
        (typed({HOME: copy(), "a1": copy(impact=Impact.MINOR)}), "BLOCKER"),
        (typed({HOME: copy(), "a1": copy(issue_impact=Impact.MINOR)}), "BLOCKER"),
        (typed({HOME: copy(impact=Impact.MINOR), "a1": copy()}), "BLOCKER"),
        (typed({HOME: copy(impact=Impact.MINOR), LEDGER: copy(), "a1": copy()}), "MINOR"),
        (typed(everywhere(), event("a", "amend", "", impact=Impact.MINOR)), "MINOR"),
    ],
)
def test_an_edit_can_only_raise_the_impact(feedback, impact):
    assert standing(feedback, A1).impact == impact


@pytest.mark.parametrize(
    ("feedback", "waiting"),
    [
        (said(to=[A1, A2]), ["a1", "a2"]),
        (said(event("a", "reply", by=A2), to=[A1, A2]), ["a1"]),
        (said(event("b", "reply", by=A2), RESOLVE, to=[A1, A2]), ["a2"]),
        (said(RESOLVE, to=[A1]), []),
    ],
)
def test_who_is_waited_for(feedback, waiting):
    assert [found.name for found in overall(feedback, TREES).waiting] == waiting


@pytest.mark.parametrize(
    ("feedback", "edits"),
    [
        (typed(everywhere()), Edits()),
        (typed(everywhere(), event("a", "withdraw", "")), Edits(status=IssueStatus.RESOLVED)),
        (typed({"a1": copy(Progress.UNPROCESSED)}, event("a", "withdraw", "")), Edits(tick=True)),
        (typed({"a1": copy(Progress.MISSING)}), Edits(restore_issue=True)),
        (typed({"a1": copy(Progress.SETTLED)}, event("a", "reopen", "")), Edits(status=IssueStatus.OPEN)),
        (typed(everywhere(), event("a", "amend", "", impact=Impact.MINOR)), Edits(impact=Impact.MINOR)),
    ],
)
def test_what_the_markdown_should_say(feedback, edits):
    assert repairs(feedback, standing(feedback, A1)) == edits


def test_a_slow_clock_does_not_change_the_order():
    first, second = event("a", "resolve", time=LATE), event("b", "reopen", "a", time=EARLY)
    assert in_order([second, first]) == (first, second)


def test_a_cycle_of_edited_files_loses_no_event():
    cycle = [event("a", "reopen", "b"), event("b", "resolve", "a")]
    assert in_order(cycle) == tuple(cycle)


@st.composite
def threads(draw):
    thread = []
    for name in "abcdefg"[: draw(st.integers(0, 7))]:
        seen = "".join(earlier.name for earlier in thread if draw(st.booleans()))
        kind = draw(st.sampled_from(["reply", "resolve", "reopen", "amend", "withdraw", "accept"]))
        by = draw(st.sampled_from([None, A1, A2]))
        thread.append(event(name, kind, seen, by, time=draw(st.sampled_from([EARLY, NOON, LATE]))))
    return thread


@given(threads(), st.randoms())
def test_the_order_in_which_events_arrive_changes_nothing(thread, random):
    shuffled = random.sample(thread, len(thread))
    assert in_each_tree(said(*shuffled, **BLOCKER)) == in_each_tree(said(*thread, **BLOCKER))


@given(threads())
def test_a_word_that_nobody_has_seen_leaves_it_open(thread):
    assert in_each_tree(said(*thread, event("z", "amend", time=EARLY), **BLOCKER)) == "OOOO"
