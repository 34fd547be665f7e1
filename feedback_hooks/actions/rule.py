"""`rule`: a person's said entry that nobody answers, and that is enforced where it can be."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time
from typing import NamedTuple

from feedback_hooks.actions.say import begin_threads, result_of_saying, wants_sharing
from feedback_hooks.actions.speaking import addresses, load_for_speaking, new_event
from feedback_hooks.channel.fields import Impact
from feedback_hooks.channel.identifiers import new_key, with_plain_newlines
from feedback_hooks.channel.new_entry import title_of
from feedback_hooks.enforcement.matcher import BAD_RULE, Patterns, expression_of
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, warning
from feedback_hooks.formats.wording import quoted, seconds_in
from feedback_hooks.ledger.events import Kind, Rule, format_time
from feedback_hooks.ledger.places import Places
from feedback_hooks.repo import inputs
from feedback_hooks.repo.roles import require_person
from feedback_hooks.repo.root import StrPath, as_list, open_project
from feedback_hooks.repo.trees import Tree
from feedback_hooks.reports.presence import AgentStatus

_LONGEST_PATTERN = 1000
_LAST_TIME = 253_370_000_000  # In the year 9998.


class RuleResult(NamedTuple):
    """`matches` says how many files each pattern matches. `until` is a time in UTC. The rest is as for `say`."""

    id: str
    key: str
    title: str
    reaches: list[str]
    to: Sequence[str]
    until: str | None
    matches: Mapping[str, int]
    shared: bool
    only_this_clone: bool
    commit: str | None
    agents: Sequence[AgentStatus]
    diagnostics: Sequence[Diagnostic]


def rule(
    text: str,
    *,
    protect: str | Iterable[str] = (),
    forbid_command: str | Iterable[str] = (),
    forbid_text: str | Iterable[str] = (),
    paths: str | Iterable[str] = (),
    until: str | None = None,
    to: str | Iterable[str] = (),
    share: bool = False,
    root: StrPath | None = None,
) -> RuleResult:
    """Make a rule for every agent, or for those of `to`. `until` is a duration, such as "7d", or a date."""
    require_person("rule")
    text = with_plain_newlines(text).strip()
    if not text:
        raise InvalidInputError(error("empty-text", "a rule needs words", 'Give them first: feedback-hooks rule "..."'))
    protected, commands, texts, scope = (
        tuple(as_list(given)) for given in (protect, forbid_command, forbid_text, paths)
    )
    terms = Rule(protected, commands, texts, scope, _end_of(until))
    _check(terms)
    project = open_project(root)
    is_shared, problems = wants_sharing(project, share)
    ledger = load_for_speaking(project)
    places = ledger.places
    audience = addresses(places, as_list(to)) or None
    event = new_event(
        places, new_key(), Kind.SAY, "", title_of(text), text, impact=Impact.MAJOR, to=audience, rule=terms
    )
    (event,), commit = begin_threads(ledger, [event], is_shared)
    said = result_of_saying(ledger, event, commit, problems)
    trees = [tree for tree in places.work_trees if tree.name in said.reaches] or [places.here]
    matches = {
        pattern: _count(places, trees[0], Patterns([pattern, *(later for later in group[row:] if later[0] == "!")]))
        for group in (protected, scope)
        for row, pattern in enumerate(group)
        if pattern[0] != "!"
    }
    hint = f"Patterns are as in .gitignore. If it is a slip, run `feedback-hooks withdraw {said.id}`."
    problems += [
        warning("no-match", f"{quoted(name)} matches no file yet", hint) for name in matches if not matches[name]
    ]
    return RuleResult(
        id=said.id,
        key=said.key,
        title=said.title,
        reaches=said.reaches,
        to=said.to,
        until=terms.until or None,
        matches=matches,
        shared=said.shared,
        only_this_clone=said.only_this_clone,
        commit=commit,
        agents=said.agents,
        diagnostics=problems,
    )


def _check(terms: Rule) -> None:
    def refuse(message: str, hint: str) -> None:
        raise InvalidInputError(error(BAD_RULE, message, hint))

    for value in (value for values in terms[:4] for value in values):
        if not value.strip() or "\0" in value or len(value) > _LONGEST_PATTERN:
            refuse(f"{quoted(value)} is empty, too long or not text", f"Give up to {_LONGEST_PATTERN:,} characters.")
    for patterns in filter(None, (terms.protect, terms.paths)):
        for pattern in patterns:
            if "\n" in pattern or ".." in pattern.split("/"):
                refuse(
                    f"{quoted(pattern)} can match no file of the project", "Write it from the root, as /billing/ is."
                )
        takes_in = [expression_of(pattern)[1] for pattern in patterns]
        if True not in takes_in:
            refuse(f"{quoted(patterns[0])} only takes files out", "First give a pattern that takes some in.")
    for line in terms.forbid_command:
        from feedback_hooks.enforcement.shell_lines import only_command  # Most rules are on files.

        if not only_command(line):
            refuse(f"{quoted(line)} is not the start of one command", 'Give plain words, such as "git push".')


def _end_of(until: str | None) -> str:
    """A date lasts to its end, where the writer is."""
    if until is None:
        return ""
    hint = "Give a duration, such as 12h or 7d, or a date, such as 2030-01-31."
    try:
        if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", until):
            seconds = datetime.combine(date.fromisoformat(until), time.max).timestamp()
        elif until.endswith("w") and until[:-1].isdecimal():
            seconds = inputs.now() + 7 * seconds_in(f"{until[:-1]}d")
        elif until[-1:].isalpha():
            seconds = inputs.now() + seconds_in(until)
        else:
            raise ValueError(until)
    except (InvalidInputError, ValueError, OverflowError):
        raise InvalidInputError(error(BAD_RULE, f"{quoted(until)} is neither a duration nor a date", hint)) from None
    if not inputs.now() < seconds < _LAST_TIME:
        raise InvalidInputError(error(BAD_RULE, f"{quoted(until)} is not a time to come", hint))
    return format_time(seconds)


def _count(places: Places, tree: Tree, patterns: Patterns) -> int:
    """Ignored files count too."""
    prefix = places.project.git_prefix
    if tree.repository is None:
        root = places.project.root
        return sum(path.is_file() and patterns.match(path.relative_to(root).as_posix()) for path in root.rglob("*"))
    git_paths = tree.repository.git.records("ls-files", "--cached", "--others", "--", *patterns.pathspecs)
    return sum(path.startswith(prefix) and patterns.match(path.removeprefix(prefix)) for path in set(git_paths))
