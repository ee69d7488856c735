# SPDX-License-Identifier: GPL-2.0-or-later
"""Counts the cache lines that bounce between two CPUs at each event under each tracer, and names Spile's own.

bouncing.c finds the lines. One that would bounce without the accesses of the tracer's code, and of all that this code
calls, is the kernel's. The others are the tracer's own.
"""

import collections
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from guest import Machine, run_steps, traced, tracer_output
from pair_rows import LOADS, Row, build_pair, choose_rows, fault_in, make_parser, prepare_tracers
from symbols import SHOW_MODULES, Symbols, read_kernel, read_module, read_module_ranges
from tools import HERE, PEERS, Tracer, describe_peers, work_folder

# Without tsc=reliable, a guest with two CPUs reads the time from the HPET, under a lock.
WATCHED = Machine("-smp 2 -plugin ./bouncing.so,out=stretches", "tsc=reliable")
LINE_SIZE = 64


@dataclass
class Access:
    cpu: int
    instruction: int
    caller: int
    touches: int
    writes: int


def read_lines(stretch: str) -> dict[int, list[Access]]:
    lines = collections.defaultdict(list)
    for words in re.findall(r"^access (.*)", stretch, re.M):
        line, *fields = (int(word, 0) for word in words.split())
        lines[line].append(Access(*fields))
    return lines


class Run:
    """What the plugin saw while one tracer ran one row."""

    def __init__(self, row: Row, tracer: Tracer, output: str, stretch: str, kernel: Symbols) -> None:
        self.row, self.output, self.kernel = row, output, kernel
        self.module = read_module(tracer.module, output) if tracer.module else None
        self.modules = read_module_ranges(output)
        self.often = LOADS[row.load].counted // 4
        self.lines = read_lines(stretch)
        self.ran = [(cpu, int(address, 16)) for cpu, address in re.findall(r"^ran (\d) (\w+)", stretch, re.M)]
        self.own = [line for line, accesses in self.lines.items() if self.is_own(line, accesses)]

    def is_tracers(self, address: int) -> bool:
        if self.module:
            return self.module.holds(address)
        # BPF's code lies among the modules, but is in none of them.
        return address != 0 and not any(address in place for place in self.modules.values())

    def bounces_without_tracer(self, accesses: list[Access]) -> bool:
        kernels = [access for access in accesses if not self.is_tracers(access.caller)]
        writers = {access.cpu for access in kernels if access.writes >= self.often}
        touchers = {access.cpu for access in kernels if access.touches >= self.often}
        return bool(writers) and len(touchers) == 2

    def is_own(self, line: int, accesses: list[Access]) -> bool:
        touches = sum(access.touches for access in accesses if self.is_tracers(access.caller))
        if touches < self.often or self.is_clock(line, accesses):
            return False
        return not self.bounces_without_tracer(accesses)

    def is_clock(self, line: int, accesses: list[Access]) -> bool:
        """Each tick writes the kernel's clock, and Spile's copy of it. Only emulation makes that as often as events."""
        writers = {self.name(access.instruction).partition("+")[0] for access in accesses if access.writes}
        return self.name(line).startswith(("tk_core", "tk_fast_", "jiffies")) or writers == {"on_update"}

    def fault(self, tool: str) -> str:
        """Returns why the count would be empty. The names of Spile's handlers start with "h" and a number."""
        if tool == "Spile":
            busy = {cpu for cpu, address in self.ran if re.match(r"h\d+_", self.name(address))}
            if len(busy) < 2:
                return "has no handler that runs at the events of both CPUs"
        return fault_in(self.row, self.output, tracer_output(self.output), 0)

    def symbols_for(self, address: int) -> Symbols | None:
        return next((symbols for symbols in (self.module, self.kernel) if symbols and symbols.holds(address)), None)

    def name(self, address: int) -> str:
        symbols = self.symbols_for(address)
        return symbols.name(address) if symbols else f"{address:#x}"

    def name_code(self, accesses: list[Access]) -> str:
        """Names one place in each function, and the tracer's place that called it if the function is the kernel's."""
        places: dict[tuple[str, str], str] = {}
        for access in sorted(accesses, key=lambda access: (access.caller, access.instruction)):
            place = self.name(access.instruction)
            caller = self.name(access.caller) if access.caller not in (0, access.instruction) else ""
            places.setdefault((place.split("+")[0], caller.split("+")[0]), place + (caller and f" from {caller}"))
        return ", ".join(places.values()) or "several places, each seldom"

    def describe(self, line: int) -> str:
        symbols = self.symbols_for(line)
        name = " and ".join(symbols.names_between(line, line + LINE_SIZE - 1)) if symbols else f"allocated {line:#x}"
        writes = [access for access in self.lines[line] if access.writes >= self.often]
        reads = [access for access in self.lines[line] if access.touches >= self.often > access.writes]
        return f"- {name}: written by {self.name_code(writes)}" + (f"; read by {self.name_code(reads)}" * bool(reads))


