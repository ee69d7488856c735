# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests what stacks cost, and compares them with eu-stack's. The kernel cases named stack_* test the rest."""

import re
import sys

import pytest

from harness.kernels import MAIN
from harness.support import BIN, TOP, succeed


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
    whole_percent = {program: float(share) for program, share in re.findall(r"\| (\w+) \|.*\(([\d.]+)%\)", output)}
    assert list(whole_percent) == ["bash", "python3", "sort"], output
    assert min(whole_percent.values()) > 99, output
