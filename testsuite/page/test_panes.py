# SPDX-License-Identifier: GPL-2.0-or-later
"""The page's graph, tree, list, details and search, on made-up profiles whose weights are known."""

from pathlib import Path

import pytest
from selenium.webdriver import Keys

from harness.support import succeed
from profiling.test_diff import AFTER, BEFORE, Run
from profiling.test_reports import HOSTILE, convert, save_profile
from unit.stream import streams
from unit.stream.streams import Added

pytestmark = pytest.mark.shares("page-panes")

STACKS = {"app;main;parse;read": 60, "app;main;draw;read": 15, "app;main;draw": 5, "other;start@other;idle@other": 20}
SCHEDULER = "schedule@kernel;__schedule@kernel;finish_task_switch.isra.0@kernel"


def write_page(run, name="x"):
    run.save(name)
    succeed("spile-run", "--from", f"{name}.spile", "--report", f"{name}.html")
    return f"{name}.html"


@pytest.fixture
def small():
    return write_page(Run().cpu(STACKS))


def is_in_sight(page, pane, name):
    cell, box = page.name_box(pane, name), page.box_of(f"#{pane}")
    return box["top"] <= cell["top"] and cell["bottom"] <= box["bottom"]


def test_header_and_title_say_which_run_it_is_and_what_it_lost(page):
    run = Run().cpu(STACKS)
    run.records += [streams.record(Added.RUN, b"host=db7\0kernel=6.1.0\0date=2027-01-02T03:04:05Z\0command=make -j8\0"),
                    streams.record(Added.RUN, b"seconds=1.200\0")]
    facts = "make -j8 Host db7 Kernel 6.1.0 Date 2027-01-02 03:04:05 UTC Length 1.2 s"
    page.open(write_page(run, "a b&é"))
    assert page.text("#runs").split() == f"{facts} Losses none".split()
    assert page.browser.title == "a b&é.html · make -j8 · db7 · 2027-01-02 03:04:05 UTC · Spile"

    run.save("failed", has_failed=True)
    succeed("spile-run", "--from", "failed.pb.gz", "--report", "saved.html")
    assert page.open("saved.html").text("#runs").split() == facts.split()
    assert page.text("#losses").splitlines() == ["This report is partial: an error ended the run early.",
                                                 "Incomplete: an error ended the run early."]


def test_zooming_narrows_the_list_and_opens_the_tree(page, small):
    page.open(small)
    assert page.rows("tree") == [("Everything", 100, 0), ("app", 80, 0), ("other", 20, 0)]
    assert page.rows("functions")[:3] == [("read", 75, 75), ("idle", 20, 20), ("draw", 5, 20)]
    page.click_frame("draw")
    assert page.text("#figure") == "20 samples: 20.0% of 100 samples"
    assert page.rows("functions") == [("read", 15, 15), ("draw", 5, 20), ("main", 0, 20)]
    assert page.rows("tree") == [("draw", 20, 5), ("read", 15, 15)]
    assert [frame["name"] for frame in page.frames()] == ["Everything", "app", "main", "draw", "read"]
    page.click_frame("Everything")
    assert page.total == 100 and page.choices == {}


def test_choosing_a_function_marks_it_in_the_graph_and_opens_the_tree_to_it(page, small):
    def marked():
        return [frame["name"] for frame in page.frames()
                if page.colour_at(frame["x"] + frame["width"] / 3, frame["y"]) == page.theme_colour("ink")]

    page.open(small)
    assert marked() == []
    page.click_name("functions", "read")
    assert marked() == ["read", "read"] and "Chosen" in page.text("#graph-legend")
    assert page.names("tree") == ["Everything", "app", "main", "parse", "read", "draw", "other"]
    assert page.cursor("tree") == "read"
    assert page.rows("callers") == [("parse", 60), ("draw", 15)] and page.rows("callees") == [("no callee", 75)]
    assert "Source\n/build0/app" in page.text("#details")


