"""How time grows with the number of entries, and with the archive."""

import shutil
from functools import partial

from benchmark.bench import milliseconds
from benchmark.repositories import AS_AGENT, FEEDBACK, HISTORY, NO_CACHE, Repository, entries, entry, new_repository

OPEN_ENTRIES = 20


def with_archive(bench, count):
    """`count` finished threads, each a copy of one that was really made, and 20 open entries."""
    repository = new_repository(bench, f"archive-{count}", bench.ours)
    repository.run("say", "Export 0001 drops the last row")
    repository.run("resolve", "1", "Mended the loop bound.", env=AS_AGENT)
    repository.run("accept", "1")
    (thread,) = (repository.folder / ".vibe/threads").iterdir()
    events = list(repository.folder.rglob(f"threads/{thread.name}/*.json"))  # With the local store's copies.
    record = repository.read(HISTORY).partition("## Feedback archive\n\n")[2]
    records = []
    for number in range(2, count + 1):
        key = f"{number:08x}"
        records.append(renumbered(record, number).replace(thread.name, key))
        for event in events:
            repository.write(event.parent.with_name(key) / event.name, renumbered(event.read_text(), number))
    repository.write(HISTORY, repository.read(HISTORY) + "".join(records))
    repository.commit_all()
    for number in range(count + 1, count + 1 + OPEN_ENTRIES):
        repository.run("say", f"Import {number} is slow")
        if number % 4 == 0:
            repository.run("reply", str(number), "Looking at it.", env=AS_AGENT)
    repository.commit_all()
    return repository


def renumbered(text, number):
    for prefix in ("FEEDBACK", "ISSUE"):
        text = text.replace(f"{prefix}-001", f"{prefix}-{number:03d}")
    return text.replace("Export 0001", f"Export {number:04d}")


def archived_threads(bench):
    repositories = {count: with_archive(bench, count) for count in (5000, 50)}
    bench.table(f"With {OPEN_ENTRIES} open entries", "5,000 archived threads", "50", "Ratio", "At most")

    def compare(name, arguments_for):
        runs = {count: partial(repository.run, *arguments_for(count)) for count, repository in repositories.items()}
        seconds = bench.seconds_of(runs, rounds=12)
        ratio = bench.judged(name, seconds[5000] / seconds[50], 1.5)
        bench.row(name, milliseconds(seconds[5000]), milliseconds(seconds[50]), *ratio)

    compare("`status`", lambda count: ["status"])
    compare("`show`, an open entry", lambda count: ["show", str(count + 2)])
    compare("`show`, an archived entry", lambda count: ["show", "7"])


def new_entries(bench, count):
    return new_repository(bench, f"new-{count}", bench.ours, entries(count), inject=False)


def injected_entries(bench, count):
    return new_repository(bench, f"injected-{count}", bench.ours, entries(count))


def repeated_ids(bench, count):
    feedback = "".join(entry(number // 2, f"Export {number}") for number in range(1, count + 1))
    return new_repository(bench, f"repeated-{count}", bench.ours, feedback, inject=False)


def conflicted_merge(bench, count):
    """Two branches that each took the same IDs, for half of the entries."""
    repository = new_repository(bench, f"conflicted-{count}", bench.ours)
    for branch in ("ours", "theirs"):
        repository.git("checkout", "-q", "-b", branch, "main")
        repository.write(FEEDBACK, entries(count // 2, branch))
        repository.run("inject")
        repository.commit_all()
    repository.git("merge", "ours", status=1)
    return repository


def run_on_a_copy(bench, repository, command, peaks):
    folder = shutil.copytree(repository.folder, bench.new_folder("copy") / "main")
    usage = Repository(folder, bench.ours).run(command, env=NO_CACHE)
    peaks.append(usage.megabytes)
    return usage


def many_entries(bench):
    bench.table("With 10,000 entries", "Time", "With 1,000", "Ratio", "At most", "Peak memory", "At most")
    for name, command, prepare, bar, memory_bar in (
        ("`inject`", "inject", new_entries, 8, 150),
        ("`validate`", "validate", injected_entries, 10, 200),
        ("`ack`", "ack", injected_entries, 10, 200),
        ("`status`", "status", injected_entries, 10, 200),
        ("`fix`, every ID repeated", "fix", repeated_ids, 10, 200),
        ("`fix`, a conflicted merge", "fix", conflicted_merge, 10, 200),
    ):
        peaks = []
        runs = {count: partial(run_on_a_copy, bench, prepare(bench, count), command, peaks) for count in (10_000, 1000)}
        seconds = bench.seconds_of(runs, rounds=3, warm_up_rounds=0)
        ratio = bench.judged(name, seconds[10_000] / seconds[1000], bar)
        memory = bench.judged(f"{name} (memory)", max(peaks), memory_bar, unit=" MB", digits=0)
        bench.row(name, milliseconds(seconds[10_000]), milliseconds(seconds[1000]), *ratio, *memory)
