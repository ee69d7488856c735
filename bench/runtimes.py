# SPDX-License-Identifier: GPL-2.0-or-later
"""Counts the samples that are whole and named in real programs, for `cpu` and for `perf record -g` at the same time.

Both are judged alike. A stack is whole if it reaches a function in which a thread or a goroutine starts. It is named
if no frame from there on is unknown. A function with no symbol is known by its start, so the stacks with a symbol in
every frame are counted too. Arguments choose some of the programs, and NODE names another Node.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tools import BIN, HERE

GUEST_SECONDS = 1500
SAMPLED_SECONDS = 5
RATE = 199
OUTERMOST = re.compile(r"__libc_start_(call_)?main.*|start_thread|runtime\.(goexit|mstart|mcall|morestack|rt0_go).*")
UNKNOWN = re.compile(r"\[.*\]")
NO_SYMBOL = re.compile(r"\[.*\]|\S+\+0x[0-9a-f]+")
Samples = list[tuple[list[str], int]]


@dataclass
class Program:
    start: str  # shell that leaves the program as the last job in the background, and returns once it is at work
    known: str  # a pattern for frames that its work must pass through
    least_named: int = 0  # a target, in percent


def once_warm(command: str) -> str:
    return f"{command} >/dev/shm/warm & until [ -s /dev/shm/warm ]; do sleep 0.2; done; rm /dev/shm/warm"


PROGRAMS = {
    "java": Program(once_warm("java -XX:+PreserveFramePointer Orders"), r";int Orders\.price\(int\)", 95),
    "node": Program(once_warm(f"{os.environ.get('NODE', 'node')} --perf-basic-prof orders.js"), r"price ", 95),
    "gofmt": Program("gofmt -l go go go go >/dev/null & sleep 2", r";go/parser\.", 95),
    "hugo": Program("hugo --quiet -s site --renderToMemory & sleep 12", r";github\.com/gohugoio/hugo/", 95),
    "python": Program(once_warm("/usr/bin/python3 -uSc 'import json, re\ndef tally(): return sorted(json.loads("
                                "json.dumps([str(i) for i in range(99)])), key=lambda s: re.sub(\"1\", \"2\", s))\n"
                                "print()\nwhile True: tally()'"), r";tally \("),
    "postgres": Program(
        "cp -r data /dev/shm; chown -R nobody /dev/shm/data; chmod 700 /dev/shm/data\n"
        "setpriv --reuid=nobody --regid=nogroup --clear-groups $POSTGRES/postgres --single -D /dev/shm/data -c jit=off "
        "postgres <query.sql >/dev/null 2>&1 & sleep 4", r";standard_ExecutorRun;"),
    "redis": Program("(sleep 2; exec redis-benchmark -s /dev/shm/redis -q -l -t set,lrange_100 >/dev/null 2>&1) &\n"
                     "redis-server --port 0 --unixsocket /dev/shm/redis --save '' >/dev/null & sleep 4", r";aeMain;"),
}


def prepare(work: Path, names: list[str]) -> None:
    for source in (HERE / "runtimes").iterdir():
        shutil.copy(source, work)
    subprocess.run([BIN / "spile", "-r", "6.1", "-p4", "-m", "cpu", "--example", "cpu"], cwd=work, check=True,
                   stdout=subprocess.DEVNULL)
    if "java" in names:
        subprocess.run(["javac", "Orders.java"], cwd=work, check=True)
    if "gofmt" in names:
        shutil.copytree(Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip(), "src/cmd/compile"),
                        work / "go", ignore=shutil.ignore_patterns("testdata"))
    if "hugo" in names:
        for folder in "content", "layouts/_default":
            (work / "site" / folder).mkdir(parents=True)
        (work / "site/config.toml").write_text("title = 'pages'\n")
        (work / "site/layouts/_default/single.html").write_text("{{ .Content }} {{ .WordCount }}")
        for number in range(400):
            (work / f"site/content/{number}.md").write_text("# Title\n\nSome *words*.\n\n```c\nint x;\n```\n" * 200)
    if "postgres" in names:
        (work / "data").mkdir()
        work.chmod(0o755)
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(work / "data", user)
        subprocess.run([postgres_folder() / "initdb", "-N", "--wal-segsize=1", "data"], cwd=work, user=user, check=True,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        (work / "query.sql").write_text(
            "select count(distinct md5(i::text)), sum(i::numeric / 7) from generate_series(1, 20000) i;\n" * 5000)


def postgres_folder() -> Path:
    return max(Path("/usr/lib/postgresql").glob("*/bin"), default=Path())


def step(name: str) -> str:
    """perf names Java's code from the map that Spile has had the JVM write."""
    return (f"{PROGRAMS[name].start}\n"
            f"spile-run -w cpu.ko hz={RATE} -o /dev/null --report {name}.folded -x $! --exec "
            f"perf record -q -N --no-bpf-event -e cpu-clock -F {RATE} -g -p $! -o /dev/shm/perf -- "
            f"sleep {SAMPLED_SECONDS}\n"
            f"kill $!; pkill redis-benchmark; wait\n"
            f"perf script -f -i /dev/shm/perf --no-inline -F comm,ip,sym >{name}.perf 2>/dev/null\n")


