# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests the tools for files, disks, OOM kills and capabilities, on the jobs of file_work.c. They share one boot."""

import functools
import json
import math
import re

import pytest

from harness.kernels import RUNS_EVERYTHING
from harness.support import FIXTURES, shell, succeed
from harness.tool_runs import columns, objects_of

pytestmark = [pytest.mark.guest, pytest.mark.shares("file-tools"), pytest.mark.parametrize("kernel", RUNS_EVERYTHING)]

TOOLS = ("biosnoop", "cachestat", "filetop", "fileslower", "oomkill", "capable")
PAGE, FILE_PAGES = 4096, 1500
HOSTILE = r'a\033[2J"\n\377'  # the name of a process and of a file, as it must be shown
FILE, COPY = f"/dev/shm/disk/{HOSTILE}", "/dev/shm/disk/copy"
FAILURE = 'probe syscall.fsync { if (execname() == "doomed") error("made up") }'

PLAIN = """probe block.complete { println("complete ", io_owner_name(thread)) }
probe ioblock.served { println("served ", io_owner_name(thread)) }
probe oom.kill { println("kill ", victim_name) }"""


def add_steps(batch):
    (batch.folder / "tree").mkdir()
    for job in ("read_twice", "read_start", "map_twice", "send_once"):
        (batch.folder / "tree" / job).write_bytes(b"x" * FILE_PAGES * PAGE)
    shell("cc -O1 -static -D_GNU_SOURCE $FIXTURES/file_work.c -o file_work\n"
          "mkfs.ext4 -q -b 4096 -d tree ext4.img 40M", cwd=batch.folder)
    build = functools.partial(succeed, "spile", "-r", batch.kernel, "-p4", "-m", cwd=batch.folder)
    for tool in TOOLS:
        assert build(tool, f"--example={tool}").stderr == ""
    build("failing", *(f"--example={tool}" for tool in TOOLS), "-E", FAILURE)
    build("plain", "-e", PLAIN)
    for step in ("setup", "cachestat", "calls", "frozen", "requests", "oom", "capable", "narrowed", "partial"):
        batch.add(step, functools.partial(list, [f"exec sh {FIXTURES / 'file_tools.sh'} {step}"]))


@pytest.fixture
def text(batch_of, kernel):
    return lambda step, name: batch_of(kernel, add_steps).result(step, name).read_text()


@pytest.fixture
def objects(text):
    return lambda step, name: [json.loads(line) for line in text(step, name).splitlines()]


@pytest.fixture
def events(objects):
    """Gives a log without the summary that ends it."""
    return lambda step, name: objects(step, name)[:-1]


def table(text):
    """Reads a log that is written as text. An empty cell at the end of a line is left out."""
    heading, *lines = map(str.split, text.partition("Over ")[0].splitlines())
    return [dict(zip(heading, line)) for line in lines]


@pytest.mark.parametrize("job, hits", [("read_twice", FILE_PAGES), ("map_twice", FILE_PAGES), ("send_once", 0)])
def test_each_page_from_storage_is_one_miss(objects, job, hits):
    (summary,) = objects("cachestat", f"{job}.json")
    assert summary["pages"] == [{"hits": hits, "misses": FILE_PAGES, "hit_percent": 50 if hits else 0,
                                 "added": FILE_PAGES, "dirtied": 0, "evicted": 0}]


def test_pages_that_are_read_ahead_in_vain_are_no_misses(objects):
    (counts,) = objects("cachestat", "read_start.json")[0]["pages"]
    assert (counts["hits"], counts["misses"]) == (1, 12)
    assert counts["added"] > 12


def test_written_pages_are_no_misses(text):
    assert table(text("cachestat", "written.txt").partition("pages\n")[2].strip()) == [
        {"hits": "200", "misses": "0", "hit_percent": "100.0", "added": "200", "dirtied": "200", "evicted": "200"}]


def test_filetop_counts_every_kind_of_call(objects, events):
    (summary,) = objects("calls", "filetop.json")
    assert columns(summary["files"], "reads writes read_bytes written_bytes process file") == [
        (8, 5, 255, 31 * 1024, HOSTILE, FILE), (0, 2, 0, 32 + 64, HOSTILE, COPY)]
    assert {row["pid"] for row in summary["files"]} == {row["pid"] for row in events("calls", "calls.json")}


def test_filetop_sums_the_rows_that_it_has_no_room_for(text):
    """The third file is a pipe, which counts because all=1 is given."""
    rows = table(text("calls", "filetop.txt").partition("files\n")[2].strip())
    assert columns(rows, "written_bytes process file") == [
        ("31744", HOSTILE, FILE), ("128", "(others)", "(others)"), ("96", HOSTILE, COPY)]


def test_fileslower_sees_every_kind_of_call(events):
    rows = events("calls", "calls.json")
    assert {row["process"] for row in rows} == {HOSTILE}
    assert columns(rows, "call operation bytes error file") == [
        *((call, "write", 1024 << n, "", FILE)
          for n, call in enumerate("write pwrite64 writev pwritev pwritev2".split())),
        ("fsync", "sync", 0, "", FILE),
        *((call, "read", 1 << n, "", FILE) for n, call in enumerate("read pread64 readv preadv preadv2".split())),
        ("sendfile", "read", 32, "", FILE), ("sendfile", "write", 32, "", COPY),
        ("copy_file_range", "read", 64, "", FILE), ("copy_file_range", "write", 64, "", COPY),
        ("splice", "read", 128, "", FILE), ("read", "read", 0, "EBADF", COPY)]


