# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests the TCP tools against fixtures/connections.c, whose ports are below. The tests share one boot."""

import functools
import re

import pytest

from harness.kernels import KERNELS, version_of
from harness.support import FIXTURES, shell, succeed
from harness.tool_runs import columns, objects_of

pytestmark = [pytest.mark.guest, pytest.mark.shares("network"), pytest.mark.parametrize("kernel", KERNELS)]

TOOLS = ["tcpconnect", "tcpaccept", "tcplife", "tcpretrans", "tcptop", "tcpdrop"]
IPV4, IPV6, SPLICED, CLOSED, LOSSY, UNANSWERED, OLD, TROUBLED = range(7001, 7009)
STEP_OF = {"whole": "whole", "old": "old", "inside": "narrowed", "outside": "narrowed", "named": "narrowed",
           "troubled": "troubled", "partial": "partial"}


def add_steps(batch):
    shell("cc -D_GNU_SOURCE $FIXTURES/connections.c -o connections", cwd=batch.folder)
    succeed("spile", "-r", batch.kernel, "-p4", "-m", "tcp", *(f"--example={name}" for name in TOOLS),
            "-E", 'probe syscall.syncfs { error("enough") }', cwd=batch.folder)
    for step in dict.fromkeys(STEP_OF.values()):
        batch.add(step, functools.partial(list, [f"exec sh {FIXTURES / 'network_tools.sh'} {step}"]))


@pytest.fixture
def read(batch_of, kernel):
    return lambda name: batch_of(kernel, add_steps).result(STEP_OF[name.partition(".")[0]], name).read_text()


def facts_in(text):
    """Returns the figures that the workload printed of itself."""
    return {name: int(value) for name, value in re.findall(r"^(\w+) (\d+)$", text, re.M)}


@pytest.fixture(params=["whole", "inside"])
def run(request, read):
    """Gives the output and the facts of a run under -c, and of one under --cgroup, which must show the same."""
    return read(f"{request.param}.txt"), facts_in(read(f"{request.param}.facts"))


def test_each_attempt_to_connect_is_listed(run):
    text, facts = run
    assert columns(objects_of(text, "tcpconnect"), "pid process remote rport") == [
        (facts["client"], "client", "::1" if port == IPV6 else "127.0.0.1", port) for port in range(IPV4, OLD)]


def test_accept_has_the_other_ends_port(run):
    text, facts = run
    client_ports = dict(columns(objects_of(text, "tcpconnect"), "rport lport"))
    assert columns(objects_of(text, "tcpaccept"), "pid local lport rport") == [
        (facts["client" if port == LOSSY else "server"], "::1" if port == IPV6 else "127.0.0.1", port,
         client_ports[port]) for port in (IPV4, IPV6, SPLICED, LOSSY)]


def test_life_has_the_owner_and_the_exact_bytes(run):
    text, facts = run
    lives = objects_of(text, "tcplife")
    client, server = facts["client"], facts["server"]
    assert sorted((life["pid"], min(life["lport"], life["rport"]), life["sent"], life["received"])
                  for life in lives) == [
        (client, IPV4, 1000, 100), (client, IPV6, 2000, 200), (client, SPLICED, 3000, 300), (client, CLOSED, 0, 0),
        (client, LOSSY, 0, 10), (client, LOSSY, 10, 0), (client, UNANSWERED, 0, 0),
        (server, IPV4, 100, 1000), (server, IPV6, 200, 2000), (server, SPLICED, 300, 3000)]
    (life,), (start,) = objects_of(text, "tcplife", rport=IPV4), objects_of(text, "tcpconnect", rport=IPV4)
    assert life["time_ms"] >= 200
    assert life["time_ms"] == pytest.approx(1000 * (life["seconds"] - start["seconds"]), abs=100)


def test_retransmissions_are_the_kernels_own_count(run):
    """They come from a timer while the client sleeps, so the current task is another."""
    text, facts = run
    assert columns(objects_of(text, "tcpretrans", rport=LOSSY), "pid process state") == [
        (facts["client"], "client", "ESTABLISHED")] * facts["retransmissions"]
    assert set(columns(objects_of(text, "tcpretrans", rport=UNANSWERED), "pid state")) == {
        (facts["client"], "SYN_SENT")}
    assert set(columns(objects_of(text, "tcpretrans", lport=UNANSWERED), "pid state")) == {
        (facts["client"], "SYN_RECV")}


