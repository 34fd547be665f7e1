"""What a release promises to programs, described in a way that works for any version of the package.

scripts/record-release stores these descriptions for a release, and tests/test_contract.py holds the code to them.
"""

import inspect
import re
import subprocess
import sys

import feedback_hooks

GATES = ".vibe/plan/user_feedback"
ANSWERED_GATE = f"{GATES}/3_testing.yaml"
OPEN_GATE = f"{GATES}/audit_questions.yaml"
CLOSED_GATE = f"{GATES}/2_testing.yaml"
REPORT = "run/coach_turn_3.json"
FIELDS = "--impact MINOR --type bug --description Words --expected Works --action Mend"
# Stands for the interpreter in the stored hook scripts.
PYTHON = "{python}"
# Keys whose values may change: sentences for people, and a gate's random token.
FREE_KEYS = {"detail", "errors", "fix", "full_text", "hint", "message", "text", "token", "warnings"}

# Each runs in a fresh copy of the stored repository.
COMMAND_LINES = [
    "init",
    f"add Title {FIELDS} --owner human",
    f"add Title {FIELDS} --impact HUGE",
    "validate",
    "validate --strict",
    "validate broken",
    "validate no-such-file",
    "inject",
    "inject --dry-run",
    "ack",
    "ack --dry-run",
    "next",
    "next --min-impact BLOCKER",
    "next --min-impact BLOCKER --fail-on stop",
    "next --min-impact BLOCKER --fail-on issues",
    "next --min-impact BLOCKER --fail-on gates",
    "next --rev HEAD",
    "next --no-such-flag",
    "feedback validate --strict",
    "feedback inject --dry-run",
    "feedback ack --dry-run",
    "ci",
    "ci --strict --min-impact BLOCKER",
    "install",
    "uninstall",
    "doctor",
    "hook pre-commit",
    "hook pre-merge-commit",
    "hook post-commit",
    "hook post-merge",
    "hook check-feedback --strict",
    "hook check-gates",
    "hook check-coach-reports",
    "hook inject-feedback",
    "hook feedback-next",
    "gate open plan --item 1",
    "gate open audit_questions --question Why?",
    "gate open audit_questions --question Another?",
    "gate open audit_questions --question Another? --replace",
    f"gate read {ANSWERED_GATE}",
    f"gate read {OPEN_GATE}",
    "gate read broken/plan_gate.yaml",
    f"gate wait {CLOSED_GATE} --timeout 0",
    f"gate wait {OPEN_GATE} --timeout 0",
    f"gate close {ANSWERED_GATE}",
    f"gate close {OPEN_GATE}",
    "gate ask logging --id 1 --timeout 0",
    "gate list",
    f"coach text {REPORT} --full",
    "coach stall run",
    "coach stall run --turns 4",
    f"coach import {REPORT}",
    "status",
    "status --all",
    "fix",
    "fix --dry-run --keep ours",
    "brief",
    "schema list",
    "schema export out plan",
]
# The same for the Python API: a function's name, and its arguments but for `root`.
FUNCTION_CALLS = [
    ("init", {}),
    ("add_entry", {"title": "T", "impact": "minor", "type": "bug", "description": "a", "expected": "b", "action": "c"}),
    ("validate", {"paths": ["broken"], "strict": True}),
    ("inject", {}),
    ("ack", {"dry_run": True}),
    ("next_step", {"min_impact": "BLOCKER", "fail_on": ["gates"]}),
    ("has_unprocessed_feedback", {}),
    ("status", {}),
    ("fix", {}),
    ("open_gate", {"gate_type": "plan", "items": ["1"]}),
    ("read_gate", {"path": ANSWERED_GATE}),
    ("wait_for_gate", {"path": CLOSED_GATE, "timeout": 0}),
    ("close_gate", {"path": ANSWERED_GATE}),
    ("ask_gate", {"gate_type": "logging", "id": "1", "timeout": 0}),
    ("list_gates", {}),
    ("detect_stall", {"paths": ["run"]}),
    ("import_report", {"path": REPORT}),
]


# For a release that has threads. Each runs in a fresh copy of the stored clone, as a person.
THREAD_COMMAND_LINES = [
    *(f"show {number}" for number in range(1, 6)),
    "inbox",
    "status --all",
    "validate",
    "next --fail-on blockers",
    "reply 1 Good.",
    "amend 2 More.",
    "reopen 3 Again.",
    "resolve 2 Done.",
    "accept 2",
    "withdraw 5",
]
# Where a thread's files are written, whom it reaches, and what is new each time, such as an event's name.
FREE_THREAD_KEYS = {"command", "commit", "event", "files", "reaches"}
LINKED_TREE = ".trees/a1"


def restore_clone(root, stored):
    """Make a clone with a linked work tree, from git's history and the files that differ from it."""
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=stored["history"].encode(), check=True)
    for arguments in (["reset", "-q", "--hard"], ["worktree", "add", "-q", LINKED_TREE, "a1"]):
        subprocess.run(["git", *arguments], cwd=root, check=True)
    for path, text in stored.items():
        if path != "history":
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(text.encode())


def restore_repository(root, files):
    """Make a git repository of stored files: those of the work tree are committed, and then the hooks are added."""
    hooks = {path: text for path, text in files.items() if path.startswith(".git/")}
    for path in files.keys() - hooks.keys():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(files[path].encode())
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run(["git", *arguments], cwd=root, check=True)
    for path, text in hooks.items():
        (root / path).write_bytes(text.replace(PYTHON, sys.executable).encode())
        (root / path).chmod(0o755)


def public_names(thing):
    return sorted(name for name in dir(thing) if not name.startswith("_"))


def describe_parameters(function):
    """How a function or a class can be called. Only a parameter that can be given by position has one."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # A class that inherits its constructor from a built-in.
        return {}
    described = {}
    for position, parameter in enumerate(parameters):
        described[parameter.name] = {"kind": parameter.kind.name}
        if parameter.kind is not parameter.KEYWORD_ONLY:
            described[parameter.name]["position"] = position
        if parameter.default is not parameter.empty:
            described[parameter.name]["optional"] = True
    return described


def describe_export(name):
    export = getattr(feedback_hooks, name)
    described = {"parameters": describe_parameters(export)}
    if inspect.isclass(export):
        described["members"] = public_names(export)
        described["bases"] = [base.__name__ for base in export.__mro__]
    return described


def describe_result(value):
    """A function's result as JSON, with every public attribute of the package's classes."""
    if type(value).__name__ in feedback_hooks.__all__:
        attributes = {name: getattr(value, name) for name in public_names(value)}
        data = {name: attribute for name, attribute in attributes.items() if not callable(attribute)}
        return {"class": type(value).__name__} | describe_result(data)
    if isinstance(value, dict):
        return {key: describe_result(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [describe_result(item) for item in value]
    if isinstance(value, str | int | float | None):
        return value
    return {"private": True}


def fixed_part(value, unchecked=()):
    """JSON in which each value that may change is replaced by its type's name, or by None if it is `unchecked`."""
    if isinstance(value, list):
        return [fixed_part(item, unchecked) for item in value]
    if not isinstance(value, dict):
        return value
    stripped = {}
    for key, item in value.items():
        if key in unchecked:
            stripped[key] = None
        elif key in FREE_KEYS:
            stripped[key] = type(item).__name__
        else:
            stripped[key] = fixed_part(item, unchecked)
    return stripped


def flags_in(help_text):
    return sorted(set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", help_text)))
