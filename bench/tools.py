# SPDX-License-Identifier: GPL-2.0-or-later
"""Finds and runs Spile and its peers. A peer that is not installed is left out, as all are if PEERS is "none"."""

import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

SYSTEMTAP = Path("/usr/bin/stap")
SYSTEMTAP_RUNTIME = Path("/usr/share/systemtap/runtime")

# The benchmarks give Spile empty caches, and it must still find the kernel that was fetched.
FETCHED = Path(os.environ.setdefault(
    "SPILE_KERNELS", str(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "spile/guests"))))


@dataclass
class Tool:
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)

    def run(self, *arguments: str, cwd: Path | None = None, under: tuple[str, ...] = ()) -> str:
        result = subprocess.run([*under, *self.command, "-r", find_release(), *arguments], cwd=cwd, text=True,
                                capture_output=True, env={**os.environ, "MAKEFLAGS": "", **self.environment})
        if result.returncode:
            sys.exit(f"{self.command[0]} failed:\n{result.stderr}")
        return result.stdout

    def build(self, work: Path, name: str, script: str, *options: str) -> None:
        self.run("-p4", "-m", name, *options, "-e", script, cwd=work)


def find_headers() -> Path:
    """Returns the build tree of bookworm's 6.1, the newest kernel that Debian 12's SystemTap builds for."""
    trees = [*Path("/lib/modules").glob("6.1.*/build"), *FETCHED.glob("bookworm/lib/modules/*/build")]
    if not trees:
        sys.exit("this needs a 6.1 kernel: run scripts/fetch-kernel --debug bookworm")
    return trees[0]


def find_release() -> str:
    return find_headers().parent.name


def is_wanted(peer: str, is_installed: bool) -> bool:
    if not is_installed:
        print(f"The package {peer} is not installed, so it is left out.", file=sys.stderr)
    return is_installed and os.environ.get("PEERS") != "none"


def find_spile() -> Tool:
    return Tool([str(Path(os.environ["SPILE_BIN"], "spile"))])


def find_bpftrace() -> str | None:
    return shutil.which("bpftrace") if is_wanted("bpftrace", bool(shutil.which("bpftrace"))) else None


def find_systemtap(work: Path) -> Tool | None:
    if not is_wanted("systemtap", SYSTEMTAP_RUNTIME.is_dir() or "SYSTEMTAP_COMMAND" in os.environ):
        return None
    if command := os.environ.get("SYSTEMTAP_COMMAND"):
        return Tool(shlex.split(command), {"XDG_CACHE_HOME": str(work)})
    # Stable 6.1 kernels renamed a function that SystemTap 4.8 calls, so it gets a copy with the new name.
    runtime = shutil.copytree(SYSTEMTAP_RUNTIME, work / "runtime")
    subprocess.run(["sed", "-i", r"s/\btask_work_cancel\b/task_work_cancel_func/g", runtime / "stp_task_work.c"],
                   check=True)
    return Tool([str(SYSTEMTAP), "-R", str(runtime)], {"SYSTEMTAP_DIR": str(work / "systemtap")})
