"""Counts the instructions that a user stack costs, for Spile and for SystemTap, in one guest."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from build_time import Tool, find_release, find_systemtap
from counting import BIN, build_load, cost_in, run_counted

CALLS = 20000

SCRIPT = """global n
probe syscall.getppid { n[ubacktrace()] <<< 1 }
probe end { foreach (stack in n- limit 1) printf("%d %s\\n", @count(n[stack]), stack) }"""


def build(tool: Tool, name: str, options: list[str], work: str) -> None:
    subprocess.run([*tool.command, "-r", find_release(), "-p4", "-m", name, *options, "-e", SCRIPT], cwd=work,
                   env={**os.environ, "MAKEFLAGS": "", **tool.environment}, stdout=subprocess.DEVNULL, check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as work:
        build_load(Path(work))
        build(Tool([str(BIN / "spile")], {}), "ours", ["-DSTP_OVERLOAD_THRESHOLD=2000000000"], work)
        build(find_systemtap(Path(work)), "theirs", ["-DSTP_NO_OVERLOAD", "-d", "./load", "--ldd"], work)
        load = f"./load deep {CALLS}"
        bare, *outputs = run_counted(
            Path(work), [load, f"spile-run ours.ko -c '{load}'", f"/usr/bin/staprun -w theirs.ko -c '{load}'"])
    print("| Tracer | Instructions for a stack | Frames found |\n|---|--:|--:|")
    for name, output in zip(["Spile", "SystemTap"], outputs):
        stack = re.search(rf"^{CALLS} (0x.*)", output, re.M) or sys.exit(f"{name} missed some calls:\n{output}")
        print(f"| {name} | {cost_in(output) - cost_in(bare):,.0f} | {len(stack[1].split())} |")


if __name__ == "__main__":
    main()
