# SPDX-License-Identifier: GPL-2.0-or-later
"""Lists the events whose cost is compared, each with its scripts and a check that a tracer did the work."""

import re
from collections.abc import Callable
from dataclasses import dataclass

COUNT = 20000
ENTER = 'kernel.trace("sys_enter")'
BPF_ENTER = "tracepoint:raw_syscalls:sys_enter"
BPF_GETPPID = "tracepoint:syscalls:sys_enter_getppid"

# A check takes what a tracer printed and the number of events, and returns what is wrong with the output, or "".
Check = Callable[[str, int], str]


@dataclass
class Event:
    name: str
    load: str  # the kind of operation that load.c repeats
    target: int | None  # the goal for Spile, in added instructions
    script: str  # for Spile and for SystemTap
    bpftrace: str
    check: Check
    floor: str | None = ""  # the parameters of floor/floor.c, or None for no floor


def counts_all(output: str, count: int) -> str:
    most = max(map(int, re.findall(r"\b\d{1,7}\b", output)), default=0)
    return "" if count <= most < 2 * count else f"counts {most}"


def counts_none(output: str, count: int) -> str:
    return "counts some" if re.search(r"[1-9]", output) else ""


def fills_histogram(output: str, count: int) -> str:
    total = sum(int(ours or theirs) for ours, theirs in re.findall(r"\|[@ ]* (\d+)$|\) +(\d+) \|", output, re.M))
    return "" if total >= count else f"counts {total}"


def prints_all(output: str, count: int) -> str:
    lines = len(re.findall(r"^load \d+ \d+$", output, re.M))
    return "" if lines == count else f"loses {1 - lines / count:.0%}"


def finds_frames(output: str, count: int) -> str:
    frames = len(re.findall(r"\b0x[0-9a-f]+\b|\w+\+\d+$", output, re.M))
    return counts_all(output, count) or ("" if frames == 21 else f"finds {frames} of 21 frames")


EVENTS = [
    Event("count", "syscall", 115, f"global n probe {ENTER} {{ n <<< 1 }} probe end {{ println(@count(n)) }}",
          f"{BPF_ENTER} {{ @n = count(); }}", counts_all),
    Event("filtered", "syscall", 115,
          f"global n probe {ENTER} {{ if (pid() == 4000000) n <<< 1 }} probe end {{ println(@count(n)) }}",
          f"{BPF_ENTER} /pid == 4000000/ {{ @n = count(); }}", counts_none),
    Event("keyed", "syscall", 235,
          f"global n probe {ENTER} {{ n[execname(), $id] <<< 1 }} "
          'probe end { foreach ([name, id] in n- limit 3) printf("%s %d %d\\n", name, id, @count(n[name, id])) }',
          f"{BPF_ENTER} {{ @n[comm, args.id] = count(); }}", counts_all),
    Event("counter", "syscall", None,
          f"global n, calls probe {ENTER} {{ n++; calls[execname()]++ }} "
          'probe end { printf("%d %d\\n", n, calls["load"]) }',
          f"{BPF_ENTER} {{ @n = count(); @calls[comm] = count(); }}", counts_all),
    Event("latency", "syscall", 455,
          f"global start, spent probe {ENTER} {{ start[tid()] = gettimeofday_ns() }} "
          'probe kernel.trace("sys_exit") { t = start[tid()]; '
          "if (t) { spent <<< gettimeofday_ns() - t; delete start[tid()] } } probe end { print(@hist_log(spent)) }",
          f"{BPF_ENTER} {{ @start[tid] = nsecs; }} tracepoint:raw_syscalls:sys_exit "
          "{ $t = @start[tid]; if ($t) { @spent = hist(nsecs - $t); _ = delete(@start, tid); } }",
          fills_histogram, None),
    Event("kprobe", "syscall", 240,
          'global n probe kernel.function("__task_pid_nr_ns") { n[$type] <<< 1 } '
          'probe end { foreach (type in n) printf("%d %d\\n", type, @count(n[type])) }',
          "kprobe:__task_pid_nr_ns { @n[arg1] = count(); }", counts_all, "function=__task_pid_nr_ns"),
    Event("printf", "syscall", 1000,
          'probe syscall.getppid { printf("%s %d %d\\n", execname(), pid(), gettimeofday_ns()) }',
          f'{BPF_GETPPID} {{ printf("%s %d %llu\\n", comm, pid, nsecs); }}', prints_all),
    Event("uprobe", "call", 1680,
          'global total probe process("./load").function("probed") { total <<< $n } '
          "probe end { println(@count(total)) }",
          "uprobe:./load:probed { @total = count(); }", counts_all, "program=./load offset={offset}"),
    Event("ustack", "deep", 3000,
          "global n probe syscall.getppid { n[ubacktrace()] <<< 1 } "
          'probe end { foreach (stack in n- limit 1) printf("%d %s\\n", @count(n[stack]), stack) }',
          f"{BPF_GETPPID} {{ @n[dw_ustack] = count(); }}", finds_frames),
    Event("another system call", "syscall", 92,
          "global n probe syscall.reboot { n <<< 1 } probe end { println(@count(n)) }",
          "tracepoint:syscalls:sys_enter_reboot { @n = count(); }", counts_none),
]
