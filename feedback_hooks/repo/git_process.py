"""Starting git as a child process. A replay loads this module, so it imports next to nothing. Other code uses `git`."""

import io
import os

# These change nothing, so a replay may run them again.
QUERIES = {
    "cat-file",
    "check-ignore",
    "diff",
    "diff-files",
    "diff-index",
    "diff-tree",
    "for-each-ref",
    "ls-files",
    "ls-tree",
    "merge-base",
    "rev-list",
    "rev-parse",
    "version",
}

# Variables that would change what a command means, or where its answer goes. GitPython can set a variable but not
# remove it, so those that matter to its commands get a value that turns them off.
_NEUTRAL_VALUES = (
    ("GIT_LITERAL_PATHSPECS", "0"),
    ("GIT_GLOB_PATHSPECS", "0"),
    ("GIT_NOGLOB_PATHSPECS", "0"),
    ("GIT_ICASE_PATHSPECS", "0"),
    ("GIT_DIFF_OPTS", ""),
    ("GIT_PRINT_SHA1_ELLIPSIS", "no"),
    ("GIT_FLUSH", "1"),
    ("GIT_REDIRECT_STDIN", ""),
    ("GIT_REDIRECT_STDOUT", ""),
    ("GIT_REDIRECT_STDERR", ""),
)
_REMOVED_VARIABLES = ("GIT_CONFIG", "GIT_EXTERNAL_DIFF")

# Plumbing ignores a user's preferences. These commands do not, so they get git's defaults.
_PORCELAIN = ("diff", "log", "status")
_DEFAULT_CONFIG = (
    "color.ui=never",
    "color.diff=never",
    "diff.context=3",
    "diff.interHunkContext=0",
    "diff.mnemonicPrefix=false",
    "diff.noprefix=false",
    f"diff.orderFile={os.devnull}",
    "diff.relative=false",
    "diff.renames=false",
    "diff.suppressBlankEmpty=false",
    "i18n.logOutputEncoding=UTF-8",
    "log.decorate=false",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "status.branch=false",
    "status.showStash=false",
)

# An empty pipe takes this much on every system, so writing it cannot block.
_PIPE_BYTES = 4096

PROGRAM_SUFFIX = ".exe" if os.name == "nt" else ""
_git_by_search_path: dict[str, str] = {}

# Variables such as GIT_DIR, each with the path that it gets if it is set.
Locations = tuple[tuple[str, str], ...]
Arguments = tuple[str, ...]


class Process:
    """A git that has been started. Several can run side by side."""

    def __init__(self, process_id: int, output_pipe: int) -> None:
        self._process_id = process_id
        self._output_pipe = output_pipe

    def finish(self) -> tuple[int, bytes]:
        """Its exit status and its output."""
        with open(self._output_pipe, "rb", buffering=0) as pipe:
            output = pipe.read()
        _, wait_status = os.waitpid(self._process_id, 0)
        return os.waitstatus_to_exitcode(wait_status), output


class Dialogue:
    """A git that answers one request after another. Calling `wait` waits for its end."""

    def __init__(self, requests: io.BufferedWriter, answers: io.BufferedReader, wait: object) -> None:
        self.requests = requests
        self.answers = answers
        self._wait = wait

    def close(self) -> None:
        """Git ends once it has nothing to read and nowhere to write."""
        if self.answers.closed:
            return
        try:
            self.answers.close()
            self.requests.close()
            self._wait()  # type: ignore[operator]
        except OSError:
            return


def is_query(arguments: Arguments) -> bool:
    if arguments[0] == "config":
        return arguments[1] in ("--get", "--get-regexp")
    if arguments[0] == "symbolic-ref":
        return len(arguments) == 3 and arguments[1] == "--quiet"
    return arguments[0] in QUERIES


