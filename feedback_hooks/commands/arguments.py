"""Every command and flag. An option that is not given is left to the default in its command's function."""

from __future__ import annotations

import argparse
from typing import Any, NoReturn

from feedback_hooks import __version__
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.gates.kinds import KINDS
from feedback_hooks.output.outcome import FORMATS, Call

_EXIT_CODES = "Exit codes: 0 all clear, 1 something awaits, 2 invalid input, 3 the environment or a bug."


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(argument_default=argparse.SUPPRESS, allow_abbrev=False, **options)
        self._commands: Any = None
        common = self.add_argument_group("options of every command")
        common.add_argument("--repo-root", metavar="DIR", help="default: the nearest folder with .vibe or .git")
        common.add_argument("--format", choices=FORMATS, help="default: text")
        common.add_argument("--debug", action="store_true", help="show the traceback of a bug")

    def error(self, message: str) -> NoReturn:
        raise InvalidInputError(error("usage", message, f"See `{self.prog} --help`."))

    def command(self, name: str, summary: str, handler: str = "") -> Parser:
        self._commands = self._commands or self.add_subparsers(title="commands", metavar="COMMAND", required=True)
        parser: Parser = self._commands.add_parser(name, help=summary, description=summary)
        parser.set_defaults(handler=handler)
        return parser

    def switch(self, flag: str, summary: str) -> Parser:
        self.add_argument(flag, action="store_true", help=summary)
        return self

    def option(self, flag: str, metavar: str, summary: str, **options: Any) -> Parser:
        self.add_argument(flag, metavar=metavar, help=summary, **options)
        return self

    def strict(self) -> Parser:
        return self.switch("--strict", "fail on warnings too")

    def dry_run(self) -> Parser:
        return self.switch("--dry-run", "say what would be done, and write nothing")

    def thresholds(self) -> Parser:
        self.option("--min-impact", "IMPACT", "ignore lesser entries: BLOCKER, MAJOR, MINOR or QUESTION")
        kinds = "also fail on any of stop,issues,gates"
        return self.option(
            "--fail-on", "KINDS", kinds, action="extend", type=lambda text: text.replace(",", " ").split()
        )


def build_parser() -> Parser:
    top = Parser(prog="feedback-hooks", description="Carry people's feedback to coding agents.", epilog=_EXIT_CODES)
    top.add_argument("--version", action="version", version=f"feedback-hooks {__version__}")
    _add_channel_commands(top)
    _add_hook_commands(top)
    _add_gate_commands(top.command("gate", "ask a person a question in a YAML file"))
    _add_coach_commands(top.command("coach", "work with a reviewing agent's reports"))
    _add_team_commands(top)
    _add_schema_commands(top.command("schema", "the JSON Schemas, for editors and other validators"))
    return top


def _add_channel_commands(top: Parser) -> None:
    top.command("init", "create FEEDBACK.md and STATE.md", "channel:run_init")
    add = top.command("add", "append an entry to FEEDBACK.md; asks for what is missing", "channel:run_add")
    add.option("title", "TITLE", "a few words", nargs="?")
    add.option("--impact", "IMPACT", "BLOCKER, MAJOR, MINOR or QUESTION")
    add.option("--type", "TYPE", "bug, feature, concern or question")
    add.option("--description", "TEXT", "what you saw, or what you want")
    add.option("--expected", "TEXT", "what must be true for this to be settled")
    add.option("--action", "TEXT", "what the agent should do first", dest="proposed_action")
    add.option("--owner", "OWNER", "agent (the default) or human")
    validate = top.command("validate", "check the feedback, gates and coach reports", "checking:run_validate").strict()
    validate.option("paths", "PATH", "default: all that can be found", nargs="*")
    agentctl = top.command("feedback", "agentctl's spelling of validate, inject and ack")
    agentctl.command("validate", "check FEEDBACK.md and STATE.md", "checking:run_validate_channel").strict()
    for parent in (top, agentctl):
        parent.command("inject", "turn new entries into issues in STATE.md", "channel:run_inject").dry_run()
        parent.command("ack", "move processed entries to HISTORY.md", "channel:run_ack").dry_run()
    step = top.command("next", "say who acts next; fail while feedback is unprocessed", "checking:run_next")
    step.thresholds().option("--rev", "REV", "judge this commit, not the work tree")


