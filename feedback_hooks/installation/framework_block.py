"""Adding our hooks to the config of pre-commit or prek, and taking them out. Every other line stays."""

import json
import re
from typing import Any

import tomlkit

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.installation.edits import BEGIN, END, ended, find_block, with_paragraph, without_paragraph
from feedback_hooks.installation.versions import InstalledFrom
from feedback_hooks.runners.configs import as_mappings, as_texts, parse_config
from feedback_hooks.runners.framework_config import ListedHook, parse_framework_config
from feedback_hooks.runners.jobs import CHECK_ALL, CHECK_PUSH, GIT_HOOKS, HOOK_IDS, INJECT

# A word, a URL, or a commit's id that cannot be taken for a number.
_PLAIN_YAML = re.compile(r"[a-z][\w./@:%+-]*\w|[0-9a-f]*[acdf][0-9a-f]+")

Table = dict[str, Any]


def repo_entry(origin: InstalledFrom | None, root: str) -> Table:
    """With no origin to fetch them from, the hooks are local ones that run the command on PATH."""
    hooks = []
    for hook_id in (CHECK_ALL, INJECT, CHECK_PUSH):
        hook: Table = {"id": hook_id}
        if origin is None:
            hook |= _local_settings(hook_id)
        if root != ".":
            hook["args"] = ["--repo-root", root]
        hooks.append(hook)
    if origin is None:
        return {"repo": "local", "hooks": hooks}
    return {"repo": origin.url, "rev": origin.commit, "hooks": hooks}


def _local_settings(hook_id: str) -> Table:
    return {
        "name": hook_id,
        "entry": f"feedback-hooks hook {hook_id}",
        "language": "system",
        "stages": [git_hook for git_hook, jobs in GIT_HOOKS.items() if jobs == HOOK_IDS[hook_id]],
        "always_run": True,
        "pass_filenames": False,
        "verbose": True,
    }


def _yaml_lines(entry: Table) -> list[str]:
    lines = [*_yaml_item({key: value for key, value in entry.items() if key != "hooks"}), "  hooks:"]
    for hook in entry["hooks"]:
        lines += [f"    {line}" for line in _yaml_item(hook)]
    return lines


def _yaml_item(mapping: Table) -> list[str]:
    first, *rest = (f"{key}: {_yaml_value(value)}" for key, value in mapping.items())
    return [f"- {first}", *(f"  {line}" for line in rest)]


def _yaml_value(value: object) -> str:
    """JSON is YAML too, and serves wherever plain text might be misread."""
    if isinstance(value, str) and _PLAIN_YAML.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=False)


_TYPES = "default_install_hook_types"
_STAGES = "default_stages"
_ADDED = "# added by feedback-hooks"
_ADDED_LINE = re.compile(rf"(?m)^.* {_ADDED}\r?\n")
_REPOS_LINE = re.compile(r"(?m)^repos:(?P<empty> *\[ *\])?[ \t]*(#.*)?\r?$")
_REPOS_KEY = re.compile(r"(?m)^repos:")
_FIRST_ITEM = re.compile(r"(?m)^( *)- ")
_LIST_LINE = re.compile(r"(?m)^(?:[ \t]+[^#\s]|- |-\r?$).*\n")
_NEXT_KEY = re.compile(r"(?m)^[^-#\s]")
_TYPES_IN_BRACKETS = re.compile(rf"(?m)^{_TYPES} *:\s*\[")
_TYPES_KEY = re.compile(rf"(?m)^{_TYPES}:")


