"""One table of fields drives the scanner, the issue, the archive and `add`."""

import shutil
import sys

import pytest
from support import CHECKOUT, FEEDBACK, HISTORY, STATE, entry

SCRIPT = """
import feedback_hooks
from feedback_hooks.channel.files import Channel
from feedback_hooks.channel.new_entry import NewEntry, append_entry
from feedback_hooks.repo.root import open_project
from feedback_hooks.repo.sources import Source

project = open_project(".")
texts = dict.fromkeys(["title", "description", "expected", "proposed_action"], "Words")
entry = NewEntry({**texts, "impact": "MINOR", "type": "bug", "due_date": "Friday\\nat noon"}, "0123abcd")
(file,) = append_entry(Channel(Source(project)), entry).planned_files()
project.absolute(file.path).write_bytes(file.data)
assert feedback_hooks.inject(".").ok
assert feedback_hooks.ack(".").ok
(link,) = Channel(Source(project)).links.current
print(repr([link.issue.value("due_date"), link.record.value("due_date")]))
"""


@pytest.mark.usefixtures("unmeasured")
def test_a_row_added_to_the_table_is_carried_from_add_to_the_archive(channel):
    package = channel.root / "feedback_hooks"
    shutil.copytree(CHECKOUT / "feedback_hooks", package)
    shutil.copytree(CHECKOUT / "schemas", package / "schemas")
    channel.replace("feedback_hooks/channel/fields.py", "_TABLE = (", '_TABLE = (FieldSpec("due_date", "Due date"),')
    ran = channel.shell(sys.executable, "-c", SCRIPT)
    assert ran.out.strip() == repr(["Friday\nat noon"] * 2)
    assert "  - Due date: Friday\n    > at noon\n" in channel.read(STATE)
    assert "  - Due date: Friday\n    > at noon\n" in channel.read(HISTORY)


@pytest.mark.parametrize(
    "more", ["  - Deliver to:\n", "  - Deliver to: a\n  - Deliver to: b\n", "  - Deliver by: Friday\n"]
)
def test_a_newer_field_makes_no_valid_entry_invalid(channel, more):
    channel.write(FEEDBACK, entry(more=more))
    assert channel.problems("inject") == []
    assert channel.problems() == []
