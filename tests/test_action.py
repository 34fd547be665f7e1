"""The composite action's own shell steps, and the jobs in the manual, run as the forges run them."""

import json
import re
import shutil

import pytest
import yaml
from support import CHECKOUT, FEEDBACK, SETTINGS, STATE, STATE_TEXT, Repo, documented, entry

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_bytes())
INSTALL, FETCH, CHECK = ACTION["runs"]["steps"]
WORKFLOW = documented("docs/ci.md", "yaml", after="## GitHub Actions")
GITLAB_JOB = documented("docs/ci.md", "yaml", after="## GitLab CI")
NO_COMMIT = "0" * 40

pytestmark = pytest.mark.usefixtures("unmeasured")


def check_out(repo, ref, event_name, event, home="main", **variables):
    """As actions/checkout does by default: one commit, with no other branch. A pull request's is detached."""
    runner = repo.root.parent / "runner"
    shutil.rmtree(runner, ignore_errors=True)
    checkout = Repo(runner / "workspace")
    checkout.git("init", "-q")
    checkout.git("remote", "add", "origin", repo.root.as_uri())
    tracking = "refs/remotes/" + ref.replace("refs/heads/", "origin/").removeprefix("refs/")
    checkout.git("fetch", "-q", "--depth=1", "origin", f"+{ref}:{tracking}")
    if ref.startswith("refs/heads/"):
        checkout.git("checkout", "-q", "-B", ref.removeprefix("refs/heads/"), tracking)
    else:
        checkout.git("checkout", "-q", "--detach", tracking)
    return checkout.with_env(
        GITHUB_ACTIONS="true",
        GITHUB_EVENT_NAME=event_name,
        GITHUB_EVENT_PATH=str(Repo(runner).write("event.json", event | {"repository": {"default_branch": home}})),
        GITHUB_STEP_SUMMARY=str(runner / "summary.md"),
        RUNNER_TEMP=str(runner),
        **{"GITHUB_BASE_REF": "", "GITHUB_HEAD_REF": ""} | variables,
    )


def request_event(target, fork_url, head):
    head_side = {"label": f"someone:{head}", "repo": {"clone_url": fork_url}}
    return {"pull_request": {"head": head_side, "base": {"repo": {"clone_url": target.root.as_uri()}}}}


def open_pull_request(repo, head="topic", base="main", called=None):
    """Merge `head` as GitHub does. In the fork that it comes from, it may be `called` something else."""
    repo.git("checkout", "-q", "--detach", base)
    repo.git("merge", "-q", "--no-ff", "--no-edit", head)
    repo.git("update-ref", "refs/pull/7/merge", "HEAD")
    name = called or head
    event = request_event(repo, (repo.root.parent / "fork").as_uri(), name)
    return check_out(repo, "refs/pull/7/merge", "pull_request", event, GITHUB_BASE_REF=base, GITHUB_HEAD_REF=name)


def push(repo, branch, before, home="main"):
    ref = f"refs/heads/{branch}"
    return check_out(repo, ref, "push", {"ref": ref, "before": before, "deleted": False}, home)


def tip(repo, revision="HEAD"):
    return repo.git("rev-parse", revision).out.strip()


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
@pytest.mark.parametrize(("name", "event"), [("schedule", {}), ("push", {"ref": "refs/tags/v1", "before": NO_COMMIT})])
def test_with_no_base_an_issue_that_was_settled_and_then_deleted_is_not_lost(repo, name, event):
    repo.add_injected("Mend the export")
    repo.replace(STATE, "Status: OPEN", "Status: RESOLVED")
    repo.commit()
    repo.write(STATE, STATE_TEXT)
    repo.commit()
    assert run_action(check_out(repo, "refs/heads/main", name, event), strict="true").code == 0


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


