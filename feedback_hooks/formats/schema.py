"""The bundled JSON Schemas, and how a value breaks one of them, in plain words."""

import json
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.wording import listed, nearest, quoted

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator, ValidationError

Schema = dict[str, Any]
KeyPath = tuple[str | int, ...]

_SUFFIX = ".schema.json"
_TYPE_NAMES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "a set of keys and values",
    "string": "text",
}


class Violation(NamedTuple):
    """`code` is missing-key, unknown-key or bad-value. `path` leads to that key."""

    code: str
    path: KeyPath
    message: str
    hint: str


def schema_names() -> list[str]:
    return sorted(name.removesuffix(_SUFFIX) for name in resource_names("schemas") if name.endswith(_SUFFIX))


def schema_file_name(name: str) -> str:
    return name + _SUFFIX


def schema_text(name: str) -> str:
    if name not in schema_names():
        hint = f"Choose {listed(schema_names())}."
        raise InvalidInputError(error("usage", f"there is no schema called {quoted(name)}", hint))
    return read_resource("schemas", schema_file_name(name))


@cache
def load_schema(name: str) -> Schema:
    schema: Schema = json.loads(schema_text(name))
    return schema


@cache
def _validator(name: str) -> "Draft202012Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(load_schema(name))


def violations(name: str, value: Any) -> list[Violation]:
    """How `value` breaks the schema called `name`: at most one violation for each key."""
    by_path: dict[KeyPath, Violation] = {}
    for failure in _validator(name).iter_errors(value):
        for violation in _explain(failure):
            by_path.setdefault(violation.path, violation)
    return list(by_path.values())


def _explain(failure: "ValidationError") -> Iterator[Violation]:
    path = tuple(failure.absolute_path)
    schema: Any = failure.schema
    value: Any = failure.instance
    if failure.validator == "required":
        yield from _missing_keys(path, schema, value)
    elif failure.validator == "additionalProperties":
        yield from _unknown_keys(path, schema, value)
    else:
        yield _bad_value(path, schema, value, keyword=str(failure.validator))


def _missing_keys(path: KeyPath, schema: Schema, value: dict[str, Any]) -> Iterator[Violation]:
    known = schema.get("properties", {})
    # A misspelling is reported once, as the unknown key that it is.
    misspelled = set()
    if schema.get("additionalProperties") is False:
        misspelled = {nearest(key, known) for key in value if key not in known}
    for key in schema["required"]:
        if key not in value and key not in misspelled:
            name = known[key].get("title", f"`{key}`")
            yield Violation("missing-key", (*path, key), f"{name} is missing", f"Add it. {how_to_fill_in(known[key])}")


def _unknown_keys(path: KeyPath, schema: Schema, value: dict[str, Any]) -> Iterator[Violation]:
    known = schema.get("properties", {})
    for key in value:
        if key in known:
            continue
        meant = nearest(key, known)
        if meant:
            hint = f"Did you mean `{meant}`?"
        else:
            hint = f"The keys here are {listed(known, 'and')}."
        yield Violation("unknown-key", (*path, key), f"unknown key {quoted(key)}", hint)


def _bad_value(path: KeyPath, schema: Schema, value: object, keyword: str) -> Violation:
    name = "the file"
    if path:
        name = schema.get("title", _name_of(path))
    message = f"{name} cannot be {_describe(value)}"
    hint = how_to_fill_in(schema)
    if "enum" in schema:
        meant = None
        if isinstance(value, str):
            meant = nearest(value, _choices(schema))
        if meant:
            hint = f"Did you mean {meant}? {hint}"
    elif keyword == "type":
        message = f"{name} must be {listed(_type_names(schema))}, not {_describe(value)}"
    return Violation("bad-value", path, message, hint)


def _choices(schema: Schema) -> list[str]:
    return [choice if isinstance(choice, str) else json.dumps(choice) for choice in schema["enum"]]


def _type_names(schema: Schema) -> list[str]:
    if isinstance(schema["type"], str):
        return [_TYPE_NAMES[schema["type"]]]
    return [_TYPE_NAMES[name] for name in schema["type"]]


def how_to_fill_in(schema: Schema) -> str:
    """A sentence on what the value that `schema` describes should be."""
    if "enum" in schema:
        return f"Write {listed(_choices(schema))}."
    return str(schema.get("description", ""))


def _name_of(path: KeyPath) -> str:
    if not path:
        return "the file"
    key = path[-1]
    if isinstance(key, int):
        return f"item {key + 1} of {_name_of(path[:-1])}"
    return f"`{key[:60]}`"


def _describe(value: object) -> str:
    if isinstance(value, str) and not value.strip():
        return "empty"
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, list):
        return _TYPE_NAMES["array"]
    if isinstance(value, dict):
        return _TYPE_NAMES["object"]
    return json.dumps(value, default=str)[:60]


def resource_names(folder: str) -> list[str]:
    from importlib.resources import files

    return sorted(resource.name for resource in files(f"feedback_hooks.{folder}").iterdir())


def read_resource(folder: str, name: str) -> str:
    from importlib.resources import files

    return files(f"feedback_hooks.{folder}").joinpath(name).read_text(encoding="utf-8")
