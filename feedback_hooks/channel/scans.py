"""Scanning each content once. Work trees and commits mostly hold the same files, and a scan never changes."""

from functools import cached_property
from weakref import WeakValueDictionary

from feedback_hooks.channel.archive import Archive
from feedback_hooks.channel.feedback import Feedback, scan_feedback
from feedback_hooks.channel.state import State, scan_state
from feedback_hooks.formats.textfile import TextFile


class Scans:
    """A file, read as whichever of the channel's files it is."""

    def __init__(self, file: TextFile) -> None:
        self._file = file

    @cached_property
    def feedback(self) -> Feedback:
        return scan_feedback(self._file)

    @cached_property
    def state(self) -> State:
        return scan_state(self._file)

    @cached_property
    def archive(self) -> Archive:
        return Archive(self._file)


_in_use: WeakValueDictionary[tuple[str, bytes | None], Scans] = WeakValueDictionary()


def scans_of(file: TextFile) -> Scans:
    """Files with the same path and content share these, for as long as someone holds them."""
    return _in_use.setdefault((file.path, file.data), Scans(file))
