"""Asking a person for text on a terminal. What is pasted stays whole in the one answer.

A line of a paste that was taken for the end of an answer would fill the next fields, and the rest would run in the
shell. Not every terminal marks a paste, so Enter ends an answer only if nothing follows it at once.
"""

import asyncio
import sys
from collections.abc import Sequence

import questionary
from prompt_toolkit.input import Input, create_input
from prompt_toolkit.input.typeahead import get_typeahead, store_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output

from feedback_hooks.formats.diagnostics import InvalidInputError, error

# Longer than the gaps within a paste, and too short for a person to notice.
_PAUSE_SECONDS = 0.1


def ask_line(label: str, default: str = "") -> str:
    """Enter ends the answer."""
    return _ask(label, default, ends_with_empty_line=False)


def ask_paragraphs(label: str) -> str:
    """An empty line ends the answer."""
    return _ask(f"{label} (end with an empty line)", "", ends_with_empty_line=True)


def ask_choice(label: str, choices: Sequence[str], default: str | None = None) -> str:
    """The arrow keys move between the choices, and Enter takes one. Typing narrows them, so "no" is not lost."""
    question = questionary.select(
        label,
        list(choices),
        default=default,
        use_search_filter=True,
        use_jk_keys=False,
        output=create_output(sys.stderr),
    )
    try:
        return str(question.unsafe_ask())
    except EOFError:
        raise _input_ended() from None


def _ask(label: str, default: str, ends_with_empty_line: bool) -> str:
    terminal = create_input(sys.stdin)
    is_typed_ahead = _has_keys_waiting(terminal)
    if terminal.closed and not is_typed_ahead:
        raise _input_ended()
    if not label.endswith("?"):
        label += ":"
    question = questionary.text(
        label,
        default=default,
        multiline=True,
        instruction="\n ",
        key_bindings=_key_bindings(ends_with_empty_line, is_typed_ahead),
        input=terminal,
        output=create_output(sys.stderr),  # Stdout may be wanted for JSON.
    )
    try:
        answer: str = question.unsafe_ask()
    except EOFError:
        raise _input_ended() from None
    return answer.strip("\n")


def _input_ended() -> InvalidInputError:
    return InvalidInputError(error("usage", "the input ended, so nothing was written", "Run the command again."))


def _has_keys_waiting(terminal: Input) -> bool:
    """Whether answers were typed before the question was shown, as a script types them."""
    keys = get_typeahead(terminal) + terminal.read_keys()
    store_typeahead(terminal, keys)
    return bool(keys)


def _key_bindings(ends_with_empty_line: bool, is_typed_ahead: bool) -> KeyBindings:
    bindings = KeyBindings()

    @bindings.add("tab")
    def tab(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\t")

    @bindings.add("enter")
    def enter(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        is_on_empty_last_line = buffer.document.on_last_line and not buffer.document.current_line.strip()
        if ends_with_empty_line and not is_on_empty_last_line:
            buffer.insert_text("\n")
        elif is_typed_ahead:
            buffer.validate_and_handle()
        else:
            buffer.cursor_position = len(buffer.text)
            buffer.insert_text("\n")
            event.app.create_background_task(end_after_a_pause(event, buffer.text))

    async def end_after_a_pause(event: KeyPressEvent, text: str) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        if event.current_buffer.text == text:
            event.app.exit(result=text)

    return bindings
