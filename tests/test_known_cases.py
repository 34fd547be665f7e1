"""The tables in tests/data."""

import json
from pathlib import Path

import pytest
from support import FEEDBACK, GATES, HISTORY, STATE, STATE_TEXT, words

DATA = Path(__file__).parent / "data"
CHANNEL_CASES = json.loads((DATA / "channel.json").read_bytes())
GATE_CASES = json.loads((DATA / "gates.json").read_bytes())


def for_cases(cases, having="name"):
    """Run a test for each case that has the key `having`."""
    chosen = [case for case in cases if having in case]
    return pytest.mark.parametrize("case", chosen, ids=[case["name"] for case in chosen])


def encoded(file):
    return file["text"].encode(file.get("encoding", "utf-8"))


def write_channel(folder, case):
    folder.write(STATE, STATE_TEXT)
    for name, file in case["files"].items():
        folder.write(f".vibe/{name}", encoded(file))


def expected_problems(case):
    return [(code, line) for code, line in case["diagnostics"]]


def assert_validate_agrees(folder, case):
    if case["valid"]:
        folder.ok("validate")
    else:
        assert folder.run("validate").code == 2


def assert_has_words(text, phrases):
    assert words(" ".join(phrases).lower()) <= words(text.lower())


@for_cases(CHANNEL_CASES)
def test_validate(folder, case):
    write_channel(folder, case)
    assert folder.problems() == expected_problems(case)
    assert_validate_agrees(folder, case)


@for_cases(CHANNEL_CASES, having="next")
def test_next(folder, case):
    write_channel(folder, case)
    assert folder.run("next").code == case["next"]


@for_cases(CHANNEL_CASES)
def test_inject(folder, case):
    write_channel(folder, case)
    before = folder.snapshot()
    deliveries = {delivery["feedback_id"]: delivery for delivery in folder.data("inject")["injected"]}
    assert deliveries.keys() == case["inject"].keys()
    if not deliveries:
        assert folder.snapshot() == before
    for feedback_id, expected in case["inject"].items():
        assert deliveries[feedback_id]["impact"] == expected["impact"]
        if "issue" in expected:
            assert deliveries[feedback_id]["issue_id"] == expected["issue"]
        assert_has_words(folder.read(STATE), expected["says"])


@for_cases(CHANNEL_CASES, having="after_ack")
def test_ack(folder, case):
    write_channel(folder, case)
    folder.run("inject")
    folder.ok("ack")
    assert folder.read(FEEDBACK).lstrip("\ufeff").split() == case["after_ack"].split()
    for phrases in case["archive"].values():
        assert_has_words(folder.read(HISTORY), phrases)


@for_cases(GATE_CASES)
def test_gate(folder, case):
    path = folder.write(f"{GATES}/{case['file']}", encoded(case))
    code, result = folder.json("gate", "read", path)
    assert [(found["code"], found["line"]) for found in result["diagnostics"]] == expected_problems(case)
    for diagnostic in result["diagnostics"]:
        assert diagnostic["hint"]
    if not case["valid"]:
        assert code == 2
    elif result["data"]["done"]:
        assert code == 0
    else:
        assert code == 1
    if "data" in case:
        assert result["data"] == case["data"]
    assert_validate_agrees(folder, case)
