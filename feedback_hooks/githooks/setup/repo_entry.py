"""Our entry in the `repos` of a framework's config, and its lines in YAML and TOML."""

import json
import re
from typing import Any

from feedback_hooks.githooks.jobs import CHECK_ALL, CHECK_PUSH, GIT_HOOKS, INJECT, hook_id_for
from feedback_hooks.githooks.origin import Origin

# A word, a URL, or a commit's id that cannot be taken for a number.
_PLAIN_YAML = re.compile(r"[a-z][\w./@:%+-]*\w|[0-9a-f]*[acdf][0-9a-f]+")

Table = dict[str, Any]


def repo_entry(origin: Origin | None, root: str) -> Table:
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
        "stages": [git_hook for git_hook in GIT_HOOKS if hook_id_for(git_hook) == hook_id],
        "always_run": True,
        "pass_filenames": False,
        "verbose": True,
    }


def yaml_lines(entry: Table) -> list[str]:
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


def toml_lines(entry: Table) -> list[str]:
    lines = ["[[repos]]", *_toml_pairs({key: value for key, value in entry.items() if key != "hooks"}), "hooks = ["]
    lines += [f"  {{ {', '.join(_toml_pairs(hook))} }}," for hook in entry["hooks"]]
    return [*lines, "]"]


def _toml_pairs(mapping: Table) -> list[str]:
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in mapping.items()]
