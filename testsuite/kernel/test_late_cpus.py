# SPDX-License-Identifier: GPL-2.0-or-later
"""CPUs that come online during a run, in a guest that boots one of its three CPUs and could have 255."""

import pytest

from harness.kernels import MAIN, RUNS_EVERYTHING
from harness.support import TESTSUITE, qemu_with, succeed

pytestmark = [pytest.mark.guest, pytest.mark.slow, pytest.mark.shares("late-cpus"),
              pytest.mark.parametrize("kernel", RUNS_EVERYTHING)]

# The guest is small, and does not clear the pages that it hands out, so that its memory can be filled quickly.
MACHINE = ("-smp 3,maxcpus=255 -m 1024", "maxcpus=1 init_on_alloc=0")

# Each step starts with only CPU 0 online. start() returns once the script has printed its first line.
PRELUDE = """set -e
switch() { for cpu in $2; do echo "$1" >/sys/devices/system/cpu/cpu$cpu/online; done; }
start() { out=/dev/shm/$1; shift; spile-run "$@" >$out & run=$!; until [ -s $out ]; do kill -0 $run; sleep 0.1; done; }
finish() { kill $run; wait $run; cat $out; }
kilobytes() { awk "/^($1):/ { sum += \\$2 } END { print sum }" /proc/meminfo; }
taken() { kilobytes 'VmallocUsed|SUnreclaim|Percpu'; }
switch 0 '1 2'
"""

SCRIPTS = {
    "hello": 'probe begin { println("hello") }',
    "exact": """global n, calls, all, by_parity, stacks, steps
        probe begin { println("ready") }
        probe syscall.close {
            if (fd > -1000) next
            println(++n); calls[cpu()]++; all <<< -fd; by_parity[fd & 1] <<< -fd
            if (fd % 500 == 0) stacks[cpu()] += sprint_ubacktrace() =~ "main"
        }
        probe kernel.trace("cpuhp_enter") { if (cpu() == $cpu) steps[cpu()] = 1 }
        probe timer.ms(20) { foreach (parity in by_parity+) if (@count(by_parity[parity]) > @count(all)) error("torn") }
        probe end {
            foreach (id+ in calls) printf("CPU %d: %d calls, %d stacks\\n", id, calls[id], stacks[id])
            foreach (id+ in steps) printf("CPU %d was seen coming up\\n", id)
            printf("all: %d %d\\n", @count(all), @sum(all))
            foreach (odd+ in by_parity) printf("odd=%d: %d %d\\n", odd, @count(by_parity[odd]), @sum(by_parity[odd]))
        }""",
    "tallies": """global grown, fixed[3000], wrapping%[3000], roomy[20000]
        probe begin { println("ready"); roomy[0] <<< 1 }
        probe syscall.close { if (fd <= -1000) { grown[fd] <<< 1; fixed[fd] <<< 3; wrapping[fd] <<< cpu() } }
        probe end {
            foreach (fd in grown)
                right += @count(grown[fd]) == 2 && @sum(fixed[fd]) == 6 && @hist_log(wrapping[fd])[65] == 1
            println(right, " keys have a value from each CPU, and the roomy array has ", @count(roomy[0]))
        }""",
    "starved": """global calls, moves
        probe begin { println("ready") }
        probe process("./numbered").function("close") { calls[cpu()]++ }
        probe kernel.function("sched_setaffinity") { if (execname() == "numbered") moves++ }
        probe trigger.stop {
            foreach (id+ in calls) printf("CPU %d: %d calls\\n", id, calls[id])
            println("moves: ", moves)
        }""",
}

STEPS = {
    "possible": "cat /sys/devices/system/cpu/possible",
    # The batch is a run too. Both CPUs have been online before this one starts, so that the batch has its rings.
    "memory": """switch 1 '1 2'; switch 0 2; before=$(taken); start hello hello.ko
        echo $(($(taken) - before)); switch 1 2; echo $(($(taken) - before)); switch 0 2; switch 1 2
        echo $(($(taken) - before)); finish >/dev/null""",
    # CPU 2 comes first, so that the run's numbers for the CPUs differ from the kernel's. CPU 1 has gone by the end.
    "exact": """start exact exact.ko; switch 1 '2 1'; ./numbered 2000 2
        switch 0 1; switch 1 1; ./numbered 1000 1; switch 0 1; finish""",
    "tallies": """before=$(taken); start tallies -s 1 tallies.ko; echo $(($(taken) - before))
        switch 1 1; ./numbered 3000 2; finish""",
    # A ring of 64 MB is refused once less than twice that is available.
    "starved": """taskset -p 1 $$ >/dev/null; start starved -s 64 starved.ko
        mkdir /dev/shm/ballast; mount -t tmpfs -o size=1G none /dev/shm/ballast
        fallocate -l $(($(kilobytes MemAvailable) - 90000))K /dev/shm/ballast/file
        switch 1 '1 2'; cat /sys/devices/system/cpu/online; ./numbered 1500 1
        umount /dev/shm/ballast; switch 0 1; switch 1 1; ./numbered 1500 1
        taskset -ap 4 $run >/dev/null; finish""",
    # A run maps its status and each of its rings.
    "crowded": """for number in $(seq 11); do start crowded$number hello.ko; runs="$runs $run"; done
        for run in $runs; do grep -c /proc/spile /proc/$run/maps; done; kill $runs; wait
        start crowded12 hello.ko; grep -c /proc/spile /proc/$run/maps; finish >/dev/null""",
}


