"""The `fix` command."""

from collections.abc import Iterator

from feedback_hooks.actions.fix import FixResult, fix
from feedback_hooks.commands.parser import Parser, add_dry_run
from feedback_hooks.formats.diagnostics import CLEAR, INVALID
from feedback_hooks.formats.wording import listed, shorten
from feedback_hooks.output.printing import Call, Outcome

_TITLE_LENGTH = 60
_REPAIRS: dict[str, str] = {
    "completed": "{id} is now a whole entry",
    "copy-removed": "{id} was there twice, and the copy is removed",
    "entry-closed": "{id} is ticked, since its thread has settled it",
    "entry-restored": "{id} is back in FEEDBACK.md",
    "impact-set": "{id} now has the Impact that a person gave it",
    "issue-restored": "{issue} is back in STATE.md, for {id}",
    "status-set": "{issue} is now {status}, as the thread of {id} says",
}


def define_fix(parser: Parser) -> None:
    add_dry_run(parser)
    parser.add_argument(
        "--keep", metavar="SIDE", choices=("ours", "theirs"), help="whose numbers stay: ours (HEAD) or theirs"
    )
    parser.set_handler(run_fix)


def run_fix(call: Call, dry_run: bool = False, keep: str | None = None) -> Outcome:
    result = fix(call.repo_root, dry_run=dry_run, keep=keep)
    lines = [*_changes(result), *_files(result, dry_run)]
    data = {
        "renumbered": [vars(move) for move in result.renumbered],
        "repairs": [vars(repair) for repair in result.repairs],
        "files": result.files,
        "staged": result.staged,
        "dry_run": dry_run,
    }
    if result.ok:
        return Outcome(CLEAR, lines or ["Nothing to fix."], data, result.diagnostics)
    return Outcome(INVALID, lines or ["Nothing here can be mended by `fix`."], data, result.diagnostics)


def _changes(result: FixResult) -> Iterator[str]:
    for move in result.renumbered:
        yield f"{move.old or '(no ID)'} -> {move.new}: {shorten(move.title, _TITLE_LENGTH)}"
        yield f"  at {', '.join(move.places)}"
    for repair in result.repairs:
        what = _REPAIRS[repair.kind].format(id=repair.id, issue=repair.issue, status=repair.status)
        yield f"{what}: {shorten(repair.title, _TITLE_LENGTH)}"


def _files(result: FixResult, dry_run: bool) -> Iterator[str]:
    wrote, merged = "Wrote", "Merged and staged"
    if dry_run:
        wrote, merged = "Would write", "Would merge and stage"
    only_written = [path for path in result.files if path not in result.staged]
    if only_written:
        yield f"{wrote} {listed(only_written, 'and')}."
    if result.staged:
        yield f"{merged} {listed(result.staged, 'and')}."
