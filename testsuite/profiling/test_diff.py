# SPDX-License-Identifier: GPL-2.0-or-later
"""spile-report --diff, on made-up runs whose weights are known."""

import json
import re
from pathlib import Path
from struct import pack
from xml.etree import ElementTree

import pytest

from harness.support import refuse, run, succeed
from unit.stream import streams as s
from unit.stream.captures import NEEDS_PROFILES, NEEDS_TIMELINE, capture, profiling_script
from unit.stream.streams import Detail, Event

SVG = "{http://www.w3.org/2000/svg}"
AS_RECORDED = ("Weights are as recorded. If the runs differ in their sampling rate or in how much work they cover, "
               "--normalize compares shares.\n")


class Run:
    """Makes a stream from folded stacks. A frame is "name", "name@image", "name@kernel" or "name@file.py". A name
    that is a number is the address of a function with no symbol. `shift` moves every address, folder and line."""

    def __init__(self, shift=0):
        self.shift, self.records, self.texts, self.files, self.frames, self.stacks = shift, [], {}, {}, {}, 0

    def text(self, value):
        if value not in self.texts:
            self.texts[value] = len(self.texts) + 1
            self.records.append(s.text(value))
        return self.texts[value]

    def file(self, path):
        if path not in self.files:
            self.files[path] = len(self.files) + 1
            self.records.append(s.file(self.text(path)))
        return self.files[path]

    def define(self, frame):
        name, _, image = frame.partition("@")
        place, path = len(self.frames) + 1 + self.shift, f"/build{self.shift}/{image or 'app'}"
        if image == "kernel":
            key = s.kernel_frame(place)
            return key, s.frame(key, Detail.SYMBOL, function=self.text(name), file=self.file(image))
        if name.isdigit():
            key = s.image_frame(place)
            return key, s.frame(key, Detail.LINES, file=self.file(path), start=int(name) + self.shift)
        is_python = image.endswith(".py")
        key = s.python_frame(place, 1, place) if is_python else s.image_frame(place)
        return key, s.frame(key, Detail.LINES, [(self.text(name), self.text(path), place)], function=self.text(name),
                            file=0 if is_python else self.file(path))

    def stack(self, frames):
        for frame in frames:
            if frame not in self.frames:
                self.frames[frame], definition = self.define(frame)
                self.records.append(definition)
        self.stacks += 1
        self.records.append(s.stack(self.stacks, *(self.frames[frame] for frame in reversed(frames))))
        return self.stacks

    def profile(self, name, unit, weights, idle=None):
        """A stack may end with "|note|waker's frames"."""
        self.records.append(s.event(s.profile_item(Event.UNIT, name, unit)))
        for is_idle, stacks in enumerate([weights, idle or {}]):
            for line, weight in stacks.items():
                own, note, waker = (line + "||").split("|")[:3]
                process, *frames = own.split(";")
                ids = self.stack(frames), self.stack(waker.split(";")) if waker else 0
                self.records.append(s.event(s.profile_item(Event.WEIGHT, name, process, note, (weight, is_idle), ids)))
        return self

    def cpu(self, weights):
        return self.profile("cpu", "samples", weights)

    def save(self, path, has_failed=False):
        Path(f"{path}.spile").write_bytes(capture(profiling_script(), *self.records, s.end(has_failed=has_failed)))
        Path(f"{path}.pb.gz").unlink(missing_ok=True)
        run("spile-run", "--from", f"{path}.spile", "--report", f"{path}.pb.gz")


BEFORE = {"app;main;parse": 100, "app;main;parse;hash": 50, "app;main;cache": 40, "app;main;walk;walk": 10}
AFTER = {"app;main;parse": 100, "app;main;parse;hash": 200, "app;main;log": 30, "app;main;walk;walk": 5}
TABLE = """cpu: 200 -> 335 samples (+135, +67.5%)
self ------------------------  total -----------------------
before  after change        %  before  after change        %  function
    50    200   +150  +300.0%      50    200   +150  +300.0%  hash
    40      0    -40     gone      40      0    -40     gone  cache
     0     30    +30      new       0     30    +30      new  log
    10      5     -5   -50.0%      10      5     -5   -50.0%  walk
   100    100     +0    +0.0%     150    300   +150  +100.0%  parse
     0      0     +0        -     200    335   +135   +67.5%  main
"""


def diff(*options, ending=".pb.gz"):
    return succeed("spile-report", "--diff", "a" + ending, "b" + ending, *options).stdout


def save(before=BEFORE, after=AFTER):
    Run().cpu(before).save("a")
    Run(shift=1000).cpu(after).save("b")


def rows(profile, column="self"):
    return [(row["function"], row[column]["before"], row[column]["after"]) for row in profile["functions"]]


