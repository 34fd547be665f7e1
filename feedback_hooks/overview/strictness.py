"""Which warnings fail under `--strict`."""

from feedback_hooks.channel.files import FEEDBACK
from feedback_hooks.formats.diagnostics import Diagnostic

# These fail with or without `guard`. Never add to them: an upgrade must not fail files that passed.
_ALWAYS_FAIL = frozenset(
    {
        "agentctl-blind",
        "all-rejected",
        "comment",
        "conflict",
        "encoding",
        "escape",
        "gate-name",
        "left-open",
        "not-delivered",
        "not-portable",
        "pass-with-changes",
        "reused-id",
        "spelling",
        "stray-text",
        "unanswered",
        "undecided",
        "unexplained-failure",
        "withdrawn",
        # Errors, which the pre-commit hook makes warnings in a gate that is not tracked.
        "bad-value",
        "gate-replaced",
        "lost-words",
        "missing-key",
        "no-such-file",
        "nul-bytes",
        "repeated-key",
        "swallowed-key",
        "too-deep",
        "too-large",
        "unknown-key",
        "unreadable",
        "yaml-syntax",
    }
)

# Unprocessed entries are for `next` to judge. An entry that only the local store holds is in no commit. An issue
# that its thread has settled is settled, whatever its Status.
_NEVER_FAIL = frozenset({"unprocessed", "lost-entry", "status-behind"})


def fails_when_strict(warning: Diagnostic, guard: bool) -> bool:
    if warning.code in _NEVER_FAIL:
        return False
    if guard:
        return True
    if warning.code == "lost-issue":  # An entry's loss fails, but not an archived record's.
        return warning.path.endswith(FEEDBACK)
    return warning.code in _ALWAYS_FAIL
