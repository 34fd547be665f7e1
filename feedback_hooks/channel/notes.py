"""Notes: the prose of FEEDBACK.md, which is passed to agents as it stands and has no status."""

from __future__ import annotations

import re

from feedback_hooks.channel.feedback import Feedback
from feedback_hooks.channel.prose import Passage, passages, text_after_comment
from feedback_hooks.formats.markdown import Heading, Kind

# Inline code may show a comment, and stays. Neither pattern reads past the next place where it could start.
_CODE_OR_COMMENT = re.compile(r"(`[^`]*`)|[ \t]?<!--(?:(?!<!--|-->).)*-->", re.DOTALL)


def notes(feedback: Feedback) -> str:
    """All prose outside entries and comments, with the headings over it. It is empty if there is none."""
    paragraphs = []
    shown: set[Heading] = set()
    for run in _runs(feedback):
        for heading in run[0].headings:
            if heading not in shown and not _is_file_title(heading):
                shown.add(heading)
                paragraphs.append(f"{'#' * heading.level} {heading.title}")
        paragraphs.append(_text_of(feedback, run))
    return "\n\n".join(paragraphs)


def _runs(feedback: Feedback) -> list[list[Passage]]:
    """The passages, grouped where one follows straight on another. A code fence stands alone."""
    kinds = feedback.outline.kinds
    runs: list[list[Passage]] = []
    for passage in passages(feedback.outline, feedback.loose_rows):
        follows_on = bool(runs) and runs[-1][-1].end == passage.start
        if follows_on and Kind.FENCED not in (kinds[passage.start - 1], kinds[passage.start]):
            runs[-1].append(passage)
        else:
            runs.append([passage])
    return runs


def _is_file_title(heading: Heading) -> bool:
    return heading.level == 1 and heading.title.lower() in ("feedback", "feedback.md")


def _text_of(feedback: Feedback, run: list[Passage]) -> str:
    kinds = feedback.outline.kinds
    lines = []
    for row in range(run[0].start, run[-1].end):
        line = feedback.file.line(row)
        if kinds[row] is Kind.COMMENT:
            line = text_after_comment(line).lstrip()
        lines.append(line.rstrip())
    text = "\n".join(lines)
    if kinds[run[0].start] in (Kind.FENCED, Kind.INDENTED):
        return text
    return _CODE_OR_COMMENT.sub(r"\1", text).rstrip()
