"""Counts the instructions that a user stack costs, for Spile and for SystemTap, in one guest.

QEMU's -icount makes a nanosecond one instruction, and the workload times itself with and without each tracer.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from build_time import Tool, find_release, find_systemtap

GUEST_SECONDS = 900
CALLS = 20000

SCRIPT = """global n
probe syscall.getppid { n[ubacktrace()] <<< 1 }
probe end { foreach (stack in n- limit 1) printf("%d %s\\n", @count(n[stack]), stack) }"""

QEMU_WRAPPER = """#!/bin/bash
words=("${{@/console=ttyS0/console=ttyS0 mitigations=off}}")
exec {qemu} "${{words[@]}}" -smp 1 -icount shift=0,sleep=off
"""


def build(tool: Tool, name: str, options: list[str], work: str) -> None:
    subprocess.run([*tool.command, "-r", find_release(), "-p4", "-m", name, *options, "-e", SCRIPT], cwd=work,
                   env={**os.environ, "MAKEFLAGS": "", **tool.environment}, stdout=subprocess.DEVNULL, check=True)


def main() -> None:
    folder = Path(os.environ["SPILE_BIN"])
    with tempfile.TemporaryDirectory() as work:
        subprocess.run(["cc", "-O2", "-g", "-fomit-frame-pointer", Path(__file__).resolve().with_name("deep_calls.c"),
                        "-o", "load"], cwd=work, check=True)
        build(Tool([str(folder / "spile")], {}), "ours", ["-DSTP_OVERLOAD_THRESHOLD=2000000000"], work)
        build(find_systemtap(Path(work)), "theirs", ["-DSTP_NO_OVERLOAD", "-d", "./load", "--ldd"], work)
        wrapper = Path(work, "qemu-system-x86_64")
        wrapper.write_text(QEMU_WRAPPER.format(qemu=shutil.which(wrapper.name)))
        wrapper.chmod(0o755)
        load = f"./load {CALLS}"
        output = subprocess.run(
            [folder / "spile", "--vm=6.1", f"--vm-timeout={GUEST_SECONDS}", "-e", "probe never {}",
             "--exec", "sh", "-c",
             f"{load}; {folder}/spile-run ours.ko -c '{load}'; /usr/bin/staprun -w theirs.ko -c '{load}'"],
            cwd=work, env={**os.environ, "PATH": f"{work}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=True).stdout
    bare, *costs = (int(cost) for cost in re.findall(r"^each call: (\d+)", output, re.M))
    stacks = re.findall(rf"^{CALLS} (0x.*)", output, re.M)
    if len(stacks) != 2:
        sys.exit(f"a tracer missed some calls:\n{output}")
    print("| Tracer | Instructions for a stack | Frames found |\n|---|--:|--:|")
    for name, cost, stack in zip(["Spile", "SystemTap"], costs, stacks):
        print(f"| {name} | {cost - bare:,} | {len(stack.split())} |")


if __name__ == "__main__":
    main()
