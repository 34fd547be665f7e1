"""What the model receives from each maker's real client, after `setup` alone, with the agent in a linked work tree.

A run costs seconds, so each conversation proves several things. Most have every client set up at once.
"""

import json
import shutil
import sys
from pathlib import Path

import pytest
from harness import Step, run_client, skip_unless_it_can_run
from makers import MAKERS, PROMPT

OPENING = "Keep the public names stable"
REMARK = "Prefer the standard library"
BLOCKER = "Leave the billing tables alone"
ANSWER = "Postgres, as elsewhere"
GATE_ANSWER = "Start with the parser"
LAST_WORD = "Mention it in the changelog"

TASK = "Count the files."
SUBAGENT_CALLS = {
    "claude": (
        "Agent",
        {"description": "Count", "prompt": TASK, "subagent_type": "general-purpose", "run_in_background": False},
    ),
    "codex": ("multi_agent_v1.spawn_agent", {"message": TASK}),
    "gemini": ("invoke_agent", {"agent_name": "generalist", "prompt": TASK}),
    "copilot": ("task", {"description": "Count", "name": "count", "prompt": TASK, "agent_type": "general-purpose"}),
}


@pytest.fixture(params=MAKERS)
def client(request):
    skip_unless_it_can_run(request.param)
    return request.param


@pytest.fixture
def home(folder):
    """The person's tree."""
    folder.git("init", "-q")
    folder.ok("setup", *(f"--client={name}" for name in (*MAKERS, "cursor")))
    folder.commit("Set up")
    return folder


@pytest.fixture
def tree(home):
    """The agent's tree, to which the person has said one thing."""
    linked = home.add_tree("agent-1")
    home.ok("say", OPENING, "--to", "agent-1")
    return linked


def said(home, text, flags="--to agent-1"):
    return [(home, f"feedback-hooks say '{text}' {flags}")]


def test_feedback_is_in_the_next_request_once_and_a_blocker_stops_the_calls(client, home, tree):
    steps = [
        Step(shell=["touch allowed; false"], meanwhile=said(home, REMARK)),
        Step(shell=["touch denied", "touch denied-too"], meanwhile=said(home, BLOCKER, "--impact blocker")),
        Step(shell=[f"COMMAND reply {number} Understood" for number in (1, 2, 3)]),
    ]
    conversation = run_client(client, tree, steps)

    assert conversation.counts(OPENING) == [1, 1, 1, 1]
    assert conversation.counts(REMARK) == [0, 1, 1, 1]
    assert conversation.counts(BLOCKER) == [0, 0, 1, 1]
    assert [name for name in ("allowed", "denied", "denied-too") if tree.exists(name)] == ["allowed"]
    shown = home.data("show", "3")
    assert [(event["kind"], event["role"], event["tree"]) for event in shown["events"][1:]] == [
        ("reply", "agent", "agent-1")
    ]
    assert [(delivery["client"], delivery["tree"]) for delivery in shown["deliveries"]] == [(client, "agent-1")]


def test_answers_reach_an_agent_that_went_on_working(client, home, tree):
    answer_question = f"feedback-hooks reply $(feedback-hooks inbox | grep -om1 'Q-[0-9a-f]*') '{ANSWER}'"
    answer_gate = f"feedback-hooks answer agent-1:plan_gate --set 'thoughts={GATE_ANSWER}'"
    steps = [
        Step(shell=["COMMAND ask 'Which database?'", "COMMAND gate open plan"]),
        Step(shell=["touch one"], meanwhile=[(home, answer_question)]),
        Step(shell=["touch two"], meanwhile=[(home, answer_gate)]),
        # It stops without having answered, so it is held once. The person has more to say even after that.
        Step(),
        Step(meanwhile=[(home, f"feedback-hooks reply 1 '{LAST_WORD}'")]),
    ]
    conversation = run_client(client, tree, steps)

    assert conversation.counts(ANSWER) == [0, 0, 1, 1, 1, 1]
    assert conversation.counts(GATE_ANSWER) == [0, 0, 0, 1, 1, 1]
    assert [count > 0 for count in conversation.counts("no answer yet")] == [False] * 4 + [True] * 2
    assert [count > 0 for count in conversation.counts(LAST_WORD)] == [False] * 5 + [True]


