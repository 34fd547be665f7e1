"""What `agent-hook --client` gives a running agent at each moment."""

import json
import re
import subprocess
import time

import pytest
from dialects import AFTER_TOOL, BEFORE_TOOL, EVENTS, START, Agent
from support import COMMAND, FEEDBACK, GATES, SETTINGS, STATE, Repo, entry, report

import feedback_hooks
from feedback_hooks.agents import policy, session
from feedback_hooks.agents.clients import CLIENTS

every_client = pytest.mark.parametrize("client", EVENTS)


@pytest.fixture
def agent(repo):
    """A Claude Code session that started before there was any feedback."""
    started = Agent(repo)
    assert started.start() == ""
    return started


def say_blocker(repo, text="Leave the billing tables alone"):
    repo.ok("say", text, "--impact", "blocker")


def session_files(repo):
    return list(repo.root.glob(".git/feedback-hooks/ledger/sessions/*.json"))


@every_client
def test_each_moment_gives_what_is_new_in_the_clients_dialect(repo, client):
    agent = Agent(repo, client)
    repo.ok("say", "Use tabs")
    assert agent.start().count("Use tabs") == 1
    assert agent.before_tool() == ""
    assert agent.after_tool() == ""

    repo.ok("say", "Sort the imports")
    assert agent.before_tool() == ""
    news = agent.after_tool()
    assert "Sort the imports" in news
    assert "Use tabs" not in news

    say_blocker(repo)
    assert "billing tables" in agent.before_tool()
    assert agent.after_tool() == ""
    assert agent.before_tool() == ""

    assert "FEEDBACK-003" in agent.stop()
    assert agent.stop_again() == ""
    repo.ok("say", "Update the manual")
    assert "Update the manual" in agent.stop_again()
    assert agent.stop_again() == ""
    assert agent.stop() == ""


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot"])
def test_a_prompt_gets_what_is_new(repo, client):
    agent = Agent(repo, client)
    agent.start()
    repo.write(FEEDBACK, entry(1, "Use tabs"))
    assert "About Use tabs." in agent.prompt()
    assert agent.prompt() == ""


def test_an_event_that_cannot_carry_text_gives_nothing_away(repo):
    agent = Agent(repo, "cursor")
    repo.write(FEEDBACK, entry(1, "Use tabs"))
    assert agent.prompt() == ""
    assert "Use tabs" in agent.after_tool()


def test_the_text_opens_with_how_to_answer(repo, agent):
    say_blocker(repo)
    assert "`feedback-hooks reply ID" in agent.before_tool().splitlines()[0]


def test_codex_is_given_a_command_that_works_without_path(repo):
    repo.ok("say", "Use tabs")
    command = re.search("`([^`]*) reply ID", Agent(repo, "codex").start())[1]
    repo.as_agent().shell("/bin/sh", "-c", f"{command} reply 1 Noted", env={"PATH": "/usr/bin:/bin"})
    assert repo.data("show", "1")["events"][-1]["text"] == "Noted"


def test_each_session_is_given_an_entry_and_show_lists_them(repo, agent):
    other = Agent(repo, "codex", "session-2")
    other.start()
    repo.ok("say", "Use tabs")
    assert "Use tabs" in agent.after_tool()
    assert "Use tabs" in other.after_tool()
    agent.start(source="compact")
    deliveries = repo.data("show", "1")["deliveries"]
    assert [(found["client"], found["session"]) for found in deliveries] == [
        ("claude", "session-1"),
        ("codex", "session-2"),
    ]


def test_after_compaction_the_whole_brief_comes_again(repo, agent):
    repo.ok("say", "Use tabs")
    agent.after_tool()
    assert "Use tabs" in agent.start(source="compact")
    assert agent.after_tool() == ""


def test_injecting_an_entry_does_not_make_it_new_again(repo, agent):
    repo.write(FEEDBACK, entry(1))
    assert "feedback-hooks inject" in agent.after_tool()
    agent.runs("inject")
    assert agent.after_tool() == ""


def test_a_blocker_reaches_an_agent_in_another_tree(repo):
    agent = Agent(repo.add_tree("agent-1"))
    agent.start()
    repo.ok("say", "Only for main")
    say_blocker(repo)
    denial = agent.before_tool()
    assert "billing tables" in denial
    assert "Only for main" not in denial
    agent.runs("reply", "2", "Understood")
    assert agent.stop() == ""


# A person's later words


