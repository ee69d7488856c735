# SPDX-License-Identifier: GPL-2.0-or-later
"""The soak's part "returns": return probes on real programs. soak_returns_in_guest.py runs what this builds."""

from pathlib import Path

from guests import HERE

from harness.support import FIXTURES, succeed

IN_GUEST = HERE / "soak_returns_in_guest.py"
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
# This script prints the number of returns, and then each function whose entries and returns differ in number.
BALANCE = """global balance[20000], returns
    function enter() { balance[ppfunc()]++; return 1 }
    probe begin { println("ready") }
    probe %s { returns += @entry(enter()); balance[ppfunc()]-- }
    probe end { println(returns); foreach (name+ in balance) if (balance[name]) println(name) }"""
PROBED = {
    "libc": [(LIBRARIES / "libc.so.6", 'function("*")')],
    "bash": [("/bin/bash", 'function("*")'), ("/bin/bash", 'plt("*")')],
    "python": [("/usr/bin/python3", 'function("*")')],
    "unwinder": [("./unwinding", 'function("*")'), ("./unwinding", 'plt("*")'),
                 (LIBRARIES / "libstdc++.so.6", 'function("*")'), (LIBRARIES / "libgcc_s.so.1", 'function("*")')],
    "goroutines": [("./goroutines", 'function("*")')],
    "gofmt": [("./gofmt", 'function("go/*")')],
    "coroutines": [("./returns", 'function("*")'), ("./returns", 'plt("*")')],
}


def prepare(kernel: str, folder: Path) -> None:
    """Builds the programs and the modules in the folder that the guest will run in."""
    succeed("cc", "-O2", "-g", "-pthread", FIXTURES / "returns.c", "-o", folder / "returns")
    succeed("g++", "-O2", "-g", "-pthread", FIXTURES / "unwinding.cc", "-o", folder / "unwinding")
    succeed("go", "build", "-o", folder / "goroutines", FIXTURES / "goroutines.go")
    succeed("go", "build", "-o", folder / "gofmt", "cmd/gofmt")
    (folder / "source.go").write_text((FIXTURES / "goroutines.go").read_text())
    for name, places in PROBED.items():
        points = ", ".join(f'process("{file}").{tail}.return' for file, tail in places)
        succeed("spile", "-r", kernel, "-p4", "-DSTP_NO_OVERLOAD", "-m", f"returns_{name}", "-e", BALANCE % points,
                cwd=folder)