def run_gitlab_job(repo, **variables):
    """The exit code, and each finding's code and severity."""
    checkout = repo.clone("checkout", "--single-branch").with_env(CI_DEFAULT_BRANCH="main", **variables)
    checkout.git("checkout", "-q", "--detach")
    job = yaml.safe_load(GITLAB_JOB)["feedback"]
    ran = checkout.shell("bash", "-ec", "\n".join(job["script"][1:]), check=False)
    report = json.loads(checkout.read(job["artifacts"]["reports"]["codequality"]))
    return ran.code, [(finding["check_name"], finding["severity"]) for finding in report]


def merge_request(target, source_branch):
    return {
        "CI_PIPELINE_SOURCE": "merge_request_event",
        "CI_COMMIT_BEFORE_SHA": NO_COMMIT,
        "CI_MERGE_REQUEST_PROJECT_URL": target.root.as_uri(),
        "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": source_branch,
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
    }


@pytest.mark.slow
def test_the_gitlab_job_writes_its_report(topic):
    topic.write(FEEDBACK, entry(impact="BLOCKER"))
    topic.commit()
    assert run_gitlab_job(topic, **merge_request(topic, "topic")) == (1, [("unprocessed", "blocker")])


@pytest.mark.slow
def test_a_blocker_said_on_the_base_fails_until_the_branch_answers(topic):
    topic.git("checkout", "-q", "main")
    topic.add_injected("Leave billing alone", "blocker")
    topic.commit()
    checkout = open_pull_request(topic)
    assert run_action(checkout).code == 0
    assert annotation_titles(run_action(checkout, fail_on="blockers")) == ["unanswered-blocker"]
    assert "| BLOCKER | injected | ISSUE-001 | OPEN |  | Leave billing alone |" in checkout.read("../summary.md")

    shutil.rmtree(checkout.root)
    topic.git("checkout", "-q", "topic")
    topic.as_agent().ok("reply", "1", "Noted")
    topic.commit()
    assert run_action(open_pull_request(topic), fail_on="blockers").code == 0


@pytest.fixture
def guarded(repo):
    """A branch of a `main` that has an open entry, and whose agent has replied since."""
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
    guarded.write(SETTINGS, "guard = false\n")
    guarded.commit()
    ran = run_action(open_pull_request(guarded))
    assert ran.code == 2
    assert annotation_titles(ran) == ["feedback-removed"]


@pytest.mark.slow
def test_a_withdrawal_from_a_forks_main_passes_and_is_in_the_summary(guarded):
    guarded.ok("withdraw", "1", "Not needed")
    guarded.commit()
    checkout = open_pull_request(guarded, called="main")
    assert run_action(checkout, strict="true").code == 0
    assert re.findall(r"\| (reply|withdraw) \|", checkout.read("../summary.md")) == ["withdraw"]


def remove_the_entry(repo):
    """In the first of two commits."""
    repo.write(FEEDBACK, "")
    repo.commit("Tidy")
    repo.commit("More")


@pytest.mark.slow
@pytest.mark.parametrize("branch", ["main", "topic"])
def test_the_guard_judges_a_push_from_the_tip_before_it(guarded, branch):
    guarded.git("checkout", "-q", branch)
    before = tip(guarded)
    guarded.commit()
    assert run_action(push(guarded, branch, before)).code == 0
    remove_the_entry(guarded)
    assert annotation_titles(run_action(push(guarded, branch, before))) == ["feedback-removed"]


@pytest.mark.slow
@pytest.mark.parametrize("before", [NO_COMMIT, "1" * 40], ids=["first push", "lost tip"])
def test_a_push_with_no_earlier_tip_is_compared_with_the_default_branch(guarded, before):
    guarded.git("branch", "-m", "main", "trunk")
    remove_the_entry(guarded)
    assert annotation_titles(run_action(push(guarded, "topic", before, home="trunk"))) == ["feedback-removed"]
    assert run_action(push(guarded, "trunk", before, home="trunk")).code == 0


