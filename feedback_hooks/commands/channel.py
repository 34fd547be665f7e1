"""init, inject and ack."""

from dataclasses import asdict

from feedback_hooks.actions.ack import AckResult, ack
from feedback_hooks.actions.add import init
from feedback_hooks.actions.inject import InjectResult, inject
from feedback_hooks.commands.parser import Parser, add_dry_run
from feedback_hooks.formats.wording import counted, shorten
from feedback_hooks.output.printing import Call, Outcome, exit_code_for

_DELIVERIES_LISTED = 20


def define_init(parser: Parser) -> None:
    parser.set_handler(run_init)


def run_init(call: Call) -> Outcome:
    created = init(call.repo_root)
    lines = [f"Created {path}." for path in created] or ["Nothing to create: the files are there."]
    lines.append('Give feedback with `feedback-hooks say "TEXT"`.')
    return Outcome(lines=lines, data={"created": created})


def define_inject(parser: Parser) -> None:
    add_dry_run(parser)
    parser.set_handler(run_inject)


def run_inject(call: Call, dry_run: bool = False) -> Outcome:
    result = inject(call.repo_root, dry_run=dry_run)
    outcome = injection_outcome(result, dry_run)
    if result.injected:
        return outcome
    if result.ok:
        return outcome._replace(lines=["Nothing to inject."])
    return outcome._replace(lines=["Nothing was injected."])


def injection_outcome(result: InjectResult, dry_run: bool = False) -> Outcome:
    if dry_run:
        verb, shown = "Would inject", result.injected
    else:
        verb, shown = "Injected", result.injected[:_DELIVERIES_LISTED]
    lines = [
        f"{verb} {delivery.feedback_id} as {delivery.issue_id} ({delivery.impact}): {shorten(delivery.title, 80)}"
        for delivery in shown
    ]
    if len(result.injected) > len(shown):
        lines.append(f"... and {len(result.injected) - len(shown)} more")
    data = {"injected": [asdict(delivery) for delivery in result.injected], "files": result.files, "dry_run": dry_run}
    return Outcome(exit_code_for(result.ok), lines, data, result.diagnostics)


def define_ack(parser: Parser) -> None:
    add_dry_run(parser)
    parser.set_handler(run_ack)


def run_ack(call: Call, dry_run: bool = False) -> Outcome:
    result = ack(call.repo_root, dry_run=dry_run)
    data = {"archived": [asdict(delivery) for delivery in result.archived], "files": result.files, "dry_run": dry_run}
    return Outcome(exit_code_for(result.ok), [_ack_summary(result, dry_run)], data, result.diagnostics)


def _ack_summary(result: AckResult, dry_run: bool) -> str:
    entries = counted(len(result.archived), "feedback entry", "feedback entries")
    if result.archived and dry_run:
        return f"Would archive {entries} to HISTORY.md."
    if result.archived:
        return f"Archived {entries} to HISTORY.md."
    if result.ok:
        return "Nothing to archive."
    return "Nothing was archived."
