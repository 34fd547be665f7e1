"""Every command, the argument parser, and the flags that several commands share."""

import argparse
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple, NoReturn

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.output.printing import FORMATS, Outcome

ID_HELP = "3, FEEDBACK-003, ISSUE-004, TREE:3, a key, or a question's ID"

Handler = Callable[..., Outcome]

# Left to find the terminal's width, argparse would import shutil in every hook.
_FORMATTER = partial(argparse.RawDescriptionHelpFormatter, width=80)


class Parser(argparse.ArgumentParser):
    """A flag that is not given is left out of the result, so its default is the one in the handler's signature."""

    def __init__(self, **options: Any) -> None:
        super().__init__(argument_default=argparse.SUPPRESS, allow_abbrev=False, formatter_class=_FORMATTER, **options)
        common = self.add_argument_group("options of every command")
        common.add_argument("--repo-root", metavar="DIR", help="default: the nearest folder with .vibe or .git")
        common.add_argument(
            "--format", metavar="FORMAT", choices=FORMATS, help="text (the default), json, github or gitlab"
        )
        common.add_argument("--debug", action="store_true", help="show the traceback of a bug")

    def error(self, message: str) -> NoReturn:
        raise InvalidInputError(error("usage", message, f"See `{self.prog} --help`."))

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> tuple[argparse.Namespace, list[str]]:  # type: ignore[override]
        """As in git, words may follow the flags: `resolve 3 --evidence FILE "Done"`. argparse would refuse those."""
        options, left_over = super().parse_known_args(args, namespace)
        word_lists = [
            action.dest for action in self._actions if action.nargs in ("*", "+") and not action.option_strings
        ]
        if left_over and word_lists:
            parser = argparse.ArgumentParser(add_help=False, formatter_class=_FORMATTER)
            parser.add_argument("words", nargs="*")
            late, left_over = parser.parse_known_args(left_over)
            setattr(options, word_lists[-1], [*getattr(options, word_lists[-1], []), *late.words])
        return options, left_over

    def set_handler(self, handler: Handler) -> None:
        """The handler is called with the Call, and with each flag that was given as a keyword argument."""
        self.set_defaults(handler=handler)

    def add_command(self, name: str, summary: str) -> "Parser":
        """A command under this one, such as `open` under `gate`."""
        return self._commands.add_parser(name, help=summary, description=summary)

    @cached_property
    def _commands(self) -> "argparse._SubParsersAction[Parser]":
        return self.add_subparsers(title="commands", metavar="COMMAND", required=True)


def read_common_options(arguments: Sequence[str]) -> tuple[argparse.Namespace, list[str]]:
    """`--repo-root` and `--format`, unchecked and None if absent, and the other words."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, formatter_class=_FORMATTER)
    parser.add_argument("--repo-root", nargs="?")
    parser.add_argument("--format", nargs="?")
    return parser.parse_known_args(arguments)


def add_strict(parser: Parser) -> None:
    parser.add_argument("--strict", action="store_true", help="fail on warnings too")


def add_dry_run(parser: Parser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="say what would be done, and write nothing")


def add_check(parser: Parser) -> None:
    parser.add_argument("--check", metavar="COMMAND", help="a shell command that must pass before it can be resolved")


def add_share(parser: Parser) -> None:
    parser.add_argument("--share", action="store_true", help="also put it into git, for teammates and CI")


def add_base(parser: Parser) -> None:
    parser.add_argument("--base", metavar="REV", help="the branch that a pull request targets, such as origin/main")


def add_thresholds(parser: Parser) -> None:
    parser.add_argument(
        "--min-impact", metavar="IMPACT", help="ignore lesser entries: BLOCKER, MAJOR, MINOR or QUESTION"
    )
    parser.add_argument(
        "--fail-on",
        metavar="KINDS",
        action="extend",
        type=_split_list,
        help="also fail on any of stop,issues,gates,blockers",
    )


def _split_list(text: str) -> list[str]:
    return text.replace(",", " ").split()


EVERY_DAY = "every day"
PEOPLE = "more for people"
AGENTS = "for agents"
SET_UP = "set-up"
OTHER = "files, hooks and CI"
GROUPS = (PEOPLE, AGENTS, SET_UP, OTHER)


class Command(NamedTuple):
    """`module` is in this package. It has `define_NAME(parser)`, which adds the command's flags and its handler."""

    name: str
    group: str
    summary: str
    module: str
    # A client takes any other exit code for a verdict on the agent, so not even a usage error may fail the command.
    never_fails: bool = False
    # Run by git or by a client, many times a day. It says nothing that it was not asked.
    is_hook: bool = False


