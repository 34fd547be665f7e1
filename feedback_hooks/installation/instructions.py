"""The block that tells agents how to answer: its words, and the files in which each client will read it."""

import re

from feedback_hooks.agents.clients.vocabulary import Client
from feedback_hooks.channel.files import FEEDBACK, STATE, channel_path
from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.textfile import TextFile
from feedback_hooks.installation.client_files import read_client_config
from feedback_hooks.installation.edits import BEGIN, END, find_block, past_link_files, with_paragraph, without_paragraph
from feedback_hooks.ledger.events import threads_folder
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import Source
from feedback_hooks.runners.configs import as_mapping, as_texts

AGENTS_FILE = "AGENTS.md"
_TITLE = "# Instructions for agents"
_BLOCK = """\
<!-- {begin} -->

## Feedback from people

People steer your work through `feedback-hooks`. A BLOCKER comes first.

- Run `feedback-hooks brief` before you start, and again before you stop.
- To answer an entry: `feedback-hooks reply ID "TEXT"`.
- Once it is done: `feedback-hooks resolve ID "what you did" --evidence FILE`,
  where FILE holds output that shows it, such as the tests'.
- To ask a person: `feedback-hooks ask "QUESTION"`. Go on with other work.
- If one of these prints a commit to make, commit those files with your work.
- Never edit, tick or remove a person's entry, and never answer a gate yourself.
- If the command is not installed, say so, and read these instead:
  `{feedback}`, `{state}` and `{threads}/`.
<!-- {end} -->
"""
# Codex reads only the first 32 KiB. This leaves room for the text above the block to grow.
_BYTES_SURE_TO_BE_READ = 24 * 1024
_FRONT_MATTER_AND_TITLE = re.compile(r"(?:---\r?\n(?s:.*?)\n---\r?\n)?(?:\s*(?:# .*|.+\r?\n=+\r?)\n)?")
_IMPORTS_AGENTS_FILE = re.compile(r"(?<!\S)@(?:\./)?AGENTS\.md\b")


def own_file(project: Project, client: Client) -> str | None:
    """The file that the client reads, unless it reads AGENTS.md too, or through that file."""
    try:
        context = as_mapping(read_client_config(project, client, client.config_path).get("context"))
        names = as_texts(context.get("fileName")) or as_texts(client.own_instructions)  # Gemini CLI's setting.
        if not names or _in_git(project, AGENTS_FILE) in [_in_git(project, name) for name in names]:
            return None
        text = Source(project).text_file(past_link_files(project, names[0])).text
    except InvalidInputError:  # The step that edits the config reports that.
        return None
    if _IMPORTS_AGENTS_FILE.search(text) or (client.reads_agents_md and not text.strip()):
        return None
    return names[0]


def _in_git(project: Project, path: str) -> str | None:
    return project.git_path(past_link_files(project, path))


def with_instructions(project: Project, file: TextFile) -> str:
    lines = _BLOCK.format(
        begin=BEGIN,
        end=END,
        feedback=channel_path(project, FEEDBACK),
        state=channel_path(project, STATE),
        threads=threads_folder(project.settings.channel_dir),
    ).splitlines()
    rest = file.with_text(without_instructions(file))
    if not rest.text:  # Markdown linters want a file to open with a title.
        rest = file.with_text(file.joined([_TITLE]))

    block = find_block(file)
    if block is None or not (file.text[: block.start] + file.text[block.end :]):
        text, end = with_paragraph(rest, lines), None
    elif file.text[block.start : block.end].split() == " ".join(lines).split():  # A formatter may have wrapped it.
        text, end = file.text, block.end
    else:
        text, end = file.text[: block.start] + file.joined(lines) + file.text[block.end :], block.end
    if len(text[:end].encode()) <= _BYTES_SURE_TO_BE_READ:
        return text
    opening = _FRONT_MATTER_AND_TITLE.match(rest.text)
    assert opening, "all of the pattern is optional"
    return with_paragraph(rest.with_text(opening[0]), lines) + rest.text[opening.end() :]


def without_instructions(file: TextFile) -> str:
    block = find_block(file)
    if block is None:
        return file.text
    text = without_paragraph(file, block)
    if text.strip() == _TITLE:
        return ""
    return text
