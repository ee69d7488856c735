# SPDX-License-Identifier: GPL-2.0-or-later
"""Measures, in instructions, the longest time for which one hit of a heavy script keeps interrupts off.

A second run has a timer of 100,000 instructions, and prints its longest wait. Each script works at the usual limits,
in a hit that can pause and in one that cannot, until it ends or is ended.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from counting import run_counted
from tools import BIN

TARGET = 10_000_000
WATCHER = """global last, longest
probe begin { println("ready") }
probe timer.us(100) { now = ktime_get_ns(); if (last && now - last > longest) longest = now - last; last = now }
probe end { println("longest: ", longest) }"""
POINTS = {"In a timer": "timer.ms(5)", "In a system call": "syscall.sync", "With interrupts off": "timer.profile"}

MILLION = "global a probe begin { for (i = 0; i < 1000000; i++) a[i * 7919 % 1000003, i] = i % 1000 }"
TALLIES = "global a probe begin { for (i = 0; i < 500000; i++) a[i] <<< i % 1000 }"
ALIKE = 'global a probe begin { for (i = 0; i < 20000; i++) a[sprintf("%0500d", i * 7919 % 20011), i] = 1 }'
TEXT = 'global text, other probe begin { text = sprintf("%0510d", 0); other = sprintf("%0255d", 1) }'
LOOP = "allow_long_handler(); for (i = 0; i < 1000; i++)"
WORK = {
    "The top 10 of a million keys, and `delete`": (MILLION, "foreach ([i, j] in a- limit 10) n += i; delete a"),
    "Sorting a million keys": (MILLION, "foreach ([i+, j] in a limit 100) n += i"),
    "30 slices of a million keys": (MILLION, "for (i = 0; i < 30; i++) n += [-1, *] in a"),
    "Deleting and walking slices": (MILLION, "delete a[7919, *]; foreach ([i, j] in a[-1, *]) n++"),
    "Ranking 500,000 aggregates": (TALLIES, "foreach (i in a @variance- limit 32) n += i"),
    "Sorting long keys that are nearly alike": (ALIKE, "foreach ([key+, j] in a limit 100) n += j"),
    "Escaping long strings": (TEXT, f'{LOOP} n += strlen(text_strn(sprintf("%511c", 1) . text, 0, 1))'),
    "Searching long strings": (TEXT, f"{LOOP} n += strpos(text, other) + strlen(tokenize(text, other))"),
    "A pattern too large for a table": (TEXT, 'for (i = 0; i < 5; i++) n += text =~ "(0|1)*0(0|1){200}(0?){200}x"'),
    "Named kernel stacks": ("", f"{LOOP} n += strlen(sprint_backtrace())"),
    "Caught faults": ("", f"{LOOP} try {{ n += user_long(8) }} catch {{ n++ }}"),
    "Floating point": ("", f"{LOOP} n += fp_rem(0x7fe0000000000000, 3) + strlen(fp_to_string(0x7fe0000000000000, 15))"),
}


def step_for(module: str) -> str:
    """Runs a module beside the watcher. A busy loop keeps the CPU from idling, which would make the clock jump."""
    return ("spile-run watcher.ko >/tmp/pipe & exec 3</tmp/pipe; read -r ready <&3; "
            f"spile-run {module}.ko -w -c 'sh -c \"sync; while :; do :; done\"'; kill $!; cat <&3; wait")


def cell_for(output: str) -> tuple[int, str]:
    longest = re.search(r"^longest: (\d+)$", output, re.M)
    was_ended = "ERROR: MAXACTION exceeded; this hit" in output
    if not longest or not (was_ended or re.search(r"^done", output, re.M)):
        raise SystemExit(f"the run did not finish:\n{output}")
    return int(longest[1]), f"{int(longest[1]) / 1e6:.1f}" + (", ended" if was_ended else "")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        scripts = {"watcher": WATCHER} | {
            f"heavy{row}_{column}": f'{setup} probe {point} {{ {body}; println("done ", n); exit() }}'
            for row, (setup, body) in enumerate(WORK.values()) for column, point in enumerate(POINTS.values())}
        for module, script in scripts.items():
            subprocess.run([BIN / "spile", "-r", "6.1", "-w", "-p4", "-m", module, "-e", script], cwd=work,
                           stdout=subprocess.DEVNULL, check=True)
        outputs = run_counted(work, ["mkfifo /tmp/pipe", *map(step_for, list(scripts)[1:])])[1:]
    cells = [cell_for(output) for output in outputs]
    print("| Millions of instructions | " + " | ".join(POINTS) + " |\n|---" + "|--:" * len(POINTS) + "|")
    for row, title in enumerate(WORK):
        print(f"| {title} | " + " | ".join(text for _, text in cells[row * len(POINTS):][:len(POINTS)]) + " |")
    print(f"\nThe longest is {max(cells)[0]:,}, and the target {TARGET:,}.")
    sys.exit(max(cells)[0] > TARGET)


if __name__ == "__main__":
    main()