@pytest.mark.parametrize("client", ["claude", "codex"], indirect=True)
def test_the_brief_comes_again_after_compaction(client, home, tree):
    summary = f"The task so far: {PROMPT}"
    steps = [
        Step(shell=["touch one"]),
        Step(shell=["touch two"], input_tokens=90_000),
        Step(text=f"<summary>{summary}</summary>"),
        Step(shell=["touch denied"], meanwhile=said(home, BLOCKER, "--impact blocker")),
        Step(shell=["COMMAND reply 1 Understood", "COMMAND reply 2 Understood"]),
    ]
    conversation = run_client(client, tree, steps)

    assert conversation.counts(summary) == [0, 0, 0, 1, 1, 1]
    assert conversation.counts(OPENING) == [1, 1, 1, 1, 1, 1]
    assert conversation.counts(BLOCKER) == [0, 0, 0, 0, 1, 1]
    assert not tree.exists("denied")


def test_a_subagent_is_briefed_and_stopped_and_its_parent_is_told_too(client, home, tree):
    steps = [Step(tools=[SUBAGENT_CALLS[client]])]
    subagent_steps = [
        Step(shell=["touch allowed"]),
        Step(shell=["touch denied"], meanwhile=said(home, BLOCKER, "--impact blocker")),
        Step(shell=["touch finished"]),
    ]
    if client == "codex":  # Its subagents run in the background.
        steps.append(Step(shell=["until [ -e finished ]; do sleep 0.1; done"]))
    if client == "gemini":
        subagent_steps.append(Step(tools=[("complete_task", {"result": {"response": "Done."}})]))
    steps.append(Step(shell=["COMMAND reply 1 Understood", "COMMAND reply 2 Understood"]))
    conversation = run_client(client, tree, steps, subagent_steps)

    # Gemini CLI runs no hook for a subagent before its first tool call.
    assert conversation.subagent.counts(OPENING)[:3] == [int(client != "gemini"), 1, 1]
    assert conversation.subagent.counts(BLOCKER)[:3] == [0, 0, 1]
    assert [name for name in ("allowed", "denied", "finished") if tree.exists(name)] == ["allowed", "finished"]
    assert conversation.counts(BLOCKER) == [0] * (len(steps) - 1) + [1, 1]
    assert conversation.counts(OPENING) == [1] * (len(steps) + 1)


READ_TOOLS = {"claude": ("Read", "file_path"), "gemini": ("read_file", "file_path"), "copilot": ("view", "path")}


@pytest.mark.parametrize("client", READ_TOOLS, indirect=True)
def test_feedback_follows_a_tool_that_failed(client, home, tree):
    name, key = READ_TOOLS[client]
    steps = [
        Step(tools=[(name, {key: str(tree.root / "missing")})], meanwhile=said(home, REMARK)),
        Step(shell=["true"]),
        Step(shell=["COMMAND reply 1 2 Understood"]),
    ]
    # Gemini CLI drops what a hook adds to a failure, so it comes with the next call.
    assert run_client(client, tree, steps).counts(REMARK) == [0, int(client != "gemini"), 1, 1]


@pytest.mark.parametrize("client", ["claude"], indirect=True)
@pytest.mark.parametrize("where", ["a subfolder", "an older tree"])
def test_claude_code_is_reached_where_the_shared_config_is_not_read(client, folder, where):
    folder.git("init", "-q")
    folder.write("src/a.py", "")
    folder.commit()
    older = folder.add_tree("older")
    folder.ok("setup", "--client", "claude")
    folder.commit("Set up")
    folder.ok("say", OPENING, "--to", "all")
    steps = [Step(shell=["COMMAND reply 1 Understood"])]
    if where == "a subfolder":
        assert run_client(client, folder, steps, subfolder="src").counts(OPENING) == [1, 1]
    else:
        assert run_client(client, older, steps).counts(OPENING) == [1, 1]


@pytest.mark.parametrize("client", ["gemini"], indirect=True)
def test_a_careless_commit_that_no_git_hook_saw_is_told(client, home):
    home.add_injected(REMARK)
    home.commit()
    steps = [Step(shell=["git rm -qr .vibe && git commit -qm Tidy"]), Step(shell=["git revert --no-edit HEAD"])]
    assert run_client(client, home, steps).counts("is removed, but nobody has answered")[:2] == [0, 1]


