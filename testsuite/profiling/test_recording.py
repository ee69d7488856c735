# SPDX-License-Identifier: GPL-2.0-or-later
"""Records known work in a guest, and asks the captures on the host. The tests share one boot of each kernel."""

import functools
import json
import re
from pathlib import Path

import pytest

from harness.kernels import RUNS_EVERYTHING
from harness.support import FIXTURES, shell, succeed
from profiling.test_profilers import weight_of
from unit.timeline.stories import ask

pytestmark = [pytest.mark.guest, pytest.mark.shares("recording"), pytest.mark.parametrize("kernel", RUNS_EVERYTHING)]

LIVE_TOOLS = ["cpu", "offcpu", "cputop", "syscallstats", "iolatency", "schedlatency", "irqstats"]


def add_steps(batch):
    shell("c++ -O1 -g -pthread $FIXTURES/known_work.cc -o known_work", cwd=batch.folder)
    for module, examples in {"record": ["record"], "together": ["record", *LIVE_TOOLS]}.items():
        succeed("spile", "-r", batch.kernel, "-p4", "-m", module, *(f"--example={name}" for name in examples),
                cwd=batch.folder)
    for step in ("together", "awaited", "lossy"):
        batch.add(step, functools.partial(list, [f"exec sh {FIXTURES / 'recording.sh'} {step}"]))


@pytest.fixture(scope="session")
def results(batch_of):
    return lambda kernel, name: batch_of(kernel, add_steps).result(name.partition(".")[0], name)


def both_answers(results, kernel, question):
    """Gives the live tool's summary, and the capture's answer."""
    lines = results(kernel, "together.txt").read_text().splitlines()
    return (json.loads(next(line for line in lines if line.startswith(f'{{"example":"{question}"'))),
            ask(results(kernel, "together.spile"), question, "--top=999"))


def by(rows, keys, value):
    return {tuple(row[key] for key in keys.split()): row[value] for row in rows}


def test_syscallstats_agrees_with_the_live_tool(results, kernel):
    live, asked = both_answers(results, kernel, "syscallstats")
    assert len(live["calls"]) > 30 and live["failures"]
    assert by(asked["calls"], "pid call process", "count") == by(live["calls"], "pid call process", "count")
    assert by(asked["failures"], "call error", "count") == by(live["failures"], "call error", "count")
    assert asked["latency"][0]["total_us"] == pytest.approx(live["latency"][0]["total_us"], rel=0.02)


@pytest.mark.parametrize("question, kind, tolerance", [("iolatency", "sda read", 0.1),
                                                       ("irqstats", "local timer", 0.25)])
def test_counts_of_cases_agree_with_the_live_tool(results, kernel, question, kind, tolerance):
    live, asked = both_answers(results, kernel, question)
    assert by(asked["latency"], "kind", "count") == by(live["latency"], "kind", "count")
    assert by(asked["latency"], "kind", "total_us")[kind,] == pytest.approx(
        by(live["latency"], "kind", "total_us")[kind,], rel=tolerance)


def test_schedlatency_agrees_with_the_live_tool(results, kernel):
    live, asked = both_answers(results, kernel, "schedlatency")
    assert len(live["latency"]) == 2
    assert by(asked["latency"], "kind", "count") == pytest.approx(by(live["latency"], "kind", "count"), rel=0.05)
    assert by(asked["latency"], "kind", "total_us") == pytest.approx(by(live["latency"], "kind", "total_us"), rel=0.1)


def test_cputop_agrees_with_the_live_tool(results, kernel):
    live, asked = both_answers(results, kernel, "cputop")
    assert len(live["threads"]) > 32
    times = [by(side["threads"], "pid tid", "time_ms") for side in (live, asked)]
    assert times[0].keys() == times[1].keys()
    # The two read the clock at different points of each switch, and an emulated CPU can stall between those.
    assert sorted(times[1].values())[-4:] == pytest.approx(sorted(times[0].values())[-4:], rel=0.05)
    assert sum(times[1].values()) == pytest.approx(sum(times[0].values()), rel=0.03)


@pytest.mark.parametrize("question, report, patterns, tolerance", [
    ("cpu", "together.folded", ["", ";heavy", ";light"], 0.1),
    ("offcpu", "together.off-CPU.folded", ["", ";update_shared_table", "^sh;.*;wait4;"], 0.03)])
def test_profile_agrees_with_the_live_tool(results, kernel, question, report, patterns, tolerance):
    """Each of two samplers has its own timer, so their samples are not the same ones."""
    succeed("spile-report", results(kernel, "together.spile"), question, "--report=asked.folded")
    for pattern in patterns:
        live, asked = (weight_of(path.read_text(), pattern) for path in (results(kernel, report), Path("asked.folded")))
        assert asked == pytest.approx(live, rel=tolerance, abs=5) and live > 20


def test_critical_path_names_each_real_wait_with_its_python_frames_and_not_the_decoy(results, kernel):
    capture = results(kernel, "awaited.spile")
    steps = ask(capture, "critical-path", "--since=mark:ready", "--top=999")["steps"]
    wanted = [("server", "timer", 1500, "serve"), ("python3", "timer", 1100, "loop_until"),
              ("python3", "disk", 700, "read_disk"), ("python3", "network", 500, "await_packet")]
    waits = [step for step in steps if step["state"] not in ("running", "cpu")]
    for step, (thread, state, milliseconds, function) in zip(waits[:4], wanted, strict=True):
        assert (step["thread"], step["state"], step["time_ms"]) == (thread, state, pytest.approx(milliseconds, rel=0.1))
        assert any(frame.startswith(f"{function} (") for frame in step["frames"])
    running = next(step for step in steps if step["state"] == "running")
    assert running["time_ms"] > 280 and any(frame.startswith("compute (") for frame in running["frames"])
    assert "decoy" not in {step["thread"] for step in steps}
    assert ask(capture, "offcpu", "--process=decoy")["total"] > 3000000


def test_replay_has_the_live_runs_states(results, kernel):
    succeed("spile-run", "--from", results(kernel, "awaited.spile"), "--report=again.trace.json")
    live = results(kernel, "awaited.trace.json").read_text()
    assert Path("again.trace.json").read_text() == live and '"name":"Waiting for a CPU"' in live


def test_killed_run_keeps_its_last_second_and_places_its_losses(results, kernel):
    capture = results(kernel, "lossy.spile")
    assert [mark["name"] for mark in ask(capture)["marks"]] == ["calm", "last"]
    assert "incomplete" not in ask(capture, "syscallstats", "--until=mark:calm")
    answer = ask(capture, "syscallstats", "--process=dd")
    lost, cut = answer["incomplete"]
    assert cut == "the capture was cut short, before its run ended"
    kept = sum(row["count"] for row in answer["calls"] if row["call"] in ("read", "write"))
    assert kept < 60000 <= kept + int(re.match(r"(\d+) events were lost between", lost)[1])