@pytest.mark.slow
def test_a_force_push_is_judged_from_where_the_two_tips_part(guarded):
    guarded.git("checkout", "-q", "main")
    guarded.commit("Replaced")
    before = tip(guarded)
    guarded.git("reset", "-q", "--hard", "HEAD^")
    remove_the_entry(guarded)
    assert annotation_titles(run_action(push(guarded, "main", before))) == ["feedback-removed"]


@pytest.mark.slow
def test_a_new_branch_with_a_history_of_its_own_passes(guarded):
    guarded.git("switch", "-q", "--orphan", "pages")
    guarded.commit()
    assert run_action(push(guarded, "pages", NO_COMMIT)).code == 0


@pytest.mark.slow
def test_a_push_whose_history_cannot_be_fetched_is_an_error(topic):
    checkout = push(topic, "topic", tip(topic, "HEAD^"))
    checkout.git("remote", "set-url", "origin", topic.root / "missing")
    assert annotation_titles(run_action(checkout)) == ["no-base"]


@pytest.mark.slow
@pytest.mark.parametrize("branch", ["main", "topic"])
def test_an_answer_from_an_earlier_push_still_counts(repo, branch):
    repo.add_injected("Leave billing alone", "blocker")
    repo.commit()
    repo.git("checkout", "-q", "-B", branch)
    repo.commit()
    checkout = push(repo, branch, tip(repo, "HEAD^"))
    assert annotation_titles(run_action(checkout, fail_on="blockers")) == ["unanswered-blocker"]
    repo.as_agent().ok("reply", "1", "Noted")
    repo.commit()
    repo.commit()
    assert run_action(push(repo, branch, tip(repo, "HEAD^")), fail_on="blockers").code == 0


@pytest.mark.slow
def test_an_entry_on_the_default_branch_fails_the_branch_that_it_names(topic):
    topic.git("checkout", "-q", "main")
    topic.add_injected("Mind the export", to="topic")
    topic.commit()
    assert run_action(push(topic, "main", tip(topic, "main^"))).code == 0
    assert annotation_titles(run_action(push(topic, "topic", tip(topic, "topic^")))) == ["unanswered-entry"]
    assert annotation_titles(run_action(open_pull_request(topic))) == ["unanswered-entry"]


@pytest.mark.slow
def test_a_merge_queue_is_judged_from_its_base(guarded):
    queue = "gh-readonly-queue/main/pr-7"
    guarded.git("checkout", "-q", "-b", queue, "main")
    remove_the_entry(guarded)
    event = {"merge_group": {"base_sha": tip(guarded, "main")}}
    checkout = check_out(guarded, f"refs/heads/{queue}", "merge_group", event)
    assert annotation_titles(run_action(checkout)) == ["feedback-removed"]


@pytest.fixture
def fork(guarded):
    """Its own `main` has removed the entry."""
    clone = guarded.clone("fork", "--branch=main")
    remove_the_entry(clone)
    return clone


@pytest.mark.slow
def test_a_checkout_of_a_fork_is_compared_with_the_target_repository(guarded, fork):
    event = request_event(guarded, fork.root.as_uri(), "main")
    checkout = check_out(fork, "refs/heads/main", "pull_request", event, GITHUB_BASE_REF="main", GITHUB_HEAD_REF="main")
    assert annotation_titles(run_action(checkout)) == ["feedback-removed"]


@pytest.mark.slow
def test_on_gitlab_a_fork_is_compared_with_the_target_project(guarded, fork):
    assert run_gitlab_job(fork, **merge_request(guarded, "main")) == (2, [("feedback-removed", "major")])


@pytest.mark.slow
@pytest.mark.parametrize("is_first_push", [False, True])
def test_on_gitlab_the_default_branch_is_compared_with_its_earlier_tip(fork, is_first_push):
    before = NO_COMMIT if is_first_push else tip(fork, "HEAD~2")
    _, found = run_gitlab_job(fork, CI_PIPELINE_SOURCE="push", CI_COMMIT_BRANCH="main", CI_COMMIT_BEFORE_SHA=before)
    assert (("feedback-removed", "major") in found) != is_first_push
