"""Whether a framework's config pins an older feedback-hooks than this one. The older one refuses newer settings."""

import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from feedback_hooks import __version__
from feedback_hooks.formats.diagnostics import Diagnostic, warning
from feedback_hooks.githooks.jobs import HOOK_IDS
from feedback_hooks.githooks.origin import installed_origin
from feedback_hooks.githooks.runners.framework_config import FrameworkConfig, ListedHook
from feedback_hooks.repo.repository import repository_at

_VERSION = re.compile(r"v?(\d+)\.(\d+)\.(\d+)")
_VERSION_IN_SOURCE = re.compile(r'__version__ = "(.*)"')
_SHORTEST_COMMIT_ID = 7
_EARLIER_RELEASES = ("71d14c1f896548ff4a69566a26890460fc346d33",)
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
    """None if nothing on this machine tells."""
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
    """Where the hooks' repository is a folder on this machine."""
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