def boxes(path):
    """Each box's tooltip, width, and red less its blue."""
    found = [(group[0].text, group[1].attrib) for group in ElementTree.parse(path).iter(SVG + "g")]
    return [(title, float(box["width"]), int(box["fill"][1:3], 16) - int(box["fill"][5:], 16)) for title, box in found]


@pytest.mark.parametrize("ending", [".pb.gz", ".spile"])
def test_the_table(ending):
    save()
    assert diff(ending=ending) == f"Before: a{ending}\nAfter: b{ending}\n{AS_RECORDED}\n{TABLE}"
    assert diff("--top", "2", ending=ending).endswith("".join(TABLE.splitlines(keepends=True)[:5]))


def test_sorting_by_total():
    save()
    (profile,) = json.loads(diff("--json", "--sort", "total", "--top", "3"))["profiles"]
    assert rows(profile, "total") == [("hash", 50, 200), ("parse", 150, 300), ("main", 200, 335)]


def test_json():
    save()
    result = json.loads(diff("--json"))
    (profile,) = result["profiles"]
    assert (result["before"], result["after"]["file"]) == ({"file": "a.pb.gz", "partial": False}, "b.pb.gz")
    assert profile["total"] == {"before": 200, "after": 335, "change": 135, "percent": 67.5}
    assert (profile["name"], profile["unit"], profile["waits"], profile["scale"]) == ("cpu", "samples", None, 1)
    new = {"before": 0, "after": 30, "change": 30, "percent": None}
    assert profile["functions"][2] == {"function": "log", "kind": "program", "self": new, "total": new}


def test_addresses_ids_folders_and_lines_make_no_difference():
    def stacks(number, tier):
        return {f"app;main;step.isra.{number}.cold;4096@libz.so.1": 5, "app;handle@web.py;vfs_read@kernel": 7,
                f"node;JS:{tier}parse /srv{number}/app.js:{number}:5": 2, f"app;main|held up by db ({number}/9)|x": 3}

    save(stacks(1, "~"), stacks(22, "*"))
    assert diff("--report", "d.folded").endswith("cpu: 17 -> 17 samples (+0, +0.0%)\nNo function changed.\n")
    assert Path("d.folded").read_text().splitlines() == [
        "app;handle (web.py);vfs_read 7 7", "app;main;[held up by db];x 3 3", "app;main;step;[libz.so.1] 5 5",
        "node;JS:parse app.js 2 2"]


def test_names_that_only_look_numbered_stay_apart():
    save({"app;main.part.Read": 1, "app;sha1": 1}, {"app;main.part.Write": 1, "app;sha256": 1})
    assert len(json.loads(diff("--json"))["profiles"][0]["functions"]) == 4


def test_two_builds_with_two_names_share_a_root():
    save({"old;main": 9, "sh;main": 1}, {"new;main": 12, "sh;main": 1})
    diff("--report", "d.folded")
    assert Path("d.folded").read_text() == "old -> new;main 9 12\nsh;main 1 1\n"


def test_normalizing_compares_shares():
    save({"app;a": 1, "app;b": 1, "app;c": 2}, {"app;a": 100, "app;b": 200, "app;c": 100})
    (profile,) = json.loads(diff("--normalize", "--json"))["profiles"]
    assert (profile["scale"], rows(profile)) == (100, [("b", 100, 200), ("c", 200, 100)])
    text = diff("--normalize", "--report", "d.folded", "--report", "d.svg")
    assert "cpu: 400 -> 400 samples (+0, +0.0%), with the 4 before multiplied by 100\n" in text
    assert Path("d.folded").read_text() == "app;a 100 100\napp;b 100 200\napp;c 200 100\n"
    assert [box[1:] for box in boxes("d.svg") if box[0].startswith("a ")] == [(295, 0)] * 2


