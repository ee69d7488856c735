# SPDX-License-Identifier: GPL-2.0-or-later
"""Tests the critical path on stories whose answer is known, most of which have something that is not to blame."""

import random

import pytest

from harness.support import refuse, succeed
from unit.timeline.stories import EVERYTHING, Cause, Left, Recorded, Story, Timed, Wait, ask, query


def steps(story, *options):
    """Each step is its thread, its state and its milliseconds."""
    return [(step["thread"], step["state"], round(step["time_ms"]))
            for step in ask(story.save(), "critical-path", *options)["steps"] if step["time_ms"] >= 0.5]


def test_each_state_is_named_with_its_stack_and_the_largest_is_first():
    story = Story(1000)
    main = story.thread(10, "main")
    main.sample(5, "parse")
    main.block(10, 110, Cause.DEVICE, "read_file", Wait.HELD_UP, Left.FOR_IO)
    main.block(110, 310, Cause.NETWORK, "receive", latency=50)
    main.sleep(360, 660, "back_off")
    main.block(660, 680, Cause.DEVICE, "read_key")
    main.mark(680)
    answer = ask(story.save(), "critical-path")
    assert [(step["state"], step["time_ms"], step["frames"]) for step in answer["steps"]] == [
        ("timer", 300, ["back_off"]), ("network", 200, ["receive"]), ("disk", 100, ["read_file"]),
        ("cpu", 50, ["receive"]), ("device", 20, ["read_key"]), ("running", 10, ["parse"])]
    assert (answer["seconds"], answer["end"]) == (0.68, "the mark 'done'")


def test_child_that_started_first_is_to_blame_and_not_the_work_that_had_time_to_spare():
    story = Story(1000)
    shell = story.thread(10, "shell")
    slow, spare = shell.fork(10, 11, "slow", "a b"), shell.fork(20, 12, "spare")
    slow.sleep(10, 900)
    slow.exit(900)
    spare.exit(600)
    shell.block(20, 600, spare)
    shell.block(700, 900, slow)
    shell.mark(900)
    assert steps(story) == [("slow", "timer", 890), ("shell", "running", 10)]
    first = ask("story.spile", "critical-path")["steps"][0]
    assert (first["awaited_by"], first["command"]) == ("shell", "slow 'a b'")


def test_busy_server_is_to_blame_only_from_the_request_on():
    story = Story(1000)
    client, server, other = story.thread(10, "client"), story.thread(11, "server"), story.thread(12, "other")
    other.sleep(0, 700)
    server.block(0, 700, other)
    client.sleep(0, 800, "planted")
    client.call(800, 800, "sendmsg")
    client.block(800, 900, server)
    client.mark(900)
    assert steps(story) == [("client", "timer", 800), ("server", "running", 100)]


def test_server_that_polls_is_to_blame_only_from_the_request_on():
    story = Story(1000)
    client = story.thread(10, "client")
    server = client.fork(1, 11, "server")
    client.block(2, 10, server)
    for start in range(10, 900, 100):
        server.sleep(start, start + 100)
    client.block(10, 850, Cause.NETWORK)
    client.call(850, 850, "write")
    client.block(850, 910, server)
    client.mark(910)
    assert steps(story)[:2] == [("client", "network", 840), ("server", "timer", 60)]


@pytest.mark.parametrize("is_asleep", [True, False])
def test_service_behind_a_bus_is_to_blame_though_other_things_wake_its_client(is_asleep):
    story = Story(1000)
    client, bus, service, noise = (story.thread(10 + i, name)
                                   for i, name in enumerate(["client", "bus", "service", "noise"]))
    bus.block(0, 10, client)
    service.block(0, 20, bus)
    if is_asleep:
        service.sleep(20, 900)
    noise.sleep(0, 500)
    bus.block(20, 500, noise)
    bus.call(505, 506, "sendmsg")
    bus.block(510, 900, service)
    client.block(10, 700, Cause.TIMER)
    client.call(700, 701, "write")
    client.block(701, 910, bus)
    client.mark(910)
    assert steps(story) == [("service", "timer" if is_asleep else "running", 880), ("bus", "running", 20),
                            ("client", "running", 10)]


def test_loop_that_awaits_a_timeout_does_not_blame_what_woke_it_meanwhile():
    story = Story(1000)
    loop = story.thread(10, "loop")
    noise = loop.fork(10, 11, "noise")
    noise.sleep(10, 600)
    noise.exit(600)
    loop.block(10, 300, Cause.TIMER, deadline=300)
    loop.block(301, 600, noise, deadline=902)
    loop.block(610, 900, Cause.TIMER, deadline=900)
    loop.mark(900)
    assert steps(story) == [("loop", "timer", 889), ("loop", "running", 11)]


@pytest.mark.parametrize("turn, server_sleeps, wanted", [
    ("read", False, ("server", "running", 900)), ("write", True, ("worker", "running", 850)),
    ("write", False, ("loop", "timer", 700))])
def test_turn_of_a_loop_is_not_returned_to_unless_it_may_be_the_request(turn, server_sleeps, wanted):
    """XFCE's session manager leaves its timeouts set, and they fire while it waits for a later client."""
    story = Story(1000)
    loop, server, worker = story.thread(10, "loop"), story.thread(11, "server"), story.thread(12, "worker")
    if server_sleeps:
        server.block(0, 850, worker)
    loop.block(0, 700, Cause.TIMER, deadline=700)
    loop.call(700, 701, turn)
    loop.block(701, 900, server)
    loop.mark(900)
    assert steps(story)[0] == wanted


