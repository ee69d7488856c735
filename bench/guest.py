# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs lines of shell in a guest of `spile --vm`, with other options for QEMU and the kernel than its usual ones."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from tools import BIN

GUEST_SECONDS = 3000
STEP_MARK = "== step\n"
OUTPUT_MARK = "== output\n"

# SystemTap's uprobes never fire in a program on the shared folder, so the workload is moved to memory.
PREAMBLE = """exec 2>&1
[ ! -e load ] || { cp load /dev/shm/load && mount --bind /dev/shm/load load; }
"""

# Spile's own choice of an accelerator is taken out, since counting needs emulation even where there is KVM.
QEMU_WRAPPER = """#!/bin/bash
words=()
while [ $# != 0 ]; do
    case $1 in
    -accel | -cpu) shift ;;
    *) words+=("${{1/console=ttyS0/console=ttyS0 {kernel_options}}}") ;;
    esac
    shift
done
exec {qemu} "${{words[@]}}" -cpu max,la57=off,erms=off,fsrm=off -accel tcg,thread={threads} {qemu_options}
"""


@dataclass
class Machine:
    qemu_options: str
    kernel_options: str
    threads: str = "single"  # "multi" gives each CPU a thread of the host


def run_steps(work: Path, machine: Machine, steps: list[str], seconds: int = GUEST_SECONDS) -> list[str]:
    """Runs each line of shell in one guest, and gives what each printed on both streams."""
    wrapper = work / "qemu-system-x86_64"
    wrapper.write_text(QEMU_WRAPPER.format(qemu=shutil.which(wrapper.name), **vars(machine)))
    wrapper.chmod(0o755)
    (work / "steps.sh").write_text(PREAMBLE + "".join(f"printf '{STEP_MARK}'\n{step}\n" for step in steps))
    return subprocess.run(
        [BIN / "spile", "--vm=6.1", f"--vm-timeout={seconds}", "-e", "probe never {}", "--exec", "sh", "steps.sh"],
        cwd=work, env={**os.environ, "PATH": f"{work}:{BIN}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=True).stdout.split(STEP_MARK)[1:]


def traced(tracer: str, load: str, show: str = "") -> str:
    """Returns a step that runs a workload under a tracer. The tracer's output goes to memory until both have ended.

    `show` is a command that prints the results of a tracer that has no output of its own.
    """
    output = "/dev/shm/output"
    return f"{tracer} -o {output} -c '{load}'; printf '{OUTPUT_MARK}'; {show or f'cat {output}'}; rm {output}"


def tracer_output(step_output: str) -> str:
    return step_output.partition(OUTPUT_MARK)[2]
