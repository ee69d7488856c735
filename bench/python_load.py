# SPDX-License-Identifier: GPL-2.0-or-later
"""150 sleeping threads, and a busy one 20 calls deep. After a pause for a profiler to attach, it times fixed work."""

import threading
import time
from pathlib import Path


def crunch() -> int:
    return sum(len(str(number * number)) for number in range(2_000_000))


def descend(depth: int) -> int:
    return climb(depth - 1) if depth else crunch()


def climb(depth: int) -> int:
    return descend(depth - 1)


for _ in range(150):
    threading.Thread(target=time.sleep, args=[100000], daemon=True).start()
Path("/dev/shm/ready").touch()
time.sleep(3)
began = time.monotonic_ns()
descend(18)
print(f"load: {time.monotonic_ns() - began}")
