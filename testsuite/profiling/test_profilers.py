# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests the profilers and the summaries against work of a known amount. The tests share one boot of each kernel."""

import functools
import json
import re
import statistics

import pytest

from harness.kernels import RUNS_EVERYTHING, version_of
from harness.support import FIXTURES, TOP, shell, succeed

pytestmark = [pytest.mark.guest, pytest.mark.shares("profilers"),
              pytest.mark.parametrize("kernel", RUNS_EVERYTHING)]

# The scripts that each step of profile.sh runs, and the files that it leaves, by their stems. Scripts that an
# underscore joins share a module.
STEPS = {
    "cpu": ("cpu", "cpu"), "nap": ("offcpu", "nap"), "contend": ("offcpu", "contend"), "stalls": ("stalls", "stalls"),
    "go": ("cpu", "go"), "convoy": ("offcpu", "convoy timer"), "turns": ("stalls", "turns"),
    "held": ("offcpu_locks", "held"), "locks": ("locks", "locks mmap deadlock"),
    "running": ("offcpu alloc", "hang alloc leaks"), "cputop": ("cputop", "cputop"),
    "summaries": ("syscallstats memtop iousage iolatency schedlatency periods irqstats",
                  "syscallstats memtop iousage iolatency schedlatency periods irqstats log refreshed nested"),
}
# test_recording.py runs the one other script.
assert {name for scripts, _ in STEPS.values() for name in re.split("[ _]", scripts)} | {"record"} == {
    path.stem for folder in ("profile", "system") for path in (TOP / "examples" / folder).glob("*.stp")}


def prepare_step(step, kernel, folder):
    for name in STEPS[step][0].split():
        points = ["syscall.clock_nanosleep", "syscall.clock_nanosleep.return"] if name == "periods" else []
        examples = [f"--example={each}" for each in name.split("_")]
        succeed("spile", "-r", kernel, "-p4", "-m", name, *examples, *points, cwd=folder)
    return [f"exec sh {FIXTURES / 'profile.sh'} {step}"]


def add_steps(batch):
    shell("c++ -O1 -g -pthread $FIXTURES/known_work.cc -o known_work\n"
          "cc -O1 -g -pthread -D_GNU_SOURCE $FIXTURES/known_waits.c -o known_waits\n"
          "go build -ldflags='-s -w' -o busy $FIXTURES/busy.go\n"
          "cc -O1 $FIXTURES/main_loop.c -o main_loop $(pkg-config --cflags --libs glib-2.0)", cwd=batch.folder)
    for step in STEPS:
        batch.add(step, functools.partial(prepare_step, step, batch.kernel, batch.folder))


@pytest.fixture(scope="session")
def results(batch_of):
    def read(kernel, name):
        step = next(step for step, (_, stems) in STEPS.items() if name.partition(".")[0] in stems.split())
        path = batch_of(kernel, add_steps).result(step, name)
        return path if name.endswith(".gz") else path.read_text()

    return read


def weight_of(folded, pattern):
    return sum(int(line.rpartition(" ")[2]) for line in folded.splitlines() if re.search(pattern, line))


def row_of(summary, table, **wanted):
    return next(row for row in json.loads(summary)[table] if wanted.items() <= row.items())


def test_cpu_finds_three_to_one_at_the_rate_given(results, kernel):
    folded = results(kernel, "cpu.folded")
    heavy, light = (weight_of(folded, rf"^known_work;_start;.*;main;{name}\b") for name in ("heavy", "light"))
    assert heavy / light == pytest.approx(3, rel=0.25)
    assert 150 < heavy + light < 450
    assert re.search(r"^ +[\d.]+% +[\d.]+%  spin$", results(kernel, "cpu.txt"), re.M)


def test_stripped_go_has_whole_stacks_across_its_switches(results, kernel):
    folded = results(kernel, "go.folded")
    in_go = weight_of(folded, r";(main|runtime)\.")
    assert weight_of(folded, r"^[^;]*;runtime\.(goexit|mcall|mstart|rt0_go|morestack)\b") > 0.99 * in_go > 100
    assert weight_of(folded, r";main\.main;main\.callsLeaf;main\.leaf\b") == weight_of(folded, r";main\.leaf\b") > 0
    assert weight_of(folded, r";runtime\.goexit;.*;main\.grow;runtime\.morestack;runtime\.newstack\b")
    assert weight_of(folded, r";runtime\.goexit;.*;runtime\.systemstack;runtime\.")


