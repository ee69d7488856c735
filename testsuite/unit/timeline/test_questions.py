# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests spile-report's questions, filters and outputs on a story whose figures are known exactly."""

import json
import os
import re
import sqlite3
from pathlib import Path

import pytest

from harness.support import TESTSUITE, TOP, refuse, run, succeed
from unit.stream import streams
from unit.stream.captures import capture, entries, of_pieces
from unit.timeline.stories import EVERYTHING, MS, NEEDS_TIMELINE, Cause, Left, Recorded, Story, Timed, Wait, ask, query

QUESTIONS = ["cpu", "offcpu", "cputop", "syscallstats", "iolatency", "schedlatency", "irqstats", "processes",
             "critical-path"]


def workday(name="server", recorded=EVERYTHING):
    story = Story(1000, recorded)
    server = story.thread(10, name)
    story.thread(30, "outsider", is_reported=False)
    job = server.fork(100, 20, "job", "--fast")
    for at in (50, 60, 70):
        server.sample(at, "accept")
    server.call(10, 11, "read", 5)
    server.call(20, 23, "read", -11)
    server.block(200, 600, job, "await_job", latency=4)
    server.call(199, 605, "wait4", 20)
    job.sample(150, "compute")
    job.preempt(200, 300)
    job.block(400, 500, Cause.DISK, "load", Wait.HELD_UP, Left.FOR_IO, latency=2)
    job.send(500, Timed.BLOCK_IO, cpu=0, other=0, first=90 * MS, text=b"sda")
    job.send(550, Timed.INTERRUPT, other=2, first=MS, text=b"local timer")
    job.exit(600, 3 << 8)
    server.mark(900)
    return story


@pytest.fixture
def day():
    return workday().save()


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


@pytest.mark.parametrize("options, wanted", [
    ([], [(10, 596), (20, 298.001)]), (["--since", "0.25", "--until", "450ms"], [(20, 100)]),
    (["--process", "job"], [(20, 298.001)]), (["--pid", "10", "--until", "0.1s"], [(10, 100)]),
    (["--tid", "30"], [(30, 1000)]), (["--since", "mark:done"], [(10, 100)]), (["--top", "1"], [(10, 596)])])
def test_cputop_has_the_time_of_the_chosen_threads_within_the_range(day, options, wanted):
    assert pick(ask(day, "cputop", *options)["threads"], "tid", "time_ms") == wanted


def test_cputop_has_shares_of_the_range_and_every_cpu(day):
    answer = ask(day, "cputop", "--until", "0.2s")
    assert pick(answer["threads"], "thread", "cpu_percent") == [("server", 100), ("job", 50)]
    assert pick(answer["cpus"], "cpu", "time_ms") == [(0, 0), (1, 200), (2, 0), (3, 100)]


def test_cpu_has_the_samples_in_the_range(day):
    assert pick(ask(day, "cpu")["functions"], "function", "self") == [("accept", 3), ("compute", 1)]
    assert pick(ask(day, "cpu", "--since", "55ms", "--until", "65ms")["functions"], "function", "self") == [
        ("accept", 1)]
    assert pick(ask(day, "cpu", "--by", "pid")["stacks"], "process") == [("server (10)",), ("job (20)",)]


def test_offcpu_parts_idle_waits_from_others_and_cuts_them_at_the_range(day):
    answer = ask(day, "offcpu", "--since", "450ms")
    assert pick(answer["stacks"], "frames", "weight") == [(["load"], 50000)]
    assert pick(answer["idle_stacks"], "frames", "weight") == [(["await_job"], 150000)]


def test_offcpu_leaves_out_what_a_thread_and_its_waiter_lost_to_spile():
    story = Story(1000)
    parent, child, tracer = story.thread(10, "parent"), story.thread(11, "child"), story.thread(12, "spile-run")
    child.block(200, 500, tracer, left=Left.HELD)
    parent.block(100, 600, child)
    assert ask(story.save(), "offcpu")["total"] == 200000


def test_wait_that_began_before_the_run_is_marked_and_has_its_stack():
    story = Story(1000)
    story.thread(10, "waker").send(300, Timed.WAKE, other=11)
    story.send(300, Timed.SWITCH, cpu=2, other=11)
    story.thread(11, "early", at=300).send(300, Timed.FOUND_WAITING, first=Left.BLOCKED, stack=story.stack("hang"))
    assert pick(ask(story.save(), "offcpu")["stacks"], "process", "frames", "weight") == [
        ("early", ["[blocked before the run]", "hang"], 300000)]