def test_top_counts_sendfile_and_splice_but_no_peek(run):
    (summary,) = objects_of(run[0], "tcptop")
    rows = columns(summary["connections"], "process sent_bytes received_bytes")
    assert sorted(rows) == [("client", 0, 10), ("client", 10, 0), ("client", 1000, 100), ("client", 2000, 200),
                            ("client", 3000, 300), ("server", 100, 1000), ("server", 200, 2000), ("server", 300, 3000)]
    assert [sent + received for _, sent, received in rows] == [3300, 3300, 2200, 2200, 1100, 1100, 10, 10]
    assert ("server", f"[::1]:{IPV6}") in columns(summary["connections"], "process local")


def test_drops_have_their_reason_and_their_sockets_owner(run, kernel):
    """The filter drops the first try, and each later one but the last."""
    text, facts = run
    has_reasons = version_of(kernel) >= (5, 17)
    assert columns(objects_of(text, "tcpdrop", dport=LOSSY, flags="PSH|ACK"), "pid source reason function") == [
        (facts["client"], "127.0.0.1", "SOCKET_FILTER" if has_reasons else None, "tcp_v4_rcv")
    ] * facts["retransmissions"]
    assert columns(objects_of(text, "tcpdrop", sport=LOSSY, function="sk_stream_kill_queues"), "pid flags") == [
        (facts["client"], "FIN|ACK")]
    assert set(columns(objects_of(text, "tcpdrop", sport=UNANSWERED), "pid flags")) == {(facts["client"], "SYN|ACK")}


def test_filter_says_that_it_hid_a_drop_with_no_owner(read):
    assert objects_of(read("whole.txt"), "tcpdrop", dport=CLOSED) == []
    assert re.search(r"tcpdrop: \d+ events were left out because their owner is not known", read("whole.warnings"))


def test_sockets_from_before_the_run_have_their_owner(read):
    text, count = read("old.txt"), facts_in(read("old.facts"))["retransmissions"]
    assert columns(objects_of(text, "tcpretrans"), "process rport") == [("client", OLD)] * count
    assert columns(objects_of(text, "tcpdrop"), "process dport")[:count] == [("client", OLD)] * count
    assert sorted(columns(objects_of(text, "tcplife", time_ms=None), "process sent received")) == [
        ("client", 0, 510), ("client", 510, 0)]
    assert columns(objects_of(text, "tcpaccept"), "process lport") == [("server", OLD)]


def test_connection_from_before_the_start_has_its_owner_age_and_exact_bytes(read):
    """Its listener was made outside the cgroup, and a segment of each end could not leave at first."""
    lives = objects_of(read("troubled.txt"), "tcplife")
    assert sorted(columns(lives, "process sent received")) == [("client", 110, 201), ("client", 201, 110)]
    assert all(life["time_ms"] > 1000 * life["seconds"] for life in lives)


def test_segment_that_arrives_twice_is_a_drop_or_the_tool_says_that_it_cannot_tell(read, kernel):
    drops = objects_of(read("troubled.txt"), "tcpdrop", dport=TROUBLED, process="client")
    is_seen = version_of(kernel) >= (5, 18)
    assert any((drop["reason"] or "").startswith("TCP_OLD_") for drop in drops) == is_seen
    assert ("this kernel hides the segments that TCP itself discards" in read("troubled.warnings")) != is_seen


def test_other_cgroup_shows_nothing_and_says_so(read):
    assert [line for line in read("outside.txt").splitlines() if '"connections":[]' not in line] == []
    for tool in TOOLS:
        assert f"WARNING: {tool}: nothing was recorded in cgroup 'silent'\n" in read("outside.warnings")


def test_text_by_name_and_port(read):
    text = read("named.txt")
    assert "tcpaccept:     seconds     pid process         local           lport remote          rport\n" in text
    events = re.findall(r"^(\w+): +\d+\.\d{6} +\d+ (.*)", text, re.M)
    assert [tool for tool, _ in events] == ["tcpaccept", "tcplife"]
    assert re.fullmatch(r"server {10}::1 {14}7002 ::1 {13}\d{5} {7}200 {6}2000 +\d+\.\d{3}", events[1][1])
    assert re.search(r"remote\n +200 +2000 +\d+  server +\[::1\]:7002 +\[::1\]:\d+\n\n", text)


def test_error_leaves_partial_results(read):
    text = read("partial.txt")
    assert [tool for tool in TOOLS if objects_of(text, tool, partial=True)] == TOOLS
    assert columns(objects_of(text, "tcpconnect")[:1], "rport") == [(CLOSED,)]
