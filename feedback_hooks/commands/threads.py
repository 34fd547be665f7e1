"""reply, resolve, reopen, amend, allow, withdraw and accept."""

import sys
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from feedback_hooks.actions.checking import CHECK_FAILED
from feedback_hooks.actions.excerpts import read_end
from feedback_hooks.actions.respond import (
    NOT_GIVEN,
    ThreadResult,
    accept,
    accept_resolved,
    allow,
    amend,
    reopen,
    reply,
    resolve,
    withdraw,
)
from feedback_hooks.commands.parser import ID_HELP, Parser, add_check
from feedback_hooks.commands.typed_text import read_piped_text
from feedback_hooks.formats.diagnostics import AWAITS, CLEAR, InvalidInputError, error
from feedback_hooks.formats.textfile import EVENT_BYTES
from feedback_hooks.formats.wording import listed, shorten
from feedback_hooks.ledger.events import Kind, is_question_key
from feedback_hooks.ledger.lookup import looks_like_id
from feedback_hooks.output.phrases import delivery_lines
from feedback_hooks.output.printing import Call, Outcome, as_json
from feedback_hooks.repo.roles import Role, current_role, refuse_in_prompt

_STDIN = "-"


def _add_id(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help=ID_HELP)


def _add_ids(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help=f"{ID_HELP}; more IDs and ranges, such as 3-7, may follow")


def _add_text(parser: Parser, meaning: str) -> None:
    parser.add_argument("words", metavar="TEXT", nargs="*", help=f"{meaning}; - reads stdin")


def _ids_and_words(first_id: str, words: Sequence[str], needs_text: bool) -> tuple[list[str], Sequence[str]]:
    """The leading words that look like IDs are IDs, but a text that is required is always the last word."""
    candidates = words
    if needs_text:
        candidates = words[:-1]
    more_ids = list(takewhile(looks_like_id, candidates))
    return [first_id, *more_ids], words[len(more_ids) :]


def define_reply(parser: Parser) -> None:
    _add_ids(parser)
    _add_text(parser, "the answer or remark")
    parser.set_handler(run_reply)


def run_reply(call: Call, id: str, words: Sequence[str] = ()) -> Outcome:
    ids, words = _ids_and_words(id, words, needs_text=True)
    result = reply(ids, _text(words), root=call.repo_root)
    if is_question_key(result.id) and current_role() is Role.PERSON:
        return _outcome(result, "Answered")
    return _outcome(result, "Replied to")


def define_resolve(parser: Parser) -> None:
    _add_ids(parser)
    _add_text(parser, "what was done")
    parser.add_argument(
        "--evidence", metavar="FILE", help="output that shows it is done, such as a test run; - is stdin"
    )
    parser.set_handler(run_resolve)


def run_resolve(call: Call, id: str, words: Sequence[str] = (), evidence: str | None = None) -> Outcome:
    ids, words = _ids_and_words(id, words, needs_text=True)
    if evidence == _STDIN and list(words) == [_STDIN]:
        hint = "Give the text as an argument, or the evidence as a file."
        raise InvalidInputError(error("usage", "stdin cannot be both the text and the evidence", hint))
    result = resolve(ids, _text(words), evidence=_evidence(evidence), root=call.repo_root)
    if result.event and result.event.kind == Kind.REPLY:
        return _outcome(result, "Not resolved, but replied to")
    return _outcome(result, "Resolved")


def define_reopen(parser: Parser) -> None:
    _add_id(parser)
    _add_text(parser, "what is still wrong")
    parser.set_handler(run_reopen)


def run_reopen(call: Call, id: str, words: Sequence[str] = ()) -> Outcome:
    return _outcome(reopen(id, _text(words), root=call.repo_root), "Reopened")


def define_amend(parser: Parser) -> None:
    _add_id(parser)
    _add_text(parser, "what to add; with nothing at all, a typed entry is sent as you have edited it")
    parser.add_argument("--impact", metavar="IMPACT", help="its new impact: BLOCKER, MAJOR, MINOR or QUESTION")
    parser.add_argument("--to", metavar="TREE", action="append", help="whom it is for from now on: a tree, or all")
    add_check(parser)
    parser.set_handler(run_amend)


def run_amend(call: Call, id: str, words: Sequence[str] = (), **flags: Any) -> Outcome:
    text = None
    if words:
        text = _text(words)
    return _outcome(amend(id, text, root=call.repo_root, **flags), "Amended")


