# SPDX-License-Identifier: GPL-2.0-or-later
"""The page's timeline and its ranges, on made-up captures."""

from collections import Counter
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from generators import busy_server
from harness.support import succeed
from profiling.test_reports import convert, save_profile
from unit.stream import streams
from unit.stream.streams import Event, Timed
from unit.timeline.stories import EVERYTHING, MS, ORIGIN, Recorded, Story, Wait, ask, query

pytestmark = pytest.mark.shares("page-timeline")


def request(recorded=EVERYTHING):
    """A client waits for a server's worker, which waits for a daemon that the run does not cover."""
    story = Story(1000, recorded)
    client, server = story.thread(10, "client"), story.thread(20, "server")
    worker, daemon = story.thread(21, "worker", pid=20), story.thread(30, "daemon", is_reported=False)
    server.sleep(10, 990)
    worker.block(20, 100, client, "await_request")
    client.block(101, 600, worker, "await_reply", Wait.LOCK, latency=100)
    worker.block(200, 400, daemon, "await_daemon", Wait.LOCK)
    worker.sleep(601, 995)
    for at in range(410, 600, 10):
        worker.sample(at, "compute")
    for at in range(710, 900, 20):
        client.sample(at, "render")
    client.call(300, 750, "read")
    client.mark(900)
    return story


def write_page(story, *options, **ending):
    succeed("spile-report", story.save(**ending), *options, "--report=x.html")
    return "x.html"


def add_item(story, *item, **fields):
    story.events.append((story.length - 1, streams.event(streams.profile_item(*item, **fields))))


def test_rows_show_each_threads_states_under_its_process(page):
    page.open(write_page(request()))
    assert page.names("threads") == ["client", "server", "server", "worker", "Not traced: 1 thread"]
    for thread, seconds, state in [("client", 0.05, "running"), ("client", 0.3, "blocked"),
                                   ("client", 0.65, "runnable"), ("worker", 0.05, "idle"), ("worker", 0.5, "running")]:
        assert page.colour_at(*page.place_of(thread, seconds)) == page.theme_colour(state), (thread, seconds)
    assert page.text("#timeline-legend").startswith("Running\nWaiting for a CPU\nBlocked\nBlocked, idle")
    strip = page.box_of("#overview")
    for part, busy in (0.3, "0.00"), (0.5, "1.00"):
        page.pointer_at(strip["x"] + part * strip["width"], strip["y"] + 9).perform()
        assert page.text("#tip").endswith(f"{busy} CPUs busy")


def test_dragging_narrows_every_pane_and_every_profile(page):
    page.open(write_page(request()))
    assert page.total == 29
    start, end = page.place_of("client", 0.505), page.place_of("client", 0.745)
    page.drag(*start, end[0] - start[0])
    since, until = (float(page.choices[key]) for key in ("from", "to"))
    assert (since, until) == pytest.approx((0.505, 0.745), abs=0.003)
    assert page.text("#total") == "11 samples" and f"from {since:.3f} s to {until:.3f} s" in page.text("#figure")
    assert page.rows("functions") == [("compute", 9, 9), ("render", 2, 2)] and page.rows("tree")[0][1] == 11
    assert page.frame("worker")["width"] == pytest.approx(4.5 * page.frame("client")["width"])
    page.select("profile", "off-CPU")
    assert page.rows("functions") == [("await_reply", *[pytest.approx(1e6 * (0.6 - since), abs=1)] * 2)]
    page.select("profile", "critical-path")
    assert page.total == pytest.approx(1e9 * (until - since), abs=1)
    page.browser.refresh()
    assert page.settle().total == pytest.approx(1e9 * (until - since), abs=1)
    page.find("#whole-run").click()
    assert page.total == 900 * MS
    assert page.open("x.html", profile="critical-path", **{"from": 0.6, "to": 0.7}).text(".reason") == "no CPU free"


@pytest.mark.parametrize("typed", ["0.5", " 500 ms", "0,5 s", "500000us"])
def test_a_range_can_be_typed(page, typed):
    page.open(write_page(request())).focus("#from")
    page.press("a", holding=Keys.CONTROL)
    page.press(typed, Keys.ENTER)
    assert page.choices == {"from": "0.5"} and page.total == 20


