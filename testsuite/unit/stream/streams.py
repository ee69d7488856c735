# SPDX-License-Identifier: GPL-2.0-or-later
"""Makes the records of runtime/user/stream/stream.h and the items of runtime/common/record.h, as bytes."""

from enum import IntEnum
from struct import pack

Kind = IntEnum("Kind", "ITEMS CUT_ITEMS ERROR", start=0)
Added = IntEnum("Added", "SCRIPT TEXT FILE FRAME JIT_FRAME STACK TIMES WAITS LOSSES END RUN DROPPED CUT", start=0x100)
Style = IntEnum("Style", "FULL BRIEF SIMPLE FOLDED DATA", start=0)
Ending = IntEnum("Ending", "WHOLE TOO_DEEP NO_DATA NO_RULE UNREADABLE BAD_DATA STRING_FULL TABLE_FULL BEYOND", start=0)
Detail = IntEnum("Detail", "SYMBOL LINES", start=0)
Event = IntEnum("Event", "UNIT WEIGHT SPAN TOP_FUNCTIONS TOP_STACKS TABLE_VIEW TABLE_UPDATE TABLE OUTLINE SPAN_PART "
                         "GROUPING BEYOND", start=0)
Grouping = IntEnum("Grouping", "PROCESS PID THREAD TID BEYOND", start=0)
Timed = IntEnum("Timed", "START STOP THREAD SWITCH WAKE FOUND_WAITING DEADLINE SAMPLE FORK EXEC EXIT MARK SYSCALL "
                         "BLOCK_IO INTERRUPT LOSS", start=0)

STACK_FORMAT, WORDS_FORMAT, PROFILE_FORMAT, TIMED_FORMAT = 0xffffffff, 0xfffffffe, 0xfffffffd, 0xfffffffc
NEEDS_PROFILES = 16
IN_KERNEL, IN_IMAGE, IN_PROCESS, IN_PYTHON = (kind << 28 for kind in range(4))
NO_SITE = 0x7fffffff
NONE = 0


def as_bytes(value):
    return value.encode() if isinstance(value, str) else value


def record(kind, *parts):
    body = b"".join(parts)
    return pack("<IIQ", 16 + len(body), kind, 0) + body


def script(*formats, probes=("begin",), sites=(), origins=(), wait_places=(), version=2,
           stack_needs=NEEDS_PROFILES):
    """A format starts with the letter of its channel."""
    lists = {"format": formats, "probe": probes, "site": sites, "origin": origins, "wait_place": wait_places}
    entries = [f"version={version}", "release=made-up", f"stack_needs={stack_needs}",
               *(f"{key}={v}" for key in lists for v in lists[key])]
    return record(Added.SCRIPT, *(entry.encode() + b"\0" for entry in entries))


def event(*items):
    return record(Kind.ITEMS, *items)


def error(message, probe=0, site=NO_SITE):
    return record(Kind.ERROR, pack("<II", probe, site), as_bytes(message))


def item(format_number, *arguments):
    return pack("<I", format_number) + b"".join(
        pack("<q", value) if isinstance(value, int) else pack("<I", len(as_bytes(value))) + as_bytes(value)
        for value in arguments)


def linear_histogram(start, step, counts, bar_width=10):
    return pack(f"<qqIhh{len(counts)}q", start, step, len(counts), bar_width, 2, *counts)


def words_item(words, is_cut=False):
    return pack("<III", WORDS_FORMAT, len(words), is_cut) + words


def stack_item(style, *frames, ending=Ending.WHOLE):
    return pack("<IHHI", STACK_FORMAT, style, ending, len(frames)) + b"".join(frames)


def profile_item(what, name, second_text="", note="", numbers=(0, 0), stacks=(0, 0), pid=0, tid=0):
    texts = [as_bytes(value) + b"\0" for value in (name, second_text, note)]
    return pack("<IIii3I4q", PROFILE_FORMAT, what, pid, tid, *map(len, texts), *numbers, *stacks) + b"".join(texts)


