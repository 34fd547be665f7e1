"""A pytest plugin: it keeps the machine's own client settings out of the tests, and skips what Windows cannot load."""

import os

import pytest

NEEDS_POSIX = {
    "test_command_line.py": "pty",
    "test_delivery.py": "fcntl and network namespaces",
    "test_faults.py": "os.geteuid and SIGKILL",
    "test_gate_life.py": "SIGKILL and SIGSTOP",
    "test_notifications.py": "pty",
}
IS_WINDOWS = os.name == "nt"


class SkippedModule(pytest.Module):
    def collect(self):
        pytest.skip(f"{self.path.name} needs {NEEDS_POSIX[self.path.name]}, which Windows lacks")


def pytest_pycollect_makemodule(module_path, parent):
    if IS_WINDOWS and module_path.name in NEEDS_POSIX:
        return SkippedModule.from_parent(parent, path=module_path)
    return None


@pytest.fixture(autouse=True)
def users_client_settings(tmp_path_factory, monkeypatch):
    """`setup` and `doctor` look there for a switch that turns hooks off."""
    nowhere = tmp_path_factory.getbasetemp() / "no-settings"
    for variable in ("CLAUDE_CONFIG_DIR", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(variable, str(nowhere))
