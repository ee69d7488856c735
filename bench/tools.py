# SPDX-License-Identifier: GPL-2.0-or-later
"""Finds and runs Spile and its peers. If PEERS is set, only the peers that it names are measured."""

import contextlib
import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from events import Event

sys.path.append(str(Path(__file__).resolve().parents[1] / "testsuite/compat"))
import systemtap  # noqa: E402
from systemtap import find_peers  # noqa: E402

HERE = Path(__file__).resolve().parent
SUITE = "bookworm"
BIN = Path(os.environ["SPILE_BIN"]).resolve()

# Spile keeps its overload check, but no workload can reach this threshold.
HIGH_THRESHOLD = "-DSTP_OVERLOAD_THRESHOLD=2000000000"

# The benchmarks give Spile empty caches, and it must still find the kernel that was fetched.
FETCHED = Path(os.environ.setdefault("SPILE_KERNELS", str(systemtap.FETCHED)))


def is_wanted(peer: str) -> bool:
    return peer.lower() in os.environ.get("PEERS", peer).lower()


PEERS = [peer for peer in ("SystemTap", "bpftrace") if is_wanted(peer)]


@dataclass
class Tool:
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)

    def run(self, *arguments: str, cwd: Path | None = None, under: tuple[str, ...] = ()) -> str:
        result = subprocess.run([*under, *self.command, *arguments], cwd=cwd, text=True, capture_output=True,
                                env={**os.environ, "MAKEFLAGS": "", **self.environment})
        if result.returncode:
            sys.exit(f"{shlex.join(result.args)} failed:\n{result.stderr}")
        return result.stdout

    def build(self, work: Path, name: str, *arguments: str) -> None:
        self.run("-p4", "-m", name, *arguments, cwd=work)


def find_headers() -> Path:
    """Returns the build tree of bookworm's 6.1, on which all three tracers are measured."""
    trees = [*Path("/lib/modules").glob("6.1.*/build"), *FETCHED.glob("bookworm/lib/modules/*/build")]
    if not trees:
        sys.exit("this needs a 6.1 kernel: run scripts/fetch-kernel --debug bookworm")
    return trees[0]


def find_release() -> str:
    return find_headers().parent.name


def find_spile() -> Tool:
    return Tool([str(BIN / "spile"), "-r", find_release()])


def find_bpftrace() -> str:
    return str(find_peers() / "usr/bin/bpftrace")


def find_bpftrace_tool(name: str) -> Path:
    return find_peers() / f"usr/sbin/{name}.bt"


def describe_peers() -> str:
    """Returns the peers' versions, for the head of a table."""
    programs = {"SystemTap": "stap", "bpftrace": "bpftrace"}
    versions = (subprocess.check_output([find_peers() / "usr/bin" / programs[peer], "-V"], text=True) for peer in PEERS)
    return "".join(version.splitlines()[0] + "\n" for version in versions)


def find_systemtap(cache: Path) -> Tool:
    return Tool(systemtap.stap_command(SUITE, cache))


@contextlib.contextmanager
def work_folder() -> Iterator[Path]:
    """Gives an empty folder. SystemTap's modules hold the workload's path, so with it the path is always the same."""
    if "SystemTap" not in PEERS:
        with tempfile.TemporaryDirectory() as name:
            yield Path(name)
        return
    work = find_peers() / "work"
    with open(find_peers() / "work.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        yield work


def build_with_systemtap(work: Path, event: Event) -> Path:
    """Returns the event's module. One takes SystemTap up to a minute, so it is kept under a hash of all its inputs."""
    # An emulated CPU can stall while it holds a lock, so the other must wait for longer than usual.
    arguments = ["-DSTP_NO_OVERLOAD", "-DMAXTRYLOCK=1000000", "-e", event.script,
                 *(["-d", "./load", "--ldd"] if event.load == "deep" else [])]
    inputs = hashlib.sha256(repr([find_release(), arguments]).encode())
    if "./load" in " ".join(arguments):
        for path in (work / "load", *Path("/lib/x86_64-linux-gnu").glob("libc.so.6")):
            inputs.update(path.read_bytes())
    module = find_peers() / "modules" / f"stap_{inputs.hexdigest()[:16]}.ko"
    if not module.exists():
        find_systemtap(find_peers() / "cache").build(work, module.stem, *arguments)
        module.parent.mkdir(exist_ok=True)
        (work / module.name).rename(module)
    return module


@dataclass
class Tracer:
    """A script that is ready to run in a guest."""
    command: str  # a line of shell, which still lacks -o and -c
    module: Path | None  # None for bpftrace


def prepare_spile(work: Path, name: str, *arguments: str) -> Tracer:
    find_spile().build(work, name, HIGH_THRESHOLD, *arguments)
    return Tracer(f"spile-run {name}.ko", work / f"{name}.ko")


def prepare_peer(work: Path, peer: str, event: Event) -> Tracer:
    if peer == "bpftrace":
        return Tracer(f"{find_bpftrace()} -q -e {shlex.quote(event.bpftrace)}", None)
    module = build_with_systemtap(work, event)
    return Tracer(shlex.join([*systemtap.staprun_command(), "-w", str(module)]), module)