def with_block(file: TextFile, entry: Table | None) -> str:
    """Adds `entry` to the repos, unless it is None, and makes the framework install each of our git hooks."""
    config = parse_config(file)
    _, old_types, our_hooks = parse_framework_config(file)
    missing_types = [git_hook for git_hook in GIT_HOOKS if git_hook not in old_types]
    stages = _stages_to_add(config, old_types, our_hooks)
    if not (entry or missing_types or stages):
        return file.text
    if file.newline == "\r":  # YAML allows it, but the patterns here find lines by their LF.
        raise _cannot_edit(file, entry, "`setup` cannot edit a config whose lines end in CR alone")
    if entry and find_block(file):
        raise _cannot_edit(file, entry, "it has our block already, for another folder")

    new_settings = {}
    if _TYPES not in config:
        new_settings[_TYPES] = list(GIT_HOOKS)
    if stages:
        new_settings[_STAGES] = stages
    edit = _edited_toml if _is_toml(file) else _edited_yaml
    edited = file.with_text(edit(file, entry, new_settings, missing_types if _TYPES in config else []))

    repos = as_mappings(config.get("repos")) + as_mappings([entry])
    expected = {**config, **new_settings, "repos": repos, _TYPES: sorted(old_types + missing_types)}
    if _parsed_or_none(edited) != expected:
        raise _cannot_edit(file, entry, "`setup` cannot edit a config in this layout")
    return edited.text


def _stages_to_add(config: Table, types: list[str], our_hooks: list[ListedHook]) -> list[str]:
    """The value for `default_stages` that keeps other hooks from running at the git hooks that we add."""
    would_confine_ours = any(hook.repo == "local" and not hook.stages for hook in our_hooks)
    if _STAGES in config or would_confine_ours:
        return []
    if set(GIT_HOOKS) <= set(types):
        types = [name for name in types if name == "pre-commit" or name not in GIT_HOOKS]
    return [*types, "manual"]


def _edited_toml(file: TextFile, entry: Table | None, new_settings: dict[str, list[str]], more_types: list[str]) -> str:
    document: Any = tomlkit.parse(file.text)
    if more_types and isinstance(document[_TYPES], list):
        document[_TYPES].extend(more_types)
    settings = [f"{tomlkit.dumps({key: value}).strip()} {_ADDED}" for key, value in new_settings.items()]
    edited = file.with_text(file.joined(settings) + tomlkit.dumps(document))
    if entry is None:
        return edited.text
    return with_paragraph(edited, [f"# {BEGIN}", *tomlkit.dumps({"repos": [entry]}).splitlines(), f"# {END}"])


def _edited_yaml(file: TextFile, entry: Table | None, new_settings: dict[str, list[str]], more_types: list[str]) -> str:
    if entry:
        file = file.with_text(_with_entry(file, entry))
    if more_types:
        file = file.with_text(_with_types(file, more_types))
    repos = _REPOS_KEY.search(file.text)
    position = repos.start() if repos else 0
    settings = [f"{key}: [{', '.join(value)}] {_ADDED}" for key, value in new_settings.items()]
    return file.text[:position] + file.joined(settings) + file.text[position:]


def _parsed_or_none(file: TextFile) -> Table | None:
    try:
        config = parse_config(file)
    except InvalidInputError:
        return None
    return {**config, _TYPES: sorted(as_texts(config.get(_TYPES)))}


def _cannot_edit(file: TextFile, entry: Table | None, reason: str) -> InvalidInputError:
    hint = f"Give {_TYPES} all of {', '.join(GIT_HOOKS)}, and set {_STAGES} to [pre-commit]."
    if entry:
        hint += f" Add this to repos: {json.dumps(entry)}"
    return InvalidInputError(error("bad-config", reason, hint, file.path))


def _with_entry(file: TextFile, entry: Table) -> str:
    text = ended(file.text, file.newline)
    if not _REPOS_KEY.search(text):
        text += f"repos:{file.newline}"
    repos = _REPOS_LINE.search(text)
    if repos and repos["empty"]:
        text = text[: repos.start("empty")] + text[repos.end("empty") :]
    position, margin = _end_of_list(text, _REPOS_KEY)
    lines = [f"# {BEGIN}", *_yaml_lines(entry), f"# {END}"]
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


def _with_types(file: TextFile, missing: list[str]) -> str:
    text = ended(file.text, file.newline)
    brackets = _TYPES_IN_BRACKETS.search(text)
    if brackets:
        return text[: brackets.end()] + "".join(f"{item}, " for item in missing) + text[brackets.end() :]
    position, margin = _end_of_list(text, _TYPES_KEY)
    return text[:position] + file.joined(f"{margin}- {item} {_ADDED}" for item in missing) + text[position:]


def without_block(file: TextFile) -> str:
    """The config without our block and settings. It is empty if nothing else is left."""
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
