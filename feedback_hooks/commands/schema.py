"""schema list, show and export."""

from __future__ import annotations

import os
from collections.abc import Sequence

from feedback_hooks.commands.parser import Parser
from feedback_hooks.formats.schema import load_schema, schema_file_name, schema_names, schema_text
from feedback_hooks.formats.wording import counted
from feedback_hooks.output.outcome import Call, Outcome


def define_schema(parser: Parser) -> None:
    _define_list(parser.add_command("list", "name the schemas"))
    _define_show(parser.add_command("show", "print one schema"))
    _define_export(parser.add_command("export", "write the schemas to a folder"))


def _define_list(parser: Parser) -> None:
    parser.set_handler(run_list)


def run_list(_: Call) -> Outcome:
    names = schema_names()
    return Outcome(lines=[f"{name:<23}{load_schema(name)['description']}" for name in names], data={"schemas": names})


def _define_show(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME", help="see `schema list`")
    parser.set_handler(run_show)


def run_show(_: Call, name: str) -> Outcome:
    name = _full_name(name)
    return Outcome(lines=schema_text(name).splitlines(), data={"name": name, "schema": load_schema(name)})


def _define_export(parser: Parser) -> None:
    parser.add_argument("folder", metavar="DIR", help="created if need be")
    parser.add_argument("names", metavar="NAME", nargs="*", help="default: all")
    parser.set_handler(run_export)


def run_export(_: Call, folder: str, names: Sequence[str] = ()) -> Outcome:
    texts = {name: schema_text(name) for name in map(_full_name, names or schema_names())}
    os.makedirs(folder, exist_ok=True)
    paths = [os.path.join(folder, schema_file_name(name)) for name in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        with open(path, "w", encoding="utf-8", newline="\n") as file:
            file.write(text)
    return Outcome(lines=[f"Wrote {counted(len(paths), 'schema')} to {folder}."], data={"files": paths})


def _full_name(name: str) -> str:
    """A gate's type will do for its schema's name."""
    as_gate = "gate-" + name.replace("_", "-")
    return as_gate if as_gate in schema_names() else name