def test_syscallstats_counts_each_call_where_it_ends(day):
    answer = ask(day, "syscallstats")
    assert pick(answer["calls"], "count", "pid", "call") == [(2, 10, "read"), (1, 10, "wait4")]
    assert pick(answer["failures"], "count", "call", "error") == [(1, "read", "EAGAIN")]
    assert answer["latency"][1] == {"kind": "read", "count": 2, "total_us": 4000, "min_us": 1000, "mean_us": 2000,
                                    "max_us": 3000, "deviation_us": 1414.214,
                                    "p50_us": 1000, "p90_us": 3000, "p99_us": 3000}
    assert pick(answer["histogram"], "kind", "from_us")[1:] == [("read", 524.288), ("read", 2097.152)]
    assert pick(ask(day, "syscallstats", "--since", "0.5s")["worst"], "kind", "time_us", "at_seconds") == [
        ("wait4", 406000, 0.199)]
    assert pick(ask(day, "syscallstats", "--until", "0.5s")["latency"], "kind") == [("read",)]


def test_percentiles_are_within_two_percent_of_the_nearest_rank():
    story = Story(1000)
    story.thread(10, "disk")
    times = [round(1000 * 1.013 ** step) for step in range(777)]
    for time in times:
        story.send(500, Timed.BLOCK_IO, thread=10, other=0, first=time, text=b"sda")
    row, = ask(story.save(), "iolatency")["latency"]
    assert [1000 * row[name] for name in ("p50_us", "p90_us", "p99_us")] == pytest.approx(
        [times[388], times[699], times[769]], rel=1 / 64)


@pytest.mark.parametrize("question, wanted", [
    ("iolatency", [("sda read", 1, 90000), ("read", 2, 4000)]), ("irqstats", [("local timer", 1, 1000)]),
    ("schedlatency", [("after preemption", 1, 100000), ("after wakeup", 3, 6000)])])
def test_latencies(day, question, wanted):
    assert pick(ask(day, question)["latency"], "kind", "count", "total_us") == wanted


def test_processes_has_each_programs_life(day):
    assert ask(day, "processes")["processes"][1] == {
        "start_seconds": 0.1, "time_ms": 500, "cpu_ms": 298, "pid": 20, "parent": 10, "ending": "exit 3",
        "command": "job --fast"}


def test_reused_id_is_another_thread():
    story = Story(1000)
    shell = story.thread(10, "shell")
    shell.fork(100, 20, "first").exit(200)
    shell.fork(300, 20, "second").exit(600, 9)
    path = story.save()
    assert pick(ask(path, "cputop", "--tid", "20")["threads"], "thread", "time_ms") == [
        ("second", 300.001), ("first", 100.001)]
    assert pick(ask(path, "processes", "--pid", "20")["processes"], "command", "ending") == [
        ("first", "exit 0"), ("second", "signal 9")]


def test_overview_has_the_counts_and_the_marks(day):
    text = succeed("spile-report", day).stdout
    assert re.search(r"^  samples +4$", text, re.M) and re.search(r"^ +0\.900000  done$", text, re.M)
    assert re.search(r"^ +59\.6 +596\.000  server$", text, re.M)


@pytest.mark.parametrize("question", QUESTIONS)
def test_every_question_writes_every_report(day, question):
    endings = ["folded", "svg", "html", "pb.gz", "trace.json", "db"]
    succeed("spile-report", day, question, *(f"--report=out.{ending}" for ending in endings))
    assert all(Path(f"out.{ending}").stat().st_size for ending in endings)
    assert re.fullmatch(r"((server|job)(;.*)? [1-9]\d*\n)+", Path("out.folded").read_text())


@pytest.mark.parametrize("question", QUESTIONS)
def test_every_answer_that_a_loss_touches_says_so(question):
    story = workday()
    story.send(700, Timed.SAMPLE, cpu=0)
    story.send(800, Timed.LOSS, cpu=0, first=7)
    path = story.save(lost=7)
    said = "7 events were lost between 0.700 s and 0.800 s"
    assert f"\nIncomplete: {said}" in succeed("spile-report", path, question, "--report=out.svg").stdout
    assert "partial: some of the run is missing" in Path("out.svg").read_text()
    assert ask(path, question)["incomplete"][0].startswith(said)
    assert "incomplete" not in ask(path, question, "--since=0.85s")


