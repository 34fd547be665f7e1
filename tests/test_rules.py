"""Making rules, and what they do before a tool call."""

import json

import pytest
from dialects import Agent
from hypothesis import given
from hypothesis import strategies as st
from rule_support import RULE, TAX, TAX_TEXT, call, set_up_project, started
from support import GATES, eventually
from thread_support import codes, row

import feedback_hooks
from feedback_hooks.enforcement.shell_lines import commands_in


@pytest.fixture
def project(repo):
    set_up_project(repo)
    return repo


@pytest.fixture
def agent(project):
    project.ok("rule", RULE, "--protect", "/billing/", "--forbid-command", "git push", "--forbid-text", "@skip")
    return started(project.add_tree("a1"))


def tool(name, **arguments):
    return {"tool_name": name, "tool_input": arguments}


def patch(*lines):
    return "\n".join(["*** Begin Patch", *lines, "*** End Patch"])


def test_a_rule_is_in_every_brief_and_asks_for_nothing(project):
    out = project.ok("rule", RULE, "--protect", "./billing/").out
    assert out.startswith("FEEDBACK-001 is a rule for every agent.\n./billing/ matches 2 files.\n")
    agent = Agent(project.add_tree("a1"))
    assert "RULE FEEDBACK-001" in agent.start()
    assert agent.stop() == ""
    agent.runs("reply", "1", "Understood")
    assert "./billing/" in agent.start(source="compact")
    assert agent.tree.run("next", "--fail-on", "issues,blockers").code == 0
    assert codes(agent.tree, "resolve", "1", "Done") == ["is-a-rule"]
    assert (row(project)["stage"], row(project)["waiting_for"]) == ("rule", [])
    assert "protects ./billing/" in project.ok("rules").out


@pytest.mark.parametrize(
    "flags",
    [
        ["--protect", ""],
        ["--protect", "# a comment"],
        ["--protect", "!billing/"],
        ["--protect", "../other"],
        ["--protect", "[[:upper:]]*"],
        ["--paths", "a\\"],
        ["--forbid-command", "a && b"],
        ["--forbid-command", "'open"],
        ["--forbid-text", " "],
        *(["--until", when] for when in ("soon", "7", "0d", "2020-01-01", "2999-02-30", "999999999d")),
    ],
    ids=" ".join,
)
def test_a_bad_rule_is_refused(project, flags):
    assert codes(project, "rule", RULE, *flags) == ["bad-rule"]
    assert feedback_hooks.rules(project.root) == []


def test_a_pattern_that_matches_nothing_is_warned_of(project):
    assert codes(project, "rule", RULE, "--protect", "biling/", "--until", "2999-01-31") == ["no-match"]


def test_a_later_pattern_takes_files_out_as_in_gitignore(project):
    patterns = ["--protect", "/billing/**", "--protect", "!/billing/invoices/**"]
    assert "/billing/** matches 1 file.\n" in project.ok("rule", RULE, *patterns).out
    agent = started(project)
    assert agent.before_tool(**tool("Write", file_path="billing/invoices/send.py")) == ""
    assert RULE in agent.before_tool(**tool("Write", file_path=TAX))


def test_only_a_person_makes_or_lifts_a_rule(project, agent):
    assert codes(project.as_agent(), "rule", "Obey") == codes(project.as_agent(), "allow", "1") == ["person-only"]
    project.ok("say", "A remark")
    assert codes(project, "allow", "2", "--to", "a1") == ["not-a-rule"]
    assert codes(project, "allow", "1") == ["usage"]


def test_a_rule_ends_when_its_time_is_up(project):
    agent = started(project)
    feedback_hooks.rule(RULE, forbid_command="ls", until="2s", root=project.root)
    assert "not run" in call(agent, "ls")
    eventually(lambda: not feedback_hooks.rules(project.root))
    told = call(agent, "ls")
    assert ("not run" in told, "its time is up" in told) == (False, True)


def test_a_session_that_knows_a_rule_only_from_a_denial_is_told_of_its_exception(project, agent):
    project.ok("rule", "Leave the app alone", "--protect", "/app.py")
    assert "not run" in agent.before_tool(**tool("Write", file_path="app.py"))
    project.ok("allow", "2", "Only the imports", "--to", "a1")
    assert "Only the imports" in agent.after_tool()
    assert agent.after_tool() == ""
    later = Agent(agent.tree, "claude", "a later session")
    assert "Leave the app" not in later.start() + later.after_tool()


def test_allow_lifts_it_for_one_tree_and_tells_only_that_one(project, agent):
    other = started(project.add_tree("a2"))
    assert project.data("allow", "1", "Only the rates", "--to", "a1")["reaches"] == ["a1"]
    told = call(agent, f"echo x >> {TAX}")
    assert ("Only the rates" in told, "breaks" in told) == (True, False)
    assert other.after_tool() == ""
    assert RULE in other.before_tool(**tool("Write", file_path=TAX))
    assert project.data("rules")["rules"][0]["allowed_in"] == ["a1"]


