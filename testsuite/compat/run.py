# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds SystemTap's examples where they are installed, and runs each in a guest under load.

Arguments choose examples by a part of their path. It fails if too few build, or if one fails with no reason on record.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLES = Path("/usr/share/systemtap/examples")
SPILE = Path(os.environ["SPILE_BIN"]) / "spile"
KERNEL = os.environ.get("KERNEL", "6.1")
LEAST_SHARE = 0.95
GUESTS = 2
RUN_SECONDS = 3


def module_of(example):
    return "x_" + Path(example).stem.replace("-", "_").replace(".", "_")


def first_error(text):
    lines = text.splitlines()
    return next((line for line in lines if "error" in line.lower()), "".join(lines[-1:])).replace(f"{EXAMPLES}/", "")


def build(example, folder):
    result = subprocess.run([SPILE, "-r", KERNEL, "-g", "-w", "-p4", "-m", module_of(example), EXAMPLES / example],
                            cwd=folder, capture_output=True, text=True, errors="replace")
    return f"does not build: {first_error(result.stderr)}" if result.returncode else None


def run_in_guest(examples, folder):
    result = subprocess.run(
        [SPILE, f"--vm={KERNEL}", f"--vm-timeout={120 + 30 * len(examples)}", "-e", "probe never {}",
         "--exec", "sh", HERE / "under_load.sh", str(RUN_SECONDS), *map(module_of, examples)],
        cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    problems = {}
    for example in examples:
        status, stderr = (folder / f"{module_of(example)}.{end}" for end in ("status", "err"))
        if not status.exists():
            problems[example] = f"the guest never finished it: {first_error(result.stderr)}"
        elif int(status.read_text()):
            problems[example] = f"fails at run time: {first_error(stderr.read_text(errors='replace'))}"
    return problems


def main():
    os.environ["PATH"] = f"{SPILE.parent}:{os.environ['PATH']}"
    if not EXAMPLES.is_dir():
        sys.exit("install the package systemtap-doc")
    rows = [line.partition(" ") for line in (HERE / "examples.txt").read_text().splitlines() if line[0] != "#"]
    reasons = {row[0]: row[2] for row in rows if not sys.argv[1:] or any(part in row[0] for part in sys.argv[1:])}
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(GUESTS) as pool:
        folder = Path(name)
        problems = dict(zip(reasons, pool.map(lambda example: build(example, folder), reasons)))
        built = [example for example, problem in problems.items() if not problem]
        for found in pool.map(lambda start: run_in_guest(built[start::GUESTS], folder), range(GUESTS)):
            problems.update(found)
    failed = {example: problem for example, problem in problems.items() if problem}
    for example, problem in failed.items():
        print(f"{example} {problem}\n    {reasons[example] or 'NO REASON IS ON RECORD'}")
    print(f"{len(built)} of {len(reasons)} build ({len(built) / len(reasons):.1%}), "
          f"and {len(reasons) - len(failed)} run with no error")
    return len(built) < LEAST_SHARE * len(reasons) or not all(reasons[example] for example in failed)


if __name__ == "__main__":
    sys.exit(main())
