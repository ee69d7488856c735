# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the Spile under test."""

import contextlib
import functools
import os
import resource
import shutil
import socket
import subprocess
from pathlib import Path

from harness.kernels import MAIN, headers_of

TESTSUITE = Path(__file__).resolve().parents[1]
TOP = TESTSUITE.parent
FIXTURES = TESTSUITE / "fixtures"
BIN = Path(os.environ.get("SPILE_BIN", TOP / "build/bin"))

# Every guest gets a time limit.
GUEST_SECONDS = 240
IN_GUEST = [f"--vm={MAIN}", f"--vm-timeout={GUEST_SECONDS}"]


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


def confined(memory=1 << 30, seconds=10):
    """A preexec_fn that limits the memory and the CPU time of a command, and of each that it starts."""
    def confine():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))

    return confine


def tree_like(kernel, tree, replaced):
    """Makes a kernel build tree that is the kernel's own, but for the files whose texts are given."""
    tree.mkdir()
    for entry in headers_of(kernel).resolve().iterdir():
        if entry.name in replaced:
            (tree / entry.name).write_text(replaced[entry.name])
        else:
            (tree / entry.name).symlink_to(entry)
    return tree


def made_up_root(release, links, name="made-up"):
    """Makes a root as scripts/fetch-kernel would, of links by their paths in it."""
    root = Path("roots", name).resolve()
    for path, target in links.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).symlink_to(target)
    (root / "release").write_text(release)
    return root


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