def _add_hook_commands(top: Parser) -> None:
    top.command("install", "install the plain git hooks", "installing:run_install")
    top.command("uninstall", "remove them, and restore the hooks that were there", "installing:run_uninstall")
    top.command("doctor", "say whether each hook will fire, and how to mend it", "installing:run_doctor")
    hook = top.command("hook", "run a hook, as git or a hook runner does", "hook:run_hook").strict().thresholds()
    hook.option("name", "NAME", "a git hook such as pre-commit, or a hook id such as check-feedback")
    hook.option("git_arguments", "ARG", "what git passes to the hook", nargs="*")
    top.command("ci", "validate, then next; annotates on GitHub Actions", "checking:run_ci").strict().thresholds()


def _add_gate_commands(gate: Parser) -> None:
    opening = gate.command("open", "write a gate, notify the person, and print its path", "gate:run_open")
    waiting = gate.command("wait", "wait until a gate is answered", "gate:run_wait")
    reading = gate.command("read", "print a gate's answer, and change nothing", "gate:run_read")
    closing = gate.command("close", "record a gate's answer, and delete its files", "gate:run_close")
    asking = gate.command("ask", "open, wait and close in one", "gate:run_ask")
    gate.command("list", "list the gates in the plan's folder", "gate:run_list")
    for parser in (waiting, reading, closing):
        parser.option("path", "PATH", "the gate's file; its bare name will do")
    for parser in (opening, asking):
        parser.option("gate_type", "TYPE", ", ".join(KINDS))
        parser.option("--id", "ID", "the prompt: 3, or 3_A for a variant", dest="gate_id")
        parser.option(
            "--item", "NAME", "an approach, prompt or variant; may be repeated", action="append", dest="items"
        )
        parser.option("--question", "TEXT", "may be repeated", action="append", dest="questions")
        parser.option("--from", "FILE", "the gate's fields as JSON; - for stdin", dest="fields_file")
        parser.switch("--replace", "if the gate is open already, record its text and start afresh")
    for parser in (waiting, asking):
        parser.option("--timeout", "TIME", "such as 90s or 30m; default: BLOCKING_GATE_TIMEOUT_MS, else 12h")
    for parser in (closing, asking):
        parser.option("--context", "TEXT", "the review_context of an audit's or a review's record")
        parser.switch("--changes-suggested", "record that the audit or the review suggested changes")


def _add_coach_commands(coach: Parser) -> None:
    text = coach.command("text", "print what the working agent must mend", "coach:run_text")
    text.switch("--full", "lift the caps, and add the rest of the report")
    stall = coach.command("stall", "fail if the last turns got the same feedback", "coach:run_stall")
    stall.option("paths", "PATH", "a folder of reports, or the reports", nargs="+")
    importing = coach.command("import", "add a report to FEEDBACK.md, once", "coach:run_import")
    for parser in (text, importing):
        parser.option("path", "REPORT", "a coach_turn_N.json")
    for parser in (stall, importing):
        parser.option("--turns", "N", "how many turns make a stall; default: 3", type=int)


def _add_team_commands(top: Parser) -> None:
    top.command("status", "show what became of each entry", "status:run_status").switch("--all", "hide no old entry")
    fix = top.command("fix", "mend missing and repeated IDs, and merge conflicts", "fix:run_fix").dry_run()
    fix.option("--keep", "SIDE", "whose numbers stay: ours (HEAD) or theirs", choices=("ours", "theirs"))
    brief = top.command("brief", "print what an agent must know now", "status:run_brief")
    brief.option("--max-chars", "N", "default: 8000", type=int)
    # cli.main runs this one itself, since not even a usage error may fail it.
    agent = top.command("agent-hook", "the adapter for Claude Code's hooks; always exits 0")
    agent.option("--max-chars", "N", "default: 8000")


def _add_schema_commands(schema: Parser) -> None:
    schema.command("list", "name the schemas", "schema:run_list")
    schema.command("show", "print one schema", "schema:run_show").option("name", "NAME", "see `schema list`")
    export = schema.command("export", "write the schemas to a folder", "schema:run_export")
    export.option("folder", "DIR", "created if need be").option("names", "NAME", "default: all", nargs="*")


def parse(call: Call, arguments: list[str]) -> tuple[str, dict[str, Any]]:
    """The command's handler, as module:function, and its keyword arguments."""
    options = vars(build_parser().parse_args(arguments))
    for name in ("repo_root", "format", "debug"):
        setattr(call, name, options.pop(name, getattr(call, name)))
    return options.pop("handler"), options
