"""The commands in a shell line, as well as they can be read without running it."""

import posixpath
import re
import shlex
from collections.abc import Iterator

_BLANK = re.compile(r"(?:[ \t\r]|\\\n)+|#[^\n]*")
_REDIRECTION = re.compile(r"[0-9]{0,9}(<<<|<<-?|[<>]&|>>|>\||<>|[<>])|&>>?")
_PLAIN = re.compile(r"""[^\s;&|<>()'"`\\$]+|\$(?![('])""")
_QUOTED = re.compile(r"""'([^']*)'|\$'((?:[^'\\]|\\.)*)'|\\\n|\\(.)""", re.DOTALL)
_IN_DOUBLE_QUOTES = re.compile(r'([^"`\\$]+|\$(?!\())|\\\n|\\([$`"\\])|(\\)')
_ARITHMETIC = re.compile(r"\$\(\([^()]*\)\)")
_ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*\+?=")
_DEEPEST = 40
_MOST_WRAPPERS = 8

_KEYWORDS = {"!", "{", "if", "then", "elif", "else", "do", "while", "until"}
_SHELLS = {"sh", "bash", "dash", "zsh", "ksh"}
# Programs that run the rest of their words, each with the options that take a value.
_WRAPPERS = {
    "sudo": {"-u", "-g", "-h", "-p", "-C", "-D", "--user", "--group"},
    "doas": {"-u"},
    "env": {"-u", "-C", "--unset", "--chdir"},
    "command": set(),
    "exec": {"-a"},
    "nice": {"-n"},
    "nohup": set(),
    "time": {"-f", "-o"},
    "timeout": {"-k", "-s"},
    "xargs": {"-I", "-L", "-P", "-a", "-d", "-n"},
}
_GIT_OPTIONS_WITH_VALUE = {"-C", "-c", "--git-dir", "--work-tree"}


class _Unreadable(ValueError):
    """Something is left open, so the shell would refuse the line too."""


def commands_in(line: str) -> Iterator[list[str]]:
    """The words of each command, with its program by its bare name. There are none if the line cannot be read."""
    return _commands_of(_scanned(line))


def _commands_of(scanner: "_Scanner", depth: int = 0) -> Iterator[list[str]]:
    for words in scanner.commands:
        for command in _unwrapped(words):
            yield command
            script = _script_of(command)
            if script and depth < _MOST_WRAPPERS:
                yield from _commands_of(_scanned(script), depth + 1)


def possible_paths_in(line: str) -> set[str]:
    """Each argument and each redirection's file, also as seen from the last folder that the line has changed to."""
    scanner = _scanned(line)
    commands = list(_commands_of(scanner))
    words = {*scanner.redirected, *(word for command in commands for word in command[1:] if not word.startswith("-"))}
    folders = [command[1] for command in commands if command[0] in ("cd", "pushd") and command[1:]]
    return words | {posixpath.join(folder, word) for folder in folders[-1:] for word in words - {folder}}


def _scanned(line: str) -> "_Scanner":
    scanner = _Scanner(line)
    try:
        scanner.read_commands("", 0)
    except _Unreadable:
        return _Scanner("")
    return scanner


def only_command(line: str) -> list[str]:
    """The words of a line that has no operator, with nothing expanded. There are none for any other line."""
    outside_quotes = re.sub(r"""(?s)'[^']*'|"(?:[^"\\]|\\.)*"|\\.""", "", line)
    if re.search(r"""[;&|<>()`'"\n\\]""", outside_quotes):
        return []
    return shlex.split(line)


def program_name(word: str) -> str:
    return posixpath.basename(word).removesuffix(".exe")


def _unwrapped(words: list[str]) -> Iterator[list[str]]:
    """The command itself, and then whatever it runs, as `sudo` does."""
    for _ in range(_MOST_WRAPPERS):
        start = next(
            (row for row, word in enumerate(words) if word not in _KEYWORDS and not _ASSIGNMENT.match(word)), None
        )
        if start is None:
            return
        program, arguments = program_name(words[start]), words[start + 1 :]
        yield [program, *arguments]
        if program == "git":
            yield [program, *_after_options(arguments, _GIT_OPTIONS_WITH_VALUE)]
        if program not in _WRAPPERS or (program == "command" and {"-v", "-V"}.intersection(arguments[:1])):
            return
        words = _after_options(arguments, _WRAPPERS[program])
        if program == "timeout":
            words = words[1:]


