# SPDX-License-Identifier: GPL-2.0-or-later
"""Measures how soon a run starts and ends, how it scales, and what it takes while idle."""

import os
import statistics
import tempfile
import time
from pathlib import Path

from counting import build_load, cost_in, run_counted
from guest import Machine, run_steps
from tools import HERE, HIGH_THRESHOLD, PEERS, Tool, find_bpftrace, find_spile

MEASURE = f"/usr/bin/python3 -SE {HERE / 'footprint_in_guest.py'}"
ENDINGS = 15  # the time to end a run varies by several RCU grace periods, so the median is taken
# The counting clock jumps a tick whenever the guest waits for the host, as it does to close each shared file.
COPY_TO_MEMORY = "run=$(command -v spile-run); cp $run $(ldd $run | grep -o '/[^ ]*') /dev/shm && echo load: 0"
FROM_MEMORY = "env LD_LIBRARY_PATH=/dev/shm /dev/shm/spile-run"
TEN_PROBES = """global n
probe syscall.read, syscall.write.return, kernel.trace("sched_switch"), kernel.trace("kmalloc"), timer.profile,
      kernel.function("vfs_read"), kernel.function("vfs_write").return, kernel.function("do_exit"),
      process("./load").function("probed") { n <<< 1 }
probe timer.s(1) { if (@count(n)) print(gettimeofday_ns()); exit() }"""
LOOKUP = """global keys = 1, table, next_key, total
probe begin { for (i = 0; i < keys; i++) table[i] = 1 }
probe syscall.getppid { total += LOOKUP; next_key = (next_key + 7) % keys }
probe end { if (total < 20000) error("some lookups failed"); if (!(0 in table)) error("the table is empty") }"""
FIRST_LINE = 'probe begin { printf("hi\\n"); NAME = 1; exit() }'  # another NAME makes a script that is not in the cache
KEYS = 100000
SHORT_KEYS = f"""global counts
probe begin {{ for (i = 0; i < {KEYS}; i++) counts[sprintf("key%05d", i)] = i; println("hello") }}
probe end {{ if (counts["key00007"] != 7) error("a key is missing") }}"""
MANY_POSSIBLE_CPUS = Machine("-smp 2,maxcpus=255", "")
SCRIPTS = {
    "ten": TEN_PROBES, "hello": 'probe begin { println("hello") }', "short_keys": SHORT_KEYS,
    "first_line": FIRST_LINE,  # so that the guest finds its parts of the runtime built
    "lookup": LOOKUP.replace("LOOKUP", "table[next_key]"), "no_lookup": LOOKUP.replace("LOOKUP", "1"),
    "ticks": "probe timer.ms(40).randomize(39) { println(gettimeofday_ns()) } probe timer.s(8) { exit() }",
}


def script_of(parts: int) -> str:
    return "".join(
        f"global seen{i}, sizes{i}\n"
        f'function label{i}(size) {{ return size > {i} ? sprintf("%d", size) : label{i // 2}(size + 1) }}\n'
        f"probe syscall.read {{ seen{i}[label{i}(count)]++; sizes{i} <<< count }}\n"
        f"probe end {{ foreach (key in seen{i}- limit 3) println(key, @avg(sizes{i})) }}\n" for i in range(parts))


def seconds_to_translate(spile: Tool, work: Path, parts: int) -> float:
    (work / "large.stp").write_text(script_of(parts))
    times = []
    for _ in range(5):
        began = time.perf_counter()
        spile.run("-p3", str(work / "large.stp"))
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def measure_in_guest(work: Path, bpftrace: str | None) -> dict[str, float]:
    def hello(name: str) -> str:
        return f"{MEASURE} first_line spile -e '{FIRST_LINE.replace('NAME', name)}' -w"

    load = "-c './load syscall 20000'"
    steps = {
        "cache": f"cp -r {work}/spile /dev/shm; export XDG_CACHE_HOME=/dev/shm; " + hello("warm"),
        "start": hello("fresh"),
        "copy": COPY_TO_MEMORY, **{f"end {number}": f"{MEASURE} to_prompt {FROM_MEMORY} ten.ko"
                                   for number in range(ENDINGS)},
        "no lookup": f"spile-run no_lookup.ko {load}", "few": f"spile-run lookup.ko keys=100 {load}",
        "many": f"spile-run lookup.ko keys=100000 {load}", "wakes": f"{MEASURE} wakes spile-run hello.ko",
        "delay": f"{MEASURE} longest_delay spile-run ticks.ko",
        "memory": f"{MEASURE} memory_less_rings spile-run hello.ko",
        "keys": f"{MEASURE} memory_less_rings spile-run short_keys.ko",
    }
    for name in ("warm bpftrace", "bpftrace") if bpftrace else ():
        steps[name] = f"""{MEASURE} first_line {bpftrace} -q -e 'BEGIN {{ printf("hi\\n"); exit(); }}'"""
    return {name: cost_in(output) for name, output in zip(steps, run_counted(work, list(steps.values())))}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        os.environ["XDG_CACHE_HOME"] = name
        spile = find_spile()
        build_load(work)
        for module, script in SCRIPTS.items():
            spile.build(work, module, HIGH_THRESHOLD, "-e", script)
        small, medium, large = (seconds_to_translate(spile, work, parts) for parts in (10, 100, 1000))
        found = measure_in_guest(work, find_bpftrace() if "bpftrace" in PEERS else None)
        [many_cpus] = map(cost_in, run_steps(work, MANY_POSSIBLE_CPUS, [f"{MEASURE} all_memory spile-run hello.ko"]))
    key = (found["keys"] - found["memory"]) / KEYS
    few, many = (found[size] - found["no lookup"] for size in ("few", "many"))
    endings = [found[f"end {number}"] / 1e9 for number in range(ENDINGS)]
    ending = f"{statistics.median(endings):.3f} s, at most {max(endings):.3f} s"
    peer = f"bpftrace's {found['bpftrace'] / 1e6:,.0f} million" if "bpftrace" in found else "bpftrace's"
    print(f"""| Measure | Spile | Target |
|---|--:|--:|
| Instructions from the command to the first line, for a new script | {found['start'] / 1e6:,.0f} million | {peer} |
| From `exit()` to the prompt, with ten probes of seven kinds | {ending} | 0.2 s |
| Instructions for a lookup among 100 keys, and among 100,000 | {few:.0f}, {many:.0f} | 1.5 times |
| Translating 40, 400 and 4,000 lines | {small:.3f} s, {medium:.3f} s, {large:.2f} s | 12 times for each step |
| Wakings of an idle `spile-run` in a second | {found['wakes']:.1f} | 5 |
| Longest delay of a printed line | {found['delay'] / 1e6:.0f} ms | 50 ms |
| Kernel memory for hello world, less the rings | {found['memory'] / 1024:.0f} KB | 1,024 KB |
| The same with the rings, on 2 of 255 possible CPUs | {many_cpus / 2**20:.1f} MB | 20 MB |
| Kernel memory for each of {KEYS:,} entries with a key of 8 characters | {key:.0f} bytes | |""")


if __name__ == "__main__":
    main()
