"""The argument parser, and the flags that several commands share."""

import argparse
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NoReturn

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.output.outcome import FORMATS, Outcome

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
