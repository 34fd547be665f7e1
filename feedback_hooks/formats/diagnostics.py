"""Problems with a position, a cause and a fix, the two exceptions that end a command, and its exit codes."""

from collections.abc import Iterable

ERROR = "error"
WARNING = "warning"

# Exit codes.
CLEAR = 0
AWAITS = 1
INVALID = 2
FAULT = 3
INTERRUPTED = 130


class Diagnostic:
    """One problem. `line` and `column` count from 1; `source` is the line as it was written."""

    # Not a NamedTuple, since callers may assign to it; not a dataclass, since every hook loads it.
    __slots__ = ("code", "column", "hint", "impact", "line", "message", "path", "severity", "source")

    severity: str
    code: str
    path: str
    line: int
    column: int
    message: str
    hint: str
    source: str
    # That of the feedback that it is about, where its position does not show that. Forges list the worst first.
    impact: str

    def __init__(
        self, severity: str, code: str, path: str, line: int, column: int, message: str, hint: str, source: str = ""
    ) -> None:
        self.severity = severity
        self.code = code
        self.path = path
        self.line = line
        self.column = column
        self.message = message
        self.hint = hint
        self.source = source
        self.impact = ""

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Diagnostic):
            return NotImplemented
        return self.as_json() == other.as_json() and self.source == other.source

    def __hash__(self) -> int:
        return hash((self.code, self.path, self.line, self.column))

    def __str__(self) -> str:
        description = f"{self.severity}: {self.message} [{self.code}]"
        if not self.path:
            return description
        return f"{self.path}:{self.line}:{self.column}: {description}"

    def __repr__(self) -> str:
        return f"<Diagnostic {self}>"

    def as_json(self) -> dict[str, str | int]:
        return {
            "path": self.path,
            "line": self.line,
            "column": self.column,
            "severity": self.severity,
            "code": self.code,
            "message": self.message,
            "hint": self.hint,
        }

    def as_warning(self) -> "Diagnostic":
        return self.with_severity(WARNING)

    def with_severity(self, severity: str) -> "Diagnostic":
        copy = Diagnostic(severity, self.code, self.path, self.line, self.column, self.message, self.hint, self.source)
        copy.impact = self.impact
        return copy


class FeedbackHooksError(Exception):
    """The base of what this package raises. `diagnostics` says what is wrong and how to mend it."""

    diagnostics: list[Diagnostic]

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = list(diagnostics)

    def __str__(self) -> str:
        return "\n".join(str(diagnostic) for diagnostic in self.diagnostics)


class InvalidInputError(FeedbackHooksError):
    """A file or an argument is at fault: exit code 2."""


class EnvironmentFaultError(FeedbackHooksError):
    """The machine is at fault (no git, a full disk, a held lock): exit code 3."""


def error(code: str, message: str, hint: str = "", path: str = "") -> Diagnostic:
    """An error about a whole file, or about no file."""
    return Diagnostic(ERROR, code, path, 1, 1, message, hint)


def warning(code: str, message: str, hint: str = "", path: str = "") -> Diagnostic:
    """A warning about a whole file, or about no file."""
    return Diagnostic(WARNING, code, path, 1, 1, message, hint)


def system_error(exception: OSError) -> Diagnostic:
    message = exception.strerror or str(exception)
    if exception.filename:
        message = f"{message}: {exception.filename}"
    return error("system", message, "Check the path, its permissions and the free space, and try again.")


def errors_in(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return [diagnostic for diagnostic in diagnostics if diagnostic.severity == ERROR]


def raise_errors(diagnostics: Iterable[Diagnostic]) -> None:
    errors = errors_in(diagnostics)
    if errors:
        raise InvalidInputError(*errors)


def in_file_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    return sorted(diagnostics, key=lambda diagnostic: (diagnostic.path, diagnostic.line, diagnostic.column))
