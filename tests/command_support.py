"""Every command that the parser knows."""

import argparse

from feedback_hooks.commands.main import build_parser
from feedback_hooks.commands.parser import COMMANDS

COMMON_FLAGS = {"-h", "--help", "--repo-root", "--format", "--debug"}


def flags_by_command(parser=None, name=""):
    """Each command's own flags, by its full name, such as `gate open`."""
    actions = (parser or build_parser(COMMANDS))._actions
    found = {}
    for action in actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, inner in action.choices.items():
                found |= flags_by_command(inner, f"{name} {word}".strip())
    return found or {name: [flag for action in actions for flag in action.option_strings if flag not in COMMON_FLAGS]}
