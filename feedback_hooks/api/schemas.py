"""The JSON Schemas, for editors and other validators."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from feedback_hooks.formats.schema import schema_file_name, schema_names, schema_text
from feedback_hooks.repo.root import StrPath, as_list


def list_schemas() -> list[str]:
    """The schemas' names."""
    return list(schema_names())


def read_schema(name: str) -> dict[str, Any]:
    """One schema. A gate's type will do for its name."""
    schema: dict[str, Any] = json.loads(schema_text(full_name(name)))
    return schema


def export_schemas(folder: StrPath, names: str | Iterable[str] = ()) -> list[str]:
    """Write the schemas, by default all of them, and return their paths. The folder is created if need be."""
    chosen = [full_name(name) for name in as_list(names)] or list_schemas()
    # An unknown name is refused before anything is written.
    texts = {Path(folder, schema_file_name(name)): schema_text(name) for name in chosen}
    Path(folder).mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8", newline="\n")
    return [str(path) for path in texts]


def full_name(name: str) -> str:
    as_gate = "gate-" + name.replace("_", "-")
    if as_gate in schema_names():
        return as_gate
    return name