def find_program(name: str, search_path: str | None = None) -> str | None:
    """Its full path from PATH. Windows, or a relative entry, would look in the current folder, which is a checkout."""
    if search_path is None:
        search_path = os.environ.get("PATH", os.defpath)
    for folder in search_path.split(os.pathsep):
        path = os.path.join(folder.strip('"'), name + PROGRAM_SUFFIX)
        if os.path.isabs(path) and os.access(path, os.X_OK) and os.path.isfile(path):
            return path
    return None


def git_program() -> str:
    search_path = os.environ.get("PATH", os.defpath)
    program = _git_by_search_path.get(search_path) or find_program("git", search_path)
    if program is None:
        raise FileNotFoundError("git is not on PATH")
    _git_by_search_path[search_path] = program
    return program


def command_line(top: str, arguments: Arguments) -> list[str]:
    command = [git_program(), "-C", top]
    if arguments[0] in _PORCELAIN:
        for setting in _DEFAULT_CONFIG:
            command += ["-c", setting]
    return [*command, *arguments]


def environment(locations: Locations) -> dict[str, str]:
    variables = dict(os.environ)
    for name, value in _NEUTRAL_VALUES + locations:
        if name in variables:
            variables[name] = value
    for name in _REMOVED_VARIABLES:
        variables.pop(name, None)
    variables["GIT_OPTIONAL_LOCKS"] = "0"  # Otherwise `status` locks the index, and the user's own git may fail.
    return variables


def start(top: str, locations: Locations, arguments: Arguments, stdin: bytes) -> Process | None:
    """Start git without the subprocess module, which takes longer to load than git takes to answer.

    None where that cannot be done: on Windows, or with much input.
    """
    if not hasattr(os, "posix_spawnp") or len(stdin) > _PIPE_BYTES:
        return None
    command = command_line(top, arguments)
    input_reader, input_writer = os.pipe()
    os.write(input_writer, stdin)
    os.close(input_writer)
    process_id, output_reader = _spawn(command, environment(locations), input_reader)
    return Process(process_id, output_reader)


def start_dialogue(top: str, locations: Locations, arguments: Arguments) -> Dialogue:
    """It never fetches, since a hook must not wait for the network."""
    command = command_line(top, arguments)
    variables = {**environment(locations), "GIT_NO_LAZY_FETCH": "1"}
    if not hasattr(os, "posix_spawnp"):  # pragma: no cover
        from subprocess import DEVNULL, PIPE, Popen

        process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=variables)
        return Dialogue(process.stdin, process.stdout, process.wait)  # type: ignore[arg-type]
    input_reader, input_writer = os.pipe()
    requests = open(input_writer, "wb")  # noqa: SIM115
    process_id, output_reader = _spawn(command, variables, input_reader)
    return Dialogue(requests, open(output_reader, "rb"), lambda: os.waitpid(process_id, 0))


def _spawn(command: list[str], variables: dict[str, str], input_reader: int) -> tuple[int, int]:
    """The new process's id, and the pipe that its output comes through. `input_reader` is handed over to it."""
    output_reader, output_writer = os.pipe()
    actions = [
        (os.POSIX_SPAWN_DUP2, input_reader, 0),
        (os.POSIX_SPAWN_DUP2, output_writer, 1),
        (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
    ]
    try:
        return os.posix_spawnp(command[0], command, variables, file_actions=actions), output_reader
    except OSError:
        os.close(output_reader)
        raise
    finally:
        os.close(input_reader)
        os.close(output_writer)


def git_result(top: str, locations: Locations, arguments: Arguments, stdin: bytes) -> tuple[int, bytes]:
    """Git's exit status and output."""
    process = start(top, locations, arguments, stdin)
    if process:
        return process.finish()
    status, output, _ = run(top, environment(locations), arguments, stdin)
    return status, output


def run(top: str, variables: dict[str, str], arguments: Arguments, stdin: bytes) -> tuple[int, bytes, bytes]:
    """Git's exit status, its output and its complaint."""
    import subprocess

    done = subprocess.run(command_line(top, arguments), input=stdin, env=variables, capture_output=True, check=False)
    return done.returncode, done.stdout, done.stderr
