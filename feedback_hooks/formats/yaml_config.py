"""Other tools' YAML configs, read as those tools read them: with types, anchors and merge keys."""

from typing import Any

import yaml

from feedback_hooks.formats.diagnostics import InvalidInputError
from feedback_hooks.formats.textfile import TextFile


def load_config(file: TextFile) -> Any:
    try:
        return yaml.safe_load(file.text)
    except (yaml.YAMLError, ValueError, RecursionError) as exception:
        row, column, cause = 0, 0, "it cannot be read"
        if isinstance(exception, yaml.MarkedYAMLError) and exception.problem_mark:
            row, column, cause = exception.problem_mark.line, exception.problem_mark.column, str(exception.problem)
        problem = file.error("bad-config", row, column, f"not valid YAML: {cause}", "Mend the file.")
        raise InvalidInputError(problem) from None
