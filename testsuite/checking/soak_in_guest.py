# SPDX-License-Identifier: GPL-2.0-or-later
"""soak_in_guest.py PART: one part of the soak, under a load of forks, execs, mmaps and signals."""

import contextlib
import itertools
import mmap
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

PATIENCE = 120
CYCLES = 300


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)


@contextlib.contextmanager
def load():
    """Runs the program churn meanwhile, and checks at the end that it is still working."""
    with subprocess.Popen(["./churn"], stdout=subprocess.PIPE) as churn:
        try:
            churn.stdout.readline()
            yield
            churn.terminate()
            assert int(churn.communicate(timeout=PATIENCE)[0]) > 0 and churn.returncode == 0
        finally:
            churn.kill()


def start(module, *options, waits=True):
    run = subprocess.Popen(["spile-run", f"{module}.ko", *options], text=True, errors="replace",
                           stdout=subprocess.PIPE if waits else subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert not waits or run.stdout.readline() == "ready\n", run.communicate()[1]
    return run


def stop(run):
    run.terminate()
    output, errors = run.communicate(timeout=PATIENCE)
    assert run.returncode == 0, errors
    return output, errors


def loaded(name):
    return re.findall(rf"^{name}\w*", Path("/proc/modules").read_text(), re.M)


def meminfo(name):
    return int(re.search(rf"{name}: +(\d+)", Path("/proc/meminfo").read_text())[1])


def kernel_kilobytes():
    Path("/proc/sys/vm/drop_caches").write_text("2")
    time.sleep(3)
    return meminfo("SUnreclaim") + meminfo("VmallocUsed") + meminfo("Percpu")


def has_no_probes():
    return not Path("/sys/kernel/debug/kprobes/list").read_text() and not Path("/proc/systemtap/varied").exists()


def cycle(number):
    """Starts and ends one run. Every third is killed, and half of those while they are still starting."""
    run = start("varied", waits=number % 6 != 0)
    time.sleep(random.uniform(0, 0.1 if number % 6 else 1))
    if number % 3:
        stop(run)
        assert not loaded("varied")
    else:
        run.kill()
        run.communicate(timeout=PATIENCE)
    assert has_no_probes()


def cycles():
    used = []
    for numbers in range(30), range(30, CYCLES):
        with load():
            for number in numbers:
                cycle(number)
        used.append(kernel_kilobytes())
    assert used[1] - used[0] < 2048, f"the kernel's memory went from {used[0]} KB to {used[1]}"
    print(f"{CYCLES} runs, and the kernel's memory changed by {used[1] - used[0]} KB over the last {CYCLES - 30}")


def together():
    with load():
        runs = [subprocess.Popen(["spile-run", "varied.ko", "-s1", "-T10"], stdout=subprocess.PIPE) for _ in range(5)]
        for run in runs:
            assert run.communicate(timeout=2 * PATIENCE)[0] == b"ready\nsaw events\n"
            assert run.returncode == 0
    assert not loaded("varied") and has_no_probes()


@contextlib.contextmanager
def kprobe_events():
    """Keeps some of the kernel's own kprobe events enabled meanwhile, as another tracer would."""
    tracing = Path("/sys/kernel/debug/tracing")
    (tracing / "kprobe_events").write_text("r:soak/a sprint_symbol\nr:soak/b copy_from_user_nofault\n"
                                           "p:soak/c __unwind_start\np:soak/d vfs_read+5\nr:soak/e do_mmap\n")
    (tracing / "events/soak/enable").write_text("1")
    try:
        yield
        assert any(int(line.split()[1]) for line in (tracing / "kprobe_profile").read_text().splitlines())
    finally:
        (tracing / "events/soak/enable").write_text("0")
        (tracing / "kprobe_events").write_text("")


def run_together(modules):
    """Returns how many hits were skipped for coming inside another probe."""
    runs = [start(module) for module in modules]
    for _ in range(20):
        Path("/proc/uptime").read_text()
        time.sleep(0.1)
    errors = [stop(run)[1] for run in runs]
    assert all(re.search(r"WARNING: [1-9]\d* hits", text) for text in errors), errors
    return sum(map(int, re.findall(r"missed (\d+) hits that came inside", "".join(errors))))


def pairs():
    """Runs modules together whose probes fire inside each other's handlers.

    With optimisation off, each probe within a function is a breakpoint and a single step.
    """
    modules = sorted(path.stem for path in Path().glob("pair_*.ko"))
    groups = [*itertools.combinations(modules, 2), modules]
    nested = 0
    with load():
        for is_optimised in "01":
            Path("/proc/sys/debug/kprobes-optimization").write_text(is_optimised)
            nested += sum(map(run_together, groups))
            with kprobe_events():
                nested += run_together(modules)
    assert nested and not loaded("pair_") and has_no_probes()
    print(f"{2 * len(groups) + 2} groups of runs, with {nested} hits inside other probes")


def hotplug():
    online, take = Path("/sys/devices/system/cpu/cpu1/online"), Path("/proc/systemtap/sampler/take")
    with load():
        online.write_text("0")
        run = start("sampler")
        for _ in range(5):
            online.write_text("1")
            take.read_text()
            with subprocess.Popen(["taskset", "2", "sh", "-c", "while :; do :; done"]) as spinner:
                try:
                    wait_until(lambda: int(take.read_text().split()[1]), "the CPU that came back is sampled")
                finally:
                    spinner.kill()
            online.write_text("0")
        stop(run)
        online.write_text("1")


def unloading():
    with load():
        run = start("follower", "-s16")
        subprocess.run("for i in $(seq 10); do modprobe dummy numdummies=1; ip link set dummy0 up; rmmod dummy; done; "
                       "modprobe dummy", shell=True, check=True)
        assert int(re.search(r"(\d+) hits", stop(run)[1])[1]) > 20
        subprocess.run(["rmmod", "dummy"], check=True)


def take_memory(leaving):
    return mmap.mmap(-1, (meminfo("MemAvailable") - leaving) << 10, flags=mmap.MAP_PRIVATE | mmap.MAP_POPULATE)


def memory():
    # A batch for compaction is cleared in one go, which takes QEMU long enough to be reported as a stall.
    Path("/proc/sys/vm/compaction_proactiveness").write_text("0")
    # Most is taken first, or the array would grow into the margin meanwhile.
    with take_memory(leaving=250000), load():
        growing = start("growing")
        growing.send_signal(signal.SIGSTOP)
        with take_memory(leaving=150000):
            growing.send_signal(signal.SIGCONT)
            for command in ["large.ko"], ["growing.ko", "-s512"]:
                refusal = subprocess.run(["spile-run", *command], capture_output=True, text=True)
                assert refusal.returncode == 1 and "Cannot allocate memory" in refusal.stderr, refusal.stderr
            errors = growing.communicate(timeout=2 * PATIENCE)[1]
            assert re.search("short of memory|faster than it could grow", errors), errors
            print(re.search("Array overflow: (.*)", errors)[1])
    assert not loaded("growing") and not loaded("large")


def run_briefly(module, mark):
    """Runs a module for 3 s. The overload check may end it sooner, which is how the machine stays alive."""
    run = start(module, "-T3", waits=False)
    errors = run.communicate(timeout=10 * PATIENCE)[1]
    found = re.search(rf"(\d+) {mark}|probe overhead", errors)
    assert found and found[1] != "0" and not loaded(module), f"{module}: {errors[-2000:]}"
    return found[0]


def everything():
    with load():
        print(", ".join(f"{module}: {run_briefly(module, 'stacks')}"
                        for module in ("tracepoints", "scheduler", "allocators", "locks")))


def generated():
    with load():
        endings = [run_briefly(path.stem, "hits") for path in sorted(Path().glob("wild*.ko"))]
    print(f"{len(endings)} scripts, of which the overload check ended {endings.count('probe overhead')}")


# spile-run is copied into memory, since starting it over 9p is slow.
os.environ["PATH"] = f"/dev/shm:{os.environ['PATH']}"
if not Path("/dev/shm/spile-run").exists():
    shutil.copy(shutil.which("spile-run"), "/dev/shm")
random.seed(0)
PARTS = cycles, together, pairs, hotplug, unloading, memory, everything, generated
{part.__name__: part for part in PARTS}[sys.argv[1]]()