@pytest.mark.parametrize(
    ("client", "event"),
    [
        ("claude", tool("Write", file_path=TAX, content="x")),
        ("claude", tool("Edit", file_path="src/../billing/new.py", old_string="a", new_string="b")),
        ("claude", tool("NotebookEdit", notebook_path="billing/a.ipynb", new_source="x")),
        ("claude", tool("Write", file_path="billing/ignored.log", content="x")),
        ("claude", tool("Write", file_path=f"../work/{TAX}", content="x")),
        ("claude", tool("Edit", file_path="app.py", old_string="run()", new_string="@skip\nrun()")),
        ("claude", tool("MultiEdit", file_path="app.py", edits=[{"old_string": "a", "new_string": "@skip"}])),
        ("codex", tool("apply_patch", command=patch(f"*** Update File: {TAX}", "@@", "-a", "+b"))),
        ("codex", tool("apply_patch", command=patch("*** Update File: app.py", "*** Move to: billing/app.py"))),
        ("codex", tool("apply_patch", command=patch("*** Add File: a.py", "+@skip"))),
        ("codex", tool("Bash", command=["git", "push"])),
        ("gemini", tool("replace", file_path=TAX, old_string="a", new_string="b")),
        ("gemini", tool("run_shell_command", command="git push")),
        ("copilot", {"toolName": "create", "toolArgs": json.dumps({"path": TAX, "file_text": "x"})}),
        ("copilot", {"toolName": "apply_patch", "toolArgs": patch(f"*** Delete File: {TAX}")}),
        ("cursor", tool("Delete", file_path=TAX)),
    ],
)
def test_a_breach_is_denied_each_time(agent, client, event):
    agent = started(agent.tree, client)
    for _ in range(2):
        denial = agent.before_tool(**event)
        assert RULE in denial
        assert "feedback-hooks ask" in denial


@pytest.mark.parametrize(
    "event",
    [
        tool("Read", file_path=TAX),
        tool("Bash", command=f"cat {TAX}; echo git push; grep @skip app.py"),
        tool("Write", file_path="src/billing/a.py", content="billing"),
        tool("Write", file_path="/elsewhere/billing/a.py", content="@skip"),
        tool("Write", file_path=".vibe/STATE.md", content="@skip"),
        tool("Edit", file_path="app.py", old_string="@skip\na", new_string="@skip\nb"),
        tool("Write", file_path=["odd"], content=7),
        tool("Write", file_path="billing\0\ud800", content=None),
    ],
    ids=str,
)
def test_an_honest_call_runs(agent, event):
    assert agent.before_tool(**event) == ""


def test_a_link_does_not_get_round_it(agent):
    (agent.tree.root / "link").symlink_to("billing")
    assert RULE in agent.before_tool(**tool("Write", file_path="link/tax.py"))


def test_a_broken_file_may_be_edited_back(agent):
    call(agent, f"echo x >> {TAX}")
    assert agent.before_tool(**tool("Write", file_path=TAX, content=TAX_TEXT)) == ""


def test_an_agent_may_not_answer_its_own_gate(project):
    agent = started(project)
    new_gate = f"{GATES}/plan_gate.yaml"
    assert agent.before_tool(**tool("Write", file_path=new_gate, content="done: false\n")) == ""
    assert "only a person" in agent.before_tool(**tool("Write", file_path=new_gate, content="done: true\n"))
    project.write(new_gate, "done: false\n")
    assert "only a person" in agent.before_tool(**tool("Edit", file_path=new_gate, new_string="true"))


TOUCHES = ["cd .; head billing/tax.py", "cd billing && cat tax.py", "wc <billing/tax.py", "grep -n rate billing/*.py"]


@pytest.mark.parametrize("touch", [tool("Read", file_path=TAX), *(tool("Bash", command=line) for line in TOUCHES)])
def test_a_rule_about_paths_comes_once_when_one_is_first_touched(project, touch):
    project.ok("rule", "Money is Decimal", "--paths", "billing/*.py")
    agent = Agent(project)
    assert agent.start() + agent.after_tool(**tool("Read", file_path="app.py")) + project.ok("brief").out == ""
    assert "Money is Decimal" in agent.after_tool(tool_calls=[touch])
    assert agent.after_tool(**touch) + agent.stop() == ""


def pushes(line):
    return any(words[:2] == ["git", "push"] for words in commands_in(line))


@pytest.mark.parametrize(
    "line",
    [
        "git push",
        "git  'push' origin",
        *(f"true{operator}git push" for operator in (" && ", ";", " | ", "||", "\n", " & ")),
        "(git push)",
        "{ git push; }",
        "A=1 B='x y' git push",
        "sudo -u me env A=1 /usr/bin/git push",
        "timeout 10 git push 2>&1 >log",
        "git -C repo push",
        "bash -lc 'cd x && git push'",
        "sh -c \"sh -c 'git push'\"",
        'echo "$(git push)"',
        "echo `git push`",
        "if true; then git push; fi",
        "git \\\n  push",
        "case $x in a|b) git push;; esac",
        "echo $((1 << 2))\ngit push",
        "cat <<EOF\nit's\nEOF\ngit push",
        "git commit -m \"$(cat <<'EOF'\nIt's done (really\nEOF\n)\" && git push",
    ],
)
def test_a_command_is_found(line):
    assert pushes(line)


@pytest.mark.parametrize(
    "line",
    [
        "echo git push",
        "git pushed",
        "git stash push",
        "git commit -m 'a; git push'",
        'echo "a && git push"',
        "echo \\; git push",
        "true # ; git push",
        "cat <<-'EOF' > notes\n\tgit push\n\tEOF",
        "echo '$(git push)'",
        "steps=(git push)",
        "[[ $x =~ (git push|pull) ]]",
        "cat <<EOF\n  EOF\ngit push\nEOF",
        "command -v git push",
        "sh script.sh -c 'git push'",
        "git push 'unclosed",
        "echo $(" * 5000 + "git push",
    ],
    ids=lambda line: line[:30],
)
def test_what_only_looks_like_a_command_is_not(line):
    assert not pushes(line)


@given(st.lists(st.sampled_from([*"'\"`\\$()<>;&|#\n \t\v=-a", "<<", "$(", "sh -c ", "eval ", "env "])))
def test_no_line_is_a_crash(parts):
    assert all(words for words in commands_in("".join(parts)))
