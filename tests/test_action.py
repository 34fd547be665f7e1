"""The composite action's own shell steps, and the jobs in the manual, run as the forges run them."""

import json
import re
import shutil

import pytest
import yaml
from support import CHECKOUT, FEEDBACK, SETTINGS, Repo, documented, entry

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_bytes())
INSTALL, FETCH, CHECK = ACTION["runs"]["steps"]
WORKFLOW = documented("docs/ci.md", "yaml", after="## GitHub Actions")
GITLAB_JOB = documented("docs/ci.md", "yaml", after="## GitLab CI")

pytestmark = pytest.mark.usefixtures("unmeasured")


def open_pull_request(repo, head="topic", base="main"):
    """Merge `head` as GitHub does, and check the result out as actions/checkout does: shallow and detached."""
    repo.git("checkout", "-q", "--detach", base)
    repo.git("merge", "-q", "--no-ff", "--no-edit", head)
    repo.git("update-ref", "refs/pull/7/merge", "HEAD")
    runner = repo.root.parent / "runner"
    checkout = Repo(runner / "workspace")
    checkout.git("init", "-q")
    checkout.git("remote", "add", "origin", repo.root.as_uri())
    checkout.git("fetch", "-q", "--depth=1", "origin", "+refs/pull/7/merge:refs/remotes/pull/7/merge")
    checkout.git("checkout", "-q", "--detach", "refs/remotes/pull/7/merge")
    request = {
        "number": 7,
        "head": {"ref": head, "sha": repo.git("rev-parse", head).out.strip(), "repo": {"fork": True}},
        "base": {"ref": base, "sha": repo.git("rev-parse", base).out.strip()},
    }
    event = Repo(runner).write("event.json", {"action": "opened", "number": 7, "pull_request": request})
    return checkout.with_env(
        GITHUB_ACTIONS="true",
        GITHUB_EVENT_NAME="pull_request",
        GITHUB_EVENT_PATH=str(event),
        GITHUB_BASE_REF=base,
        GITHUB_HEAD_REF=head,
        GITHUB_STEP_SUMMARY=str(runner / "summary.md"),
        RUNNER_TEMP=str(runner),
    )


def run_action(checkout, steps=(FETCH, CHECK), **given):
    """The last step's result. Without the step that installs it, the command is the one under test."""
    inputs = {name: details["default"] for name, details in ACTION["inputs"].items()}
    inputs |= {name.replace("_", "-"): value for name, value in given.items()}
    for step in steps:
        env = {
            name: inputs[re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", value)[1]]
            for name, value in step.get("env", {}).items()
        }
        bash = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        ran = checkout.shell(*bash, env=env, check=step is not CHECK)
    return ran


def annotation_titles(ran):
    return re.findall(r"(?m)^::error .*?title=([a-z-]+)::", ran.out)


@pytest.fixture
def topic(repo):
    """A branch with two commits, while `main` has moved on."""
    repo.git("branch", "topic")
    repo.write("main.py", "")
    repo.commit()
    repo.git("checkout", "-q", "topic")
    repo.write("topic.py", "")
    repo.commit()
    repo.commit()
    return repo


def test_no_expression_is_pasted_into_a_script():
    assert [step["name"] for step in ACTION["runs"]["steps"] if "${{" in step["run"]] == []


def test_fail_on_is_empty_by_default():
    assert ACTION["inputs"]["fail-on"]["default"] == ""


def test_a_clean_pull_request_passes(topic):
    assert run_action(open_pull_request(topic)).code == 0


def test_an_unprocessed_entry_is_annotated(topic):
    topic.write(FEEDBACK, entry())
    topic.commit()
    ran = run_action(open_pull_request(topic))
    assert ran.code == 1
    assert annotation_titles(ran) == ["unprocessed"]


def test_a_base_that_cannot_be_fetched_is_an_error_with_its_fix(topic):
    checkout = open_pull_request(topic)
    checkout.git("remote", "set-url", "origin", topic.root / "missing")
    ran = run_action(checkout)
    assert ran.code == 2
    assert annotation_titles(ran) == ["no-base"]
    assert "fetch-depth: 0" in ran.out


@pytest.mark.slow
def test_a_push_needs_no_history(topic):
    checkout = open_pull_request(topic).with_env(GITHUB_EVENT_NAME="push", GITHUB_BASE_REF="", GITHUB_HEAD_REF="")
    assert run_action(checkout).code == 0
    assert checkout.git("rev-parse", "--is-shallow-repository").out == "true\n"


@pytest.mark.slow
def test_branch_names_are_only_text(topic):
    name = "x$(>made)`>made`;'\""
    topic.git("branch", f"base{name}", "main")
    topic.git("branch", f"head{name}", "topic")
    checkout = open_pull_request(topic, f"head{name}", f"base{name}")
    assert run_action(checkout).code == 0
    assert not checkout.exists("made")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "code"), [("fail_on", "usage"), ("min_impact", "usage"), ("strict", "usage"), ("base", "no-base")]
)
def test_a_bad_input_is_refused_as_text(topic, name, code):
    checkout = open_pull_request(topic)
    assert annotation_titles(run_action(checkout, **{name: '--help "; >made; $(>made)'})) == [code]
    assert not checkout.exists("made")


