"""The repository and commit that this package was installed from."""

import json
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit, urlunsplit
from urllib.request import url2pathname

from feedback_hooks.repo.repository import repository_at


class Origin(NamedTuple):
    """`url` holds no credential."""

    url: str
    commit: str

    @property
    def is_local(self) -> bool:
        return self.url.startswith("file:")


def installed_origin() -> Origin | None:
    """None if it came from a wheel, an archive, or a folder that is not a git repository."""
    record = _direct_url()
    url = str(record.get("url", ""))
    vcs_info = record.get("vcs_info")
    if isinstance(vcs_info, dict) and vcs_info.get("vcs") == "git":
        return Origin(_without_credentials(url), str(vcs_info["commit_id"]))
    if "dir_info" not in record:
        return None
    repository = repository_at(Path(url2pathname(urlsplit(url).path)))
    if repository is None:
        return None
    commit = repository.git.commit_id("HEAD")
    if commit is None:
        return None
    return Origin(url, commit)


def _direct_url() -> dict[str, object]:
    """What pip or uv noted of the installation. A checkout's own egg-info may come first, and has no such note."""
    for distribution in metadata.distributions(name="feedback-hooks"):
        text = distribution.read_text("direct_url.json")
        if text:
            return dict(json.loads(text))
    return {}


def _without_credentials(url: str) -> str:
    """A token may stand as the user's name, as the password, or in the query. Over ssh the name is no secret."""
    parts = urlsplit(url.removeprefix("git+"))
    host = parts.netloc.rpartition("@")[2]
    if parts.scheme == "ssh" and parts.username:
        host = f"{parts.username}@{host}"
    return urlunsplit((parts.scheme, host, parts.path, "", ""))
