"""Waiting on a gate: how soon an answer is noticed, and what the wait costs."""

import subprocess
import time

from benchmark.repositories import GATE, new_repository

SAVES = 5


def seconds_to_notice(repository, pause):
    command = [repository.installation.command, "gate", "ask", "testing", "--id", "3"]
    with subprocess.Popen(command, cwd=repository.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as agent:
        agent.stderr.readline()
        time.sleep(pause)
        repository.write(GATE, "done: true\n")
        saved = time.perf_counter()
        agent.stdout.readline()
        seconds = time.perf_counter() - saved
        agent.communicate()
    return seconds


def gate(bench):
    repository = new_repository(bench, "waiting", bench.ours)
    # The saves come at different moments of the polling.
    delay = max(seconds_to_notice(repository, 1.2 + number * 0.031) for number in range(SAVES))
    repository.run("gate", "open", "testing", "--id", "3")
    short = repository.run("gate", "wait", GATE, "--timeout", "2", status=1)
    long = repository.run("gate", "wait", GATE, "--timeout", "22", status=1)
    share = 100 * max(long.cpu_seconds - short.cpu_seconds, 0) / (long.seconds - short.seconds)

    bench.table("Waiting on a gate", "Measured", "At most")
    name = f"From the save to the recorded answer, worst of {SAVES}"
    bench.row(name, *bench.judged(name, delay, 1.5, unit=" s"))
    name = "Share of one core, over 20 s of waiting"
    bench.row(name, *bench.judged(name, share, 1, unit="%"))
