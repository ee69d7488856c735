# SPDX-License-Identifier: GPL-2.0-or-later
"""Counts how much pytop and py-spy slow a Python program that has many idle threads, at 100 samples a second."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from counting import cost_in, run_counted
from tools import BIN, HERE, is_wanted

# Python's own count of instructions varies with its random hashes and addresses, so both are fixed.
START = (f"rm -f /dev/shm/ready; setarch -R env -i PYTHONHASHSEED=0 /usr/bin/python3 -S {HERE / 'python_load.py'} & "
         "until [ -e /dev/shm/ready ]; do sleep 0.1; done; program=$!")
TARGETS = {"`pytop -G native=1`": "2%"}


def find_py_spy(work: Path) -> str:
    if "PY_SPY_COMMAND" not in os.environ:
        subprocess.run(["micromamba", "create", "-qy", "-p", work / "spy", "-c", "conda-forge", "py-spy"], check=True)
    return os.environ.get("PY_SPY_COMMAND", str(work / "spy/bin/py-spy"))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        subprocess.run([BIN / "spile", "-r", "6.1", "-p4", "-m", "pytop", "--example", "pytop"], cwd=work,
                       stdout=subprocess.DEVNULL, check=True)
        pytop = "spile-run pytop.ko -w -x $program -o /dev/null --report out.folded"
        # script(1) gives it a terminal. That run ends by its time limit, some seconds after the work.
        live = 'TERM=xterm script -qc "spile-run pytop.ko -w -x $program -T 10 --report out.folded native=1" /dev/null'
        tools = {"`pytop`": pytop, "`pytop -G native=1`": f"{pytop} native=1", "`pytop -G idle=1`": f"{pytop} idle=1",
                 "`pytop -G native=1`, on a terminal": live}
        if is_wanted("py-spy"):
            py_spy = find_py_spy(work)
            version = subprocess.check_output([py_spy, "--version"], text=True).strip()
            record = f"{py_spy} record -p $program -f raw -o out.folded"
            tools |= {version: record, f"{version} `--nonblocking`": f"{record} --nonblocking"}
        steps = [f"{START}; {command} >/dev/null & wait $program; case '{command}' in spile*) kill $!;; esac; wait; "
                 "cat out.folded; rm out.folded" for command in tools.values()]
        bare, *traced = run_counted(work, [f"{START}; wait", *steps])
    print(f"Alone, the work takes {cost_in(bare):,.0f} instructions.\n")
    print("| Profiler | Slows it by | Target |\n|---|--:|--:|")
    for tool, output in zip(tools, traced):
        if not re.search(r"descend \(python_load.py:\d+\);.*crunch \(", output):
            raise SystemExit(f"{tool} did not find the busy function:\n{output[:2000]}")
        print(f"| {tool} | {cost_in(output) / cost_in(bare) - 1:.2%} | {TARGETS.get(tool, '')} |")


if __name__ == "__main__":
    main()
