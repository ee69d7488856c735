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

from tools import PEERS, SUITE, Tool, describe_peers, find_release, find_spile, find_systemtap
from systemtap import as_if_installed, find_peers  # tools puts its folder on the path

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


def find_tools(work: str, keeps_peers_cache: bool = False) -> list[Tool]:
    """Returns Spile and its peer, each with an empty cache. SystemTap takes minutes to fill its own, so it may last."""
    caches = tempfile.mkdtemp(dir=work)
    spile = Tool(find_spile().command, {"XDG_CACHE_HOME": caches})
    if "SystemTap" not in PEERS:
        return [spile]
    return [spile, find_systemtap(find_peers() / "cache" if keeps_peers_cache else Path(caches))]


def compare(work: str, names: list[str]) -> None:
    warm = find_tools(work, keeps_peers_cache=True)
    for name in names:
        script, rounds = SCRIPTS.get(name, SCRIPTS["hello"]), range(ROWS[name][1])
        if name == "listing":
            print_row(name, [[list_functions(tool) for tool in find_tools(work)] for _ in rounds])
        elif name == "first":
            print_row(name, [[build(tool, script, 0) for tool in find_tools(work)] for _ in rounds])
        else:
            # This fills the caches with whatever does not depend on the script's text.
            for tool in warm:
                build(tool, script, 0)
            numbers = [0 if name == "again" else time.time_ns() for _ in rounds]
            print_row(name, [[build(tool, script, number) for tool in warm] for number in numbers])


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(ROWS):
        sys.exit(f"'{unknown.pop()}' is not one of: {' '.join(ROWS)}")
    # Both tools then run under the same mounts, and neither's time includes making them.
    if "SystemTap" in PEERS and (prefix := as_if_installed(SUITE)):
        os.execvp(prefix[0], [*prefix, sys.executable, "-B", *sys.argv])
    print(f"{describe_peers()}Kernel {find_release()}, {os.cpu_count()} {platform.machine()} CPUs, medians\n")
    print("| Script | Rounds | Spile | SystemTap | Times faster | Target |\n|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as work:
        compare(work, sys.argv[1:] or list(ROWS))


if __name__ == "__main__":
    main()
