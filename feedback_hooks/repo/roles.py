"""Whether a command is run by a person or by an agent. This is a claim, not proof."""

from enum import Enum

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.repo import inputs
from feedback_hooks.repo.root import Project

_ROLE_VARIABLE = "FEEDBACK_HOOKS_ROLE"
# What each client sets in the shell that it gives its agent.
_CLIENTS_BY_VARIABLE = {
    "CLAUDECODE": "claude",
    "CODEX_THREAD_ID": "codex",
    "GEMINI_CLI": "gemini",
    "COPILOT_CLI": "copilot",
}
_SESSION_VARIABLES = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "COPILOT_AGENT_SESSION_ID")


class Role(str, Enum):
    AGENT = "agent"
    PERSON = "person"


def current_role() -> Role:
    claimed = (inputs.variable(_ROLE_VARIABLE) or "").strip().lower()
    if claimed in (Role.AGENT.value, Role.PERSON.value):
        return Role(claimed)
    if shell_client():
        return Role.AGENT
    return Role.PERSON


def shell_client() -> str:
    """The client whose shell this is; empty in any other shell."""
    for variable, client in _CLIENTS_BY_VARIABLE.items():
        if inputs.variable(variable):
            return client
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
