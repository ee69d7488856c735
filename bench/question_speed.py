# SPDX-License-Identifier: GPL-2.0-or-later
"""Times the questions of spile-report on a capture of two million events, and on one of ten times as many."""

import re
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from captures import PERF, REPORT, ask, count_in_capture, count_in_perf_data, judge
from counting import build_load, run_counted
from tools import BIN, Tool, Tracer

# Each pair of threads makes another number of round trips, and a round trip is two switches and two wake-ups.
ROUND_TRIPS = (50000, 100000, 150000, 200000)
EVENTS = 4 * sum(ROUND_TRIPS)
GROWTH = 10
QUESTIONS = ("cputop", "offcpu", "schedlatency", "critical-path", "")
ROUNDS = 5  # the best counts. A slow command has fewer, since no round starts after SECONDS_FOR_ROUNDS
SECONDS_FOR_ROUNDS = 15
MOST_SECONDS = 2
MOST_GROWTH = 12
TOLERANCE = 0.01  # between two figures for a thread's time on the CPU
TIMEHIST = ("sched", "-f", "-i", "short.perf", "timehist", "-s")


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float

    def cells(self) -> str:
        return f"{self.seconds:.2f} s | {self.cpu_seconds:.2f} s | {self.megabytes:,.0f} MB"


def record_load(work: Path, record: Tracer) -> None:
    """Has both tracers record the same run. In the counting guest, no pause of the host's falls between them."""
    build_load(work)
    # The last line keeps the shell from running spile-mark without a fork.
    (work / "pairs.sh").write_text("".join(f"./load uneven-switch {count}\n" for count in ROUND_TRIPS) +
                                   "spile-mark done\ntrue\n")
    # A write to the shared folder sleeps, and its switches are more events to write, so perf might never rest.
    perf = "perf sched record -N -m 32M -o /dev/shm/short.perf -- " if PERF else ""
    [output] = run_counted(work, [f"{perf}{record.command} syscalls=0 --record /dev/shm/short.spile "
                                  "-c '/bin/sh pairs.sh'; cp /dev/shm/short.* ."])
    if output.count("load: ") != len(ROUND_TRIPS):
        sys.exit(f"the workload did not finish:\n{output}")


def lengthen(work: Path) -> None:
    """Repeats the loads. The range starts and ends where the shell forks, so each repeat follows on from the last."""
    query = ("SELECT min(start_ns) AS since, max(start_ns) AS until FROM programs "
             "WHERE process IN ('load', 'spile-mark')")
    [forks] = ask(work / "short.spile", "--sql", query)["rows"]
    Tool([str(BIN / "lengthen-capture")]).run("short.spile", "long.spile", str(forks["since"]), str(forks["until"]),
                                              str(GROWTH - 1), cwd=work)


def count_scheduling(capture: Path, least: int) -> int:
    counts = count_in_capture(capture)
    events = counts["switches"] + counts["wake-ups"]
    if events < least:
        sys.exit(f"{capture.name} has {events} of {least} events")
    return events


def run_times(capture: Path) -> Counter[int]:
    """Returns the milliseconds of each of the load's threads, by cputop."""
    times: Counter[int] = Counter()
    for row in ask(capture, "cputop", "--top", "1000")["threads"]:
        if row["thread"] == "load":
            times[row["tid"]] += row["time_ms"]
    return times


def check_agreement(ours: Counter[int], others: dict[int, float], source: str) -> None:
    if len(ours) != 2 * len(ROUND_TRIPS) or any(abs(others.get(tid, 0) / ours[tid] - 1) > TOLERANCE for tid in ours):
        sys.exit(f"cputop gives the threads {dict(ours)} ms, but {source} gives {others}")


def check_answers(work: Path) -> None:
    short = run_times(work / "short.spile")
    check_agreement(short, {tid: total / GROWTH for tid, total in run_times(work / "long.spile").items()},
                    "a tenth of the long capture")
    if PERF:
        rows = re.findall(r"^ *load\[(\d+)\S* +\S+ +\d+ +([\d.]+) ", PERF.run(*TIMEHIST, cwd=work), re.M)
        check_agreement(short, {int(tid): float(total) for tid, total in rows}, "perf")


def measure_once(work: Path, tool: Tool, *arguments: str) -> Usage:
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.perf_counter()
        tool.run(*arguments, cwd=work, under=("/usr/bin/time", "-f%U %S %M", "-o", usage.name))
        seconds = time.perf_counter() - start
        user, system, kilobytes = map(float, usage.read().split())
    return Usage(seconds, user + system, kilobytes / 1024)


def measure(work: Path, tool: Tool, *arguments: str) -> Usage:
    usages: list[Usage] = []
    while len(usages) < ROUNDS and sum(usage.seconds for usage in usages) < SECONDS_FOR_ROUNDS:
        usages.append(measure_once(work, tool, *arguments))
    return min(usages, key=lambda usage: usage.seconds)


def compare_questions(work: Path) -> list[str]:
    """Prints the table, and returns the targets that were missed."""
    lengthen(work)
    events = count_scheduling(work / "short.spile", EVENTS), count_scheduling(work / "long.spile", GROWTH * EVENTS)
    check_answers(work)
    print(f"| Question | {events[0]:,} events | CPU | Memory | {events[1]:,} events | CPU | Memory | Bytes an event |")
    print("|---" + "|--:" * 7 + "|")
    usages, misses = {}, []
    for question in QUESTIONS:
        name = f"`{question}`" if question else "The overview"
        short, long = (measure(work, REPORT, capture, *question.split()) for capture in ("short.spile", "long.spile"))
        each = max(long.megabytes - short.megabytes, 0) * 2**20 / (events[1] - events[0])
        print(f"| {name} | {short.cells()} | {long.cells()} | {each:.0f} |", flush=True)
        usages[question] = short, long
    short, long = usages["cputop"]
    misses += judge("cputop's seconds", short.seconds, MOST_SECONDS)
    misses += judge("The growth of cputop's time", long.seconds / short.seconds, MOST_GROWTH)
    misses += judge("The growth of cputop's memory", long.megabytes / short.megabytes, MOST_GROWTH)
    if PERF:
        perfs_events = sum(count_in_perf_data(PERF, work / "short.perf").values())
        perfs = measure(work, PERF, *TIMEHIST)
        print(f"| `perf sched timehist -s`, whose file has {perfs_events:,} events | {perfs.cells()} | | | | |")
        misses += judge("cputop's seconds, beside perf", short.seconds, perfs.seconds)
    for path in work / "short.spile", *work.glob("short.perf"):
        print(f"{path.name} has {path.stat().st_size / 2**20:,.1f} MB")
    return misses


def measure_questions(work: Path, record: Tracer) -> list[str]:
    record_load(work, record)
    return compare_questions(work)
