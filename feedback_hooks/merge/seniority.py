"""Which of two entries or issues with one ID keeps it: the one that others have known for longer."""

from feedback_hooks.channel.files import Channel, channel_paths
from feedback_hooks.merge.identity import title_words
from feedback_hooks.repo.root import Project
from feedback_hooks.repo.sources import committed

# Where an ID is looked for outside a merge, the most widely known first.
PUBLISHED_FIRST: tuple[str, ...] = ("@{upstream}", "origin/HEAD", "HEAD^", "HEAD")


class Seniority:
    """Ranks by the first of `revisions` that has the ID with that title. Each is read only if it is needed."""

    def __init__(self, project: Project, revisions: tuple[str, ...]) -> None:
        self._project = project
        self._revisions = revisions
        self._known_at: dict[str, set[tuple[str, str]]] = {}

    def rank(self, plain_id: str, title: str) -> int:
        """The lower, the more senior."""
        for rank, revision in enumerate(self._revisions):
            if revision not in self._known_at:
                self._known_at[revision] = self._ids_and_titles(revision)
            if (plain_id, title_words(title)) in self._known_at[revision]:
                return rank
        return len(self._revisions)

    def _ids_and_titles(self, revision: str) -> set[tuple[str, str]]:
        if self._project.repository is None:
            return set()
        source = committed(self._project, revision, channel_paths(self._project))
        if source is None:
            return set()
        channel = Channel(source)
        entries = {(entry.id, title_words(entry.title)) for entry in channel.feedback.entries}
        return entries | {(issue.id, title_words(issue.title)) for issue in channel.state.issues}
