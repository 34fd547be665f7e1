"""The text of `show`. Nothing that was said is cut, since a brief that had to cut it sends the agent here."""

from collections.abc import Sequence

from rich.text import Text

from feedback_hooks.formats.wording import listed
from feedback_hooks.ledger.events import FIRST_KINDS, Kind, is_question_key
from feedback_hooks.ledger.receipts import Receipt
from feedback_hooks.output.page import (
    IMPACT_STYLES,
    STAGE_STYLES,
    aligned,
    entry_label,
    event_heading,
    paragraphs,
    words,
)
from feedback_hooks.output.phrases import age, waited_for
from feedback_hooks.repo.roles import Role
from feedback_hooks.reports.rows import EntryStatus, ThreadEvent
from feedback_hooks.reports.status import ShowResult

_SHORT_COMMIT_ID = 7


def show_page(shown: ShowResult) -> list[Text]:
    entry = shown.entry
    lines = [words(f"{entry_label(entry)}: {entry.title}", "bold"), _facts(entry, shown.by_agent)]
    if entry.waiting_for:
        lines.append(words(f"Waiting for {listed(waited_for(entry.waiting_for), 'and')}."))
    if shown.events and shown.events[0].kind in FIRST_KINDS and shown.events[0].from_prompt:
        lines[1].append(", from a prompt", style="yellow")
    lines.append(Text())
    for label, text in shown.fields.items():
        lines += [words(f"{label}:", "bold"), *paragraphs(text, "  ")]
    if entry.check:
        lines += [words("Check:", "bold"), *paragraphs(entry.check, "  ")]
    for place in shown.places:
        if place.change:
            lines += [words(f"The change in {place.path}:", "bold"), *paragraphs(place.change, "  ")]
    if shown.check_failure:
        tree, time, output = shown.check_failure
        lines += [
            words(f"The check last failed in {tree}, {age(time)}:", "bold red"),
            *paragraphs(output, "  | ", "dim"),
        ]
    if shown.deliveries or not is_question_key(entry.id):
        lines += [Text(), *_deliveries(shown.deliveries)]
    # What was first said or asked is among the fields.
    lines += _thread([event for event in shown.events if event.kind not in FIRST_KINDS])
    return lines


def _facts(entry: EntryStatus, by_agent: bool) -> Text:
    if is_question_key(entry.id):
        return words(f"Asked in {entry.tree} {age(entry.written)}.")
    facts = [
        words(entry.impact, IMPACT_STYLES.get(entry.impact, "")),
        words(entry.stage, STAGE_STYLES.get(entry.stage, "")),
    ]
    if entry.issue and entry.issue_status:
        facts.append(words(f"{entry.issue} is {entry.issue_status}"))
    elif entry.issue:
        facts.append(words(entry.issue))
    if entry.tree:
        facts.append(words(f"in {entry.tree}"))
    if entry.written:
        facts.append(words(f"written {age(entry.written)}"))
    if entry.author:
        facts.append(words(f"by {entry.author}"))
    if entry.to:
        facts.append(words(f"for {listed(entry.to, 'and')}"))
    if entry.shared and not entry.issue:
        facts.append(words("shared"))
    if entry.settled_by_hand:
        facts.append(words("settled by hand, with no evidence", "yellow"))
    if by_agent:
        facts.append(words("an agent's words", "yellow"))
    return Text(", ").join(facts)


def _deliveries(receipts: Sequence[Receipt]) -> list[Text]:
    """One row for each tree and client, with the latest time. Every new session has a receipt of its own."""
    if not receipts:
        return [Text("No agent's hook has delivered it in this clone.", style="dim")]
    latest = {(receipt.tree, receipt.client): receipt.time for receipt in receipts}
    rows = [[Text(), words(tree), words(client), words(age(time), "dim")] for (tree, client), time in latest.items()]
    return [Text("Given to:", style="bold"), *aligned(rows)]


def _thread(events: Sequence[ThreadEvent]) -> list[Text]:
    lines = []
    for event in events:
        heading = event_heading(event)
        if event.kind == Kind.RESOLVE and event.head:
            heading.append(", at ", "dim").append(words(event.head[:_SHORT_COMMIT_ID], "dim"))
        if event.impact:
            heading.append(", as ").append(words(event.impact, IMPACT_STYLES.get(event.impact, "")))
        lines += [Text(), heading]
        if event.text:
            lines += paragraphs(event.text, "  ")
        if event.evidence:
            lines += [Text("  Evidence:", style="bold"), *paragraphs(event.evidence, "  | ", "dim")]
        elif event.kind == Kind.RESOLVE and event.role == Role.AGENT and not event.checked:
            lines.append(Text("  No evidence was given.", style="yellow"))
    return lines
