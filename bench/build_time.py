"""Times the way from a script to a module, for Spile and for SystemTap, in one run."""

import os
import platform
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROUNDS = 7
FEWEST_FUNCTIONS = 30000
SYSTEMTAP = Path("/usr/bin/stap")
SYSTEMTAP_RUNTIME = Path("/usr/share/systemtap/runtime")

# ROUND is replaced, so that neither tool's cache has seen the script.
SCRIPTS = {
    "hello world": 'probe begin { printf("hello ROUND\\n"); exit() }',
    "execve one-liner": 'probe syscall.execve { printf("ROUND process(%d:%s) execs process(%d) uid(%d:%d): %s %s\\n", '
                        "ppid(), pexecname(), pid(), uid(), euid(), execname(), argstr) }",
    "kbd_event, with $event_code": 'probe kernel.function("kbd_event") { printf("ROUND %d\\n", $event_code) }',
    "syscall.*, with name and argstr": 'probe syscall.* { printf("ROUND %s(%s)\\n", name, argstr) }',
}


@dataclass
class Tool:
    command: list[str]
    environment: dict[str, str]

    def seconds_to_build(self, release: str, script: str) -> float:
        start = time.perf_counter()
        result = subprocess.run([*self.command, "-r", release, "-p4", "-e", script], text=True,
                                capture_output=True, env={**os.environ, "MAKEFLAGS": "", **self.environment})
        seconds = time.perf_counter() - start
        if result.returncode or not Path(result.stdout.strip()).read_bytes().startswith(b"\x7fELF"):
            sys.exit(f"{self.command[0]} built no module:\n{result.stderr}")
        return seconds

    def seconds_to_list(self, release: str, point: str) -> float:
        start = time.perf_counter()
        result = subprocess.run([*self.command, "-r", release, "-l", point], text=True,
                                capture_output=True, env={**os.environ, **self.environment})
        if result.stdout.count("\n") < FEWEST_FUNCTIONS:
            sys.exit(f"{self.command[0]} listed too little:\n{result.stderr}")
        return time.perf_counter() - start


def find_release() -> str:
    """Debian's SystemTap builds for no kernel newer than 6.1."""
    trees = list(Path("/lib/modules").glob("6.1.*/build"))
    if not trees:
        sys.exit("this needs the headers of a 6.1 kernel: run ./quickstart")
    return max(trees, key=os.path.getmtime).parent.name


def find_systemtap(work: Path) -> Tool:
    if command := os.environ.get("SYSTEMTAP_COMMAND"):
        return Tool(shlex.split(command), {"XDG_CACHE_HOME": str(work)})
    if not SYSTEMTAP_RUNTIME.is_dir():
        sys.exit("this needs SystemTap to compare with: install the package systemtap")
    # Stable 6.1 kernels renamed a function that SystemTap 4.8 calls, so it gets a copy with the new name.
    runtime = shutil.copytree(SYSTEMTAP_RUNTIME, work / "runtime")
    subprocess.run(["sed", "-i", r"s/\btask_work_cancel\b/task_work_cancel_func/g", runtime / "stp_task_work.c"],
                   check=True)
    return Tool([str(SYSTEMTAP), "-R", str(runtime)], {"SYSTEMTAP_DIR": str(work / "systemtap")})


def print_row(name: str, times: list[list[float]]) -> None:
    ours, theirs = (statistics.median(column) for column in zip(*times))
    print(f"| {name} | {ours:.3f} s | {theirs:.2f} s | {theirs / ours:.1f} |", flush=True)


def compare(tools: list[Tool], release: str) -> None:
    def build(script: str, number: int) -> list[float]:
        return [tool.seconds_to_build(release, script.replace("ROUND", str(number))) for tool in tools]

    print(f"Kernel {release}, {os.cpu_count()} {platform.machine()} CPUs, medians of {ROUNDS} rounds\n")
    print("| Script | Spile | SystemTap | Times faster |\n|---|--:|--:|--:|")
    hello = SCRIPTS["hello world"]
    print_row("hello world, empty cache (one round)", [build(hello, 0)])
    print_row("listing every kernel function, with no index yet (one round)",
              [[tool.seconds_to_list(release, 'kernel.function("*")') for tool in tools]])
    for name, script in SCRIPTS.items():
        build(script, 1)
        print_row(f"{name}, a new script", [build(script, 2 + number) for number in range(ROUNDS)])
    print_row("hello world, seen before", [build(hello, 0) for _ in range(ROUNDS)])


def main() -> None:
    with tempfile.TemporaryDirectory() as work:
        spile = Tool([str(Path(os.environ["SPILE_BIN"], "spile"))], {"XDG_CACHE_HOME": work})
        compare([spile, find_systemtap(Path(work))], find_release())


if __name__ == "__main__":
    main()