def read_folded(path: Path) -> Samples:
    rows = (line.rpartition(" ") for line in path.read_text().splitlines())
    return [(stack.split(";")[1:], int(weight)) for stack, _, weight in rows]


def read_perf(path: Path) -> Samples:
    return [(re.findall(r"^\s+[0-9a-f]+ (.*)", sample, re.M)[::-1], 1)
            for sample in path.read_text(errors="replace").split("\n\n") if sample.strip()]


def shares(samples: Samples) -> list[float]:
    """Gives the percentages that are whole, that are also named, and that also have a symbol in every frame."""
    total, whole, named, with_symbols = sum(weight for _, weight in samples), 0, 0, 0
    for frames, weight in samples:
        starts = [place for place, frame in enumerate(frames) if OUTERMOST.fullmatch(frame)]
        if starts and frames[0] != "[cut short]":
            whole += weight
            named += 0 if any(map(UNKNOWN.fullmatch, frames[starts[0]:])) else weight
            with_symbols += 0 if any(map(NO_SYMBOL.fullmatch, frames[starts[0]:])) else weight
    return [100 * count / (total or 1) for count in (whole, named, with_symbols)]


def report(name: str, work: Path) -> bool:
    samples, perfs = read_folded(work / f"{name}.folded"), read_perf(work / f"{name}.perf")
    total, own = sum(weight for _, weight in samples), shares(samples)
    known = sum(weight for frames, weight in samples if re.search(PROGRAMS[name].known, f";{';'.join(frames)};"))
    print(f"| {name} | {total:,} |", *(f"{share:.1f}% |" for share in own), f"{len(perfs):,} |",
          *(f"{share:.1f}% |" for share in shares(perfs)[:2]))
    return own[0] >= 95 and own[1] >= PROGRAMS[name].least_named and known > total / 10 > 10


def main() -> None:
    names = sys.argv[1:] or list(PROGRAMS)
    if unknown := set(names) - set(PROGRAMS):
        sys.exit(f"'{unknown.pop()}' is not one of: {' '.join(PROGRAMS)}")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        prepare(work, names)
        (work / "steps.sh").write_text(f"POSTGRES={postgres_folder()}\n" + "".join(map(step, names)))
        subprocess.run([BIN / "spile", "--vm=6.1", f"--vm-timeout={GUEST_SECONDS}", "-e", "probe never {}", "--exec",
                        "sh", "steps.sh"], cwd=work, env={**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"},
                       stdin=subprocess.DEVNULL, check=True)
        print("| Program | Samples | Whole | And named | And all by symbols | perf's samples | Whole | And named |")
        print("|---" + "|--:" * 7 + "|")
        missed = [name for name in names if not report(name, work)]
    sys.exit(f"these missed their targets, or their known work: {' '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
