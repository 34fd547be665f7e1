"""The pure rule that says whether a thread leaves its entry open."""

import pytest
from feedback_hooks.channel.threads.event import Event, Kind
from feedback_hooks.channel.threads.rules import State, in_order, verdict
from hypothesis import given
from hypothesis import strategies as st

from feedback_hooks.repo.roles import Role


def event(name, kind, after="", role=None, time="2026-01-01T00:00:00Z"):
    """Events have names of one letter, so `after` is a string of them."""
    if role is None:
        role = Role.AGENT if kind in ("reply", "resolve") else Role.PERSON
    return Event(name, "0000abcd", Kind(kind), "FEEDBACK-001", "Title", "", role, "", "main", time, after=tuple(after))


@pytest.mark.parametrize(
    ("thread", "state", "state_if_settled_by_hand"),
    [
        ([], State.OPEN, State.RESOLVED),
        ([("a", "reply")], State.OPEN, State.RESOLVED),
        ([("a", "resolve")], State.RESOLVED, State.RESOLVED),
        ([("a", "withdraw")], State.CLOSED, State.CLOSED),
        ([("a", "resolve"), ("b", "accept", "a")], State.CLOSED, State.CLOSED),
        ([("a", "amend")], State.OPEN, State.OPEN),
        ([("a", "resolve"), ("b", "reopen", "a")], State.OPEN, State.OPEN),
        ([("a", "accept"), ("b", "reopen", "a")], State.OPEN, State.OPEN),
        ([("a", "reopen"), ("b", "resolve", "a")], State.RESOLVED, State.RESOLVED),
        ([("a", "reopen"), ("b", "reply", "a"), ("c", "resolve", "b")], State.RESOLVED, State.RESOLVED),
        ([("a", "withdraw"), ("b", "resolve", "a")], State.CLOSED, State.CLOSED),
        ([("a", "amend"), ("b", "resolve")], State.OPEN, State.OPEN),
        ([("a", "amend"), ("b", "accept")], State.OPEN, State.OPEN),
        ([("a", "amend"), ("b", "amend"), ("c", "resolve", "a")], State.OPEN, State.OPEN),
        ([("a", "accept", "", Role.AGENT)], State.OPEN, State.RESOLVED),
        ([("a", "resolve"), ("b", "reopen", "a", Role.AGENT)], State.RESOLVED, State.RESOLVED),
    ],
)
def test_the_state(thread, state, state_if_settled_by_hand):
    ordered = in_order(event(*fields) for fields in thread)
    assert verdict(ordered, settled_by_hand=False).state is state
    assert verdict(ordered, settled_by_hand=True).state is state_if_settled_by_hand


def test_a_slow_clock_does_not_change_the_order():
    first = event("a", "resolve", time="2026-06-01T00:00:00Z")
    second = event("b", "reopen", "a", time="2020-01-01T00:00:00Z")
    assert in_order([second, first]) == (first, second)


def test_a_cycle_of_edited_files_loses_no_event():
    cycle = [event("a", "reopen", "b"), event("b", "resolve", "a")]
    assert in_order(cycle) == tuple(cycle)


@st.composite
def threads(draw):
    thread = []
    for name in "abcdefg"[: draw(st.integers(0, 7))]:
        seen = [earlier.name for earlier in thread if draw(st.booleans())]
        kind = draw(st.sampled_from(["reply", "resolve", "reopen", "amend", "withdraw", "accept"]))
        thread.append(event(name, kind, seen, time=f"2026-01-01T00:00:0{draw(st.integers(0, 9))}Z"))
    return thread


@given(threads(), st.randoms())
def test_the_order_in_which_events_arrive_changes_nothing(thread, random):
    shuffled = random.sample(thread, len(thread))
    assert verdict(in_order(shuffled), False) == verdict(in_order(thread), False)


@given(threads(), st.booleans())
def test_a_word_that_nobody_has_seen_leaves_it_open(thread, settled_by_hand):
    ordered = in_order([*thread, event("z", "amend", time="2020-01-01T00:00:00Z")])
    assert verdict(ordered, settled_by_hand).state is State.OPEN
