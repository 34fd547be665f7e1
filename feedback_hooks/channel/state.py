"""STATE.md, scanned, and whether agentctl, which knows only lines, can see its issues."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from feedback_hooks.channel.issue import Issue, is_header_of_feedback, read_issue
from feedback_hooks.channel.lines import LineForm, classify
from feedback_hooks.channel.sections import Section, find_section
from feedback_hooks.formats.diagnostics import Diagnostic, errors_in
from feedback_hooks.formats.markdown import LineKind, Outline, indent_of, read_outline
from feedback_hooks.formats.textfile import TextFile


class StateFile(NamedTuple):
    """`issues` are those under `## Active issues`, and those from feedback wherever they stand.

    `by_id` has the first issue with each ID. `last_issue_end` is the row after the section's last issue.
    """

    file: TextFile
    section: Section
    issues: tuple[Issue, ...]
    by_id: Mapping[str, Issue]
    last_issue_end: int

    def lines_of(self, issue: Issue) -> list[str]:
        return self.file.bare_lines[issue.start : issue.end]

    def has_same_issues(self, other: "StateFile") -> bool:
        ours, theirs = (
            [(issue.in_section, state.lines_of(issue)) for issue in state.issues] for state in (self, other)
        )
        return ours == theirs

    def appended(self, lines: list[str]) -> TextFile:
        return self.section.appended(lines, self.last_issue_end)

    def problems(self) -> list[Diagnostic]:
        """What makes the file unsafe to act on, and a warning if its encoding is a guess."""
        found = self.file.problems() + self.section.outline.conflicts()
        if errors_in(found):
            return found
        for issue in self.issues:
            first = self.by_id.get(issue.id, issue)
            if first is not issue:
                message = f"duplicate ID: {issue.id} is already used on line {first.start + 1}"
                column = self.file.line(issue.start).find(issue.id)
                hint = "Run `feedback-hooks fix` to renumber it."
                found.append(self.file.error("repeated-issue", issue.start, column, message, hint))
        return found


def scan_state(file: TextFile) -> StateFile:
    outline = read_outline(file)
    section = find_section(outline, "Active issues")
    inside = list(issues_in(outline, range(section.start, section.end), in_section=True))
    before = issues_in(outline, range(section.start), in_section=False)
    after = issues_in(outline, range(section.end, len(outline.lines)), in_section=False)

    issues = [issue for issue in inside if issue.has_checkbox and not _is_template(issue)]
    damaged = [issue for issue in inside if not issue.has_checkbox]
    issues += _without_mentions([*damaged, *before, *after], taken={issue.id for issue in issues})
    issues.sort(key=lambda issue: issue.start)
    by_id = {issue.id: issue for issue in reversed(issues) if issue.id}
    return StateFile(file, section, tuple(issues), by_id, max((issue.end for issue in inside), default=0))


def _without_mentions(candidates: list[Issue], taken: set[str]) -> Iterable[Issue]:
    """Of the items that start with the same IDs, one is the issue, and the rest only speak of it, as in a log."""
    best: dict[str, Issue] = {}
    for issue in sorted(candidates, key=lambda issue: (issue.has_checkbox, len(issue.fields)), reverse=True):
        is_line_of_a_log = not (issue.in_section or issue.has_checkbox or issue.field("Status"))
        if issue.id not in taken and not is_line_of_a_log:
            best.setdefault(issue.id, issue)
    return best.values()


def _is_template(issue: Issue) -> bool:
    return not issue.feedback_id and ("<short title>" in issue.title or issue.title.lower() in ("none", "none."))


def issues_in(outline: Outline, rows: range, in_section: bool) -> Iterator[Issue]:
    start: int | None = None
    end = 0
    nesting = ""
    for row in rows:
        text = outline.lines[row]
        if not text.strip():
            continue
        if start is not None and text.startswith(nesting) and "ISSUE-" not in text:  # As most lines are.
            end = row + 1
            continue
        is_nested = start is not None and _is_under(outline, row, start)
        begins = _starts_issue(outline, row, is_nested, in_section)
        if start is not None and (begins or not (is_nested or _runs_on(outline, row, end))):
            yield read_issue(outline, start, end, in_section)
            start = None
        if begins:
            start = row
            nesting = " " * (indent_of(text) + 1)
        end = row + 1
    if start is not None:
        yield read_issue(outline, start, end, in_section)


def _is_under(outline: Outline, row: int, header_row: int) -> bool:
    """Whether the line is indented under the header, or is a field under a header that has become a heading."""
    text = outline.lines[row]
    if indent_of(text) > indent_of(outline.lines[header_row]):
        return True
    return outline.kinds[header_row] is LineKind.HEADING and classify(text).form is LineForm.FIELD


def _starts_issue(outline: Outline, row: int, is_nested: bool, in_section: bool) -> bool:
    text = outline.lines[row]
    if (is_nested and "ISSUE-" not in text) or not outline.is_prose(row):
        return False
    line = classify(text)
    if in_section and line.form is LineForm.CHECKBOX:
        return not is_nested or line.content.startswith("ISSUE-")
    return not is_nested and is_header_of_feedback(line)


def _runs_on(outline: Outline, row: int, item_end: int) -> bool:
    """Whether an unindented line continues the item straight above it."""
    if row != item_end or outline.kinds[row] in (LineKind.HEADING, LineKind.RULE, LineKind.COMMENT):
        return False
    return classify(outline.lines[row]).form is LineForm.TEXT


def unseen_by_agentctl(state: StateFile) -> list[Diagnostic]:
    """It reads from the first exact heading to the next `## `, fenced or not."""
    heading = state.section.heading
    if heading is None:
        return []
    titles = _heading_lines(state.file.bare_lines)
    start = next((row for row, title in titles.items() if title == "active issues"), None)
    if start is None:
        return [_blind(state, heading.start, "this heading is not the one it looks for", "Write `## Active issues`.")]
    if start != heading.start:
        cause = f"it takes this line for the heading, not line {heading.start + 1}"
        return [_blind(state, start, cause, "Reword this line, or close the code fence or comment that hides it.")]
    end = next((row for row in titles if start < row < state.last_issue_end), None)
    if end is not None:
        return [_blind(state, end, "it takes this line for the section's end", "Put `> ` before it.")]
    return []


def _heading_lines(lines: list[str]) -> dict[int, str]:
    """The title, in lower case, of each line that starts with `## `, by row."""
    titles = {}
    for row, line in enumerate(lines):
        if line.lstrip().startswith("##"):
            marks, *words = line.lower().split()
            if marks == "##" and words:
                titles[row] = " ".join(words)
    return titles


def _blind(state: StateFile, row: int, cause: str, hint: str) -> Diagnostic:
    return state.file.warning("agentctl-blind", row, 0, f"agentctl cannot see the injected issues: {cause}", hint)
