"""ask: an agent's question to a person."""

from collections.abc import Sequence

from feedback_hooks.actions.ask import AskResult, ask, wait_for_reply
from feedback_hooks.commands.parser import Parser, add_share
from feedback_hooks.commands.typed_text import read_piped_text
from feedback_hooks.formats.diagnostics import AWAITS, CLEAR
from feedback_hooks.formats.textfile import EVENT_BYTES
from feedback_hooks.formats.wording import seconds_in
from feedback_hooks.output.printing import Call, Outcome, as_json, tell


def define_ask(parser: Parser) -> None:
    parser.add_argument("words", metavar="TEXT", nargs="*", help="the question; - reads stdin")
    parser.add_argument(
        "--option", metavar="X", action="append", dest="options", help="a suggested answer; may be repeated"
    )
    parser.add_argument(
        "--wait", metavar="DURATION", type=seconds_in, help="wait for the answer, such as 90s; exit 1 if none comes"
    )
    add_share(parser)
    parser.set_handler(run_ask)


def run_ask(
    call: Call, words: Sequence[str] = (), options: Sequence[str] = (), wait: float | None = None, share: bool = False
) -> Outcome:
    text = " ".join(words)
    if text == "-":
        text = read_piped_text(EVENT_BYTES)
    result = ask(text, options=options, share=share, root=call.repo_root)
    code = CLEAR
    if wait is not None and result.is_pending:
        tell(f"Waiting for a person to answer {result.id}")
        result = wait_for_reply(result, wait, call.repo_root)
        if result.is_pending:
            code = AWAITS
    return Outcome(code, _lines(result), as_json(result, "diagnostics"), result.diagnostics)


def _lines(result: AskResult) -> list[str]:
    if result.answer is not None:
        return [f"{result.id} is answered:", result.answer]
    if result.closed:
        return [f"{result.id} was closed without an answer."]
    advice = "Go on with other work, and run the same command again for the answer."
    if result.resumed:
        return [f"{result.id} has no answer yet. {advice}"]
    lines = [f"Asked {result.id}. {advice}"]
    if result.only_this_clone:
        lines.append(
            f"Only this clone knows it. If no person works here, run `feedback-hooks share {result.id}`, and push that."
        )
    if result.commit:
        lines.append(f"Commit it with your work, or now: {result.commit}")
    return lines
