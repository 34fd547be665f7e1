"""The rules at a commit, and in a pull request."""

from collections.abc import Sequence

from feedback_hooks.enforcement.matcher import RuleMatcher, rules_in_force
from feedback_hooks.enforcement.tree import BlameRecord
from feedback_hooks.enforcement.versions import Differences, Versions
from feedback_hooks.formats.diagnostics import Diagnostic, error, warning
from feedback_hooks.ledger.feedback import HOME
from feedback_hooks.ledger.load import Ledger, load_rules
from feedback_hooks.ledger.places import Places
from feedback_hooks.repo.base import Base
from feedback_hooks.repo.reflog import undone_by_reset
from feedback_hooks.repo.roles import IF_NOT_YOURS
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.shell_command import shell_command
from feedback_hooks.runners.frameworks import is_run_by_framework

RULE_BROKEN = "rule-broken"


def check_agents_commit(ledger: Ledger) -> list[Diagnostic]:
    """Git is asked only for files that may matter, so that most commits get the same answer, and can be replayed."""
    places, rules = ledger.places, rules_in_force(ledger)
    versions = Versions(places)
    staged: Differences = {}
    pathspecs = [pathspec for rule in rules for pathspec in rule.protected.pathspecs]
    if pathspecs:
        staged |= versions.staged("--", *pathspecs)
    for text in dict.fromkeys(text for rule in rules for text in rule.rule.forbid_text):
        staged |= versions.staged(f"-S{text}")
    changes = [versions.change(path, *pair) for path, pair in staged.items()]
    at_fault = {rule: rule.broken_by(changes) for rule in rules}
    accused = {path: staged[path][1] for paths in at_fault.values() for path in paths}
    if not accused:
        return []
    harmless = versions.harmless(accused)
    put_back = _put_back(places, versions, rules, {path: staged[path] for path in accused})
    _excuse(places, {path: staged[path] for path in harmless})
    found, command = [], shell_command(without_own_folder=is_run_by_framework())
    for rule, paths in at_fault.items():
        paths = [path for path in paths if path not in harmless | put_back]
        if paths:
            hint = f"Unstage that, or a person lifts the rule with `{_allow(rule, command)}`. {IF_NOT_YOURS}"
            found.append(
                error(RULE_BROKEN, f"this commit {rule.fault_in(paths)}, against the rule {rule.name}", hint, paths[0])
            )
    return found


def _put_back(places: Places, versions: Versions, rules: Sequence[RuleMatcher], changes: Differences) -> set[str]:
    """The paths that go back to what they were before a breach, before the rule, or before a reset."""
    record = BlameRecord(places)
    found = {
        path
        for path, (old, new) in changes.items()
        if record.is_blamed(path, old) and new == record.originals.get(path)
    }
    unblamed = {path: new for path, (_, new) in changes.items() if not record.is_blamed(path, new)}
    heads = [rule.found.events[0].head or "" for rule in rules]
    # What home has changed since the rule was a person's to change.
    changed_at_home = versions.as_at_home({path: old for path, (old, _) in changes.items()})
    found |= versions.as_at(unblamed, filter(str.isalnum, heads)) - changed_at_home
    return found | versions.as_at(unblamed, undone_by_reset(versions.git))


def check_persons_commit(places: Places) -> list[Diagnostic]:
    """It passes. An agent's call may be under way meanwhile, and must not get the blame."""
    record = BlameRecord(places)
    watched = set(record.watched)
    versions = Versions(places)
    staged = {
        path: pair for path, pair in versions.staged().items() if path in watched or path.rpartition("/")[0] in watched
    }
    broken = [path for path, (_, version) in staged.items() if record.is_blamed(path, version)]
    _excuse(places, {path: pair for path, pair in staged.items() if path not in broken})
    hint = "If it was not meant, take it out of the commit. `feedback-hooks rules` lists the rules."
    return [warning(RULE_BROKEN, "an agent changed this file against a rule", hint, path) for path in broken]


def _excuse(places: Places, changes: Differences) -> None:
    """Once the commit is made, nothing shows that it was a squash, or a person's."""
    if not changes:
        return
    with places.store.locked():
        record = BlameRecord(places)
        for path, (_, version) in changes.items():
            record.excuse(path, version)
        record.save()


def _allow(rule: RuleMatcher, command: str) -> str:
    return f"{command} allow {rule.ref} --to {rule.found.tree.name}"


def check_request(project: Project, base: Base) -> list[Diagnostic]:
    """The shared rules that the base holds, on all that HEAD has changed since it left the base."""
    ledger = load_rules(Places(project, base=base))
    rules = [rule for rule in rules_in_force(ledger) if rule.found.feedback.is_held(rule.found.events[0], HOME)]
    if not rules or ledger.places.is_on_default_branch:
        return []
    versions = Versions(ledger.places)
    differences = versions.between(base.merge_base, "HEAD")
    at_base = versions.at(base.commit, list(differences))
    changes = [versions.change(path, *pair) for path, pair in differences.items() if pair[1] != at_base[path]]
    found = []
    for rule in rules:
        paths = rule.broken_by(changes)
        if paths:
            hint = f"Undo that. Or a person runs `{_allow(rule, 'feedback-hooks')}`, and commits it to this branch."
            if not ledger.places.here.branch:
                hint = "Undo that. If a person has allowed it, check out the branch by its name: HEAD names none."
            found.append(
                error(RULE_BROKEN, f"this request {rule.fault_in(paths)}, against the rule {rule.name}", hint, paths[0])
            )
    return found
