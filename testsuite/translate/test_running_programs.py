# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests which files process(...) and library(...) stand for. No module is run."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness.kernels import MAIN
from harness.support import shell, succeed

pytestmark = pytest.mark.usefixtures("runtimes")


def listed(point):
    return succeed("spile", "-r", MAIN, "-l", point).stdout.splitlines()


def test_process_whose_main_thread_has_left():
    shell("cc $FIXTURES/endings.c -o endings -pthread")
    with subprocess.Popen(["./endings", "late"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as late:
        late.stdout.readline()
        while "zombie" not in Path(f"/proc/{late.pid}/status").read_text():
            pass
        assert listed(f'process({late.pid}).function("after_main")') == [f'process({late.pid}).function("after_main")']
        assert len(listed(f'process({late.pid}).library("libc.so.6").function("getppid")')) == 1


def may_open_mapped_files():
    return os.access(next(Path("/proc/self/map_files").iterdir()), os.R_OK)


@pytest.mark.skipif(not may_open_mapped_files(), reason="/proc/PID/map_files needs CAP_SYS_ADMIN")
@pytest.mark.parametrize("folder", ["", "{here}/"])
def test_library_that_was_replaced_under_a_process_is_the_old_one(folder):
    shell("cc $FIXTURES/gated.c -o gated; cc -shared -fPIC $FIXTURES/gated.c -o old.so")
    with subprocess.Popen(["./gated", "./old.so"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as user:
        user.stdin.write(b"s")
        user.stdout.readline()
        shell("rm old.so; cc -shared -fPIC $FIXTURES/plugin.c -o old.so")
        line, = listed(f'process({user.pid}).library("{folder.format(here=Path.cwd())}old.so").mark("hit")')
    assert re.search(rf'library\("/proc/{user.pid}/map_files/\w+-\w+"\)', line)


def test_script_stands_for_the_interpreter_that_env_runs():
    Path("script").write_text("#!/usr/bin/env -S LANG=C bash -e\n")
    line, = listed('process("./script").begin')
    assert line.endswith('/bash").begin')
