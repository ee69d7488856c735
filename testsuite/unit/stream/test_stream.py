# SPDX-License-Identifier: GPL-2.0-or-later
"""Made-up streams go into the renderer and the reports, under ASan and UBSan and with no guest."""

import errno
import json
import random
import re
from pathlib import Path
from struct import pack
from xml.etree import ElementTree

import pytest

from harness.support import BIN, TOP, run, succeed
from unit.stream import streams as s
from unit.stream.streams import Added, Detail, Ending, Event, Kind, Style

# The status tells a sanitizer's stop from a refusal.
SANITIZERS = {"ASAN_OPTIONS": "detect_leaks=1:exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}
DAMAGED = "present-stream: the module is damaged: its records do not match its metadata\n"


def present(*records, options=()):
    Path("stream").write_bytes(b"".join(records))
    result = run(BIN / "present-stream", *options, "stream", env=SANITIZERS)
    return result.stdout, result.stderr, result.returncode


def printed(*records, options=()):
    output, messages, status = present(*records, s.end(), options=options)
    assert (messages, status) == ("", 0)
    return output


TEXTS = ["/bin/app", "abcd", "main", "work", "helper", "app.c", "kernel", "vfs_read", "handle", "/srv/web.py"]
T = {name: number for number, name in enumerate(TEXTS, 1)}
APP, KERNEL = 1, 2
MAIN, WORK, UNNAMED = (s.image_frame(offset) for offset in (0x110, 0x220, 0x330))
READ, HANDLE, COMPILED = s.kernel_frame(0xffff0010), s.python_frame(70, 80, 12), s.jit_frame(0x7000, 42)
DEFINITIONS = b"".join([
    *map(s.text, TEXTS),
    s.file(T["/bin/app"], T["abcd"]),
    s.file(T["kernel"]),
    s.frame(MAIN, Detail.LINES, [(T["main"], T["app.c"], 30)], function=T["main"], file=APP, offset=0x10, size=0x40),
    s.frame(WORK, Detail.LINES, [(T["helper"], T["app.c"], 5), (T["work"], T["app.c"], 17)],
            function=T["work"], file=APP, offset=0x20, size=0x80),
    s.frame(WORK, Detail.SYMBOL, function=T["work"], file=APP, offset=0x20, size=0x80),
    s.frame(UNNAMED, Detail.LINES, file=APP, offset=0x1330),
    *(s.frame(READ, detail, function=T["vfs_read"], file=KERNEL, offset=0x10, size=0x90) for detail in Detail),
    s.frame(HANDLE, Detail.LINES, [(T["handle"], T["/srv/web.py"], 12)], function=T["handle"]),
    s.stack(1, READ, WORK, MAIN),
    s.stack(2, UNNAMED, MAIN),
    s.stack(3, HANDLE, ending=Ending.TOO_DEEP),
])
MAPPED = [READ, s.image_frame(0x220, address=0x5220), s.image_frame(0x110, address=0x5110)]

OUTPUTS = {
    "numbers and strings": (["o%s=%5d|%-4x|\n"], [s.event(s.item(0, "pid", -42, 255))], "pid=  -42|ff  |\n"),
    "a width and a precision as arguments": (["o[%*.*s]"], [s.event(s.item(0, 5, 2, "abc"))], "[   ab]"),
    "items and events keep their order": (
        ["oa%d", "ob"], [s.event(s.item(0, 1), s.item(1)), s.event(s.item(0, 2))], "a1ba2"),
    "a script's own string is not escaped": (["o%s"], [s.event(s.item(0, "\x1b[2J"))], "\x1b[2J"),
    "more than the buffer holds": (["o%s"], [s.event(s.item(0, "x" * 100000))] * 7, "x" * 700000),
    "a cut event is marked": (
        ["ohalf"], [s.record(Kind.CUT_ITEMS, s.item(0))],
        "half\n[spile: the rest of this probe hit's output was cut]\n"),
    "a histogram": (
        ["h"], [s.event(s.item(0, s.linear_histogram(0, 10, [0, 4, 2, 0])))],
        "value |---------- count\n    0 |@@@@       4\n   10 |@@         2\n\n"),
    "words are quoted and escaped": (
        [], [s.event(s.words_item(b'ls\0a b\0\0q"\0\x1b\0', is_cut=True))], 'ls "a b" "" "q\\"" \\033 [cut]'),
    "a full stack": (
        [], [DEFINITIONS, s.event(s.stack_item(Style.FULL, *MAPPED))],
        " 0xffff0010 : vfs_read+0x10/0x90 [kernel]\n"
        " 0x5220 : helper (inlined) at app.c:5 [/bin/app]\n"
        " 0x5220 : work+0x20/0x80 at app.c:17 [/bin/app]\n"
        " 0x5110 : main+0x10/0x40 at app.c:30 [/bin/app]\n"),
    "a brief stack has no inlined call": (
        [], [DEFINITIONS, s.event(s.stack_item(Style.BRIEF, READ, WORK))], "vfs_read+0x10\nwork+0x20\n"),
    "a folded stack starts outermost": (
        [], [DEFINITIONS, s.event(s.stack_item(Style.FOLDED, *MAPPED, ending=Ending.NO_RULE))],
        "[cut short];main;work;helper;vfs_read"),
    "a frame with no name, and an ending": (
        [], [DEFINITIONS, s.event(s.stack_item(Style.SIMPLE, s.image_frame(0x330, 0x5330), ending=Ending.TOO_DEEP))],
        "0x5330 [app+0x1330]\n (stack cut short: it is deeper than MAXBACKTRACE)\n"),
    "a frame of Python": (
        [], [DEFINITIONS, s.event(s.stack_item(Style.FULL, HANDLE))], " handle (web.py:12) [/srv/web.py]\n"),
    "a frame's name cannot drive a terminal": (
        [], [s.text(b"a;\x1b\n\xff"), s.frame(MAIN, Detail.LINES, function=1),
             s.event(s.stack_item(Style.FOLDED, MAIN))], "a:\\033\\n\\377"),
    "a very long name is cut": (
        [], [s.text("n" * 9000), s.frame(MAIN, Detail.LINES, function=1), s.event(s.stack_item(Style.FOLDED, MAIN))],
        "n" * 4096),
    "compiled code changes its name": (
        [], [part for name in ("old", "new", "") for part in (
            s.jit_name(COMPILED, name, offset=4), s.event(s.stack_item(Style.BRIEF, COMPILED)))],
        "old+0x4\nnew+0x4\n0x7000\n"),
}


@pytest.mark.parametrize("label", OUTPUTS)
def test_output(label):
    formats, records, wanted = OUTPUTS[label]
    assert printed(s.script(*formats), *records) == wanted


def test_a_warning_is_shown_once_and_can_be_hidden():
    stream = [s.script("w"), *(s.event(s.item(0, text)) for text in ("hot\x1b", "cold\n", "hot\x1b")), s.end()]
    assert present(*stream) == ("", "WARNING: hot\\033\nWARNING: cold\n", 0)
    assert present(*stream, options=["-w"]) == ("", "", 0)


def test_an_error_names_its_site_and_probe_and_fails_the_run():
    assert present(s.script(probes=["begin", "timer.s(1)"], sites=["a.stp:3:9"]), s.error("division by 0", 1, 0),
                   s.error("too slow"), s.end(errors=2)) == (
        "", "ERROR: division by 0\n    at a.stp:3:9 in probe timer.s(1)\nERROR: too slow\n    in probe begin\n"
        "WARNING: Number of errors: 2, skipped probes: 0\n", 1)


def test_a_command_runs_only_if_the_consumer_chooses():
    stream = [s.script("c", "obefore\n"), s.event(s.item(1), s.item(0, "echo ran | tee mark"))]
    assert printed(*stream) == "before\n"
    assert not Path("mark").exists()
    assert printed(*stream, options=["--run-commands"]) == "before\nran\n"


def test_the_summary():
    output, messages, status = present(
        s.script(probes=["perf.hw.cycles", "vfs.read.return"], origins=["a.stp:1:1\nperf.*", "a.stp:2:1\nvfs.*"]),
        s.times(1, [10, 20, 60]), s.losses(0, errno=errno.ENOENT), s.losses(1, no_slot=7),
        s.end(lost=3, cut=1, nested=2, refused_cpus=4, refused_hits=6, unkept=5))
    assert (output, status) == (
        "----- probe hit report: \nvfs.read.return, (a.stp:2:1), hits: 3, cycles: 10min/30avg/60max, variance: 700, "
        "from: vfs.*, index: 1\n", 0)
    assert messages.splitlines() == ["WARNING: " + line for line in (
        "probe perf.hw.cycles could not be armed: this processor has no such counter",
        "probe vfs.read.return missed 7 returns for want of slots; .maxactive(N) or -DKRETACTIVE=N gives it more",
        "there was no room to keep a stack 5 times: raise -DSTP_STACK_MEMORY=KILOBYTES",
        "skipped 6 probe hits on 4 of the CPUs, which came online when there was no memory for their buffers; "
        "-s shrinks those",
        "lost the output of 3 probe hits, as it came faster than it could be written; -s enlarges the buffers",
        "cut the output of 1 probe hits at 128 KB each",
        "Number of errors: 0, skipped probes: 2",
        "skipped 2 probe hits because they came inside another handler")]


def test_waits_follow_the_times_and_the_worst_comes_first():
    places = ["the lock of 'n', 'm'\na.stp:1:5: a cause\nhint: a hint", "", "a key of 'a'\na.stp:2:1: keys", "unused"]
    script = s.script(origins=["a.stp:1:1\nbegin"], wait_places=places)
    times = printed(script, s.times(0, [5]))
    assert times.endswith(", index: 0\n")
    assert printed(script, s.times(0, [5]), s.waits(0, 7), s.waits(1, 1 << 40), s.waits(2, 3, skipped=2)) == times + (
        "----- wait report:\n"
        "a key of 'a', hits that waited: 3, skipped: 2\n    a.stp:2:1: keys\n"
        ", hits that waited: 1099511627776, skipped: 0\n"
        "the lock of 'n', 'm', hits that waited: 7, skipped: 0\n    a.stp:1:5: a cause\n    hint: a hint\n")


def weight(stack, amount, process="app", note="", waker=0):
    return s.event(s.profile_item(Event.WEIGHT, "cpu", process, note, (amount, 0), (stack, waker)))


PROFILE = [s.script(), DEFINITIONS, s.event(s.profile_item(Event.UNIT, "cpu", "microseconds")),
           weight(1, 500000), weight(2, 200000), weight(1, 250000), weight(3, 50000, process="")]
FOLDED = "[no name];[cut short];handle (web.py:12) 50000\napp;main;[app] 200000\napp;main;work;helper;vfs_read 750000\n"
SPAN = s.event(s.profile_item(Event.SPAN, "load</script>", "app", "", (1000, 5500), (2, 0), pid=7, tid=8))

TABLES = {
    "top functions": (
        s.profile_item(Event.TOP_FUNCTIONS, "cpu", numbers=(3, 0)),
        "cpu: 1000000 microseconds in 3 stacks\n\n   self   total  function\n"
        "  75.0%   75.0%  vfs_read [kernel]\n  20.0%   20.0%  [app]\n   5.0%    5.0%  handle (web.py:12)\n"),
    "top stacks": (
        s.profile_item(Event.TOP_STACKS, "cpu", numbers=(1, 0)),
        "cpu: 1000000 microseconds in 3 stacks\n\n  75.0% 750000 microseconds, in app\n        kernel: vfs_read\n"
        "        helper at app.c:5\n        work at app.c:17\n        main at app.c:30\n"),
    "the last table": (
        s.profile_item(Event.TABLE, "cpu", "Heading", numbers=(2000000, 2)),
        "Heading\n\n    %Own   %Total    OwnTime  TotalTime  Function (filename:line)\n"
        "  37.50%   37.50%     0.750s     0.750s  vfs_read [kernel]\n"
        "  10.00%   10.00%     0.200s     0.200s  [app]\n"),
    "an update is only for a terminal": (s.profile_item(Event.TABLE_UPDATE, "cpu", "Heading", numbers=(1, 0)), ""),
}


@pytest.mark.parametrize("label", TABLES)
def test_table(label):
    request, wanted = TABLES[label]
    assert printed(*PROFILE, s.event(request)) == wanted


def report(name, *records):
    assert printed(*records, options=["--report", name]) == ""
    return Path(name).read_text()


def test_folded_report():
    assert report("out.folded", *PROFILE) == FOLDED


def test_a_waker_follows_the_note_from_its_innermost_frame():
    assert report("out.folded", s.script(), DEFINITIONS, weight(2, 9, note="woken by", waker=1)) == (
        "app;main;[app];[woken by];vfs_read;helper;work;main 9\n")


def test_a_stack_keeps_the_name_that_its_compiled_code_had():
    assert report("out.folded", s.script(), s.jit_name(COMPILED, "old"), s.stack(1, COMPILED), s.event(),
                  s.jit_name(COMPILED, "new"), weight(1, 4)) == "app;old 4\n"


def owned(stack, amount, pid, tid, thread, is_idle=False):
    return s.event(s.profile_item(Event.WEIGHT, "cpu", f"app\0{thread}", "", (amount, is_idle), (stack, 0), pid, tid))


OWNED = [s.script(), DEFINITIONS, owned(2, 1, 7, 7, "app"), owned(2, 2, 7, 8, "io"), owned(2, 4, 9, 10, "io"),
         weight(2, 8)]


@pytest.mark.parametrize("grouping, roots", [
    (s.Grouping.PROCESS, {"app": 15}), (s.Grouping.PID, {"app (7)": 3, "app (9)": 4, "app (thread not known)": 8}),
    (s.Grouping.THREAD, {"app (thread not known)": 8, "app/app": 1, "app/io": 6}),
    (s.Grouping.TID, {"app (thread not known)": 8, "app/app (7/7)": 1, "app/io (7/8)": 2, "app/io (9/10)": 4})])
def test_a_grouping_by_owners_lasts_through_saving(grouping, roots):
    records = [*OWNED, s.event(s.profile_item(Event.GROUPING, "cpu", numbers=(grouping, 0)))]
    wanted = "".join(f"{root};main;[app] {amount}\n" for root, amount in roots.items())
    assert report("out.folded", *records) == wanted
    printed(*records, options=["--report", "out.pb.gz"])
    succeed("spile-run", "--from", "out.pb.gz", "--report", "again.folded")
    assert Path("again.folded").read_text() == wanted


def test_idle_waits_come_after_the_others_however_long():
    frames = "        [app]\n        main at app.c:30\n"
    assert printed(s.script(), DEFINITIONS, owned(2, 900, 7, 8, "pool", True), owned(2, 90, 7, 9, "pool", True),
                   owned(2, 10, 7, 7, "app"), s.event(s.profile_item(Event.TOP_STACKS, "cpu", numbers=(1, 0)))) == (
        f"cpu: 1000 count in 1 stacks\nHeld up, as by a lock or a disk: 10 count\n\n"
        f" 100.0% 10 count, in app\n{frames}\n"
        f"Idle, as in a sleep or a wait for input: 990 count\n\n 100.0% 990 count, in app\n"
        f"        threads: pool (2)\n{frames}")


def test_an_outline_is_shown_and_its_parts_are_weighed():
    records = [s.script(), DEFINITIONS, *(
        s.event(s.profile_item(what, "turn", "app\0main", "", times, (stack, 0), pid=7, tid=8))
        for what, times, stack in [(Event.SPAN_PART, (0, 3000), 1), (Event.SPAN_PART, (3000, 5000), 2),
                                   (Event.OUTLINE, (0, 5000), 1)])]
    printed(*records, options=["--report", "out.pb.gz"])
    succeed("spile-run", "--from", "out.pb.gz", "--report", "out.folded", "--report", "out.trace.json")
    assert Path("out.folded").read_text() == "app;main;[app] 2\napp;main;work;helper;vfs_read 3\n"
    assert [(event["name"], event.get("dur")) for event in json.loads(Path("out.trace.json").read_text())[
        "traceEvents"]] == [("process_name", None), ("thread_name", None), ("turn", 5)]


def test_functions_with_no_symbols_go_by_their_starts():
    frames = {s.image_frame(offset): start for offset, start in [(0x410, 0x1400), (0x420, 0x1400), (0x510, 0x1500)]}
    assert report("out.folded", s.script(), DEFINITIONS,
                  *(s.frame(frame, Detail.LINES, file=APP, start=start) for frame, start in frames.items()),
                  *(s.stack(number, frame, MAIN) + weight(number, 1) for number, frame in enumerate(frames, 4))) == (
        "app;main;app+0x1400 2\napp;main;app+0x1500 1\n")


def test_a_saved_profile_holds_the_same_stacks():
    printed(*PROFILE, options=["--report", "out.pb.gz"])
    succeed("spile-run", "--from", "out.pb.gz", "--report", "again.folded")
    assert Path("again.folded").read_text() == FOLDED


def test_flame_graph():
    titles = ElementTree.fromstring(report("out.svg", *PROFILE)).iter("{http://www.w3.org/2000/svg}title")
    assert [title.text for title in titles] == [
        "Everything (1000000, 100.00%)", "[no name] (50000, 5.00%)", "[cut short] (50000, 5.00%)",
        "handle (web.py:12) (50000, 5.00%)", "app (950000, 95.00%)", "main (950000, 95.00%)", "[app] (200000, 20.00%)",
        "work (750000, 75.00%)", "helper (750000, 75.00%)", "vfs_read (750000, 75.00%)"]


def test_trace_events():
    assert json.loads(report("out.trace.json", s.script(), DEFINITIONS, SPAN)) == {"traceEvents": [
        {"ph": "M", "pid": 7, "tid": 7, "name": "process_name", "args": {"name": "app"}},
        {"ph": "X", "pid": 7, "tid": 8, "name": "load</script>", "ts": 1.0, "dur": 4.5,
         "args": {"stack": ["main", "[app]"]}}]}


def test_the_page_holds_the_data_and_no_licence_tag():
    page = report("out.html", s.script(), DEFINITIONS, SPAN)
    catalogue = json.loads(re.search(r'type="application/json">(.*?)</script>', page, re.S)[1])
    assert {"app", "main", "app.c", "[app]", "/bin/app", "load</script>"} <= set(catalogue["texts"])
    assert [(profile["name"], profile["unit"]) for profile in catalogue["profiles"]] == [("spans", "microseconds")]
    assert {table["name"]: table["rows"] for table in catalogue["tables"]} == {
        "weights": 1, "spans": 1, "owners": 1, "locations": 3, "paths": 1, "frames": 2}
    assert page.startswith("<!DOCTYPE html>\n") and "SPDX" not in page


def test_a_failed_run_has_a_partial_report():
    assert present(*PROFILE, s.end(errors=1, has_failed=True), options=["--report", "out.folded"])[2] == 1
    assert Path("out.folded").read_text() == "[partial: an error ended the run early] 0\n" + FOLDED


def test_a_run_that_never_started_has_no_report():
    assert present(s.script(), s.end(has_started=False), options=["--report", "out.folded"]) == ("", "", 0)
    assert not Path("out.folded").exists()


def cut_short(record, count=1):
    return pack("<I", len(record) - count) + record[4:-count]


NEW = s.image_frame(0x999)
MALFORMED = {
    "a record smaller than its header": pack("<IIQ", 8, Kind.ITEMS, 0),
    "a definition smaller than its header": pack("<IIQ", 8, Added.TEXT, 0),
    "an event larger than the format allows": s.event(s.item(0, "x" * (128 << 10))),
    "an unknown kind of event": s.record(3),
    "an unknown kind of result": s.record(Added.CUT + 1),
    "a second script": s.script(),
    "half a format number": s.event(b"\0\0"),
    "an undefined format": s.event(s.item(2)),
    "a string longer than its event": cut_short(s.event(s.item(0, "abc"))),
    "a histogram with too few counts": s.event(s.item(1, s.linear_histogram(0, 1, [1, 2, 3])[:-8])),
    "a histogram with no bar": s.event(s.item(1, s.linear_histogram(0, 1, [1, 2, 3], bar_width=0))),
    "words longer than their event": cut_short(s.event(s.words_item(b"ls\0"))),
    "an error in an undefined probe": s.error("oops", probe=1),
    "half an error": s.record(Kind.ERROR, b"\0" * 4),
    "frames beyond their event": cut_short(s.event(s.stack_item(Style.FULL, MAIN))),
    "a style that is not for stacks": s.event(s.stack_item(Style.DATA, MAIN)),
    "an unknown ending": s.event(s.stack_item(Style.FULL, MAIN, ending=Ending.BEYOND)),
    "an undefined frame": s.event(s.stack_item(Style.FULL, NEW)),
    "a frame that is defined only with lines": s.event(s.stack_item(Style.BRIEF, MAIN)),
    "compiled code from an earlier event": (
        s.jit_name(COMPILED, "old") + s.event(s.words_item(b"")) + s.event(s.stack_item(Style.FULL, COMPILED))),
    "an undefined stack": weight(4, 1),
    "an undefined waker": weight(1, 1, waker=4),
    "an unknown grouping": s.event(s.profile_item(Event.GROUPING, "cpu", numbers=(s.Grouping.BEYOND, 0))),
    "an unknown profile event": s.event(s.profile_item(Event.BEYOND, "cpu")),
    "a profile's text with no end": s.event(s.profile_item(Event.UNIT, "cpu")[:-1] + b"x"),
    "a file with no path": s.file(s.NONE),
    "a file with an undefined build id": s.file(1, len(TEXTS) + 1),
    "half a frame": cut_short(s.frame(NEW, Detail.LINES)),
    "half a call": cut_short(s.frame(NEW, Detail.LINES, [(1, 1, 1)])),
    "a frame in an undefined file": s.frame(NEW, Detail.LINES, file=KERNEL + 1),
    "a frame with an undefined name": s.frame(NEW, Detail.LINES, function=len(TEXTS) + 1),
    "a call with an undefined source": s.frame(NEW, Detail.LINES, [(1, len(TEXTS) + 1, 1)]),
    "a frame of Python with no source": s.frame(HANDLE, Detail.SYMBOL, function=1),
    "a frame of Python with an inlined call": s.frame(HANDLE, Detail.SYMBOL, [(1, 0, 1), (1, 1, 1)], function=1),
    "compiled code as a lasting frame": s.frame(COMPILED, Detail.SYMBOL),
    "compiled code with no end to its name": s.record(Added.JIT_FRAME, s.frame_head(COMPILED, Detail.SYMBOL), b"name"),
    "a frame in a file as compiled code": s.jit_name(NEW, "name"),
    "a stack of an undefined frame": s.stack(4, NEW),
    "a stack of half a frame": cut_short(s.stack(4, MAIN)),
    "a stack with an unknown ending": s.stack(4, ending=Ending.BEYOND),
    "a stack with id 0": s.stack(0),
    "times of an undefined probe": s.times(1, [1]),
    "times with no hit": s.times(0, []),
    "waits at an undefined place": s.waits(1, 1),
    "waits with no hit": s.waits(0, 0),
    "half a count of waits": cut_short(s.waits(0, 1)),
    "losses of an undefined probe": s.losses(1, nested=1),
    "half an end": cut_short(s.end()),
    "an event after the end": s.end() + s.event(s.item(0, "late")),
}


@pytest.mark.parametrize("label", MALFORMED)
def test_malformed(label):
    script = s.script("o%s", "h", origins=["a.stp:1:1\nbegin"], wait_places=["a"])
    start = script + DEFINITIONS + s.event(s.item(0, "kept"))
    assert present(start, MALFORMED[label], s.end()) == ("kept", DAMAGED, 1)


@pytest.mark.parametrize("start", [s.event(), s.text("early"), s.script(version=99)],
                         ids=["an event", "a text", "a newer script"])
def test_a_stream_starts_with_a_script_that_can_be_read(start):
    assert present(start, s.script(), s.end()) == ("", DAMAGED, 1)


def test_a_stream_with_no_end_shows_what_it_has_and_fails():
    assert present(s.script("okept"), s.event(s.item(0))) == (
        "kept", "present-stream: the run's records end too early\n", 1)


def test_changed_bytes_never_trip_a_sanitizer():
    whole = b"".join([
        s.script("o%s %*d", "h", "w", origins=["a\nb"], wait_places=["a\nb"]), *PROFILE[1:], SPAN,
        s.jit_name(COMPILED, "name"),
        s.event(s.stack_item(Style.FULL, COMPILED, HANDLE, *MAPPED), s.item(0, "a", 3, 4), s.words_item(b"a\0b\0"),
                s.item(1, s.linear_histogram(0, 10, [1, 4, 2, 0])), s.item(2, "warning")),
        *(s.event(request) for request, _ in TABLES.values()), s.times(0, [1, 2]), s.waits(0, 2, 1),
        s.losses(0, nested=1), s.end()])
    assert present(whole)[2] == 0
    chance = random.Random(1)
    paths = [Path(f"stream-{number}") for number in range(1500)]
    for path in paths:
        changed = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            changed[chance.randrange(len(changed))] = chance.choice([0, 1, 2, 0x7f, 0x80, 0xff])
        path.write_bytes(changed)
    result = run(BIN / "present-stream", "--report", "out.pb.gz", *paths, env=SANITIZERS)
    assert result.returncode == 1, result.stderr[-3000:]
    assert 0 < result.stderr.count(DAMAGED) < len(paths)


def defined(formats, *events, options=()):
    """Gives the output, and the questions that the definer asked of the module and the symbolizer."""
    output, questions, status = present(s.script(*formats), *events, s.end(), options=["--define", *options])
    assert status == 0, questions
    return output, questions.splitlines()


def test_the_definer_finds_a_stack_behind_any_item():
    looks_like_a_stack = s.stack_item(Style.FOLDED, s.image_frame(9))
    before = s.item(0, 1, 2, "ab", 3, looks_like_a_stack, 4) + s.item(1, "") + s.words_item(b"word\0")
    assert defined(["o%*.*s%d%.0s%d ", "n"], s.event(before, s.stack_item(Style.FOLDED, s.image_frame(1)))) == (
        "ab34 wordfunction_1", ["image offset 1 with lines"])


def test_the_definer_asks_once_about_a_frame_wherever_its_file_is_mapped():
    events = [s.event(s.stack_item(style, s.kernel_frame(0x11), s.image_frame(5, address)))
              for style, address in [(Style.FULL, 0x105), (Style.SIMPLE, 0x205), (Style.BRIEF, 0x105)]]
    assert defined([], *events) == (
        " 0x11 : kernel_10+0x0/0x0 [kernel]\n 0x105 : function_5+0x0/0x0 at app.c:5 [/bin/app]\n"
        "kernel_10+0x0 [kernel]\nfunction_5+0x0 [app]\nkernel_10+0x0\nfunction_5+0x0\n",
        ["kernel 10", "image offset 5 with lines", "kernel 10", "image offset 5"])


def test_the_definer_names_python_once_and_compiled_code_each_time():
    event = s.event(s.stack_item(Style.BRIEF, s.python_frame(3, 0, 9), COMPILED))
    assert defined([], event, event) == (
        "text_3 ([unknown]:9)\ncompiled_1+0x0\ntext_3 ([unknown]:9)\ncompiled_2+0x0\n", ["text 3", "text 0"])


def test_the_definer_fetches_each_kept_stack_once():
    events = weight(2, 1), weight(2, 2, note="by", waker=1), weight(-1, 4), weight(0, 8)
    assert defined([], *events, options=["--report", "out.folded"])[1] == [
        "stack 2", "image offset 2 with lines", "image offset 1 with lines", "stack 1", "stack -1"]
    assert Path("out.folded").read_text() == (
        "app 8\napp;[cut short] 4\napp;function_2;function_1 1\napp;function_2;function_1;[by];function_1 2\n")


def test_a_copy_of_the_stream_needs_no_source():
    stack = s.stack_item(Style.FULL, s.image_frame(5), s.python_frame(3, 0, 9), COMPILED, s.kernel_frame(0x11))
    live, _ = defined([], s.event(stack), weight(2, 1), options=["--copy", "copy", "--report", "live.folded"])
    copy = Path("copy").read_bytes()
    assert "function_5" in live
    assert present(copy, options=["--report", "copy.folded"]) == (live, "", 0)
    assert Path("copy.folded").read_text() == Path("live.folded").read_text() == "app;function_2;function_1 1\n"


def test_compiled_code_leaves_nothing_defined():
    output, _ = defined([], s.event(s.stack_item(Style.FULL, COMPILED)), options=["--copy", "copy"])
    assert output == " 0x7000 : compiled_1+0x0/0x0 [map]\n"
    assert s.record(Added.TEXT, b"map") not in Path("copy").read_bytes()


def test_a_file_is_defined_with_its_build_id():
    defined([], s.event(s.stack_item(Style.BRIEF, s.image_frame(5))), options=["--copy", "copy"])
    texts = [s.record(Added.TEXT, text) for text in (b"/bin/app", b"abcd")]
    assert b"".join([s.script(), *texts, s.file(path=1, build_id=2)]) in Path("copy").read_bytes()


def sources(*folders):
    found = [str(path.relative_to(TOP)) for folder in folders for path in (TOP / folder).rglob("*.[ch]")]
    assert found
    return found


def included_by(name, seen):
    """Adds the tree's headers that the file includes, directly or not."""
    for header in re.findall(r'#include "(.*)"', (TOP / name).read_text()):
        if header not in seen and (TOP / header).exists():
            seen.add(header)
            included_by(header, seen)
    return seen


def test_only_one_file_makes_control_calls():
    call = re.compile(r"\bSPILE_CONTROL_(?!PREFIX)|\bioctl\([^,]*control")
    assert [name for name in sources("runtime/user", "runtime/mark", "lib", "translator")
            if call.search((TOP / name).read_text())] == ["runtime/user/session/control.c"]


def test_only_the_live_source_sees_the_control_file():
    assert {str(Path(name).parent) for name in sources("runtime/user", "runtime/mark", "lib", "translator")
            if "runtime/common/control.h" in included_by(name, set())} == {"runtime/user/session"}


@pytest.mark.parametrize("folder, barred", [
    *((folder, "session|symbolize|sandbox|cli|vm") for folder in ("output", "report")),
    ("stream", "session|symbolize|sandbox|cli|vm|output|report|process"),
    ("symbolize", "session|cli|vm|output|report"),
])
def test_includes_point_one_way(folder, barred):
    assert [(name, header) for name in sources(f"runtime/user/{folder}") for header in included_by(name, set())
            if re.match(f"runtime/user/({barred})/", header)] == []