def define_allow(parser: Parser) -> None:
    _add_id(parser)
    _add_text(parser, "on what terms, if you care to say")
    parser.add_argument("--to", metavar="TREE", action="append", help="the work tree or branch that may break the rule")
    parser.set_handler(run_allow)


def run_allow(call: Call, id: str, words: Sequence[str] = (), to: Sequence[str] = ()) -> Outcome:
    result = allow(id, _text(words), to=to, root=call.repo_root)
    ending = f'That holds in a work tree on any branch, until you run: feedback-hooks reopen {id} "..."'
    if result.files:
        ending += "\nCI lifts the rule for this branch alone. For another, `allow` it again."
    outcome = _outcome(result, "Lifted")
    return outcome._replace(lines=[*outcome.lines, ending])


def define_withdraw(parser: Parser) -> None:
    _add_ids(parser)
    _add_text(parser, "why, if you care to say")
    parser.set_handler(run_withdraw)


def run_withdraw(call: Call, id: str, words: Sequence[str] = ()) -> Outcome:
    ids, words = _ids_and_words(id, words, needs_text=False)
    return _outcome(withdraw(ids, _text(words), root=call.repo_root), "Withdrew")


def define_accept(parser: Parser) -> None:
    parser.add_argument("ids", metavar="ID", nargs="*", help=f"{ID_HELP}; or a range, such as 3-7")
    parser.add_argument("--resolved", action="store_true", help="each entry that is resolved, and waits for no tree")
    parser.add_argument(
        "--from", metavar="TREE", dest="from_tree", help="with --resolved: only what this tree resolved"
    )
    parser.set_handler(run_accept)


def run_accept(call: Call, ids: Sequence[str] = (), resolved: bool = False, from_tree: str | None = None) -> Outcome:
    if (resolved and ids) or (from_tree and not resolved):
        raise InvalidInputError(
            error("usage", "give either IDs, or --resolved with any --from", "See `accept --help`.")
        )
    if resolved:
        return _outcome(accept_resolved(from_tree=from_tree, root=call.repo_root), "Accepted")
    return _outcome(accept(ids, root=call.repo_root), "Accepted")


def _text(words: Sequence[str]) -> str:
    if list(words) == [_STDIN]:
        refuse_in_prompt("stdin")
        return read_piped_text(EVENT_BYTES)
    return " ".join(words)


def _evidence(name: str | None) -> str | None:
    if name is None:
        return None
    if name == _STDIN:
        return read_end(sys.stdin.buffer)
    path = Path(name)
    try:
        if path.is_char_device() and not path.samefile("/dev/stdin"):  # It may never end.
            raise OSError(0, "it is a device")
        with path.open("rb") as file:
            return read_end(file)
    except (OSError, ValueError) as fault:
        message = f"the evidence {shorten(name, 80)} cannot be read: {getattr(fault, 'strerror', fault)}"
        hint = "Give a file that holds the output, or pipe the output to `--evidence -`."
        raise InvalidInputError(error("no-such-file", message, hint)) from None


def _outcome(result: ThreadResult, verb: str) -> Outcome:
    lines = [*result.unseen, _heading(result, verb), *_next_move(result)]
    if result.commit:
        lines.append(f"Commit it with: {result.commit}")
    code = CLEAR
    if any(diagnostic.code in (NOT_GIVEN, CHECK_FAILED) for diagnostic in result.diagnostics):
        code = AWAITS
    return Outcome(code, list(filter(None, lines)), as_json(result, "diagnostics"), result.diagnostics)


def _heading(result: ThreadResult, verb: str) -> str:
    """An agent's context has the person's words already, and should have them once."""
    if result.check_output is not None:
        return result.check_output
    if result.event is None:
        return "Nothing is resolved and ready to accept. `feedback-hooks status` says whom each entry waits for."
    if len(result.ids) > 1 or result.event.role == Role.AGENT:
        return f"{verb} {listed(result.ids, 'and')}."
    return f"{verb} {result.id}: {shorten(result.title, 80)}"


def _next_move(result: ThreadResult) -> list[str]:
    event = result.event
    if event is None:
        return []
    if event.checked is not None:
        return [
            {True: "Its check passed.", False: "Not checked: no person gave its check in this clone."}[event.checked]
        ]
    if event.kind == Kind.WITHDRAW:
        return ["The agents that had it will be told."]
    if (
        event.role == Role.PERSON
        and result.reaches
        and len(result.ids) == 1
        and (result.open or event.kind == Kind.REPLY)
    ):
        return delivery_lines("This", result.reaches, result.agents)
    return []
