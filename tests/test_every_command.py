"""What holds for every command: it has JSON, and a function in the API."""

import shlex

import pytest
from command_support import flags_by_command
from support import GATES, report

import feedback_hooks

# For each command: its function, and arguments with which it succeeds in the repository of `prepared`.
COMMANDS = {
    "accept": ("accept", "1"),
    "ack": ("ack", ""),
    "add": ("add_entry", "Title --impact minor --type bug --description a --expected b --action c"),
    "allow": ("allow", "2 --to main"),
    "amend": ("amend", "1 More"),
    "answer": ("answer", "1_logging --set thoughts=More"),
    "ask": ("ask", "Why?"),
    "brief": ("brief", ""),
    "ci": ("ci", ""),
    "coach import": ("import_report", "coach_turn_1.json"),
    "coach junit": ("coach_junit", "junit.xml --task TASK-2"),
    "coach stall": ("detect_stall", "coach_turn_1.json"),
    "coach text": ("extract_feedback", "coach_turn_1.json"),
    "doctor": ("doctor", ""),
    "feedback ack": ("ack", ""),
    "feedback inject": ("inject", ""),
    "feedback validate": ("validate_channel", ""),
    "fix": ("fix", ""),
    "gate ask": ("ask_gate", "plan --timeout 0s"),
    "gate close": ("close_gate", "1_logging.yaml"),
    "gate list": ("list_gates", ""),
    "gate open": ("open_gate", "plan"),
    "gate read": ("read_gate", "1_logging.yaml"),
    "gate wait": ("wait_for_gate", "1_logging.yaml --timeout 0s"),
    "hook": ("run_hook", "pre-commit"),
    "inbox": ("inbox", ""),
    "init": ("init", ""),
    "inject": ("inject", ""),
    "install": ("install", ""),
    "next": ("next_step", ""),
    "reopen": ("reopen", "1 Again"),
    "reply": ("reply", "1 Noted"),
    "resolve": ("resolve", "1 Done"),
    "review": ("review", "--from junit.xml"),
    "rule": ("rule", "Never"),
    "rules": ("rules", ""),
    "say": ("say", "More"),
    "schema export": ("export_schemas", "out"),
    "schema list": ("list_schemas", ""),
    "schema show": ("read_schema", "settings"),
    "setup": ("setup", "--dry-run"),
    "share": ("share", "1"),
    "show": ("show", "1"),
    "status": ("status", ""),
    "uninstall": ("uninstall", ""),
    "validate": ("validate", ""),
    "withdraw": ("withdraw", "1"),
}
# These wait for an answer that does not come, or find no hook installed.
AWAITING = ("gate ask", "gate close", "gate read", "gate wait", "doctor")


@pytest.fixture
def prepared(repo):
    repo.ok("say", "Mend it")
    repo.ok("rule", "Use tabs")
    repo.write(f"{GATES}/1_logging.yaml", "thoughts: ''\ndone: false\n")
    repo.write("coach_turn_1.json", report())
    repo.write("junit.xml", '<testsuite><testcase name="a"/></testsuite>')
    return repo


def test_every_command_has_a_function():
    assert {*COMMANDS, "agent-hook", "agent-wait"} == flags_by_command().keys()  # Those speak to a client.
    assert {"agent_hook", "agent_wait", *(function for function, _ in COMMANDS.values())} <= set(feedback_hooks.__all__)


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_stdout_is_one_json_object(prepared, name):
    _, arguments = COMMANDS[name]
    ran = prepared.run(*name.split(), *shlex.split(arguments), "--format", "json")
    assert ran.code == int(name in AWAITING)
    assert "diagnostics" in ran.data
    assert len(ran.data) > 1
