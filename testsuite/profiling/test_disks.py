# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests the summaries of I/O, and examples that run together under a load. The tests share one boot."""

import functools
import json
import re

import pytest

from harness.kernels import RUNS_EVERYTHING
from harness.support import FIXTURES, shell, succeed

pytestmark = [pytest.mark.guest, pytest.mark.shares("disks"), pytest.mark.parametrize("kernel", RUNS_EVERYTHING)]

MODULES = {"disks": "iolatency iousage", "together": "cpu cputop syscallstats pytop",
           "summaries": "cputop syscallstats"}


def add_steps(batch):
    shell("cc -D_GNU_SOURCE $FIXTURES/linked_files.c -o linked_files", cwd=batch.folder)
    for module, examples in MODULES.items():
        succeed("spile", "-r", batch.kernel, "-p4", "-m", module, *(f"--example={name}" for name in examples.split()),
                cwd=batch.folder)
    for step in ("devices", "paths", "load"):
        batch.add(step, functools.partial(list, [f"exec sh {FIXTURES / 'disks.sh'} {step}"]))


@pytest.fixture(scope="session")
def results(batch_of):
    return lambda kernel, step, name: batch_of(kernel, add_steps).result(step, name).read_text()


def summaries(text):
    return {summary["example"]: summary for summary in map(json.loads, re.findall(r"^{.*", text, re.M))}


def device_counts(summary):
    return {row["kind"]: row["count"] for row in summary["latency"] if " " in row["kind"]}


def test_each_write_counts_once_on_each_device(results, kernel):
    latency = summaries(results(kernel, "devices", "direct.txt"))["iolatency"]
    assert {kind: count for kind, count in device_counts(latency).items() if kind.endswith(" write")} == {
        "ram0 write": 3, "loop0 write": 5, "dm-0 write": 1, "ram1 write": 2,
        "md0 write": 7, "ram2 write": 7, "loop1 write": 7}
    assert {case["thread"] for case in latency["log"] if " " in case["kind"]} == {"dd"}


def test_writing_back_counts_for_the_ended_thread_that_dirtied_the_file(results, kernel):
    both = summaries(results(kernel, "devices", "dirtied.txt"))
    assert both["iousage"]["devices"] == [{"read_bytes": 0, "written_bytes": 6 * 4096, "device": "loop2"}]
    (process,) = both["iousage"]["processes"]
    assert {(case["tid"], case["thread"]) for case in both["iolatency"]["log"] if case["kind"] == "loop2 write"} == {
        (process["pid"], "dd")}


def test_paths_are_those_of_readlink(results, kernel):
    links = [line.split(" ", 1) for line in results(kernel, "paths", "links.txt").splitlines()]
    rows = [[str(row["read_bytes"] + row["written_bytes"]), row["file"]]
            for row in summaries(results(kernel, "paths", "paths.txt"))["iousage"]["files"]]
    assert len(links) == 13 and ["1006", "/memfd:in memory (deleted)"] in links
    assert [link for link in links if link not in rows] == []


def test_name_with_a_command_chooses_among_all_processes(results, kernel):
    assert {line.partition(";")[0] for line in results(kernel, "load", "named.folded").splitlines()} == {"server"}
    assert re.search(r"^cputop: Over [\d.]+ seconds\n\nthreads\n.*\n.* server\n\n",
                     results(kernel, "load", "named.txt"), re.M)


def test_examples_keep_their_own_settings_and_rates(results, kernel):
    text = results(kernel, "load", "named.txt")
    samples, functions = re.search(r"^cpu: (\d+) samples.*\n\n.*\n((?: +[\d.]+%.*\n)+)", text, re.M).groups()
    assert len(functions.splitlines()) == 1
    assert int(samples) == pytest.approx(400 * float(re.search(r"([\d.]+) +\d+ +\d+  server", text)[1]) / 1000, rel=0.5)
    assert ("WARNING: syscallstats: nothing was recorded for processes named 'nobody'; "
            "no running process has that name\n") in results(kernel, "load", "named.err")


def test_process_is_watched_for_as_long_as_the_load_runs(results, kernel):
    server = int(results(kernel, "load", "server.pid"))
    both = summaries(results(kernel, "load", "given.txt"))
    assert [thread["pid"] for thread in both["cputop"]["threads"]] == [server]
    assert both["cputop"]["seconds"] >= 0.2 and both["syscallstats"]["seconds"] >= 0.2
    assert (f"WARNING: syscallstats: nothing was recorded for process {server} (server) and its descendants\n"
            in results(kernel, "load", "given.err"))