def _after_options(words: list[str], with_value: set[str]) -> list[str]:
    position = 0
    while position < len(words) and words[position].startswith("-"):
        position += 1 + (words[position] in with_value)
    return words[position:]


def _script_of(command: list[str]) -> str:
    """What `sh -c` or `eval` is given."""
    program, *arguments = command
    if program == "eval":
        return " ".join(arguments)
    rest = _after_options(arguments, {"-o", "-euo", "-eo"})
    options = arguments[: len(arguments) - len(rest)]
    if program in _SHELLS and rest and any(re.fullmatch("-[a-z]*c[a-z]*", option[:20]) for option in options):
        return rest[0]
    return ""


class _Scanner:
    def __init__(self, text: str) -> None:
        self.commands: list[list[str]] = []
        self.redirected: list[str] = []
        self._text = text
        self._position = 0
        # For each here-document that starts on the next line: its last line, and what may indent that.
        self._document_ends: list[tuple[str, str]] = []

    def read_commands(self, closer: str, depth: int) -> None:
        if depth > _DEEPEST:
            raise _Unreadable
        pipeline_start, words = len(self.commands), self._new_command()
        while self._position < len(self._text):
            if closer and self._takes(closer):
                return
            if self._match(_BLANK):
                continue
            redirection = self._match(_REDIRECTION)
            if redirection:
                self._match(_BLANK)
                target = self._read_word(closer, depth)
                if redirection[1] in ("<<", "<<-"):
                    self._document_ends.append((target, "\t" if redirection[1] == "<<-" else ""))
                else:
                    self.redirected.append(target)
            elif self._takes("("):
                self._read_parentheses(words, depth)
            elif self._takes("\n"):
                self._skip_documents()
                pipeline_start, words = len(self.commands), self._new_command()
            elif self._takes(";", "&"):
                pipeline_start, words = len(self.commands), self._new_command()
            elif self._takes("|"):
                words = self._new_command()
            elif self._takes(")"):  # Nothing opened it, so it ends the patterns of a `case`.
                del self.commands[pipeline_start:]
                words = self._new_command()
            else:
                start = self._position
                words.append(self._read_word(closer, depth))
                self._position = max(self._position, start + 1)
        if closer:
            raise _Unreadable

    def _new_command(self) -> list[str]:
        self.commands.append([])
        return self.commands[-1]

    def _read_parentheses(self, words_before: list[str], depth: int) -> None:
        """Those of `name=(a b)` and of `[[ $x =~ (a|b) ]]` hold no command."""
        known = len(self.commands)
        self.read_commands(")", depth + 1)
        if "[[" in words_before[:3] or (words_before and words_before[-1].endswith("=")):
            del self.commands[known:]

    def _read_word(self, closer: str, depth: int) -> str:
        parts: list[str] = []
        while not (closer == "`" and self._text.startswith("`", self._position)):
            match = self._match(_PLAIN) or self._match(_QUOTED)
            if match:
                parts += filter(None, match.groups() or [match[0]])
            elif self._takes('"'):
                parts += self._read_double_quotes(depth)
            elif self._text.startswith(("'", "$'"), self._position):
                raise _Unreadable
            elif not self._read_substitution(depth):
                break
        return "".join(parts)

    def _read_double_quotes(self, depth: int) -> list[str]:
        parts: list[str] = []
        while not self._takes('"'):
            match = self._match(_IN_DOUBLE_QUOTES)
            if match:
                parts += filter(None, match.groups())
            elif not self._read_substitution(depth):
                raise _Unreadable
        return parts

    def _read_substitution(self, depth: int) -> bool:
        if self._match(_ARITHMETIC):
            return True
        for opener, closer in (("$(", ")"), ("`", "`")):
            if self._takes(opener):
                self.read_commands(closer, depth + 1)
                return True
        return False

    def _skip_documents(self) -> None:
        for end, indent in self._document_ends:
            line = None
            while line != end and self._position < len(self._text):
                newline = self._text.find("\n", self._position) % (len(self._text) + 1)
                line, self._position = self._text[self._position : newline].lstrip(indent).rstrip(), newline + 1
        self._document_ends.clear()

    def _takes(self, *texts: str) -> bool:
        """Move past one of `texts`, which are of one length, if it comes next."""
        if not self._text.startswith(texts, self._position):
            return False
        self._position += len(texts[0])
        return True

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self._text, self._position)
        if match:
            self._position = match.end()
        return match
