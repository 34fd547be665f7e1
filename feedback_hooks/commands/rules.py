"""rule and rules."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from feedback_hooks.actions.rule import rule
from feedback_hooks.commands.parser import Parser, add_share
from feedback_hooks.formats.wording import counted, listed, one_line, shorten
from feedback_hooks.ledger.events import parse_time
from feedback_hooks.output.phrases import delivery_lines, sharing_lines
from feedback_hooks.output.printing import Call, Outcome, as_json
from feedback_hooks.reports.presence import NO_CLIENT

if TYPE_CHECKING:
    from feedback_hooks.reports.rules import RuleStatus


def define_rule(parser: Parser) -> None:
    parser.add_argument("words", metavar="TEXT", nargs="*", help="the rule, in your words")
    for flag, value, meaning in (
        ("--protect", "PATTERN", "files that must not change, as in .gitignore"),
        ("--forbid-command", "WORDS", "no command may begin with these words"),
        ("--forbid-text", "TEXT", "no change may add this text"),
        ("--paths", "PATTERN", "where --forbid-text holds; alone, the files with which an agent gets the rule"),
        ("--to", "TREE", "only for this work tree or branch"),
    ):
        parser.add_argument(flag, metavar=value, action="append", help=meaning)
    parser.add_argument("--until", metavar="WHEN", help="a duration, such as 7d, or a date; default: until withdrawn")
    add_share(parser)
    parser.set_handler(run_rule)


def run_rule(
    call: Call, words: Sequence[str] = (), until: str | None = None, share: bool = False, **lists: list[str]
) -> Outcome:
    result = rule(" ".join(words), until=until, share=share, root=call.repo_root, **lists)
    lines = [f"{result.id} is a rule {_scope(result.to, result.until)}."]
    lines += [f"{pattern} matches {counted(number, 'file')}." for pattern, number in result.matches.items()]
    unserved = [agent for agent in result.agents if agent.state == NO_CLIENT]
    lines += delivery_lines("", [agent.tree for agent in unserved], unserved)[1:]
    if result.shared and (lists.get("protect") or lists.get("forbid_text")):
        lines.append("Once it is merged, CI fails each pull request that breaks it, a person's too.")
    lines += sharing_lines(result.id, result.only_this_clone, result.commit)
    return Outcome(lines=lines, data=as_json(result, "diagnostics"), diagnostics=result.diagnostics)


def _scope(to: Sequence[str], until: str | None) -> str:
    scope = f"for {listed([name for name in to if name != 'all'] or ['every agent'], 'and')}"
    end = parse_time(until or "")
    if end:
        return f"{scope}, until {end.astimezone():%Y-%m-%d %H:%M}"
    return scope


def define_rules(parser: Parser) -> None:
    parser.set_handler(run_rules)


def run_rules(call: Call) -> Outcome:
    from feedback_hooks.reports.rules import rules  # `rule` needs none of what looks at a tree.

    rows = rules(call.repo_root)
    lines = [line for row in rows for line in _lines_of(row, sum(other.id == row.id for other in rows) > 1)]
    return Outcome(lines=lines or ["No rule is in force."], data={"rules": as_json(rows)})


def _lines_of(row: "RuleStatus", needs_key: bool) -> Iterator[str]:
    label = row.id
    if needs_key:
        label += f" {row.key}"
    yield f"{label}, {_scope(row.to, row.until)}: {shorten(one_line(row.text), 200)}"
    details = {
        "protects": row.protect,
        "forbids the command": row.forbid_command,
        "forbids the text": row.forbid_text,
        "only in": row.paths,
        "lifted for": row.allowed_in,
        "BROKEN in": row.broken_in,
    }
    yield from (f"  {name} {one_line(', '.join(values))}" for name, values in details.items() if values)