def test_tables_and_flame_graphs_can_go_by_thread(results, kernel):
    roots = {line.partition(";")[0] for line in results(kernel, "go.folded").splitlines()}
    threads = set(re.findall(r"^busy/busy \((\d+)/(\d+)\)$", "\n".join(roots), re.M))
    assert len({pid for pid, _ in threads}) == 1 and len(threads) > 1
    assert re.search(r"% \d+ samples, in busy/busy \(\d+/\d+\)\n +self +total  function\n", results(kernel, "go.txt"))


def test_offcpu_puts_the_lock_and_its_holder_before_the_idle_pool(results, kernel):
    held_up, idle = results(kernel, "convoy.txt").split("\nIdle, ")
    waiter, holder = held_up.split("\n\n")[1].split("[held up by refiller-N]")
    assert "threads: worker (8)" in waiter and " take_buffer at " in waiter and " refill_pool at " in holder
    assert "await_work" not in held_up and "threads: pool (16)" in idle.split("\n\n")[1]
    folded = results(kernel, "convoy.folded")
    assert weight_of(folded, r";take_buffer;.*\[held up by .*;refill_pool\b") > 0.9 * weight_of(folded, ";take_buffer;")


def test_pprof_has_each_waits_owner_and_kind(results, kernel):
    def traces(*focus):
        return succeed("go", "tool", "pprof", "-symbolize=none", "-traces", *focus,
                       results(kernel, "convoy.pb.gz")).stdout

    workers = traces("-tagfocus=thread=worker", "-focus=take_buffer")
    assert [len(set(re.findall(rf"\b{label}: +(\d+)", workers))) for label in ("pid", "tid")] == [1, 8]
    assert "await_work" in traces("-tagfocus=wait=idle") and "take_buffer\n" not in traces("-tagfocus=wait=idle")


def test_offcpu_calls_a_timer_a_timer(results, kernel):
    folded = results(kernel, "timer.folded")
    assert weight_of(folded, r";long_nap;.*;\[woken by a timer\] ") == weight_of(folded, r";long_nap;.*nanosleep") > 7e5


def test_offcpu_leaves_out_spiles_holds_even_from_a_parents_wait(results, kernel):
    folded = results(kernel, "held.folded")
    assert "wait_for_image" not in folded and not weight_of(folded, "^spile-run;")
    assert weight_of(folded, "^held_work;") < 1.3e6 and weight_of(folded, r"^held_work;.*;nap;") >= 9e5
    # Two shells wait for the nap of 0.9 s, and one for the sleep of 3.5 s. With the hold, each of the two would wait
    # 4.4 s. If both examples took it off, they would not wait at all.
    assert 3.5e6 + 2 * 0.9e6 < weight_of(folded, r"^sh;.*wait4") < 3.5e6 + 2 * 3e6


@pytest.mark.parametrize("waiter, lock, holder", [
    ("take_buffer", "pool_lock", "refill_pool"), ("read_table", r"table_lock\+0x8", "write_table"),
    ("use_connection", "connections", "use_connection"),
    ("peek_at_file", "the lock on /dev/shm/known_waits.lock", "hold_file")])
def test_locks_names_each_lock_and_its_holder(results, kernel, waiter, lock, holder):
    folded = results(kernel, "locks.folded")
    behind = weight_of(folded, rf";{waiter};.*;\[{lock}, held up by [^;]*\];.*;{holder}\b")
    assert behind > 0.8 * weight_of(folded, rf";{waiter};.*;\[{lock}") > 2e5
    row = re.search(rf"^ +[\d.]+ +\d+((?: +[\d.]+){{4}})  {lock}, in known_waits \(\d+\)$",
                    results(kernel, "locks.txt"), re.M)
    p50, p90, p99, longest = map(float, row[1].split())
    assert p50 <= p90 <= p99 <= longest and p99 > 0
    # With PREEMPT_RT, the pool's threads do wait for a lock of the kernel as they are killed.
    assert not weight_of(folded, r"^[^[]*;pthread_cond_wait;[^[]*\[(?!kernel: )")


