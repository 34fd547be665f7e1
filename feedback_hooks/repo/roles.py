"""Whether a command is run by a person or by an agent. This is a claim, not proof."""

from enum import Enum

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project

ROLE_VARIABLE = "FEEDBACK_HOOKS_ROLE"
# What each client sets in the shell that it gives its agent.
_CLIENTS_BY_VARIABLE = {
    "CLAUDE_CODE_SESSION_ID": "claude",
    "CODEX_THREAD_ID": "codex",
    "CODEX_SANDBOX": "codex",
    "GEMINI_CLI": "gemini",
    "COPILOT_CLI": "copilot",
    "COPILOT_AGENT": "copilot",
    "COPILOT_AGENT_SESSION_ID": "copilot",
    "CURSOR_AGENT": "cursor",
    "OPENCODE": "opencode",
    "CLINE_ACTIVE": "cline",
    "AUGMENT_AGENT": "augment",
    "AMP_CURRENT_THREAD_ID": "amp",
    "GOOSE_TERMINAL": "goose",
    "QWEN_CODE": "qwen",
    "AI_AGENT": "agent",
}
_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "COPILOT_AGENT_SESSION_ID")
_OFF = (None, "", "0", "false")
# The role with which the hook runs a command that a person typed as a prompt.
IN_PROMPT = "prompt"
# An uncommitted change may be a person's, so no message flatly tells an agent to undo one.
IF_NOT_YOURS = "If you did not make this change, leave it, and keep it out of your commit."


class Role(str, Enum):
    AGENT = "agent"
    PERSON = "person"


def current_role() -> Role:
    claimed = (inputs.variable(ROLE_VARIABLE) or "").strip().lower()
    if claimed in (Role.AGENT.value, Role.PERSON.value):
        return Role(claimed)
    if claimed != IN_PROMPT and shell_client():
        return Role.AGENT
    return Role.PERSON


def is_from_prompt() -> bool:
    return inputs.variable(ROLE_VARIABLE) == IN_PROMPT


def refuse_in_prompt(what: str) -> None:
    """An agent can write prompts too, so one must not run a program or publish anything."""
    if is_from_prompt():
        raise InvalidInputError(error("person-only", f"{what} cannot come from a prompt", "Run it in a terminal."))


def shell_client() -> str:
    """The client whose shell this is; empty in any other shell."""
    for variable, client in _CLIENTS_BY_VARIABLE.items():
        if inputs.variable(variable) not in _OFF:
            return client
    # Claude Code's extension sets this in an IDE's terminals too. Its agent's commands have no terminal.
    if inputs.variable("CLAUDECODE") not in _OFF and not inputs.has_terminal():
        return "claude"
    return ""


def shell_session() -> str:
    """The id of the agent's session, where its shell knows it."""
    for variable in _SESSION_VARIABLES:
        session = inputs.variable(variable)
        if session:
            return session
    return ""


def author_name(project: Project) -> str:
    """A person's name, as git has it, or an agent's client."""
    if current_role() is Role.AGENT:
        return shell_client() or Role.AGENT.value
    name = inputs.variable("GIT_AUTHOR_NAME")
    if not name and project.repository:
        name = project.repository.git.config("user.name")
    return name or Role.PERSON.value


def require_person(command: str) -> None:
    """The message does not name the variable, since an agent would take that for the fix."""
    if current_role() is Role.AGENT:
        message = f"`{command}` is a person's command, and this is an agent's shell"
        hint = "If you are a person, run it in your own terminal. An agent answers with `reply` or `resolve`."
        raise InvalidInputError(error("person-only", message, hint))
