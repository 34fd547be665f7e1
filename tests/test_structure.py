"""How the package is put together."""

import ast

import pytest
import yaml
from support import CHECKOUT

from feedback_hooks.runners.jobs import GIT_HOOKS, HOOK_IDS

PACKAGE = CHECKOUT / "feedback_hooks"
MODULES = {path.relative_to(PACKAGE): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}
LAYERS = [
    {"__main__"},
    {"cli"},
    {"commands"},
    {"output"},
    {"__init__"},
    {"api"},
    {"installation"},
    {"githooks"},
    {"agents"},
    {"actions"},
    {"reports"},
    {"merge", "enforcement"},
    {"agents/clients"},
    {"ledger"},
    {"runners"},
    {"channel", "gates", "coach"},
    {"repo"},
    {"formats"},
    {"schemas"},
]


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.names[0].name != "__version__":  # That loads nothing.
            yield node.module


def part_of(names):
    """The clients' modules are only facts about each client, so they have a layer of their own."""
    if "/".join(names[:2]) == "agents/clients":
        return "agents/clients"
    return [*names, "__init__"][0]


def test_imports_point_down():
    depth = {part: number for number, layer in enumerate(LAYERS) for part in layer}
    upward = []
    for path, tree in MODULES.items():
        own = part_of(path.with_suffix("").parts)
        for name in imports(tree):
            package, *below = name.split(".")
            part = part_of(below)
            if package == "feedback_hooks" and part != own and depth[part] <= depth[own]:
                upward.append(f"{path} imports {name}")
    assert upward == []


@pytest.mark.parametrize(
    ("library", "home"),
    [
        ("git", "repo/git.py"),
        ("locket", "repo/writing.py"),
        ("questionary", "commands/prompts.py"),
        ("pathspec", "enforcement/matcher.py"),
        ("rich", "output/"),
        ("jsonschema", "formats/schema.py"),
        ("yaml", "formats/yaml_"),
    ],
)
def test_each_library_has_one_home(library, home):
    users = [
        path.as_posix() for path, tree in MODULES.items() for name in imports(tree) if name.split(".")[0] == library
    ]
    assert users
    assert [user for user in users if not user.startswith(home)] == []


def test_only_the_top_layer_prints():
    printing = set()
    for path, tree in MODULES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node.id == "print":
                printing.add(path.parts[0])
    assert printing <= {"commands", "output"}


def test_the_manifest_gives_each_hook_its_own_stages():
    manifest = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_bytes())
    assert tuple(hook["id"] for hook in manifest) == tuple(HOOK_IDS)
    for hook in manifest:
        stages = [name for name, jobs in GIT_HOOKS.items() if HOOK_IDS[hook["id"]][0] in jobs]
        if hook["id"] != "inject-feedback":
            stages.append("manual")
        assert hook["stages"] == stages
