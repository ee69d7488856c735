# SPDX-License-Identifier: GPL-2.0-or-later
"""Opens the pages that the tracer wrote in a guest, and checks their figures against the captures of the same runs."""

import functools
import re
from pathlib import Path

import pytest

from harness.kernels import MAIN
from harness.support import FIXTURES, IN_GUEST, shell, succeed
from profiling.test_profilers import weight_of
from unit.timeline.stories import ask, query

pytestmark = [pytest.mark.guest, pytest.mark.shares("page-real-runs")]


def add_steps(batch):
    shell("c++ -O1 -g -pthread $FIXTURES/known_work.cc -o known_work\n"
          "cc -O1 $FIXTURES/main_loop.c -o main_loop $(pkg-config --cflags --libs glib-2.0)", cwd=batch.folder)
    for module in "record", "cpu_offcpu_alloc_stalls", "pytop":
        succeed("spile", "-r", batch.kernel, "-p4", "-m", module, *(f"--example={name}" for name in module.split("_")),
                cwd=batch.folder)
    batch.add("pages", functools.partial(list, [f"exec sh {FIXTURES / 'pages.sh'}"]))


@pytest.fixture(scope="session")
def result(batch_of):
    return lambda name: batch_of(MAIN, add_steps).result("pages", name)


def folded_profiles(capture):
    """Gives each profile of a capture as folded stacks, by its name."""
    said = succeed("spile-run", "-w", "-o", "/dev/null", "--from", capture, "--report=first.folded").stderr
    return Path("first.folded").read_text(), {
        name: Path(file).read_text() for name, file in re.findall(r"the profile '(.*)' goes to (.*)", said)}


@pytest.mark.usefixtures("runtimes")
def test_reports_of_vm_have_the_timeline(page):
    succeed("spile", *IN_GUEST, "--example=record", "-G", "hz=99", "--report=x.html", "--report=x.trace.json",
            "--report=x.folded", "-c", "sleep 0.5")
    assert page.open("x.html").total == weight_of(Path("x.folded").read_text(), "") and "sleep" in page.names("threads")
    page.open("x.html", profile="critical-path", search="nanosleep: timer")
    assert page.rows("functions")[0][1] == pytest.approx(0.5e9, rel=0.2)
    assert '"name":"Blocked"' in Path("x.trace.json").read_text()


def test_header_of_a_live_run(page, result):
    header = " ".join(page.open(result("several.html")).text("#runs").split())
    facts = {fact["key"]: fact["value"] for fact in ask(result("several.spile"))["capture"]}
    assert header.startswith(f"/dev/shm/main_loop Host {facts['host']} Kernel {facts['kernel']} CPUs 2 Date 20")
    assert float(re.search(r"Length ([\d.]+) s", header)[1]) == pytest.approx(float(facts["seconds"]), rel=0.01)
    assert float(facts["seconds"]) > 1.9 and "Settings hz=99 threshold_ms=300" in header


def test_cpu_agrees_with_the_capture_in_a_range_and_by_line(page, result):
    capture = result("work.spile")
    assert page.open(result("work.html")).total == ask(capture, "cpu")["total"] > 100
    [(burnt,)] = query(capture, "SELECT end_ns FROM marks WHERE name = 'burnt'")
    since, until = round(burnt / 2e9, 3), round(burnt / 1e9, 3)
    options = f"--since={since}s", f"--until={until}s"
    page.open(result("work.html"), function="spin", **{"from": since, "to": until})
    assert page.total == ask(capture, "cpu", *options)["total"]
    lines = query(capture, "SELECT 'line ' || line, count(*), sum(depth = 0) FROM samples JOIN frames USING (stack) "
                           "WHERE function = 'spin' GROUP BY line ORDER BY line", *options)
    assert page.rows("lines") == lines and lines and "known_work.cc" in page.text("#details")


def test_off_cpu_agrees_with_the_capture_and_leads_with_the_lock(page, result):
    capture = result("work.spile")
    assert page.open(result("work.html"), profile="off-CPU", waits="all").total == ask(capture, "offcpu")["total"]
    start, end, tid, waker = query(capture, """SELECT start_ns, woken_ns, tid, waker_tid FROM waits WHERE stack IN
        (SELECT stack FROM frames WHERE function LIKE 'update_shared_table%') ORDER BY blocked_ns DESC LIMIT 1""")[0]
    page.open(result("work.html"), profile="off-CPU", tid=tid, **{"from": start / 1e9, "to": end / 1e9})
    assert page.text("#functions .reason") == "futex" and page.total == pytest.approx((end - start) / 1000, abs=1)
    assert "sched" not in page.names("functions")[0] and "switch" not in page.names("functions")[0]

    page.run("shown.timeline.reveal([...shown.report.threads.byNumber.values()].find(({tid}) => tid === arguments[0]))",
             tid)
    row = page.box_of("#threads [aria-selected=true] .track")
    page.click_at(row["x"] + row["width"] / 2, row["y"] + 10)
    assert any(name.startswith("update_shared_table") for name in page.names("stack"))
    page.find("#waker button").click()
    assert page.text("#details h2").startswith("Running") and f"({waker})" in page.text("#details .fact")


def test_critical_path_and_replay_agree_with_the_live_page(page, result):
    [(length,)] = query(result("work.spile"), "SELECT sum(time_ns) FROM critical_path")
    assert page.open(result("work.html"), profile="critical-path").total == length
    succeed("spile-run", "-w", "--from", result("work.spile"), "--report=again.html")
    assert page.open("again.html", profile="critical-path").total == length


def test_several_profiles_at_once_agree_with_the_capture(page, result):
    first, others = folded_profiles(result("several.spile"))
    profiles = {"cpu": first, **others}
    assert profiles.keys() == {"cpu", "off-CPU", "allocated", "spans"}
    page.open(result("several.html"), waits="all")
    for name, folded in profiles.items():
        page.select("profile", name)
        assert page.total == weight_of(folded, "") > 0, name
        assert dict(row[:2] for row in page.rows("tree"))["main_loop"] == weight_of(folded, "^main_loop[; ]"), name
        assert "main_loop" not in page.names("functions")
    page.open(result("several.html"), profile="allocated", function="g_malloc")
    assert re.fullmatch(r"[\d.]+ [kM]B", page.text("#total"))
    assert sum(row[1] for row in page.rows("callers")) == weight_of(others["allocated"], ";g_malloc[; ]") > 0


def test_python_function_is_one_row_with_a_weight_for_each_line(page, result):
    folded, _ = folded_profiles(result("python.spile"))
    page.open(result("python.html"), function="both (two_lines.py)")
    assert page.total == weight_of(folded, "") and "Python" in page.text("#graph-legend")
    long, short = (weight_of(folded, rf";both \(two_lines.py:{line}\)") for line in (14, 15))
    assert [row[:2] for row in page.rows("lines")] == [("line 14", long), ("line 15", short)] and long > short
    page.press("/", "spin (")
    assert [row[2] for row in page.rows("functions")] == [weight_of(folded, r";spin \(")]


def test_comparison_agrees_with_its_table(page, result):
    sections = ask("--diff", result("work.spile"), result("more.spile"), "--top=9999", "--report=d.html")["profiles"]
    page.open("d.html")
    assert len(sections) == 3
    for section in sections:
        page.select("profile", " ".join(filter(None, [section["name"], section["waits"]])))
        assert page.total == (section["total"]["before"], section["total"]["after"])
        first = next(row for row in section["functions"] if row["kind"] != "process")
        assert page.rows("functions")[0] == (first["function"], *(
            (first[part]["before"], first[part]["after"]) for part in ("self", "total")))