def test_an_empty_range_says_that_it_is_the_range(page):
    assert page.open(write_page(request()), **{"from": 0.1, "to": 0.2}).text("#empty") == (
        "“cpu” has no weight from 0.100 s to 0.200 s. The rest of the run has some.")
    assert page.open("x.html", profile="off-CPU", **{"from": 0.7, "to": 0.8}).text("#empty").startswith(
        "No thread was held up from 0.700 s to 0.800 s. Threads were idle for 200 ms")
    assert page.open(write_page(Story(1000))).text("#empty") == "Nothing was recorded in “cpu”."


def test_choosing_a_thread_narrows_the_list_and_opens_the_tree(page):
    page.open(write_page(request())).click_name("threads", "worker")
    assert page.choices == {"pid": "20", "tid": "21"} and page.rows("functions") == [("compute", 19, 19)]
    assert page.names("tree") == ["Everything", "worker", "compute"]
    page.click_name("threads", "worker")
    assert page.total == 29


def test_a_wait_shows_its_stack_and_leads_from_waker_to_waker(page):
    page.open(write_page(request())).click_at(*page.place_of("client", 0.3))
    assert page.text("#details h2") == "Blocked for 499 ms" and page.names("stack") == ["await_reply"]
    assert page.text("#waker") == "Woken by\nworker (21)"
    page.find("#waker button").click()
    assert page.text("#details h2") == "Running for 201 ms" and page.names("stack") == ["compute"]
    assert "Woke\nclient (10)" in page.text("#details") and page.cursor("threads") == "worker"
    page.browser.find_element("xpath", "//button[.='Blocked for 200 ms']").click()
    assert page.names("stack") == ["await_daemon"]
    page.find("#waker button").click()
    assert page.cursor("threads") == "daemon" and page.focused == "details"
    page.browser.back()
    assert page.settle().names("stack") == ["await_daemon"]
    page.click_name("stack", "await_daemon")
    assert page.choices["profile"] == "off-CPU" and "Total\n200 ms" in page.text("#details")


def test_a_run_leads_to_the_preemption_before_it(page):
    story = Story(1000)
    story.thread(10, "job").preempt(100, 400)
    page.open(write_page(story)).click_at(*page.place_of("job", 0.7))
    assert "Before\nWaiting for a CPU for 300 ms" in page.text("#details")


def test_a_thread_without_weights_is_not_said_to_have_done_nothing(page):
    page.open(write_page(request()), pid=30)
    assert page.text("#notices").startswith("The run did not trace this thread") and page.cursor("threads") == "daemon"
    assert page.text("#empty") == "“cpu” does not tell what happened in process 30."
    page.open(write_page(request(), "--process=client"), pid=20)
    assert page.text("#notices").startswith("This report is about other threads")
    assert page.names("threads") == ["client", "Wakers: 1 thread", "worker"]


def test_timeline_works_by_keyboard(page):
    page.open(write_page(request())).focus("#path")
    page.press(Keys.TAB, Keys.DOWN, Keys.RIGHT, Keys.RIGHT)
    assert page.focused == "threads" and page.text("#details h2") == "Blocked for 499 ms"
    page.press("r")
    assert (page.choices["from"], page.choices["to"]) == ("0.101", "0.6")
    page.press("w", Keys.ENTER)
    assert page.cursor("threads") == "worker" and page.choices["tid"] == "21"
    page.press("0", Keys.ESCAPE, "+")
    assert (page.choices["from"], page.choices["to"]) == ("0.25", "0.75")
    page.press(Keys.RIGHT, holding=Keys.SHIFT)
    assert (page.choices["from"], page.choices["to"]) == ("0.375", "0.875")
    page.press("-", Keys.UP, Keys.UP, Keys.LEFT)
    assert "from" not in page.choices and "worker" not in page.names("threads") and page.focused == "threads"


