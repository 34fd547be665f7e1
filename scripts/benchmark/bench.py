"""Timing processes in turns, and printing the results as Markdown tables."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

_RSS_UNITS_IN_A_MEGABYTE = {"darwin": 1e6}.get(sys.platform, 1e3)


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def measure(folder, command, stdin=b"", status=0, env=None):
    """Run one process, which must exit with `status`."""
    variables = os.environ | (env or {})
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output:
        given.write(stdin)
        given.seek(0)
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=variables, stdin=given, stdout=output, stderr=output)
        _, ending, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(ending)
        output.seek(0)
        said = output.read().decode(errors="replace")
    if process.returncode != status:
        sys.exit(f"{command} in {folder} exited {process.returncode}, not {status}:\n{said[:2000]}")
    return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / _RSS_UNITS_IN_A_MEGABYTE, said)


class Bench:
    """`ours` and `release` are installations. `missed` names the rows that were over their bar."""

    def __init__(self, scratch, ours, release, quickest):
        self.scratch = scratch
        self.ours = ours
        self.release = release
        self.missed = []
        self._quickest = quickest

    def new_folder(self, name):
        folder = self.scratch / "repositories" / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        return folder

    def bare_interpreter(self):
        return measure(self.scratch, [self.ours.python, "-c", "pass"])

    def seconds_of(self, runs, rounds, warm_up_rounds=3):
        """The typical time of each function in `runs`. They take turns, so that a busy spell slows them all."""
        times = {name: [] for name in runs}
        order = list(runs)
        for _ in range(warm_up_rounds + rounds):
            for name in order:
                times[name].append(runs[name]().seconds)
            order = order[1:] + order[:1]
        typical = statistics.median
        if self._quickest:
            typical = min
        return {name: typical(seconds[warm_up_rounds:]) for name, seconds in times.items()}

    def table(self, *headings):
        print(f"\n| {' | '.join(headings)} |")
        print("|---|" + "--:|" * (len(headings) - 1))

    def row(self, name, *cells):
        print(f"| {' | '.join([name, *cells])} |", flush=True)

    def judged(self, name, figure, bar, unit="", digits=2):
        """The cells for a figure and its bar, which may be None."""
        shown = f"{figure:.{digits}f}{unit}"
        if bar is None:
            return shown, "-"
        if figure > bar:
            self.missed.append(name)
            shown = f"**{shown}**"
        return shown, f"{bar}{unit}"

    def table_of_interpreters(self, title, with_release=True):
        headings = [title, "Time", "Bare interpreters", "At most"]
        if with_release:
            headings.append("Release")
        self.table(*headings)

    def row_of_interpreters(self, name, run, bar, rounds):
        seconds = self.seconds_of({"ours": run, "bare": self.bare_interpreter}, rounds)
        self.row(name, milliseconds(seconds["ours"]), *self.judged(name, seconds["ours"] / seconds["bare"], bar))

    def row_beside_release(self, name, prepare, bar, rounds):
        """`prepare(installation, label)` sets the scene for one installation, and returns the function to time."""
        runs = {"ours": prepare(self.ours, "ours"), "bare": self.bare_interpreter}
        if self.release:
            runs["release"] = prepare(self.release, "release")
        seconds = self.seconds_of(runs, rounds)
        release = "-"
        if self.release:
            release = f"{seconds['release'] / seconds['bare']:.2f}"
        figure_and_bar = self.judged(name, seconds["ours"] / seconds["bare"], bar)
        self.row(name, milliseconds(seconds["ours"]), *figure_and_bar, release)


def milliseconds(seconds):
    return f"{seconds * 1000:,.0f} ms"