def test_inverted_and_merged_views(page, small):
    page.open(small).find("#view-inverted").click()
    assert page.rows("tree") == [("Everything", 100, 0), ("read", 75, 0), ("idle", 20, 0), ("draw", 5, 0)]
    page.click_frame("read")
    assert page.rows("tree") == [("read", 75, 0), ("parse", 60, 0), ("main", 60, 0), ("app", 60, 60), ("draw", 15, 0)]

    page.open(small, view="merged", function="draw")
    assert [frame["name"] for frame in sorted(page.frames(), key=lambda frame: frame["y"])] == [
        "app", "main", "draw", "read"]
    assert page.total == 20 and page.frame("read")["width"] == pytest.approx(0.75 * page.frame("draw")["width"])
    page.click_frame("read")
    assert page.total == 75 and page.frame("parse")["width"] == pytest.approx(4 * page.frame("draw")["width"])


def test_callers_and_callees_of_a_recursive_function_add_up_and_say_how(page):
    page.open(write_page(Run().cpu({"app;main;walk;walk;walk;leaf": 50, "app;main;walk;visit;walk": 30,
                                    "app;other;walk": 20})), function="walk")
    assert page.rows("callers") == [("main", 80), ("other", 20)]
    assert page.rows("callees") == [("leaf", 50), ("visit", 30), ("no callee", 20)]
    assert "Total\n100 samples" in page.text("#details")
    assert "It is recursive in 80.0% of its weight. A stack counts once" in page.text("#details")


def test_weight_by_line_and_namesakes_in_other_files(page):
    page.open(write_page(Run().cpu({"app;main;parse": 7, "app;main;parse@app;read": 3, "app;main;parse@libx.so": 90})))
    assert [row for row in page.rows("functions") if row[0] == "parse"] == [("parse", 90, 90), ("parse", 7, 10)]
    page.focus("#functions")
    page.press(Keys.DOWN, Keys.DOWN)
    assert page.rows("lines") == [("line 2", 7, 7), ("line 3", 3, 0)]
    page.browser.refresh()
    assert page.settle().rows("callees") == [("read", 3), ("no callee", 7)]


@pytest.mark.parametrize("unit, weight, shown", [
    ("microseconds", 1200000, "1.2 s"), ("microseconds", 999600, "1 s"), ("us", 45, "45 µs"), ("ns", 7, "7 ns"),
    ("milliseconds", 7200000, "7,200 s"), ("bytes", 3400000, "3.4 MB"), ("bytes", 512, "512 B"),
    ("bytes", 2**60, "1,152,922 TB"), ("samples", 1, "1 sample"), ("packets", 12345, "12,345 packets")])
def test_values_have_their_units(page, unit, weight, shown):
    assert page.open(write_page(Run().profile("p", unit, {"app;main": weight}))).text("#total") == shown


def test_off_cpu_list_leads_with_what_was_waited_for(page):
    page.open(write_page(Run().profile("off-CPU", "microseconds", {
        f"app;main;save;fsync@libc.so.6;__x64_sys_fsync@kernel;io_schedule@kernel;{SCHEDULER}": 900,
        f"app;main;take;lock@libc.so.6;__x64_sys_futex@kernel;{SCHEDULER}|held up by refiller|main;refill": 500,
        f"app;main;touch;exc_page_fault@kernel;{SCHEDULER}|still blocked at the end": 300,
        f"kworker;kthread@kernel;worker_thread@kernel;{SCHEDULER}": 100,
    }, {f"app;main;nap;sleep@libc.so.6;__x64_sys_clock_nanosleep@kernel;{SCHEDULER}": 8000})))

    def leading():
        reasons = page.run("return [...document.querySelectorAll('#functions .reason')].map(each => each.textContent)")
        return [(reason, *row[:2]) for reason, row in zip(reasons, page.rows("functions"))]

    assert leading() == [("disk, in fsync", "save", 900), ("futex: held up by refiller", "take", 500),
                         ("page fault", "touch", 300), ("worker_thread", "worker_thread", 100)]
    assert page.text("#total") == "1.8 ms held up" and "Waker or holder" in page.text("#graph-legend")
    page.select("waits", "Idle")
    assert leading() == [("clock_nanosleep", "nap", 8000)]
    page.select("waits", "All waits")
    assert page.total == 9800
    page.press("/", "page fault")
    assert page.names("functions") == ["touch"]
    assert "only the other views" in page.open("x.html", view="inverted", function="io_schedule").text("#notices")


