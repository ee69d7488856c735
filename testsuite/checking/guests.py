# SPDX-License-Identifier: GPL-2.0-or-later
"""Boots the guests of the long checks, and searches their kernels' logs for reports of bugs."""

import os
import re
import subprocess
from pathlib import Path

from harness.support import BIN, qemu_with, run, succeed

HERE = Path(__file__).resolve().parent
CHECKING_KERNELS = ("memory", "newest", "realtime")
GUESTS = 2
BOOT_SECONDS = 3600
REPORT = re.compile(r".*(?:WARNING:|BUG:|UBSAN:|INFO: (?:task|rcu|possible|trying)|Oops|unreferenced object"
                    r"|invoked oom-killer|page allocation failure|vmalloc error).*")

os.environ["PATH"] = f"{BIN}:{os.environ['PATH']}:/usr/sbin:/sbin"

# With every allocation traced, the usual machine's ACPI code for routing interrupts takes minutes.
MACHINE = "-machine q35"

# A warning is to be logged and not to end the guest, so that one run finds them all.
BEFORE = """echo 0 >/proc/sys/kernel/panic_on_warn
mount -t debugfs none /sys/kernel/debug
dmesg -c >boot.log
"""
# An object counts as leaked only once it has kept still between two scans.
AFTER = """leaks=/sys/kernel/debug/kmemleak
dmesg -c >end.log
if [ -e $leaks ]; then echo scan >$leaks; sleep 6; echo scan >$leaks; cat $leaks >>end.log; fi
"""


def checking_kernel(name):
    tree = subprocess.check_output([HERE / "build_kernel.sh", name], text=True).strip()
    succeed("spile", "-r", tree, "-p4", "-e", 'probe kernel.function("vfs_*") {}', timeout=BOOT_SECONDS)
    return tree


def reports_in(log):
    return REPORT.findall(log)


def boot(kernel, folder, steps):
    """Runs the steps in a guest. Returns a verdict on the guest itself, and whether that is a failure."""
    (folder / "batch.sh").write_text(BEFORE + "\n".join([*steps, AFTER]))
    result = run("spile", f"--vm={kernel}", f"--vm-timeout={BOOT_SECONDS}", "-e", "probe never {}", "--exec", "sh",
                 "batch.sh", cwd=folder, timeout=BOOT_SECONDS + 100, env=qemu_with(folder, MACHINE))
    if result.returncode:
        return f"FAILED: {result.stderr}", True
    reports = reports_in((folder / "end.log").read_text())
    return (f"FAILED: {reports[0]}; see end.log", True) if reports else ("passed", False)
