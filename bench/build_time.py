# SPDX-License-Identifier: GPL-2.0-or-later
"""Times how long Spile and SystemTap take from a script to a module. Arguments choose some of the rows.

The two take turns in one run, and build with the same headers, make and compiler.
"""

import os
import platform
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tools import PEERS, Tool, as_if_installed, describe_peers, find_release, find_spile, find_systemtap

FEWEST_FUNCTIONS = 30000

# ROUND is replaced, so that neither tool's cache has seen the script.
SCRIPTS = {
    "hello": 'probe begin { printf("hello ROUND\\n"); exit() }',
    "execve": 'probe syscall.execve { if (uid() != 0) printf("ROUND process(%d:%s) execs process(%d) '
              'uid(%d:%d): %s %s\\n", ppid(), pexecname(), pid(), uid(), euid(), execname(), argstr) }',
    "kbd_event": 'probe kernel.function("kbd_event") { printf("ROUND %d\\n", $event_code) }',
    "syscalls": 'probe syscall.* { printf("ROUND %s(%s)\\n", name, argstr) }',
}

# Each row's title, its rounds and its target. A round of the last two takes SystemTap a minute or more.
ROWS = {
    "first": ("Hello world, with an empty cache", 5, "2.5"),
    "hello": ("Hello world, a new script", 5, "20, in 60 MB"),
    "again": ("Hello world, seen before", 5, "10"),
    "execve": ("The execve one-liner", 5, "25, in 60 MB"),
    "kbd_event": ("`kbd_event`, reading `$event_code`", 5, "15, in 150 MB"),
    "syscalls": ("`syscall.*`, printing `name` and `argstr`", 1, "100, in 100 MB"),
    "listing": ("Listing every kernel function, with no index yet", 1, ""),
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
    title, _, target = ROWS[name]
    ours, *theirs = ([statistics.median(figure) for figure in zip(*column)] for column in zip(*rounds))
    peer = "".join(f"{seconds:.3g} s, {memory:.0f} MB | {seconds / ours[0]:.1f}" for seconds, memory in theirs) or "|"
    print(f"| {title} | {len(rounds)} | {ours[0]:.3g} s, {ours[1]:.0f} MB | {peer} | {target} |", flush=True)


def find_tools(work: str) -> list[Tool]:
    """Returns Spile and its peer, each with a new and empty cache."""
    caches = tempfile.mkdtemp(dir=work)
    spile = Tool(find_spile().command, {"XDG_CACHE_HOME": caches})
    return [spile, find_systemtap(Path(caches))] if "SystemTap" in PEERS else [spile]


def compare(work: str, names: list[str]) -> None:
    tools = find_tools(work)

    def build_all(script: str, number: int) -> list[Figures]:
        return [build(tool, SCRIPTS[script], number) for tool in tools]

    for name in names:
        rounds = []
        if name in SCRIPTS or name == "again":
            # A first build fills the caches with whatever does not depend on the script's text.
            build_all(name if name in SCRIPTS else "hello", 0)
        for number in range(1, ROWS[name][1] + 1):
            if name == "first":
                tools = find_tools(work)
            if name == "listing":
                rounds.append([list_functions(tool) for tool in find_tools(work)])
            else:
                rounds.append(build_all(name, number) if name in SCRIPTS else build_all("hello", 0))
        print_row(name, rounds)


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(ROWS):
        sys.exit(f"'{unknown.pop()}' is not one of: {' '.join(ROWS)}")
    # Both tools then run under the same mounts, and neither's time includes making them.
    if "SystemTap" in PEERS and (prefix := as_if_installed()):
        os.execvp(prefix[0], [*prefix, sys.executable, "-B", *sys.argv])
    print(f"{describe_peers()}Kernel {find_release()}, {os.cpu_count()} {platform.machine()} CPUs, medians\n")
    print("| Script | Rounds | Spile | SystemTap | Times faster | Target |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as work:
        compare(work, sys.argv[1:] or list(ROWS))


if __name__ == "__main__":
    main()
