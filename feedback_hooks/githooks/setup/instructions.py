"""The block in AGENTS.md, which tells any agent how to get feedback and answer it."""

from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.githooks.setup.blocks import BEGIN, END, find_block, with_paragraph, without_paragraph

INSTRUCTIONS_FILE = "AGENTS.md"
_BLOCK = f"""\
<!-- {BEGIN} -->

## Feedback from people

People steer your work through `feedback-hooks`. A BLOCKER comes first.

- Run `feedback-hooks brief` before you start, and again before you stop.
- To answer an entry or take note of a rule: `feedback-hooks reply ID "TEXT"`.
- Once it is done: `feedback-hooks resolve ID "what you did" --evidence FILE`,
  where FILE holds output that shows it, such as the tests'.
- To ask a person: `feedback-hooks ask "QUESTION"`. Go on with other work.
- Commit the files that these commands write.
- Never edit, tick or remove a person's entry, and never answer a gate yourself.

<!-- {END} -->
"""


def with_instructions(file: TextFile) -> str:
    block = find_block(file)
    if block is None:
        return with_paragraph(file, _BLOCK.splitlines())
    if file.text[block.start : block.end].split() == _BLOCK.split():  # A formatter may have wrapped it anew.
        return file.text
    return file.text[: block.start] + file.joined(_BLOCK.splitlines()) + file.text[block.end :]


def without_instructions(file: TextFile) -> str:
    block = find_block(file)
    if block is None:
        return file.text
    return without_paragraph(file, block)
