"""The guard, on the commits that an agent's tool call has made. A client or `--no-verify` may have skipped git's hooks.

Each tree has a mark: the channel that HEAD had when a hook last looked. Only when that changes is anything else read.
"""

from itertools import groupby

from feedback_hooks.agents.brief import BLOCKER_RANK, STATE_PREFIX, TOLD, Message, indented
from feedback_hooks.formats.diagnostics import ERROR
from feedback_hooks.ledger.places import Places
from feedback_hooks.ledger.store import list_in, read_document
from feedback_hooks.repo.reflog import HeadMove, moves_since


class CommitWatch:
    """`_accused` has, for each run of commits with findings, the commit before it and what the findings are about."""

    def __init__(self, places: Places) -> None:
        assert places.store.folder is not None
        self._places = places
        self._name = f"heads/{places.here.id}.json"
        self._mark = read_document(places.store.folder / self._name)
        self._accused = [item for item in list_in(self._mark, "accused") if isinstance(item, list) and len(item) == 2]

    @property
    def has_moved(self) -> bool:
        return self._mark.get("channel") != self._channel

    @property
    def _channel(self) -> str:
        head = self._places.head
        if head is None:
            return ""
        return head.id

    def catch_up(self, was_agent: bool) -> None:
        """Move the mark to HEAD. What came between two calls is a person's."""
        moves, reflog_mark = moves_since(self._places.project.require_repository().git, list_in(self._mark, "reflog"))
        for commits in (list(run) for is_commit, run in groupby(moves, _commits) if is_commit and was_agent):
            subjects = list(self._errors(commits[0].before, commits[-1].after))
            if subjects:
                self._accused.append([commits[0].before, subjects])
        self._mark = {"channel": self._channel, "reflog": reflog_mark}
        self._save()

    def messages(self) -> list[Message]:
        """One for each run of commits whose findings HEAD still has."""
        messages = []
        for before, subjects in self._accused:
            errors = [text for subject, text in self._errors(str(before), "HEAD").items() if subject in subjects]
            if errors:
                heading = "A commit made during your last call changes open feedback. Mend it in a new commit:"
                subject = f"{STATE_PREFIX}commit after {before}"
                lines = [heading, *indented("\n".join(errors))]
                messages.append(
                    Message(BLOCKER_RANK, lines, "`git show`", {subject: TOLD}, from_person=False, holds=subject)
                )
        return messages

    def forget(self) -> None:
        """Once a stop has been blocked for them, a push and CI take over."""
        if self._accused:
            self._accused = []
            self._save()

    def _save(self) -> None:
        self._places.store.save(self._name, {**self._mark, "accused": self._accused})

    def _errors(self, before: str, after: str) -> dict[str, str]:
        from feedback_hooks.reports.guard import guard_made_commits  # Few calls commit to the channel.

        report = guard_made_commits(self._places.project, before, after)
        found = zip(report.subjects, report.diagnostics, strict=True)
        return {
            subject: f"{error.path}: {error.message}. {error.hint}"
            for subject, error in found
            if error.severity == ERROR
        }


def _commits(move: HeadMove) -> bool:
    """A merge's commit may have dropped either side's feedback."""
    return move.is_new_work or move.action.startswith("commit")
