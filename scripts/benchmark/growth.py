"""How time grows with the number of entries, and with the archive."""

import json
import shutil
from functools import partial

from benchmark.agents import closed_afterwards, hand_over, send_event
from benchmark.bench import measure, milliseconds
from benchmark.repositories import (
    AS_AGENT,
    FEEDBACK,
    NO_CACHE,
    Repository,
    entries,
    entry,
    new_repository,
    repository_in_use,
)

CLOSED_THREADS = 3000


def with_closed_threads(bench, count, is_shared):
    """Each is a copy of one that was really said, resolved and accepted."""
    repository = repository_in_use(bench, f"closed-{count}-{is_shared}")
    said = json.loads(repository.run("say", "An old remark", *["--share"] * is_shared, "--format", "json").output)
    repository.run("resolve", said["id"], "Mended the loop bound.", env=AS_AGENT)
    repository.run("accept", said["id"])
    files = [file for file in repository.folder.rglob("*.json") if said["key"] in str(file)]
    for number in range(100, 100 + count):
        for file in files:
            text = file.read_text().replace(said["id"], f"FEEDBACK-{number}")
            repository.write(str(file).replace(said["key"], f"a{number:07x}"), text)
    repository.commit_all()
    send_event(repository, "SessionStart")
    return repository


def closed_threads(bench):
    bench.table(f"With {CLOSED_THREADS:,} closed threads", "Time", "With none", "Ratio", "At most")
    for is_shared, kind, bar in ((False, "private", 1.3), (True, "shared", 1.5)):
        repositories = [with_closed_threads(bench, count, is_shared) for count in (CLOSED_THREADS, 0)]
        for command, run in (
            ("`say`", lambda repository: closed_afterwards(repository, "say", "The export is slow")),
            ("`status`", lambda repository: repository.run("status")),
            ("A hook that delivers", lambda repository: hand_over(repository, repository)),
        ):
            many, none = bench.seconds_of(
                {repository: partial(run, repository) for repository in repositories}, 8
            ).values()
            name = f"{command}, {kind}"
            bench.row(name, milliseconds(many), milliseconds(none), *bench.judged(name, many / none, bar))

    long, short = bench.seconds_of(
        {count: partial(with_events(bench, count).run, "status") for count in (600, 60)}, 8
    ).values()
    name = "`status`"
    bench.table("With 600 events in one thread", "Time", "With 60", "Ratio", "At most")
    bench.row(name, milliseconds(long), milliseconds(short), *bench.judged(name, long / short, 10))


def with_events(bench, count):
    repository = new_repository(bench, f"events-{count}", bench.ours)
    program = f"import feedback_hooks as f; f.say('Long'); [f.reply(1, 'More') for _ in range({count})]"
    measure(repository.folder, [bench.ours.python, "-c", program])
    return repository


def new_entries(bench, count):
    return new_repository(bench, f"new-{count}", bench.ours, entries(count), inject=False)


def injected_entries(bench, count, installation=None):
    return new_repository(bench, f"injected-{count}-{bool(installation)}", installation or bench.ours, entries(count))


def repeated_ids(bench, count):
    feedback = "".join(entry(number // 2, f"Export {number}") for number in range(1, count + 1))
    return new_repository(bench, f"repeated-{count}", bench.ours, feedback, inject=False)


def conflicted_merge(bench, count, installation=None):
    """Two branches that each took the same IDs, for half of the entries."""
    repository = new_repository(bench, f"conflicted-{count}-{bool(installation)}", installation or bench.ours)
    for branch in ("ours", "theirs"):
        repository.git("checkout", "-q", "-b", branch, "main")
        repository.write(FEEDBACK, entries(count // 2, branch))
        repository.run("inject")
        repository.commit_all()
    repository.git("merge", "ours", status=1)
    return repository


def run_on_a_copy(bench, repository, command, peaks):
    folder = shutil.copytree(repository.folder, bench.new_folder("copy") / "main")
    usage = Repository(folder, repository.installation).run(command, env=NO_CACHE)
    peaks.append(usage.megabytes)
    return usage


def many_entries(bench):
    bench.table("With 10,000 entries", "Time", "With 1,000", "Ratio", "At most", "Peak memory", "At most")
    for name, command, prepare, bar, memory_bar in (
        ("`inject`", "inject", new_entries, 8, 150),
        ("`validate`", "validate", injected_entries, 10, 200),
        ("`ack`", "ack", injected_entries, 10, 200),
        ("`status`", "status", injected_entries, 10, 150),
        ("`fix`, every ID repeated", "fix", repeated_ids, 10, 200),
        ("`fix`, a conflicted merge", "fix", conflicted_merge, 10, 150),
    ):
        peaks = []
        runs = {count: partial(run_on_a_copy, bench, prepare(bench, count), command, peaks) for count in (10_000, 1000)}
        seconds = bench.seconds_of(runs, rounds=3, warm_up_rounds=0)
        ratio = bench.judged(name, seconds[10_000] / seconds[1000], bar)
        memory = bench.judged(f"{name} (memory)", max(peaks), memory_bar, unit=" MB", digits=0)
        bench.row(name, milliseconds(seconds[10_000]), milliseconds(seconds[1000]), *ratio, *memory)


def beside_release(bench):
    if bench.release is None:
        return
    bench.table("With 10,000 entries", "Time", "Release", "Ratio", "At most")
    for name, command, prepare in (
        ("`status`", "status", injected_entries),
        ("A conflicted `fix`", "fix", conflicted_merge),
    ):
        repositories = [prepare(bench, 10_000), prepare(bench, 10_000, bench.release)]
        runs = {repository: partial(run_on_a_copy, bench, repository, command, []) for repository in repositories}
        ours, release = bench.seconds_of(runs, rounds=3, warm_up_rounds=0).values()
        bench.row(name, milliseconds(ours), milliseconds(release), *bench.judged(name, ours / release, 0.5))
