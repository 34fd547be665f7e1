"""Which files have passed a check, so that the next run need not check them again. Forgetting only costs time."""

from collections.abc import Collection

from feedback_hooks.repo import inputs


def passed_before(check: str) -> set[str]:
    """The keys that were last kept for `check`. A key names a file's content and all else that the check depends on."""
    return set(inputs.recall(f"passed-{check}") or ())


def keep_passed(check: str, keys: Collection[str]) -> None:
    if set(keys) != passed_before(check):
        inputs.remember(f"passed-{check}", sorted(keys))
