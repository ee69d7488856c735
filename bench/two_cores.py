# SPDX-License-Identifier: GPL-2.0-or-later
"""Times what each tracer adds to an event with one busy CPU and with two, each emulated by a thread of its own.

It needs two idle cores. A row that prints at each event is left out, since its reader would need a third.
"""

import re
import statistics
import subprocess
import sys
from pathlib import Path

from guest import Machine, run_steps, traced, tracer_output
from pair_rows import LOADS, Row, build_pair, choose_rows, fault_in, make_parser, prepare_tracers
from tools import PEERS, describe_peers, work_folder

THREADED = Machine("-smp 2", "tsc=reliable", threads="multi")
ROUNDS = 21
RUNS_IN_A_GUEST = 12
TRIES = 3
TARGET = 1.2

Times = tuple[float, float]  # the nanoseconds of an event on one busy CPU, and on each of two


def times_in(output: str) -> Times:
    alone, both = (list(map(int, re.findall(rf"^{kind}: (\d+)$", output, re.M))) for kind in ("alone", "both"))
    if len(both) != ROUNDS:
        sys.exit(f"the workload did not finish:\n{output[:2000]}")
    return statistics.median(alone), statistics.median(both)


def run_in_one_guest(work: Path, steps: list[str]) -> list[str]:
    """With a thread for each CPU, QEMU 7.2 can hang while the kernel patches its code, so a guest gets more tries."""
    for _ in range(TRIES):
        try:
            return run_steps(work, THREADED, steps, seconds=60 + 25 * len(steps))
        except subprocess.CalledProcessError:
            print("The guest hung or crashed.", file=sys.stderr)
    sys.exit(1)


def measure(work: Path, rows: list[Row]) -> list[tuple[Row, str, Times, str]]:
    """Returns each row and tool, with the workload's times with no tracer in that guest, and what the run printed."""
    build_pair(work)
    tracers = prepare_tracers(work, rows)
    runs = []
    for first in range(0, len(tracers), RUNS_IN_A_GUEST):
        some = tracers[first:first + RUNS_IN_A_GUEST]
        loads = list(dict.fromkeys(row.load for row, _, _ in some))
        outputs = run_in_one_guest(work, [
            *(LOADS[load].command(ROUNDS, 0) for load in loads),
            *(traced(tracer.command, LOADS[row.load].command(ROUNDS, row.sleep_ms)) for row, _, tracer in some)])
        bare = dict(zip(loads, map(times_in, outputs)))
        runs += [(row, tool, bare[row.load], output) for (row, tool, _), output in zip(some, outputs[len(loads):])]
    return runs


def cell_for(row: Row, bare: Times, output: str) -> str:
    alone, both = (time - untraced for time, untraced in zip(times_in(output), bare))
    fault = fault_in(row, output, tracer_output(output), ROUNDS)
    ratio = f"{both / alone:.2f}" if alone > 0 and both > 0 else "too small"
    return f"{alone:,.0f}, {both:,.0f} | {ratio}" + (f" ({fault})" if fault else "")


def main() -> None:
    rows = [row for row in choose_rows(make_parser(__doc__).parse_args()) if not row.prints]
    with work_folder() as work:
        runs = measure(work, rows)
    tools = ["Spile", *PEERS]
    print(f"{describe_peers()}\nThe nanoseconds added to an event with one busy CPU and with two, and their ratio, "
          f"whose target is {TARGET}. These are medians of {ROUNDS} rounds.\n")
    print("| Script |" + "".join(f" {tool} | Ratio |" for tool in tools) + "\n|---" + "|--:" * 2 * len(tools) + "|")
    for row in rows:
        cells = {tool: cell_for(row, bare, output) for of, tool, bare, output in runs if of is row}
        print(f"| {row.name} |" + "".join(f" {cells.get(tool, '|')} |" for tool in tools))
    sys.exit(any(fault_in(row, output, tracer_output(output), ROUNDS)
                 for row, tool, _, output in runs if tool == "Spile"))


if __name__ == "__main__":
    main()