def build_plugin(work: Path) -> None:
    glib = subprocess.check_output(["pkg-config", "--cflags", "--libs", "glib-2.0"], text=True).split()
    qemu = subprocess.check_output(["qemu-system-x86_64", "--version"], text=True)
    interface = 1 if int(re.findall(r"\d+", qemu)[0]) < 9 else 2
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", f"-DINTERFACE_VERSION={interface}", HERE / "bouncing.c",
                    "-o", work / "bouncing.so", *glib], check=True)


def measure(work: Path, rows: list[Row]) -> tuple[dict[str, int], list[tuple[str, Run]]]:
    """Returns the lines that bounce under each workload with no tracer, and each tool's run of each row."""
    build_plugin(work)
    build_pair(work)
    (work / "show_modules.sh").write_text(SHOW_MODULES)
    tracers = prepare_tracers(work, rows)
    loads = list(dict.fromkeys(row.load for row in rows))
    kallsyms, *outputs = run_steps(work, WATCHED, [
        "cat /proc/kallsyms", *(LOADS[load].command(0, 0) for load in loads),
        *(traced(tracer.command, f"/bin/sh show_modules.sh {LOADS[row.load].command(0, row.sleep_ms)}", row.show)
          for row, _, tracer in tracers)], seconds=200 + 30 * len(tracers))
    stretches = (work / "stretches").read_text().split("end\n")[:-1]
    if len(stretches) != len(outputs):
        sys.exit("a workload did not run:\n" + "\n".join(output for output in outputs if "pair: done" not in output))
    kernel = read_kernel(kallsyms)
    return ({load: len(read_lines(stretch)) for load, stretch in zip(loads, stretches)},
            [(tool, Run(row, tracer, output, stretch, kernel))
             for (row, tool, tracer), output, stretch in zip(tracers, outputs[len(loads):], stretches[len(loads):])])


def print_table(bare: dict[str, int], runs: list[tuple[str, Run]]) -> None:
    print(f"{describe_peers()}\n| Script | Workload | With no tracer | The kernel's | Spile's own | Target |" +
          "".join(f" {peer}'s own |" for peer in PEERS) + "\n|---|---" + "|--:" * (4 + len(PEERS)) + "|")
    for ours in (run for tool, run in runs if tool == "Spile"):
        row = ours.row
        own = {tool: f"{len(run.own)} ({run.fault(tool)})".removesuffix(" ()") for tool, run in runs if run.row is row}
        print(f"| {row.name} | {row.load} | {bare[row.load]} | {len(ours.lines) - len(ours.own)} | {own['Spile']} "
              f"| {int(row.prints)} |" + "".join(f" {own.get(peer, '')} |" for peer in PEERS))


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("-v", action="store_true", help="also name the kernel's and the peers' lines, and show output")
    arguments = parser.parse_args()
    with work_folder() as work:
        bare, runs = measure(work, choose_rows(arguments))
    print_table(bare, runs)
    for tool, run in runs:
        groups = {f"{tool}'s own lines": run.own} if tool == "Spile" or arguments.v else {}
        if arguments.v:
            groups[f"The kernel's lines beside {tool}"] = [line for line in run.lines if line not in run.own]
        for title, lines in groups.items():
            if lines:
                print(f"\n{title} in {run.row.name}:", *sorted(map(run.describe, lines)), sep="\n")
        if run.fault(tool) or arguments.v:
            printed = re.sub(r"^/(proc|sys)/module.*\n", "", run.output, flags=re.M)
            print(f"\n{tool} printed in {run.row.name}:\n{printed[:2000]}")
    sys.exit(any(run.fault(tool) for tool, run in runs if tool == "Spile"))


if __name__ == "__main__":
    main()