def timed_item(kind, time, thread=0, other=0, first=0, second=0, stack=0, cpu=0, text=""):
    return pack("<IHHIii4q", TIMED_FORMAT, kind, len(as_bytes(text)), cpu, thread, other, time, first, second,
                stack) + as_bytes(text)


def kernel_frame(address):
    return pack("<QII", address, IN_KERNEL, 0)


def image_frame(offset, address=0):
    return pack("<QII", address, IN_IMAGE, offset)


def jit_frame(address, pid):
    return pack("<QII", address, IN_PROCESS | pid, 0)


def python_frame(name, source, line):
    return pack("<IIII", name, source, IN_PYTHON, line)


def text(value):
    return record(Added.TEXT, as_bytes(value))


def file(path, build_id=NONE):
    return record(Added.FILE, pack("<II", path, build_id))


def frame_head(frame, detail, function=NONE, file=NONE, offset=0, size=0, start=0, link_address=0):
    return frame + pack("<QQQQIIQ", detail, offset, size, start, file, function, link_address)


def frame(key, detail, calls=(), **fields):
    """Each call is the numbers of its function and its source, and its line."""
    return record(Added.FRAME, frame_head(key, detail, **fields), *(pack("<III", *call) for call in calls))


def jit_name(key, name, path="", **fields):
    return record(Added.JIT_FRAME, frame_head(key, Detail.SYMBOL, **fields), as_bytes(name), b"\0", as_bytes(path))


def stack(stack_id, *frames, ending=Ending.WHOLE):
    return record(Added.STACK, pack("<qQ", stack_id, ending), *frames)


def times(probe, cycles):
    return record(Added.TIMES, pack("<6Q", probe, len(cycles), min(cycles, default=0), max(cycles, default=0),
                                    sum(cycles), sum(each * each for each in cycles)))


def waits(place, hits, skipped=0):
    return record(Added.WAITS, pack("<3Q", place, hits, skipped))


def losses(probe, errno=0, nested=0, no_slot=0):
    return record(Added.LOSSES, pack("<Ii4Q", probe, errno, nested, no_slot, 0, 0))


def end(errors=0, lost=0, cut=0, nested=0, locked=0, refused_cpus=0, refused_hits=0, unkept=0, has_started=True,
        has_failed=False):
    return record(Added.END, pack("<9QII", errors, 0, lost, cut, nested, locked, refused_cpus, refused_hits, unkept,
                                  has_started, has_failed))


def one_of_each():
    """A valid stream that has most kinds of record and of item."""
    native, compiled, python = image_frame(0x110), jit_frame(0x7000, 42), python_frame(70, 80, 12)
    return [
        script("o%s=%*d\n", "w", "h", sites=["a.stp:1:1"], origins=["a.stp:1:1\nbegin"], wait_places=["n\nbegin"]),
        record(Added.RUN, b"host=here\0"), text("/no/app"), text("main"), text("app.c"), file(1),
        frame(native, Detail.LINES, [(2, 3, 5), (2, 3, 30)], function=2, file=1, offset=0x10, size=0x40),
        frame(python, Detail.LINES, [(2, 3, 12)], function=2), jit_name(compiled, "hot", "/no/map"),
        stack(1, compiled, python, native),
        event(item(0, "n", 4, -7), stack_item(Style.FULL, compiled, native), words_item(b"ls\0a b\0")),
        event(item(1, "careful"), item(2, linear_histogram(0, 10, [0, 4, 2, 0]))),
        event(profile_item(Event.UNIT, "cpu", "hits"), profile_item(Event.GROUPING, "cpu", numbers=(3, 0)),
              profile_item(Event.WEIGHT, "cpu", "app\0worker", "note", (9, 0), (1, 1), 7, 8),
              profile_item(Event.SPAN, "load", "app", "", (1000, 5500), (1, 0), 7, 8)),
        event(*(profile_item(what, "cpu", "Heading", numbers=(3, 2)) for what in
                (Event.TOP_FUNCTIONS, Event.TOP_STACKS, Event.TABLE_VIEW, Event.TABLE_UPDATE, Event.TABLE))),
        error("it failed", site=0), times(0, [5, 9]), waits(0, 3), losses(0, nested=2), end(errors=1, lost=4)]