def test_critical_path_is_highlighted(page):
    def is_on_path(thread, seconds):
        x, y = page.place_of(thread, seconds)
        return page.colour_at(x, y - 9) == page.theme_colour("path")

    page.open(write_page(request()))
    assert not is_on_path("worker", 0.5)
    page.find("#path").click()
    assert page.find("#path-choice").get_attribute("title") == "It ends at the mark 'done'."
    assert [[thread for thread in ("client", "worker", "daemon") if is_on_path(thread, seconds)]
            for seconds in (0.05, 0.3, 0.5, 0.8, 0.95)] == [["client"], ["daemon"], ["worker"], ["client"], []]

    page.open(write_page(request(), "--to=tid:21"))
    assert "the last run of thread 21" in page.find("#path-choice").get_attribute("title")
    page.open(write_page(request(EVERYTHING & ~Recorded.WAKEUPS)))
    assert not page.find("#path").is_enabled()
    assert page.find("#path-choice").get_attribute("title") == "The run did not record its wake-ups."


def test_spans_and_marks_lie_on_their_threads_and_are_searched(page):
    story = request()
    add_item(story, Event.SPAN, "Load the Index", "client", numbers=(ORIGIN + 720 * MS, ORIGIN + 800 * MS), pid=10,
             tid=10)
    page.open(write_page(story)).click_at(*page.place_of("client", 0.75, below=1))
    assert page.text("#details").startswith("Load the Index\nLength\n80 ms\nThread\nclient (10)\nTime\n0.7200 s to")
    page.open("x.html").press("/", "index ", Keys.ENTER)
    assert page.text("#matched") == "1 of 1" and page.text("#details h2") == "Load the Index"
    assert page.colour_at(*page.place_of("client", 0.722, below=1)) == page.theme_colour("match-frame")
    page.open("x.html", search="done").find("#next-match").click()
    assert "Mark\ndone" in page.text("#details")
    page.open("x.html").click_at(page.place_of("client", 0.9)[0] + 9, page.box_of("#ruler")["y"] + 9)
    assert "Mark\ndone" in page.text("#details")


def test_spans_alone_make_a_timeline_whose_range_updates_the_figure(page):
    save_profile([(["app", "main"], 9)],
                 [(["app", "save"], "write", 1000, 1100), (["app", "load"], "read", 1700, 2000)])
    convert("x.html")
    page.open("x.html", profile="spans", **{"from": 0.05, "to": 0.85})
    assert page.text("#figure") == "200 ms, from 0.050 s to 0.850 s"
    assert page.rows("functions") == [("load", 150000, 150000), ("save", 50000, 50000)]
    page.select("profile", "cpu")
    assert page.text("#figure") == "9 samples"
    assert page.text("#notices") == (
        "The script summed “cpu” without times, so this is the whole run. A range narrows “spans”.")


def test_a_scripts_own_cpu_profile_does_not_hide_the_timed_one(page):
    story = request()
    add_item(story, Event.WEIGHT, "cpu", "client", numbers=(77, 0))
    assert page.open(write_page(story)).total == 77
    assert page.open("x.html", profile="cpu, with times", to=0.5).total == 10
    assert page.open(write_page(request()), to=0.5).text("#notices") == ""


def test_what_the_timeline_or_the_options_do_not_reach_is_named(page):
    story = request()
    add_item(story, Event.SPAN, "by another clock", "client", numbers=(10**18, 10**18 + MS), pid=10, tid=10)
    assert "lacks 1 span from outside the recording" in page.open(write_page(story)).text("#notices")
    succeed("spile-report", "story.spile", "--process=worker", "--report=x.html")
    assert page.open("x.html").text("#notices") == (
        "The script made “spans” itself, so the options of spile-report did not narrow it.")


@pytest.mark.parametrize("question, whole, early", [
    ("syscallstats", 450, 0), ("cputop", 747, 331), ("schedlatency", 100, 0), ("critical-path", 900, 500)])
def test_a_questions_own_profile_is_narrowed_too(page, question, whole, early):
    page.open(write_page(request(), question, "--report=x.folded"))
    assert page.total == whole * MS == 1000 * sum(int(line.split()[-1]) for line in open("x.folded"))
    assert page.open("x.html", to=0.5).total == early * MS


