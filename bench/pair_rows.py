# SPDX-License-Identifier: GPL-2.0-or-later
"""Lists what is measured on two CPUs: each script, the workload of pair.c that drives it, and a check of its output."""

import argparse
import re
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from events import EVENTS, Check, Event
from tools import HERE, PEERS, Tracer, prepare_peer, prepare_spile

PYTHON = f"/usr/bin/python3 -SE {HERE / 'pair_python.py'}"
# These follow only the one process that the peer started, and the workload has two.
FOR_ONE_PROCESS = {("bpftrace", "uprobe"), ("bpftrace", "ustack")}


@dataclass(frozen=True)
class Load:
    program: str  # with its KIND
    counted: int  # the events on each CPU when cache lines are counted
    timed: int  # the events on each CPU in each timed round

    def command(self, rounds: int, sleep_ms: int) -> str:
        return f"{self.program} {self.timed if rounds else self.counted} {rounds} {sleep_ms}"

    def total(self, rounds: int) -> int:
        """Returns the events of a whole run. A round has them on one CPU, and then on both."""
        return 3 * rounds * self.timed if rounds else 2 * self.counted


LOADS = {
    "syscall": Load("./load syscall", 4000, 20000),
    "call": Load("./load call", 1000, 2000),
    "deep": Load("./load deep", 1000, 2000),
    "switch": Load("./load switch", 400, 400),
    "malloc": Load("./load malloc", 400, 400),
    "read": Load("./load read", 1000, 5000),
    "page": Load("./load page", 400, 1000),
    "open": Load("./load open", 400, 400),
    "signal": Load("./load signal", 400, 400),
    "exec": Load("./load exec", 20, 20),
    "spin": Load("./load spin", 100, 20),
    "python": Load(f"{PYTHON} spin", 100, 20),
    "gil": Load(f"{PYTHON} gil", 100, 20),
}


@dataclass
class Row:
    name: str
    load: str
    check: Check
    script: list[str]  # the arguments that give spile the script
    options: str = ""  # for spile-run
    sleep_ms: int = 0  # how long the workload's last call takes
    prints: bool = False  # at each event, which takes a number in the one order of all output
    show: str = ""  # a command that prints the results, for a script that only records them
    event: Event | None = field(default=None, repr=False)  # for a benchmark, which the peers run too


def adds_up(pattern: str, share: float = 1) -> Check:
    """Checks that the numbers which the pattern finds come to at least a share of the events."""
    def check(output: str, count: int) -> str:
        found = sum(map(float, re.findall(pattern, output, re.M)))
        return "" if found >= share * count else f"counts {found:.0f} of {count}"

    return check


def lists_all(pattern: str) -> Check:
    def check(output: str, count: int) -> str:
        found = len(re.findall(pattern, output, re.M))
        return "" if found >= count else f"lists {found} of {count}"

    return check


def shows(pattern: str, times: int = 2) -> Check:
    """Checks a script that counts no events. By default it must tell of both processes."""
    return lambda output, _: lists_all(pattern)(output, times)


def example(name: str, load: str, check: Check, *arguments: str, options: str = "", sleep_ms: int = 0,
            prints: bool = False) -> Row:
    return Row(name, load, check, ["--example", name, *arguments], options, sleep_ms, prints)


CAPTURE = "/dev/shm/record.spile"
SLOW_CALL = r"^load:sys_clock_nanosleep \d+"

