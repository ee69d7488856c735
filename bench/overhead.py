# SPDX-License-Identifier: GPL-2.0-or-later
"""Counts the instructions that each profiler and summary adds to the event that it watches. Arguments choose some."""

import sys
import tempfile
from pathlib import Path

from counting import build_load, cost_in, run_counted
from tools import prepare_spile

COMPUTING = ("call 50000000", "a million instructions")
SYSCALL = ("syscall 20000", "a system call")
READ = ("read 20000", "a read")
SWITCH = ("switch 5000", "two threads waking each other once")
TOOLS = {
    "cpu": COMPUTING, "offcpu": SWITCH, "locks": SWITCH, "alloc": ("malloc 5000", "a malloc and a free"),
    "stalls": SYSCALL, "cputop": SWITCH, "syscallstats": SYSCALL,
    "memtop": ("page 20000", "a page taken and freed"), "iousage": READ,
    "iolatency": READ, "schedlatency": SWITCH, "irqstats": COMPUTING, "periods": SYSCALL,
}
TARGETS = {"offcpu": "7,000", "stalls": "700", "cputop": "900", "syscallstats": "700", "iolatency": "700"}
# The load's opening sleep must be no stall, or spile-run would name its stack on the counted CPU while the calls run.
SETTINGS = {"stalls": "threshold_ms=1000"}


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(TOOLS):
        sys.exit(f"'{unknown.pop()}' is not one of: {' '.join(TOOLS)}")
    tools = {tool: TOOLS[tool] for tool in sys.argv[1:] or TOOLS}
    steps = {load: f"./load {load}" for load, _ in tools.values()}
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        build_load(work)
        for tool, (load, _) in tools.items():
            points = ["syscall.getppid", "syscall.getppid.return"] if tool == "periods" else []
            tracer = prepare_spile(work, tool, "--example", tool, *points)
            steps[tool] = f"{tracer.command} {SETTINGS.get(tool, '')} -o /dev/null -c './load {load}'"
        costs = dict(zip(steps, map(cost_in, run_counted(work, list(steps.values())))))
    print("| Tool | Event | Its own instructions | Added | Target |\n|---|---|--:|--:|--:|")
    for tool, event in tools.items():
        bare = costs[event[0]]
        scale = 1e6 / bare if event is COMPUTING else 1
        print(f"| `{tool}` | {event[1]} | {bare * scale:,.0f} | {(costs[tool] - bare) * scale:,.0f} "
              f"| {TARGETS.get(tool, '')} |")


if __name__ == "__main__":
    main()