def test_childs_first_report_counts_from_its_exec():
    story = Story(1000)
    manager = story.thread(10, "manager")
    client, noise = manager.fork(10, 11, "sh"), story.thread(12, "noise")
    manager.block(10, 22, client, "spawn")
    client.send(21, Timed.EXEC, other=11, text=b"client")
    manager.block(22, 300, noise)
    manager.call(300, 700, "write")
    manager.block(700, 900, client)
    manager.mark(900)
    assert steps(story) == [("sh", "running", 879), ("sh", "running", 11), ("manager", "running", 10)]


def test_timeout_that_was_left_set_does_not_hide_the_work_before_a_fork():
    story = Story(1000)
    loop, client = story.thread(10, "loop"), story.thread(11, "client")
    loop.block(0, 600, client, deadline=900)
    loop.fork(605, 12, "next")
    loop.block(610, 900, Cause.TIMER, deadline=900)
    loop.mark(900)
    assert steps(story) == [("client", "running", 600), ("loop", "timer", 290), ("loop", "running", 10)]


def test_wait_with_another_deadline_is_not_the_timers():
    story = Story(1000)
    loop, server = story.thread(10, "loop"), story.thread(11, "server")
    loop.block(0, 600, server, deadline=5000)
    loop.block(600, 900, Cause.TIMER, deadline=900)
    loop.mark(900)
    assert steps(story) == [("server", "running", 600), ("loop", "timer", 300)]


def test_wake_up_that_overtakes_its_switch_is_still_followed():
    story = Story(100)
    main, helper = story.thread(10, "main"), story.thread(11, "helper")
    helper.send(49, Timed.WAKE, other=10)
    main.send(50, Timed.SWITCH, first=Left.BLOCKED)
    main.send(60, Timed.SWITCH, thread=0, other=10)
    main.mark(60)
    assert steps(story) == [("main", "running", 50), ("main", "cpu", 10)]


def test_time_that_spile_took_is_counted_but_is_no_step():
    story = Story(1000)
    main, tracer = story.thread(10, "main"), story.thread(11, "spile-run", is_reported=False)
    main.block(100, 900, tracer, left=Left.HELD)
    main.mark(900)
    assert steps(story) == [("main", "running", 100)]
    assert ask("story.spile", "critical-path")["states"][0] == {"time_ms": 800, "path_percent": 88.9, "state": "spile"}


def test_lost_events_are_not_blamed_on_the_thread_that_ran_before_them():
    story = Story(1000)
    main = story.thread(10, "main")
    main.sample(100, "work")
    main.send(800, Timed.LOSS, thread=0, first=50)
    main.mark(900)
    answer = ask(story.save(lost=50), "critical-path")
    assert [(step["state"], step["time_ms"]) for step in answer["steps"]] == [("unknown", 700), ("running", 200)]
    assert answer["incomplete"][0].startswith("50 events were lost between 0.100 s and 0.800 s")


@pytest.mark.parametrize("options, seconds, end", [
    ([], 0.9, "the mark 'second'"), (["--to", "first"], 0.3, "the mark 'first'"),
    (["--to", "mark:first"], 0.3, "the mark 'first'"), (["--until", "500ms"], 0.3, "the mark 'first'"),
    (["--since", "mark:first"], 0.6, "the mark 'second'"), (["--to", "exec:tool"], 0.1, "the exec of tool"),
    (["--to", "exit:tool"], 0.2, "the exit of tool"), (["--to", "tid:10"], 1, "the last run of thread 10")])
def test_end_can_be_chosen(options, seconds, end):
    story = Story(1000)
    main = story.thread(10, "main")
    main.fork(100, 11, "tool").exit(200)
    main.mark(300, "first")
    main.mark(900, "second")
    answer = ask(story.save(), "critical-path", *options)
    assert (answer["seconds"], answer["end"]) == (seconds, end)
    assert sum(state["time_ms"] for state in answer["states"]) == pytest.approx(1000 * seconds)


def test_with_no_mark_the_path_ends_in_the_thread_that_stopped_the_run():
    story = Story(100)
    story.thread(10, "nautilus").send(80, Timed.STOP)
    answer = ask(story.save(), "critical-path")
    assert (answer["seconds"], answer["end"]) == (0.08, "the stop, in nautilus")


def test_path_with_no_end_or_no_wake_ups_is_refused():
    story = Story(100)
    main = story.thread(10, "main")
    refuse("has no mark for the path to end at; --to takes", "spile-report", story.save(), "critical-path")
    main.mark(50)
    refuse("has no 'dne' for the path to end at; the marks are 'done'", "spile-report", story.save(), "critical-path",
           "--to", "dne")
    refuse("recorded with wakeups=0", "spile-report", Story(100, EVERYTHING & ~Recorded.WAKEUPS).save(),
           "critical-path")


@pytest.mark.parametrize("seed", range(8))
def test_path_covers_each_moment_once_whatever_the_events(seed):
    choose = random.Random(seed)
    story = Story(1000)
    for _ in range(3000):
        kind = choose.choice([Timed.SWITCH] * 6 + [Timed.WAKE] * 6 + list(Timed)[2:])
        story.send(choose.randrange(1, 999), kind, cpu=choose.randrange(3), thread=choose.randrange(6),
                   other=choose.randrange(6), first=choose.choice([0, 0, 1, 1, 1, 2, 3, 4]), text=b"name\0name",
                   stack=story.stack(choose.choice("abc")))
    story.thread(3, "last", at=999).mark(999)
    spans = query(story.save(), "SELECT start_ns, end_ns FROM critical_path ORDER BY start_ns")
    assert [start for start, _ in spans] + [999000000] == [0] + [end for _, end in spans]
    succeed("spile-report", "story.spile", "--report", "all.db", "--report", "all.trace.json", "--report", "all.html")
