# SPDX-License-Identifier: GPL-2.0-or-later
"""The suffixes that aliases and system calls take, and the rarer forms of probe point."""

import pytest

from harness.kernels import MAIN
from harness.support import refuse, succeed

ALIASES = """
probe a.x = kprobe.function("vfs_read") {}
probe a.x.return = kprobe.function("vfs_write").return {}
probe a.y = kprobe.function("vfs_open") {}
probe a.z = begin {}
"""


def listed(*options):
    return succeed("spile", "-r", MAIN, "-E", ALIASES, *options).stdout.splitlines()


@pytest.mark.parametrize("point, names", [
    ("a.*.call", ["a.x.call", "a.y.call"]),
    ("a.*.return", ["a.x.return", "a.y.return"]),
    ("a.x.return", ["a.x.return"]),
    ("a.y.ret*", ['kprobe.function("vfs_open").return']),
    ("vfs.rea*.call", ["vfs.read.call", "vfs.readv.call"]),
    ("scheduler.wakeup.call", ["scheduler.wakeup.call"]),
    ("syscall.readl*.call", ["syscall.readlink.call", "syscall.readlinkat.call"]),
    ("nd_syscall.read.return.maxactive(10)", ["nd_syscall.read.return.maxactive(10)"]),
    ("dw_syscall.read", ["dw_syscall.read"]),
    ("sys**.open", ["syscall.open"]),
    ("sys**q_open", ["syscall.mq_open"]),
    ("vf**readv", ["vfs.readv"]),
    ('kernel.trace*("sched_switch")', ['kernel.trace("sched:sched_switch")']),
])
def test_point_matches(point, names):
    assert listed("-l", point) == names


def test_wildcard_does_not_add_a_suffix_to_an_alias_that_has_its_own():
    program = "\n".join(listed("-p2", "-e", "probe a.*.return { println(1) }"))
    assert "vfs_write" in program and "vfs_open" in program and "vfs_read" not in program


def test_tracepoint_of_a_module_has_numbered_arguments():
    [line] = listed("-L", 'module("nfs").tracepoint("nfs_getattr_exit")')
    assert line.startswith('module("nfs").tracepoint("nfs_getattr_exit") $arg1:') and line.endswith(" $arg2:int")


@pytest.mark.parametrize("point, message", [
    ("syscall.read.return.call", "no probe point matches 'syscall.read.return.call'"),
    ("syscall.read.maxactive(1)", "no probe point matches 'syscall.read.maxactive(1)'"),
    ('kernel.trace("sched_switch").call', "no probe point matches"),
    ('kernel.tracepoint("sched:sched_switch")', "has no such tracepoint"),
    ('module("nfs").tracepoint("sched_switch")', "module 'nfs' of kernel"),
    ('tp_syscall("raed")', "no system call is named 'raed'"),
    ('java("app").class("Main").method("run()")', 'not built yet in Spile: the probe point java("app")'),
    ('java(1).class("Main").method("run()").return', "not built yet in Spile: the probe point java(1)"),
    ('xdp("eth0")', "not built yet in Spile: the probe point xdp"),
    ('debuginfod.process("/bin/ls").begin', "not built yet in Spile: the probe point debuginfod"),
])
def test_point_is_refused(point, message):
    refuse(message, "spile", "-r", MAIN, "-p2", "-e", f"probe {point} {{}}")


def test_optional_point_that_the_first_release_passed_over_is_only_warned_of():
    result = succeed("spile", "-r", MAIN, "-p2", "-e", 'probe java(1).class("Main").method("run()") ?, begin {}')
    assert "is not built yet in Spile, and will never fire" in result.stderr