def test_fileslower_keeps_the_write_that_waited(text):
    """A stalled guest can make any other call slow too, so those are only held to the threshold."""
    log = text("frozen", "frozen.txt")
    (waited,) = re.findall(rf"\d {re.escape(HOSTILE)} +write +write +777 +([\d.]+) +{re.escape(FILE)}$", log, re.M)
    assert float(waited) >= 300000
    assert min(float(row["time_us"]) for row in table(log)) >= 250000


def pages_covered(rows):
    """Lists the first sector of each page of the requests, however the kernel has merged or split them."""
    return sorted(sector for row in rows for sector in range(row["sector"], row["sector"] + row["bytes"] // 512, 8))


def test_biosnoop_lists_each_request(events):
    rows = events("requests", "requests.json")
    *direct, failed = [row for row in rows if row["pid"] == rows[0]["pid"]]
    assert columns(direct[:4], "operation sector bytes") == [
        ("WRITE", 24, 2 * PAGE), ("FLUSH", None, 0), ("READ", 5, 512), ("DISCARD", 128, 3 * PAGE)]
    assert pages_covered(direct[4:]) == [800, 808, 816, 824]
    assert set(columns(direct, "thread disk error")) == {("asker", "loop1", "")}
    # The loop driver of some kernels turns each error into EIO.
    assert columns([failed], "disk operation error") in ([("loop2", "WRITE", "ENOSPC")], [("loop2", "WRITE", "EIO")])
    for row in rows:
        assert (row["queue_us"] is None) == (row["operation"] == "FLUSH")
        assert 0 < row["time_us"] + (row["queue_us"] or 0) < row["seconds"] * 1e6


def test_writing_back_counts_for_the_ended_process_that_dirtied_the_pages(events):
    rows = events("requests", "requests.json")
    later = [row for row in rows if row["pid"] != rows[0]["pid"]]
    assert set(columns(later, "pid thread disk operation")) == {(later[0]["pid"], "asker", "loop1", "WRITE")}
    assert pages_covered(later) == list(range(0, 200 * 8, 8))


def test_biosnoop_keeps_one_disk(text):
    assert columns(table(text("requests", "requests.txt")), "thread disk operation sector bytes") == [
        (name, "loop2", "WRITE", "0", "4096") for name in (HOSTILE, "asker")]


def test_oomkill_matches_the_victim(objects, text):
    (kill,) = objects("oom", "victim.json")
    victim, trigger = map(int, text("oom", "victim.pids").split())
    # The kernel counts resident pages in batches, and the program has some pages besides its 24 MB.
    assert 23 * 1024 < kill.pop("resident_kb") < 28 * 1024
    assert kill == {"seconds": kill["seconds"], "pid": victim, "process": HOSTILE, "score_adj": 900,
                    "trigger_pid": trigger, "trigger": "other", "scope": "cgroup", "limit_kb": 32 * 1024,
                    "cgroup": "/outer"}


def test_oomkill_matches_the_trigger(text):
    assert columns(table(text("oom", "trigger.txt")), "pid trigger_pid process trigger") == [
        (*text("oom", "trigger.pids").split(), "bystander", "greedy")]


def test_capable_lists_the_audited_checks(objects):
    assert columns(objects("capable", "capable.json"), "process uid capability result") == [
        ("asker", 0, "CAP_SYS_CHROOT", "granted"), ("asker", 0, "CAP_SETUID", "granted"),
        ("asker", 1234, "CAP_SYS_CHROOT", "denied"), ("asker", 1234, "CAP_SYS_ADMIN", "denied")]


def test_capable_lists_all_refusals_if_asked(text):
    assert columns(table(text("capable", "denied.txt")), "process capability audited result") == [
        (HOSTILE, "CAP_SYS_CHROOT", "yes", "denied"), (HOSTILE, "CAP_SYS_ADMIN", "yes", "denied"),
        (HOSTILE, "CAP_SYS_ADMIN", "no", "denied")]


@pytest.mark.parametrize("step, name, kind, wanted", [
    ("calls", "calls.json", "read", {"operation": "read"}),
    ("requests", "requests.json", "loop1 WRITE", {"disk": "loop1", "operation": "WRITE"})])
def test_percentiles_are_those_of_the_log(objects, step, name, kind, wanted):
    *rows, summary = objects(step, name)
    times = sorted(row["time_us"] for row in rows if wanted.items() <= row.items())
    (figures,) = [row for row in summary["latency"] if row["kind"] == kind]
    assert figures["count"] == len(times)
    for percent in (50, 90, 99):
        assert figures[f"p{percent}_us"] == pytest.approx(times[math.ceil(percent * len(times) / 100) - 1], rel=0.02)


def test_cgroup_narrows_each_tool(text):
    """The same work is done inside the cgroup and outside it, by processes of those names."""
    log = text("narrowed", "narrowed.json")
    for tool, member in {"biosnoop": "thread", "fileslower": "process", "capable": "process"}.items():
        assert {row.get(member) for row in objects_of(log, tool)} & {"inside", "outside"} == {"inside"}, tool
    assert columns(objects_of(log, "oomkill"), "trigger") == [("inside",)]
    assert {row["process"] for row in objects_of(log, "filetop")[0]["files"]} & {"inside", "outside"} == {"inside"}
    assert objects_of(log, "cachestat")[0]["pages"][0]["dirtied"] in range(200, 400)


def test_cgroup_narrows_a_plain_script_by_the_owner_of_each_event(text):
    assert set(text("narrowed", "narrowed.txt").splitlines()) == {"complete inside", "served inside", "kill inside"}


def test_error_leaves_partial_results(objects):
    rows = objects("partial", "partial.json")
    partial = {row["example"]: row for row in rows if row.get("partial")}
    assert set(partial) == set(TOOLS)
    assert columns(partial["filetop"]["files"], "writes reads") == [(5, 0)]
