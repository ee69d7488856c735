# SPDX-License-Identifier: GPL-2.0-or-later
"""Names the kernels that the tests run on. A kernel's name is the Debian suite that scripts/fetch-kernel takes it from.

Run as a program, this file fetches the kernels that the tests will use, and passes its arguments to fetch-kernel.
"""

import functools
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

FETCH = Path(__file__).resolve().parents[2] / "scripts/fetch-kernel"
FETCHED = Path(os.environ.get("SPILE_KERNELS") or
               Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "spile/guests"))

MAIN, OLDEST, NEWEST = "bookworm", "bullseye", "trixie-backports"
EVERY = [MAIN, OLDEST, NEWEST, "trixie", "trixie-rt", "sid"]

# make check-kernels sets KERNELS. Without it, only the main kernel runs every case.
CHOSEN = os.environ.get("KERNELS", "").replace("all", " ".join(EVERY)).split()
KERNELS = CHOSEN or [MAIN, OLDEST, NEWEST]
RUNS_EVERYTHING = CHOSEN or [MAIN]

# These get debug files, so that 6.12 and 7 are each tested both with DWARF and with BTF alone. DEBUG_FILES overrides.
USUAL_DEBUG_FILES = [OLDEST, "trixie-rt", "sid"] if CHOSEN else []
WITH_DWARF = {MAIN, *os.environ.get("DEBUG_FILES", " ".join(USUAL_DEBUG_FILES)).replace("all", " ".join(EVERY)).split()}

NEEDED = list(dict.fromkeys([MAIN, OLDEST, NEWEST, *KERNELS]))


def release_of(kernel):
    return (FETCHED / kernel / "release").read_text().strip()


def root_of(kernel):
    """Returns the folder that the kernel was unpacked into, or / if the kernel is installed on this machine."""
    return FETCHED / kernel if (FETCHED / kernel / "lib/modules").exists() else Path("/")


def headers_of(kernel):
    """Returns the kernel's build tree. A checking kernel has no suite, and is named by that path itself."""
    return Path(kernel) if kernel.startswith("/") else root_of(kernel) / "lib/modules" / release_of(kernel) / "build"


@functools.cache
def config_of(kernel):
    return (headers_of(kernel) / ".config").read_text()


def version_of(kernel):
    return tuple(map(int, re.search(r"# Linux/\S+ (\d+)\.(\d+)", config_of(kernel)).groups()))


def show_only_needed(folder):
    """Fills a folder for SPILE_KERNELS, so that what else has been fetched cannot change a result."""
    folder.mkdir(exist_ok=True)
    for name in NEEDED + [f"{kernel}-debug" for kernel in NEEDED if kernel in WITH_DWARF]:
        if (FETCHED / name).exists() and not (folder / name).exists():
            (folder / name).symlink_to(FETCHED / name)


def fetch(kernel):
    suite, is_realtime, _ = kernel.partition("-rt")
    options = ["--rt"] * bool(is_realtime) + ["--debug"] * (kernel in WITH_DWARF)
    return subprocess.run([FETCH, *options, *sys.argv[1:], suite], stdout=subprocess.DEVNULL).returncode


if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        sys.exit(any(list(pool.map(fetch, NEEDED))))
