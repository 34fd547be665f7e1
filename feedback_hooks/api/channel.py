"""Starting a channel, and adding, injecting and archiving its entries."""

from dataclasses import replace

from feedback_hooks.api.arguments import StrPath
from feedback_hooks.channel import new_entry
from feedback_hooks.channel.ack import AckResult
from feedback_hooks.channel.ack import ack as archive_processed
from feedback_hooks.channel.entry_rules import entry_violations
from feedback_hooks.channel.files import FEEDBACK, channel_path
from feedback_hooks.channel.identifiers import new_key
from feedback_hooks.channel.inject import InjectResult
from feedback_hooks.channel.inject import inject as inject_entries
from feedback_hooks.channel.new_entry import NewEntry, clean_values
from feedback_hooks.conversation import adding
from feedback_hooks.conversation.staging import stage_new_archive
from feedback_hooks.formats.diagnostics import Diagnostic, error
from feedback_hooks.overview.repairs import open_keys
from feedback_hooks.repo.roles import Role, current_role
from feedback_hooks.repo.root import open_project


def init(root: StrPath | None = None) -> list[str]:
    """Create FEEDBACK.md and STATE.md where they are missing, and return the paths created."""
    return new_entry.init(open_project(root))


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
    return adding.add_entry(open_project(root), entry).id


def field_problems(key: str, text: str) -> list[Diagnostic]:
    """Why `add_entry` would refuse `text` for this one field."""
    found = entry_violations(clean_values({key: text}))
    return [error("bad-field", violation.message, violation.hint) for violation in found if violation.path == (key,)]


def feedback_path(root: StrPath | None = None) -> str:
    """The path of FEEDBACK.md from the root."""
    return channel_path(open_project(root), FEEDBACK)


def inject(root: StrPath | None = None, *, dry_run: bool = False) -> InjectResult:
    """Turn each valid, unprocessed entry into an issue in STATE.md."""
    return inject_entries(open_project(root), dry_run)


def ack(root: StrPath | None = None, *, dry_run: bool = False) -> AckResult:
    """Move processed entries to HISTORY.md."""
    project = open_project(root)
    result = archive_processed(project, dry_run, open_keys)
    if dry_run:
        return result
    return replace(result, diagnostics=result.diagnostics + stage_new_archive(project, result.files))
