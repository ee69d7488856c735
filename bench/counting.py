# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs a guest under QEMU's -icount, where a nanosecond is one instruction, so that timing counts instructions."""

import os
import re
import shutil
import subprocess
from pathlib import Path

GUEST_SECONDS = 3000
BIN = Path(os.environ["SPILE_BIN"])
HERE = Path(__file__).resolve().parent
STEP_MARK = "== step\n"

QEMU_WRAPPER = """#!/bin/bash
words=("${{@/console=ttyS0/console=ttyS0 mitigations=off}}")
exec {qemu} "${{words[@]}}" -smp 1 -icount shift=0,sleep=off
"""


def build_load(work: Path) -> None:
    subprocess.run(["cc", "-O2", "-g", "-fomit-frame-pointer", HERE / "load.c", "-o", "load"], cwd=work, check=True)


def run_counted(work: Path, steps: list[str]) -> list[str]:
    """Runs each line of shell in one guest, and gives what each printed on both streams."""
    wrapper = work / "qemu-system-x86_64"
    wrapper.write_text(QEMU_WRAPPER.format(qemu=shutil.which(wrapper.name)))
    wrapper.chmod(0o755)
    (work / "steps.sh").write_text("exec 2>&1\n" + "".join(f"printf '{STEP_MARK}'\n{step}\n" for step in steps))
    return subprocess.run(
        [BIN / "spile", "--vm=6.1", f"--vm-timeout={GUEST_SECONDS}", "-e", "probe never {}",
         "--exec", "sh", "steps.sh"],
        cwd=work, env={**os.environ, "PATH": f"{work}:{BIN}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, check=True).stdout.split(STEP_MARK)[1:]


def cost_in(output: str) -> float:
    """Returns the figure that a workload printed after "load:"."""
    found = re.search(r"^load: ([\d.]+)$", output, re.M)
    if not found:
        raise SystemExit(f"the workload did not finish:\n{output}")
    return float(found[1])