def test_waits_are_charged_to_their_callers_and_idle_ones_kept_apart():
    def waits(lock, sleep, shift):
        blocked = "futex_wait@kernel;__schedule@kernel"
        return Run(shift).profile(
            "off-CPU", "microseconds",
            {f"app;main;flush;pthread_mutex_lock@libc.so.6;{blocked}|held up by app|holder": lock,
             f"app;main;serve@web.py;acquire;{blocked}": lock // 10, "jbd2;__schedule@kernel": lock // 100},
            idle={"app;main;idle_loop;poll@libc.so.6;__schedule@kernel": sleep})

    waits(100, 10 ** 6, 0).save("a")
    waits(900, 10 ** 9, 50).save("b")
    held_up, idle = json.loads(diff("--json", "--report", "d.svg"))["profiles"]
    assert (held_up["waits"], idle["waits"]) == ("held up", "idle")
    assert rows(held_up)[:3] == [("flush", 100, 900), ("serve (web.py)", 10, 90), ("jbd2", 1, 9)]
    assert ("__schedule", 111, 999) in rows(held_up, "total") and "holder" not in [row[0] for row in rows(held_up)]
    assert rows(idle)[0] == ("idle_loop", 10 ** 6, 10 ** 9)
    assert "idle_loop" not in Path("d.svg").read_text() and "idle_loop" in Path("d.off-CPU_idle.svg").read_text()


def test_the_graph_shows_both_runs_to_one_scale():
    save()
    diff("--report", "d.svg")
    drawn = boxes("d.svg")

    def of(title):
        return [(round(width / 1180 * 335), (red > 0) - (red < 0)) for text, width, red in drawn if text == title]

    assert of("hash (before 50, after 200: +150, +300.0%)") == [(50, 1), (200, 1)]
    assert of("cache (before 40, after 0: -40, gone)") == [(40, -1)]
    assert of("log (before 0, after 30: +30, new)") == [(30, 1)]
    assert {"gone", "the same", "new"} <= {text.text for text in ElementTree.parse("d.svg").iter(SVG + "text")}


def test_a_partial_run_is_marked_in_every_format():
    Run().cpu(BEFORE).save("a")
    Run().cpu(AFTER).save("b", has_failed=True)
    for ending in ".pb.gz", ".spile":
        text = diff("--report", "d.svg", "--report", "d.html", "--report", "d.folded", ending=ending)
        for output in text, Path("d.svg").read_text(), Path("d.html").read_text():
            assert f"After: b{ending} (partial: some of the run is missing)" in output and f"a{ending} (" not in output
        assert Path("d.folded").read_text().startswith("[after is partial: some of the run is missing] 0 0\n")
        assert json.loads(diff("--json", ending=ending))["after"]["partial"]


def test_names_stay_text():
    name, shown = "</svg><script>&\"\x1b[2J\n", "</svg><script>&\"\\033[2J\\n"
    Run().profile(name, name, {f"{name};{name}": 1}).save("a")
    Run().profile(name, name, {f"{name};{name}": 2}).save("b")
    text = diff("--report", "d.svg", "--report", "d.html", "--report", "d.folded")
    assert "\x1b" not in text and text.endswith(f"  {shown}\n")
    assert rows(json.loads(diff("--json"))["profiles"][0]) == [(shown, 1, 2)]
    assert any(title.startswith(shown) for title, _, _ in boxes("d.svg"))
    assert Path("d.folded").read_text() == f"{shown};{shown} 1 2\n"
    assert json.dumps(shown).replace("<", "\\u003c") in Path("d.html").read_text()


def test_profiles_that_do_not_match():
    Run().cpu(BEFORE).profile("written", "bytes", {"app;main": 1}).save("a")
    Run().cpu(AFTER).save("b")
    assert "Only a.pb.gz has the profile 'written', so it is not compared.\n" in diff()
    Run().profile("cpu", "ticks", AFTER).save("b")
    refuse("a.pb.gz has the profile 'cpu' in samples, but b.pb.gz has it in ticks",
           "spile-report", "--diff", "a.pb.gz", "b.pb.gz")
    Run().profile("read", "bytes", AFTER).save("b")
    refuse("the runs have no profile in common: a.pb.gz has 'cpu', 'written', and b.pb.gz has 'read'",
           "spile-report", "--diff", "a.pb.gz", "b.pb.gz")


def test_an_empty_profile_is_compared_but_not_normalized():
    save({}, AFTER)
    text = diff("--normalize", "--report", "d.svg")
    assert "'cpu' is not normalized, since one run has nothing in it.\n" in text
    assert "cpu: 0 -> 335 samples (+335, new)\n" in text and not re.search("nan|inf", Path("d.svg").read_text())


def test_runs_that_are_too_large_are_refused():
    save(BEFORE, {"app;main": 2 ** 62 + 1})
    refuse("b.pb.gz has weights in the profile 'cpu' that are too large to compare",
           "spile-report", "--diff", "a.pb.gz", "b.pb.gz")
    deep, frames = Run(), ["x" * 4000] * 9000
    stack = deep.stack(frames)
    deep.records += [s.event(s.profile_item(Event.WEIGHT, "written", f"p{number}", "", (1, 0), (stack, 0)))
                     for number in range(40)]
    deep.save("b")
    refuse("b.pb.gz is too large to compare: its stacks may repeat 1 GB of names",
           "spile-report", "--diff", "a.pb.gz", "b.pb.gz", "--report", "d.folded")
    assert not Path("d.folded").exists()
    Run().cpu({"app" + ";f" * 10000: 1}).save("b")
    refuse("a stack may have 10000 frames", "spile-report", "--diff", "a.spile", "b.spile")


def save_timed(path, rate, samples, mark):
    """Two seconds of the thread 7 of "app". Each sample is its millisecond and its function."""
    start, stop, thread, sample, marked, timed_format, only_samples, is_reported = 0, 1, 2, 7, 11, 0xfffffffc, 1, 1

    def timed(kind, millisecond, other=0, first=0, second=0, stack=0, text=b""):
        return s.event(pack("<IHHIii4q", timed_format, kind, len(text), 0, 7, other, (1000 + millisecond) * 10 ** 6,
                            first, second, stack) + text)

    stacks = Run()
    events = {time: timed(sample, time, stack=stacks.stack([function])) for time, function in samples.items()}
    events[mark] = timed(marked, mark, text=b"ready")
    Path(path).write_bytes(capture(
        profiling_script(needs=NEEDS_PROFILES | NEEDS_TIMELINE), *stacks.records,
        timed(start, 0, only_samples, second=rate), timed(thread, 0, 6, is_reported, text=b"app\0app"),
        *(events[time] for time in sorted(events)), timed(stop, 2000), s.end()))


def test_a_range_is_found_in_each_capture():
    save_timed("a.spile", 100, {100: "load", 600: "serve"}, mark=500)
    save_timed("b.spile", 100, {100: "load", 600: "load", 700: "load", 1600: "draw"}, mark=1500)
    result = json.loads(diff("--until", "mark:ready", "--json", "--tid", "7", ending=".spile"))
    assert rows(result["profiles"][0]) == [("load", 1, 3)]
    assert (result["before"]["duration_ns"], result["after"]["duration_ns"]) == (5 * 10 ** 8, 15 * 10 ** 8)
    assert result["notes"][0].startswith("The runs lasted 0.500 s and 1.500 s. If they did not do the same work")
    refuse("no thread in a.spile matches --pid 9", "spile-report", "--diff", "a.spile", "b.spile", "--pid", "9")


def test_two_sampling_rates_are_brought_to_one():
    save_timed("a.spile", 100, {100: "same", 200: "faster"}, mark=1)
    save_timed("b.spile", 300, {100: "same", 110: "same", 120: "same", 200: "faster"}, mark=1)
    result = json.loads(diff("--json", ending=".spile"))
    assert rows(result["profiles"][0]) == [("faster", 3, 1)]
    assert result["notes"] == [
        "The runs took 100 and 300 samples a second, so the samples before are scaled to the later rate."]


def test_a_capture_is_compared_with_a_report_of_chosen_threads():
    save_timed("a.spile", 100, {100: "main"}, mark=1)
    succeed("spile-report", "a.spile", "cpu", "--report", "a.pb.gz")
    for option in ["--pid", "6"], ["--tid", "7"], ["--process", "app"]:
        assert "cpu: 1 -> 1 samples" in succeed("spile-report", "--diff", "a.spile", "a.pb.gz", *option).stdout
    for option in ["--pid", "7"], ["--tid", "6"], ["--process", "ap"]:
        refuse("no weight in a.pb.gz is of a thread that --process, --pid or --tid chooses",
               "spile-report", "--diff", "a.pb.gz", "a.spile", *option)


@pytest.mark.parametrize("ending", [".pb.gz", ".spile"])
def test_a_process_is_chosen_in_profiles(ending):
    save({"app;main": 1, "a-name-of-15-ch;main": 10}, {"app;main": 2, "a-name-of-15-ch;main": 30})
    assert "cpu: 1 -> 2 samples" in diff("--process", "app", ending=ending)
    assert "cpu: 10 -> 30 samples" in diff("--process", "a-name-of-15-characters", ending=ending)


def test_a_wrong_command_line_is_refused():
    save()
    Path("notes.txt").write_text("hello\n")
    for words, message in {
        "a.pb.gz": "--diff takes two files, BEFORE and AFTER, but was given 1",
        "a.pb.gz missing": "missing: No such file or directory",
        "a.pb.gz notes.txt": "notes.txt is neither a capture of --record nor a .pb.gz report",
        "a.pb.gz b.pb.gz --since mark:x": "a.pb.gz has no timed events, so --since and --until cannot apply to it",
        "a.spile b.spile --until 1s": "a.spile has no timed events, so --since and --until cannot apply to it",
        "a.pb.gz b.pb.gz --report d.pb.gz": "d.pb.gz cannot hold a comparison: with --diff, a report ends in .svg",
        "a.pb.gz b.pb.gz --report d.db": "d.db cannot hold a comparison",
        "a.pb.gz b.pb.gz --sort name": "--sort takes self or total, not 'name'",
        "a.pb.gz b.pb.gz --by pid": "--by cannot go with --diff",
    }.items():
        refuse(message, "spile-report", "--diff", *words.split())
    refuse("--normalize goes only with --diff", "spile-report", "a.spile", "--normalize")
