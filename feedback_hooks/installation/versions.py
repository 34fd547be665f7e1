"""The versions that the hooks depend on: git's, this package's own source, and the `rev` that a framework pins."""

import json
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit, urlunsplit
from urllib.request import url2pathname

from feedback_hooks import __version__
from feedback_hooks.formats.diagnostics import Diagnostic, EnvironmentFaultError, error, warning
from feedback_hooks.repo.repository import Repository, repository_at
from feedback_hooks.runners.framework_config import FrameworkConfig, ListedHook
from feedback_hooks.runners.jobs import HOOK_IDS

# The first that says which config sets core.hooksPath. An older one would let us install into every repository.
MINIMUM_GIT = (2, 26)
FIRST_WITH_CONFIGURED_HOOKS = (2, 54)


def git_version(repository: Repository) -> tuple[int, ...]:
    major_and_minor = re.findall(r"\d+", repository.git.text("version"))[:2]
    return tuple(int(number) for number in major_and_minor)


def require_supported_git(repository: Repository) -> None:
    version = git_version(repository)
    if version < MINIMUM_GIT:
        message = f"this is git {dotted(version)}, and the hooks need git {dotted(MINIMUM_GIT)} or newer"
        raise EnvironmentFaultError(error("git", message, "Install a newer git, and put it first on PATH."))


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(str(number) for number in version)


class InstalledFrom(NamedTuple):
    """`url` holds no credential."""

    url: str
    commit: str


def installed_origin() -> InstalledFrom | None:
    """The git URL and commit of this copy. None if it came from a wheel, an archive, or a folder outside git."""
    record = _direct_url()
    url = str(record.get("url", ""))
    vcs_info = record.get("vcs_info")
    if isinstance(vcs_info, dict) and vcs_info.get("vcs") == "git":
        return InstalledFrom(_without_credentials(url), str(vcs_info["commit_id"]))
    if "dir_info" not in record:
        return None
    repository = repository_at(Path(url2pathname(urlsplit(url).path)))
    if repository is None:
        return None
    commit = repository.git.commit_id("HEAD")
    if commit is None:
        return None
    return InstalledFrom(url, commit)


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


_VERSION = re.compile(r"v?(\d+)\.(\d+)\.(\d+)")
_VERSION_IN_SOURCE = re.compile(r'__version__ = "(.*)"')
_SHORTEST_COMMIT_ID = 7
_EARLIER_RELEASES = ("71d14c1f896548ff4a69566a26890460fc346d33", "bd75bfc54c1bcc89041c275e8313c0cd6a413d54")
_UPDATE = "Set `rev` to a newer commit or tag, as `pre-commit autoupdate` or `prek update` does."


def revision_warnings(top: Path, configs: list[FrameworkConfig]) -> list[Diagnostic]:
    pinned = {(hook.config_path, hook.repo, hook.rev): hook for config in configs for hook in config.hooks if hook.rev}
    warnings = []
    for hook in pinned.values():
        is_older = _is_older(top, hook)
        if is_older:
            message = f"the rev {hook.rev} in {hook.config_path} is older than this feedback-hooks ({__version__})"
            warnings.append(warning("old-rev", f"{message}, and its hooks refuse newer settings", _UPDATE))
        elif is_older is None:
            message = f"it cannot be told from here whether the rev {hook.rev} in {hook.config_path} is up to date"
            warnings.append(warning("unknown-rev", message, f"Pin a tag, such as v{__version__}."))
    return warnings


def _is_older(top: Path, hook: ListedHook) -> bool | None:
    """Whether the hook's `rev` is older than this version, or None if nothing on this machine tells."""
    from_source = _is_older_by_source(top, hook)
    if from_source is not None:
        return from_source
    if _VERSION.match(hook.rev):
        return _numbers(hook.rev) < _numbers(__version__)
    if len(hook.rev) < _SHORTEST_COMMIT_ID:
        return None
    if any(commit.startswith(hook.rev) for commit in _EARLIER_RELEASES):
        return True
    origin = installed_origin()
    if origin and origin.commit.startswith(hook.rev):
        return False
    return None


def _is_older_by_source(top: Path, hook: ListedHook) -> bool | None:
    """The same, by reading that `rev`, if the hooks' repository is a folder on this machine."""
    path = hook.repo
    if path.startswith("file:"):
        path = url2pathname(urlsplit(path).path)
    repository = repository_at(top / path)
    if repository is None or not repository.git.is_commit(hook.rev):
        return None
    source = repository.git.attempt("cat-file", "blob", f"{hook.rev}:feedback_hooks/__init__.py") or ""
    manifest = repository.git.attempt("cat-file", "blob", f"{hook.rev}:.pre-commit-hooks.yaml") or ""
    version = _VERSION_IN_SOURCE.search(source)
    if version is None:
        return None
    return _numbers(version[1]) < _numbers(__version__) or any(hook_id not in manifest for hook_id in HOOK_IDS)


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(int(number) for number in re.findall(r"\d+", version)[:3])
