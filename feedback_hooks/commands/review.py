"""review."""

from pathlib import Path

from feedback_hooks.actions.review import ReviewResult, review
from feedback_hooks.commands.parser import Parser, add_share
from feedback_hooks.commands.typed_text import read_piped_text, run_editor
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.textfile import MARKDOWN_BYTES, decode
from feedback_hooks.formats.wording import counted
from feedback_hooks.output.phrases import delivery_lines
from feedback_hooks.output.printing import Call, Outcome, as_json
from feedback_hooks.repo import inputs
from feedback_hooks.repo.git import Git


def define_review(parser: Parser) -> None:
    parser.add_argument("tree", metavar="TREE", nargs="?", help="the work tree; default: this one")
    parser.add_argument("--from", metavar="FILE", dest="source", help="read PATH:LINE: text lines instead; - is stdin")
    parser.add_argument("--impact", metavar="IMPACT", help="BLOCKER, MAJOR (the default), MINOR or QUESTION")
    add_share(parser)
    parser.set_handler(run_review)


def run_review(
    call: Call, tree: str | None = None, source: str | None = None, impact: str | None = None, share: bool = False
) -> Outcome:
    result = review(tree, comments=_comments(source), edit=_edit, impact=impact, share=share, root=call.repo_root)
    return Outcome(lines=_report(result), data=as_json(result, "diagnostics"), diagnostics=result.diagnostics)


def _edit(draft: Path) -> None:
    editor = Git(inputs.current_folder()).attempt("var", "GIT_EDITOR")
    if not editor or run_editor(editor, draft):
        hint = "Set an editor with `git config core.editor`, or give the comments with --from."
        raise InvalidInputError(error("usage", "git's editor failed or is not set, so nothing was sent", hint))


def _comments(source: str | None) -> str | None:
    if source is None:
        return None
    if source == "-":
        return read_piped_text(MARKDOWN_BYTES)
    try:
        with Path(source).open("rb") as file:  # It may be a pipe, as with <(ruff check).
            data = file.read(MARKDOWN_BYTES + 1)
    except (OSError, ValueError) as fault:
        message = f"{source} cannot be read: {getattr(fault, 'strerror', fault)}"
        raise InvalidInputError(error("no-such-file", message, "Give a file, or - for stdin.")) from None
    inputs.check_size(source, len(data), MARKDOWN_BYTES)
    return decode(data).text


def _report(result: ReviewResult) -> list[str]:
    lines = ["No comment was sent."]
    if result.ids:
        span = " to ".join(dict.fromkeys([result.ids[0], result.ids[-1]]))
        subject = f"{counted(len(result.ids), 'comment')} ({span})"
        lines = delivery_lines(subject, [result.tree], result.agents, count=len(result.ids))
    if result.already_open:
        lines.append(f"{counted(result.already_open, 'comment is', 'comments are')} open already.")
    if result.passed_over:
        lines.append(f"Passed over {counted(result.passed_over, 'line')} with no PATH:LINE in {result.tree}.")
    if result.commit:
        lines.append(f"Commit it with: {result.commit}")
    return lines
