"""What `setup` and `setup --remove` share. A step that is refused does not stop the others."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from feedback_hooks.agents.clients import CLIENTS
from feedback_hooks.agents.vocabulary import Client
from feedback_hooks.channel.files import left_out_by_sparse_checkout
from feedback_hooks.formats.diagnostics import InvalidInputError, error, raise_errors
from feedback_hooks.formats.wording import listed, quoted
from feedback_hooks.githooks.git_version import require_supported_git
from feedback_hooks.githooks.runners.frameworks import PRE_COMMIT, PREK
from feedback_hooks.githooks.setup.file_edits import Edit, EditedFile, make_edits
from feedback_hooks.githooks.setup.result import SetupChange, SetupResult
from feedback_hooks.repo.git import literal
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.settings import OWN_FILE, settings_file

PLAIN = "plain"
RUNNERS = (PLAIN, PRE_COMMIT, PREK)
# What a change is for, as it is reported.
FOR_GIT_HOOKS = "the git hooks"
FOR_GUARD = "the guard setting"
FOR_INSTRUCTIONS = "instructions for agents"
FOR_FRAMEWORK = "our hook ids"


def start(project: Project, runner: str | None, clients: list[Client]) -> SetupResult:
    """Refuses, before anything is written, what no step could get past."""
    if runner not in (None, *RUNNERS):
        message = f"there is no runner called {quoted(str(runner))}"
        raise InvalidInputError(error("usage", message, f"Choose {listed(RUNNERS)}."))
    require_supported_git(project.require_repository())
    raise_errors(left_out_by_sparse_checkout(project))
    return SetupResult(runner or PLAIN, [client.name for client in clients])


def named_clients(names: Sequence[str]) -> list[Client]:
    for name in names:
        if name not in CLIENTS:
            message = f"there is no client called {quoted(name)}"
            raise InvalidInputError(error("usage", message, f"Choose {listed(CLIENTS)}."))
    return [CLIENTS[name] for name in dict.fromkeys(names)]


def hooks_of(client: Client) -> str:
    return f"hooks for {client.title}"


def settings_path(project: Project) -> str:
    file = settings_file(project.root)
    if file is None:
        return OWN_FILE
    return file.path


@contextmanager
def noting_refusal(result: SetupResult) -> Iterator[None]:
    try:
        yield
    except InvalidInputError as exception:
        result.diagnostics += exception.diagnostics


def edit_files(project: Project, edits: list[Edit], result: SetupResult, dry_run: bool) -> list[EditedFile]:
    edited = make_edits(project, edits, dry_run)
    result.diagnostics += edited.errors
    result.left_alone += edited.left_alone
    for file in edited.files:
        note_change(project, result, SetupChange(_action(file), file.new.path, file.purpose))
    return edited.files


def _action(file: EditedFile) -> str:
    if not file.old.exists:
        return "create"
    if not file.new.exists:
        return "delete"
    return "change"


def note_change(project: Project, result: SetupResult, change: SetupChange) -> None:
    result.changes.append(change)
    git = project.require_repository().git
    git_path = project.git_path(change.path)
    if git_path is None:
        return
    is_tracked = bool(git.index_entries([literal(git_path)]))
    if is_tracked or (change.action != "delete" and not git.is_ignored(git_path)):
        result.to_commit.append(project.relative(git.top / git_path))
