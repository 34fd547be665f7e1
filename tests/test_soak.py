"""A small run of scripts/soak."""

import sys

import pytest
from support import CHECKOUT


@pytest.mark.slow
def test_a_small_soak_loses_and_repeats_nothing(folder):
    arguments = ["--entries", "6", "--agents", "2"]
    ran = folder.shell(sys.executable, CHECKOUT / "scripts/soak", *arguments, env={"TMPDIR": str(folder.root)})
    assert "Nothing was lost, given twice to a session or to the wrong tree, or left locked." in ran.out
