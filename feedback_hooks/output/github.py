"""Findings as GitHub Actions' annotations."""

from feedback_hooks.formats.wording import printable
from feedback_hooks.overview.findings import Finding

_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(finding: Finding) -> str:
    diagnostic = finding.diagnostic
    properties = {}
    if diagnostic.path:
        properties = {"file": finding.git_path, "line": str(diagnostic.line), "col": str(diagnostic.column)}
    properties["title"] = diagnostic.code
    listed = ",".join(f"{name}={value.translate(_PROPERTY_ESCAPES)}" for name, value in properties.items())

    message = diagnostic.message
    if diagnostic.hint:
        message += f"\n{diagnostic.hint}"
    return printable(f"::{diagnostic.severity} {listed}::{message.translate(_MESSAGE_ESCAPES)}")
