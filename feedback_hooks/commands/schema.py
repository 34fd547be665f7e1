"""schema list, show and export."""

from collections.abc import Sequence

from feedback_hooks.api.schemas import export_schemas, full_name, list_schemas, read_schema
from feedback_hooks.commands.parser import Parser
from feedback_hooks.formats.schema import schema_text
from feedback_hooks.formats.wording import counted
from feedback_hooks.output.printing import Call, Outcome


def define_schema(parser: Parser) -> None:
    parser.add_command("list", "name the schemas").set_handler(run_list)
    _define_show(parser.add_command("show", "print one schema"))
    _define_export(parser.add_command("export", "write the schemas to a folder"))


def run_list(_: Call) -> Outcome:
    names = list_schemas()
    lines = [f"{name:<23}{read_schema(name)['description']}" for name in names]
    return Outcome(lines=lines, data={"schemas": names})


def _define_show(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME", help="see `schema list`")
    parser.set_handler(run_show)


def run_show(_: Call, name: str) -> Outcome:
    name = full_name(name)
    return Outcome(lines=schema_text(name).splitlines(), data={"name": name, "schema": read_schema(name)})


def _define_export(parser: Parser) -> None:
    parser.add_argument("folder", metavar="DIR", help="created if need be")
    parser.add_argument("names", metavar="NAME", nargs="*", help="default: all")
    parser.set_handler(run_export)


def run_export(_: Call, folder: str, names: Sequence[str] = ()) -> Outcome:
    paths = export_schemas(folder, names)
    return Outcome(lines=[f"Wrote {counted(len(paths), 'schema')} to {folder}."], data={"files": paths})