@pytest.mark.parametrize("command", ["reply", "amend", "withdraw"])
def test_a_persons_later_words_are_given_once(repo, agent, command):
    repo.ok("say", "Use tabs")
    agent.after_tool()
    repo.ok(command, "1", "On second thoughts")
    assert agent.after_tool().count("On second thoughts") == 1
    assert agent.after_tool() == ""


def test_a_reopened_blocker_denies_a_call_again_with_its_text(repo, agent):
    say_blocker(repo)
    agent.after_tool()
    agent.runs("resolve", "1", "Reverted")
    repo.ok("reopen", "1", "One table is still changed")
    denial = agent.before_tool()
    assert "billing tables" in denial
    assert "One table is still changed" in denial


def test_the_words_that_amend_a_long_entry_are_not_what_is_cut(repo, agent):
    repo.ok("say", "See the log\n" + "A line of it.\n" * 2000)
    agent.after_tool()
    repo.ok("amend", "1", "Only on Windows")
    assert "Only on Windows" in agent.after_tool()


def test_a_blocker_that_another_tree_resolved_is_whole_once_and_then_a_line(repo):
    say_blocker(repo, "Billing\nLeave its tables alone")
    repo.as_agent().ok("resolve", "1", "Reverted")
    repo.commit()
    tree = repo.add_tree("agent-1")
    agent = Agent(tree)
    assert "Leave its tables alone" in agent.start()
    assert agent.stop() == ""
    for brief in (agent.start(source="compact"), tree.ok("brief").out):
        (line,) = brief.splitlines()[1:]
        assert line.endswith("Billing [more in `feedback-hooks show FEEDBACK-001`]")
    repo.ok("accept", "1")
    assert "no longer applies" in agent.after_tool()
    assert tree.ok("brief").out == ""


def test_a_reply_on_a_blocker_denies_nothing(repo, agent):
    say_blocker(repo)
    agent.after_tool()
    repo.ok("reply", "1", "Reading them is fine")
    assert agent.before_tool() == ""


def test_a_reply_after_the_agents_resolve_still_reaches_it(repo, agent):
    repo.ok("say", "Use tabs")
    agent.after_tool()
    agent.runs("resolve", "1", "Done")
    repo.ok("reply", "1", "Did you do the tests too?")
    assert "the tests too" in agent.after_tool()
    assert agent.after_tool() == ""
    repo.ok("reply", "1", "And the manual?")
    agent.after_tool()
    agent.runs("reply", "1", "Yes, both")
    assert repo.ok("brief").out == ""
    repo.ok("accept", "1")
    assert agent.stop() == ""


def test_a_withdrawal_is_told_only_to_sessions_that_had_the_entry(repo, agent):
    other = Agent(repo, session="session-2")
    other.start()
    say_blocker(repo)
    agent.after_tool()
    repo.ok("withdraw", "1")
    assert "withdrew" in agent.after_tool()
    assert agent.stop() == ""
    assert other.before_tool() == ""
    assert other.stop() == ""


def test_an_agent_is_told_once_that_a_lowered_blocker_no_longer_applies_to_its_tree(repo):
    agent = Agent(repo.add_tree("agent-1"))
    say_blocker(repo)
    agent.start()
    repo.ok("amend", "1", "--impact", "minor")
    assert "no longer applies to this tree" in agent.after_tool()
    assert agent.stop() == ""
    repo.ok("amend", "1", "--impact", "blocker")
    assert "billing tables" in agent.before_tool()


def test_an_entry_that_is_ticked_by_hand_is_told_as_withdrawn(repo, agent):
    repo.write(FEEDBACK, entry(1))
    agent.after_tool()
    repo.replace(FEEDBACK, "[ ]", "[x]")
    assert "(withdrawn)" in agent.after_tool()
    assert agent.after_tool() == ""


def test_accepting_an_agents_own_fix_costs_it_no_request(repo, agent):
    repo.ok("say", "Use tabs")
    agent.after_tool()
    agent.runs("resolve", "1", "Done")
    repo.ok("accept", "1")
    assert agent.stop() == ""


def test_a_sessions_own_words_are_never_new(repo, agent):
    other = Agent(repo, session="session-2")
    other.start()
    agent.runs("say", "The build is broken", "--impact", "blocker")
    agent.runs("reply", "1", "Looking into it")
    assert agent.before_tool() == ""
    assert agent.stop() == ""
    assert "written by an agent" in other.after_tool()


