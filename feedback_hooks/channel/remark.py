"""A remark in a person's own words, as the values of a whole entry."""

from feedback_hooks.formats.wording import one_line

# They say only what is true of any remark. The brief leaves them out.
DEFAULT_EXPECTED = "The description is acted on, or answered."
DEFAULT_ACTION = "Read the description, then reply or resolve."
TITLE_LENGTH = 72


def remark_values(
    text: str,
    impact: str | None = None,
    type: str | None = None,
    expected: str | None = None,
    action: str | None = None,
) -> dict[str, str]:
    """The first line is the title, and all of the text is the description."""
    text = text.strip()
    default_impact, default_type = "MAJOR", "concern"
    if text.endswith(("?", "？")):
        default_impact, default_type = "QUESTION", "question"
    return {
        "title": title_of(text),
        "impact": impact or default_impact,
        "type": type or default_type,
        "description": text,
        "expected": expected or DEFAULT_EXPECTED,
        "proposed_action": action or DEFAULT_ACTION,
    }


def title_of(text: str) -> str:
    """The first line, cut at a word if it is long."""
    line = one_line(text.strip().partition("\n")[0])
    if len(line) <= TITLE_LENGTH:
        return line
    start = line[: TITLE_LENGTH - 2]
    whole_words = start.rpartition(" ")[0]
    if len(whole_words) < TITLE_LENGTH // 2:
        whole_words = start[:-1]
    return f"{whole_words}..."
