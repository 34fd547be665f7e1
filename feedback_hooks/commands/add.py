"""add."""

from feedback_hooks.actions.add import add_entry, field_problems
from feedback_hooks.channel.entry_rules import SCHEMA
from feedback_hooks.channel.fields import CHOICE_FIELDS
from feedback_hooks.channel.files import FEEDBACK, channel_path
from feedback_hooks.commands.parser import Parser
from feedback_hooks.commands.typed_text import read_piped_text
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.schema import load_schema
from feedback_hooks.formats.textfile import MARKDOWN_BYTES
from feedback_hooks.formats.wording import listed
from feedback_hooks.output.printing import Call, Outcome, show_diagnostics
from feedback_hooks.repo import inputs

_FLAG_OF_REQUIRED_FIELD = {
    "title": "TITLE",
    "impact": "--impact",
    "type": "--type",
    "description": "--description",
    "expected": "--expected",
    "proposed_action": "--action",
}


def define_add(parser: Parser) -> None:
    parser.add_argument("title", metavar="TITLE", nargs="?", help="a few words")
    parser.add_argument("--impact", metavar="IMPACT", help="BLOCKER, MAJOR, MINOR or QUESTION")
    parser.add_argument("--type", metavar="TYPE", help="bug, feature, concern or question")
    parser.add_argument("--description", metavar="TEXT", help="what you saw, or what you want; - reads stdin")
    parser.add_argument("--expected", metavar="TEXT", help="what must be true for this to be settled")
    parser.add_argument("--action", metavar="TEXT", dest="proposed_action", help="what the agent should do first")
    parser.add_argument("--owner", metavar="OWNER", help="agent (the default) or human")
    parser.set_handler(run_add)


def run_add(call: Call, owner: str | None = None, **values: str) -> Outcome:
    path = channel_path(call.project, FEEDBACK)
    missing = [flag for key, flag in _FLAG_OF_REQUIRED_FIELD.items() if key not in values]
    if inputs.stdin_is_terminal():
        if missing:
            values = _completed_by_asking(values, owner)
    elif missing:
        message = f"{listed(missing, 'and')} must be given"
        hint = 'On a terminal, `add` asks for what is missing. For a quick remark, run `feedback-hooks say "TEXT"`.'
        raise InvalidInputError(error("usage", message, hint))
    elif values["description"] == "-":
        values["description"] = read_piped_text(MARKDOWN_BYTES).strip() or "-"

    new_id = add_entry(call.repo_root, action=values.pop("proposed_action"), owner=owner, **values)
    return Outcome(lines=[f"Added {new_id} to {path}."], data={"id": new_id, "path": path})


def _completed_by_asking(given: dict[str, str], owner: str | None) -> dict[str, str]:
    """A mistyped flag must not cost what is about to be typed, so it is asked for again, or refused first."""
    if owner and field_problems("owner", owner):
        raise InvalidInputError(*field_problems("owner", owner))
    values = dict(given)
    for key in _FLAG_OF_REQUIRED_FIELD:
        while key not in values or field_problems(key, values[key]):
            if key in values:
                show_diagnostics(field_problems(key, values[key]))
            values[key] = _ask_for(key)
    return values


def _ask_for(key: str) -> str:
    from feedback_hooks.commands.prompts import ask_line, ask_paragraphs  # questionary is slow to load.

    rules = load_schema(SCHEMA)["properties"][key]
    if key in CHOICE_FIELDS:
        return ask_line(f"{rules['title']} ({listed(rules['enum'])})")
    if key == "title":
        return ask_line("Title (a few words)")
    return ask_paragraphs(f"{rules['title']}. {rules['description'].removesuffix('.')}")