def test_a_page_about_some_threads_has_only_those_and_their_wakers(page):
    page.open(write_page(request(), "--process=client", "--since=0.2s"))
    assert "Only 0.200 s to 1.000 s of 1.000 s, process client" in page.text("#runs")
    assert page.total == 10 and page.find("#from").get_attribute("value") == "0.2000 s"
    assert '"worker"' in Path("x.html").read_text() and '"daemon"' not in Path("x.html").read_text()
    assert page.open("x.html", profile="off-CPU").total == 400000


def test_losses_are_in_the_header_and_on_the_timeline(page):
    story = request()
    story.send(700, Timed.SAMPLE, cpu=0)
    story.send(800, Timed.LOSS, cpu=0, first=7)
    page.open(write_page(story, lost=7))
    assert "Incomplete: 7 events were lost between 0.700 s and 0.800 s" in page.text("#losses")
    assert "Events lost" in page.text("#timeline-legend")


# The whole of each tree, and not only the rows in sight.
READ_TREE = """const {stacks} = shown.report, found = {};
    (function read(node, names) {
        found[names.join(";")] = [node.weight, node.self.weight];
        for (const child of node.children) read(child, [...names, stacks.functions[child.func].name]);
    })(arguments[0] ? shown.scope.around(arguments[0]) : shown.scope.top, []);
    return found"""
READ_FUNCTIONS = """return Object.fromEntries([...shown.scope.functions.values()].map(({func, self, total}) =>
    [shown.report.stacks.functions[func].name, [self.weight, total.weight]]))"""


def tree_of(paths):
    totals, ends = Counter(path[:depth] for path in paths for depth in range(len(path) + 1)), Counter(paths)
    return {";".join(path): [total, ends[path]] for path, total in totals.items()}


@pytest.mark.parametrize("choices, options", [
    ({}, []), ({"from": 0.1, "to": 0.25, "by": "tid"}, ["--since=0.1s", "--until=0.25s"]),
    ({"pid": 1010, "from": 0.02}, ["--pid=1010", "--since=0.02s"])])
def test_every_tree_and_the_list_agree_with_the_captures_own_stacks(page, choices, options):
    busy_server.save("server.spile", 6000, 30, 300)
    succeed("spile-report", "server.spile", "--report=x.html")
    frames = {}
    for stack, function in query("server.spile", "SELECT stack, function FROM frames ORDER BY stack, depth DESC"):
        frames[stack] = (*frames.get(stack, ()), function)
    paths = [(f"server/{thread} ({pid}/{tid})" if "by" in choices else "server", *frames[stack]) for
             stack, thread, pid, tid in query("server.spile", "SELECT stack, thread, pid, tid FROM samples", *options)]
    totals, ends = Counter(name for path in paths for name in set(path[1:])), Counter(path[-1] for path in paths)
    assert page.open("x.html", **choices).run(READ_FUNCTIONS) == {name: [ends[name], totals[name]] for name in totals}
    assert page.run(READ_TREE) == tree_of(paths)
    assert page.open("x.html", view="inverted", **choices).run(READ_TREE) == tree_of([path[::-1] for path in paths])

    recursive = Counter(name for path in paths for name in set(path[13:]) if path.count(name) > 1 and
                        any(path.index(name) != each.index(name) for each in paths[:50] if name in each))
    centre = recursive.most_common(1)[0][0]
    around = [(path[:path.index(centre)], path[path.index(centre):]) for path in paths if centre in path]
    page.open("x.html", function=centre, **choices)
    assert page.run(READ_TREE, -1) == tree_of([callers[::-1] for callers, _ in around])
    assert page.run(READ_TREE, 1) == tree_of([rest[next((i for i, name in enumerate(rest) if name != centre),
                                                        len(rest)):] for _, rest in around])
    waited = ask("server.spile", "offcpu", *options)["total"]
    assert page.open("x.html", profile="off-CPU", **choices).total == pytest.approx(waited, abs=60)