def add_steps(batch):
    kernel, folder = batch.kernel, batch.folder
    succeed("cc", "-O1", "-static", "-D_GNU_SOURCE", TESTSUITE / "programs/numbered.c", "-o", folder / "numbered")
    for name, script in SCRIPTS.items():
        succeed("spile", "-r", kernel, "-p4", "-m", name, "-DSTP_NO_OVERLOAD", "-", stdin=script, cwd=folder)
    for name, shell in STEPS.items():
        batch.add(name, lambda: [PRELUDE, shell])
    batch.environment = qemu_with(folder, *MACHINE)


@pytest.fixture(scope="session")
def boot(batch_of):
    return lambda kernel: batch_of(kernel, add_steps)


def possible_cpus(batch):
    """Under emulation, newer kernels count only the CPUs that are present as possible."""
    count = int(batch.outcome("possible").stdout.partition("-")[2]) + 1
    assert count == 255 if batch.kernel == MAIN else count >= 3
    return count


def test_memory_follows_the_cpus_that_have_been_online(boot, kernel):
    outcome = boot(kernel).outcome("memory")
    assert (outcome.status, outcome.stderr) == (0, "")
    two_cpus, three_cpus, after_return = (int(kilobytes) / 1024 for kilobytes in outcome.stdout.split())
    assert 12 < two_cpus < 20, "three rings of 4 MB, and little else"
    assert 3 < three_cpus - two_cpus < 6, "one more ring"
    assert after_return - three_cpus < 1, "a CPU that comes back has its ring still"


def test_cpus_that_come_and_go_lose_nothing(boot, kernel):
    outcome = boot(kernel).outcome("exact")
    assert (outcome.status, outcome.stderr) == (0, "")
    values = [*range(1000, 3000), *range(1000, 3000), *range(1000, 2000)]
    assert outcome.stdout.splitlines() == [
        "ready", *map(str, range(1, 5001)),
        "CPU 0: 2500 calls, 5 stacks", "CPU 1: 2500 calls, 5 stacks",
        "CPU 1 was seen coming up", "CPU 2 was seen coming up",
        f"all: 5000 {sum(values)}", f"odd=0: 2500 {sum(values[::2])}", f"odd=1: 2500 {sum(values[1::2])}"]


def test_arrays_of_aggregates_have_room_for_a_cpu_only_once_it_comes(boot, kernel):
    outcome = boot(kernel).outcome("tallies")
    assert (outcome.status, outcome.stderr) == (0, "")
    kilobytes, *lines = outcome.stdout.splitlines()
    assert int(kilobytes) / 1024 < 20, "tallies for 255 CPUs would take over 1000 MB"
    assert lines == ["ready", "3000 keys have a value from each CPU, and the roomy array has 1"]


def test_cpu_with_no_memory_comes_online_and_its_hits_are_counted(boot, kernel):
    """CPU 1 misses 500 calls and one move, and gets its state when it comes again. The run ends on CPU 2."""
    outcome = boot(kernel).outcome("starved")
    assert outcome.stdout.splitlines() == ["0-2", "ready", "CPU 0: 2000 calls", "CPU 1: 500 calls", "moves: 5"]
    assert outcome.stderr == ("WARNING: skipped 501 probe hits on 1 of the CPUs, which came online when there was "
                              "no memory for their buffers; -s shrinks those\n")
    assert outcome.status == 0


def test_run_that_gets_no_hotplug_state_prepares_every_cpu(boot, kernel):
    """Eleven runs at once get a state, and the batch itself is one of them. They give it back as they end."""
    outcome = boot(kernel).outcome("crowded")
    assert (outcome.status, outcome.stderr) == (0, "")
    cpus_with_rings = [int(mappings) - 2 for mappings in outcome.stdout.split()]
    assert cpus_with_rings == [1] * 10 + [possible_cpus(boot(kernel)), 1]
