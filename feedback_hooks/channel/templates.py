"""The files that `init` writes. Their lines are short enough for markdownlint."""

STATE_TEMPLATE = "# STATE\n\n## Active issues\n\n- None.\n"
EXAMPLE_INTRODUCTION = "Tell the agent something:"
FEEDBACK_TEMPLATE = f"""\
# FEEDBACK

<!--
{EXAMPLE_INTRODUCTION} run `feedback-hooks say "..."`,
or copy this example below the comment and number it.
Impact is BLOCKER, MAJOR, MINOR or QUESTION.
Type is bug, feature, concern or question.
Standing orders go under a heading of their own, called Notes.

- [ ] FEEDBACK-NNN: A short title
  - Impact: MAJOR
  - Type: bug
  - Description: What you saw. Indent further lines
    like this one.
  - Expected: What must be true for this to be settled.
  - Proposed action: What the agent should do first.
-->
"""

_LINES_FROM_VERSION_0_1 = (
    "Tell the agent something: run `feedback-hooks add`, or copy this example below the comment and number it.",
    "Impact is BLOCKER, MAJOR, MINOR or QUESTION. Type is bug, feature, concern or question.",
)
# Whatever else stands in the example's comment was typed there by someone.
TEMPLATE_LINES = frozenset(line.strip() for line in (*FEEDBACK_TEMPLATE.splitlines(), *_LINES_FROM_VERSION_0_1))
