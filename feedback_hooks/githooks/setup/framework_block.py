"""Adding our hooks to the config of pre-commit or prek, and taking them out. Every other line stays as it is."""

import json
import re

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.githooks.jobs import GIT_HOOKS
from feedback_hooks.githooks.runners.configs import as_mappings, as_texts, parse_config
from feedback_hooks.githooks.setup.blocks import BEGIN, END, ended, find_block, with_paragraph, without_paragraph
from feedback_hooks.githooks.setup.repo_entry import Table, toml_lines, yaml_lines

_TYPES = "default_install_hook_types"
_ADDED = "# added by feedback-hooks"
_ADDED_LINE = re.compile(rf"(?m)^.* {_ADDED}\r?\n")
_REPOS_LINE = re.compile(r"(?m)^repos:(?P<empty> *\[ *\])?[ \t]*(#.*)?\r?$")
_REPOS_KEY = re.compile(r"(?m)^repos:")
_FIRST_ITEM = re.compile(r"(?m)^( *)- ")
_LIST_LINE = re.compile(r"(?m)^(?:[ \t]+[^#\s]|- |-\r?$).*\n")
_NEXT_KEY = re.compile(r"(?m)^[^-#\s]")
_TYPES_IN_BRACKETS = re.compile(rf"(?m)^{_TYPES} *[:=]\s*\[")
_TYPES_KEY = re.compile(rf"(?m)^{_TYPES}:")


def with_block(file: TextFile, entry: Table | None) -> str:
    """Adds `entry` to the repos, unless it is None, and makes the framework install each of our git hooks."""
    config = parse_config(file)
    old_types = as_texts(config.get(_TYPES, ["pre-commit"]))
    missing_types = [git_hook for git_hook in GIT_HOOKS if git_hook not in old_types]
    needs_edit = bool(entry or missing_types)
    if needs_edit and file.newline == "\r":  # YAML allows it, but the patterns here find lines by their LF.
        raise _cannot_edit(file, entry, "`setup` cannot edit a config whose lines end in CR alone")

    expected_repos = as_mappings(config.get("repos"))
    edited = file
    if entry:
        if find_block(file):
            raise _cannot_edit(file, entry, "it has our block already, for another folder")
        edited = file.with_text(_with_entry(file, entry))
        expected_repos.append(entry)
    if missing_types:
        edited = edited.with_text(_with_types(edited, _TYPES in config, missing_types))
    expected = {**config, "repos": expected_repos, _TYPES: sorted(old_types + missing_types)}
    if _parsed_or_none(edited) != expected:
        raise _cannot_edit(file, entry, "`setup` cannot edit a config in this layout")
    return edited.text


def _parsed_or_none(file: TextFile) -> Table | None:
    try:
        config = parse_config(file)
    except InvalidInputError:
        return None
    return {**config, _TYPES: sorted(as_texts(config.get(_TYPES)))}


def _cannot_edit(file: TextFile, entry: Table | None, reason: str) -> InvalidInputError:
    hint = f"Give {_TYPES} all of {', '.join(GIT_HOOKS)}."
    if entry:
        hint += f" Add this to repos: {json.dumps(entry)}"
    return InvalidInputError(error("bad-config", reason, hint, file.path))


def _with_entry(file: TextFile, entry: Table) -> str:
    if _is_toml(file):
        return with_paragraph(file, [f"# {BEGIN}", *toml_lines(entry), f"# {END}"])
    text = ended(file.text, file.newline)
    if not _REPOS_KEY.search(text):
        text += f"repos:{file.newline}"
    repos = _REPOS_LINE.search(text)
    if repos and repos["empty"]:
        text = text[: repos.start("empty")] + text[repos.end("empty") :]
    position, margin = _end_of_list(text, _REPOS_KEY)
    lines = [f"# {BEGIN}", *yaml_lines(entry), f"# {END}"]
    return text[:position] + file.joined(margin + line for line in lines) + text[position:]


def _end_of_list(text: str, key_line: re.Pattern[str]) -> tuple[int, str]:
    """Where an item would follow the last one under a top-level key, and the items' margin."""
    key = key_line.search(text)
    start = len(text)
    if key:
        start = text.index("\n", key.end()) + 1
    next_key = _NEXT_KEY.search(text, start)
    end = next_key.start() if next_key else len(text)
    first_item = _FIRST_ITEM.search(text, start, end)
    if first_item is None:
        return start, "  "
    return max(line.end() for line in _LIST_LINE.finditer(text, start, end)), first_item[1]


def _with_types(file: TextFile, has_key: bool, missing: list[str]) -> str:
    text = ended(file.text, file.newline)
    if _is_toml(file):
        missing_items = [json.dumps(git_hook) for git_hook in missing]
        whole_line = f"{_TYPES} = {json.dumps(list(GIT_HOOKS))} {_ADDED}"
        position = 0
    else:
        missing_items = missing
        whole_line = f"{_TYPES}: [{', '.join(GIT_HOOKS)}] {_ADDED}"
        repos = _REPOS_KEY.search(text)
        position = repos.start() if repos else 0
    if not has_key:
        return text[:position] + file.joined([whole_line]) + text[position:]
    brackets = _TYPES_IN_BRACKETS.search(text)
    if brackets:
        return text[: brackets.end()] + "".join(f"{item}, " for item in missing_items) + text[brackets.end() :]
    position, margin = _end_of_list(text, _TYPES_KEY)
    return text[:position] + file.joined(f"{margin}- {item} {_ADDED}" for item in missing_items) + text[position:]


def without_block(file: TextFile) -> str:
    """Empty if nothing else is left in the config."""
    block = find_block(file)
    if block is None:
        return file.text
    if _is_toml(file):
        text = without_paragraph(file, block)
    else:
        text = file.text[: block.start] + file.text[block.end :]
    text = _ADDED_LINE.sub("", text)
    if text.strip() in ("", "repos:"):
        return ""
    if not _is_toml(file) and parse_config(file.with_text(text)).get("repos") is None:
        return _REPOS_KEY.sub("repos: []", text)
    return text


def _is_toml(file: TextFile) -> bool:
    return file.path.endswith(".toml")