ROWS = [
    *(Row(event.name, event.load, event.check, ["-e", event.script], prints=event.name == "printf", event=event)
      for event in EVENTS if event.name != "another system call"),
    example("call-rate", "syscall", adds_up(r"^(\d+) calls/s"), sleep_ms=1100),
    example("execs", "exec", lists_all("/bin/true"), prints=True),
    example("failures", "syscall", shows("close = -9", times=1)),
    example("opens", "open", lists_all("/dev/zero"), prints=True),
    example("signals", "signal", lists_all("sends SIGWINCH"), prints=True),
    example("exec-log", "exec", lists_all("/bin/true"), prints=True),
    example("guru-stacks", "syscall", shows(SLOW_CALL), "-g", sleep_ms=150),
    example("open-log", "open", lists_all("/dev/zero"), prints=True),
    example("profile", "syscall", adds_up(r"sys_getppid,(\d+),")),
    example("slow-stacks", "syscall", shows(SLOW_CALL), sleep_ms=150),
    example("sys-prof", "syscall", adds_up(r"^sys_getppid calls: (\d+)")),
    example("alloc", "malloc", adds_up(r"(\d+) bytes, in load\n +allocate ", 100)),
    example("cpu", "spin", adds_up(r"^cpu: (\d+) samples", 0.75), options="hz=250"),
    example("offcpu", "switch", shows("pipe_read", times=1)),
    example("stalls", "syscall", shows(r"load\(\d+\): clock_nanosleep"), sleep_ms=50),
    Row("record", "syscall", adds_up(r"^ *(\d+) .* load +getppid$"), ["--example", "record"], f"--record {CAPTURE}",
        prints=True, show=f"spile-report {CAPTURE} syscallstats"),
    example("pydump", "python", shows("descend", times=19), options="after_ms=1000000 --stop-on=mark:done"),
    example("pygil", "gil", shows("compete", times=1)),
    example("pytop", "python", adds_up(r"([\d.]+)s +[\d.]+s  descend ", 0.75 / 250), options="hz=250"),
    example("cputop", "switch", shows(r" load$", times=4)),
    example("iolatency", "read", adds_up(r"^ *read +(\d+)")),
    example("iousage", "read", adds_up(r"^ *(\d+) .*/dev/zero$")),
    example("irqstats", "spin", adds_up(r"^ *local timer +(\d+)", 0.5)),
    example("memtop", "page", adds_up(r"^ *(\d+) .* load$", 4)),
    example("periods", "syscall", adds_up(r"^ *period +(\d+)"), "syscall.getppid", "syscall.getppid.return"),
    example("schedlatency", "switch", adds_up(r"^ *after \w+ +(\d+)")),
    example("syscallstats", "syscall", adds_up(r"^ *(\d+) .* load +getppid$")),
    example("fileslower", "read", adds_up(r"^ *read +(\d+)"), options="all=1"),
    example("filetop", "read", adds_up(r"^ *(\d+) .*/dev/zero$"), options="all=1 interval=0"),
    example("funccount", "syscall", adds_up(r"^ *(\d+) +\w*sys_getppid$"), "sys_getppid"),
    example("funclatency", "syscall", adds_up(r"^ *\w*sys_getppid +(\d+) "), "sys_getppid"),
    example("strace", "syscall", lists_all(r" getppid\("), prints=True),
]


def make_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help='a benchmark, a bundled script or a script\'s file; "benchmarks" or "examples" for all')
    parser.add_argument("--load", choices=LOADS, help="another workload than the usual one; syscall for a file")
    parser.add_argument("-G", dest="settings", metavar="NAME=VALUE", action="append", default=[], help="set a global")
    return parser


def choose_rows(arguments: argparse.Namespace) -> list[Row]:
    groups = {row.name: [row] for row in ROWS} | {
        "benchmarks": [row for row in ROWS if row.event], "examples": [row for row in ROWS if not row.event]}
    rows = []
    for name in arguments.names or ["benchmarks", "examples"]:
        if name not in groups and not Path(name).is_file():
            raise SystemExit(f"'{name}' is no file, and is not one of: {' '.join(groups)}")
        rows += groups.get(name) or [Row(name, "syscall", lambda *_: "", [str(Path(name).resolve())])]
    for row in rows:
        row.options += " " + shlex.join(arguments.settings)
        if arguments.load and arguments.load != row.load:
            row.load, row.check = arguments.load, lambda *_: ""
    return rows


def build_pair(work: Path) -> None:
    """Builds pair.c, under the name that the benchmarks' scripts expect, and as a library for pair_python.py."""
    # Threading jumps would copy the call that runs each stretch, and the stretches' stacks would then differ.
    flags = ["-O2", "-g", "-fomit-frame-pointer", "-fno-thread-jumps", "-D_GNU_SOURCE"]
    for output in (["-o", "load"], ["-shared", "-fPIC", "-o", "pair.so"]):
        subprocess.run(["cc", *flags, HERE / "pair.c", *output], cwd=work, check=True)


def prepare_tracers(work: Path, rows: list[Row]) -> list[tuple[Row, str, Tracer]]:
    """Builds each row's script for Spile, and a benchmark's for the peers too. The tracers' processes stay on CPU 0."""
    runs = []
    for number, row in enumerate(rows):
        tracers = {"Spile": prepare_spile(work, f"row{number}", *row.script)}
        tracers["Spile"].command += f" {row.options}"
        tracers |= {peer: prepare_peer(work, peer, row.event) for peer in PEERS
                    if row.event and (peer, row.name) not in FOR_ONE_PROCESS}
        runs += [(row, tool, Tracer(f"taskset -c 0 {each.command}", each.module)) for tool, each in tracers.items()]
    return runs


def fault_in(row: Row, step_output: str, output: str, rounds: int) -> str:
    """Returns what shows that the tracer did not see the workload's events, or ""."""
    if "pair: done" not in step_output:
        return "stops the workload"
    if re.search(r"^ERROR", step_output, re.M):
        return "fails"
    return row.check(output, LOADS[row.load].total(rounds))
