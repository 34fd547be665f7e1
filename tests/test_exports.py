"""What `feedback_hooks.__all__` promises of every public name."""

import ast
import inspect
import pickle
import pkgutil
import sys
import typing

import pytest
from support import CHECKOUT, FEEDBACK, entry

import feedback_hooks

EXPORTS = {name: getattr(feedback_hooks, name) for name in feedback_hooks.__all__}
FUNCTIONS = [name for name, export in EXPORTS.items() if inspect.isfunction(export)]
CLASSES = [name for name, export in EXPORTS.items() if inspect.isclass(export)]
RESULTS = [name for name in CLASSES if not issubclass(EXPORTS[name], Exception)]


def test_type_checkers_see_the_same_names():
    stub = ast.parse((CHECKOUT / "feedback_hooks/__init__.pyi").read_bytes())
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    assert sorted(alias.asname for node in imports for alias in node.names) == sorted(EXPORTS)


def test_no_module_hides_a_public_name():
    assert {module.name for module in pkgutil.iter_modules(feedback_hooks.__path__)} & EXPORTS.keys() == set()


def test_dir_lists_the_names():
    assert EXPORTS.keys() <= set(dir(feedback_hooks))


def test_importing_the_package_imports_nothing_else(folder, unmeasured):
    script = "import sys; before = set(sys.modules); import feedback_hooks; print(*sys.modules.keys() - before)"
    assert folder.shell(sys.executable, "-c", script).out == "feedback_hooks\n"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_is_typed_and_described(name):
    function = EXPORTS[name]
    assert typing.get_type_hints(function).keys() == {*inspect.signature(function).parameters, "return"}
    assert function.__doc__


@pytest.mark.parametrize("name", CLASSES)
def test_the_hints_of_a_class_resolve(name):
    members = [getattr(member, "fget", member) for member in vars(EXPORTS[name]).values()]
    for described in [EXPORTS[name], *filter(inspect.isfunction, members)]:
        assert not any(isinstance(hint, str) for hint in typing.get_type_hints(described).values())


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_compares_and_prints_by_value(name):
    assert EXPORTS[name].__eq__ is not object.__eq__
    assert EXPORTS[name].__repr__ is not object.__repr__


@pytest.mark.parametrize("name", ["validate", "next_step", "status", "ci"])
def test_two_looks_at_the_same_files_are_equal(channel, name):
    look = EXPORTS[name]
    empty = look(channel.root)
    channel.write(FEEDBACK, entry(impact="MAJR"))
    result = look(channel.root)
    assert result == look(channel.root)
    assert result != empty
    assert pickle.loads(pickle.dumps(result)) == result
    assert repr(result).startswith(f"{type(result).__name__}(")
    assert " at 0x" not in repr(result)


def test_a_misspelt_name_is_an_attribute_error():
    with pytest.raises(AttributeError):
        _ = feedback_hooks.injct