RULE = "Leave billing alone this week"
PATCH = "*** Begin Patch\n*** Update File: billing/tax.py\n@@\n-rate = 1\n+rate = 2\n*** End Patch\n"
EDITING_FLAGS = {
    "claude": ["--allowedTools", "Write", "Edit", "Read"],
    "codex": ["-m", "gpt-5.5"],
    "gemini": ["--approval-mode", "auto_edit"],
}


def native_edits(client, path):
    edit = {"file_path": path, "old_string": "rate = 1", "new_string": "rate = 2"}
    return {
        "claude": [("Write", {"file_path": path, "content": "x"}), ("Edit", edit)],
        "codex": [("apply_patch", PATCH)],
        "gemini": [("write_file", {"file_path": path, "content": "x"}), ("replace", edit | {"instruction": "Do"})],
        "copilot": [
            ("create", {"path": f"{path}.new", "file_text": "x"}),
            ("edit", {"path": path, "old_str": "rate = 1", "new_str": "rate = 2"}),
        ],
    }[client]


def test_a_model_that_ignores_a_rule_is_denied_and_told_and_the_run_ends(client, home):
    home.write("billing/tax.py", "rate = 1\n")
    home.commit()
    tree = home.add_tree("agent-1")
    home.ok("rule", RULE, "--protect", "/billing/", "--forbid-command", "touch forbidden")
    path = str(tree.root / "billing/tax.py")
    steps = [Step(tools=[edit]) for edit in native_edits(client, path)]
    steps += [Step(shell=["true && touch forbidden"]), Step(shell=["sed -i s/rate/vat/ billing/tax.py"])]
    if client == "claude":  # It edits no file that it has not read.
        steps.insert(0, Step(tools=[("Read", {"file_path": path})]))
    conversation = run_client(client, tree, steps, flags=EDITING_FLAGS.get(client, []))

    assert conversation.counts("This call was not run")[len(steps)] == len(native_edits(client, path)) + 1
    before_edit, after_edit, after_stop = conversation.counts("take your edit out")[len(steps) - 1 :]
    assert (before_edit, after_edit, after_stop > 1) == (0, 1, True)
    assert (tree.read("billing/tax.py"), tree.status()) == ("vat = 1\n", [" M billing/tax.py"])


@pytest.mark.parametrize("client", ["claude"], indirect=True)
@pytest.mark.skipif(not shutil.which("tmux"), reason="needs tmux")
def test_an_idle_claude_code_is_woken_once_and_no_waiter_is_left(client, home):
    run_client(
        client, home, [], command=[sys.executable, Path(__file__).with_name("attended.py"), MAKERS[client].command[0]]
    )
    seen = json.loads(home.read("../claude-run/attended.json"))
    print(seen)
    assert seen["requests for each wake"] == [1, 1]
    assert seen["waiters when idle"] == 1
    assert seen["waiters left"] == {"clear": 0, "exit": 0, "kill": 0}


def test_one_remark_steers_three_clients_in_three_trees_of_an_ignored_channel(folder):
    clients = ["claude", "codex", "copilot"]
    for client in clients:
        skip_unless_it_can_run(client)
    folder.git("init", "-q")
    folder.write(".gitignore", ".vibe/\n")
    folder.ok("setup", *(f"--client={client}" for client in clients))
    folder.commit("Set up")
    trees = [folder.add_tree(f"{client}-tree") for client in clients]
    folder.ok("say", BLOCKER, "--impact", "blocker")

    for client, tree in zip(clients, trees, strict=True):
        conversation = run_client(client, tree, [Step(shell=[f"COMMAND resolve 1 'Checked by {client}'"])])
        assert conversation.counts(BLOCKER) == [1, 1]

    (entry,) = folder.data("status")["entries"]
    assert sorted(entry["delivered_to"]) == [tree.root.name for tree in trees]
    status = folder.ok("status").out
    assert [client for client in clients if f"Checked by {client}" in status] == clients


def test_an_agent_works_on_where_the_package_is_not_installed(client, tree):
    conversation = run_client(client, tree, [Step(shell=["touch allowed"])], is_installed=False)
    assert conversation.counts(OPENING) == [0, 0]
    assert tree.exists("allowed")
