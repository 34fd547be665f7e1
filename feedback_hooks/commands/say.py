"""say."""

import sys
from collections.abc import Sequence
from dataclasses import asdict

from feedback_hooks.api.say import other_trees_with_agents, say
from feedback_hooks.channel.fields import Impact
from feedback_hooks.commands.parser import Parser
from feedback_hooks.commands.typed_text import read_piped_text, text_from_editor
from feedback_hooks.conversation.say import SayResult
from feedback_hooks.formats.diagnostics import FeedbackHooksError, warning
from feedback_hooks.formats.textfile import EVENT_BYTES
from feedback_hooks.formats.wording import listed, printable
from feedback_hooks.output.ages import age
from feedback_hooks.output.printing import Call, Outcome
from feedback_hooks.overview.assessment import EVERY_TREE
from feedback_hooks.repo import inputs
from feedback_hooks.repo.roles import Role, current_role

_ONLY_HERE = "Only this work tree"
_EVERYWHERE = "Every work tree"


def define_say(parser: Parser) -> None:
    parser.add_argument("words", metavar="TEXT", nargs="*", help="what to say; - reads stdin; none opens git's editor")
    parser.add_argument("--impact", metavar="IMPACT", help="BLOCKER, MAJOR (the default), MINOR or QUESTION")
    parser.add_argument("--type", metavar="TYPE", help="bug, feature, concern (the default) or question")
    parser.add_argument("--expected", metavar="TEXT", help="what must be true for this to be settled")
    parser.add_argument("--action", metavar="TEXT", help="what the agent should do first")
    parser.add_argument("--at", metavar="FILE:LINE[-LINE]", action="append", help="quote these lines")
    parser.add_argument("--to", metavar="TREE", action="append", help="also deliver it to this work tree, or to all")
    parser.set_handler(run_say)


def run_say(
    call: Call,
    words: Sequence[str] = (),
    impact: str | None = None,
    type: str | None = None,
    expected: str | None = None,
    action: str | None = None,
    at: Sequence[str] = (),
    to: Sequence[str] = (),
) -> Outcome:
    is_on_terminal = inputs.stdin_is_terminal() and sys.stderr.isatty()
    text = " ".join(words)
    if text == "-":
        text = read_piped_text(EVENT_BYTES)
    elif not words and inputs.stdin_is_terminal():
        text = text_from_editor()
    is_for_everyone = (impact or "").upper() == Impact.BLOCKER
    if text.strip() and is_on_terminal and not to and not is_for_everyone and current_role() is Role.PERSON:
        to = _ask_where(call)
    try:
        result = say(
            text, impact=impact, type=type, expected=expected, action=action, at=at, to=to, root=call.repo_root
        )
    except FeedbackHooksError:
        if text and not words:  # It was typed in the editor, and is nowhere else.
            print(f"Your text:\n\n{printable(text)}\n", file=sys.stderr)
        raise
    data = {key: value for key, value in asdict(result).items() if key != "diagnostics"}
    diagnostics = list(result.diagnostics)
    if result.issue is None:
        hint = "Agents are given it all the same. Mend the above, then run `feedback-hooks inject`."
        diagnostics.append(warning("unprocessed", f"{result.id} is written, but has no issue in STATE.md yet", hint))
    return Outcome(lines=_report(result), data=data, diagnostics=diagnostics)


def _ask_where(call: Call) -> list[str]:
    trees = other_trees_with_agents(call.repo_root)
    if not trees:
        return []
    from feedback_hooks.commands.prompts import ask_choice  # questionary is slow to load.

    choices = {_ONLY_HERE: [], _EVERYWHERE: [EVERY_TREE]}
    for name, time in trees.items():
        choices[f"Also {printable(name)} (an agent was seen {age(time)})"] = [name]
    return choices[ask_choice("Agents work in other trees. Who should get this?", list(choices))]


def _report(result: SayResult) -> list[str]:
    lines = [f"{result.id} ({result.impact}) will reach {listed(result.reaches, 'and')}."]
    seen = [f"{name} {age(result.last_seen[name])}" for name in result.reaches if name in result.last_seen]
    unseen = [name for name in result.reaches if name not in result.last_seen]
    if seen:
        lines.append(f"Agents were last seen: {', '.join(seen)}.")
    if seen and unseen:
        lines.append(f"No agent has been seen in {listed(unseen)} yet.")
    elif unseen:
        lines.append("No agent has been seen there yet. One gets it when it starts.")
    if result.by_agent:
        lines.append("This is an agent's shell, so the entry is marked as an agent's, and stays in this work tree.")
    elif result.not_reached:
        how = "withdraw it and say it with `--to TREE` or `--to all`"
        lines.append(f"It does not reach {listed(result.not_reached)}. If it should, {how}.")
    if result.commit:
        lines.append(f"Commit it with: {result.commit}")
    return lines
