# SPDX-License-Identifier: GPL-2.0-or-later
"""The part of footprint.py that runs in the guest: one measurement, named by the first argument, and its command."""

import re
import subprocess
import sys
import time
from pathlib import Path
from typing import IO


def start(command: list[str]) -> tuple[subprocess.Popen[str], IO[str]]:
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert process.stdout
    return process, process.stdout


def idle_nanoseconds() -> float:
    return float(Path("/proc/uptime").read_text().split()[1]) * 1e9


def first_line(command: list[str]) -> float:
    """Counts the instructions until the first line, which are the nanoseconds in which the CPU was not idle."""
    began, idle = time.monotonic_ns(), idle_nanoseconds()
    process, output = start(command)
    assert output.readline() == "hi\n"
    taken = time.monotonic_ns() - began - (idle_nanoseconds() - idle)
    process.communicate()
    return taken


def to_prompt(command: list[str]) -> float:
    """Returns the nanoseconds from exit() to the end of the command. The script prints when it calls exit()."""
    output = subprocess.check_output(command, text=True)
    return time.time_ns() - int(output)


def switches_of(pid: int) -> int:
    return sum(int(count) for status in Path(f"/proc/{pid}/task").glob("*/status")
               for count in re.findall(r"ctxt_switches:\s*(\d+)", status.read_text()))


def wakes(command: list[str]) -> float:
    process, output = start(command)
    output.readline()
    time.sleep(1)
    before = switches_of(process.pid)
    time.sleep(10)
    count = switches_of(process.pid) - before
    process.terminate()
    process.wait()
    return count / 10


def longest_delay(command: list[str]) -> float:
    """Returns the most nanoseconds that a line took to arrive. Each line holds the time at which it was printed."""
    _, output = start(command)
    delays = [time.time_ns() - int(line) for line in output]
    assert len(delays) >= 100
    return max(delays)


def memory_in_use() -> int:
    figures = dict(re.findall(r"(\w+): +(\d+) kB", Path("/proc/meminfo").read_text()))
    return 1024 * sum(int(figures[name]) for name in ("VmallocUsed", "SUnreclaim", "Percpu"))


def memory_and_rings(command: list[str]) -> tuple[int, int]:
    """Returns the bytes of kernel memory that a run takes, and those of the rings that spile-run maps."""
    time.sleep(2)
    before = memory_in_use()
    process, output = start(command)
    assert output.readline() == "hello\n"
    time.sleep(2)
    parts = re.findall(r"(\w+)-(\w+) .*/proc/spile\.", Path(f"/proc/{process.pid}/maps").read_text())
    used = memory_in_use() - before
    process.terminate()
    assert process.wait() == 0
    return used, sum(int(end, 16) - int(first, 16) for first, end in parts)


def all_memory(command: list[str]) -> float:
    return memory_and_rings(command)[0]


def memory_less_rings(command: list[str]) -> float:
    used, rings = memory_and_rings(command)
    return used - rings


MEASUREMENTS = {job.__name__: job
                for job in (first_line, to_prompt, wakes, longest_delay, all_memory, memory_less_rings)}
print(f"load: {MEASUREMENTS[sys.argv[1]](sys.argv[2:])}")
