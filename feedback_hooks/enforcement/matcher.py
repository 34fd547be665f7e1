"""The one matcher: whether some changes, or a command, break a rule."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from feedback_hooks.formats.diagnostics import InvalidInputError, error
from feedback_hooks.formats.wording import one_line, quoted, shorten
from feedback_hooks.ledger.events import Rule
from feedback_hooks.ledger.load import Ledger
from feedback_hooks.ledger.standing import Standing
from feedback_hooks.repo import inputs

BAD_RULE = "bad-rule"
_EXPRESSIONS = "patterns"
_FILES_NAMED = 8
_NOTHING = "(?!)"


class Change(NamedTuple):
    """`path` is from the root. The texts are read only if a rule forbids some."""

    path: str
    before: Callable[[], str]
    after: Callable[[], str]


def expression_of(pattern: str) -> tuple[str, bool]:
    """A gitignore pattern as a regular expression, and whether it takes files in rather than out."""
    hint = "Write it as in .gitignore, such as /billing/ or *.lock. For a class such as [[:upper:]], write [A-Z]."
    if "[[:" not in pattern:
        with suppress(AttributeError, ValueError, re.error):
            (parsed,) = _specification([pattern]).patterns
            return parsed.regex.pattern, bool(parsed.include)
    raise InvalidInputError(error(BAD_RULE, f"{quoted(pattern)} is not a pattern of files", hint))


def _specification(patterns: Iterable[str]) -> Any:
    from pathspec import GitIgnoreSpec  # It is slow to load, so a hook recalls what it said.

    return GitIgnoreSpec.from_lines([re.sub(r"^(!?)\./", r"\1/", pattern) for pattern in patterns])


class Patterns:
    """Gitignore's patterns."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._patterns = patterns
        # A path that a pattern matches holds the pattern's longest plain part.
        plain_parts = (
            re.split(r"[*?/]|\[.*\]|\\.?|^\./", pattern) for pattern in patterns if not pattern.startswith("!")
        )
        self.clues = [max(parts, key=len).strip() for parts in plain_parts]

    def match(self, path: str) -> bool:
        if not any(clue in path for clue in self.clues):
            return False
        verdicts = {includes for expression, includes in self._expressions if re.search(expression, path)}
        if len(verdicts) > 1:  # Their order counts, and whether each names the file or a folder.
            return bool(self._together.match_file(path))
        return True in verdicts

    @property
    def pathspecs(self) -> list[str]:
        """Git's way to say: at least every file that they match."""
        return [f"*{clue}*" for clue in self.clues]

    @cached_property
    def _expressions(self) -> list[tuple[str, bool]]:
        known = inputs.recall(_EXPRESSIONS) or {}
        for pattern in set(self._patterns) - known.keys():
            try:
                known[pattern] = expression_of(pattern)
            except InvalidInputError:  # Only an edited event can hold one.
                known[pattern] = _NOTHING, False
            inputs.remember(_EXPRESSIONS, known)
        return [known[pattern] for pattern in self._patterns]

    @cached_property
    def _together(self) -> Any:
        pairs = zip(self._patterns, self._expressions, strict=True)
        return _specification(pattern for pattern, (expression, _) in pairs if expression != _NOTHING)


class RuleMatcher:
    """A rule as it stands in one tree."""

    def __init__(self, ledger: Ledger, found: Standing) -> None:
        self.found = found
        self.key = found.feedback.key
        self.rule = found.terms.rule or Rule()
        self.protected = Patterns(self.rule.protect)
        self.scope = Patterns(self.rule.paths)
        self._ledger = ledger
        self._channel = f"{ledger.places.project.settings.channel_dir}/"

    @cached_property
    def commands(self) -> list[list[str]]:
        from feedback_hooks.enforcement.shell_lines import commands_in  # A commit has no command.

        return [words for line in self.rule.forbid_command for words in list(commands_in(line))[:1]]

    @property
    def concerns_files(self) -> bool:
        return bool(self.rule.protect or self.rule.forbid_text)

    def protects(self, path: str) -> bool:
        return self.protected.match(path) and not path.startswith(self._channel)

    def forbids_text_in(self, path: str) -> bool:
        is_in_scope = not self.rule.paths or self.scope.match(path)
        return bool(self.rule.forbid_text) and is_in_scope and not path.startswith(self._channel)

    def broken_by(self, changes: Sequence[Change]) -> list[str]:
        """The paths at fault. Text that only moves from one file to another breaks nothing."""
        paths = [change.path for change in changes if self.protects(change.path)]
        texts = [
            (change.path, change.before(), change.after()) for change in changes if self.forbids_text_in(change.path)
        ]
        for text in self.rule.forbid_text:
            gains = [(path, after.count(text) - before.count(text)) for path, before, after in texts]
            if sum(gain for _, gain in gains) > 0:
                paths += [path for path, gain in gains if gain > 0]
        return list(dict.fromkeys(paths))

    def forbidden_among(self, commands: Iterable[list[str]]) -> str:
        """The words of the first forbidden command; empty if there is none."""
        starts = (words for command in commands for words in self.commands if command[: len(words)] == words)
        return " ".join(next(starts, []))

    @property
    def name(self) -> str:
        """Such as: FEEDBACK-004 ("Leave billing alone")."""
        words = shorten(one_line(self.found.feedback.events[0].text), 1000)
        return f'{self._ledger.label(self.found)} ("{words}")'

    @property
    def ref(self) -> str:
        return self._ledger.ref(self.found)

    def fault_in(self, paths: Sequence[str]) -> str:
        """Such as: changes billing/a.py, which is protected."""
        names = ", ".join(paths[:_FILES_NAMED])
        if len(paths) > _FILES_NAMED:
            names += f" and {len(paths) - _FILES_NAMED} more"
        if all(map(self.protects, paths)):
            return f"changes what is protected: {names}"
        return f"adds {' or '.join(map(quoted, self.rule.forbid_text))} to {names}"


def rules_in_force(ledger: Ledger) -> list[RuleMatcher]:
    """Those for this tree."""
    standings = map(ledger.here, ledger.rules)
    return [RuleMatcher(ledger, found) for found in standings if found.is_rule and found.is_in_force]
