"""reply, resolve, reopen, amend, withdraw and accept."""

import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from feedback_hooks.api.threads import accept, amend, reopen, reply, resolve, withdraw
from feedback_hooks.channel.questions import is_question_key
from feedback_hooks.channel.threads.event import Kind
from feedback_hooks.commands.parser import Parser
from feedback_hooks.commands.typed_text import read_piped_text
from feedback_hooks.conversation.evidence import read_end
from feedback_hooks.conversation.responses import ThreadResult
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.textfile import EVENT_BYTES
from feedback_hooks.formats.wording import listed, shorten
from feedback_hooks.output.printing import Call, Outcome
from feedback_hooks.repo.roles import Role

_STDIN = "-"


def _add_id(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help="3, FEEDBACK-003, ISSUE-004, TREE:3, or a question's ID")


def _add_text(parser: Parser, meaning: str) -> None:
    parser.add_argument("words", metavar="TEXT", nargs="*", help=f"{meaning}; - reads stdin")


def define_reply(parser: Parser) -> None:
    _add_id(parser)
    _add_text(parser, "the answer or remark")
    parser.set_handler(run_reply)


def run_reply(call: Call, id: str, words: Sequence[str] = ()) -> Outcome:
    result = reply(id, _text(words), root=call.repo_root)
    if is_question_key(result.id) and result.event.role == Role.PERSON:
        return _outcome(result, "Answered")
    return _outcome(result, "Replied to")


def define_resolve(parser: Parser) -> None:
    _add_id(parser)
    _add_text(parser, "what was done")
    parser.add_argument(
        "--evidence", metavar="FILE", help="output that shows it is done, such as a test run; - is stdin"
    )
    parser.set_handler(run_resolve)


def run_resolve(call: Call, id: str, words: Sequence[str] = (), evidence: str | None = None) -> Outcome:
    if evidence == _STDIN and list(words) == [_STDIN]:
        hint = "Give the text as an argument, or the evidence as a file."
        raise InvalidInputError(error("usage", "stdin cannot be both the text and the evidence", hint))
    result = resolve(id, _text(words), evidence=_evidence(evidence), root=call.repo_root)
    return _outcome(result, "Resolved")


def define_reopen(parser: Parser) -> None:
    _add_id(parser)
    _add_text(parser, "what is still wrong")
    parser.set_handler(run_reopen)


def run_reopen(call: Call, id: str, words: Sequence[str] = ()) -> Outcome:
    return _outcome(reopen(id, _text(words), root=call.repo_root), "Reopened")


def define_amend(parser: Parser) -> None:
    _add_id(parser)
    _add_text(parser, "what to add; with none, the entry is sent as you have edited it")
    parser.add_argument("--impact", metavar="IMPACT", help="its new impact: BLOCKER, MAJOR, MINOR or QUESTION")
    parser.set_handler(run_amend)


def run_amend(call: Call, id: str, words: Sequence[str] = (), impact: str | None = None) -> Outcome:
    text = None
    if words:
        text = _text(words)
    return _outcome(amend(id, text, impact=impact, root=call.repo_root), "Amended")


def define_withdraw(parser: Parser) -> None:
    _add_id(parser)
    _add_text(parser, "why, if you care to say")
    parser.set_handler(run_withdraw)


def run_withdraw(call: Call, id: str, words: Sequence[str] = ()) -> Outcome:
    return _outcome(withdraw(id, _text(words), root=call.repo_root), "Withdrew")


def define_accept(parser: Parser) -> None:
    _add_id(parser)
    parser.set_handler(run_accept)


def run_accept(call: Call, id: str) -> Outcome:
    return _outcome(accept(id, root=call.repo_root), "Accepted")


def _text(words: Sequence[str]) -> str:
    if list(words) == [_STDIN]:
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
    lines = [f"{verb} {result.id}: {shorten(result.title, 80)}"]
    if result.event.role == Role.AGENT:  # Its context has the person's words already, and should have them once.
        lines = [f"{verb} {result.id}."]
    next_move = _next_move(result)
    if next_move:
        lines.append(next_move)
    if result.commit:
        lines.append(f"Commit it with: {result.commit}")
    data = {key: value for key, value in asdict(result).items() if key != "diagnostics"}
    return Outcome(lines=lines, data=data, diagnostics=result.diagnostics)


def _next_move(result: ThreadResult) -> str:
    if result.event.role == Role.AGENT:
        if result.open and not is_question_key(result.id):
            return "It stays open until it is resolved."
        return ""
    if result.event.kind == Kind.WITHDRAW:
        return "The agents that had it will be told."
    if result.reaches and (result.open or result.event.kind == Kind.REPLY):
        return f"This will reach {listed(result.reaches, 'and')}."
    return ""
