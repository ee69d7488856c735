# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests builds that are killed, and two that need one cache entry at once. A stand-in for make stalls each build."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness.builds import wait_until
from harness.kernels import MAIN
from harness.support import succeed

BUILD = ["spile", "-r", MAIN, "-p4", "-e", "probe begin {}"]
HEADERS = ["spile", "-r", MAIN, "-p3", "-e",
           'probe begin { println(&@cast(0, "cramfs_super", "kernel<uapi/linux/cramfs_fs.h>")->size) }']
LIST = ["spile", "-r", MAIN, "-l", 'kernel.function("vfs_read")']


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


def heed_signals():
    """The tests may run in the background or under nohup, and Spile would go on ignoring what they ignore."""
    for number in signal.SIGINT, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


class Machine:
    """Runs Spile with an empty cache and TMPDIR, and with a make whose child ignores every signal that it can."""

    def __init__(self):
        for name in "tools", "tmp", "stalled":
            Path(name).mkdir()
        Path("tools/make").write_text(
            f"#!/bin/sh\n(trap '' INT TERM HUP; exec sleep 300) &\n: >{Path.cwd()}/stalled/$$-$!\nwait\n")
        Path("tools/make").chmod(0o755)
        self.env = {"TMPDIR": str(Path("tmp").resolve()), "XDG_CACHE_HOME": str(Path("cache").resolve()),
                    "PATH": f"{Path('tools').resolve()}:{os.environ['PATH']}"}
        self.started = []

    def start(self, argv):
        self.started.append(subprocess.Popen(argv, env={**os.environ, **self.env}, start_new_session=True, text=True,
                                             stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=heed_signals))
        return self.started[-1]

    def tools(self, makes=1):
        """Waits until that many makes have stalled, and returns their process ids and their children's."""
        wait_until(lambda: len(os.listdir("stalled")) >= makes)
        return [int(pid) for name in os.listdir("stalled") for pid in name.split("-")]


@pytest.fixture
def machine():
    made = Machine()
    yield made
    for process in made.started:
        with process:
            process.kill()


def litter():
    """Lists what is in TMPDIR, and what the cache holds besides its entries and their .seal files."""
    return os.listdir("tmp") + [path for path in Path("cache").rglob("*") if path.is_file()
                                and path.suffix != ".seal" and not Path(f"{path}.seal").exists()]


@pytest.mark.parametrize("argv, number, send", [
    *((BUILD, number, send) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL)
      for send in (os.kill, os.killpg)),
    (HEADERS, signal.SIGTERM, os.kill)], ids=lambda value: getattr(value, "name", ""))
def test_killed_build_leaves_nothing(machine, argv, number, send):
    build = machine.start(argv)
    tools = machine.tools()
    assert os.listdir("tmp")
    send(build.pid, number)
    assert build.wait(60) == -number
    if number == signal.SIGKILL:
        build.communicate()
    assert litter() == []
    wait_until(lambda: not any(map(is_alive, tools)))


def test_next_run_removes_what_killing_the_janitors_too_has_left(machine):
    build = machine.start(BUILD)
    tools = machine.tools()
    children = Path(f"/proc/{build.pid}/task/{build.pid}/children").read_text().split()
    for pid in {*map(int, children), *tools}:
        os.kill(pid, signal.SIGSTOP)
    for pid in [build.pid, *{*map(int, children), *tools}]:
        os.kill(pid, signal.SIGKILL)
    build.communicate()
    Path("cache/spile/drafts").mkdir(exist_ok=True)
    Path("cache/spile/drafts/half-written").write_text("x")
    Path("tmp/spile-by-k").mkdir(0o700)
    assert len(litter()) == 4
    second = machine.start(BUILD)
    machine.tools(2)
    second.terminate()
    second.wait()
    assert litter() == ["spile-by-k"]


def test_second_build_waits_for_the_first_and_takes_over_when_it_dies(machine):
    first = machine.start(BUILD)
    machine.tools()
    second = machine.start(BUILD)
    assert second.stderr.readline() == "spile: waiting for another Spile, which is building the runtime\n"
    assert len(os.listdir("stalled")) == 1, "only the first build may run make"
    assert len(os.listdir("tmp")) == 3
    first.kill()
    assert "building the runtime for kernel" in second.stderr.readline()
    machine.tools(2)


@pytest.mark.usefixtures("runtimes")
def test_second_build_uses_what_the_first_has_stored(machine):
    first = machine.start(BUILD)
    machine.tools()
    second = machine.start(BUILD)
    assert "waiting for another Spile" in second.stderr.readline()
    shutil.copytree(Path(os.environ["XDG_CACHE_HOME"], "spile/runtime"), "cache/spile/runtime", dirs_exist_ok=True)
    first.kill()
    assert second.communicate()[1] == ""
    assert second.returncode == 0
    assert len(os.listdir("stalled")) == 1, "only the first build may run make"


def test_two_first_runs_index_the_kernel_once(machine):
    results = [run.communicate() for run in [machine.start(LIST), machine.start(LIST)]]
    assert [output for output, _ in results] == [succeed(*LIST, env=machine.env).stdout] * 2
    assert sum("done only once" in messages for _, messages in results) == 1
    assert litter() == []
