# SPDX-License-Identifier: GPL-2.0-or-later
"""Times how long Spile and SystemTap take from a script to a module. The two take turns in one run."""

import os
import platform
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tools import PEERS, Tool, describe_peers, find_release, find_spile, find_systemtap

ROUNDS = 5
FEWEST_FUNCTIONS = 30000

# ROUND is replaced, so that neither tool's cache has seen the script.
SCRIPTS = {
    "hello world": 'probe begin { printf("hello ROUND\\n"); exit() }',
    "execve one-liner": 'probe syscall.execve { if (uid() != 0) printf("ROUND process(%d:%s) execs process(%d) '
                        'uid(%d:%d): %s %s\\n", ppid(), pexecname(), pid(), uid(), euid(), execname(), argstr) }',
    "`kbd_event` with `$event_code`": 'probe kernel.function("kbd_event") { printf("ROUND %d\\n", $event_code) }',
    "`syscall.*` with `name` and `argstr`": 'probe syscall.* { printf("ROUND %s(%s)\\n", name, argstr) }',
}

Figures = tuple[float, float]  # seconds, and megabytes at the peak of the largest process


def measure(tool: Tool, *arguments: str) -> tuple[str, Figures]:
    with tempfile.NamedTemporaryFile("r") as memory:
        start = time.perf_counter()
        output = tool.run(*arguments, under=("/usr/bin/time", "-f%M", "-o", memory.name))
        return output, (time.perf_counter() - start, int(memory.read()) / 1024)


def build(tool: Tool, script: str, number: int) -> Figures:
    output, figures = measure(tool, "-p4", "-e", script.replace("ROUND", str(number)))
    if not Path(output.strip()).read_bytes().startswith(b"\x7fELF"):
        sys.exit(f"{tool.command[0]} built no module")
    return figures


def list_functions(tool: Tool) -> Figures:
    output, figures = measure(tool, "-l", 'kernel.function("*")')
    if output.count("\n") < FEWEST_FUNCTIONS:
        sys.exit(f"{tool.command[0]} listed too little")
    return figures


def print_row(name: str, rounds: list[list[Figures]]) -> None:
    ours, *theirs = ([statistics.median(figure) for figure in zip(*column)] for column in zip(*rounds))
    peer = "".join(f"{seconds:.3g} s, {memory:.0f} MB | {seconds / ours[0]:.1f}" for seconds, memory in theirs) or "|"
    print(f"| {name} | {ours[0]:.3g} s, {ours[1]:.0f} MB | {peer} |", flush=True)


def find_tools(work: str) -> list[Tool]:
    """Returns Spile and its peer, each with a new and empty cache."""
    caches = tempfile.mkdtemp(dir=work)
    spile = Tool(find_spile().command, {"XDG_CACHE_HOME": caches})
    return [spile, find_systemtap(Path(caches))] if "SystemTap" in PEERS else [spile]


def compare(work: str) -> None:
    fresh = [find_tools(work) for _ in range(ROUNDS)]
    tools = fresh[-1]

    def build_all(script: str, number: int) -> list[Figures]:
        return [build(tool, script, number) for tool in tools]

    print(describe_peers())
    print(f"Kernel {find_release()}, {os.cpu_count()} {platform.machine()} CPUs, medians of {ROUNDS} rounds\n")
    print("| Script | Spile | SystemTap | Times faster |\n|---|--:|--:|--:|")
    hello = SCRIPTS["hello world"]
    print_row("hello world, empty cache", [[build(tool, hello, 0) for tool in each] for each in fresh])
    print_row("listing every kernel function, with no index yet (one round)", [list(map(list_functions, tools))])
    for name, script in SCRIPTS.items():
        build_all(script, 1)
        print_row(f"{name}, a new script", [build_all(script, 2 + number) for number in range(ROUNDS)])
    print_row("hello world, seen before", [build_all(hello, 0) for _ in range(ROUNDS)])


def main() -> None:
    with tempfile.TemporaryDirectory() as work:
        compare(work)


if __name__ == "__main__":
    main()
