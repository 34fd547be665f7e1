"""Git hooks that carry people's feedback to coding agents. Each name is imported when it is first used."""

__version__ = "0.1.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from feedback_hooks.api import (
        ack,
        add_entry,
        ask_gate,
        brief,
        close_gate,
        detect_stall,
        extract_feedback,
        feedback_signature,
        fix,
        has_unprocessed_feedback,
        import_report,
        init,
        inject,
        list_gates,
        next_step,
        open_gate,
        read_gate,
        read_report,
        status,
        validate,
        wait_for_gate,
    )
    from feedback_hooks.channel.ack import AckResult
    from feedback_hooks.channel.inject import Delivery, InjectResult
    from feedback_hooks.coach.stall import StallResult, TaskProgress
    from feedback_hooks.formats.diagnostics import (
        Diagnostic,
        EnvironmentFaultError,
        FeedbackHooksError,
        InvalidInputError,
    )
    from feedback_hooks.gates.opening import OpenedGate
    from feedback_hooks.gates.reading import Gate
    from feedback_hooks.merge.fix import FixResult, Renumbered
    from feedback_hooks.overview.coach_import import ImportResult
    from feedback_hooks.overview.next_step import NextResult
    from feedback_hooks.overview.status import EntryStatus, GateStatus, Status
    from feedback_hooks.overview.validation import ValidationResult

__all__ = [
    "AckResult",
    "Delivery",
    "Diagnostic",
    "EntryStatus",
    "EnvironmentFaultError",
    "FeedbackHooksError",
    "FixResult",
    "Gate",
    "GateStatus",
    "ImportResult",
    "InjectResult",
    "InvalidInputError",
    "NextResult",
    "OpenedGate",
    "Renumbered",
    "StallResult",
    "Status",
    "TaskProgress",
    "ValidationResult",
    "ack",
    "add_entry",
    "ask_gate",
    "brief",
    "close_gate",
    "detect_stall",
    "extract_feedback",
    "feedback_signature",
    "fix",
    "has_unprocessed_feedback",
    "import_report",
    "init",
    "inject",
    "list_gates",
    "next_step",
    "open_gate",
    "read_gate",
    "read_report",
    "status",
    "validate",
    "wait_for_gate",
]

# Functions are all in `api`.
_MODULES_OF_CLASSES = {
    "AckResult": "channel.ack",
    "Delivery": "channel.inject",
    "InjectResult": "channel.inject",
    "StallResult": "coach.stall",
    "TaskProgress": "coach.stall",
    "Diagnostic": "formats.diagnostics",
    "EnvironmentFaultError": "formats.diagnostics",
    "FeedbackHooksError": "formats.diagnostics",
    "InvalidInputError": "formats.diagnostics",
    "OpenedGate": "gates.opening",
    "Gate": "gates.reading",
    "ImportResult": "overview.coach_import",
    "FixResult": "merge.fix",
    "Renumbered": "merge.fix",
    "NextResult": "overview.next_step",
    "EntryStatus": "overview.status",
    "GateStatus": "overview.status",
    "Status": "overview.status",
    "ValidationResult": "overview.validation",
}

if not TYPE_CHECKING:  # A type checker would take any misspelt name for one of these.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"{__name__}.{_MODULES_OF_CLASSES.get(name, 'api')}"), name)
