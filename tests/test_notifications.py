"""Notifications on the desktop, through a command, and by the terminal's bell."""

import json
import os
import pty
import shutil
import subprocess
import sys

import pytest
from support import COMMAND, GATES, Repo

from feedback_hooks.repo.notifier import desktop_command

HOSTILE = "-u $(touch ran) `touch ran` \"; touch ran; ' <b>&amp; C:\\new"
# Owns the name that notify-send calls, as a desktop would, and prints what it is sent.
DESKTOP = """
import dbus, dbus.service, json
from dbus.mainloop.glib import DBusGMainLoop
from gi.repository import GLib
NAME = "org.freedesktop.Notifications"
class Desktop(dbus.service.Object):
    @dbus.service.method(NAME, out_signature="ssss")
    def GetServerInformation(self): return "test", "test", "1", "1.2"
    @dbus.service.method(NAME, out_signature="as")
    def GetCapabilities(self): return ["body", "body-markup"]
    @dbus.service.method(NAME, in_signature="susssasa{sv}i", out_signature="u")
    def Notify(self, app, replaces, icon, title, body, actions, hints, timeout):
        print(json.dumps([app, title, body]), flush=True)
        return 1
name = dbus.service.BusName(NAME, dbus.SessionBus(mainloop=DBusGMainLoop()))
Desktop(name, "/org/freedesktop/Notifications")
print("ready", flush=True)
GLib.MainLoop().run()
"""
# Takes its first argument as the controlling terminal, and runs the rest.
RUN_ON_A_TERMINAL = """
import os, sys
os.setsid()
os.open(sys.argv[1], os.O_RDWR)
os.execv(sys.argv[2], sys.argv[2:])
"""


def has_a_desktop_stack():
    for program in ("notify-send", "dbus-daemon", "/usr/bin/python3"):
        if not shutil.which(program):
            return False
    return subprocess.run(["/usr/bin/python3", "-c", "import dbus, gi"], capture_output=True).returncode == 0


@pytest.mark.slow
def test_the_real_notify_send_on_a_session_bus_of_our_own(folder):
    if not has_a_desktop_stack():
        pytest.skip("needs libnotify-bin, dbus, python3-dbus and python3-gi")

    def start(*command, env=None):
        folder.started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env))
        return folder.started[-1].stdout

    address = start("dbus-daemon", "--session", "--nofork", "--print-address").readline().strip()
    env = {"DBUS_SESSION_BUS_ADDRESS": address, "FEEDBACK_HOOKS_DESKTOP": "1"}
    desktop = start("/usr/bin/python3", "-c", DESKTOP, env=os.environ | env)
    assert desktop.readline() == "ready\n"
    folder.start("gate", "ask", "plan", env=env)
    app, title, body = json.loads(desktop.readline())
    assert app == "feedback-hooks"
    assert title == "A plan is ready for your review"
    assert body.endswith(f"{GATES}/plan_gate.yaml")
    folder.write(f"{GATES}/plan_gate.yaml", json.dumps({"done": True, HOSTILE: ""}))
    _, title, body = json.loads(desktop.readline())
    assert title == "plan_gate.yaml has 1 error"
    assert HOSTILE.replace("&", "&amp;").replace("<b>", "&lt;b&gt;") in body
    assert not folder.exists("ran")


def test_on_macos_and_windows_the_text_is_never_part_of_the_script():
    assert desktop_command("darwin", "title", HOSTILE)[-3:] == ["--", "title", HOSTILE]
    assert desktop_command("darwin", "title", HOSTILE)[:-2] == desktop_command("darwin", "", "")[:-2]
    assert desktop_command("win32", "title", HOSTILE) == desktop_command("win32", "", "")


def test_each_type_has_its_own_notification_through_git_config(repo):
    repo.git("config", "feedback-hooks.notify", "cat >> ../events")
    for gate_type in ("findings", "plan", "audit_questions", "review_questions"):
        repo.ok("gate", "open", gate_type)
    for arguments in (["testing"], ["logging"], ["variants", "--item", "A"]):
        repo.ok("gate", "open", *arguments, "--id", "1")
    assert len({json.loads(line)["title"] for line in repo.read("../events").splitlines()}) == 7


def test_a_failed_notifier_only_warns(folder, tmp_path):
    Repo(tmp_path).script("bin/notify-send", "echo no bus >&2; exit 1")
    Repo(tmp_path).script("bin/osascript", "echo no bus >&2; exit 1")
    env = {"FEEDBACK_HOOKS_NOTIFY": "exit 7", "FEEDBACK_HOOKS_DESKTOP": "1", "PATH": str(tmp_path / "bin")}
    ran = folder.shell(*COMMAND, "gate", "open", "plan", env=env)
    assert "no bus" in ran.err
    assert "exit code 7" in ran.err
    assert ran.out == f"{GATES}/plan_gate.yaml\n"


def test_with_no_desktop_the_terminal_bell_rings(folder):
    leader, follower = pty.openpty()
    env = {"FEEDBACK_HOOKS_DESKTOP": "1", "PATH": ""}
    on_terminal = [sys.executable, "-c", RUN_ON_A_TERMINAL, os.ttyname(follower)]
    assert folder.shell(*on_terminal, *COMMAND, "gate", "open", "plan", env=env).err == ""
    os.set_blocking(leader, False)
    assert os.read(leader, 10) == b"\a"
    os.close(leader)
    os.close(follower)


def test_a_gates_notification_holds_its_question_and_resuming_sends_no_other(repo):
    repo.git("config", "feedback-hooks.notify", "cat >> ../events")
    for _ in range(2):
        repo.ok("gate", "open", "testing", "--id", "1", "--question", "Save offline")
        repo.ok("gate", "open", "audit_questions", "--question", "Why?")
    messages = [json.loads(line)["message"] for line in repo.read("../events").splitlines()]
    assert [message.splitlines()[0] for message in messages] == ["Save offline", "Why?"]


def test_an_agents_reply_and_resolve_notify_but_a_persons_do_not(repo):
    repo.git("config", "feedback-hooks.notify", "cat >> ../events")
    repo.ok("say", "Use Postgres")
    repo.as_agent().ok("reply", "1", "Which version?")
    repo.ok("reply", "1", "The latest")
    repo.as_agent().ok("resolve", "1", "Moved to 18")
    sent = [json.loads(line) for line in repo.read("../events").splitlines()]
    assert [(told["event"], told["message"]) for told in sent] == [
        ("reply", "Which version?"),
        ("resolve", "Moved to 18"),
    ]
