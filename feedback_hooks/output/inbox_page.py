"""The text of `inbox`: what awaits a person, each with the command to type."""

from collections.abc import Sequence

from rich.text import Text

from feedback_hooks.formats.wording import counted, printable
from feedback_hooks.output.page import IMPACT_STYLES, aligned, fitted, page_width, paragraphs, words
from feedback_hooks.output.phrases import short_age
from feedback_hooks.reports.inbox import InboxItem

# A question is answered from this page, so it is never cut. The rest has `show`.
_SHOWN_WHOLE = ("question", "gate")
_MOST_LINES = 4


def inbox_page(items: Sequence[InboxItem]) -> list[Text]:
    if not items:
        return [Text("Nothing awaits you.")]
    width = page_width()
    lines = []
    for item, heading in zip(items, aligned([_cells(item) for item in items]), strict=True):
        lines += [fitted(heading, width), *_body(item, width), _command(item), Text()]
    return lines[:-1]


def _cells(item: InboxItem) -> list[Text]:
    tree = words(item.tree)
    if item.merged is False:
        tree.append(" (not merged)", style="yellow")
    return [
        words(item.kind, "bold"),
        words(f"{item.id} {item.key}"),
        words(item.impact, IMPACT_STYLES.get(item.impact, "")),
        tree,
        words(short_age(item.time), "dim"),
        words(item.title),
    ]


def _body(item: InboxItem, width: int) -> list[Text]:
    if item.text == item.title or not item.text:
        return []
    lines = paragraphs(item.text, "  > ")
    if item.kind in _SHOWN_WHOLE:
        return lines + [Text("  - ").append(words(option)) for option in item.options]
    shown = [fitted(line, width) for line in lines[:_MOST_LINES]]
    if len(lines) > _MOST_LINES:
        shown.append(Text(f"  ... and {counted(len(lines) - _MOST_LINES, 'more line')}", style="dim"))
    return shown


def _command(item: InboxItem) -> Text:
    """Alone on its line and never cut, so that it can be copied whole."""
    return Text("  " + printable(item.command).replace("\n", " "), style="green")
