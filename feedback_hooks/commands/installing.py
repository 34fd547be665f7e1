"""install, uninstall and doctor."""

from dataclasses import asdict
from itertools import zip_longest

from feedback_hooks.api.installing import doctor, install, uninstall
from feedback_hooks.commands.parser import Parser
from feedback_hooks.formats.diagnostics import AWAITS, CLEAR
from feedback_hooks.installation.doctor import ClientHealth, HookHealth
from feedback_hooks.output.phrases import age
from feedback_hooks.output.printing import Call, Outcome

_NAME_WIDTH = 17


def define_install(parser: Parser) -> None:
    parser.set_handler(run_install)


def run_install(call: Call) -> Outcome:
    return _outcome_by_hook(install(call.repo_root))


def define_uninstall(parser: Parser) -> None:
    parser.set_handler(run_uninstall)


def run_uninstall(call: Call) -> Outcome:
    return _outcome_by_hook(uninstall(call.repo_root))


def _outcome_by_hook(done: dict[str, str]) -> Outcome:
    lines = [f"{hook:<{_NAME_WIDTH}} {what}" for hook, what in done.items()]
    return Outcome(lines=lines or ["No hook that `feedback-hooks install` wrote is here."], data={"hooks": done})


def define_doctor(parser: Parser) -> None:
    parser.set_handler(run_doctor)


def run_doctor(call: Call) -> Outcome:
    result = doctor(call.repo_root)
    lines = _hook_lines(result.hooks)
    for client in result.clients:
        lines += _client_lines(client)
    lines.append(f"{'home':<{_NAME_WIDTH}} {result.home or 'none'}")
    data = {
        "ok": result.ok,
        "home": result.home,
        "hooks": [asdict(health) for health in result.hooks],
        "clients": [asdict(health) for health in result.clients],
    }
    if result.ok:
        return Outcome(CLEAR, lines, data, result.diagnostics)
    return Outcome(AWAITS, lines, data, result.diagnostics)


def _hook_lines(hooks: list[HookHealth]) -> list[str]:
    """A fix that several hooks in a row share is given once, after the last."""
    lines = []
    following_fixes = [health.fix for health in hooks[1:]]
    for health, following_fix in zip_longest(hooks, following_fixes):
        lines.append(f"{health.hook:<{_NAME_WIDTH}} {_verdict(health)}: {health.detail}")
        if health.fix and health.fix != following_fix:
            lines.append(f"  fix: {health.fix}")
    return lines


def _verdict(health: HookHealth) -> str:
    if health.fires:
        return "will fire"
    if health.certain:
        return "WILL NOT FIRE"
    return "CANNOT TELL"


def _client_lines(health: ClientHealth) -> list[str]:
    state = health.detail
    if not health.configured:
        state = f"not set up: {state}"
    if health.last_run:
        state += f"; its hook last ran {age(health.last_run)}"
    elif health.configured:
        state += "; its hook has not run yet"
    lines = [f"{health.client:<{_NAME_WIDTH}} {state}"]
    if health.fix:
        lines.append(f"  fix: {health.fix}")
    return lines