@pytest.mark.parametrize("ending, said", [
    ({"nested": 3, "lost": 2}, "5 events were lost or skipped, and it is not known when"),
    ({"is_cut": True}, "the capture was cut short, before its run ended"),
    ({"has_failed": True}, "an error ended the run early"), ({"unkept": 4}, "no room to keep a stack 4 times")])
def test_other_gaps_are_told(ending, said):
    path = workday().save(**ending)
    assert said in ask(path, "cputop")["incomplete"][0]
    assert said in succeed("spile-report", path, "--sql", "SELECT 1").stderr


def test_stack_that_a_cut_capture_never_named_is_marked():
    assert ask(workday().save(is_cut=True), "cpu")["stacks"][0]["frames"] == ["[stack not saved]"]


def test_flight_recorders_window_starts_with_each_threads_state():
    answer = ask(workday().save(dropped_until=450), "offcpu")
    assert answer["seconds"] == 0.55
    assert pick(answer["idle_stacks"], "frames", "weight") == [(["[blocked before the run]", "await_job"], 150000)]


def test_kinds_that_were_left_out_are_named():
    path = workday(recorded=EVERYTHING & ~Recorded.SYSCALLS).save()
    refuse("recorded with syscalls=0", "spile-report", path, "syscallstats")
    assert ask(path, "iolatency")["incomplete"] == ["the capture was recorded with syscalls=0"]
    result = succeed("spile-report", path, "cpu", "--process=outsider")
    assert "did not cover those threads" in result.stdout and "has nothing for that question" in result.stderr


def test_sql_joins_the_tables_and_honours_the_filters(day):
    sql = "SELECT function, count(*) FROM samples JOIN frames USING (stack) GROUP BY 1 ORDER BY 2"
    assert query(day, sql) == [("compute", 1), ("accept", 3)]
    assert query(day, sql, "--tid=20") == [("compute", 1)]
    assert query(day, "SELECT cause, waker, blocked_ns, latency_ns, is_idle FROM waits WHERE tid = 10") == [
        ("thread", "job", 400 * MS, 4 * MS, 1)]
    assert query(day, "SELECT count(*) FROM runs a JOIN runs b USING (thread_id)") == [(2 * 2 + 4 * 4,)]
    assert succeed("spile-report", day, "--sql", "SELECT 1.5 AS a, NULL AS b; -- no more").stdout == (
        "    a  b\n  1.5  -\n")
    refuse("the query failed: no such table: absent", "spile-report", day, "--sql", "SELECT * FROM absent")


