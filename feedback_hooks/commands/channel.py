"""init, add, inject and ack."""

from __future__ import annotations

import sys

from feedback_hooks.api.channel import ack, init, inject
from feedback_hooks.channel import add
from feedback_hooks.channel.entry_rules import SCHEMA
from feedback_hooks.channel.fields import CHOICE_FIELDS
from feedback_hooks.channel.files import channel_paths
from feedback_hooks.channel.inject import InjectResult
from feedback_hooks.channel.new_entry import clean_values
from feedback_hooks.commands.parser import Parser, add_dry_run
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.schema import load_schema, violations
from feedback_hooks.formats.wording import listed, shorten
from feedback_hooks.output.outcome import CLEAR, INVALID, Call, Outcome
from feedback_hooks.output.printing import tell

_FLAGS = {
    "title": "TITLE",
    "impact": "--impact",
    "type": "--type",
    "description": "--description",
    "expected": "--expected",
    "proposed_action": "--action",
}
_DELIVERIES_LISTED = 20


def define_init(parser: Parser) -> None:
    parser.set_handler(run_init)


def run_init(call: Call) -> Outcome:
    created = init(call.repo_root)
    lines = [f"Created {path}." for path in created] or ["Nothing to create: the files are there."]
    return Outcome(
        lines=[*lines, "Write an entry with `feedback-hooks add`, then commit it."], data={"created": created}
    )


def define_add(parser: Parser) -> None:
    parser.add_argument("title", metavar="TITLE", nargs="?", help="a few words")
    parser.add_argument("--impact", metavar="IMPACT", help="BLOCKER, MAJOR, MINOR or QUESTION")
    parser.add_argument("--type", metavar="TYPE", help="bug, feature, concern or question")
    parser.add_argument("--description", metavar="TEXT", help="what you saw, or what you want")
    parser.add_argument("--expected", metavar="TEXT", help="what must be true for this to be settled")
    parser.add_argument("--action", metavar="TEXT", dest="proposed_action", help="what the agent should do first")
    parser.add_argument("--owner", metavar="OWNER", help="agent (the default) or human")
    parser.set_handler(run_add)


def run_add(call: Call, **values: str) -> Outcome:
    missing = [key for key in _FLAGS if key not in values]
    if missing and not sys.stdin.isatty():
        message = f"{listed((_FLAGS[key] for key in missing), 'and')} must be given"
        raise InvalidInputError(error("usage", message, "On a terminal, `add` asks for what is missing."))
    if missing:  # A slip in a flag must not cost what is about to be typed.
        missing = [key for key in _FLAGS if key in missing or _complaint(key, values[key])]
    values |= {key: _ask(key) for key in missing}
    new_id, path = add.add(call.project, values), channel_paths(call.project)[0]
    return Outcome(lines=[f"Added {new_id} to {path}."], data={"id": new_id, "path": path})


def _complaint(key: str, text: str) -> str:
    found = violations(SCHEMA, clean_values({key: text}))
    return next((f"{each.message}. {each.hint}" for each in found if each.path == (key,)), "")


def _ask(key: str) -> str:
    rules = load_schema(SCHEMA)["properties"][key]
    advice = listed(rules["enum"]) if key in CHOICE_FIELDS else rules["description"].rstrip(".")
    is_long = key != "title" and key not in CHOICE_FIELDS
    while True:
        tell(f"{rules['title']}: {advice}{'. End with an empty line' if is_long else ''}.")
        text = sys.stdin.readline()
        if not text:
            raise InvalidInputError(error("usage", "the input ended, so nothing was added"))
        while is_long and text.strip() and (line := sys.stdin.readline()).strip():
            text += line
        if not (complaint := _complaint(key, text)):
            return text
        tell(complaint)


def define_inject(parser: Parser) -> None:
    add_dry_run(parser)
    parser.set_handler(run_inject)


def run_inject(call: Call, dry_run: bool = False) -> Outcome:
    outcome = injection_outcome(inject(call.repo_root, dry_run=dry_run), dry_run)
    if outcome.lines:
        return outcome
    if outcome.code == CLEAR:
        return outcome._replace(lines=["Nothing to inject."])
    return outcome._replace(lines=["Nothing was injected."])


def injection_outcome(result: InjectResult, dry_run: bool = False) -> Outcome:
    verb = "Would inject" if dry_run else "Injected"
    shown = result.injected if dry_run else result.injected[:_DELIVERIES_LISTED]
    lines = [
        f"{verb} {each.feedback_id} as {each.issue_id} ({each.impact}): {shorten(each.title, 80)}" for each in shown
    ]
    if len(result.injected) > len(shown):
        lines.append(f"... and {len(result.injected) - len(shown)} more")
    data = {"injected": [vars(each) for each in result.injected], "files": result.files, "dry_run": dry_run}
    return Outcome(CLEAR if result.ok else INVALID, lines, data, result.diagnostics)


def define_ack(parser: Parser) -> None:
    add_dry_run(parser)
    parser.set_handler(run_ack)


def run_ack(call: Call, dry_run: bool = False) -> Outcome:
    result = ack(call.repo_root, dry_run=dry_run)
    summary = f"{'Would archive' if dry_run else 'Archived'} {len(result.archived)} feedback entries to HISTORY.md."
    nothing = "Nothing to archive." if result.ok else "Nothing was archived."
    data = {"archived": [vars(each) for each in result.archived], "files": result.files, "dry_run": dry_run}
    return Outcome(CLEAR if result.ok else INVALID, [summary if result.archived else nothing], data, result.diagnostics)
