# SPDX-License-Identifier: GPL-2.0-or-later
"""Compares whole stacks of real programs with eu-stack's, and counts those that are cut short.

Each program is stopped at arbitrary moments. Spile takes each thread's stack as it stops, and eu-stack takes it
while it is stopped. Usage: stack_accuracy.py [STOPS]
"""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GUEST_SECONDS = 1500
SECONDS_BETWEEN_STOPS = 0.3

PROGRAMS = {
    "bash": ["bash", "-c", 'f() { (($1)) && f $(($1 - 1)); printf -v x %s ${x:0:9}$1; }; while :; do f 5; done'],
    "python3": ["/usr/bin/python3", "-c", "import json, re\nwhile True: sorted(json.loads(json.dumps("
                "[{str(i): i} for i in range(99)])), key=lambda d: re.sub('1', '2', repr(d)))"],
    "sort": ["sort", "--parallel=4", "-R", "-S", "400M", "-o", "/dev/null", "numbers"],
}

SCRIPT = r"""
global samples
probe kernel.function("do_signal_stop") { printf("stop %d %s\n", tid(), ubacktrace()) }
probe timer.profile { if (uaddr()) samples[execname(), ustack_id()]++ }
probe end {
    foreach ([name, id] in samples) {
        printf("samples %s %d ", name, samples[name, id]); print_folded_stack(id); println("")
    }
}"""


def threads_are_stopped(pid: int) -> bool:
    return all(") T " in status.read_text() for status in Path(f"/proc/{pid}/task").glob("*/stat"))


def work_in_guest(stops: int) -> None:
    for name, argv in PROGRAMS.items():
        with subprocess.Popen(argv) as program, open(f"{name}.stacks", "w") as log:
            time.sleep(3)
            for _ in range(stops):
                time.sleep(SECONDS_BETWEEN_STOPS)
                program.send_signal(signal.SIGSTOP)
                while not threads_are_stopped(program.pid):
                    time.sleep(0.01)
                subprocess.run(["eu-stack", "-q", "-n", "0", "-p", str(program.pid)], stdout=log)
                program.send_signal(signal.SIGCONT)
            program.kill()


def addresses_in(text: str) -> tuple[int, ...]:
    return tuple(int(address, 16) for address in re.findall(r"0x\w+", text))


def report(name: str, traced: str, folder: Path) -> bool:
    ours = {(tid, addresses_in(stack)) for tid, stack in re.findall(r"^stop (\d+) (.*)", traced, re.M)}
    theirs = [(tid, addresses_in(stack)) for tid, stack in
              re.findall(r"TID (\d+):\n((?:#.*\n)*)", (folder / f"{name}.stacks").read_text())]
    samples = re.findall(rf"^samples {name} (\d+) (.*)", traced, re.M)
    total = sum(int(count) for count, _ in samples)
    whole = sum(int(count) for count, stack in samples if not stack.startswith("[cut short]"))
    same = sum(stack in ours for stack in theirs)
    print(f"| {name} | {same} of {len(theirs)} | {sum(len(stack) for _, stack in theirs)} "
          f"| {whole} of {total} ({100 * whole / total:.2f}%) |")
    return 0 < same == len(theirs)


def main() -> None:
    if sys.argv[1:2] == ["--in-guest"]:
        return work_in_guest(int(sys.argv[2]))
    with tempfile.TemporaryDirectory() as work:
        Path(work, "numbers").write_text("".join(f"{number}\n" for number in range(3000000)))
        subprocess.run([Path(os.environ["SPILE_BIN"], "spile"), "--vm=6.1", f"--vm-timeout={GUEST_SECONDS}", "-w",
                        "-DMAXSTRINGLEN=4096", "-e", SCRIPT, "-o", "traced", "--exec", sys.executable,
                        Path(__file__).resolve(), "--in-guest", *(sys.argv[1:] or ["50"])],
                       cwd=work, stdin=subprocess.DEVNULL, check=True)
        print("| Program | Stacks equal to eu-stack's | Their frames | Timer samples that are whole |")
        print("|---|--:|--:|--:|")
        agreed = [report(name, Path(work, "traced").read_text(), Path(work)) for name in PROGRAMS]
    sys.exit(0 if all(agreed) else "some stacks differ")


if __name__ == "__main__":
    main()
