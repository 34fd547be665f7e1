"""say and share."""

import sys
from collections.abc import Sequence
from typing import Any

from feedback_hooks.actions import say as saying
from feedback_hooks.actions.say import SayResult
from feedback_hooks.channel.fields import Impact
from feedback_hooks.channel.identifiers import feedback_number
from feedback_hooks.commands.parser import ID_HELP, Parser, add_check, add_share
from feedback_hooks.commands.typed_text import read_piped_text, text_from_editor
from feedback_hooks.formats.diagnostics import FeedbackHooksError
from feedback_hooks.formats.textfile import EVENT_BYTES
from feedback_hooks.formats.wording import listed, one_line, printable, shorten
from feedback_hooks.ledger.places import Places, Scope
from feedback_hooks.output.phrases import age, delivery_lines, sharing_lines
from feedback_hooks.output.printing import Call, Outcome, as_json
from feedback_hooks.repo import inputs
from feedback_hooks.repo.roles import Role, current_role, refuse_in_prompt
from feedback_hooks.repo.trees import EVERY_TREE

_ONLY_HERE = "Only this work tree"
_EVERYWHERE = "Every work tree"


def define_say(parser: Parser) -> None:
    parser.add_argument("words", metavar="TEXT", nargs="*", help="what to say; - reads stdin; none opens git's editor")
    parser.add_argument("--impact", metavar="IMPACT", help="BLOCKER, MAJOR (the default), MINOR or QUESTION")
    parser.add_argument("--type", metavar="TYPE", help="bug, feature, concern (the default) or question")
    parser.add_argument("--expected", metavar="TEXT", help="what must be true for this to be settled")
    parser.add_argument("--action", metavar="TEXT", help="what the agent should do first")
    parser.add_argument("--at", metavar="FILE:LINE[-LINE]", action="append", help="quote these lines")
    parser.add_argument("--to", metavar="TREE", action="append", help="only this work tree or branch gets it; or all")
    add_check(parser)
    add_share(parser)
    parser.set_handler(run_say)


def run_say(call: Call, words: Sequence[str] = (), to: Sequence[str] = (), **flags: Any) -> Outcome:
    is_on_terminal = inputs.stdin_is_terminal() and sys.stderr.isatty()
    text = " ".join(words)
    if text == "-":
        refuse_in_prompt("stdin")
        text = read_piped_text(EVENT_BYTES)
    elif not words and inputs.stdin_is_terminal():
        text = text_from_editor()
    is_for_everyone = flags.get("impact", "").upper() == Impact.BLOCKER
    if text.strip() and is_on_terminal and not to and not is_for_everyone and current_role() is Role.PERSON:
        to = _ask_where(call)
    try:
        result = saying.say(text, to=to, root=call.repo_root, **flags)
    except FeedbackHooksError:
        if text and not words:  # It was typed in the editor, and is nowhere else.
            print(f"Your text:\n\n{printable(text)}\n", file=sys.stderr)
        raise
    return Outcome(lines=_report(result), data=as_json(result, "diagnostics"), diagnostics=result.diagnostics)


def _ask_where(call: Call) -> list[str]:
    places = Places(call.project, Scope.WORK_TREES)
    trees = {name: time for name, time in saying.last_seen(places).items() if name != places.here.name}
    if not trees:
        return []
    from feedback_hooks.commands.prompts import ask_choice  # questionary is slow to load.

    choices = {_ONLY_HERE: [], _EVERYWHERE: [EVERY_TREE]}
    for name, time in trees.items():
        choices[f"Only {printable(name)} (an agent was seen {age(time)})"] = [name]
    return choices[ask_choice("Agents work in other trees. Who should get this?", list(choices))]


def _report(result: SayResult) -> list[str]:
    lines = delivery_lines(f"{result.id} ({result.impact})", result.reaches, result.agents)
    if result.by_agent:
        lines = [
            f"{result.id} ({result.impact}) is marked as an agent's, since this is an agent's shell.",
            "No other work tree gets it. A person says it in a terminal of their own, or as a prompt, with no `!`.",
        ]
    if result.not_reached and not (result.by_agent or result.to):
        number = feedback_number(result.id)
        lines.append(
            f"It does not reach {listed(result.not_reached)}. If it should: feedback-hooks amend {number} --to TREE"
        )
    return lines + sharing_lines(result.id, result.only_this_clone, result.commit)


def define_share(parser: Parser) -> None:
    parser.add_argument("ids", metavar="ID", nargs="+", help=f"{ID_HELP}; or a range, such as 3-7")
    parser.set_handler(run_share)


def run_share(call: Call, ids: Sequence[str]) -> Outcome:
    result = saying.share(ids, root=call.repo_root)
    lines = [f"This tree has all that was said on {listed(result.ids, 'and')} already."]
    if result.events:
        lines = [
            f"Sharing {listed(result.ids, 'and')}. Whoever can read the repository will see this, but no evidence:"
        ]
        lines += [f"  {event.author} ({event.kind}): {shorten(one_line(event.text), 200)}" for event in result.events]
    if result.commit:
        lines.append(f"Commit it with: {result.commit}")
    return Outcome(lines=lines, data=as_json(result, "diagnostics"), diagnostics=result.diagnostics)
