"""Every command, in the order of `--help`. Only the chosen command's module is imported."""

from typing import NamedTuple

PEOPLE = "for people"
AGENTS = "for agents"
SET_UP = "set-up"
OTHER = "other commands"
GROUPS = (PEOPLE, AGENTS, SET_UP, OTHER)


class Command(NamedTuple):
    """`module` is in this package. It has `define_NAME(parser)`, which adds the command's flags and its handler."""

    name: str
    group: str
    summary: str
    module: str
    # A client takes any other exit code for a verdict on the agent, so not even a usage error may fail the command.
    always_exits_0: bool = False
    # Run by git or by a client, many times a day. It says nothing that it was not asked.
    is_hook: bool = False


COMMANDS = (
    Command("say", PEOPLE, "say something to the agents", "say"),
    Command("inbox", PEOPLE, "list what awaits you, each with the command to type", "inbox"),
    Command("show", PEOPLE, "show an entry, who was given it, and its thread", "inbox"),
    Command("status", PEOPLE, "show what became of each entry", "status"),
    Command("accept", PEOPLE, "close an entry that is done, and archive it", "threads"),
    Command("reopen", PEOPLE, "open an entry again, and say why", "threads"),
    Command("amend", PEOPLE, "add to an entry, or change its impact", "threads"),
    Command("withdraw", PEOPLE, "take an entry back", "threads"),
    Command("add", PEOPLE, "append an entry to FEEDBACK.md; asks for what is missing", "add"),
    Command("answer", PEOPLE, "answer a gate, in any work tree", "answer"),
    #
    Command("brief", AGENTS, "print what an agent must know now", "brief"),
    Command("reply", AGENTS, "answer an entry, or (as a person) an agent's question", "threads"),
    Command("resolve", AGENTS, "say that an entry is done, with evidence", "threads"),
    Command("ask", AGENTS, "ask a person a question, and go on working", "ask"),
    Command("next", AGENTS, "say who acts next; fail while feedback is unprocessed", "next_step"),
    Command("gate", AGENTS, "ask a person to fill in a form: a review, a test or a choice", "gate"),
    Command("coach", AGENTS, "work with a reviewing agent's reports", "coach"),
    #
    Command("setup", SET_UP, "set up the channel, the git hooks and the agents' clients", "setup"),
    Command("init", SET_UP, "create FEEDBACK.md and STATE.md", "channel"),
    Command("install", SET_UP, "install the plain git hooks", "installing"),
    Command("uninstall", SET_UP, "remove the git hooks, and restore those that were there", "installing"),
    Command("doctor", SET_UP, "say whether each hook will fire, and how to mend it", "installing"),
    #
    Command("validate", OTHER, "check the feedback, gates and coach reports", "validate"),
    Command("inject", OTHER, "turn new entries into issues in STATE.md", "channel"),
    Command("ack", OTHER, "move processed entries to HISTORY.md", "channel"),
    Command("fix", OTHER, "mend merges, IDs and bare checkboxes; put back what was lost", "fix"),
    Command("ci", OTHER, "run the checks of a CI job: validate, the guard and next", "ci"),
    Command("hook", OTHER, "run a hook, as git or a hook runner does", "hook", is_hook=True),
    Command("agent-hook", OTHER, "answer an agent client's hook", "agent_hook", always_exits_0=True, is_hook=True),
    Command("schema", OTHER, "the JSON Schemas, for editors and other validators", "schema"),
    Command("feedback", OTHER, "agentctl's spelling of validate, inject and ack", "agentctl"),
)
COMMANDS_BY_NAME = {command.name: command for command in COMMANDS}
