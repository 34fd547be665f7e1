"""How time grows with the number of entries, and with the archive."""

import shutil
from functools import partial

from benchmark.bench import milliseconds
from benchmark.repositories import FEEDBACK, NO_CACHE, Repository, entries, entry, new_repository


def archived_threads(bench):
    pass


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
