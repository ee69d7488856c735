# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds scripts of each kind that are just within the limits, and checks that 1 GB is enough.

usage: limits.py [KIND...]

Run it after a change to the generated C or to the rates in translator/emit/cost.c, and with each new compiler.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from harness.kernels import MAIN  # noqa: E402
from harness.support import BIN, confined, run  # noqa: E402

GIGABYTE = 1 << 30
# What comes once, what repeats at the top level, and what repeats in a handler. "#" is the repeat's number.
KINDS = {
    "increments": ("global x", "", "x++;"),
    "globals": ("", "global g#", "g# = 1;"),
    "arrays": ("", "global a#", "a#[1] = 1;"),
    "aggregates": ("", "global a#", "a# <<< 1;"),
    "functions": ("", "function f#(a) { println(a) }", "f#(1);"),
    "probes": ("global x", "probe begin { x += # }", ""),
    "formats": ("", "", 'printf("# %d\\n", pid());'),
    "branches": ("global x, y", "", "if (x == #) y += x;"),
    "elements": ("global a", "", 'a["#"] = "#";'),
    "loads": ("global x, t", "", 'x += @cast(t, "task_struct")->parent->pid;'),
    "patterns": ("", "", 'println(execname() =~ "(a{30}){30}#");'),
}


def write(kind, count, path):
    once, outer, inner = KINDS[kind]
    outers, inners = ("".join(f"{text.replace('#', str(n))}\n" for n in range(count)) for text in (outer, inner))
    path.write_text(f"{once}\n{outers}probe begin {{\n{inners}}}\n")


def largest_accepted(kind, path):
    """Finds the largest number of repeats that the translator accepts, to within 3%."""
    low, high = 100, 1000000
    while high > low * 1.03:
        middle = int((low * high) ** 0.5)
        write(kind, middle, path)
        result = run(BIN / "spile", "-r", MAIN, "-w", "-p3", path, preexec_fn=confined())
        assert result.returncode == 0 or " may " in result.stderr, result.stderr
        low, high = (low, middle) if result.returncode else (middle, high)
    return low


def check(kind, folder):
    path = Path(folder, f"{kind}.stp")
    count = largest_accepted(kind, path)
    write(kind, count, path)
    build = subprocess.Popen([BIN / "spile", "-r", MAIN, "-w", "-p4", "--disable-cache", path],
                             stdout=subprocess.DEVNULL, preexec_fn=confined(GIGABYTE, 3600))
    _, status, usage = os.wait4(build.pid, 0)
    print(f"{kind}: {count} {'FAILED' if status else 'built'}, in {usage.ru_utime + usage.ru_stime:.0f} s, "
          f"and the largest process took {usage.ru_maxrss >> 10} MB", flush=True)
    return not status


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        sys.exit(not all([check(kind, work) for kind in sys.argv[1:] or KINDS]))
