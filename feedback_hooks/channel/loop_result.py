"""agentctl's LOOP_RESULT.json, whose dispatcher halts unless it holds the hash of STATE.md."""

from __future__ import annotations

from hashlib import sha256

from feedback_hooks.channel.identifiers import with_plain_newlines
from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.json_file import JsonFile, Span, parse_json
from feedback_hooks.formats.textfile import TextFile

_HASH = "state_sha256"
_ACKNOWLEDGED = "triage_acknowledged_for_state"


def state_hash(state: TextFile) -> str:
    text = (state.data or b"").decode("utf-8", "replace")
    return sha256(with_plain_newlines(text).encode()).hexdigest()


def matching_result(loop_result: TextFile, state: TextFile) -> JsonFile | None:
    """LOOP_RESULT.json, parsed, if it describes this STATE.md."""
    try:
        result = parse_json(loop_result)
    except InvalidInputError:
        return None
    if isinstance(result.value, dict) and result.value.get(_HASH) == state_hash(state):
        return result
    return None


def for_new_state(result: JsonFile, new_state: TextFile, needs_triage: bool) -> TextFile:
    """LOOP_RESULT.json as it must be for `new_state`. Every other byte stays."""
    members = result.members()
    edits = [(members[_HASH].value_start, members[_HASH].end, f'"{state_hash(new_state)}"')]
    if needs_triage and result.value.get("result") == "resolved":
        edits.append((members["result"].value_start, members["result"].end, '"feedback_injected"'))
    if needs_triage and _ACKNOWLEDGED in members:
        edits.append(_removal(list(members.values()), members[_ACKNOWLEDGED]))
    text = result.file.text
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return result.file.with_text(text)


def _removal(members: list[Span], member: Span) -> tuple[int, int, str]:
    """An edit that removes one of several members, with the comma before it or else the one after it."""
    index = members.index(member)
    if index == 0:
        return member.start, members[1].start, ""
    return members[index - 1].end, member.end, ""
