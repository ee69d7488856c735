# SPDX-License-Identifier: GPL-2.0-or-later
"""soak.py [PART...]: runs soak_in_guest.py's parts in two guests. KERNEL is a checking kernel, or one with DWARF."""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import soak_returns
from guests import CHECKING_KERNELS, HERE, boot, checking_kernel, reports_in

from generators.scripts import generated_scripts
from harness.kernels import MAIN
from harness.support import FIXTURES, succeed

SHARES = [["cycles", "pairs"], ["together", "hotplug", "unloading", "memory", "everything", "generated", "returns"]]
GENERATED_SCRIPTS = 20
BUSY = ("{ seen[pp(), execname()] <<< 1; if (@count(seen[pp(), execname()]) % 5000 == 1) "
        '{ printf("%s\\n", pp()); stacks[stack_id()] <<< 1; print_backtrace() } }\n'
        'global seen, stacks probe end { foreach (id in stacks) n++; warn(sprint(n, " stacks")) }')
WILDCARDS = {"scheduler": ["kernel/sched/*.c"], "allocators": ["mm/slub.c", "mm/page_alloc.c", "mm/vmalloc.c"],
             "locks": ["kernel/locking/*.c"]}
# Each handler of a pair calls these, and the other run probes them.
CALLED_BY_HANDLERS = ["sprint_symbol", "__unwind_start", "copy_from_user_nofault", "find_pid_ns", "list_sort",
                      "vscnprintf", "irq_work_queue", "ktime_get_mono_fast_ns"]
MEDDLING = """{
    if (@count(hits) < 50 || randint(200) == 0) {
        names[user_mode() ? "" : symname(stack(0))] += pid2task(pid()) != 0; order[ktime_get_ns() % 40] = 1
        foreach (key+ in order) break
        try { n = user_long(8) } catch { print("") }
    }
    hits <<< 1
}
global names, order, hits
probe begin { println("ready") }
probe end, error { foreach (name in names) n++; warn(sprint(@count(hits), " hits")) }"""


def meddling_at(form, *others):
    return "probe " + ", ".join([*others, *(form.format(name) for name in CALLED_BY_HANDLERS if form)]) + MEDDLING


SCRIPTS = {
    "pairs": {"pair_entries": meddling_at('kernel.function("{}").call', 'kernel.function("do_exit")'),
              "pair_returns": meddling_at('kernel.function("{}").return', 'kernel.function("do_mmap").return'),
              "pair_statements": meddling_at("", 'kernel.statement("vfs_read@fs/read_write.c:*")',
                                             'kernel.statement("do_mmap@mm/mmap.c:*")',
                                             'kernel.statement("__sprint_symbol@kernel/kallsyms.c:*")'),
              "pair_events": meddling_at("", 'kernel.trace("sched_switch")', "syscall.mmap.return", "timer.profile",
                                         "timer.ms(10)", 'process("./churn").function("probed")')},
    "cycles together": {"varied": """global calls, stacks
        probe begin { println("ready") }
        probe syscall.execve, kernel.function("vfs_read").return, kernel.trace("sched_switch"), timer.ms(10),
              process("./churn").function("probed").return, procfs("x").read { calls[pp()] <<< 1 }
        probe timer.profile { stacks[stack_id()] <<< 1 }
        probe end { foreach (point in calls) n += @count(calls[point])
                    foreach (id in stacks) n++; println(n > 0 ? "saw events" : "saw nothing") }"""},
    "hotplug": {"sampler": """global samples
        probe begin { println("ready") }
        probe timer.profile, kernel.trace("sched_switch") { if (pn() == "timer.profile") samples[cpu()] <<< stack_id() }
        probe procfs("take").read { $value = sprint(@count(samples[0]), " ", @count(samples[1])); delete samples }"""},
    "unloading": {"follower": """global hits
        probe begin { println("ready") }
        probe module("dummy").function("*").call, module("dummy").function("*").return { hits <<< 1; print_backtrace() }
        probe end { warn(sprint(@count(hits), " hits")) }"""},
    "memory": {"large": "global table[3000000] probe oneshot { table[1] = 1 }",
               "growing": """global table, n probe begin { println("ready") }
                   probe timer.ms(5) { for (i = 0; i < 100; i++) table[n++] = "x" } probe end { println(table[0]) }"""},
    "everything": {"tracepoints": f'probe kernel.trace("*") {BUSY}', **{
        name: "probe " + ", ".join(f'kernel.function("*@{files}").call' for files in patterns) + BUSY
        for name, patterns in WILDCARDS.items()}},
}


def program_for(part):
    return soak_returns.IN_GUEST if part == "returns" else f"{HERE}/soak_in_guest.py {part}"


def run_share(kernel, parts):
    folder = Path(tempfile.mkdtemp("-soak"))
    succeed("cc", "-O1", "-g", FIXTURES / "churn.c", "-o", folder / "churn")
    scripts = {name: script for users, group in SCRIPTS.items() if set(users.split()) & set(parts)
               for name, script in group.items()}
    if "generated" in parts:
        scripts |= {f"wild{i}": script for i, script in enumerate(generated_scripts(kernel, GENERATED_SCRIPTS))}
    if "returns" in parts:
        soak_returns.prepare(kernel, folder)
    for name, script in scripts.items():
        (folder / f"{name}.stp").write_text(script)
        tolerant = ["--suppress-handler-errors"] if name.startswith(("wild", "tracepoints", *WILDCARDS)) else []
        if name.startswith("pair_"):
            tolerant = ["-DSTP_NO_OVERLOAD", "-DMAXSKIPPED=1000000"]
        succeed("spile", "-r", kernel, "-w", "-p4", "-m", name, *tolerant, f"{name}.stp", cwd=folder)
    verdicts = {f"the guest in {folder}": boot(kernel, folder, [
        f"/usr/bin/python3 -SEu {program_for(part)} >{part}.out 2>&1 && touch {part}.ok\n"
        f"dmesg -c >{part}.log" for part in parts])}
    for part in parts:
        output, log = ((path.read_text() if path.exists() else "")
                       for path in (folder / f"{part}.out", folder / f"{part}.log"))
        failed = bool(reports_in(log)) or not (folder / f"{part}.ok").exists()
        verdicts[part] = " ".join(["FAILED:" if failed else "passed:", *reports_in(log)[:1], output.strip()]), failed
    return verdicts


def main():
    kernel = os.environ.get("KERNEL", MAIN)
    kernel = checking_kernel(kernel) if kernel in CHECKING_KERNELS else kernel
    shares = [[part for part in share if part in sys.argv[1:] or not sys.argv[1:]] for share in SHARES]
    succeed("spile", "-r", kernel, "-p4", "-e", "probe begin {}")
    with ThreadPoolExecutor(len(shares)) as pool:
        verdicts = [item for share in pool.map(lambda parts: run_share(kernel, parts), filter(None, shares))
                    for item in share.items()]
    for name, (verdict, _) in verdicts:
        print(f"{name}: {verdict}")
    sys.exit(not verdicts or any(failed for _, (_, failed) in verdicts))


if __name__ == "__main__":
    main()
