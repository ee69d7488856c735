# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the commands under test, and makes the kernel trees and guests that some tests give them."""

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
    """Runs a command and captures its output as text. `env` adds to the environment."""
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
    """Runs a command that must exit with status 0."""
    result = run(*argv, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def shell(commands, kernel="", **options):
    """Runs shell commands on the host, with $FIXTURES and $KERNEL set. Each of them must succeed."""
    return succeed("sh", "-ec", commands, env={"FIXTURES": str(FIXTURES), "KERNEL": kernel}, **options)


def refuse(message, *argv, **options):
    """Runs a command that must exit with status 1, print nothing on stdout, and have `message` in its stderr."""
    result = run(*argv, **options)
    assert (result.returncode, result.stdout) == (1, ""), result.stderr
    assert message in result.stderr
    return result


def confined(memory=1 << 30, seconds=10):
    """Returns a preexec_fn that limits the memory and the CPU time of a command, and of each of its children."""
    def confine():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds + 1))

    return confine


def tree_like(kernel, tree, replaced):
    """Makes a build tree of links to the kernel's own. `replaced` maps some file names to other contents."""
    tree.mkdir()
    for entry in headers_of(kernel).resolve().iterdir():
        if entry.name in replaced:
            (tree / entry.name).write_text(replaced[entry.name])
        else:
            (tree / entry.name).symlink_to(entry)
    return tree


def spile_with_tapset(files):
    """Makes a copy of spile whose own tapset also has `files`, a map from names to texts. Returns its path."""
    Path("prefix/bin").mkdir(parents=True, exist_ok=True)
    shutil.copy(BIN / "spile", "prefix/bin")
    shutil.copytree(TOP / "tapset", "prefix/share/spile/tapset", dirs_exist_ok=True)
    for name, text in files.items():
        Path("prefix/share/spile/tapset", name).write_text(text)
    return "prefix/bin/spile"


def made_up_root(release, links, name="made-up"):
    """Makes a folder like those that scripts/fetch-kernel fills. `links` maps each path in it to a real file."""
    root = Path("roots", name).resolve()
    for path, target in links.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).symlink_to(target)
    (root / "release").write_text(release)
    return root


def qemu_with(folder, options, kernel_options=""):
    """Returns an environment in which QEMU and its kernel get more options, by a wrapper in the folder."""
    wrapper = Path(folder).resolve() / "qemu-system-x86_64"
    wrapper.write_text(f'#!/bin/bash\nexec {shutil.which(wrapper.name)} '
                       f'"${{@/panic_on_warn=1/panic_on_warn=1 {kernel_options}}}" {options}\n')
    wrapper.chmod(0o755)
    return {"PATH": f"{wrapper.parent}:{os.environ['PATH']}"}


@contextlib.contextmanager
def guest_with_keyboard(argv):
    """Gives the running command, and a function that presses its guest's keys through QEMU's monitor."""
    with socket.socket(socket.AF_UNIX) as monitor, subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
            env={**os.environ, **qemu_with(".", "-monitor unix:monitor,server,nowait")}) as command:
        connect = functools.cache(lambda: monitor.connect("monitor"))

        def press(*keys):
            connect()
            monitor.sendall("".join(f"sendkey {key}\n" for key in keys).encode())

        yield command, press
