# SPDX-License-Identifier: GPL-2.0-or-later
"""Counts all the instructions that recording adds to an event: those of the probe, the reader and the writer."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from captures import PERF, ask, count_in_capture, count_in_perf_data, judge
from counting import build_load, run_counted
from tools import HERE, Tracer

KINDS = ("hz", "switches", "stacks", "wakeups", "processes", "syscalls", "io", "interrupts")
FILE = "/dev/shm/recorded"
ROUND_TRIPS = 20000
CALLS = 100000
FUNCTION_CALLS = 400000000


@dataclass(frozen=True)
class Row:
    title: str
    kinds: tuple[str, ...]  # the settings of `record` that keep their defaults. The others are 0
    load: str
    counted: str  # the overview's name for the event
    events: int | None  # that the load makes. Samples come by the clock instead
    target: int | None = None
    perf: str | None = None  # the command with which perf records the same


SWITCHING = (f"uneven-switch {ROUND_TRIPS}", "switches", 2 * ROUND_TRIPS)
ROWS = [
    Row("A switch", ("switches",), *SWITCHING, target=800, perf="perf record -a -e sched:sched_switch"),
    Row("A switch and its wake-up", ("switches", "wakeups"), *SWITCHING, perf="perf sched record"),
    Row("A switch with its stack", ("switches", "stacks"), *SWITCHING),
    Row("A switch, its stack, its wake-up and two system calls", KINDS, *SWITCHING),
    Row("A system call", ("syscalls",), f"uneven-syscall {CALLS}", "system calls", CALLS),
    Row("A sample", ("hz",), f"call {FUNCTION_CALLS}", "samples", None),
]


@dataclass(frozen=True)
class Cost:
    instructions: float
    bytes: float


def counted(load: str) -> str:
    return f"/bin/sh {HERE / 'count_all.sh'} {FILE} {load}"


def plan(record: Tracer) -> dict[tuple[str, str], str]:
    """Returns the shell for each load with no tracer, and for each row under each tracer."""
    steps = {(row.load, "bare"): f"touch {FILE}; {counted(row.load)}" for row in ROWS}
    for number, row in enumerate(ROWS):
        settings = " ".join(f"{kind}=0" for kind in KINDS if kind not in row.kinds)
        steps[row.title, "Spile"] = (f"{record.command} {settings} --record {FILE} -c '{counted(row.load)}'; "
                                     f"cp {FILE} {number}.spile; cp {FILE}.saved {number}.saved")
        if PERF and row.perf:
            steps[row.title, "perf"] = f"{row.perf} -N -o {FILE} -- {counted(row.load)}; cp {FILE} {number}.perf"
    return {key: f"{step}; rm {FILE}*" for key, step in steps.items()}


def total_in(output: str) -> Cost:
    found = re.search(r"^instructions: (\d+) bytes: (\d+)$", output, re.M)
    if not found:
        sys.exit(f"the workload did not finish:\n{output}")
    return Cost(int(found[1]), int(found[2]))


def count_last_samples(capture: Path) -> int:
    """The last thread of the load made the counted run."""
    query = "SELECT count(*) AS count FROM samples WHERE process = 'load' GROUP BY tid ORDER BY max(end_ns) DESC"
    return int(ask(capture, "--sql", query)["rows"][0]["count"])


def count_events(work: Path, row: Row) -> int:
    """Returns the events of the counted run, once it is sure that each tracer has recorded them all."""
    number = ROWS.index(row)
    count_in_capture(work / f"{number}.spile")
    saved = count_in_capture(work / f"{number}.saved", may_be_cut=True)
    found = {"Spile": min(saved[row.counted], saved.get("wake-ups", saved[row.counted]))}
    if PERF and row.perf:
        found["perf"] = count_in_perf_data(PERF, work / f"{number}.perf")["sched:sched_switch"]
    events = row.events or count_last_samples(work / f"{number}.saved")
    for tool, count in found.items():
        if not 0 < events <= count:
            sys.exit(f"in '{row.title}', {tool} has recorded {count} of {events} events")
    return events


def measure_recording(work: Path, record: Tracer) -> list[str]:
    """Prints the table, and returns the targets that were missed."""
    build_load(work)
    steps = plan(record)
    totals = dict(zip(steps, map(total_in, run_counted(work, list(steps.values())))))
    costs = {}
    for row in ROWS:
        events, bare = count_events(work, row), totals[row.load, "bare"]
        costs[row] = {tool: Cost((total.instructions - bare.instructions) / events, total.bytes / events)
                      for (title, tool), total in totals.items() if title == row.title}
    print("| Event | Instructions | Target | Bytes | perf's command | Its instructions | Its bytes |")
    print("|---|--:|--:|--:|---|--:|--:|")
    misses = []
    for row, cost in costs.items():
        ours, perfs = cost["Spile"], cost.get("perf")
        peer = f"`{row.perf}` | {perfs.instructions:,.0f} | {perfs.bytes:.0f}" if perfs else "| |"
        print(f"| {row.title} | {ours.instructions:,.0f} | {row.target or ''} | {ours.bytes:.1f} | {peer} |")
        if row.target:
            misses += judge(row.title, ours.instructions, row.target)
        if perfs:
            misses += judge(f"{row.title}, beside perf", ours.instructions, perfs.instructions)
    return misses