@pytest.mark.slow
def test_the_inputs_reach_the_command(topic):
    topic.write(f"api/{FEEDBACK}", entry(impact="MINOR") + entry(2).replace("[ ]", "[x]"))
    topic.commit()
    checkout = open_pull_request(topic)
    assert run_action(checkout).code == 0
    assert run_action(checkout, repo_root="api").code == 1
    assert run_action(checkout, repo_root="api", min_impact="MAJOR").code == 0
    assert run_action(checkout, repo_root="api", min_impact="MAJOR", strict="true").code == 2


@pytest.mark.slow
def test_the_action_installs_the_package_from_its_own_checkout(topic, published, tmp_path):
    topic.write("venv.py", "raise SystemExit('the repository was imported')")
    topic.commit()
    own_checkout = shutil.copytree(published, tmp_path / "action")
    checkout = open_pull_request(topic).with_env(GITHUB_ACTION_PATH=str(own_checkout))
    assert run_action(checkout, (INSTALL, FETCH, CHECK)).code == 0
    assert checkout.exists("../feedback-hooks/bin/feedback-hooks")
    assert checkout.status() == []


@pytest.mark.slow
def test_the_documented_workflow_gives_the_action_inputs_that_it_has(folder, use_tool):
    use_tool("actionlint")
    folder.git("init", "-q")
    folder.write("action.yml", (CHECKOUT / "action.yml").read_bytes())
    # actionlint checks an action's inputs only if it is local.
    folder.write(".github/workflows/local.yml", re.sub(r"OWNER/\S+", "./", WORKFLOW))
    assert folder.shell("actionlint").said == ""


@pytest.mark.slow
def test_the_actions_scripts_pass_shellcheck(folder, use_tool):
    use_tool("actionlint")
    for step in ACTION["runs"]["steps"]:
        assert folder.shell("shellcheck", "--shell=bash", "-", stdin=step["run"]).said == ""


def test_the_documented_workflow_needs_nothing_that_a_fork_lacks():
    assert re.findall(r"\b(?:vars|secrets)\.", WORKFLOW) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("schema", "text"),
    [("github-actions", yaml.safe_dump(ACTION)), ("gitlab-ci", GITLAB_JOB)],
    ids=["action", "gitlab"],
)
def test_the_forges_schemas_accept_them(folder, schema, text):
    file = folder.write("checked.yml", text)
    assert folder.shell("check-jsonschema", "--builtin-schema", f"vendor.{schema}", file, check=False).code == 0


@pytest.mark.slow
def test_the_gitlab_job_writes_its_report(topic):
    topic.write(FEEDBACK, entry(impact="BLOCKER"))
    topic.commit()
    checkout = topic.clone("checkout", "--single-branch").with_env(CI_MERGE_REQUEST_TARGET_BRANCH_NAME="main")
    checkout.git("checkout", "-q", "--detach")
    job = yaml.safe_load(GITLAB_JOB)["feedback"]
    after_installing = "\n".join(job["script"][1:])
    assert checkout.shell("bash", "-ec", after_installing, check=False).code == 1
    report = json.loads(checkout.read(job["artifacts"]["reports"]["codequality"]))
    assert [(finding["check_name"], finding["severity"]) for finding in report] == [("unprocessed", "blocker")]


@pytest.mark.slow
def test_a_blocker_said_on_the_base_fails_until_the_branch_answers(topic):
    topic.git("checkout", "-q", "main")
    topic.add_injected("Leave billing alone", "blocker")
    topic.commit()
    checkout = open_pull_request(topic)
    assert run_action(checkout).code == 0
    assert annotation_titles(run_action(checkout, fail_on="blockers")) == ["unanswered-blocker"]
    assert "| topic | Leave billing alone |" in checkout.read("../summary.md")

    shutil.rmtree(checkout.root)
    topic.git("checkout", "-q", "topic")
    topic.as_agent().ok("reply", "1", "Noted")
    topic.commit()
    assert run_action(open_pull_request(topic), fail_on="blockers").code == 0


@pytest.fixture
def guarded(repo):
    """A branch of a `main` that has the guard on and an open entry, and whose agent has replied since."""
    repo.write(SETTINGS, "guard = true\n")
    repo.add_injected("Mend the export")
    repo.ok("reply", "1", "It is urgent")
    repo.commit()
    repo.git("branch", "topic")
    repo.as_agent().ok("reply", "1", "Noted")
    repo.commit()
    repo.git("checkout", "-q", "topic")
    return repo


@pytest.mark.slow
def test_the_guard_finds_what_a_pull_request_removes_even_if_it_turns_the_guard_off(guarded):
    guarded.write(FEEDBACK, "")
    guarded.write(SETTINGS, "")
    guarded.commit()
    ran = run_action(open_pull_request(guarded))
    assert ran.code == 2
    assert annotation_titles(ran) == ["feedback-removed"]


@pytest.mark.slow
def test_a_withdrawal_from_a_forks_main_passes_and_is_in_the_summary(guarded):
    guarded.ok("withdraw", "1", "Not needed")
    guarded.commit()
    checkout = open_pull_request(guarded).with_env(GITHUB_HEAD_REF="main")
    assert run_action(checkout, strict="true").code == 0
    assert re.findall(r"\| (reply|withdraw) \|", checkout.read("../summary.md")) == ["withdraw"]
