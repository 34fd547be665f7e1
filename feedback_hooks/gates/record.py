"""The plan's record of a gate: user_input.md and the kept log."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime, timezone
from typing import Any

from feedback_hooks.formats.markdown import Outline
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.formats.wording import one_line, without_controls
from feedback_hooks.gates.ledger import Ledger, digest
from feedback_hooks.gates.reading import Gate, read_log
from feedback_hooks.repo.sources import Source

_GROUPS = {"approach_feedback": "Approach", "prompt_feedback": "Prompt", "variants": "Variant"}


def answer_lines(gate: Gate) -> list[str]:
    data = gate.data or {}
    lines = list(_members({name: data[name] for name in sorted(data, key="thoughts".__eq__) if name != "done"}, ""))
    lines += _text("Comments in the file", "\n".join(gate.comments), "") if gate.comments else []
    return lines or ["- Done, with nothing to add."]


def unanswered_lines(file: TextFile) -> list[str]:
    return _text("The file as it stood", file.text, "") if file.text.strip() else []


def _members(data: dict[str, Any], indent: str) -> Iterator[str]:
    for name, value in data.items():
        label = name.replace("_", " ").capitalize()
        if name in _GROUPS:
            for item_name, item in value.items():
                inner = list(_members(item, indent + "  "))
                heading = f"{indent}- {_GROUPS[name]} {without_controls(one_line(item_name))}"
                yield heading if inner else f"{heading}: no changes"
                yield from inner
        elif isinstance(value, list):
            for item in value:
                yield from _text("Question", item["question"], indent)
                yield from _text("Answer", item["answer"].strip() or "(none given)", indent + "  ")
        elif not isinstance(value, str):
            yield f"{indent}- {label}: {'undecided' if value is None else str(value).lower()}"
        elif value.strip():
            yield from _text(label, value, indent)


def _text(label: str, text: str, indent: str) -> list[str]:
    """Several lines are quoted, so that none can pass for a heading or a field of the record."""
    lines = [without_controls(line) for line in text.strip("\r\n").splitlines()]
    if len(lines) == 1:
        return [f"{indent}- {label}: {lines[0]}"]
    return [f"{indent}- {label}:", *(f"{indent}  > {line}".rstrip() for line in lines)]


def record_files(source: Source, ledger: Ledger, key: str, outcome: str, lines: list[str]) -> list[TextFile]:
    """The files that put this on record, if they do not already. `key` tells one record from another."""
    files = []
    log = read_log(source, ledger.path) if ledger.log_path else None
    if log and log.text:
        kept = f"logs/{ledger.name.removesuffix('.yaml')}_logs_{digest(log.to_keep)[:8]}.md"
        files.append(TextFile(ledger.in_plan(kept), log.to_keep))
        lines = [*lines, f"- Log: {kept}"]
    record = source.text_file(ledger.in_plan("user_input.md"))
    marker = f"<!-- gate {key} -->"
    if not lines or marker in record.text:
        return []
    lead = [""] if record.text.strip() else ["# User input", ""]
    if block := Outline(record).open_block:
        lead.insert(0, block.closer)
    now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
    text = record.joined([*lead, f"## {now} {ledger.name}: {outcome}", marker, "", *lines])
    return [*files, record.edited([(len(record.lines), len(record.lines), text)])]
