# SPDX-License-Identifier: GPL-2.0-or-later
"""The tapset's several names for one event, and SystemTap's names for events that are gone."""

import re

import pytest

from harness.kernels import MAIN
from harness.support import refuse, succeed


def sites_of(script):
    return sorted(re.findall(r"^probe (.*) \{$", succeed("spile", "-r", MAIN, "-p2", "-e", script).stdout, re.M))


def sites_at(points):
    return sites_of(f"probe {points} {{ println(pp()) }}")


@pytest.mark.parametrize("wildcard, same_as", [
    ("nfs.proc*.lookup", "nfs.proc.lookup"),
    ("nfsd.*.write", "nfsd.proc.write"),
    ("sunrpc.sched.*e*", "sunrpc.sched.{entry,return}"),
    ("vfs.*read", "vfs.read"),
    ("signal.sys*tgkill", "signal.sys_tgkill"),
    ("*kprocess.create", "kprocess.create"),
    ("tcp.ipv*.setsockopt", "tcp.setsockopt"),
    ("*.lookup", "nfsd.lookup"),
])
def test_wildcard_reaches_each_event_once(wildcard, same_as):
    assert sites_at(wildcard) == sites_at(same_as) != []


def test_names_that_are_spelled_out_each_fire():
    assert sites_at("vfs.read, vfs.do_sync_read") == 2 * sites_at("vfs.read")
    assert sites_of("probe my.a = vfs.read {} probe my.b = vfs.read {} probe my.* { println(pp()) }") == 2 * sites_at(
        "vfs.read")


@pytest.mark.parametrize("point, reason", [
    ("stap.pass1.end", "it is a mark in SystemTap's own programs"),
    ("staprun.insert_module", "it is a mark in SystemTap's own programs"),
    ("socket.aio_read.return", "gone from Linux 5.10 and later; use socket.read_iter"),
    ("nd_syscall.tux", "the kernel has no such system call"),
])
def test_absent_point_is_refused_unless_optional(point, reason):
    refuse(reason, "spile", "-r", MAIN, "-p2", "-e", f"probe {point} {{}}")
    assert sites_at(f"{point}?, vfs.read") == sites_at("vfs.read")


@pytest.mark.parametrize("use, kind", [
    ("println(server_ip)", "long"),
    ("println(ip_ntop(server_ip))", "long"),
    ('printf("%s", server_ip)', "string"),
])
def test_server_ip_has_the_type_that_the_script_uses(use, kind):
    program = succeed("spile", "-r", MAIN, "-p2", "-e", f"probe nfs.proc.release {{ {use} }}").stdout
    assert f"server_ip:{kind}" in program
