"""GitHub workflows: the one that the manual gives, and the project's own."""

import pytest
from support import CHECKOUT, documented

pytestmark = pytest.mark.slow


def test_the_documented_workflow_passes_actionlint(folder, use_tool):
    use_tool("actionlint")
    workflow = folder.write("feedback.yml", documented("docs/ci.md", "yaml", after="## GitHub Actions"))
    assert folder.shell("actionlint", workflow).said == ""


def test_the_projects_own_workflow_passes_actionlint(folder, use_tool):
    use_tool("actionlint")
    assert folder.shell("actionlint", CHECKOUT / ".github/workflows/tests.yml").said == ""
