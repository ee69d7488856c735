# SPDX-License-Identifier: GPL-2.0-or-later
"""Gives a test of pass 4 its own tools, cache or copy of Spile."""

import os
import shutil
import time
from pathlib import Path

from harness.support import BIN, TOP


def path_with(name, program):
    """Returns an environment with a PATH on which `name` is the given shell script."""
    Path("tools").mkdir(exist_ok=True)
    Path("tools", name).write_text(f"#!/bin/sh\n{program}\n")
    Path("tools", name).chmod(0o755)
    return {"PATH": f"{Path('tools').resolve()}:{os.environ['PATH']}"}


def own_cache(kinds=("*",)):
    """Returns an environment with a copy of the shared cache, which a test may damage while others use the original.

    Of all kinds of entry, modules and the large precompiled headers are left out. They are copied if they are named.
    """
    shared = Path(os.environ["XDG_CACHE_HOME"], "spile")
    for seal in (seal for kind in kinds for seal in shared.glob(f"{kind}/*.seal")):
        if seal.parent.name in kinds or seal.parent.name not in ("modules", "precompiled"):
            folder = Path("own/spile", seal.parent.name)
            folder.mkdir(parents=True, exist_ok=True)
            for path in seal, seal.with_suffix(""):
                shutil.copy(path, folder)
    Path("own/spile").chmod(0o700)
    return {"XDG_CACHE_HOME": str(Path("own").resolve())}


def copy_of_spile(top):
    """Installs the Spile under test in that folder, with a runtime that may be edited. Returns its command."""
    (top / "bin").mkdir(parents=True)
    for name in "spile", "spile-run":
        shutil.copy(BIN / name, top / "bin")
    for name in "runtime", "tapset":
        shutil.copytree(TOP / name, top / "share/spile" / name)
    return top / "bin/spile"


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
