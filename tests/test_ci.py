"""`ci`: its base, the forges' formats, and what `--strict` fails on."""

import re

import jsonschema
import pytest
from support import FEEDBACK, GATES, SETTINGS, THREADS, Repo, entry

import feedback_hooks

# What GitLab's documentation requires of a Code Quality report.
CODE_QUALITY = {
    "type": "array",
    "items": {
        "required": ["description", "check_name", "fingerprint", "severity", "location"],
        "properties": {
            "description": {"type": "string", "minLength": 1},
            "check_name": {"type": "string", "minLength": 1},
            "fingerprint": {"type": "string", "minLength": 1},
            "severity": {"enum": ["info", "minor", "major", "critical", "blocker"]},
            "location": {
                "required": ["path", "lines"],
                "properties": {
                    "path": {"type": "string", "pattern": r"^(?!\./|/)."},
                    "lines": {"required": ["begin"], "properties": {"begin": {"type": "integer", "minimum": 1}}},
                },
            },
        },
    },
}


def code_quality(repo, *flags):
    report = repo.run("ci", "--format", "gitlab", *flags).data
    jsonschema.validate(report, CODE_QUALITY)
    return report


def test_annotations_come_worst_first(channel):
    withdrawn = entry(1).replace("[ ]", "[x]")
    minor = "".join(entry(number, impact="MINOR") for number in range(2, 14))
    channel.write(FEEDBACK, withdrawn + minor + entry(14, impact="MAJOR") + entry(15, impact="BLOCKER"))
    channel.write("coach_turn_1.json", "{")
    found = re.findall(r"(?m)^::(\w+) .*?line=(\d+),.*?title=([a-z-]+)::", channel.run("ci", "--format", "github").out)
    assert found[:4] == [
        ("error", "85", "unprocessed"),
        ("error", "1", "json-syntax"),
        ("error", "79", "unprocessed"),
        ("error", "7", "unprocessed"),
    ]
    assert found[-1] == ("warning", "1", "withdrawn")


def test_a_clean_report_is_an_empty_list(channel):
    assert code_quality(channel) == []


def test_the_report_has_paths_from_the_repositorys_top(repo):
    project = Repo(repo.root / "api")
    project.write(FEEDBACK, entry(1).replace("[ ]", "[x]") + entry(2) + entry(3, impact="BLOCKER"))
    assert [(found["check_name"], found["severity"], found["location"]) for found in code_quality(project)] == [
        ("unprocessed", "blocker", {"path": f"api/{FEEDBACK}", "lines": {"begin": 13}}),
        ("unprocessed", "major", {"path": f"api/{FEEDBACK}", "lines": {"begin": 7}}),
        ("withdrawn", "minor", {"path": f"api/{FEEDBACK}", "lines": {"begin": 1}}),
    ]


def test_fingerprints_differ_and_outlast_a_move(channel):
    alike = entry(1).replace("FEEDBACK-001: ", "") * 2
    channel.write(FEEDBACK, alike)
    before = [found["fingerprint"] for found in code_quality(channel)]
    channel.write(FEEDBACK, "\n\n" + alike)
    assert len(set(before)) == len(before) > 1
    assert [found["fingerprint"] for found in code_quality(channel)] == before


def test_a_job_that_cannot_run_still_gives_a_report(repo):
    assert [found["check_name"] for found in code_quality(repo, "--base", "nowhere")] == ["no-base"]
    repo.write(SETTINGS, "guard = ")
    assert [found["location"]["path"] for found in code_quality(repo)] == [SETTINGS]


def test_with_a_report_the_text_goes_to_the_log(channel):
    channel.write(FEEDBACK, entry())
    assert "FEEDBACK-001 (MAJOR) is unprocessed" in channel.run("ci", "--format", "gitlab").err


@pytest.fixture
def shallow(repo):
    """A clone of depth 1 of a branch that left `main` two commits ago."""
    repo.git("checkout", "-qb", "topic")
    repo.commit("One")
    repo.commit("Two")
    return repo.clone("shallow", "--depth=1")


@pytest.mark.parametrize("has_the_tip", [False, True])
def test_the_fix_for_a_shallow_clone_works(shallow, has_the_tip):
    if has_the_tip:
        shallow.git("fetch", "-q", "--depth=1", "origin", "main:refs/remotes/origin/main")
    ran = shallow.run("ci", "--base", "origin/main", "--format", "json")
    (diagnostic,) = ran.data["diagnostics"]
    assert ran.code == 2
    assert diagnostic["code"] == "no-base"
    shallow.shell("sh", "-c", re.search(r"`(git fetch .*?)`", diagnostic["hint"])[1])
    assert shallow.run("ci", "--base", "origin/main").code == 0