def test_locks_says_what_it_left_out(results, kernel):
    assert int(re.search(r"^-G conditions=1 adds (\d+) waits", results(kernel, "locks.txt"), re.M)[1]) >= 16


def test_locks_sees_the_kernels_own(results, kernel):
    folded = results(kernel, "mmap.folded")
    behind = weight_of(folded, r";map_a_page;.*;\[kernel: mmap_lock, held up by filler\];.*;fill_pages\b")
    # Before Linux 5.19 the waits that only spin are seen too, and no one wakes those.
    among = "mmap_lock, held up by " if version_of(kernel) < (5, 19) else "mmap_lock"
    assert behind > 0.5 * weight_of(folded, f";map_a_page;.*{among}") > 0


def test_locks_shows_both_sides_of_a_deadlock_from_before_the_run(results, kernel):
    folded = results(kernel, "deadlock.folded")
    assert weight_of(folded, r";main;lock_both;.*, held up by backwards\];.*;lock_both;lock_backwards\b") > 9e5
    assert weight_of(folded, r";lock_backwards;lock_both;.*, held up by known_waits\];.*;lock_both;main\b") > 9e5


def test_stalls_samples_all_through_each_turn_and_counts_no_time_twice(results, kernel):
    folded = results(kernel, "turns.folded")
    printed = results(kernel, "turns.txt")
    turns = [float(ms) for ms in re.findall(r"([\d.]+) ms  \S+ main loop iteration$", printed, re.M)]
    assert len(turns) == 3
    assert weight_of(folded, r"^known_waits;.*;main\b") == pytest.approx(1000 * sum(turns), rel=0.02)
    planted = {"cheap_input": 40, "expensive_layout": 240, "many_naps": 120, "long_nap": 160}
    for function, milliseconds in planted.items():
        assert 0.7 < weight_of(folded, f";{function}\\b") / (3000 * milliseconds) < 1.6, function


def test_offcpu_finds_the_sleep_between_its_limits(results, kernel):
    folded = results(kernel, "nap.folded")
    assert 900000 <= weight_of(folded, r"^known_work;.*;main;nap;.*schedule") < 990000
    assert not weight_of(folded, "^sleep;")


def test_offcpu_names_the_caller_of_a_contended_lock(results, kernel):
    folded = results(kernel, "contend.folded")
    waiting = r";update_shared_table;.*pthread_mutex_lock.*;\[woken by known_work\];.*unlock.*;update_shared_table"
    assert weight_of(folded, waiting) > 0.7 * weight_of(folded, "")
    heaviest = results(kernel, "contend.txt").split("\n\n")[1]
    assert re.search(r"pthread_mutex_lock.*\n(.*\n)* +update_shared_table at \S*known_work.cc:\d+", heaviest)


def test_offcpu_marks_waits_that_began_before_or_never_end(results, kernel):
    folded = results(kernel, "hang.folded")
    whole = weight_of(folded, r"start_thread;.*;hang;.*pause.*;\[blocked for the whole run\]")
    before = weight_of(folded, r";main;.*read.*;\[blocked before the run\]")
    after = weight_of(folded, r";main;hang;.*pause.*;\[still blocked at the end\]")
    assert before > 0 and after > 1000000
    assert before + after == pytest.approx(whole, rel=0.15)


def test_alloc_counts_each_allocation_once_in_a_running_process(results, kernel):
    assert weight_of(results(kernel, "alloc.folded"), ";main;allocate") == 100000
    assert re.fullmatch(r"known_work;.*;main;allocate;operator new\(unsigned long\) 30000\n",
                        results(kernel, "leaks.folded"))


def test_stalls_finds_the_callbacks_and_not_the_idle_poll(results, kernel):
    spans = [event for event in json.loads(results(kernel, "stalls.trace.json"))["traceEvents"]
             if "g_main_loop_run" in event["args"].get("stack", [])]
    found = [(span["name"], *[name for name in span["args"]["stack"] if "callback" in name]) for span in spans]
    assert found == [("clock_nanosleep", "sleep_in_callback"), ("main loop iteration", "sleep_in_callback"),
                     ("poll", "poll_in_callback"), ("main loop iteration", "poll_in_callback"),
                     ("main loop iteration", "compute_in_callback")]
    assert all(0 <= span["dur"] / 1000 - length < 200 for span, length in zip(spans, [900, 900, 400, 400, 600]))