def test_notes_are_given_when_they_change_or_go(repo, agent):
    for notes in ("Prefer small commits.", "Prefer large commits.", "Prefer small commits."):
        repo.write(FEEDBACK, f"## Notes\n\n{notes}\n")
        assert notes in agent.after_tool()
    repo.write(FEEDBACK, "## Notes\n\nPrefer small\ncommits.\n")
    assert agent.after_tool() == ""
    repo.write(FEEDBACK, "")
    assert "removed" in agent.after_tool()
    assert agent.after_tool() == ""


def test_the_answer_to_a_question_is_given_once_in_the_tree_that_asked(repo, agent):
    elsewhere = Agent(repo.add_tree("agent-1"), session="session-2")
    question = agent.runs("--format", "json", "ask", "Which database?").data["id"]
    assert agent.after_tool() == ""
    repo.ok("reply", question, "Postgres")
    assert "Postgres" in agent.after_tool()
    assert agent.stop() == ""
    assert elsewhere.start() == ""


def test_an_answer_goes_to_each_running_session_but_not_to_later_ones(repo, agent):
    neighbour = Agent(repo, session="session-2")
    neighbour.start()
    question = agent.runs("--format", "json", "ask", "Which database?").data["id"]
    repo.ok("reply", question, "Postgres")
    assert "Postgres" in neighbour.after_tool()
    assert "Postgres" in agent.start(source="compact")
    later = Agent(repo, session="session-3")
    assert later.start() == ""
    assert later.stop() == ""


def test_a_gates_answer_is_given_once_each_time(repo, agent):
    for _ in range(2):
        gate = repo.write(f"{GATES}/plan_gate.yaml", "done: false\n")
        assert agent.after_tool() == ""
        gate.write_text("done: true\nthoughts: Start with the parser.\n")
        assert "Start with the parser." in agent.after_tool()
        assert agent.stop() == ""


def test_unreadable_feedback_is_told_once_and_holds_no_stop(repo, agent):
    repo.write(STATE, "<<<<<<< HEAD\n")
    assert agent.stop() == ""
    assert "cannot be read" in agent.after_tool()
    assert agent.after_tool() == ""


def test_unreadable_settings_are_told_at_the_start(repo):
    repo.write(SETTINGS, "[")
    assert "cannot be read" in Agent(repo).start()
    assert Agent(repo).before_tool() == ""


# Stops


def test_an_unprocessed_entry_holds_a_stop_once(repo, agent):
    repo.write(FEEDBACK, entry(1))
    agent.after_tool()
    assert "feedback-hooks inject" in agent.stop()
    assert agent.stop() == ""


def test_an_entry_addressed_here_holds_a_stop_until_it_is_answered(repo):
    tree = repo.add_tree("agent-1")
    repo.ok("say", "Use tabs", "--to", "agent-1")
    first, second = Agent(tree), Agent(tree, session="session-2")
    first.start()
    second.start()
    assert "no answer" in first.stop()
    first.runs("reply", "1", "Will do")
    assert second.stop() == ""


@pytest.mark.parametrize("fields", [{"permission_mode": "plan"}, {"agent_id": "helper"}])
def test_a_planner_or_subagent_is_blocked_only_for_what_is_new(repo, fields):
    agent = Agent(repo, fields=fields)
    say_blocker(repo)
    agent.start()
    assert agent.stop() == ""
    repo.ok("say", "Use tabs")
    assert "Use tabs" in agent.stop()


def test_a_blocker_that_a_person_owns_holds_no_stop(repo):
    repo.add("Pay the bill", "BLOCKER", None, "--owner", "human")
    agent = Agent(repo)
    agent.start()
    assert agent.stop() == ""


# Batches


def test_claude_denies_every_call_until_the_batch_is_over(repo, agent):
    say_blocker(repo)
    agent.before_tool()
    sibling = agent.before_tool()
    assert "FEEDBACK-001" in sibling
    assert "billing tables" not in sibling
    agent.after_tool()
    assert agent.before_tool() == ""


@pytest.mark.parametrize("client", ["gemini", "copilot"])
def test_a_call_that_was_issued_before_the_denial_is_denied_too(repo, client):
    agent = Agent(repo, client)
    say_blocker(repo)
    issued = time.time()
    agent.before_tool(when=issued)
    assert "not run" in agent.before_tool(when=issued)
    assert agent.before_tool() == ""


