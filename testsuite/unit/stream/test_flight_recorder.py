# SPDX-License-Identifier: GPL-2.0-or-later
"""--keep-last, with made-up streams."""

import os
import random
import re
import time
from pathlib import Path
from struct import pack, unpack_from

import pytest

from harness.support import refuse
from unit.stream import streams as s
from unit.stream.recording import ARMED, RECORDER, SNAPSHOT, STOPPED, eventually, read_back, recording, replay, save
from unit.stream.streams import Added, Detail, Event, Style, Timed

SECOND = 10**9
BLOCKED, FOR_GOOD, RECORDS_SWITCHES = 1, 4, 2
LINES = s.script("o%s\n", "c")
RUN = s.record(Added.RUN, b"host=here\0")
# A record this large ends its piece.
END_OF_PIECE = s.text(bytes(256 << 10))
DROPPED = "spile-run: run.spile is from a flight recorder, which dropped the older output, of {} probe hits\n"


def line(text):
    return s.event(s.item(0, text))


def timed(kind, seconds, *fields, **named):
    return s.event(s.timed_item(kind, int(seconds * SECOND), *fields, **named))


def noise(number):
    """An item that prints nothing, and does not compress."""
    return s.event(s.item(1, random.Random(number).randbytes(100000)))


def kept(*records, window="30s"):
    save(LINES, RUN, *records, STOPPED, s.end(), options=[f"--keep-last={window}"])
    return [record for record in read_back() if record != END_OF_PIECE]


def test_a_short_run_is_kept_whole():
    records = [timed(Timed.MARK, 1), END_OF_PIECE, line("a"), timed(Timed.MARK, 30)]
    assert kept(*records) == [LINES, RUN, records[0], *records[2:], s.end()]


def test_timed_events_after_the_stop_do_not_shorten_the_window():
    first, last = timed(Timed.MARK, 1), timed(Timed.MARK, 30)
    assert first in kept(first, END_OF_PIECE, last, STOPPED, timed(Timed.FOUND_WAITING, 40, 10, first=BLOCKED))


def test_what_later_events_depend_on_is_carried_in_its_order():
    old = [
        (True, timed(Timed.START, 1, 5, RECORDS_SWITCHES)),
        (False, timed(Timed.THREAD, 1, 10, 10, text="old name")),
        (False, timed(Timed.EXEC, 1, 10, 10, text="sh")),
        (False, timed(Timed.THREAD, 1, 30, 30, text="ends")),
        (False, timed(Timed.LOSS, 1, first=1, cpu=1)),
        (True, timed(Timed.FOUND_WAITING, 1, 40, first=BLOCKED)),
        (False, timed(Timed.SWITCH, 2, 20, 10, BLOCKED)),
        (True, timed(Timed.EXEC, 2, 10, 10, text="ls")),
        (True, timed(Timed.THREAD, 2, 10, 10, text="new name")),
        (False, timed(Timed.WAKE, 3, 10, 20)),
        (False, timed(Timed.SAMPLE, 3, 10)),
        (True, timed(Timed.LOSS, 3, first=7, cpu=1)),
        (True, timed(Timed.LOSS, 3, first=2, cpu=0)),
        (True, timed(Timed.SWITCH, 4, 10, 20, BLOCKED, stack=9)),
        (False, timed(Timed.SWITCH, 4, 0, 30, cpu=1)),
        (False, timed(Timed.EXIT, 4, 30, cpu=1)),
        (True, timed(Timed.SWITCH, 5, 30, 0, FOR_GOOD, cpu=1)),
        (True, timed(Timed.SWITCH, 5, 50, 0, BLOCKED, cpu=2)),
        (True, timed(Timed.WAKE, 6, 20, 10, text="sda")),
        (False, timed(Timed.MARK, 7, 20, text="old")),
    ]
    recent = [timed(Timed.MARK, 20), END_OF_PIECE, timed(Timed.MARK, 50)]
    assert kept(*(record for _, record in old), END_OF_PIECE, *recent) == [
        LINES, RUN, s.record(Added.DROPPED, pack("<Qq", len(old), 7 * SECOND)),
        *(record for is_carried, record in old if is_carried), recent[0], recent[2], s.end()]


def test_a_thread_ends_at_its_exit_if_switches_are_not_recorded():
    start, last = timed(Timed.START, 1), timed(Timed.MARK, 50)
    assert kept(start, timed(Timed.THREAD, 1, 10), timed(Timed.EXIT, 2, 10), END_OF_PIECE, last)[3:] == [
        start, last, s.end()]


