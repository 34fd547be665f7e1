"""Git hooks that carry people's feedback to coding agents.

Only the names in `__all__` are public. Every hook imports this module, so it imports nothing itself:
a name is loaded when it is first used. Type checkers read the same names from `__init__.pyi`.
"""

__version__ = "0.2.0"

_MODULE_OF_EXPORT = {
    "AckResult": "channel.ack",
    "AskResult": "conversation.ask",
    "CiResult": "api.ci",
    "ClientHealth": "installation.doctor",
    "Delivery": "channel.inject",
    "Diagnostic": "formats.diagnostics",
    "DoctorResult": "installation.doctor",
    "EntryStatus": "overview.rows",
    "EnvironmentFaultError": "formats.diagnostics",
    "FeedbackHooksError": "formats.diagnostics",
    "FixResult": "merge.fix",
    "Gate": "gates.store",
    "GateStatus": "overview.status",
    "HookHealth": "installation.doctor",
    "HookResult": "githooks.result",
    "ImportResult": "conversation.coach_import",
    "InboxItem": "conversation.inbox",
    "InjectResult": "channel.inject",
    "InvalidInputError": "formats.diagnostics",
    "JunitResult": "coach.junit",
    "NextResult": "overview.next_step",
    "OpenedGate": "gates.store",
    "Receipt": "channel.deliveries",
    "Renumbered": "merge.fix",
    "Repair": "merge.fix",
    "SayResult": "conversation.say",
    "SetupChange": "installation.edits",
    "SetupResult": "installation.edits",
    "ShowResult": "conversation.show",
    "StallResult": "coach.stall",
    "Status": "overview.status",
    "TaskProgress": "coach.stall",
    "ThreadEvent": "overview.rows",
    "ThreadResult": "conversation.responses",
    "ValidationResult": "overview.validation",
    "accept": "api.threads",
    "ack": "api.channel",
    "add_entry": "api.channel",
    "amend": "api.threads",
    "answer": "api.answer",
    "ask": "api.ask",
    "ask_gate": "api.gates",
    "brief": "api.agents",
    "agent_hook": "api.agent_hook",
    "ci": "api.ci",
    "close_gate": "api.gates",
    "coach_junit": "api.junit",
    "detect_stall": "api.coach",
    "doctor": "api.installing",
    "export_schemas": "api.schemas",
    "extract_feedback": "api.coach",
    "feedback_signature": "api.coach",
    "fix": "api.fix",
    "has_unprocessed_feedback": "api.next_step",
    "import_report": "api.coach",
    "inbox": "api.inbox",
    "init": "api.channel",
    "inject": "api.channel",
    "install": "api.installing",
    "list_gates": "api.gates",
    "list_schemas": "api.schemas",
    "next_step": "api.next_step",
    "open_gate": "api.gates",
    "read_gate": "api.gates",
    "read_report": "api.coach",
    "read_schema": "api.schemas",
    "reopen": "api.threads",
    "reply": "api.threads",
    "resolve": "api.threads",
    "run_hook": "api.hooks",
    "say": "api.say",
    "setup": "api.setup",
    "show": "api.inbox",
    "status": "api.status",
    "uninstall": "api.installing",
    "validate": "api.validation",
    "validate_channel": "api.validation",
    "wait_for_gate": "api.gates",
    "withdraw": "api.threads",
}

__all__ = list(_MODULE_OF_EXPORT)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF_EXPORT:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_MODULE_OF_EXPORT[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