def test_a_process_has_one_total(page):
    save_profile([], [(["app", "main", "save"], "write", 0, 30), (["app"], "main loop iteration", 40, 50)])
    convert("x.html")
    page.open("x.html", profile="spans")
    assert page.rows("tree")[1] == ("app", 40000, 0)
    assert page.rows("functions") == [("save", 30000, 30000), ("[no stack]", 10000, 10000), ("main", 0, 30000)]


def test_groups_and_owners(page):
    save_profile([(["app", "main", f"work{tid}"], weight, {"pid": 7, "tid": tid, "thread": name})
                  for weight, tid, name in [(1, 7, "app"), (2, 8, "io"), (4, 9, "io")]] + [(["lone", "main"], 8)])
    convert("x.html")

    def roots_with(menu, choice):
        page.select(menu, choice)
        return [row[:2] for row in page.rows("tree")[1:]]

    page.open("x.html")
    assert roots_with("grouping", "By thread name") == [("lone (thread not known)", 8), ("app/io", 6), ("app/app", 1)]
    assert roots_with("grouping", "By thread id")[1] == ("app/io (7/9)", 4)
    assert roots_with("owner", "\u2003io (8)") == [("app/io (7/8)", 2), ("main", 2), ("work8", 2)]
    assert page.names("functions") == ["work8", "main"] and "not known are left out" in page.text("#notices")
    assert roots_with("owner", "app (7)")[0] == ("app/io (7/9)", 4) and page.total == 7


def test_search_jumps_to_each_match_narrows_the_tree_and_ignores_spaces(page):
    page.open(write_page(Run().cpu({**STACKS, "app;main;parse": 100000, "app;main;log;reread": 1})))
    page.press("/", " READ ")
    assert page.text("#matched") == "2 found, in 0.1%" and page.names("functions") == ["read", "reread"]
    assert page.names("tree") == ["Everything", "app", "main", "parse", "read", "draw", "log"]
    page.press(Keys.ENTER, Keys.ENTER)
    assert page.text("#matched").startswith("2 of 2") and page.choices["function"] == page.cursor("tree") == "reread"
    assert page.frame("reread")["width"] == 3 and page.focused == "search"
    page.press(Keys.ENTER, holding=Keys.SHIFT)
    assert page.choices["function"] == "read"
    page.press("zz")
    assert page.text("#matched") == "No match"


def test_clearing_a_search_gives_the_tree_its_branches_back(page, small):
    page.open(small, theme="dark").find("#theme").click()
    page.press("/", "parse", Keys.ESCAPE)
    assert page.names("tree") == ["Everything", "app", "main", "parse", "draw", "other"]


def test_double_clicks_zoom_and_merge_and_keys_undo_them(page, small):
    page.open(small).click_name("tree", "app", twice=True)
    assert page.choices["zoom"] == ["app"]
    page.click_name("functions", "draw", twice=True)
    assert page.choices["view"] == "merged" and page.total == 20
    page.press(Keys.ESCAPE)
    assert page.choices == {"zoom": ["app"]} and page.find("#help").is_displayed()
    page.find("#view-inverted").click()
    page.focus("#graph")
    page.press(Keys.BACKSPACE)
    assert page.total == 100


