"""Detecting a stall: consecutive turns of one task that got the same feedback, and so have the same signature.

Imported entries hold the signature, so that a report is imported once. A change to its masks would import old reports
again.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import md5
from itertools import pairwise

from feedback_hooks.coach.report import (
    APPROVE,
    SEND_BACK,
    Report,
    ReportIssue,
    all_criteria,
    criteria_of,
    failures_of,
    other_criteria,
    ranked_issues,
    reason_of,
    text_of,
    turn_of,
)
from feedback_hooks.coach.text import feedback_text
from feedback_hooks.formats.diagnostics import Diagnostic, InvalidInputError, error, warning
from feedback_hooks.formats.wording import one_line, quoted

_UNIT = r"(?:[mµμun]?s|m|h|(?i:m?secs?|(?:milli)?seconds?|mins?|minutes?|hours?))"
_NUMBER = r"\d{1,9}(?:[.,]\d{1,20}){0,3}"
_DURATION = rf"{_NUMBER} ?{_UNIT}"
_CODE_FRAME_MARGIN = r"(?m)^[ >]{0,12}\d{1,7} \|"  # > 12 | expect(x)

# What changes from run to run, with what stands in for it. The order matters.
_MASKS = (
    # A work tree's name, and then the path that leads to it.
    (r"(?i)(worktrees?[/\\])[^/\\\s]+", r"\1<tree>"),
    (r"(?<![^\s\"'(\[=])[^\s\"'(\[=]{0,500}?(?i:worktrees?)[/\\]<tree>", "<tree>"),
    # pytest's temporary folder.
    (r"pytest-of-[^/\\\s]{1,64}[/\\]pytest-\d+", "<tree>"),
    # 2m 5s, or 61.20s (0:01:01)
    (rf"(?<![\w.]){_DURATION}(?: ?{_DURATION}){{0,2}}\b(?: \(\d{{1,3}}:\d\d:\d\d\))?", "<duration>"),
    # 00:01:02.50
    (r"(?<![\w.:])\d{1,3}:\d\d(?::\d\d)?\.\d{1,9}(?![\w:])", "<duration>"),
    # duration_ms: 2.48, or Elapsed: 00:00:09
    (rf"(?i)\b((?:duration|elapsed|time)(?:_m?s)?\"?(?:[:=] ?| ))(?:\d{{1,3}}:){{0,2}}{_NUMBER}", r"\1<duration>"),
    # A banner's padding, which shrinks as its duration grows.
    (r"={4,}", "===="),
    # Line numbers: 12:5 error, line 3, a.py:10:4 and a.cs(10,4).
    (r"(?<!\S)\d{1,7}:\d{1,4}(?= (?:error|warning)\b)", "<n>"),
    (r"(?i)\b(lines? )\d+(?:-\d+)?", r"\1<n>"),
    (r"(\.[A-Za-z]\w{0,9})(?::\d+(?::\d+)?|\(\d+,\d+\))", r"\1:<n>"),
)
# A test's reason also prints its own values, some of which are new in each run.
_RANDOM_VALUES = (
    r"[\w.-]{0,100}\.\.\.[\w./-]*",  # The ends of a value that the runner has shortened.
    r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,]*|\d\d:\d\d:\d\d[\d.,]*|datetime\([\d, ]{9,60}",
    r"(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|0x[0-9a-f]{6,}|(?<=\w@)[0-9a-f]{5,})",
    r"(?=\w{0,40}\d)(?=\w{0,40}[A-Za-z])\w{8,}",  # A hash or a generated name.
    r"\d{9,}(?:\.\d+)?|\d+\.\d{6,}",  # A clock's reading.
    r"(?i:port|pid|process|thread|goroutine|seed|id|took)[ =:#'\"-]{1,4}\d[\d.]*",
    r"(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|::1\]?)(?::|', )\d+",
)
_RANDOM_VALUE = rf"(?<!\w)(?:{'|'.join(_RANDOM_VALUES)})"
# "2 failed in 3s" is the length of the run, not a measurement.
_TIMING = rf"(?<![\w.,])(?<!\bin )(\d{{1,9}}(?:\.\d{{1,20}})?) ?({_UNIT})\b"
_SECONDS_IN_UNIT = {"ms": 1e-3, "mil": 1e-3, "min": 60, "m": 60, "h": 3600, "u": 1e-6, "µ": 1e-6, "μ": 1e-6, "n": 1e-9}
_MUCH_FASTER = 0.8


def signature(report: Report) -> str:
    """The MD5 of the uncut feedback, whatever the order of its issues and criteria."""
    issues = sorted(_stable_parts(issue) for issue in ranked_issues(report))
    feedback = issues or _masked(text_of(report, "rationale"))
    signed = json.dumps([feedback, sorted(other_criteria(report))])
    return md5(signed.encode(), usedforsecurity=False).hexdigest()


def _stable_parts(issue: ReportIssue) -> list[object]:
    texts = [_masked(text_of(issue, key)) for key in ("description", "test_output")]
    reasons = [re.sub(_RANDOM_VALUE, "<value>", _masked(reason)) for reason in _reasons(issue)]
    return [*texts, sorted(criteria_of(issue)), *reasons]


def _reasons(issue: ReportIssue) -> list[str]:
    failures = failures_of(issue)
    return [reason_of(failures, criterion) for criterion in sorted(criteria_of(issue)) if criterion in failures]


def _masked(text: str) -> str:
    text = one_line(re.sub(_CODE_FRAME_MARGIN, "|", text))
    for pattern, mask in _MASKS:
        text = re.sub(pattern, mask, text)
    return text


DEFAULT_TURNS = 3


@dataclass(frozen=True)
class TaskProgress:
    """`turns` are the last ones that share a signature. `feedback` and `missing_criteria` are the latest turn's."""

    task_id: str
    stalled: bool
    last_turn: int
    approved: bool
    turns: list[int]
    signature: str
    feedback: str
    missing_criteria: list[str]