def test_a_base_with_another_history_is_refused(repo):
    repo.git("checkout", "-q", "--orphan", "other")
    repo.commit("Another start")
    assert repo.problems("ci", "--base", "main") == [("no-base", 1)]


@pytest.mark.parametrize("base", ["nowhere", "", "--all"])
def test_a_base_that_is_no_commit_is_refused(repo, base):
    assert repo.problems("ci", f"--base={base}") == [("no-base", 1)]


@pytest.fixture
def sparse(repo):
    repo.write(FEEDBACK, entry(impact="BLOCKER"))
    repo.commit()
    repo.git("sparse-checkout", "set", "src")
    return repo


@pytest.mark.parametrize("command", ["validate", "next", "status", "brief", "inject", "ack", "fix", "gate list", "ci"])
def test_a_channel_that_is_not_checked_out_is_told_of_once(sparse, command):
    assert sparse.problems(*command.split()) == [("sparse-checkout", 1)]


def test_and_also_if_it_is_marked_as_unchanged(sparse):
    sparse.git("update-index", "--assume-unchanged", FEEDBACK)
    assert sparse.problems() == [("sparse-checkout", 1)]


def test_ci_fails_without_the_channel(sparse):
    assert sparse.run("ci").code == 2
    assert feedback_hooks.ci(sparse.root).exit_code == 2


def test_a_channel_that_is_not_checked_out_fails_strict(sparse):
    assert sparse.run("validate", "--strict").code == 2


EVENT = f"{THREADS}/3f9a1c2e/20260101T000000Z-aaaa.json"


def event(**changed):
    fields = {"version": 1, "kind": "reply", "entry": {"id": "FEEDBACK-001", "title": "Title 1"}, "text": "Noted."}
    fields |= {"role": "person", "author": "Test", "tree": "main", "time": "2026-01-01T00:00:00Z"}
    return fields | {"head": None, "after": [], "evidence": None} | changed


@pytest.mark.parametrize("command", [["validate"], ["validate", EVENT], ["validate", ".vibe"], ["ci"]], ids=" ".join)
def test_a_damaged_event_is_an_error_once(repo, command):
    repo.write(FEEDBACK, entry(more="  - Owner: agent <!-- key: 3f9a1c2e -->\n"))
    repo.ok("inject")
    repo.write(EVENT, event(role="robot"))
    assert repo.problems(*command) == [("bad-event", 1)]
    assert repo.run(*command).code == 2


def test_an_event_of_a_later_release_fails_only_strict(repo):
    repo.write(EVENT, event(version=2))
    assert repo.problems("validate") == [("unknown-event", 1)]
    assert repo.run("validate").code == 0
    assert repo.run("validate", "--strict").code == 2


@pytest.mark.parametrize("variable", ["GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"])
def test_deliver_to_is_matched_against_the_pull_requests_branch(repo, variable):
    repo.add_tree("topic")
    repo.add_injected("Mind the export", to="topic")
    repo.commit()
    checkout = repo.clone("checkout")
    checkout.git("checkout", "-q", "--detach", "origin/topic")

    def role_on(branch):
        return checkout.data("ci", "--base", "origin/main", env={variable: branch})["recommended_role"]

    assert role_on("topic") == "issues_triage"
    assert role_on("another") == "proceed"


def test_a_broken_draft_gate_fails_a_strict_hook_without_guard(repo):
    repo.write(f"{GATES}/plan_gate.yaml", "done: [")
    assert repo.run("hook", "pre-commit").code == 0
    assert repo.run("hook", "pre-commit", "--strict").code == 2


@pytest.mark.parametrize(
    "files",
    [
        {f"api/{FEEDBACK}": entry()},
        {f"api/{EVENT}": event()},
        {f"api/{SETTINGS}": 'channel_dir = "notes"', "api/notes/FEEDBACK.md": entry()},
    ],
    ids=["typed", "shared", "its own folder"],
)
def test_a_channel_in_another_folder_is_an_error_that_names_it(folder, files):
    folder.git("init", "-q")
    folder.write("docs/FEEDBACK.md", "How to send us feedback.\n")
    folder.commit()
    assert folder.run("ci").code == 0
    for path, content in files.items():
        folder.write(path, content)
    folder.commit()
    ran = folder.run("ci")
    assert ran.code == 2
    assert "there is one in api" in ran.err
    assert "`--repo-root api`" in ran.err
    assert "Nothing to check" not in ran.out