@pytest.mark.slow
def test_hooks_that_start_together_all_deny_and_one_has_the_text(repo, unmeasured):
    agent = Agent(repo, "codex")
    say_blocker(repo)
    command = [*COMMAND, "agent-hook", *agent.flags(BEFORE_TOOL)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    hooks = [subprocess.Popen(command, cwd=repo.root, **pipes) for _ in range(4)]
    padded = json.dumps(agent.event(BEFORE_TOOL)) + " " * 200_000
    for hook in hooks:  # More than a pipe holds, so this returns only once the hook has started to read.
        hook.stdin.write(padded)
        hook.stdin.flush()
    for hook in hooks:
        hook.stdin.close()
    replies = []
    for hook in hooks:
        with hook:
            replies.append(hook.stdout.read())
    assert sum('"deny"' in reply for reply in replies) == 4
    assert sum("billing tables" in reply for reply in replies) == 1
    assert agent.before_tool() == ""


def test_a_denial_ends_even_if_the_batch_never_does(repo, agent, monkeypatch):
    monkeypatch.setattr(policy, "LARGEST_BATCH", 2)
    say_blocker(repo)
    assert [bool(agent.before_tool()) for _ in range(5)] == [True, True, True, False, False]


# Subagents


def test_a_subagent_gets_the_whole_brief_and_takes_nothing_from_its_parent(repo, agent):
    repo.ok("say", "Use tabs")
    agent.after_tool()
    helper = agent.subagent("helper")
    assert "Use tabs" in helper.after_tool()
    repo.ok("say", "Sort the imports")
    assert "Sort the imports" in helper.after_tool()
    assert helper.after_tool() == ""
    assert "Sort the imports" in agent.after_tool()


def test_a_subagent_whose_first_event_is_a_call_is_briefed_with_it(repo):
    repo.ok("say", "Use tabs")
    event = Agent(repo).subagent("helper").event(BEFORE_TOOL)
    reply = repo.ok("agent-hook", "--client", "claude", stdin=event).data["hookSpecificOutput"]
    assert reply.keys() == {"hookEventName", "additionalContext"}
    say_blocker(repo)
    denial = Agent(repo).subagent("another").before_tool()
    assert denial.count("billing tables") == 1
    assert denial.count("Use tabs") == 1


def test_what_geminis_nameless_subagent_is_given_stays_new_for_its_parent(repo):
    agent = Agent(repo, "gemini")
    repo.ok("say", "Use tabs")
    agent.start()
    agent.before_tool(tool_name="invoke_agent")
    assert "Use tabs" in agent.after_tool()
    repo.ok("say", "Sort the imports")
    assert "Sort the imports" in agent.after_tool()
    news = agent.after_tool(tool_name="invoke_agent")
    assert "Sort the imports" in news
    assert "Use tabs" not in news


# Budgets


@every_client
def test_what_does_not_fit_stays_new(repo, client):
    repo.write(FEEDBACK, "".join(entry(number, description="語" * 600 + " END") for number in range(1, 13)))
    agent = Agent(repo, client)
    texts = [agent.start(), *iter(agent.after_tool, "")]
    assert max(len(text.encode()) for text in texts) <= CLIENTS[client].budget
    assert re.findall(r"(?m)^MAJOR FEEDBACK-0*(\d+)", "\n".join(texts)) == [str(number) for number in range(1, 13)]
    assert "".join(texts).count(" END") == 12


def test_an_entry_that_had_to_be_cut_is_told_once_and_names_show(repo, agent):
    say_blocker(repo, "Stop. " + "語" * 20_000)
    denial = agent.before_tool()
    assert len(denial.encode()) <= 10_000
    assert "`feedback-hooks show FEEDBACK-001`" in denial
    assert agent.after_tool() == ""


@pytest.mark.parametrize("reads_the_rest", [False, True])
def test_a_resolve_does_not_cover_what_was_cut(repo, agent, reads_the_rest):
    repo.ok("say", "See the log\n" + "A line of it.\n" * 2000 + "And keep the old API.")
    assert "old API" not in agent.after_tool() + repo.as_agent().ok("brief").out
    if reads_the_rest:
        agent.runs("show", "1")
    ran = repo.as_agent().run("resolve", "1", "Done")
    assert (ran.code, "old API" in ran.said) == (int(not reads_the_rest), not reads_the_rest)


def test_what_a_second_brief_leaves_out_is_new_again(repo, agent):
    repo.write(FEEDBACK, "".join(entry(number, description="word " * 1200) for number in (1, 2)))
    list(iter(agent.after_tool, ""))
    assert "FEEDBACK-002" not in agent.start(source="compact")
    assert "FEEDBACK-002" in agent.after_tool()


# With nothing to remember by


def _without_session(repo):
    return Agent(repo, session=None)


def _without_git(repo):
    (repo.root / ".git").rename(repo.root.parent / "moved")
    return Agent(repo)


def _with_unwritable_store(repo):
    repo.write(".git/feedback-hooks/ledger/sessions", "A file, where a folder should be.")
    return Agent(repo)


@pytest.mark.parametrize("make_agent", [_without_session, _without_git, _with_unwritable_store])
def test_without_a_record_nothing_is_denied_and_one_stop_is_blocked(repo, make_agent):
    repo.write(FEEDBACK, entry(1, "Billing", "BLOCKER"))
    agent = make_agent(repo)
    assert "Billing" in agent.prompt()
    assert agent.before_tool() == ""
    assert agent.after_tool() == ""
    assert "Billing" in agent.stop()
    assert agent.stop_again() == ""


@pytest.mark.parametrize("damage", ["", "[]", '{"given": 3}', '{"given": {}, "held": [], "denial": 1}'])
def test_a_damaged_record_only_repeats_the_feedback(repo, agent, damage):
    repo.write(FEEDBACK, entry(1))
    agent.after_tool()
    session_files(repo)[0].write_text(damage)
    assert "Title 1" in agent.after_tool()
    assert agent.after_tool() == ""


def test_the_longest_idle_sessions_are_dropped(repo, agent, monkeypatch):
    monkeypatch.setattr(session, "MOST_SESSIONS", 3)
    repo.write(FEEDBACK, entry(1))
    agent.after_tool()
    for number in range(5):
        Agent(repo, session=f"../../{number}").start()
        assert agent.after_tool() == ""
    assert len(session_files(repo)) == 3


def test_a_record_forgets_all_but_the_latest_of_what_is_out_of_force(repo, agent, monkeypatch):
    monkeypatch.setattr(session, "MOST_PAST_SUBJECTS", 2)
    sizes = []
    for number in range(1, 7):
        repo.ok("say", "Use tabs")
        assert "Use tabs" in agent.after_tool()
        repo.ok("withdraw", number)
        assert "withdrew" in agent.after_tool()
        sizes.append(session_files(repo)[0].stat().st_size)
    assert sizes[-1] == sizes[2]


# When it says nothing


@pytest.mark.parametrize("fields", [{"timestamp": "2026-01-01T00:00:00Z"}, {"cursor_version": "2.4"}])
def test_another_client_that_runs_claudes_config_is_given_nothing(repo, agent, fields):
    say_blocker(repo)
    assert agent._replace(fields=fields).before_tool() == ""
    assert repo.data("show", "1")["deliveries"] == []


def test_a_turn_that_cursors_user_aborted_is_not_followed_up(repo):
    agent = Agent(repo, "cursor")
    repo.write(FEEDBACK, entry(1))
    assert agent.stop(status="aborted") == ""
    assert "About Title 1." in agent.stop(status="completed")


def test_show_names_a_tree_once_however_many_sessions_had_the_entry(repo):
    say_blocker(repo)
    for session_id in ("one", "two"):
        Agent(repo, session=session_id).start()
    assert len(repo.data("show", "1")["deliveries"]) == 2
    assert repo.ok("show", "1").out.count("claude") == 1


def test_the_variable_silences_it(repo, agent):
    say_blocker(repo)
    assert Agent(repo.with_env(FEEDBACK_HOOKS_AGENT="0")).before_tool() == ""
    assert "billing tables" in agent.before_tool()


@every_client
@pytest.mark.parametrize("value", [None, 7, [], [7], {}, "", "\0", "\ud800"], ids=ascii)
def test_fields_of_any_type_never_fail_it(channel, client, value):
    names = ["cwd", "session_id", "sessionId", "conversation_id", "workspace_roots", "agent_id", "hook_event_name"]
    event = EVENTS[client][BEFORE_TOOL]
    ran = channel.ok("agent-hook", "--client", client, "--event", event, stdin=dict.fromkeys(names, value))
    assert ran.said == ""


def test_an_unknown_client_is_named_on_stderr(channel):
    ran = channel.ok("agent-hook", "--client", "clod", stdin={})
    assert ran.out == ""
    assert "claude, codex, gemini, copilot or cursor" in ran.err


def test_a_slip_in_one_flag_keeps_the_dialect(repo):
    repo.write(FEEDBACK, entry(1))
    ran = repo.ok("agent-hook", "--max-chars", "many", "--client", "claude", stdin=Agent(repo).event(START))
    assert "Title 1" in ran.data["hookSpecificOutput"]["additionalContext"]


# The root


def _brief_from(folder, project, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(project.root))
    event = Agent(project).event(START) | {"cwd": str(folder)}
    return feedback_hooks.agent_hook(event, client="claude")


def test_an_agent_that_has_left_the_project_still_hears_from_it(repo, monkeypatch):
    repo.write(FEEDBACK, entry(1, "From the project"))
    vendored = Repo(repo.root / "vendor")
    vendored.git("init", "-q")
    for folder in (repo.root.parent, vendored.root, repo.root / "removed"):
        assert "From the project" in _brief_from(folder, repo, monkeypatch)


@pytest.mark.parametrize("name", ["a\0b", "\ud800", "x" * 300], ids=["null", "surrogate", "too long"])
def test_a_folder_that_cannot_exist_is_read_as_an_absent_one(repo, name):
    repo.write(FEEDBACK, entry(1, "From the project"))
    folder = str(repo.root / name)
    cursors_event = {"conversation_id": "one", "workspace_roots": [folder]}
    assert "From the project" in feedback_hooks.agent_hook(cursors_event, client="cursor", event="sessionStart")
    assert "From the project" in feedback_hooks.agent_hook({"hook_event_name": "SessionStart", "cwd": folder})


def test_a_folder_with_a_channel_of_its_own_wins(repo, monkeypatch):
    repo.write(FEEDBACK, entry(1, "From the project"))
    other = repo.clone("other")
    other.write(FEEDBACK, entry(1, "From the clone"))
    assert "From the clone" in _brief_from(other.write("src/a", "").parent, repo, monkeypatch)


def test_a_tree_of_an_ignored_channel_answers_for_itself(folder, monkeypatch):
    folder.git("init", "-q")
    folder.write(".gitignore", ".vibe/\n")
    folder.commit()
    tree = folder.add_tree("agent-1")
    folder.ok("say", "Only for main")
    folder.ok("say", "For the tree", "--to", "agent-1")
    brief = _brief_from(tree.root, folder, monkeypatch)
    assert "For the tree" in brief
    assert "Only for main" not in brief


# With no --client


def test_with_no_client_it_speaks_to_claude_code(repo):
    say_blocker(repo)
    reply = repo.ok("agent-hook", stdin=Agent(repo).event(BEFORE_TOOL)).data
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert [found["client"] for found in repo.data("show", "1")["deliveries"]] == ["claude"]


# The fast path


@pytest.mark.slow
@every_client
def test_a_call_with_nothing_new_is_replayed_until_there_is_news(repo, client, unmeasured):
    agent = Agent(repo.add_tree("agent-1"), client)
    say_blocker(repo)
    agent.start()

    def run_hook(moment, number):
        agent.tree.write("code.py", f"number = {number}\n")
        event = json.dumps(agent.event(moment, tool_name=f"tool-{number}", tool_input={"number": number}))
        command = ["feedback-hooks", "agent-hook", *agent.flags(moment)]
        return agent.tree.shell(*command, stdin=event, env={"PYTHONPROFILEIMPORTTIME": "1"})

    for moment in (BEFORE_TOOL, AFTER_TOOL):
        assert "argparse" in run_hook(moment, 1).err
    agent.tree.commit()
    for moment in (BEFORE_TOOL, AFTER_TOOL):
        assert "argparse" not in run_hook(moment, 2).err
    say_blocker(repo, "Leave the users alone")
    assert "Leave the users alone" in run_hook(BEFORE_TOOL, 3).out


@pytest.mark.parametrize("order", [("start", "prompt"), ("prompt", "start")])
def test_copilots_first_two_hooks_give_the_brief_once_in_either_order(repo, order):
    say_blocker(repo)
    repo.ok("gate", "open", "testing", "--id", "3")
    agent = Agent(repo, "copilot")
    text = "".join(getattr(agent, moment)() for moment in order)
    assert text.count("billing tables") == 1
    assert text.count("waits for a person") == 1


def test_a_report_that_a_script_imports_as_an_agent_is_delivered(repo, agent):
    issues = [{"severity": "must_fix", "description": "Tests fail", "missing_criteria": ["Add the totals"]}]
    repo.as_agent().ok("coach", "import", repo.write("runs/coach_turn_1.json", report(1, issues)))
    assert "Add the totals" in agent.after_tool()
