# SPDX-License-Identifier: GPL-2.0-or-later
"""Counts the instructions that each profiler and summary adds to the event that it watches."""

import subprocess
import tempfile
from pathlib import Path

from counting import BIN, build_load, cost_in, run_counted

COMPUTING = ("call 50000000", "a million instructions")
SYSCALL = ("syscall 20000", "a system call")
READ = ("read 20000", "a read")
SWITCH = ("switch 5000", "two threads waking each other once")
TOOLS = {
    "cpu": COMPUTING, "offcpu": SWITCH, "alloc": ("malloc 5000", "a malloc and a free"), "stalls": SYSCALL,
    "cputop": SWITCH, "syscallstats": SYSCALL, "memtop": ("page 20000", "a page taken and freed"), "iousage": READ,
    "iolatency": READ, "schedlatency": SWITCH, "irqstats": COMPUTING, "periods": SYSCALL,
}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        build_load(work)
        steps = []
        for tool, (load, _) in TOOLS.items():
            points = ["syscall.getppid", "syscall.getppid.return"] if tool == "periods" else []
            subprocess.run([BIN / "spile", "-r", "6.1", "-p4", "-m", tool, "-DSTP_OVERLOAD_THRESHOLD=2000000000",
                            "--example", tool, *points], cwd=work, stdout=subprocess.DEVNULL, check=True)
            steps += [f"./load {load}", f"spile-run {tool}.ko -o /dev/null -c './load {load}'"]
        costs = [cost_in(output) for output in run_counted(work, steps)]
    print("| Tool | Event | Its own instructions | Added |\n|---|---|--:|--:|")
    for (tool, event), bare, traced in zip(TOOLS.items(), costs[::2], costs[1::2]):
        scale = 1e6 / bare if event is COMPUTING else 1
        print(f"| `{tool}` | {event[1]} | {bare * scale:,.0f} | {(traced - bare) * scale:,.0f} |")


if __name__ == "__main__":
    main()
