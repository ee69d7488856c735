# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests --vm from the host: what goes into a guest, and what comes back."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness.kernels import KERNELS, MAIN, NEWEST
from harness.support import GUEST_SECONDS, IN_GUEST, guest_with_keyboard, refuse, run, succeed

pytestmark = [pytest.mark.guest, pytest.mark.usefixtures("runtimes")]

EXECVE = r'''probe syscall.execve { printf("process(%d:%s) execs process(%d) uid(%d:%d): %s %s\n",
    ppid(), pexecname(), pid(), uid(), euid(), execname(), argstr) }'''


@pytest.mark.parametrize("kernel", [NEWEST])
def test_execve_one_liner_runs_in_a_module_from_the_fast_link(kernel):
    Path("make").write_text("#!/bin/sh\nexit 1\n")
    Path("make").chmod(0o755)
    result = succeed("spile", f"--vm={kernel}", f"--vm-timeout={GUEST_SECONDS}", "--disable-cache", "-e", EXECVE,
                     "-c", r'sh -c "/bin/ls /; /bin/echo \"a b\" c"',
                     env={"PATH": f"{Path.cwd()}:{os.environ['PATH']}"})
    assert re.findall(r"process\(\d+:sh\) execs process\(\d+\) uid\(0:0\): (.*)", result.stdout) == [
        "sh /bin/ls /", 'sh /bin/echo "a b" c']
    assert "a b c\n" in result.stdout
    assert result.stderr == ""


def test_streams_files_and_status_come_back(tmp_path):
    Path("with, comma").mkdir()
    Path("out.txt").write_text("old and longer\n")
    data = "".join(f"line {i}\n" for i in range(20000))
    command = f"tee copy; echo warned >/dev/stderr; echo lost >{tmp_path}/outside; ls /sys/class/net; exit 3"
    result = run("spile", *IN_GUEST, "-e", 'probe end { println("report") }', "-o", "../out.txt",
                 "--exec", "sh", "-c", command, stdin=data, cwd="with, comma")
    assert result.stdout == data + "lo\n"
    assert result.stderr == "warned\nWARNING: Child process exited with status 3\n"
    assert result.returncode == 1
    assert Path("out.txt").read_text() == "report\n"
    assert Path("with, comma/copy").read_text() == data
    assert not Path("outside").exists()


@pytest.mark.parametrize("kernel", [NEWEST])
def test_output_streams_and_ctrl_c_ends_a_prebuilt_module_cleanly(kernel):
    succeed("spile", "-r", kernel, "-p4", "-m", "ticks", "-e",
            'probe timer.ms(200) { println("tick") } probe end { println("bye") }')
    with subprocess.Popen(["spile-run", "--vm", f"--vm-timeout={GUEST_SECONDS}", "ticks.ko"],
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True, start_new_session=True) as process:
        assert process.stdout.readline() == "tick\n"
        os.killpg(process.pid, signal.SIGINT)
        assert re.fullmatch(r"(tick\n)*bye\n", process.stdout.read())
        assert process.stderr.read() == ""
    assert process.returncode == 0


def test_time_limit_ends_the_guest():
    refuse("reached its time limit of 2 seconds", "spile", f"--vm={MAIN}", "--vm-timeout=2",
           "-e", "probe never {}")


def test_script_runs_as_a_program_with_options_after_its_name():
    script = Path("script.stp")
    script.write_text('#!/usr/bin/env spile\nglobal who = "" probe oneshot { println("hi ", who) }')
    script.chmod(0o755)
    succeed("./script.stp", "-o", "out.txt", "-G", "who=you", *IN_GUEST)
    assert Path("out.txt").read_text() == "hi you\n"


ENTER_KEY = """
global events
probe begin { println("ready") }
probe kernel.function("kbd_event") {
    if ($event_code != 28) next
    println("event ", ++events, $value == 1 ? ": down" : $value == 0 ? ": up" : ": neither")
    if (events == 5) exit()
}"""


@pytest.mark.parametrize("kernel", KERNELS)
def test_real_key_presses(kernel):
    with guest_with_keyboard(["spile", f"--vm={kernel}", f"--vm-timeout={GUEST_SECONDS}", "-e", ENTER_KEY]) as guest:
        spile, press = guest
        assert spile.stdout.readline() == "ready\n"
        for down in (1, 3):
            press("a", "ret")
            assert [spile.stdout.readline() for _ in range(2)] == [f"event {down}: down\n", f"event {down + 1}: up\n"]
        press("ret")
        assert spile.stdout.read() == "event 5: down\n"
    assert spile.returncode == 0
