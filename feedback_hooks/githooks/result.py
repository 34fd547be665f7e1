"""What a git hook hands back."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import Diagnostic


class HookResult(NamedTuple):
    """`details` is what `validate`, `inject` or `next_step` would return, or None if the hook had nothing to do."""

    exit_code: int = 0
    details: Any = None
    diagnostics: Sequence[Diagnostic] = ()
    advice: Sequence[str] = ()  # For whoever ran git.
    refused_ref: str = ""  # The ref that stops a push.
