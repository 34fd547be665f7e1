"""The manual covers the product, and its links and its map of the code are true."""

import ast
import re

import pytest
from command_support import flags_by_command
from support import CHECKOUT

import feedback_hooks
from feedback_hooks.formats.schema import load_schema
from feedback_hooks.reports.channel_checks import STATUS_BEHIND
from feedback_hooks.reports.findings import Act
from feedback_hooks.reports.next_step import UNANSWERED_BLOCKER, UNANSWERED_ENTRY
from feedback_hooks.runners.jobs import GIT_HOOKS, HOOK_IDS

PACKAGE = CHECKOUT / "feedback_hooks"
README = CHECKOUT / "README.md"
MANUAL = sorted((CHECKOUT / "docs").glob("*.md"))
# The functions and classes that take a diagnostic's code as their first literal argument.
DIAGNOSTIC_MAKERS = {"error", "warning", "report", "_refuse", "AnswerProblem", "Violation", "Lookalike"}


def text_of(page):
    return (CHECKOUT / page).read_text(encoding="utf-8")


def section(page, heading):
    return text_of(page).split(f"\n## {heading}\n")[1].split("\n## ")[0]


@pytest.mark.parametrize(("command", "flags"), flags_by_command().items(), ids=list(flags_by_command()))
def test_a_command_has_a_row_with_all_its_flags(command, flags):
    (row,) = re.findall(rf"(?m)^\| `{command}[ `].*", section("docs/reference.md", "Commands"))
    assert [flag for flag in flags if flag not in row] == []


def test_every_setting_is_documented():
    documented = re.findall(r"(?m)^\| `(\w+)` \|", section("docs/reference.md", "Settings"))
    assert sorted(documented) == sorted(load_schema("settings")["properties"])


def test_every_export_is_documented():
    named = re.findall(r"`(\w+)[`(]", section("docs/reference.md", "Python API"))
    assert set(feedback_hooks.__all__) - set(named) == set()


def test_every_hook_is_documented():
    named = re.findall(r"`([a-z-]+)`", text_of("docs/hooks.md"))
    assert {*HOOK_IDS, *GIT_HOOKS} - set(named) == set()


SOURCE = "\n".join(module.read_text(encoding="utf-8") for module in PACKAGE.rglob("*.py"))
CONSTANTS = dict(re.findall(r'(?m)^(\w+) = "([a-z-]+)"$', SOURCE))


def diagnostic_code_in(node):
    """The code of the diagnostic that this piece of syntax makes, if it makes one."""
    if not isinstance(node, ast.Call) or ast.unparse(node.func).split(".")[-1] not in DIAGNOSTIC_MAKERS:
        return None
    literals = [str(argument.value) for argument in node.args[:2] if isinstance(argument, ast.Constant)]
    literals += [CONSTANTS[argument.id] for argument in node.args[:1] if getattr(argument, "id", "") in CONSTANTS]
    if literals and re.fullmatch("[a-z-]+", literals[0]):
        return literals[0]
    return None


def test_the_documented_diagnostic_codes_are_exactly_those_in_the_code():
    used = {act.code for act in Act} | {UNANSWERED_BLOCKER, UNANSWERED_ENTRY, STATUS_BEHIND, "thread-differs"}
    for module in PACKAGE.rglob("*.py"):
        used.update(map(diagnostic_code_in, ast.walk(ast.parse(module.read_bytes()))))
    documented = re.findall(r"(?m)^\| `([a-z-]+)` \|", section("docs/reference.md", "Diagnostic codes"))
    assert sorted(documented) == sorted(used - {None})


def prose_of(page):
    return re.sub(r"(?ms)^(`{3,}).*?^\1$", "", text_of(page))


def anchors_of(page):
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [README, CHECKOUT / "CHANGELOG.md", *MANUAL], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / (path or page.name)
        assert target.exists()
        if anchor:
            assert anchor in anchors_of(target)


def test_the_readme_lists_every_page():
    listed = re.findall(r"(?m)^\| \[.*?\]\(docs/(.*?)\)", text_of(README))
    assert sorted(listed) == [page.name for page in MANUAL]


def test_the_map_of_the_code_names_every_package_and_only_files_that_exist():
    rows = re.findall(r"(?m)^\| `(\S+)` \|.*\|(.*)\|$", section("docs/contributing.md", "Map of the code"))
    packages = {f"{module.parent.relative_to(PACKAGE).as_posix()}/" for module in PACKAGE.glob("*/**/__init__.py")}
    assert {part for part, _ in rows} == {"cli.py", *packages}
    for part, starting_points in rows:
        for name in re.findall(r"`(\S+)`", starting_points):
            assert (PACKAGE / part / name).exists()


def test_the_page_for_contributors_names_only_scripts_and_tests_that_exist():
    named = re.findall(r"`((?:scripts|tests)/[\w./-]+)", text_of("docs/contributing.md"))
    assert named
    assert [path for path in named if not (CHECKOUT / path).exists()] == []


@pytest.mark.parametrize("page", [README, *MANUAL], ids=lambda page: page.name)
def test_the_examples_pin_this_version(page):
    assert set(re.findall(r"(?:rev: |feedback-hooks@)v([\d.]+\d)", text_of(page))) <= {feedback_hooks.__version__}
