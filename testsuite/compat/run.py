# SPDX-License-Identifier: GPL-2.0-or-later
"""Builds each of SystemTap's examples with Spile, and runs it in a guest under a load.

SystemTap is asked only about those that Spile does not build. The check fails for an example that only SystemTap
builds or that fails to run, unless exceptions.txt gives the reason, and for an exception that is no longer needed.
"""

import argparse
import collections
import enum
import hashlib
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from example import Example, find_examples
from systemtap import find_peers, find_release, stap_command

HERE = Path(__file__).resolve().parent
FETCH_KERNEL = HERE.parents[1] / "scripts/fetch-kernel"
BIN = Path(os.environ["SPILE_BIN"]).resolve()
SUITES = ["bookworm", "trixie-backports"]

# This script shows whether SystemTap works for a kernel at all. It needs the kernel's DWARF.
CONTROL = 'probe kernel.function("vfs_read") { println($count) }'

GUEST_SETUP = """PATH=$PATH:/usr/sbin
modprobe scsi_debug dev_size_mb=16
busybox httpd -p 8080 -h /etc
"""
SECONDS_TO_BOOT = 120
SECONDS_TO_ARM = 120


class Outcome(enum.Enum):
    RUNS = "build and run"
    BUILDS = "build, and were not run"
    NEITHER = "are built by neither"
    EXCUSED = "fail for a reason on record"
    FAILS = "FAIL"


@dataclass(frozen=True)
class Excuse:
    """A row of exceptions.txt."""
    message: str
    reason: str


def read_excuses(suite: str) -> dict[str, Excuse]:
    lines = (HERE / "exceptions.txt").read_text().splitlines()
    rows = (line.split(" | ") for line in lines if not line.startswith("#"))
    return {name: Excuse(message, reason) for name, suites, message, reason in rows
            if {suite, "any"} & set(suites.split())}


def first_error(text: str) -> str:
    lines = text.splitlines()
    return next((line for line in lines if "error" in line.lower()), "".join(lines[-1:]))


def error_of(command: list[str], folder: Path) -> str | None:
    """Runs a translator, and returns its first error if it fails."""
    result = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                            stderr=subprocess.PIPE, text=True, errors="replace")
    return (first_error(result.stderr) or f"status {result.returncode}") if result.returncode else None