def test_reload_back_and_a_link_restore_the_choices(page, small):
    page.open(small).click_frame("main")
    page.press("/", "dra")
    page.find("#view-inverted").click()
    chosen, rows = page.choices, page.rows("tree")
    assert chosen == {"zoom": ["app", "main"], "function": "main", "search": "dra", "view": "inverted"}
    page.browser.refresh()
    assert page.settle().rows("tree") == rows and page.find("#search").get_attribute("value") == "dra"
    page.browser.back()
    page.browser.back()
    assert (page.settle().total, page.text("#matched"), page.names("tree")[0]) == (80, "", "main")
    page.browser.back()
    assert page.settle().total == 100
    assert page.open(small, **chosen).rows("tree") == rows


@pytest.mark.parametrize("choices, said", [
    ({"profile": "gone"}, "no profile “gone”"), ({"function": "gone"}, "no function “gone”"),
    ({"zoom": ["gone", "too"]}, "The zoom led to “too”"), ({"pid": "abc"}, "no process or thread “abc”"),
    ({"from": "soon"}, "no range from soon to its end")])
def test_a_link_that_does_not_fit_the_report_says_so(page, small, choices, said):
    assert said in page.open(small, at="9/x", span="7", sort="no", by="no", **choices).text("#notices")
    assert page.total == 100


def test_graph_and_tree_work_by_keyboard(page, small):
    page.open(small).focus("#view-merged")
    page.press(Keys.TAB, Keys.DOWN, Keys.DOWN, Keys.DOWN, Keys.RIGHT)
    assert page.focused == "graph" and page.text("#tip").startswith("draw\n20 samples (20.0%)")
    page.press(Keys.ENTER)
    assert page.choices["zoom"] == ["app", "main", "draw"]
    page.press(Keys.BACKSPACE)
    assert page.choices["zoom"] == ["app", "main"] and page.focused == "graph"

    page.open(small).focus("#tree")
    page.press(Keys.DOWN, Keys.DOWN, Keys.ENTER)
    assert page.names("tree") == ["Everything", "app", "main", "parse", "draw", "other"] and page.focused == "tree"
    page.press(Keys.RIGHT, Keys.LEFT)
    assert page.names("tree") == ["Everything", "app", "main", "other"] and page.cursor("tree") == "main"
    page.press("z")
    assert page.total == 80 and page.focused == "tree"


def test_a_row_far_down_a_list_stays_when_it_is_chosen(page):
    page.open(write_page(Run().cpu({f"app;f{number}": 5000 - number for number in range(3000)})))
    assert page.run("return document.querySelectorAll('*').length") < 600
    assert page.colour_at(page.frame("app")["x"], page.frame("app")["y"] + 18) == page.theme_colour("line")
    page.focus("#functions")
    page.press(Keys.END, Keys.UP, Keys.ENTER)
    assert (page.focused, page.cursor("functions"), page.choices["function"]) == ("functions", "f2998", "f2998")
    page.click_name("functions", "f2996")
    assert is_in_sight(page, "functions", "f2996") and is_in_sight(page, "tree", "f2996")
    page.press("m")
    assert page.total == 2004 and page.focused == "functions"


def test_deep_rows_keep_their_names_in_a_small_window_and_show_everything_scrolls_back(page):
    frames = [f"a_function_of_usual_size_{depth}" for depth in range(300)]
    page.open(write_page(Run().cpu({f"app;{';'.join(frames)}": 1})), size=(1024, 700), function=frames[-1])
    for pane in "tree", "functions":
        assert page.run("""return [...document.querySelectorAll(`#${arguments[0]} .name`)].every(cell =>
            cell.firstChild.getBoundingClientRect().right <= cell.getBoundingClientRect().right)""", pane)
        assert is_in_sight(page, pane, frames[-1])
    assert page.frame(frames[-1])
    page.run("document.getElementById('functions').scrollTop = 999")
    page.find("#reset").click()
    assert [page.frames()[0]["name"], page.names("tree")[0], page.names("functions")[0]] == [
        "Everything", "Everything", frames[-1]]
    assert page.run("return [...document.querySelectorAll('.list')].map(list => list.scrollTop)") == [0] * 4


