# SPDX-License-Identifier: GPL-2.0-or-later
"""The unwinder by itself, and stacks beside other tools'. The kernel cases named stack_* have the rest."""

import re
import sys

import pytest

from harness.kernels import MAIN
from harness.support import BIN, TOP, succeed

LIBC = "/lib/x86_64-linux-gnu/libc.so.6"
NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}


@pytest.mark.parametrize("path, fewest", [(LIBC, 3000), ("/lib64/ld-linux-x86-64.so.2", 200), ("/bin/dash", 200)])
def test_rules_are_libdws(path, fewest):
    output = succeed(BIN / "unwind-check", "compare", path, env=NO_LEAK_CHECK).stdout
    functions, places, differences = map(int, re.findall(r"\d+", output))
    assert (functions > fewest, places > 100 * fewest, differences) == (True, True, 0)


def test_damaged_frame_data_only_costs_stacks():
    result = succeed(BIN / "unwind-check", "fuzz", LIBC, env=NO_LEAK_CHECK)
    assert result.stderr == ""
    assert all(int(count) > 0 for count in re.findall(r"\d+", result.stdout)), result.stdout


@pytest.mark.usefixtures("runtimes")
@pytest.mark.parametrize("body, tracks_processes", [
    ("println(pid())", False), ("print_backtrace(); println(probefunc(), caller(), kstack_id())", False),
    ("unused = ubacktrace(); println(1)", False), ("print_ubacktrace()", True)])
def test_only_user_stacks_cost_anything(body, tracks_processes):
    text = succeed("spile", "-r", MAIN, "-p3", "-e", f'probe kernel.function("vfs_read") {{ {body} }}').stdout
    assert ("&spile_user_stacks" in text) == tracks_processes


@pytest.mark.guest
@pytest.mark.usefixtures("runtimes")
def test_real_programs_agree_with_eu_stack():
    output = succeed(sys.executable, TOP / "bench/stack_accuracy.py", "4", env={"SPILE_BIN": str(BIN)}).stdout
    assert [float(share) > 99 for share in re.findall(r"([\d.]+)%", output)] == [True] * 3, output