@dataclass
class Check:
    """The check of one kernel. Its folder keeps each example's module, output and exit status."""
    suite: str
    folder: Path
    options: argparse.Namespace
    systemtap_passes: list[str] = field(default_factory=list)

    def file(self, example: Example, suffix: str) -> Path:
        return self.folder / f"{example.module}.{suffix}"

    def status(self, example: Example) -> int | None:
        file = self.file(example, "status")
        return int(file.read_text()) if file.exists() else None

    def build(self, example: Example) -> str | None:
        if self.options.resume and self.file(example, "ko").exists() and not self.status(example):
            return None
        for suffix in ("ko", "status"):
            self.file(example, suffix).unlink(missing_ok=True)
        return error_of([str(BIN / "spile"), "-r", find_release(self.suite), "-p4", "-m", example.module,
                         *example.build_arguments], self.folder)

    def ask_systemtap(self, arguments: list[str]) -> str | None:
        """Returns SystemTap's error. It takes up to a minute to build a module, so its answer is kept for --resume."""
        inputs = repr([find_release(self.suite), arguments]).encode()
        kept = find_peers() / "answers" / hashlib.sha256(inputs).hexdigest()
        if not (self.options.resume and kept.exists()):
            with tempfile.TemporaryDirectory() as scratch:
                error = error_of([*stap_command(self.suite), *arguments], Path(scratch))
            kept.parent.mkdir(exist_ok=True)
            kept.write_text(error or "")
        return kept.read_text() or None

    def find_working_passes(self) -> list[str]:
        """Returns the passes in which SystemTap's errors count. A pass that fails every script excuses nothing."""
        if error := self.ask_systemtap(["-p2", "-e", CONTROL]):
            sys.exit(f"SystemTap resolves nothing for {self.suite}, so it cannot be asked: {error}")
        if error := self.ask_systemtap(["-p4", "-e", CONTROL]):
            print(f"SystemTap compiles nothing for {self.suite}, so Spile must build all that it resolves: {error}")
            return ["-p2"]
        return ["-p2", "-p4"]

    def guest_step(self, example: Example) -> str:
        seconds = self.options.seconds
        load = example.command or shlex.join(["sh", str(HERE / "load.sh"), str(seconds)])
        run = ["timeout", "-k5", str(SECONDS_TO_ARM + seconds), "spile-run", "-c", load, *example.run_options]
        return (f"{shlex.join(run)} {example.module}.ko >{example.module}.out 2>{example.module}.err; "
                f"echo $? >{example.module}.status\n")

    def run(self, examples: list[Example]) -> None:
        """Gives each example a status. One that takes its guest down fails, and the rest get a new guest."""
        while waiting := [example for example in examples if self.status(example) is None]:
            (self.folder / "steps.sh").write_text(GUEST_SETUP + "".join(map(self.guest_step, waiting)))
            limit = SECONDS_TO_BOOT + SECONDS_TO_ARM + round((self.options.seconds + 15) * len(waiting))
            error = error_of([str(BIN / "spile"), f"--vm={find_release(self.suite)}", f"--vm-timeout={limit}",
                              "-e", "probe never {}", "--exec", "sh", "steps.sh"], self.folder)
            if last := next((example for example in waiting if self.status(example) is None), None):
                self.file(last, "err").write_text(f"error: the guest ended: {error}")
                self.file(last, "status").write_text("1")

    def judge(self, example: Example, build_error: str | None, excuse: Excuse | None) -> tuple[Outcome, str]:
        if build_error:
            for last_pass in self.systemtap_passes:
                if theirs := self.ask_systemtap([last_pass, *example.build_arguments]):
                    return Outcome.NEITHER, f"{build_error}\n    SystemTap: {theirs}"
            error = f"only SystemTap builds it: {build_error}"
        elif self.status(example) is None:
            return Outcome.BUILDS, ""
        elif self.status(example):
            messages = self.file(example, "err").read_text(errors="replace")
            error = f"its run ends with status {self.status(example)}: {first_error(messages)}"
        elif excuse:
            return Outcome.FAILS, "it runs, so take it out of exceptions.txt"
        else:
            return Outcome.RUNS, ""
        if excuse and excuse.message in error:
            return Outcome.EXCUSED, f"{error}\n    {excuse.reason}"
        return Outcome.FAILS, error

    def passes(self, examples: list[Example]) -> bool:
        subprocess.run([FETCH_KERNEL, "--debug", self.suite], stdout=subprocess.DEVNULL, check=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        excuses = read_excuses(self.suite)
        with ThreadPoolExecutor(self.options.jobs) as pool:
            errors = list(pool.map(self.build, examples))
            if any(errors):
                self.systemtap_passes = self.find_working_passes()
            if not self.options.build_only:
                self.run([example for example, error in zip(examples, errors) if not error])
            counts = collections.Counter[Outcome]()
            verdicts = pool.map(self.judge, examples, errors, [excuses.get(example.name) for example in examples])
            for example, (outcome, detail) in zip(examples, verdicts):
                counts[outcome] += 1
                if detail and (outcome != Outcome.NEITHER or self.options.verbose):
                    print(f"{outcome.name} {example.name}: {detail}", flush=True)
        print(f"{find_release(self.suite)}: of {len(examples)} examples,",
              ", ".join(f"{counts[outcome]} {outcome.value}" for outcome in Outcome if counts[outcome]), flush=True)
        return not counts[Outcome.FAILS]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the modules and their results are kept")
    parser.add_argument("names", nargs="*", help="choose the examples whose path contains one of these")
    parser.add_argument("--kernel", action="append", help=f"a suite with debug files (default: {' '.join(SUITES)})")
    parser.add_argument("--resume", action="store_true",
                        help="keep the modules that did not fail, their runs, and SystemTap's answers")
    parser.add_argument("--build-only", action="store_true", help="start no guest")
    parser.add_argument("--seconds", type=float, default=1.2, help="the least length of a run (default: %(default)s)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many builds go on at once")
    parser.add_argument("--verbose", action="store_true", help="also show the errors where neither builds an example")
    return parser.parse_intermixed_args()


def main() -> int:
    options = parse_options()
    examples = [example for example in find_examples(find_peers() / "usr/share/systemtap/examples")
                if any(name in example.name for name in options.names or [""])]
    if not examples:
        sys.exit("no example has such a name")
    # Some examples probe the program `stap`, by which they mean SystemTap's.
    programs = options.folder.resolve() / "bin"
    programs.mkdir(parents=True, exist_ok=True)
    (programs / "stap").unlink(missing_ok=True)
    (programs / "stap").symlink_to(find_peers() / "usr/bin/stap")
    os.environ["PATH"] = f"{programs}:{BIN}:{os.environ['PATH']}"
    results = [Check(suite, options.folder / suite, options).passes(examples) for suite in options.kernel or SUITES]
    return not all(results)


if __name__ == "__main__":
    sys.exit(main())
