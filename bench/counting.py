# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs a guest under QEMU's -icount, where a nanosecond is one instruction, so that timing counts instructions."""

import re
import subprocess
from pathlib import Path

from guest import Machine, run_steps
from tools import HERE

COUNTING = Machine("-smp 1 -icount shift=0,sleep=off", "mitigations=off")


def build_load(work: Path) -> None:
    subprocess.run(["cc", "-O2", "-g", "-fomit-frame-pointer", HERE / "load.c", "-o", "load"], cwd=work, check=True)


def run_counted(work: Path, steps: list[str]) -> list[str]:
    return run_steps(work, COUNTING, steps)


def cost_in(output: str) -> float:
    """Returns the figure that a workload printed after "load:"."""
    found = re.search(r"^load: ([\d.]+)$", output, re.M)
    if not found:
        raise SystemExit(f"the workload did not finish:\n{output}")
    return float(found[1])
