# SPDX-License-Identifier: GPL-2.0-or-later
"""Each program must behave under return probes as it does alone, also while runs come and go beneath it."""

import os
import random
import re
import shutil
import subprocess
import time
from pathlib import Path

PATIENCE = 900
CYCLES = 12
BASH = ["bash", "-c", 'f() { return 3; }; f; echo $?; (exit 4); echo $? $(f; echo $?); eval "(" 2>/dev/null; echo $?']
PYTHON = ["/usr/bin/python3", "-ISc", "try: 1 / 0\nexcept ZeroDivisionError: print(sorted([2, 1], key=lambda n: -n))"]
# A module, a program, and the functions that must return as often as they are entered.
RUNS = [
    ("libc", BASH, r".*(malloc|free|str|mem|sigsetjmp).*"),
    ("libc", PYTHON, r".*(malloc|free|str|mem|sigsetjmp).*"),
    ("bash", BASH, r".*(malloc|free|str|expand|sigsetjmp).*"),
    ("python", PYTHON, r".*"),
    ("unwinder", ["./unwinding"], r"catcher|main|.*_catch|.*personality.*"),
    ("goroutines", ["./goroutines"], r"main\.(main|deep|recovering)|runtime\.(makechan|newproc)"),
    ("gofmt", ["./gofmt", "source.go"], r".*"),
    ("coroutines", ["./returns"], r"plain|nested|by_table|.*yielding|with_.*|tail_(direct|pointer|even|odd)"),
]
# The fixture returns.c makes these functions miss returns on purpose.
EXPECTED_MISSES = re.compile(r'.*"(tail_library|tail_looping|strtol)[@"].*')


def outcome(command: list[str]) -> tuple[int, bytes, bytes]:
    result = subprocess.run(command, capture_output=True, timeout=PATIENCE)
    return result.returncode, result.stdout, result.stderr


def start(module: str, *options: str) -> subprocess.Popen[str]:
    run = subprocess.Popen(["spile-run", f"returns_{module}.ko", *options], text=True, stdout=subprocess.PIPE,
                           stderr=subprocess.PIPE)
    assert run.stdout and run.stdout.readline() == "ready\n", run.communicate()[1]
    return run


def stop(run: subprocess.Popen[str]) -> tuple[list[str], list[str]]:
    run.terminate()
    output, errors = run.communicate(timeout=PATIENCE)
    assert run.returncode == 0, errors
    return output.splitlines(), errors.splitlines()


def trace(module: str, command: list[str], balanced: str) -> None:
    alone = outcome(command)
    with subprocess.Popen(["sh", "-c", 'read go; exec "$@"', "sh", *command], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as program:
        run = start(module, "-x", str(program.pid))
        output, errors = program.communicate(b"\n", timeout=PATIENCE)
    (returns, *unbalanced), warnings = stop(run)
    assert (program.returncode, output, errors) == alone and not alone[0], f"{module}: {output!r} {errors[:2000]!r}"
    assert int(returns) > 100, f"{module}: only {returns} returns"
    assert not [name for name in unbalanced if re.fullmatch(balanced, name)], f"{module}: {unbalanced}"
    assert all(map(EXPECTED_MISSES.fullmatch, warnings)), f"{module}: {warnings}"
    print(f"{module} under {Path(command[0]).name}: {returns} returns;", end=" ")


def come_and_go() -> None:
    """Two runs share each breakpoint, and each ends, or is killed, while calls are in progress."""
    rounds = "while [ ! -e /dev/shm/enough ]; do ./returns; ./unwinding; done"
    expected = set(outcome(["sh", "-c", "./returns; ./unwinding"])[1].splitlines())
    with open("/dev/shm/rounds", "w+b") as log, subprocess.Popen(["sh", "-ec", rounds], stdout=log) as programs:
        try:
            for cycle in range(CYCLES):
                runs = [start(module) for module in ("coroutines", "coroutines" if cycle % 4 else "unwinder")]
                for run in runs:
                    time.sleep(random.uniform(0, 1))
                    if cycle % 3:
                        stop(run)
                    else:
                        run.kill()
                        run.communicate(timeout=PATIENCE)
        finally:
            Path("/dev/shm/enough").touch()
        assert programs.wait(PATIENCE) == 0
        lines = Path(log.name).read_bytes().splitlines()
    assert set(lines) == expected, set(lines)
    print(f"{len(lines) // 2} rounds beneath {2 * CYCLES} runs")


# spile-run is copied into memory, since starting it over 9p is slow.
os.environ |= {"PATH": f"/dev/shm:{os.environ['PATH']}", "LC_ALL": "C"}
if not Path("/dev/shm/spile-run").exists():
    shutil.copy(shutil.which("spile-run") or "spile-run", "/dev/shm")
random.seed(0)
for each in RUNS:
    trace(*each)
come_and_go()