def test_database_has_the_tables_and_columns_that_the_manual_lists(day):
    succeed("spile-report", day, "--report", "day.db")
    database = sqlite3.connect("day.db")
    manual = (TOP / "docs/recording.md").read_text().partition("\n## SQL\n")[2].partition("\n## ")[0]
    common = set(re.findall(r"`(\w+)`", re.search(r"^Each of the first nine.*?\n\n", manual, re.M | re.S)[0]))
    listed = {name: set(re.findall(r"`(\w+)`", columns)) | (common if number < 9 else set()) for number, (name, columns)
              in enumerate(re.findall(r"^\| `(\w+)` \|.*\| (.*) \|$", manual, re.M))}
    assert listed == {name: {column[1] for column in database.execute(f"PRAGMA table_info({name})")}
                      for name, in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    assert database.execute("SELECT sum(time_ns) FROM critical_path").fetchone() == (900 * MS,)
    assert os.geteuid() or Path("day.db").stat().st_mode & 0o077 == 0


def test_trace_events_have_states_that_fill_each_threads_life_and_wake_ups(day):
    succeed("spile-report", day, "--report", "asked.trace.json")
    succeed("spile-run", "--from", day, "--report", "replayed.trace.json")
    assert Path("asked.trace.json").read_text() == Path("replayed.trace.json").read_text()
    events = json.loads(Path("asked.trace.json").read_text())["traceEvents"]
    assert sorted((event["ts"] / 1000 - 5000, event["dur"] / 1000, event["name"])
                  for event in events if event["ph"] == "X" and event["tid"] == 10) == [
        (0, 200, "Running"), (200, 400, "Blocked"), (600, 4, "Waiting for a CPU"), (604, 396, "Running")]
    flows = sorted((event["id"], event["ph"] == "f", event["tid"], event["ts"] / 1000 - 5000)
                   for event in events if event["ph"] in "sf")
    assert [flow[2:] for flow in flows] == [(20, 600), (10, 604), (10, 100), (20, 100)]
    assert [event["name"] for event in events if event["ph"] == "i"] == ["done"]


@pytest.mark.parametrize("question", ["cpu", "cputop", "processes", "critical-path", "--sql=SELECT * FROM runs"])
def test_names_stay_text(question):
    path = workday(b"\x1b[2J\xff'\"\n</").save()
    assert json.dumps("\\033[2J\\377'\"\\n</") in json.dumps(ask(path, question))
    assert "\x1b" not in succeed("spile-report", path, question).stdout


@pytest.mark.parametrize("arguments, message", [
    ("cpuu", "there is no question 'cpuu'; did you mean 'cpu'?"), ("cpu offcpu", "was also given 'offcpu'"),
    ("cpu --since 1,2s", "--since takes a time from the start, such as 1.2s"),
    ("cpu --since 2s", "ends at 1.000 s, so it has nothing from 2.000 s on"),
    ("cpu --since 0.5 --until 200ms", "--until 200ms is not after --since 0.5"),
    ("cpu --until mark:nothing", "has no mark 'nothing'"), ("cpu --pid 0", "--pid"),
    ("cpu --process nobody", "no thread in story.spile matches --process nobody"),
    ("cpu --pid 1 --pid 2", "--pid may be given only once"), ("cpu --report x.txt", "--report needs a name that ends"),
    ("cpu --report nowhere/x.db", "cannot write the report nowhere/x.db"), ("cpu --to done", "--to says where"),
    ("--sql=--nothing", "the query has no statement that gives rows"),
    ("cputop --by pid", "--by groups"), ("--what", "there is no option --what"), ("cpu --top", "--top needs a value")])
def test_bad_request_is_refused_with_its_cause(day, arguments, message):
    refuse(message, "spile-report", day, *arguments.split())


def test_report_does_not_overwrite_its_capture():
    refuse("--report would overwrite day.db", "spile-report", workday().save("day.db"), "--report=./day.db")


def test_rows_past_the_memory_limit_are_refused_unless_a_range_leaves_them_out():
    # These are two packed switches, to the threads 40 and 41, each 50 ns after the last.
    switches = bytes.fromhex("03 04 64 28  03 04 64 29") * 6000000
    start = streams.event(streams.timed_item(Timed.START, 0, other=EVERYTHING))
    Path("huge.spile").write_bytes(of_pieces(entries(streams.script(stack_needs=NEEDS_TIMELINE), start) + switches))
    sql = "SELECT count(*) FROM runs, (SELECT 1 FROM waits LIMIT 1)"
    refuse("narrow it with --since and --until, or, to allow more memory", "spile-report", "huge.spile", "--tid=40",
           "--sql", sql)
    assert query("huge.spile", sql, "--tid=40", "--until=0.999999ms") == [(10000,)]


def test_capture_that_a_release_saved_gives_the_answers_that_it_gave():
    folder = TESTSUITE / "released/capture-1"
    for question, saved in json.loads((folder / "answers.json").read_text()).items():
        answer = ask(folder / "record.spile", question)
        # These members are newer than the saved answers.
        for row in answer.get("latency", []):
            assert row["min_us"] <= row.pop("p50_us") <= row.pop("p90_us") <= row.pop("p99_us") <= row["max_us"]
        assert {key: answer[key] for key in saved} == saved


def test_capture_of_another_script_has_an_overview_and_no_more():
    Path("plain.spile").write_bytes(capture(streams.script("ohello\n"), streams.event(streams.item(0)), streams.end()))
    assert "spile-run --from" in succeed("spile-report", "plain.spile").stdout
    refuse("has no timed events, such as 'spile --example record' takes", "spile-report", "plain.spile", "cpu")


@pytest.mark.parametrize("fields", [{"kind": 99}, {"kind": Timed.SWITCH, "first": 5}, {"kind": Timed.WAKE, "first": -1},
                                    {"kind": Timed.SAMPLE, "cpu": 1 << 31}, {"kind": Timed.SAMPLE, "stack": 1 << 40}])
def test_impossible_event_is_damage(fields):
    story = workday()
    story.send(500, **fields)
    result = run("spile-report", story.save(), "cputop")
    assert (result.returncode, result.stdout) == (1, "") and "story.spile is damaged" in result.stderr
