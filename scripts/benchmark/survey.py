"""The commands that have no bar of their own, and the API, in a small repository and in a crowded one."""

import itertools
import json
from functools import partial

from benchmark.agents import TREES, add_agents, on_a_new_entry, send_event
from benchmark.bench import measure, milliseconds
from benchmark.commits import WITHOUT_HOOKS, add_files
from benchmark.repositories import AS_AGENT, FEEDBACK, NO_CACHE, entry, repository_in_use

FILES = 20_000
ENTRIES = 200
ROUNDS = 5
JUNIT = '<testsuite><testcase name="a"/><testcase name="b"><failure message="No"/></testcase></testsuite>'
API_PROGRAM = """
import json, statistics, time
import feedback_hooks as hooks

def seconds(call, *arguments):
    started = time.perf_counter()
    result = call(*arguments)
    times.setdefault(call.__name__, []).append(time.perf_counter() - started)
    return result

times = {}
for _ in range(9):
    entry_id = seconds(hooks.say, "The export is slow").id
    seconds(hooks.reply, entry_id, "More")
    seconds(hooks.accept, entry_id)
    for call in (hooks.status, hooks.inbox, hooks.brief, hooks.next_step, hooks.validate):
        seconds(call)
print(json.dumps({name: statistics.median(each) for name, each in times.items()}))
"""

_numbers = itertools.count(10_000)


def crowded(bench):
    """Half of its open entries are typed, and half are comments of a review."""
    repository = repository_in_use(bench, "survey-crowded")
    add_files(repository, FILES)
    add_agents(repository, TREES - 1)
    typed = "".join(entry(100 + number, f"Table {number}") for number in range(ENTRIES // 2))
    repository.write(FEEDBACK, repository.read(FEEDBACK) + typed)
    repository.run("inject")
    repository.write("long.py", "".join(f"value = {number}\n" for number in range(ENTRIES)))
    repository.commit_all()
    comments = "".join(f"long.py:{number + 1}: Name this\n" for number in range(ENTRIES // 2))
    repository.run("review", "--from", "-", stdin=comments.encode())
    return repository


def ready(repository):
    """It gets a remote, an agent, and a test report."""
    remote = repository.folder.with_name("remote.git")
    repository.git("clone", "-q", "--bare", ".", remote)
    repository.git("remote", "add", "origin", remote)
    repository.git("fetch", "-q")
    repository.write("junit.xml", JUNIT)
    send_event(repository, "SessionStart")
    return repository


def in_full(*arguments):
    return lambda repository: repository.run(*arguments, env=NO_CACHE)


def on_an_entry(command, *words):
    return lambda repository: on_a_new_entry(repository, command, *words)


def typed_entry(timed):
    """One entry goes through `add`, `inject` and `ack`, and only one of those is timed."""

    def run(repository):
        fields = ["--impact", "MINOR", "--type", "bug", "--description", "A", "--expected", "B", "--action", "C"]
        usages = {"add": repository.run("add", f"Remark {next(_numbers)}", *fields)}
        usages["inject"] = repository.run("inject")
        usages["ack"] = repository.run("ack")
        repository.git(*WITHOUT_HOOKS, "commit", "-qam", "Work")
        return usages[timed]

    return run


def gate(timed):
    def run(repository):
        name = str(next(_numbers))
        usages = {"open": repository.run("gate", "open", "testing", "--id", name)}
        settings = ["--set", "test_passed=true", "--set", "done=true"]
        usages["answer"] = repository.run("answer", f"{name}_testing", *settings)
        usages["close"] = repository.run("gate", "close", f"{name}_testing.yaml")
        return usages[timed]

    return run


def ask(repository):
    usage = repository.run("ask", f"Which of {next(_numbers)}?", "--format", "json", env=AS_AGENT)
    repository.run("withdraw", json.loads(usage.output)["id"])
    return usage


def junit(repository):
    out = repository.folder.with_name("reports")
    return repository.run("coach", "junit", "junit.xml", "--task", f"T{next(_numbers)}", "--out", out)


def push(repository):
    repository.change_code()
    repository.git(*WITHOUT_HOOKS, "commit", "-qm", "Work", "code.py")
    return repository.git("push", "-q", "origin", "main")


COMMANDS = {
    "`brief`": in_full("brief"),
    "`next`": in_full("next"),
    "`validate`": in_full("validate"),
    "`inbox`": in_full("inbox"),
    "`show`": in_full("show", "1"),
    "`rules`": in_full("rules"),
    "`fix`": in_full("fix"),
    "`ci --base`": in_full("ci", "--base", "origin/main"),
    "`doctor`": in_full("doctor"),
    "`setup`, again": in_full("setup", "--client", "claude"),
    "`amend`": on_an_entry("amend", "And more"),
    "`ask`": ask,
    "`add`": typed_entry("add"),
    "`inject`": typed_entry("inject"),
    "`ack`": typed_entry("ack"),
    "`gate open`": gate("open"),
    "`answer`": gate("answer"),
    "`gate close`": gate("close"),
    "`coach junit`": junit,
    "A session's start": partial(send_event, name="SessionStart"),
    "A stop": partial(send_event, name="Stop"),
    "A whole `git push`": push,
}


def survey(bench):
    repositories = [ready(repository_in_use(bench, "survey-small")), ready(crowded(bench))]
    large = f"{TREES} trees, {ENTRIES} open entries, {FILES:,} files"
    bench.table("A full run, in bare interpreters", "Small", large)
    for name, run in COMMANDS.items():
        runs = {repository: partial(run, repository) for repository in repositories}
        *times, bare = bench.seconds_of({**runs, "bare": bench.bare_interpreter}, ROUNDS, warm_up_rounds=1).values()
        bench.row(name, *(f"{seconds / bare:.1f}" for seconds in times))

    bench.table("A call of the API, once it is imported", "Small", large)
    command = [bench.ours.python, "-c", API_PROGRAM]
    small, crowd = (json.loads(measure(repository.folder, command).output) for repository in repositories)
    for name in small:
        bench.row(f"`{name}`", milliseconds(small[name]), milliseconds(crowd[name]))