@dataclass(frozen=True)
class StallResult:
    tasks: list[TaskProgress]
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @property
    def stalled(self) -> bool:
        return any(task.stalled for task in self.tasks)


def find_stalls(reports: Mapping[str, Report], turns: int) -> StallResult:
    """Judge each task by its reports, which are valid and are given by path."""
    if turns < 2:
        raise InvalidInputError(error("usage", "a stall takes at least two turns", "Give --turns 2 or more."))
    tasks = []
    warnings = []
    for paths_by_turn in _paths_by_task_and_turn(reports):
        progress = _progress({turn: reports[path] for turn, path in paths_by_turn.items()}, turns)
        tasks.append(progress)
        warnings += _missing_turn(progress, paths_by_turn)
    return StallResult(tasks, warnings)


def _paths_by_task_and_turn(reports: Mapping[str, Report]) -> list[dict[int, str]]:
    tasks: dict[str, dict[int, str]] = {}
    for path, report in reports.items():
        paths_by_turn = tasks.setdefault(report["task_id"], {})
        turn = turn_of(report)
        if turn in paths_by_turn:
            message = f"turn {turn} of {quoted(report['task_id'])} is also in {paths_by_turn[turn]}"
            raise InvalidInputError(error("repeated-turn", message, "Give one run of a task at a time.", path))
        paths_by_turn[turn] = path
    return [tasks[task_id] for task_id in sorted(tasks)]


def _progress(reports_by_turn: Mapping[int, Report], turns: int) -> TaskProgress:
    last_turn = max(reports_by_turn)
    latest = reports_by_turn[last_turn]
    latest_signature = signature(latest)
    first_turn = last_turn + 1
    while _gives_feedback(reports_by_turn.get(first_turn - 1), latest_signature):
        first_turn -= 1
    same_turns = list(range(first_turn, last_turn + 1))
    if len(same_turns) >= turns and _is_speeding_up([reports_by_turn[turn] for turn in same_turns[-turns:]]):
        same_turns = [last_turn]
    return TaskProgress(
        task_id=latest["task_id"],
        stalled=len(same_turns) >= turns,
        last_turn=last_turn,
        approved=latest["decision"] == APPROVE,
        turns=same_turns,
        signature=latest_signature,
        feedback=feedback_text(latest),
        missing_criteria=all_criteria(latest),
    )


def _gives_feedback(report: Report | None, wanted_signature: str) -> bool:
    return report is not None and report["decision"] == SEND_BACK and signature(report) == wanted_signature


def _is_speeding_up(reports: Sequence[Report]) -> bool:
    """Whether one of the timings, which the signature masks, fell by more than noise at every turn."""
    series = zip(*map(_timings, reports), strict=False)
    return any(all(after < before * _MUCH_FASTER for before, after in pairwise(timings)) for timings in series)


def _timings(report: Report) -> list[float]:
    """The durations that the issues' descriptions and reasons name, in seconds."""
    issues = sorted(ranked_issues(report), key=_stable_parts)
    texts = [text for issue in issues for text in (text_of(issue, "description"), *_reasons(issue))]
    return [float(number) * _seconds_in(unit.lower()) for number, unit in re.findall(_TIMING, "\n".join(texts))]


def _seconds_in(unit: str) -> float:
    return next((seconds for start, seconds in _SECONDS_IN_UNIT.items() if unit.startswith(start)), 1)


def _missing_turn(progress: TaskProgress, paths_by_turn: Mapping[int, str]) -> list[Diagnostic]:
    """A warning if a gap in the turns may be hiding a stall."""
    if progress.stalled or not progress.turns:
        return []
    previous = progress.turns[0] - 1
    if previous in paths_by_turn or previous < min(paths_by_turn):
        return []
    message = f"turn {previous} of {quoted(progress.task_id)} is missing, so the turns before it were not compared"
    return [warning("missing-turn", message, "Add its report.", paths_by_turn[previous + 1])]
