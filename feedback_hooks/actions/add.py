"""`init` and `add`: starting a channel, and typing an entry into it by command."""

from feedback_hooks.channel.entry_rules import entry_violations
from feedback_hooks.channel.files import Channel, left_out_by_sparse_checkout
from feedback_hooks.channel.identifiers import new_key
from feedback_hooks.channel.new_entry import NewEntry, append_entry, check_new_entry, clean_values, with_missing_files
from feedback_hooks.formats.diagnostics import Diagnostic, error, raise_errors
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.ledger.load import load, load_for_command
from feedback_hooks.ledger.places import Places, Scope
from feedback_hooks.ledger.remember import keep_entries
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.root import Project, StrPath, open_project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.writing import update


def init(root: StrPath | None = None) -> list[str]:
    """Create FEEDBACK.md and STATE.md where they are missing, and return the paths created."""

    def plan(source: Source) -> tuple[list[str], list[TextFile]]:
        files = with_missing_files(Channel(source)).planned_files()
        return [file.path for file in files], files

    project = open_project(root)
    raise_errors(left_out_by_sparse_checkout(project))
    return update(project, project.settings.channel_dir, plan)


def add_entry(
    root: StrPath | None,
    title: str,
    *,
    impact: str,
    type: str,
    description: str,
    expected: str,
    action: str,
    owner: str | None = None,
) -> str:
    """Append an entry to FEEDBACK.md, and return its ID."""
    values = {
        "title": title,
        "impact": impact,
        "type": type,
        "description": description,
        "expected": expected,
        "proposed_action": action,
    }
    if owner:
        values["owner"] = owner
    entry = NewEntry(values, new_key(), by_agent=current_role() is Role.AGENT)
    check_new_entry(entry)
    project = open_project(root)
    raise_errors(left_out_by_sparse_checkout(project))
    number = _take_number(project)

    def plan(source: Source) -> tuple[Channel, list[TextFile]]:
        channel = append_entry(Channel(source), entry, number - 1)
        return channel, channel.planned_files()

    channel = update(project, project.settings.channel_dir, plan)
    places = Places(project, Scope.OWN_FILES, channel)
    link = channel.link(entry.key)
    keep_entries(load(places, only=lambda *_: False), places.own, [link], is_vouched_for=True)
    return link.id


def _take_number(project: Project) -> int:
    """A number above all that the ledger, the trees and the branches hold."""
    ledger = load_for_command(Places(project, Scope.WORK_TREES))
    highest = ledger.highest_number()
    if project.repository is None:  # The channel's lock is then enough.
        return highest + 1
    return ledger.places.store.take_number(highest + 1)


def field_problems(key: str, text: str) -> list[Diagnostic]:
    """Why `add_entry` would refuse `text` for this one field."""
    found = entry_violations(clean_values({key: text}))
    return [error("bad-field", violation.message, violation.hint) for violation in found if violation.path == (key,)]
