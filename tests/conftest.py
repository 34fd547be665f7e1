"""The environment that every test runs in, and the fixtures that most tests start from."""

import os
import signal
import sys

import pytest
import tools
from environment import publish, readme_config
from filelock import FileLock
from hypothesis import HealthCheck, settings
from support import FEEDBACK, STATE, STATE_TEXT, UNMEASURED, Repo

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("EXAMPLES", "150")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Every other variable is removed: those of git, the hook runners, CI, the agent clients and this package.
KEPT_NAMES = {
    *("HOME", "LANG", "LD_LIBRARY_PATH", "LOGNAME", "PATH", "TEMP", "TMP", "TMPDIR", "USER", "XDG_CACHE_HOME"),
    # What pip, uv and npm need to reach their registries.
    *("ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
    *("CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE"),
    # What Windows needs to start a program.
    *("APPDATA", "COMSPEC", "LOCALAPPDATA", "PATHEXT", "PROGRAMDATA", "SYSTEMDRIVE", "SYSTEMROOT", "WINDIR"),
    *("USERNAME", "USERPROFILE"),
    # The tests' own settings.
    *("EXAMPLES", "HISTORIES", "TEST_TOOLS"),
}
KEPT_PREFIXES = ("COVERAGE_", "GIT_SSL_", "NPM_CONFIG_", "PIP_", "PYTEST_", "SSL_CERT_", "UV_")

GIT_CONFIG = """\
[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[advice]
detachedHead = false
[core]
excludesFile =
attributesFile =
[maintenance]
auto = false
"""


def is_kept(variable):
    name = variable.upper()
    return name in KEPT_NAMES or name.startswith(KEPT_PREFIXES)


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """A temporary folder that all of xdist's workers share."""
    base = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        return base.parent
    return base


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory, shared_folder):
    config = tmp_path_factory.mktemp("git") / "config"
    config.write_text(GIT_CONFIG)
    with pytest.MonkeyPatch.context() as patch:
        for variable in list(os.environ):
            if not is_kept(variable):
                patch.delenv(variable)
        patch.setenv("GIT_CONFIG_GLOBAL", str(config))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GIT_CEILING_DIRECTORIES", str(shared_folder))
        patch.setenv("GIT_EDITOR", "true")
        patch.setenv("FEEDBACK_HOOKS_DESKTOP", "0")
        patch.setenv("PRE_COMMIT_HOME", str(shared_folder / "pre-commit-home"))
        patch.setenv("PREK_HOME", str(shared_folder / "prek-home"))
        patch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
        yield


@pytest.fixture(scope="session", autouse=True)
def interruptible():
    """A shell starts a background job with SIGINT ignored, and the commands under test would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def unmeasured(monkeypatch):
    """Turn coverage off in subprocesses, for a test that starts many along paths that other tests cover."""
    for name, value in UNMEASURED.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def use_tool(monkeypatch):
    """A function that puts one of the tools of scripts/tools.py first on PATH, and returns its folder of programs."""

    def use(name):
        if not tools.is_installed(name):
            pytest.skip(f"needs {name}: run scripts/tools.py")
        monkeypatch.setenv("PATH", tools.search_path(name), prepend=os.pathsep)
        return tools.program_folder(name)

    return use


@pytest.fixture
def newest_git(use_tool):
    """`git` is the newest release. List this before `repo`, so that it makes the repository too."""
    use_tool("newest-git")


@pytest.fixture
def reftable(newest_git, monkeypatch):
    """`git` is the newest release, and new repositories keep their refs in a reftable. List this before `repo`."""
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")


@pytest.fixture(
    params=[
        "system git",
        pytest.param("newest git", marks=pytest.mark.slow),
        pytest.param("reftable", marks=pytest.mark.slow),
    ]
)
def every_git(request):
    """The system's git and, in the slow tier, the newest in both ref formats. List this before `repo`."""
    if request.param == "newest git":
        request.getfixturevalue("newest_git")
    elif request.param == "reftable":
        request.getfixturevalue("reftable")
    return request.param


@pytest.fixture
def folder(tmp_path):
    """An empty folder, outside git."""
    scratch = Repo(tmp_path.resolve() / "work")
    yield scratch
    for process in scratch.started:
        process.kill()
        process.communicate()


@pytest.fixture
def channel(folder):
    """A folder with an empty FEEDBACK.md and a STATE.md, outside git."""
    folder.write(FEEDBACK, "")
    folder.write(STATE, STATE_TEXT)
    return folder


@pytest.fixture
def repo(channel):
    """A git repository in which that channel is committed on `main`."""
    channel.git("init", "-q")
    channel.commit("Start")
    return channel


@pytest.fixture(scope="session")
def published(shared_folder, own_environment):
    """This checkout as a git repository that pip and the frameworks can install from."""
    copy = shared_folder / "published"
    with FileLock(shared_folder / "published.lock"):
        if not copy.exists():
            publish(copy)
    return copy


@pytest.fixture(scope="session")
def framework_config(published):
    """The README's pre-commit config, pointed at that repository."""
    return readme_config(published)