def test_cputop_agrees_with_the_kernel(results, kernel):
    summary = json.loads(results(kernel, "cputop.txt"))
    (thread,) = summary["threads"]
    assert thread["time_ms"] == pytest.approx(1000 * float(results(kernel, "cputop.truth")), rel=0.03)
    assert thread["cpu_percent"] == pytest.approx(thread["time_ms"] / summary["seconds"] / 10, abs=0.2)
    assert sum(cpu["time_ms"] for cpu in summary["cpus"]) == pytest.approx(thread["time_ms"], abs=0.01)


def test_syscallstats(results, kernel):
    summary = results(kernel, "syscallstats.txt")
    assert row_of(summary, "calls", call="write")["count"] == 25
    assert row_of(summary, "failures", call="rmdir") == {"count": 5, "call": "rmdir", "error": "ENOENT"}
    assert json.loads(summary)["latency"][0]["kind"] == "clock_nanosleep"


def test_memtop(results, kernel):
    row = row_of(results(kernel, "memtop.txt"), "processes", process="known_work")
    assert 40000 <= row["allocated_kb"] < 50000 and row["freed_kb"] >= 40000


def test_iousage(results, kernel):
    summary = results(kernel, "iousage.txt")
    assert row_of(summary, "files", file="/dev/sda", read_bytes=100000, written_bytes=100000)
    assert row_of(summary, "processes", process="known_work")["written_bytes"] == 100000
    assert row_of(summary, "devices", device="sda")["written_bytes"] == 102400
    refreshed = results(kernel, "refreshed.txt")
    assert refreshed.count("Over ") > 2
    assert sum(map(int, re.findall(r"(\d+)  /dev/sda\n", refreshed))) == 100000


def test_iolatency(results, kernel):
    summary = results(kernel, "iolatency.txt")
    write, fsync, device = (row_of(summary, "latency", kind=kind) for kind in ("write", "fsync", "sda write"))
    assert write["count"] == 25
    assert fsync["count"] == 1
    assert 1000 <= device["max_us"] < fsync["max_us"]


def test_schedlatency_and_irqstats(results, kernel):
    row = row_of(results(kernel, "schedlatency.txt"), "latency", kind="after wakeup")
    assert row["count"] >= 3 and 0 < row["min_us"] < 300000
    assert row_of(results(kernel, "schedlatency.txt"), "worst", thread="known_work")
    kinds = {row["kind"]: row for row in json.loads(results(kernel, "irqstats.txt"))["latency"]}
    assert kinds["local timer"]["count"] > kinds["soft TIMER"]["count"] > 0
    assert any("virtio" in kind for kind in kinds)


def test_periods_and_the_figures_of_latency(results, kernel):
    summary = json.loads(results(kernel, "log.txt"))
    times = [case["time_us"] for case in summary["worst"]]
    assert all(0 <= time - slept < 100000 for time, slept in zip(times, [900000, 600000, 300000], strict=True))
    assert summary["latency"][0].pop("p50_us") == pytest.approx(times[1], rel=0.02)
    assert summary["latency"] == [pytest.approx({
        "kind": "period", "count": 3, "total_us": sum(times), "min_us": min(times), "mean_us": statistics.mean(times),
        "max_us": max(times), "deviation_us": statistics.stdev(times), "p90_us": max(times), "p99_us": max(times)},
        rel=1e-4)]
    assert [(row["from_us"], row["count"]) for row in summary["histogram"]] == [(268435.456, 1), (536870.912, 2)]
    assert [case["time_us"] for case in summary["log"]] == [times[1], times[0]]
    assert "log" not in json.loads(results(kernel, "periods.txt"))


def test_periods_that_overlap_are_all_counted(results, kernel):
    """However the three sleeps' ends are paired with their starts, the total is the same."""
    summary = results(kernel, "nested.txt")
    row = row_of(summary, "latency", kind="period")
    assert row["count"] == 3
    assert 1.5e6 <= row["total_us"] <= 3e6 * json.loads(summary)["seconds"]
