"""Telling feedback that was lost from feedback that was finished and then deleted."""

from feedback_hooks.channel.files import FEEDBACK, STATE
from feedback_hooks.channel.identifiers import key_comment
from feedback_hooks.channel.kept import KeptEntry
from feedback_hooks.channel.links import Link
from feedback_hooks.channel.state import scan_state
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.overview.versions import UNREADABLE, Version
from feedback_hooks.repo.git import literal
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.store import local_store, tree_id

_MOST_REMEMBERED = 10_000
_MOST_COMMITS = 5_000


def seen_settled(project: Project) -> list[str]:
    """The keys of the entries whose issues were settled when a command last saw them in this tree."""
    store = local_store(project)
    if store is None:
        return []
    keys = store.read(_document(project)).get("keys")
    if not isinstance(keys, list):
        return []
    return [key for key in keys if isinstance(key, str)]


def remember_settled(project: Project, settled: list[str], unsettled: set[str]) -> None:
    """Agents often delete a finished issue before any commit has shown it as finished."""
    store = local_store(project)
    before = seen_settled(project)
    after = [key for key in dict.fromkeys([*before, *settled[-_MOST_REMEMBERED:]]) if key not in unsettled]
    if store and after != before:
        store.write(_document(project), {"keys": after[-_MOST_REMEMBERED:]})


def _document(project: Project) -> str:
    return f"settled/{tree_id(project)}.json"


def settled_in_history(version: Version, links: list[Link]) -> set[str]:
    """The keys of those `links` whose issue is settled in the last commit that has it."""
    project = version.project
    path = f"{version.channel.folder}/{STATE}"
    git_path = project.git_path(path)
    if not links or git_path is None:
        return set()
    git = project.require_repository().git
    revision = version.revision or "HEAD"
    commits = (git.attempt("rev-list", f"--max-count={_MOST_COMMITS}", revision, "--", literal(git_path)) or "").split()
    objects = git.object_reader()
    unseen = {link.key: link for link in links}
    settled = set()
    for commit in commits:
        try:
            file = TextFile(path, objects.read_once(f"{commit}:{git_path}"))
        except UNREADABLE:
            continue
        for key, is_settled in _issues_in(file, list(unseen.values())).items():
            del unseen[key]
            if is_settled:
                settled.add(key)
        if not unseen:
            break
    return settled


def _issues_in(file: TextFile, links: list[Link]) -> dict[str, bool]:
    """Whether its issue is settled, for each of `links` that has one in this STATE.md."""
    if not any(link.issue_id in file.text for link in links):
        return {}
    issues = scan_state(file).by_id
    found = {}
    for link in links:
        issue = issues.get(link.issue_id)
        if issue and issue.feedback_id in ("", link.id):
            found[link.key] = issue.status.is_settled
    return found


def some_commit_has(project: Project, entry: KeptEntry) -> bool:
    """Whether a branch, a tag or HEAD leads to a commit that has the entry. A stash is no such commit."""
    git_path = project.git_path(f"{project.settings.channel_dir}/{FEEDBACK}")
    if git_path is None:
        return False
    git = project.require_repository().git
    arguments = ["--ignore-missing", "--full-history", "--branches", "--remotes", "--tags", "HEAD"]
    if entry.head:
        arguments.append(f"^{entry.head}")
    commits = (
        git.attempt("rev-list", f"--max-count={_MOST_COMMITS}", *arguments, "--", literal(git_path)) or ""
    ).split()
    objects = git.object_reader()
    for commit in commits:
        try:
            if key_comment(entry.key) in TextFile(git_path, objects.read_once(f"{commit}:{git_path}")).text:
                return True
        except UNREADABLE:
            continue
    return False