def test_definitions_and_settings_outlast_their_piece():
    native, compiled = s.image_frame(0x110), s.jit_frame(0x7000, 42)
    unit = s.profile_item(Event.UNIT, "cpu", "ticks")
    grouping = s.profile_item(Event.GROUPING, "cpu", numbers=(s.Grouping.PID, 0))
    old = [s.text("main"), s.frame(native, Detail.LINES, [(1, 1, 3)], function=1),
           s.jit_name(compiled, "stacked"), s.stack(1, compiled, native),
           s.event(s.item(0, "old"), s.stack_item(Style.FULL, compiled), s.words_item(b"a\0"), unit, grouping),
           *map(noise, range(15)), s.jit_name(compiled, "printed"), s.text(os.urandom(1 << 20))]
    recent = s.event(s.stack_item(Style.FOLDED, compiled, native), s.item(0, ""),
                     s.profile_item(Event.WEIGHT, "cpu", "app\0app", "", (9, 0), (1, 0), 7, 7),
                     s.profile_item(Event.TOP_STACKS, "cpu"))
    save(LINES, *old, recent, s.end(), options=["--keep-last=1h,1M"])
    assert replay("-w", "--report", "r.folded") == ("main;printed\ncpu: 9 ticks in 1 stacks\n", DROPPED.format(16), 0)
    assert Path("r.folded").read_text() == "[partial: some of the run is missing] 0\napp (7);main;stacked 9\n"


def test_the_size_shortens_the_window_and_that_is_said():
    records = [record for number in range(60) for record in (noise(number), line(str(number)))]
    saved = save(LINES, *records, STOPPED, s.end(), options=["--keep-last=1h,2M"])
    assert 1.5 * 2**20 < len(saved) <= 2 * 2**20
    assert re.fullmatch(r"record-stream: run.spile holds only the last \d+\.\d seconds, which filled its 2 MB; "
                        r"--keep-last TIME,MEGABYTES allows more\n", Path("writer.txt").read_text())
    back = read_back()
    dropped = unpack_from("<Q", back[1], 16)[0]
    assert back[2:] == [*records[dropped:], s.end()]


def snapshot(send):
    written = Path("writer.txt").read_text().count("wrote a snapshot to run.spile")
    send(SNAPSHOT)
    eventually(lambda: Path("writer.txt").read_text().count("wrote a snapshot to run.spile") > written)


def test_a_snapshot_is_a_whole_capture_and_the_run_goes_on():
    Path("target").write_text("old")
    Path("run.spile").symlink_to("target")
    with recording("--keep-last=1h") as (_, send), open("target") as replaced:
        send(LINES, ARMED, line("one"))
        snapshot(send)
        assert replaced.read() == "old"
        assert read_back()[-1] == s.end()
        assert replay() == ("one\n", "spile-run: run.spile is a snapshot of a run that went on: it lacks the script's "
                                     "end, and the count of its losses\n", 0)
        send(line("two"), STOPPED, s.end())
    assert replay() == ("one\ntwo\n", "", 0)
    assert Path("run.spile").is_symlink() and sorted(os.listdir()) == ["run.spile", "target", "writer.txt"]


def test_output_ages_while_tracing_goes_on_and_no_longer():
    with recording("--keep-last=300ms") as (_, send):
        send(LINES, ARMED, line("old"))
        snapshot(send)
        time.sleep(0.4)
        send(STOPPED, line("from the end probe"), END_OF_PIECE)
        time.sleep(0.4)
        send(line("after slow naming"), s.end())
    assert replay() == ("from the end probe\nafter slow naming\n", DROPPED.format(1), 0)


@pytest.mark.parametrize("arguments, message", [
    ("--keep-last 30s", "--keep-last needs --record"),
    ("--record x --keep-last soon", "--keep-last: 'soon' is not a length of time"),
    ("--record x --keep-last 0", "--keep-last: '0' is not a length of time"),
    ("--record x --keep-last 30s,0", "--keep-last: '0' is not a size from 1M to 1024G"),
    ("--record x --keep-last 30s,64K", "--keep-last: '64K' is not a size"),
    ("--record x --keep-last 30s,", "--keep-last: '' is not a size"),
    ("--record . --keep-last 30s,1G", "--keep-last replaces it, so it must be a regular file"),
])
def test_options_that_are_refused(arguments, message):
    refuse(message, RECORDER, *arguments.split())
