# SPDX-License-Identifier: GPL-2.0-or-later
"""Finds and runs Spile and its peers. If PEERS is set, only the peers that it names are measured."""

import contextlib
import fcntl
import functools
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

HERE = Path(__file__).resolve().parent
BIN = Path(os.environ["SPILE_BIN"]).resolve()

# Spile keeps its overload check, but no workload can reach this threshold.
HIGH_THRESHOLD = "-DSTP_OVERLOAD_THRESHOLD=2000000000"

# The benchmarks give Spile empty caches, and it must still find the kernel that was fetched.
FETCHED = Path(os.environ.setdefault(
    "SPILE_KERNELS", str(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "spile/guests"))))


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


@functools.cache
def find_peers() -> Path:
    """Returns the folder that holds the peers, and fetches them if they are not there yet."""
    return Path(subprocess.check_output([HERE.parent / "scripts/fetch-peers"], text=True).strip())


def find_bpftrace() -> str:
    return str(find_peers() / "usr/bin/bpftrace")


def describe_peers() -> str:
    """Returns the peers' versions, for the head of a table."""
    programs = {"SystemTap": "stap", "bpftrace": "bpftrace"}
    versions = (subprocess.check_output([find_peers() / "usr/bin" / programs[peer], "-V"], text=True) for peer in PEERS)
    return "".join(version.splitlines()[0] + "\n" for version in versions)


def as_if_installed() -> list[str]:
    """Returns a prefix for a command, under which the fetched kernel and its debug files seem to be installed.

    SystemTap looks for them nowhere else. The mounts are in a namespace of the command's own.
    """
    debug = FETCHED / "bookworm-debug/usr/lib"
    if Path(f"/usr/lib/debug/boot/vmlinux-{find_release()}").exists():
        return []
    if not debug.exists():
        sys.exit("SystemTap needs the kernel's debug files: run scripts/fetch-kernel --debug bookworm")
    links = find_peers() / "kernel"
    links.mkdir(exist_ok=True)
    if FETCHED in find_headers().parents and not (links / "modules").exists():
        (links / "modules").symlink_to(find_headers().parents[1])
    return ["unshare", "--map-root-user", "--mount", "sh", "-ec",
            f"mount -t overlay -o lowerdir={links}:{debug}:/usr/lib overlay /usr/lib; "
            f'mount --bind {debug}/debug/boot /boot; exec "$@"', "sh"]


def find_systemtap(cache: Path) -> Tool:
    data = find_peers() / "usr/share/systemtap"
    return Tool([*as_if_installed(), str(find_peers() / "usr/bin/stap"), "-r", find_release()],
                {"SYSTEMTAP_DIR": str(cache), "SYSTEMTAP_RUNTIME": str(data / "runtime"),
                 "SYSTEMTAP_TAPSET": str(data / "tapset")})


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
    [stapio] = find_peers().glob("usr/lib*/systemtap/stapio")
    staprun = find_peers() / "usr/bin/staprun"
    return Tracer(f"env SYSTEMTAP_STAPIO={stapio} SYSTEMTAP_STAPRUN={staprun} {staprun} -w {module}", module)
