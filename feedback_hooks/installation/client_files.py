"""A client's config files: the project's, the local one that git ignores, and the switch that turns hooks off."""

import os
from collections.abc import Callable
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from feedback_hooks.agents.client_config import UnknownConfigShape, with_hooks_like, with_our_hooks, without_our_hooks
from feedback_hooks.agents.clients.vocabulary import Client, JsonObject
from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.json_edit import with_value
from feedback_hooks.formats.json_file import parse_json
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.installation.edits import past_link_files
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.repo.trees import main_work_tree
from feedback_hooks.runners.configs import as_mapping, blank_json_comments, json_comments, read_config

# These move a client's folder of the user's own settings: the folder itself, or the home that holds it.
_FOLDER_VARIABLES = {"claude": "CLAUDE_CONFIG_DIR"}
_HOME_VARIABLES = {"gemini": "GEMINI_CLI_HOME"}


def read_client_config(project: Project, client: Client, path: str) -> JsonObject:
    return parse_client_config(client, Source(project).text_file(past_link_files(project, path)))


def parse_client_config(client: Client, file: TextFile) -> JsonObject:
    if client.config_has_comments and json_comments(file.text):
        file = file.with_text(blank_json_comments(file.text))
    if not file.text.strip():
        return {}
    config = parse_json(file).value
    if not isinstance(config, dict):
        raise _not_a_config(client, file, "it is not a JSON object")
    return config


def _not_a_config(client: Client, file: TextFile, reason: object) -> InvalidInputError:
    message = f"this is not a config of {client.title}: {reason}"
    return InvalidInputError(error("bad-config", message, "Mend the file.", file.path))


def main_top(project: Project) -> Project | None:
    """The main work tree's top, where a local config serves every folder and tree. A bare clone has none."""
    tree = main_work_tree(project)
    if tree is None or tree.top is None:
        return None
    return Project(tree.top, project.settings, tree.repository)


def file_turning_hooks_off(project: Project, client: Client) -> str | None:
    """The file that turns all of the client's hooks off. Of those that set the switch, the most specific decides."""
    if client.off_switch is None:
        return None
    dotted_key, off = client.off_switch
    for path in _config_layers(project, client):
        with suppress(InvalidInputError, OSError):
            value: object = parse_client_config(client, read_config(path.parent, path.name))
            for key in dotted_key.split("."):
                value = as_mapping(value).get(key)
            if value is off:
                return project.relative(path)
            if value is not None:
                return None
    return None


def _config_layers(project: Project, client: Client) -> list[Path]:
    layers = []
    if client.local_config_path:
        layers += [place.absolute(client.local_config_path) for place in (main_top(project), project) if place]
    home = os.environ.get(_HOME_VARIABLES.get(client.name, "")) or os.path.expanduser("~")
    users_config = Path(home, client.config_path)
    users_folder = os.environ.get(_FOLDER_VARIABLES.get(client.name, "")) or users_config.parent
    return [*layers, project.absolute(client.config_path), Path(users_folder, users_config.name)]


def with_client_hooks(client: Client, file: TextFile) -> str:
    return _edited(client, file, lambda config: with_our_hooks(client, config))


def with_local_hooks(client: Client, shared: JsonObject, file: TextFile) -> str:
    return _edited(client, file, lambda config: with_hooks_like(client, shared, config))


def without_client_hooks(client: Client, file: TextFile) -> str:
    if not has_client_hooks(file):  # Then it does not matter whether it can be parsed.
        return file.text
    return _edited(client, file, lambda config: without_our_hooks(client, config))


def has_client_hooks(file: TextFile) -> bool:
    return "agent-hook" in file.text


def _edited(client: Client, file: TextFile, edit: Callable[[JsonObject], JsonObject]) -> str:
    config = parse_client_config(client, file)
    try:
        edited = edit(config)
    except UnknownConfigShape as reason:
        raise _not_a_config(client, file, reason) from None
    comments = json_comments(file.text)
    if not edited and not comments:
        return ""
    if edited == config:
        return file.text
    if not comments:
        return with_value(file.text, edited, file.newline)
    text = _with_value_and_comments(file, edited)
    with suppress(InvalidInputError):
        if parse_client_config(client, file.with_text(text)) == edited and json_comments(text) == comments:
            return text
    hint = "Put each comment on lines of its own, and run this again."
    raise InvalidInputError(error("bad-config", "`setup` cannot edit around these comments", hint, file.path))


def _with_value_and_comments(file: TextFile, value: JsonObject) -> str:
    """Edits the JSON alone. Each line that is still there then gets its comment back, and other comments get a line."""
    lines = file.text.split(file.newline)
    blanked = blank_json_comments(file.text).split(file.newline)
    code = {row: line.rstrip() for row, line in enumerate(blanked) if line.strip()}
    rows = list(code)
    new = with_value(file.joined(code.values()), value, file.newline).split(file.newline)[:-1]
    # A line gains or loses a comma when its neighbour comes or goes.
    matcher = SequenceMatcher(None, [code[row].rstrip(",") for row in rows], [line.rstrip(",") for line in new], False)
    new_row_of = {rows[old + n]: kept + n for old, kept, size in matcher.get_matching_blocks() for n in range(size)}

    result = []
    position = 0
    for row, line in enumerate(lines):
        if row not in code:
            result.append(line)
        elif row in new_row_of:
            kept_row, end = new_row_of[row], len(code[row].rstrip(","))
            result += [*new[position:kept_row], line[:end] + new[kept_row][end:] + line[len(code[row]) :]]
            position = kept_row + 1
        else:
            result += json_comments(line)
    return file.newline.join([*result, *new[position:]])
