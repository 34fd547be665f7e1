"""install, uninstall and doctor."""

from __future__ import annotations

from feedback_hooks.commands.parser import Parser
from feedback_hooks.githooks.doctor import examine
from feedback_hooks.githooks.install import install, uninstall
from feedback_hooks.output.outcome import AWAITS, CLEAR, Call, Outcome


def define_install(parser: Parser) -> None:
    parser.set_handler(run_install)


def run_install(call: Call) -> Outcome:
    return _by_hook(install(call.project))


def define_uninstall(parser: Parser) -> None:
    parser.set_handler(run_uninstall)


def run_uninstall(call: Call) -> Outcome:
    return _by_hook(uninstall(call.project))


def _by_hook(done: dict[str, str]) -> Outcome:
    lines = [f"{hook:<17} {what}" for hook, what in done.items()]
    return Outcome(lines=lines or ["No hook that `feedback-hooks install` wrote is here."], data={"hooks": done})


def define_doctor(parser: Parser) -> None:
    parser.set_handler(run_doctor)


def run_doctor(call: Call) -> Outcome:
    hooks, warnings = examine(call.project)
    lines = []
    for health, following in zip(hooks, [*hooks[1:], None], strict=True):
        lines.append(f"{health.hook:<17} {'will fire' if health.fires else 'WILL NOT FIRE'}: {health.detail}")
        if health.fix and not (following and following.fix == health.fix):
            lines.append(f"  fix: {health.fix}")
    ok = all(health.fires for health in hooks)
    return Outcome(CLEAR if ok else AWAITS, lines, {"ok": ok, "hooks": [vars(each) for each in hooks]}, warnings)
