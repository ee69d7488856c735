# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests whose cgroup counts at each kind of probe. tools/test_cgroups.py runs some of them."""

import re

import pytest

from harness.kernels import MAIN
from harness.support import succeed

WAKE = 'kernel.function("try_to_wake_up").return'


@pytest.mark.usefixtures("runtimes")
@pytest.mark.parametrize("script, owners", [
    ("probe syscall.sync { println(pid()) }", {"RUNNING_TASK"}),
    ("probe timer.profile { println(pid()) }", {"CURRENT_TASK"}),
    ('probe timer.s(1), procfs("file").write, trigger.stop { println(pid()) }', {"NONE"}),
    (f"probe {WAKE} {{ println(is_reported()) }}", {"NONE"}),
    (f"probe {WAKE} {{ println(@entry(is_reported($p))) }}", {"NONE"}),
    ("probe syscall.sync { println(is_reported()) } probe syscall.fsync { println(1) }", {"NONE", "RUNNING_TASK"}),
    ('probe begin { report_only("") } probe syscall.fsync { println(1) }', {"NONE"})])
def test_owner_of_the_hits(script, owners):
    probes = re.findall(r"^\t\{ \.handler = .*", succeed("spile", "-r", MAIN, "-p3", "-e", script).stdout, re.M)
    assert {[*re.findall(r"SPILE_OWNER_(\w+)", probe), "RUNNING_TASK"][0] for probe in probes} == owners