def test_panes_are_resized_by_mouse_and_by_keyboard(page, small):
    page.open(small)
    tree, graph, bar = (page.box_of(selector) for selector in ("#tree", "#graph", "#lower .splitter"))
    page.drag(bar["x"] + 2, bar["y"] + 30, 200)
    assert page.box_of("#tree")["width"] == pytest.approx(tree["width"] + 200, abs=2)
    page.focus("main > .splitter")
    page.press(Keys.UP, Keys.UP)
    assert page.box_of("#flames")["height"] == pytest.approx(graph["height"] - 48, abs=2)


def test_dark_theme_follows_the_system_and_can_be_chosen(page, small):
    def brightness():
        main = page.frame("main")
        return [sum(bytes.fromhex(colour[1:])) > 384
                for colour in (page.theme_colour("paper"), page.colour_at(main["x"], main["y"]))]

    page.open(small, scheme="dark")
    assert brightness() == [False, False]
    page.find("#theme").click()
    assert brightness() == [True, True] and page.choices == {"theme": "light"}


def test_names_stay_text_in_every_pane(page):
    save_profile([([HOSTILE, HOSTILE, "__proto__"], 5, {"pid": 7, "tid": 8, "thread": HOSTILE})],
                 [([HOSTILE, HOSTILE], HOSTILE, 1, 2)])
    convert("x.html")
    page.open("x.html", search="ONERROR").click_name("functions", HOSTILE)
    assert page.text("#details h2") == HOSTILE and HOSTILE in page.names("tree") and page.names("threads") == [HOSTILE]
    page.browser.refresh()
    assert page.settle().rows("callees") == [("__proto__", 5)]
    assert page.run("return [document.images.length, document.scripts.length]") == [0, 3]


def test_a_damaged_page_says_so(page, small):
    text = Path(small).read_text()
    Path("damaged.html").write_text(text.replace("H4sI", "H4sJ", 1))
    page.browser.get(Path("damaged.html").absolute().as_uri())
    page.run("return opened.catch(() => {})")
    assert page.text("body").startswith("This report cannot be opened: ")


def test_a_comparison_has_both_weights_and_its_own_colours(page):
    def hue(name):
        red, _, blue = bytes.fromhex(page.colour_at(page.frame(name)["x"] + 20, page.frame(name)["y"] - 7)[1:])
        return "red" if red > blue else "blue"

    Run().cpu(BEFORE).save("a")
    Run(shift=9).cpu(AFTER).save("b")
    succeed("spile-report", "--diff", "a.pb.gz", "b.pb.gz", "--report", "d.html")
    page.open("d.html")
    assert page.text("#total") == "200 → 335 samples (+135, +68%)" and "a.pb.gz → b.pb.gz" in page.browser.title
    assert page.rows("functions")[:4] == [("hash", (50, 200), (50, 200)), ("cache", (40, 0), (40, 0)),
                                          ("log", (0, 30), (0, 30)), ("walk", (10, 5), (10, 5))]
    assert [hue(name) for name in ("hash", "log", "cache")] == ["red", "red", "blue"]
    assert page.text("#graph-legend").split() == "GoneHalfThe sameTwiceNewToo narrow".split()
    page.click_name("functions", "hash")
    assert "File\n/build9/app" in page.text("#details") and page.rows("callers") == [("parse", (50, 200))]

    succeed("spile-report", "--diff", "a.pb.gz", "b.pb.gz", "--normalize", "--sort=total", "--report", "d.html")
    assert page.open("d.html").total == (335, 335) and page.rows("functions")[0][2] == (84, 200)
    assert page.text("#notices") == "The weights before are multiplied by 1.675, so they are not as recorded."
