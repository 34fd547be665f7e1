"""`rules`: the rules in force, and where each is broken."""

from typing import NamedTuple

from feedback_hooks.enforcement.matcher import rules_in_force
from feedback_hooks.enforcement.tree import BlameRecord, look
from feedback_hooks.ledger.calls import CallLog
from feedback_hooks.ledger.events import Rule
from feedback_hooks.ledger.load import Ledger, load_for_command, load_rules
from feedback_hooks.ledger.places import Places, Scope, project_with_feedback
from feedback_hooks.repo.root import StrPath
from feedback_hooks.repo.trees import project_in


class RuleStatus(NamedTuple):
    """`to` is empty for a rule that is for every tree. `allowed_in` and `broken_in` name trees."""

    id: str
    key: str
    text: str
    protect: tuple[str, ...]
    forbid_command: tuple[str, ...]
    forbid_text: tuple[str, ...]
    paths: tuple[str, ...]
    until: str | None
    to: tuple[str, ...]
    allowed_in: tuple[str, ...]
    broken_in: tuple[str, ...]
    shared: bool


def rules(root: StrPath | None = None) -> list[RuleStatus]:
    """The rules that are in force in any work tree, the oldest first."""
    ledger = load_for_command(Places(project_with_feedback(root), Scope.WORK_TREES))
    verdicts = [ledger.overall(feedback) for feedback in ledger.feedback if ledger.here(feedback).is_rule]
    broken = breaches(ledger)
    rows = []
    for verdict in sorted(verdicts, key=lambda verdict: verdict.nearest.feedback.events[0].time):
        found = verdict.nearest
        if not found.is_open:
            continue
        terms = found.terms.rule or Rule()
        rows.append(
            RuleStatus(
                found.id,
                found.feedback.key,
                found.feedback.events[0].text,
                *terms[:4],
                until=terms.until or None,
                to=tuple(map(ledger.places.name_of, found.terms.to)),
                allowed_in=tuple(other.tree.name for other in verdict.standings if other.is_lifted),
                broken_in=tuple(broken.get(found.feedback.key, ())),
                shared=found.feedback.is_shared,
            )
        )
    return rows


def breaches(ledger: Ledger) -> dict[str, dict[str, list[str]]]:
    """The broken files, by rule and tree. A tree that had some at its last hook is looked at again."""
    found: dict[str, dict[str, list[str]]] = {}
    if not ledger.rules:
        return found
    for tree in ledger.places.work_trees:
        places = Places(project_in(ledger.places.project, tree))
        if BlameRecord(places).broken:
            record = look(places, rules_in_force(load_rules(places)), CallLog(places.store, places.here))
            for key, paths in record.broken.items():
                found.setdefault(key, {})[tree.name] = paths
    return found