COMMANDS = (
    Command("setup", EVERY_DAY, "set up this repository and its agents' clients, once", "setup"),
    Command("say", EVERY_DAY, "say something to the agents", "say"),
    Command("rule", EVERY_DAY, "make a rule, and have it enforced", "rules"),
    Command("review", EVERY_DAY, "comment on an agent's diff", "review"),
    Command("status", EVERY_DAY, "see what the agents are doing, and what is open", "views"),
    Command("inbox", EVERY_DAY, "see what awaits you, each with the command to type", "views"),
    Command("accept", EVERY_DAY, "close entries that are done", "threads"),
    #
    Command("show", PEOPLE, "show an entry, who was given it, and its thread", "views"),
    Command("reopen", PEOPLE, "open an entry again, and say why", "threads"),
    Command("amend", PEOPLE, "add to an entry, or change its impact or whom it is for", "threads"),
    Command("withdraw", PEOPLE, "take an entry back", "threads"),
    Command("rules", PEOPLE, "list the rules in force, and where each is broken", "rules"),
    Command("allow", PEOPLE, "lift a rule for one work tree", "threads"),
    Command("share", PEOPLE, "put threads into git, for teammates and CI", "say"),
    Command("add", PEOPLE, "append an entry to FEEDBACK.md; asks for what is missing", "add"),
    Command("answer", PEOPLE, "answer a gate, in any work tree", "answer"),
    #
    Command("brief", AGENTS, "print what an agent must know now", "agent_hook"),
    Command("reply", AGENTS, "answer an entry, or (as a person) an agent's question", "threads"),
    Command("resolve", AGENTS, "say that an entry is done, with evidence", "threads"),
    Command("ask", AGENTS, "ask a person a question, and go on working", "ask"),
    Command("next", AGENTS, "say who acts next; fail while feedback is unprocessed", "next_step"),
    Command("gate", AGENTS, "ask a person to fill in a form: a review, a test or a choice", "gate"),
    Command("coach", AGENTS, "work with a reviewing agent's reports", "coach"),
    #
    Command("init", SET_UP, "create FEEDBACK.md and STATE.md", "channel"),
    Command("install", SET_UP, "install the plain git hooks", "installing"),
    Command("uninstall", SET_UP, "remove the git hooks, and restore those that were there", "installing"),
    Command("doctor", SET_UP, "say whether each hook will fire, and how to mend it", "installing"),
    #
    Command("validate", OTHER, "check the feedback, gates and coach reports", "validate"),
    Command("inject", OTHER, "turn new entries into issues in STATE.md", "channel"),
    Command("ack", OTHER, "move processed entries to HISTORY.md", "channel"),
    Command("fix", OTHER, "mend merges, IDs and bare checkboxes; put back what was lost", "fix"),
    Command("ci", OTHER, "run the checks of a CI job: validate, the guard and next", "ci"),
    Command("hook", OTHER, "run a hook, as git or a hook runner does", "hook", is_hook=True),
    Command("agent-hook", OTHER, "answer an agent client's hook", "agent_hook", never_fails=True, is_hook=True),
    Command("agent-wait", OTHER, "wake an idle Claude Code", "agent_hook", never_fails=True, is_hook=True),
    Command("schema", OTHER, "the JSON Schemas, for editors and other validators", "schema"),
    Command("feedback", OTHER, "agentctl's spelling of validate, inject and ack", "agentctl"),
)
COMMANDS_BY_NAME = {command.name: command for command in COMMANDS}
