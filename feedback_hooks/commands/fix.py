"""fix."""

from __future__ import annotations

from feedback_hooks.api.fix import fix
from feedback_hooks.commands.parser import Parser, add_dry_run
from feedback_hooks.formats.wording import listed, shorten
from feedback_hooks.output.outcome import CLEAR, INVALID, Call, Outcome


def define_fix(parser: Parser) -> None:
    add_dry_run(parser)
    parser.add_argument(
        "--keep", metavar="SIDE", choices=("ours", "theirs"), help="whose numbers stay: ours (HEAD) or theirs"
    )
    parser.set_handler(run_fix)


def run_fix(call: Call, dry_run: bool = False, keep: str | None = None) -> Outcome:
    result = fix(call.repo_root, dry_run=dry_run, keep=keep)
    lines = [
        f"{each.old or '(no ID)'} -> {each.new}: {shorten(each.title, 60)}\n  at {', '.join(each.places)}"
        for each in result.renumbered
    ]
    if written := [path for path in result.files if path not in result.staged]:
        lines.append(f"{'Would write' if dry_run else 'Wrote'} {listed(written, 'and')}.")
    if result.staged:
        lines.append(f"{'Would merge and stage' if dry_run else 'Merged and staged'} {listed(result.staged, 'and')}.")
    data = {"renumbered": [vars(each) for each in result.renumbered], "files": result.files, "staged": result.staged}
    nothing = "Nothing to fix." if result.ok else "Nothing here can be mended by `fix`."
    return Outcome(CLEAR if result.ok else INVALID, lines or [nothing], data | {"dry_run": dry_run}, result.diagnostics)
