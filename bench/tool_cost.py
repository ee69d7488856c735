# SPDX-License-Identifier: GPL-2.0-or-later
"""Counts the instructions that the tools add to an event, beside BCC's and bpftrace's. Arguments choose some."""

import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from counting import run_counted
from events import Check
from pair_rows import adds_up, lists_all
from tools import HERE, find_bpftrace, find_bpftrace_tool, is_wanted, prepare_spile

COUNT = 5000
LARGEST_SHARE = 0.5
SET_UP = """cp tool_load /dev/shm; mount -t debugfs debugfs /sys/kernel/debug
modprobe -a brd ext4; modprobe null_blk irqmode=0
mkfs.ext4 -q /dev/ram0; mount /dev/ram0 /mnt; head -c 4096 /dev/zero >/mnt/cached; sync"""


@dataclass
class Run:
    arguments: str
    check: Check


@dataclass
class Row:
    tool: str
    load: str
    event: str
    ours: Run
    bcc: Run | None  # of libbpf-tools, which is BCC's own rewrite of its tools in C
    bpftrace: Run | None
    operands: tuple[str, ...] = ()


def every_line(tool: str, load: str, event: str, pattern: str, peers: str) -> Row:
    run = Run("", lists_all(pattern))
    return Row(tool, load, event, run, run if "bcc" in peers else None, run if "bpftrace" in peers else None)


ROWS = [
    every_line("tcpconnect", "connection", "a connection", r"tool_load.* 7000", "bcc bpftrace"),
    every_line("tcpaccept", "connection", "a connection", r"tool_load.* 7000", "bpftrace"),
    every_line("tcplife", "connection", "a connection's two ends", r" 7000 .*\n.* 7000 ", "bcc bpftrace"),
    Row("tcptop", "exchange", "two sends and two receives", Run("interval=1", adds_up(r"^ *(\d+) .*tool_load", 2048)),
        Run("-C 1", adds_up(r"tool_load .* (\d+)$", 2)), None),
    every_line("biosnoop", "disk", "a request", r"tool_load.* nullb0", "bcc bpftrace"),
    every_line("capable", "capability", "a check", r"tool_load.* CAP_SETUID", "bcc bpftrace"),
    Row("filetop", "cached", "a read", Run("", adds_up(r"^ *(\d+) .*/mnt/cached")),
        Run("-C 1", adds_up(r"tool_load +(\d+) .*cached")), None),
    Row("cachestat", "cached", "a read of one page", Run("", adds_up(r"^ +(\d+) +\d+ +[\d.]+ ")),
        Run("1", adds_up(r"^ +(\d+) +\d+ +\d+ +[\d.]+%")), None),
    Row("funclatency", "call", "a call", Run("", adds_up(r"^ *__x64_sys_getppid +(\d+) ")),
        Run("__x64_sys_getppid", adds_up(r" : (\d+) +\|")), None, ("sys_getppid",)),
]


def plan(work: Path, rows: list[Row]) -> dict[tuple[str, str], str]:
    steps = {}
    for row in rows:
        ours = prepare_spile(work, row.tool, "--example", row.tool, *row.operands).command
        tools = {"bare": "", "Spile": f"{ours} {row.ours.arguments}"}
        if row.bcc and is_wanted("BCC"):
            tools["BCC"] = f"/usr/sbin/{row.tool} {row.bcc.arguments}"
        if row.bpftrace and is_wanted("bpftrace"):
            tools["bpftrace"] = f"{find_bpftrace()} {find_bpftrace_tool(row.tool)}"
        for name, command in tools.items():
            steps[row.tool, name] = f"{HERE / 'count_tool.sh'} {row.load} {COUNT} {command}"
    return steps


def instructions_in(output: str) -> float:
    found = re.search(r"^instructions: (\d+)$", output, re.M)
    if not found:
        sys.exit(f"the workload did not finish:\n{output[:1000]}")
    return int(found[1]) / COUNT


def print_row(row: Row, outputs: dict[str, str]) -> None:
    bare = instructions_in(outputs.pop("bare"))
    runs = {"Spile": row.ours, "BCC": row.bcc, "bpftrace": row.bpftrace}
    ended = {name for name, output in outputs.items() if name != "Spile" and "ended early" in output}
    costs = {name: instructions_in(output) - bare for name, output in outputs.items() if name not in ended}
    faults = {name: run.check(outputs[name], COUNT) for name, run in runs.items() if run and name in costs}
    for name in filter(faults.get, faults):
        print(f"{name}'s {row.tool} {faults[name]}:\n{outputs[name][:600]}", file=sys.stderr)
    if faults["Spile"]:
        sys.exit(1)
    cells = [f"{costs[name]:,.0f}" + (f" ({faults[name]})" if faults[name] else "") if name in costs else
             "does not start" * (name in ended) for name in runs]
    sound = [cost for name, cost in costs.items() if name != "Spile" and not faults[name]]
    share = costs["Spile"] / min(sound) if sound else 0
    verdict = f"{share:.0%}" + (", missed" if share > LARGEST_SHARE else "") if sound else ""
    print(f"| `{row.tool}` | {row.event} | {' | '.join(cells)} | {verdict} |")


def main() -> None:
    if unknown := set(sys.argv[1:]) - {row.tool for row in ROWS}:
        sys.exit(f"'{unknown.pop()}' is not one of: {' '.join(row.tool for row in ROWS)}")
    rows = [row for row in ROWS if row.tool in sys.argv[1:] or not sys.argv[1:]]
    subprocess.run([HERE.parent / "scripts/install-packages", "e2fsprogs", *["libbpf-tools"] * is_wanted("BCC")],
                   check=True, stdout=sys.stderr)
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", HERE / "tool_load.c", "-o", "tool_load"], cwd=work, check=True)
        steps = plan(work, rows)
        outputs = dict(zip(steps, run_counted(work, [SET_UP, *steps.values()])[1:]))
    print("| Tool | Event | Spile | BCC | bpftrace | Spile / best sound peer |\n|---|---" + "|--:" * 4 + "|")
    for row in rows:
        print_row(row, {name: output for (tool, name), output in outputs.items() if tool == row.tool})


if __name__ == "__main__":
    main()
