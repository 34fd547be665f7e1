"""setup."""

from collections.abc import Sequence
from dataclasses import asdict

from feedback_hooks.actions.staging import commit_command, subject_for
from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.api.installing import setup
from feedback_hooks.commands.parser import Parser, add_dry_run
from feedback_hooks.formats.wording import listed
from feedback_hooks.installation.edits import SetupChange, SetupResult
from feedback_hooks.installation.setup import RUNNERS
from feedback_hooks.output.printing import Call, Outcome, exit_code_for
from feedback_hooks.repo.root import open_project
from feedback_hooks.repo.shell_command import path_from_here, shell_words

_DONE = {
    "create": "Created",
    "change": "Changed",
    "delete": "Deleted",
    "install": "Installed",
    "uninstall": "Uninstalled",
}


def define_setup(parser: Parser) -> None:
    parser.add_argument(
        "--client",
        dest="clients",
        metavar="NAME",
        action="append",
        help=f"{listed(CLIENTS)}; may be repeated; default: those that the repository or PATH shows",
    )
    parser.add_argument("--runner", choices=RUNNERS, help="what runs the git hooks; default: plain")
    add_dry_run(parser)
    parser.add_argument("--remove", action="store_true", help="undo it all, but keep the feedback")
    parser.set_handler(run_setup)


def run_setup(
    call: Call, clients: Sequence[str] = (), runner: str | None = None, dry_run: bool = False, remove: bool = False
) -> Outcome:
    result = setup(call.repo_root, clients=clients, runner=runner, dry_run=dry_run, remove=remove)
    lines = [_change_line(change, dry_run) for change in result.changes]
    if not lines and result.ok:
        lines.append(_nothing_to_do(remove, has_warnings=bool(result.diagnostics)))
    if result.left_alone:
        lines.append(f"Left alone: {listed(result.left_alone, 'and')}. Mend what is reported, and run this again.")
    if result.notes:
        lines += ["", *result.notes]
    if result.to_commit and not dry_run:
        lines += ["", *_commit_advice(call, result, remove)]
    data = {"ok": result.ok, **asdict(result), "dry_run": dry_run}
    return Outcome(exit_code_for(result.ok), lines, data, result.diagnostics)


def _nothing_to_do(remove: bool, has_warnings: bool) -> str:
    if remove:
        return "Nothing to remove."
    if has_warnings:
        return "Nothing to change."
    return "Nothing to change: all is set up."


def _change_line(change: SetupChange, dry_run: bool) -> str:
    verb = _DONE[change.action]
    if dry_run:
        verb = f"Would {change.action}"
    if change.action in ("install", "uninstall"):
        return f"{verb} {change.purpose} ({change.path})"
    return f"{verb} {change.path} ({change.purpose})"


def _commit_advice(call: Call, result: SetupResult, remove: bool) -> list[str]:
    project = open_project(call.repo_root)
    paths = [path_from_here(project.absolute(path)) for path in result.to_commit]
    heading, action = "Commit this, so that other work trees and clones get it:", "Set up"
    if remove:
        heading, action = "Commit this:", "Remove"
    commit = commit_command(subject_for(project, action, ["feedback-hooks"]), paths)
    return [heading, f"  git add -- {shell_words(paths)}", f"  {commit}"]
