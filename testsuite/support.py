"""Runs the Spile under test."""

import contextlib
import functools
import os
import shutil
import socket
import subprocess
from pathlib import Path

TESTSUITE = Path(__file__).resolve().parent
TOP = TESTSUITE.parent
FIXTURES = TESTSUITE / "fixtures"
BIN = Path(os.environ.get("SPILE_BIN", TOP / "build/bin"))
KERNELS = ["6.1", "6.12"]

# Every guest gets a time limit.
GUEST_SECONDS = 240
IN_GUEST = ["--vm=6.1", f"--vm-timeout={GUEST_SECONDS}"]


def run(*argv, stdin="", timeout=2 * GUEST_SECONDS, env=None, **options):
    return subprocess.run(
        [str(word) for word in argv],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="backslashreplace",
        timeout=timeout,
        env={**os.environ, **(env or {})},
        **options,
    )


def succeed(*argv, **options):
    result = run(*argv, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def shell(commands, kernel="", **options):
    return succeed("sh", "-ec", commands, env={"FIXTURES": str(FIXTURES), "KERNEL": kernel}, **options)


def refuse(message, *argv, **options):
    """The command must fail, print no result, and say `message`."""
    result = run(*argv, **options)
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    assert message in result.stderr
    return result


def headers_of(kernel):
    trees = Path("/lib/modules").glob(f"{kernel}.*/build/Module.symvers")
    return max(trees, key=os.path.getmtime).parent


@contextlib.contextmanager
def guest_with_keyboard(argv):
    """Gives the running command, and a function that presses its guest's keys through QEMU's monitor."""
    wrapper = Path("qemu-system-x86_64")
    wrapper.write_text(f'#!/bin/sh\nexec {shutil.which(wrapper.name)} "$@" -monitor unix:monitor,server,nowait\n')
    wrapper.chmod(0o755)
    with socket.socket(socket.AF_UNIX) as monitor, subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
            env={**os.environ, "PATH": f"{Path.cwd()}:{os.environ['PATH']}"}) as command:
        connect = functools.cache(lambda: monitor.connect("monitor"))

        def press(*keys):
            connect()
            monitor.sendall("".join(f"sendkey {key}\n" for key in keys).encode())

        yield command, press
