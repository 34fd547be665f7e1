"""Git hooks that carry people's feedback to coding agents.

Only the names in `__all__` are public. Every hook imports this module, so it imports nothing itself:
a name is loaded when it is first used. Type checkers read the same names from `__init__.pyi`.
"""

__version__ = "0.3.0"

_MODULE_OF_EXPORT = {
    "AckResult": "actions.ack",
    "AgentStatus": "reports.presence",
    "AskResult": "actions.ask",
    "CheckFailure": "ledger.checks",
    "CiResult": "reports.ci",
    "ClientHealth": "installation.doctor",
    "Delivery": "actions.inject",
    "Diagnostic": "formats.diagnostics",
    "DoctorResult": "installation.doctor",
    "EntryStatus": "reports.rows",
    "EnvironmentFaultError": "formats.diagnostics",
    "FeedbackHooksError": "formats.diagnostics",
    "FixResult": "actions.fix",
    "Gate": "gates.store",
    "GateStatus": "reports.status",
    "HookHealth": "installation.doctor",
    "HookResult": "githooks.run",
    "ImportResult": "actions.coach_import",
    "InboxItem": "reports.inbox",
    "InjectResult": "actions.inject",
    "InvalidInputError": "formats.diagnostics",
    "JunitResult": "coach.junit",
    "Location": "ledger.quotes",
    "NextResult": "reports.next_step",
    "OpenedGate": "gates.store",
    "Receipt": "ledger.receipts",
    "Renumbered": "actions.fix",
    "Repair": "actions.fix",
    "ReviewResult": "actions.review",
    "RuleResult": "actions.rule",
    "RuleStatus": "reports.rules",
    "SayResult": "actions.say",
    "SetupChange": "installation.edits",
    "SetupResult": "installation.edits",
    "ShareResult": "actions.say",
    "ShowResult": "reports.status",
    "StallResult": "coach.stall",
    "Status": "reports.status",
    "TaskProgress": "coach.stall",
    "ThreadEvent": "reports.rows",
    "ThreadResult": "actions.respond",
    "ValidationResult": "reports.validate",
    "accept": "actions.respond",
    "accept_resolved": "actions.respond",
    "ack": "actions.ack",
    "add_entry": "actions.add",
    "agent_hook": "agents.hook",
    "agent_wait": "agents.waiter",
    "allow": "actions.respond",
    "amend": "actions.respond",
    "answer": "api.gates",
    "ask": "actions.ask",
    "ask_gate": "api.gates",
    "brief": "agents.situation",
    "ci": "reports.ci",
    "close_gate": "api.gates",
    "coach_junit": "coach.junit",
    "detect_stall": "actions.coach_import",
    "doctor": "api.installing",
    "export_schemas": "api.schemas",
    "extract_feedback": "api.coach",
    "feedback_signature": "api.coach",
    "fix": "actions.fix",
    "has_unprocessed_feedback": "reports.next_step",
    "import_report": "actions.coach_import",
    "inbox": "reports.inbox",
    "init": "actions.add",
    "inject": "actions.inject",
    "install": "api.installing",
    "list_gates": "api.gates",
    "list_schemas": "api.schemas",
    "next_step": "reports.next_step",
    "open_gate": "api.gates",
    "read_gate": "api.gates",
    "read_report": "api.coach",
    "read_schema": "api.schemas",
    "reopen": "actions.respond",
    "reply": "actions.respond",
    "resolve": "actions.respond",
    "review": "actions.review",
    "rule": "actions.rule",
    "rules": "reports.rules",
    "run_hook": "githooks.run",
    "say": "actions.say",
    "setup": "api.installing",
    "share": "actions.say",
    "show": "reports.status",
    "status": "reports.status",
    "uninstall": "api.installing",
    "validate": "reports.validate",
    "validate_channel": "reports.validate",
    "wait_for_gate": "api.gates",
    "withdraw": "actions.respond",
}

__all__ = list(_MODULE_OF_EXPORT)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF_EXPORT:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"{__name__}.{_MODULE_OF_EXPORT[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
