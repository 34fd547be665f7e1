"""Which project a hook speaks for. An agent may have changed into any folder."""

from pathlib import Path

from feedback_hooks.agents.clients.vocabulary import Client, HookCall
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project, StrPath, find_root, open_project
from feedback_hooks.repo.trees import all_trees, project_in


def project_of(client: Client, call: HookCall, root: StrPath | None) -> Project:
    """That of the event's folder if it has a channel, or is a tree of one. Otherwise that of the client's project."""
    if root is not None:
        return open_project(root)
    clients_root = root_around(_project_folder(client, call))
    if call.folder and inputs.is_dir(call.folder):
        events_root = find_root(call.folder)
        if events_root != clients_root:
            project = open_project(events_root)
            if _has_channel_in_a_tree(project):
                return project
    return open_project(clients_root)


def root_around(named: StrPath) -> Path:
    """The root for a folder that a client names. It may be gone, or have a name that no folder can have."""
    folder = Path(named)
    while not inputs.is_dir(folder) and folder != folder.parent:
        folder = folder.parent
    return find_root(folder)


def _project_folder(client: Client, call: HookCall) -> StrPath:
    """Clients that name it nowhere start their hooks in it."""
    named = call.workspace
    if client.project_variable:
        named = inputs.variable(client.project_variable) or named
    return named or inputs.current_folder()


def _has_channel_in_a_tree(project: Project) -> bool:
    if _has_channel(project):
        return True
    return any(_has_channel(project_in(project, tree)) for tree in all_trees(project))


def _has_channel(project: Project) -> bool:
    return inputs.is_dir(project.absolute(project.settings.channel_dir))
