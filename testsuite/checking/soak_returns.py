"""The soak's part "returns": return probes on real programs. soak_returns_in_guest.py runs what this builds.

soak_returns.py alone runs it on KERNEL."""

import os
import sys
import tempfile
from pathlib import Path

from guests import HERE, boot, checking_kernel, reports_in

from kernels import MAIN
from support import FIXTURES, succeed

IN_GUEST = HERE / "soak_returns_in_guest.py"
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
# It prints the number of returns, and then each function that was entered more or less often than it returned.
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


def main() -> None:
    kernel = os.environ.get("KERNEL", MAIN)
    kernel = checking_kernel(kernel) if kernel in ("memory", "realtime") else kernel
    folder = Path(tempfile.mkdtemp("-soak"))
    prepare(kernel, folder)
    verdict, failed = boot(kernel, folder, [
        f"/usr/bin/python3 -SEu {IN_GUEST} >returns.out 2>&1 && touch returns.ok\ndmesg -c >returns.log"])
    print(f"the guest in {folder}: {verdict}", (folder / "returns.out").read_text(), sep="\n")
    sys.exit(failed or not (folder / "returns.ok").exists() or bool(reports_in((folder / "returns.log").read_text())))


if __name__ == "__main__":
    main()
